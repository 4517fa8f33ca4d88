// The top layer: following how each goal is going, and saying when it is reached or lost.
#include "ai/layers.h"

// With no limit on acceleration, the potential function steps onto a goal that is nearer than one step.
static float arrival_distance(const orr_ai *ai, uint32_t agent, const orr_goal *goal,
                              const orr_bearing *bearing) {
    const orr_limits *limits = &ai->agents.limits[agent];
    bool steps_on =
        goal->def.type == ORR_POTENTIAL && limits->max_accel == ORR_NO_LIMIT && bearing->stand_off == 0;
    return steps_on ? limits->max_speed * ai->physics->settings.dt
                    : bearing->stand_off + ORR_ARRIVAL_DISTANCE;
}

static void follow_goal(orr_ai *ai, uint32_t agent, orr_goal *goal) {
    if (goal->reported || goal->def.type == ORR_SEEK) return;
    orr_bearing bearing;
    bool exists = orr_find_target(ai, agent, goal, &bearing);
    if (exists && glms_vec3_norm(bearing.offset) > arrival_distance(ai, agent, goal, &bearing)) return;
    goal->reported = true;
    orr_id id = ai->physics->bodies.body[ai->agents.info[agent].body].id;
    ai->reports.items[orr_claim(&ai->reports.count, 1)] =
        (orr_report){id, exists ? ORR_ARRIVED : ORR_UNREACHABLE};
}

static void follow_goals(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    (void)worker;
    orr_ai *ai = context;
    for (uint32_t at = begin; at < end; at++) {
        uint32_t agent = ai->list.items[at], count;
        orr_goal *goals = orr_goals_of(ai, agent, &count);
        for (uint32_t i = 0; i < count; i++) follow_goal(ai, agent, &goals[i]);
    }
}

static int compare_reports(const void *left, const void *right) {
    const orr_report *a = left, *b = right;
    return 2 * ORR_COMPARE(a->id, b->id) + ORR_COMPARE(a->type, b->type);
}

void orr_run_tasks(orr_ai *ai) {
    ai->reports.count = 0;
    ORR_RESERVE(&ai->reports, (size_t)ai->goal_counts[ORR_ARRIVE] + ai->goal_counts[ORR_POTENTIAL]);
    orr_run(ai->physics->host, follow_goals, ai, ai->list.count, ORR_AGENT_GRAIN);
    ORR_SORT(&ai->reports, compare_reports);
}
