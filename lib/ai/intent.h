// Reading where an agent means to go, for people to look at. Nothing here changes the world.
#pragma once

#include "ai/layout.h"

enum { ORR_INTENT_POINTS = 64 };

typedef struct orr_intent {
    bool has_target;
    double target[3];
    uint32_t quarry;                   // the slot of the target, if that is a body
    double path[ORR_INTENT_POINTS][3]; // the next points on its way
    uint32_t path_count;
} orr_intent;

// Of the first behaviour that has a target or a path.
void orr_read_intent(const orr_ai *ai, uint32_t agent, orr_intent *intent);

// The chart that a plan last used, or NULL.
const orr_chart *orr_latest_chart(const orr_ai *ai);
