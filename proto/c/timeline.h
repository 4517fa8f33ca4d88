// The last few `packed` snapshots, decoded, and the world between them.
#pragma once

#include "proto/c/definitions.h"
#include "proto/packed/decoder.h"

enum { ORR_SNAPSHOTS_HELD = 32 };

typedef struct orr_held_snapshot {
    double tick;
    uint64_t number;
    ORR_ARRAY(orr_posed) items;
    uint32_t body_count;
} orr_held_snapshot;

// Starts as {0}.
typedef struct orr_timeline {
    orr_decoder decoder;
    orr_row_list rows; // of the newest
    orr_definitions definitions;
    orr_held_snapshot held[ORR_SNAPSHOTS_HELD]; // oldest first; those past the count only keep their memory
    uint32_t count;
    uint64_t added;
    orr_held_snapshot between;
    orr_buffer props; // msgpack
    orr_arena props_arena, details_arena;
} orr_timeline;

// Takes a `snapshot` message. After a refusal it holds nothing.
bool orr_timeline_add(orr_timeline *timeline, const orr_value *snapshot, orr_error *error);
void orr_timeline_free(orr_timeline *timeline);

// Drops the snapshots that play has left behind on its way to this tick.
void orr_timeline_advance(orr_timeline *timeline, double tick);
// Advances, and gives the world at that tick, or at the nearest that it holds.
orr_client_view orr_timeline_at(orr_timeline *timeline, double tick);
orr_client_view orr_timeline_newest(const orr_timeline *timeline);

const orr_value *orr_timeline_props(orr_timeline *timeline);
const orr_value *orr_timeline_details(orr_timeline *timeline, orr_id id);
