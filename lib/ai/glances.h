// Glances. An agent that avoids looks at its neighbours about twenty times a second, whatever the tick rate,
// and in between goes by what it found. One for which that would be too seldom looks in every tick.
#pragma once

#include "ai/layers.h"

#define ORR_GLANCE_SECONDS 0.05F
// Agents in one band of the world, this wide in Z, glance in the same ticks.
#define ORR_GLANCING_BAND 32.0F

// An agent looks as far as it walks in two thirds of its horizon. The other's radius is still to be added.
W_INLINE wide w_outlook(wide radius, wide max_speed, wide horizon) {
    return radius + (2.0F / 3) * max_speed * horizon;
}

// Makes it glance in the next tick, because what it found may no longer hold.
static inline void orr_alert(const orr_ai *ai, uint32_t agent) {
    ai->agents.glance[agent].finding = ORR_WARY;
}

// For a range of the crowd's entrants: takes what the kernel found for those that glanced.
orr_task_kernel orr_take_glances;
