// The bottom layer: giving each body the velocity that its agent wishes for, within its limits.
#include "ai/layers.h"

// A walker is carried by what is under it, if that slopes by no more than 45 degrees.
static const float ground_cosine = 0.7F;

// One walker may stand on another, so every ground is read before any velocity is written.
static void feel_ground(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    (void)worker;
    const orr_ai *ai = context;
    for (uint32_t at = begin; at < end; at++) {
        uint32_t agent = ai->list.items[at];
        ai->agents.wish[agent].ground =
            orr_body_footing(ai->physics, ai->agents.info[agent].body, ground_cosine).velocity;
    }
}

void orr_locomote(orr_ai *ai) {
    orr_run(ai->physics->host, feel_ground, ai, ai->list.count, ORR_AGENT_GRAIN);
    ORR_RUN_KERNEL(ai->physics->host, orr_walking_kernel, ai, ai->list.count, ORR_AGENT_GRAIN);
}
