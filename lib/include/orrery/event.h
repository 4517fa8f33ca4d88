// Events: what happened during a tick, read as an array after it.
#pragma once

#include "orrery/body.h"

typedef enum orr_event_type {
    ORR_CONTACT_BEGIN,
    ORR_CONTACT_END,
    ORR_TRIGGER_ENTER,
    ORR_TRIGGER_EXIT,
    ORR_SPAWNED,
    ORR_REMOVED,
    ORR_ARRIVED,
    ORR_UNREACHABLE,
    ORR_EMIT,
    ORR_HIT,
    ORR_ANIMATION_END,
    ORR_EVENT_TYPE_COUNT,
} orr_event_type;

typedef struct orr_event {
    uint64_t tick;
    orr_event_type type;
    // Of a pair, `a` is the trigger or the one that hit, or else has the lower id. `b` is 0 for an event
    // about one body, and both are 0 for an emit.
    orr_id a, b;
    const char *part_a, *part_b; // the names of the parts, or NULL
    double point[3];             // contact_begin, hit: where they met
    float normal[3];             // contact_begin, hit: from a to b
    float impulse;               // contact_begin: along the normal during this tick, in N s
    const char *name;            // emit: these three are the command's. hit, animation_end: a's animation
    orr_bytes data;
    orr_names to; // also, for the removal of a hidden body: its `visible_to` and its owner
    float speed;  // hit: of the hit box against the hurt box, in m/s
} orr_event;

// As traces and snapshots have it: "contact_begin".
ORR_API const char *orr_event_name(orr_event_type type);
