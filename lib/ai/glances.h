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

// What it can go by between glances that find it company. It must be wary unless it goes no more than half
// its radius in that time, and uses no more than a tenth of its horizon.
static inline orr_finding orr_finding_in_company(const orr_ai *ai, uint32_t agent) {
    // These keep no progress of their own, and ask only for a velocity.
    const uint32_t skippable = ORR_BIT(ORR_SEEK) | ORR_BIT(ORR_FLEE) | ORR_BIT(ORR_ARRIVE) |
                               ORR_BIT(ORR_CHASE) | ORR_BIT(ORR_EVADE) | ORR_BIT(ORR_HIDE) |
                               ORR_BIT(ORR_AVOID) | ORR_FLOCKING;
    const orr_agent_info *info = &ai->agents.info[agent];
    const orr_limits *limits = orr_limits_of(ai, agent);
    bool can_wait = (info->move != ORR_CAR) & (limits->horizon >= 10 * ORR_GLANCE_SECONDS) &
                    (limits->max_speed * ORR_GLANCE_SECONDS <= limits->radius / 2);
    if (!can_wait) return ORR_WARY;
    return info->uses & ~skippable ? ORR_HOLDING : ORR_COASTING;
}
