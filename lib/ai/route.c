// `go_to`: asking for a plan, and following it from corner to corner.
//
// A plan keeps to the grid's eight directions. The agent straightens it as it goes, by heading for a later
// corner whenever its own shape could get there in a line.
#include "ai/aims.h"

enum { TICKS_BETWEEN_LOOKS = 8, LOOKS_BETWEEN_CHECKS = 4, MOST_CUTS = 4, CHECKS_TO_BE_STUCK = 3 };

static const float rubbing_depth = 0.01F; // a wall that it touches already is not in its way
static const float target_drift = 0.2F;   // share of the distance that a target moves before a new plan

static vec3s offset_to(const orr_ai *ai, uint32_t agent, const float corner[2]) {
    const orr_point *position = orr_position_of(ai, agent);
    return orr_between(position, &(orr_point){corner[0], position->y, corner[1], 0});
}

// What a share of the agent's width would hit on the way.
static orr_first_hit look_along(const orr_ai *ai, uint32_t agent, const orr_mark *target, vec3s line,
                                float share) {
    float radius = orr_limits_of(ai, agent)->radius * share;
    orr_gaze gaze = {ai, agent, ORR_WALLS, target->body};
    return orr_sweep_from(&gaze, orr_pillar(ai, agent, w_max(radius - rubbing_depth, radius / 2)), line);
}

static bool is_clear(const orr_ai *ai, uint32_t agent, const orr_mark *target, vec3s line) {
    return !look_along(ai, agent, target, line, 1).shape;
}

// The progress after one more corner. After the last corner comes the last leg, to the target itself.
static orr_goal_progress after_corner(const orr_ai *ai, const orr_detail *detail) {
    orr_goal_progress next = detail->progress;
    next.ticks = 0;
    if (next.leg == ORR_BY_ROUTE) {
        const float(*corners)[2] = orr_list_of(ai, detail);
        if (next.step < orr_heap_size(&ai->heap, detail->list) / sizeof *corners)
            memcpy(next.corner, corners[next.step++], sizeof *corners);
        else
            next.leg = ORR_LAST_LEG;
        return next;
    }
    const orr_planner *planner = &ai->planner;
    uint32_t field = orr_find_field(planner, next.field);
    const orr_chart *chart = field == ORR_NONE ? NULL : &planner->charts[planner->status.fields[field].chart];
    orr_spot spot = chart ? orr_spot_near(chart, next.corner[0], next.corner[1]) : (orr_spot){0};
    if (!chart || !orr_has_flooded(&planner->floods[field], &chart->grid, spot)) {
        next.waits = 1;
        return next;
    }
    orr_spot corner = orr_next_corner(&planner->floods[field], &chart->grid, spot);
    orr_put_spot(next.corner, chart, corner);
    if (orr_is_same_spot(corner, spot)) next.leg = ORR_LAST_LEG, next.field = 0;
    return next;
}

static bool has_corners(const orr_goal_progress *progress) {
    return progress->leg == ORR_BY_ROUTE || progress->leg == ORR_BY_FIELD;
}

void orr_cut_corners(const orr_ai *ai, uint32_t agent, orr_detail *detail, const orr_mark *target) {
    for (int cuts = 0; cuts < MOST_CUTS && has_corners(&detail->progress); cuts++) {
        orr_goal_progress next = after_corner(ai, detail);
        if (!is_clear(ai, agent, target,
                      has_corners(&next) ? offset_to(ai, agent, next.corner) : target->offset))
            return;
        detail->progress = next;
    }
}

// A ramp that leads up towards the target is a way there, though a plan for one level would go round it.
static bool is_way_straight(const orr_aiming *self) {
    const orr_ai *ai = self->ai;
    orr_first_hit hit = look_along(ai, self->agent, &self->target, self->target.offset, 1);
    bool above =
        self->target.point.y > orr_position_of(ai, self->agent)->y + orr_step_height(ai, self->agent);
    return !hit.shape || (above && hit.normal.y >= orr_ground_cosine(ai, self->agent));
}

// It needs no plan if the way is straight, and otherwise keeps to its old one until the new one comes.
static void ask_for_plan(const orr_aiming *self, orr_goal_progress *progress) {
    if (progress->waits) return;
    if (is_way_straight(self)) {
        *progress = (orr_goal_progress){.leg = ORR_LAST_LEG};
    } else {
        progress->waits = 1;
        if (!has_corners(progress)) progress->leg = ORR_STANDING;
    }
    orr_put_point(progress->place, self->target.point);
}

// It may have been pushed behind a wall, or the target may be too near one to reach.
static void check_the_way(const orr_aiming *self, orr_goal_progress *progress) {
    const orr_ai *ai = self->ai;
    float radius = orr_limits_of(ai, self->agent)->radius, ground_cosine = orr_ground_cosine(ai, self->agent);
    vec3s line = has_corners(progress) ? offset_to(ai, self->agent, progress->corner) : self->target.offset;
    orr_first_hit hit = look_along(ai, self->agent, &self->target, line, 1);
    if (!hit.shape || hit.normal.y >= ground_cosine) {
        progress->ticks = 0;
        return;
    }
    float speed = glms_vec3_norm(ai->physics->bodies.velocity[ai->agents.info[self->agent].body].linear);
    bool pinned = hit.when * glms_vec3_norm(line) < radius / 2 &&
                  speed < 0.1F * orr_limits_of(ai, self->agent)->max_speed;
    progress->ticks = pinned ? progress->ticks + 1 : 0;
    bool stuck = progress->ticks >= CHECKS_TO_BE_STUCK;
    if (stuck && !has_corners(progress) && self->target.distance < self->target.stand_off + 2 * radius) {
        progress->leg = ORR_STANDING;
        orr_report_goal(self->ai, self->agent, self->goal, ORR_UNREACHABLE);
    } else if (stuck || look_along(ai, self->agent, &self->target, line, 0).shape) {
        ask_for_plan(self, progress);
    }
}

static bool has_target_moved(const orr_aiming *self, const orr_goal_progress *progress) {
    orr_point planned = orr_point_at(progress->place);
    float moved = glms_vec3_norm(orr_flat(orr_between(&planned, &self->target.point)));
    return moved >
           w_max(2 * orr_limits_of(self->ai, self->agent)->radius, target_drift * self->target.distance);
}

// Agents look in different ticks, which spreads the cost evenly.
static void look_ahead(const orr_aiming *self, orr_detail *detail) {
    orr_goal_progress *progress = &detail->progress;
    uint64_t beat = self->ai->tick + orr_id_of_agent(self->ai, self->agent);
    if (progress->leg == ORR_NOT_BEGUN || self->ai->planner.status.changed) ask_for_plan(self, progress);
    if (beat % TICKS_BETWEEN_LOOKS) return;
    if (has_target_moved(self, progress)) ask_for_plan(self, progress);
    orr_cut_corners(self->ai, self->agent, detail, &self->target);
    if (beat / TICKS_BETWEEN_LOOKS % LOOKS_BETWEEN_CHECKS == 0 && progress->leg != ORR_STANDING)
        check_the_way(self, progress);
}

void orr_aim_along_route(const orr_aiming *self, orr_aim *aim) {
    orr_detail *detail = orr_detail_of(self->ai, self->goal);
    orr_goal_progress *progress = &detail->progress;
    look_ahead(self, detail);
    float passing = orr_passing_distance(self, aim->speed);
    if (has_corners(progress) &&
        glms_vec3_norm(offset_to(self->ai, self->agent, progress->corner)) <= passing)
        *progress = after_corner(self->ai, detail);
    if (progress->leg == ORR_LAST_LEG) {
        orr_aim_to_arrive(self, aim);
    } else if (has_corners(progress)) {
        vec3s offset = offset_to(self->ai, self->agent, progress->corner);
        // A flier spreads its climb over the way there.
        offset.y =
            self->target.offset.y * w_min(glms_vec3_norm(offset) * w_inverse(self->target.distance), 1);
        if (glms_vec3_norm(offset) > passing) orr_aim_past(self, offset, aim);
    }
}
