// The middle layer: from each agent's goals to the velocity that it wishes for.
#include "ai/layers.h"

void orr_steer(orr_ai *ai) {
    const orr_host *host = ai->physics->host;
    while (ai->surroundings.count < host->workers) *ORR_APPEND(&ai->surroundings) = (orr_surroundings){0};
    if (ai->goal_counts[ORR_POTENTIAL]) orr_refresh_trees(ai->physics);
    ORR_RUN_KERNEL(host, orr_steering_kernel, ai, ai->list.count, ORR_AGENT_GRAIN);
}
