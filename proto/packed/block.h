// A block of the `packed` encoding, as both ends hold it. ../packed.md specifies it.
#pragma once

#include "base/memory.h"

#define ORR_UNITS_PER_METRE 16384.0
#define ORR_UNITS_PER_SPIN 65536.0 // for the tangent of a quarter of the angle

enum {
    ORR_PACKED_VERSION = 1,
    ORR_ROTATION_LENGTH = 32768,
    ORR_MAX_BLOCKS = 1 << 21,
    ORR_MAX_ROWS = 1 << 23,
    ORR_MAX_UPDATES_OF_BLOCK = 256, // in one snapshot
    ORR_MAX_SPAN = 65535,
};

// A body, or a part of one that moves.
typedef struct orr_packed_row {
    orr_id id;
    int32_t position[3], velocity[3];
    int32_t rotation[4], spin[3];
    uint32_t def;
    uint16_t part; // 0 for the body, or else its place in the body's `shapes` plus one
    bool falling, asleep;
    uint32_t details_size;
    uint8_t *details; // a msgpack map of the row's own, or NULL
    uint64_t teleported_at;
} orr_packed_row;

typedef struct orr_def {
    orr_buffer bytes; // a msgpack map, unchecked
    uint64_t serial;  // which no other definition that this decoder has held shares: a key to cache by
} orr_def;

// The sizes of a correction's unit.
typedef struct orr_precision {
    int32_t move_step, turn_step;
} orr_precision;

typedef struct orr_block {
    orr_precision precision;
    uint32_t span; // in ticks
    ORR_ARRAY(orr_def) defs;
    ORR_ARRAY(orr_packed_row) rows; // in order of id, and then of part
} orr_block;

void orr_block_free(orr_block *block);

// A row as an edit makes it.
orr_packed_row orr_new_row(orr_id id, uint16_t part);
void orr_set_details(orr_packed_row *row, orr_bytes details);
// Frees what it has, and marks it for orr_merge_rows to leave out.
void orr_strike_row(orr_packed_row *row);
// Closes up the struck items, and merges the arrivals in, for which there must be room. Each item begins with
// a row. Returns the new count.
uint32_t orr_merge_rows(void *items, uint32_t count, const void *arrivals, uint32_t arrival_count,
                        size_t item_size);

// In metres, and as a unit quaternion. A part's pose is in its body's frame.
void orr_row_pose(const orr_packed_row *row, double position[3], float rotation[4]);
// What the row is expected to go on doing, in metres and radians for each tick.
void orr_row_rates(const orr_block *block, const orr_packed_row *row, float velocity[3],
                   float angular_velocity[3]);

static inline int orr_compare_rows(orr_id id, uint32_t part, const orr_packed_row *row) {
    return id != row->id ? ORR_COMPARE(id, row->id) : ORR_COMPARE(part, row->part);
}
