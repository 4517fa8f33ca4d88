// Finding where two recordings part.
#pragma once

#include "match/inspect.h"
#include "server/replay/playback.h"

typedef struct parting {
    uint64_t first_tick, last_tick; // that both have, and that were compared
    bool found;
    uint64_t tick, hashes[2]; // the first at which their hashes differ
    // What differs. It is `exact` if both were simulated to that tick. Otherwise it is the first difference
    // that their tracks or saved states are fine enough to show, which may be at a later tick.
    bool explained, exact;
    uint64_t seen_at;
    orr_difference difference;
    orr_arena arena;
} parting;

// Refuses two that have no tick in common. Free the parting whether or not this succeeds.
bool parting_find(parting *self, playback both[2], orr_error *error);
void parting_free(parting *self);
