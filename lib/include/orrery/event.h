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
    ORR_EVENT_TYPE_COUNT,
} orr_event_type;

typedef struct orr_event {
    uint64_t tick;
    orr_event_type type;
    // Of a pair, `a` is the trigger, or else has the lower id. `b` is 0 for an event about one body, and
    // both are 0 for an emit.
    orr_id a, b;
    const char *part_a, *part_b; // the names of the parts, or NULL
    double point[3];             // contact_begin: where they met
    float normal[3];             // contact_begin: from a to b
    float impulse;               // contact_begin: along the normal during this tick, in N s
    const char *name;            // emit: these three are the command's
    orr_bytes data;
    orr_names to;
} orr_event;
