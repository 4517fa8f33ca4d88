// The potential function, and the way out of its traps.
//
// Once the formula makes no headway, the agent goes round what is in its way, and leaves the edge where a
// straight line takes it nearer than it has ever been. This is the idea of Kamon and Rivlin's DistBug. A
// whole circuit with no such place means that the target cannot be reached.
#include "ai/aims.h"
#include "base/wide_angles.h"

static const float default_range = 20, least_gap = 0.001F, ankle_height = 0.01F, level_cosine = 0.7F;
static const float seconds_to_be_trapped = 0.5F, headway = 0.01F;
static const float most_turning = 6 * ORR_PI;

// What the agent stands on, or might: it faces up, or its nearest point is no higher than the agent's feet.
static bool is_ground(const orr_aiming *self, const orr_nearness *near) {
    return self->ai->agents.info[self->agent].move != ORR_FLY &&
           (near->away.y > level_cosine || orr_height_of_nearest(self->ai, self->agent, near) < ankle_height);
}

// The sum, over bodies in id order, of unit(away) * k / gap^2. Each pushes once, from the nearest of its
// shapes and triangles. Also gives the nearest of all, or NULL.
static vec3s sum_pushes(const orr_aiming *self, float k, const orr_nearness **nearest_of_all) {
    const orr_nearness *nearest = NULL, *all = self->around->near.items;
    vec3s push = {0};
    for (uint32_t i = 0, count = self->around->near.count; i < count; i++) {
        const orr_nearness *near = &all[i];
        if (!is_ground(self, near) && (!nearest || near->gap < nearest->gap)) nearest = near;
        bool last = i + 1 == count || orr_id_in_order(near[1].order[0]) != orr_id_in_order(near->order[0]);
        if (!last || !nearest) continue;
        float gap = w_max(nearest->gap, least_gap);
        push = orr_along(push, nearest->away, k / (gap * gap));
        if (!*nearest_of_all || nearest->gap < (*nearest_of_all)->gap) *nearest_of_all = nearest;
        nearest = NULL;
    }
    return orr_in_plane_of(self->ai, self->agent, push);
}

// How far the agent can go straight towards the target.
static float free_distance(const orr_aiming *self, const orr_gaze *gaze) {
    float radius = orr_limits_of(self->ai, self->agent)->radius;
    orr_loose_solid probe = orr_pillar(self->ai, self->agent, w_max(radius - ankle_height, radius / 2));
    orr_first_hit hit = orr_sweep_from(gaze, probe, self->target.offset);
    bool blocked = hit.shape && hit.normal.y < orr_ground_cosine(self->ai, self->agent);
    return self->target.distance * (blocked ? hit.when : 1);
}

static vec3s along_edge(vec3s away, float side) {
    vec3s level = {{-away.z * side, 0, away.x * side}};
    return glms_vec3_norm(level) > 0.01F ? orr_unit(level) : (vec3s){{side, 0, 0}};
}

// False once it has been all the way round.
static bool go_round(const orr_aiming *self, const orr_nearness *edge, float berth, orr_aim *aim) {
    orr_goal_progress *progress = &orr_detail_of(self->ai, self->goal)->progress;
    const orr_point *position = orr_position_of(self->ai, self->agent);
    vec3s away = orr_unit(orr_in_plane_of(self->ai, self->agent, edge->away)),
          last = orr_vec3(progress->facing);
    if (glms_vec3_eq(last, 0)) orr_put_point(progress->place, *position);
    progress->turned += w_atan2(last.x * away.z - last.z * away.x, last.x * away.x + last.z * away.z);
    orr_put_vec3(progress->facing, away);
    float stray = w_clamp(1 - edge->gap / berth, -2, 1);
    *aim = (orr_aim){.weight = aim->weight, .speed = aim->speed, .keeps_up = 1};
    // Slowly enough to turn a corner within its berth.
    float dt = self->ai->physics->settings.dt, accel = orr_limits_of(self->ai, self->agent)->max_accel;
    float speed = w_min(aim->speed, w_min(berth / (2 * dt), w_sqrt(accel * berth)));
    aim->motion = glms_vec3_scale(orr_unit(orr_along(along_edge(away, progress->side), away, stray)), speed);
    orr_point start = orr_point_at(progress->place);
    bool back = glms_vec3_norm(orr_between(position, &start)) < 3 * berth;
    return w_abs(progress->turned) < (back ? 1.75F * ORR_PI : most_turning);
}

static void escape(const orr_aiming *self, const orr_gaze *gaze, const orr_nearness *edge, orr_aim *aim) {
    orr_goal_progress *progress = &orr_detail_of(self->ai, self->goal)->progress;
    bool car = self->ai->agents.info[self->agent].move == ORR_CAR;
    float berth = orr_limits_of(self->ai, self->agent)->radius * (car ? 1 : 0.5F);
    float clear = free_distance(self, gaze), left = self->target.distance - clear;
    aim->push = (vec3s){0};
    if (!edge || left <= self->target.stand_off + least_gap || left < progress->nearest - 2 * berth) {
        *progress = (orr_goal_progress){.nearest = progress->nearest, .side = progress->side};
        return;
    }
    if (go_round(self, edge, berth, aim)) return;
    orr_report_goal(self->ai, self->agent, self->goal, ORR_UNREACHABLE);
    progress->leg = ORR_STANDING;
}

static void measure_headway(const orr_aiming *self, const orr_nearness *edge, orr_goal_progress *progress) {
    const orr_physics *physics = self->ai->physics;
    float distance = self->target.distance;
    progress->nearest +=
        glms_vec3_norm(physics->bodies.velocity[self->target.body].linear) * physics->settings.dt;
    if (progress->nearest == 0 || distance < progress->nearest - headway) {
        progress->nearest = distance;
        progress->ticks = 0;
    } else if (progress->side == 0 && edge &&
               orr_has_lasted(self->ai, ++progress->ticks, seconds_to_be_trapped)) {
        progress->side = w_sign(glms_vec3_dot(along_edge(edge->away, 1), self->target.offset));
    }
}

// With no limit on acceleration, it has arrived once the target is nearer than one step, and steps onto it.
static bool arrive(const orr_aiming *self, orr_aim *aim) {
    if (orr_limits_of(self->ai, self->agent)->max_accel < ORR_NO_LIMIT || self->target.body)
        return orr_aim_to_arrive(self, aim);
    aim->offset = self->target.offset;
    bool there = self->target.distance <= aim->speed * self->ai->physics->settings.dt;
    if (there) orr_report_goal(self->ai, self->agent, self->goal, ORR_ARRIVED);
    return there;
}

void orr_aim_by_potential(const orr_aiming *self, orr_aim *aim) {
    orr_detail *detail = orr_detail_of(self->ai, self->goal);
    orr_goal_progress *progress = &detail->progress;
    if (progress->leg == ORR_STANDING) return;
    if (arrive(self, aim)) {
        *progress = (orr_goal_progress){0};
        return;
    }
    orr_gaze gaze = {self->ai, self->agent, ORR_ALL_SOLIDS, self->target.body};
    const orr_nearness *edge = NULL;
    orr_look_within(&gaze, orr_or(self->goal->range, default_range), self->around);
    aim->push = sum_pushes(self, detail->def.k, &edge);
    if (!detail->def.escape) return;
    measure_headway(self, edge, progress);
    if (progress->side != 0) escape(self, &gaze, edge, aim);
}
