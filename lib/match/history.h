// History: where shapes were in the last few ticks, so that a query can see the world as a player saw it.
//
// It is a log of what moved. A tick's entry has each shape that was awake in the tick after it, where it was
// before it moved. So a shape was where the first entry from then on says, or else it has not moved since.
#pragma once

#include "orrery/world.h"
#include "physics/posing.h"

typedef struct orr_past_shape {
    uint64_t order;
    uint32_t shape; // its slot, which another may have taken since
    orr_placement placement;
} orr_past_shape;

typedef struct orr_past_tick {
    orr_id next_id; // no body from this one on existed yet
    ORR_ARRAY(orr_past_shape) shapes;
} orr_past_tick;

// A shape that has moved since the time of a query.
typedef struct orr_rewound {
    uint32_t shape;
    orr_placement placement, next; // then, and at the next whole tick
} orr_rewound;

// Starts as {0}, and stays so in a world whose `history` is 0.
typedef struct orr_history {
    // State
    ORR_ARRAY(orr_past_tick) ring; // by tick, modulo its length
    uint32_t kept;                 // how many ticks before the present one it has

    // Of the latest query only
    orr_id next_id;
    ORR_ARRAY(orr_rewound) rewound;
    orr_indices place_of_shape; // among those, plus one
} orr_history;

// The entry of a tick that is kept, or is about to be.
orr_past_tick *orr_past_tick_of(orr_world *world, uint64_t tick);
// The phase, between solving and integrating. `next_id` is from before the tick's commands.
void orr_remember(orr_world *world, orr_id next_id);
// Fills in the rest for a query at this tick. False if that is simply the present.
bool orr_rewind(orr_world *world, double tick);
// Whether the shape that an entry is about still exists.
bool orr_is_still_there(const orr_physics *physics, const orr_past_shape *past);

void orr_history_copy(orr_history *to, const orr_history *from);
void orr_history_free(orr_history *history);

static inline bool orr_is_rewound(const orr_history *history, uint32_t shape) {
    return history->place_of_shape.items[shape] != 0;
}
