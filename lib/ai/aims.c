// What each behaviour aims at.
#include "ai/aims.h"

#include "base/hash.h"

// An agent has arrived when it is this near. A car stops half as near, since it cannot shuffle sideways.
static const float arrival_distance = 0.1F, car_arrival_distance = 0.5F;
static const float default_hiding_range = 20, hiding_gap = 0.25F;
static const float seconds_between_whims = 0.5F;

bool orr_mark_target(const orr_ai *ai, uint32_t agent, const double *point, orr_link link, orr_mark *mark) {
    const orr_physics *physics = ai->physics;
    *mark = (orr_mark){.point = orr_point_at(point)};
    if (link) {
        mark->body = orr_follow_link(ai, agent, link);
        if (!mark->body) return false;
        mark->point = orr_body_origin(physics, mark->body);
        if (!orr_traits_of(physics, mark->body)->trigger)
            mark->stand_off = orr_limits_of(ai, agent)->radius + physics->bodies.extent[mark->body].girth;
    }
    mark->offset = orr_in_plane_of(ai, agent, orr_between(orr_position_of(ai, agent), &mark->point));
    mark->distance = glms_vec3_norm(mark->offset);
    return true;
}

static bool is_car(const orr_aiming *self) {
    return self->ai->agents.info[self->agent].move == ORR_CAR;
}

static orr_wish *wish_of(const orr_aiming *self) {
    return &self->ai->wishes.items[self->agent];
}

static vec3s motion_of(const orr_aiming *self, uint32_t body) {
    return orr_in_plane_of(self->ai, self->agent, self->ai->physics->bodies.velocity[body].linear);
}

// An aim at no point at all, which moves.
static void go_at(const orr_aiming *self, vec3s velocity, orr_aim *aim) {
    aim->motion = orr_in_plane_of(self->ai, self->agent, velocity);
    aim->keeps_up = 1;
}

static void stop_at(const orr_aiming *self, vec3s offset, orr_aim *aim) {
    aim->offset = orr_in_plane_of(self->ai, self->agent, offset);
    aim->stand_off = is_car(self) ? car_arrival_distance / 2 : 0;
    aim->stops = 1;
}

// Going to a target, and from it

// An agent does not avoid the body that it means to reach.
static void hunt(const orr_aiming *self) {
    if (!self->target.body) return;
    wish_of(self)->quarry = self->target.body;
    bool *hunts = &self->ai->crowd.hunts;
    if (!__atomic_load_n(hunts, __ATOMIC_RELAXED)) __atomic_store_n(hunts, true, __ATOMIC_RELAXED);
}

static void seek(const orr_aiming *self, orr_aim *aim) {
    aim->offset = self->target.offset;
    hunt(self);
}

bool orr_aim_to_arrive(const orr_aiming *self, orr_aim *aim) {
    const orr_mark *target = &self->target;
    stop_at(self, target->offset, aim);
    aim->stand_off += target->stand_off;
    hunt(self);
    bool there =
        target->distance <= target->stand_off + (is_car(self) ? car_arrival_distance : arrival_distance);
    if (there) orr_report_goal(self->ai, self->agent, self->goal, ORR_ARRIVED);
    return there;
}

static void arrive(const orr_aiming *self, orr_aim *aim) {
    orr_aim_to_arrive(self, aim);
}

static void chase(const orr_aiming *self, orr_aim *aim) {
    seek(self, aim);
    aim->motion = motion_of(self, self->target.body);
    aim->leads = 1;
}

static void flee(const orr_aiming *self, orr_aim *aim) {
    if (self->target.distance > orr_or(self->goal->range, FLT_MAX)) return;
    aim->offset = self->target.offset;
    aim->retreats = 1;
}

static void evade(const orr_aiming *self, orr_aim *aim) {
    flee(self, aim);
    aim->motion = motion_of(self, self->target.body);
    aim->leads = aim->retreats;
}

// Keeping a place

static void follow(const orr_aiming *self, orr_aim *aim) {
    const orr_physics *physics = self->ai->physics;
    uint32_t leader = self->target.body;
    vec3s place = orr_vec3(orr_detail_of(self->ai, self->goal)->def.offset);
    if (leader) place = orr_rotate(physics->bodies.rotation[leader].quaternion, place);
    stop_at(self, glms_vec3_add(self->target.offset, place), aim);
    go_at(self, motion_of(self, leader), aim);
}

static void interpose(const orr_aiming *self, orr_aim *aim) {
    const orr_detail *detail = orr_detail_of(self->ai, self->goal);
    orr_mark other;
    if (!orr_mark_target(self->ai, self->agent, detail->def.other.point, detail->other, &other)) return;
    stop_at(self, glms_vec3_center(self->target.offset, other.offset), aim);
    go_at(self, glms_vec3_center(motion_of(self, self->target.body), motion_of(self, other.body)), aim);
}

// The spot behind a shape, from the agent. False if the shape is too small or too low to hide behind.
static bool find_cover(const orr_aiming *self, uint32_t shape, vec3s *spot) {
    const orr_physics *physics = self->ai->physics;
    const orr_solid *solid = &physics->shapes.solid[shape];
    const orr_point *position = orr_position_of(self->ai, self->agent);
    float radius = orr_limits_of(self->ai, self->agent)->radius;
    if (physics->shapes.tag[shape].type >= ORR_PLANE || orr_top_of(solid) <= position->y) return false;
    vec3s half = orr_solid_half(solid);
    vec3s away =
        orr_unit(orr_in_plane_of(self->ai, self->agent, orr_between(&self->target.point, &solid->centre)));
    vec3s local = orr_unrotate(solid->rotation, away);
    float depth = ORR_FAR;
    for (int axis = 0; axis < 3; axis++) {
        float side = solid->half.raw[axis] + solid->radius + radius + hiding_gap;
        depth = w_min(depth, side / w_max(w_abs(local.raw[axis]), 1e-6F));
    }
    *spot =
        orr_in_plane_of(self->ai, self->agent, orr_along(orr_between(position, &solid->centre), away, depth));
    return w_max(half.x, half.z) >= radius;
}

static void hide(const orr_aiming *self, orr_aim *aim) {
    orr_gaze gaze = {self->ai, self->agent, ORR_NO_AGENTS, self->target.body};
    orr_look_within(&gaze, orr_or(self->goal->range, default_hiding_range), self->around);
    float least = FLT_MAX;
    for (uint32_t i = 0; i < self->around->near.count; i++) {
        vec3s spot;
        if (!find_cover(self, self->around->near.items[i].pair.shape[0], &spot) ||
            glms_vec3_norm(spot) >= least)
            continue;
        least = glms_vec3_norm(spot);
        stop_at(self, spot, aim);
    }
    if (least < FLT_MAX) return;
    aim->offset = self->target.offset;
    aim->retreats = 1;
}

// Following a script

float orr_passing_distance(const orr_aiming *self, float speed) {
    float least = is_car(self) ? orr_turn_radius(self->ai, self->agent) / 2
                               : orr_limits_of(self->ai, self->agent)->radius / 2;
    return w_max(least, speed * self->ai->physics->settings.dt);
}

void orr_aim_past(const orr_aiming *self, vec3s offset, orr_aim *aim) {
    aim->offset = offset;
    aim->stand_off = -orr_passing_distance(self, aim->speed);
    aim->stops = !is_car(self);
}

static void follow_path(const orr_aiming *self, orr_aim *aim) {
    orr_detail *detail = orr_detail_of(self->ai, self->goal);
    const double(*points)[3] = orr_list_of(self->ai, detail);
    uint32_t count = detail->def.path.count, *step = &detail->progress.step;
    orr_aiming leg = *self;
    for (uint32_t skipped = 0; skipped < count; skipped++) {
        *step %= count;
        orr_mark_target(self->ai, self->agent, points[*step], 0, &leg.target);
        if (*step + 1 == count && !detail->def.loop) {
            orr_aim_to_arrive(&leg, aim);
            return;
        }
        if (leg.target.distance > orr_passing_distance(self, aim->speed)) {
            orr_aim_past(self, leg.target.offset, aim);
            return;
        }
        ++*step;
    }
}

static void pattern(const orr_aiming *self, orr_aim *aim) {
    orr_detail *detail = orr_detail_of(self->ai, self->goal);
    orr_goal_progress *progress = &detail->progress;
    const orr_pattern_move *moves = orr_list_of(self->ai, detail);
    const orr_pattern_move *move = &moves[progress->step % detail->def.moves.count];
    go_at(self, orr_vec3(move->velocity), aim);
    if (!orr_has_lasted(self->ai, ++progress->ticks, move->seconds)) return;
    progress->step = (progress->step + 1) % detail->def.moves.count;
    progress->ticks = 0;
}

// Each part is from -1 to 1.
static vec3s whim_of(const orr_ai *ai, uint32_t agent) {
    uint64_t id = orr_id_of_agent(ai, agent),
             period = (uint64_t)(seconds_between_whims / ai->physics->settings.dt) + 1;
    uint64_t key[] = {id, (ai->tick + id) / period}, bits = orr_hash_bytes(key, sizeof key, ai->seed);
    vec3s whim;
    for (int axis = 0; axis < 3; axis++) whim.raw[axis] = (float)(uint16_t)(bits >> 16 * axis) / 32767.5F - 1;
    return whim;
}

static void wander(const orr_aiming *self, orr_aim *aim) {
    const orr_ai *ai = self->ai;
    orr_detail *detail = orr_detail_of(ai, self->goal);
    float dt = ai->physics->settings.dt;
    vec3s facing = orr_vec3(detail->progress.facing), whim = whim_of(ai, self->agent);
    if (glms_vec3_norm(facing) < 0.5F)
        facing = orr_forward_of(ai->physics, ai->agents.info[self->agent].body);
    // A flier's climb dies away, or it would soon be far above or below everything else.
    vec3s turn = {{-facing.z * whim.x, whim.y / 2 - facing.y, facing.x * whim.x}};
    facing = orr_unit(orr_in_plane_of(ai, self->agent, orr_along(facing, turn, detail->def.turn_rate * dt)));
    orr_put_vec3(detail->progress.facing, facing);
    go_at(self, glms_vec3_scale(facing, aim->speed), aim);
}

// The rest

static void flock(const orr_aiming *self, orr_aim *aim) {
    vec3s urge = self->ai->flocks.items[self->agent].urges[self->goal->type - ORR_SEPARATE].direction;
    go_at(self, glms_vec3_scale(urge, aim->speed), aim);
}

static void velocity(const orr_aiming *self, orr_aim *aim) {
    go_at(self, orr_vec3(orr_detail_of(self->ai, self->goal)->def.velocity), aim);
}

static void face(const orr_aiming *self, orr_aim *aim) {
    (void)aim;
    wish_of(self)->facing[0] = self->target.offset.x;
    wish_of(self)->facing[1] = self->target.offset.z;
}

static void jump(const orr_aiming *self, orr_aim *aim) {
    (void)aim;
    uint32_t count;
    orr_agent_info *info = &self->ai->agents.info[self->agent];
    uint32_t bit = ORR_BIT(self->goal - orr_goals_of(self->ai, self->agent, &count));
    if (!info->grounded || info->arrived & bit) return;
    info->arrived |= bit;
    wish_of(self)->jumps = true;
}

static const struct {
    void (*aim)(const orr_aiming *self, orr_aim *aim);
    bool reports; // `unreachable`, when its target is removed
} behaviours[ORR_BEHAVIOUR_TYPE_COUNT] = {
    [ORR_SEEK] = {seek},
    [ORR_ARRIVE] = {arrive, true},
    [ORR_POTENTIAL] = {orr_aim_by_potential, true},
    [ORR_FLEE] = {flee},
    [ORR_CHASE] = {chase},
    [ORR_EVADE] = {evade},
    [ORR_PATTERN] = {pattern},
    [ORR_WANDER] = {wander},
    [ORR_FOLLOW_PATH] = {follow_path},
    [ORR_GO_TO] = {orr_aim_along_route, true},
    [ORR_SEPARATE] = {flock},
    [ORR_ALIGN] = {flock},
    [ORR_COHERE] = {flock},
    [ORR_FOLLOW] = {follow},
    [ORR_INTERPOSE] = {interpose},
    [ORR_HIDE] = {hide},
    [ORR_FACE] = {face},
    [ORR_VELOCITY] = {velocity},
    [ORR_JUMP] = {jump},
};

// Flattened, and with a direct call for the behaviour that crowds are made of.
__attribute__((flatten)) void orr_take_aim(orr_ai *ai, uint32_t agent, const orr_goal *goal,
                                           orr_surroundings *around, orr_aim *aim) {
    orr_aiming self = {.ai = ai, .agent = agent, .goal = goal, .around = around};
    if (orr_mark_target(ai, agent, orr_point_of(goal), orr_link_of(goal), &self.target)) {
        float max_speed = orr_limits_of(ai, agent)->max_speed;
        aim->weight = goal->weight;
        aim->speed = w_min(orr_or(goal->speed, max_speed), max_speed);
        goal->type == ORR_ARRIVE ? arrive(&self, aim) : behaviours[goal->type].aim(&self, aim);
    } else if (behaviours[goal->type].reports) {
        orr_report_goal(ai, agent, goal, ORR_UNREACHABLE);
    }
}
