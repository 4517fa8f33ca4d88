// The middle layer: from each agent's goals to the velocity that it wishes for.
#include "ai/aims.h"

void orr_report_goal(orr_ai *ai, uint32_t agent, const orr_goal *goal, orr_event_type type) {
    uint32_t count, bit = ORR_BIT(goal - orr_goals_of(ai, agent, &count));
    orr_agent_info *info = &ai->agents.info[agent];
    if ((info->arrived | (type == ORR_UNREACHABLE ? info->unreachable : 0)) & bit) return;
    *(type == ORR_ARRIVED ? &info->arrived : &info->unreachable) |= bit;
    ai->reports.items[orr_claim(&ai->reports.count, 1)] = (orr_report){orr_id_of_agent(ai, agent), type};
}

static int compare_reports(const void *left, const void *right) {
    const orr_report *a = left, *b = right;
    return 2 * ORR_COMPARE(a->id, b->id) + ORR_COMPARE(a->type, b->type);
}

// How many goals of these types steer now.
static uint32_t count_of(const orr_ai *ai, uint32_t types) {
    uint32_t count = 0;
    ORR_EACH_BIT(type, types) count += ai->census.goals[type];
    return count;
}

void orr_steer(orr_ai *ai) {
    enum {
        LOOKS = ORR_BIT(ORR_POTENTIAL) | ORR_BIT(ORR_GO_TO) | ORR_BIT(ORR_HIDE),
        REPORTS =
            ORR_BIT(ORR_ARRIVE) | ORR_BIT(ORR_POTENTIAL) | ORR_BIT(ORR_GO_TO) | ORR_BIT(ORR_FOLLOW_PATH),
    };
    ai->reports.count = 0;
    ORR_RESERVE(&ai->reports, 2 * (size_t)count_of(ai, REPORTS));
    ORR_RESERVE(&ai->wishes, ai->agents.slots.end);
    ai->wishes.items[0] = (orr_wish){0};
    ai->crowd.hunts = false;
    if (count_of(ai, LOOKS)) orr_refresh_trees(ai->physics);
    if (count_of(ai, ORR_FLOCKING)) orr_survey_flocks(ai);
    orr_plan(ai);
    if (ai->census.goals[ORR_AVOID]) orr_take_turns(ai);
    ORR_RUN_KERNEL(ai->physics->host, orr_steering_kernel, ai, orr_steerer_count(ai), ORR_AGENT_GRAIN);
    ai->planner.status.changed = false;
    if (ai->census.goals[ORR_AVOID]) orr_avoid(ai);
    ORR_SORT(&ai->reports, compare_reports);
}
