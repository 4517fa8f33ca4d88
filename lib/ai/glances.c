// What an agent takes from a glance at its neighbours: a corrected wish, and what to go by until the next.
#include "ai/glances.h"

enum {
    PREFETCH_AHEAD = 24,
    // These keep no progress of their own, and ask only for a velocity.
    SKIPPABLE = ORR_BIT(ORR_SEEK) | ORR_BIT(ORR_FLEE) | ORR_BIT(ORR_ARRIVE) | ORR_BIT(ORR_CHASE) |
                ORR_BIT(ORR_EVADE) | ORR_BIT(ORR_HIDE) | ORR_BIT(ORR_AVOID) | ORR_FLOCKING,
};

// Between glances it may go half its radius, and use a tenth of its horizon.
static bool can_wait(const orr_ai *ai, uint32_t agent) {
    const orr_limits *limits = &ai->agents.limits[agent];
    return (ai->agents.info[agent].move != ORR_CAR) & (limits->horizon >= 10 * ORR_GLANCE_SECONDS) &
           (limits->max_speed * ORR_GLANCE_SECONDS <= limits->radius / 2);
}

static float finding_of(const orr_ai *ai, uint32_t agent, const orr_member *member) {
    if (!can_wait(ai, agent)) return ORR_WARY;
    if (member->finding != ORR_HOLDING) return member->finding;
    // It holds the velocity that it has, so it must get the new one in this tick.
    float most = ai->agents.limits[agent].max_accel * ai->physics->settings.dt;
    if (glms_vec3_distance2(member->wish, member->velocity) > most * most) return ORR_WARY;
    return ai->agents.info[agent].uses & ~(uint32_t)SKIPPABLE ? ORR_HOLDING : ORR_COASTING;
}

void orr_take_glances(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    (void)worker;
    const orr_ai *ai = context;
    const orr_crowd *crowd = &ai->crowd;
    for (uint32_t at = begin; at < end; at++) {
        __builtin_prefetch(&crowd->members.items[crowd->places.items[ORR_MIN(at + PREFETCH_AHEAD, end - 1)]]);
        uint32_t listed_at = crowd->entrants.items[at], agent = ai->list.items[listed_at];
        if (crowd->outlooks.items[listed_at] == 0) continue;
        const orr_member *member = &crowd->members.items[crowd->places.items[at]];
        orr_glance *glance = &ai->agents.glance[agent];
        ai->wishes.items[agent].velocity = member->wish;
        glance->impatience = member->impatience;
        glance->age = 0;
        glance->finding = finding_of(ai, agent, member);
    }
}
