// What an avoiding agent must keep clear of, apart from the crowd: walls, moving bodies and outsized agents.
#include "ai/clearance.h"
#include "ai/senses.h"

static const float wall_gap = 0.02F;
static const float wall_seconds = 0.2F; // an agent closes its gap to a wall no faster than this
static const float same_cosine = 0.98F, moving_speed = 0.05F;

// A rectangle of the XZ plane, measured from the crowd's corner, as strips and a bit for each sixty-fourth.
typedef struct patch {
    uint32_t first_strip, last_strip;
    uint64_t bands;
} patch;

static patch patch_of(const orr_crowd *crowd, vec3s low, vec3s high) {
    const float slack = 0.1F; // more than rounding, anywhere in the world
    uint32_t first = orr_column_at(crowd, low.x - slack) * 64 / crowd->columns;
    uint32_t last = orr_column_at(crowd, high.x + slack) * 64 / crowd->columns;
    return (patch){orr_strip_at(crowd, low.z - slack), orr_strip_at(crowd, high.z + slack),
                   UINT64_MAX << first & UINT64_MAX >> (63 - last)};
}

static void map_shape(orr_ai *ai, uint32_t shape) {
    orr_crowd *crowd = &ai->crowd;
    const orr_bounds *bounds = &ai->physics->shapes.bounds[shape];
    bool is_static = ai->physics->shapes.tag[shape].flags & ORR_SHAPE_STATIC;
    if (is_static && bounds->high.y <= crowd->floor_height && ai->physics->shapes.tag[shape].type != ORR_MESH)
        return;
    vec3s corner = orr_between(&(orr_point){0}, &crowd->corner);
    patch area = patch_of(crowd, glms_vec3_sub(bounds->low, corner), glms_vec3_sub(bounds->high, corner));
    for (uint32_t strip = area.first_strip; strip <= area.last_strip; strip++)
        *(is_static ? &crowd->clutter.items[strip].walls : &crowd->clutter.items[strip].movers) |= area.bands;
}

void orr_map_clutter(orr_ai *ai) {
    orr_crowd *crowd = &ai->crowd;
    ORR_RESERVE(&crowd->clutter, orr_strip_count(crowd));
    memset(crowd->clutter.items, 0, orr_strip_count(crowd) * sizeof *crowd->clutter.items);
    for (uint32_t body = 1; body < ai->physics->bodies.slots.end; body++) {
        uint32_t agent = orr_agent_of(ai, body);
        if (agent && orr_limits_of(ai, agent)->radius <= crowd->usual_radius) continue;
        ORR_EACH_SHAPE(shape, ai->physics, body) map_shape(ai, shape);
    }
}

static bool may_be_near(const orr_crowd *crowd, vec3s position, float range, orr_regard regard) {
    patch area = patch_of(crowd, glms_vec3_subs(position, range), glms_vec3_adds(position, range));
    uint64_t bands = 0;
    for (uint32_t strip = area.first_strip; strip <= area.last_strip; strip++)
        bands |= regard == ORR_WALLS ? crowd->clutter.items[strip].walls : crowd->clutter.items[strip].movers;
    return bands & area.bands;
}

typedef struct scout {
    const orr_ai *ai;
    const orr_member *member;
    uint32_t agent;
    float seconds;
    vec3s carry; // velocities are relative to this
    orr_barrier *barriers;
    uint32_t count;
} scout;

static wide3 widen(vec3s v) {
    return (wide3){v.x, v.y, v.z};
}

// It may come up to the wall, and slide along it.
static orr_barrier from_wall(const scout *self, vec3s away, float gap, vec3s motion) {
    float room = gap - wall_gap, dt = self->ai->physics->settings.dt;
    float braking = w_stopping_speed(w_positive(room), orr_limits_of(self->ai, self->agent)->max_accel, dt);
    return (orr_barrier){away,
                         glms_vec3_dot(motion, away) - w_min(w_positive(room) / self->seconds, braking)};
}

// It steps out of the way of the largest ball in the shape that touches the nearest point.
static orr_barrier from_mover(const scout *self, const orr_nearness *near, vec3s away, vec3s motion) {
    const orr_ai *ai = self->ai;
    uint32_t body = orr_body_of_nearness(ai->physics, near);
    const orr_solid *solid = &ai->physics->shapes.solid[near->pair.shape[0]];
    float radius = self->member->radius + solid->radius + w_min(solid->half.x, solid->half.z);
    wide_encounter meeting = {widen(glms_vec3_scale(away, -(near->gap + radius))),
                              widen(glms_vec3_sub(self->member->velocity, motion)),
                              radius * (1 + ORR_PERSONAL_SPACE) + wall_gap,
                              1 / self->member->horizon,
                              1 / self->seconds,
                              1};
    wide4 out = w_way_out(&meeting);
    vec3s normal = {{out.v.x, out.v.y, out.v.z}};
    float share = w_share(self->member->priority, orr_limits_of(ai, orr_agent_of(ai, body))->priority);
    return (orr_barrier){normal, glms_vec3_dot(self->member->velocity, normal) + share * out.w};
}

// Keeps the tightest, last. Of two that face the same way, such as the triangles of one wall, it keeps one.
static void keep(scout *self, orr_barrier barrier) {
    if (barrier.least <= -self->member->max_speed) return;
    uint32_t at = 0;
    while (at < self->count && glms_vec3_dot(self->barriers[at].normal, barrier.normal) < same_cosine) at++;
    if (at == ORR_BARRIERS) at = 0;
    if (at < self->count && barrier.least <= self->barriers[at].least) return;
    if (at == self->count) self->count++;
    for (; at + 1 < self->count; at++) self->barriers[at] = self->barriers[at + 1];
    for (; at > 0 && self->barriers[at - 1].least > barrier.least; at--)
        self->barriers[at] = self->barriers[at - 1];
    self->barriers[at] = barrier;
}

static void consider(scout *self, const orr_nearness *near) {
    const orr_ai *ai = self->ai;
    uint32_t agent = self->agent;
    if (near->away.y > 0.001F && ai->agents.info[agent].move != ORR_FLY &&
        (near->away.y >= orr_ground_cosine(ai, agent) ||
         orr_height_of_nearest(ai, agent, near) < orr_step_height(ai, agent) + wall_gap))
        return;
    vec3s away = orr_in_plane_of(ai, agent, near->away);
    if (glms_vec3_norm(away) < 0.3F) return; // a ceiling
    vec3s velocity = ai->physics->bodies.velocity[orr_body_of_nearness(ai->physics, near)].linear;
    vec3s motion = orr_in_plane_of(ai, agent, glms_vec3_sub(velocity, self->carry));
    bool moves = glms_vec3_norm(motion) > moving_speed && glms_vec3_norm(velocity) > moving_speed;
    keep(self, moves ? from_mover(self, near, orr_unit(away), motion)
                     : from_wall(self, orr_unit(away), near->gap, motion));
}

uint32_t orr_find_barriers(const orr_ai *ai, uint32_t place, orr_surroundings *around,
                           orr_barrier barriers[ORR_BARRIERS], bool *near) {
    const orr_member *member = &ai->crowd.members.items[place];
    uint32_t agent = orr_agent_in_crowd(ai, place);
    scout self = {ai, member, agent, w_max(wall_seconds, 2 * ai->physics->settings.dt), .barriers = barriers};
    const orr_gait *gait = &ai->agents.movement[agent].gait;
    if (ai->agents.info[agent].move == ORR_CAR) // it needs room to turn
        self.seconds += 2 * orr_turn_radius(ai, agent) * w_inverse(member->max_speed);
    else
        self.carry = (vec3s){{gait->carry_x, 0, gait->carry_z}};
    float speed = member->max_speed;
    float wall_range = w_max(speed * self.seconds, speed * speed / (2 * orr_limits_of(ai, agent)->max_accel));
    const struct {
        orr_regard regard;
        float range;
    } looks[] = {{ORR_WALLS, wall_range + wall_gap},
                 {ORR_MOVERS, w_max(wall_range, 2 * speed * member->horizon)}};
    for (size_t i = 0; i < ORR_COUNT_OF(looks); i++) {
        float range =
            looks[i].range + ai->physics->bodies.extent[ai->agents.info[agent].body].reach + member->radius;
        if (!may_be_near(&ai->crowd, member->position, range, looks[i].regard)) continue;
        *near = true;
        orr_look_within(&(orr_gaze){ai, agent, looks[i].regard, ai->wishes.items[agent].quarry},
                        looks[i].range, around);
        for (uint32_t k = 0; k < around->near.count; k++) consider(&self, &around->near.items[k]);
    }
    return self.count;
}
