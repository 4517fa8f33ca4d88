// Reading where an agent means to go.
#include "ai/intent.h"

#include "ai/layers.h"

// False once the path is full.
static bool add_point(orr_intent *intent, const double point[3]) {
    if (intent->path_count == ORR_INTENT_POINTS) return false;
    memcpy(intent->path[intent->path_count++], point, sizeof *intent->path);
    return true;
}

static bool add_corner(orr_intent *intent, const float corner[2], double height) {
    return add_point(intent, (double[3]){corner[0], height, corner[1]});
}

static void read_path(const orr_ai *ai, const orr_detail *detail, orr_intent *intent) {
    const double(*points)[3] = orr_list_of(ai, detail);
    uint32_t count = detail->def.path.count, step = detail->progress.step % count;
    for (uint32_t i = step; i < (detail->def.loop ? step + count : count); i++)
        add_point(intent, points[i % count]);
    memcpy(intent->target, points[step], sizeof intent->target);
}

static void read_field(const orr_planner *planner, const orr_goal_progress *progress, double height,
                       orr_intent *intent) {
    uint32_t field = orr_find_field(planner, progress->field);
    if (field == ORR_NONE) return;
    const orr_chart *chart = &planner->charts[planner->status.fields[field].chart];
    orr_spot spot = orr_spot_near(chart, progress->corner[0], progress->corner[1]);
    while (orr_has_flooded(&planner->floods[field], &chart->grid, spot)) {
        orr_spot next = orr_next_corner(&planner->floods[field], &chart->grid, spot);
        float corner[2];
        orr_put_spot(corner, chart, next);
        if (orr_is_same_spot(next, spot) || !add_corner(intent, corner, height)) return;
        spot = next;
    }
}

static void read_route(const orr_ai *ai, const orr_detail *detail, double height, orr_intent *intent) {
    const orr_goal_progress *progress = &detail->progress;
    if (progress->leg == ORR_NOT_BEGUN || progress->leg == ORR_STANDING) return;
    if (progress->leg != ORR_LAST_LEG) add_corner(intent, progress->corner, height);
    if (progress->leg == ORR_BY_FIELD) read_field(&ai->planner, progress, height, intent);
    const float(*corners)[2] = orr_list_of(ai, detail);
    size_t count =
        progress->leg == ORR_BY_ROUTE ? orr_heap_size(&ai->heap, detail->list) / sizeof *corners : 0;
    for (size_t i = progress->step; i < count; i++) add_corner(intent, corners[i], height);
    add_point(intent, intent->target);
}

static bool read_goal(const orr_ai *ai, uint32_t agent, const orr_goal *goal, orr_intent *intent) {
    if (goal->type == ORR_FOLLOW_PATH) {
        read_path(ai, orr_detail_of(ai, goal), intent);
        return true;
    }
    uint32_t quarry = orr_follow_link(ai, agent, orr_link_of(goal));
    if (!(ORR_BIT(goal->type) & ORR_TARGETED_BEHAVIOURS) || (!quarry && orr_link_of(goal))) return false;
    intent->quarry = quarry;
    orr_put_point(intent->target,
                  quarry ? ai->physics->bodies.position[quarry] : orr_point_at(orr_point_of(goal)));
    if (goal->type == ORR_GO_TO)
        read_route(ai, orr_detail_of(ai, goal), orr_position_of(ai, agent)->y, intent);
    return true;
}

void orr_read_intent(const orr_ai *ai, uint32_t agent, orr_intent *intent) {
    uint32_t count;
    const orr_goal *goals = orr_goals_of(ai, agent, &count);
    intent->has_target = false;
    intent->quarry = intent->path_count = 0;
    for (uint32_t i = 0; i < count && !intent->has_target; i++)
        intent->has_target = read_goal(ai, agent, &goals[i], intent);
}

const orr_chart *orr_latest_chart(const orr_ai *ai) {
    const orr_chart_note *notes = ai->planner.status.charts;
    uint32_t latest = 0;
    for (uint32_t i = 1; i < ORR_CHARTS; i++)
        if (notes[i].used_at > notes[latest].used_at) latest = i;
    return notes[latest].used_at ? &ai->planner.charts[latest] : NULL;
}
