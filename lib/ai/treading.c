// Treading: keeping a walker on its feet over slopes, steps and edges, and letting it jump.
#include "ai/locomotion.h"
#include "physics/shapes.h"

static const float default_jump_speed = 5;
static const float skin = 0.01F;
static const float toe_length = 0.03F;   // how far past an edge it feels for something to stand on
static const float leaving_speed = 0.1F; // off the ground, at which it is not standing on it

typedef struct walker {
    orr_ai *ai;
    uint32_t agent, body;
    orr_gaze gaze;
    double feet;
    float step_height, ground_cosine;
    vec3s *velocity;
} walker;

// A contact that is not ground, nor overhead, nor another agent.
static bool is_in_the_way(const orr_ai *ai, uint32_t edge, float ground_cosine) {
    const orr_contact *contact = &ai->physics->contacts.contact[edge / 2];
    if ((contact->flags & (ORR_CONTACT_TOUCHING | ORR_CONTACT_SENSOR)) != ORR_CONTACT_TOUCHING) return false;
    float y = orr_normal_at(ai->physics, edge).y;
    return y < ground_cosine && y > -0.1F && !orr_agent_of(ai, contact->body[1 - edge % 2]);
}

bool orr_may_need_to_look(const orr_ai *ai, uint32_t agent, orr_footing footing) {
    const orr_agent_info *info = &ai->agents.info[agent];
    float ground_cosine = orr_ground_cosine(ai, agent);
    ORR_EACH_CONTACT(edge, ai->physics, info->body)
        if (is_in_the_way(ai, edge, ground_cosine)) return true;
    return info->grounded && !footing.ground;
}

// Whether there is ground just past a point on an edge or face, no more than a step above the feet.
static bool is_step(const walker *self, orr_point point, vec3s normal) {
    orr_point above = orr_shifted(&point, glms_vec3_scale(orr_unit(orr_flat(normal)), -toe_length));
    above.y = self->feet + self->step_height + skin;
    vec3s down = {{0, -2 * self->step_height - skin, 0}};
    orr_first_hit hit = orr_sweep_from(&self->gaze, orr_point_probe(above), down);
    return hit.shape && hit.when > 0 && hit.normal.y >= self->ground_cosine &&
           hit.point.y > point.y - toe_length - self->step_height * (normal.y < skin);
}

static orr_point point_of(const orr_physics *physics, uint32_t edge) {
    const orr_point *second = &physics->bodies.position[physics->contacts.contact[edge / 2].body[1]];
    return orr_shifted(second, physics->contacts.manifold[edge / 2].point[0].at);
}

// Of two equally opposed walls, a choice that does not depend on the order of the contacts.
static bool comes_first(vec3s a, vec3s b) {
    return a.x != b.x ? a.x < b.x : a.z < b.z;
}

// Stops the walker climbing what is too steep, and says whether it is walking into a step.
static bool meet_obstacles(const walker *self) {
    const orr_physics *physics = self->ai->physics;
    orr_gait *gait = &self->ai->agents.movement[self->agent].gait;
    bool steps = false;
    vec3s wall = {0};
    float most = 0;
    ORR_EACH_CONTACT(edge, physics, self->body) {
        if (!is_in_the_way(self->ai, edge, self->ground_cosine)) continue;
        vec3s normal = orr_normal_at(physics, edge), out = orr_unit(orr_flat(normal));
        float into = -glms_vec3_dot(gait->walk, out);
        uint32_t other = physics->contacts.contact[edge / 2].body[1 - edge % 2];
        if (into <= 0) continue;
        if (is_step(self, point_of(physics, edge), normal))
            steps = true;
        else if (physics->bodies.body[other].motion != ORR_DYNAMIC &&
                 (into > most || (into == most && comes_first(out, wall))))
            wall = out, most = into;
    }
    gait->walk = orr_along(gait->walk, wall, most);
    gait->given = orr_along(gait->given, wall, most);
    *self->velocity = orr_along(*self->velocity, wall, most);
    return steps;
}

// Lowers the walker from `lift` above a place beside its own, and finds how far above its own height it comes
// to rest. False if that is not on ground, or more than a step down.
static bool find_rest(const walker *self, vec3s ahead, float lift, float *rise, orr_first_hit *ground) {
    orr_loose_solid probe = orr_outline(self->ai, self->agent);
    orr_solid *solid = &probe.solid;
    float inset = w_min(skin, orr_solid_thickness(solid) / 2);
    if (probe.type == ORR_BOX)
        solid->half = glms_vec3_subs(solid->half, inset);
    else
        solid->radius -= inset;
    orr_first_hit roof = orr_sweep_from(&self->gaze, probe, (vec3s){{0, lift, 0}});
    if (roof.shape && roof.normal.y < 0) lift = w_positive(lift * roof.when - inset);
    solid->centre = orr_shifted(&solid->centre, (vec3s){{ahead.x, lift, ahead.z}});
    float drop = lift + self->step_height + 2 * skin;
    orr_first_hit hit = orr_sweep_from(&self->gaze, probe, (vec3s){{0, -drop, 0}});
    if (!hit.shape || hit.when == 0 || hit.point.y > self->feet + self->step_height + skin) return false;
    *rise = lift - drop * hit.when + inset / w_max(hit.normal.y, 0.25F);
    *ground = hit;
    return hit.normal.y >= self->ground_cosine || is_step(self, hit.point, hit.normal);
}

// Up a step it is lifted at once, so that no speed is left over to throw it. Down one it sinks.
static bool reach_for_ground(const walker *self) {
    orr_physics *physics = self->ai->physics;
    float dt = physics->settings.dt, rise;
    vec3s walk = self->ai->agents.movement[self->agent].gait.walk;
    orr_first_hit ground;
    // Far enough to be over the step, however slowly it walks.
    vec3s ahead = glms_vec3_scale(orr_unit(walk), w_max(glms_vec3_norm(walk) * dt, 2 * skin));
    if (!find_rest(self, ahead, self->step_height + skin, &rise, &ground) &&
        !find_rest(self, (vec3s){0}, 0, &rise, &ground))
        return false;
    float sinking = 2 * w_max(glms_vec3_norm(walk), 1);
    physics->bodies.position[self->body].y += w_positive(rise);
    self->velocity->y = physics->bodies.velocity[physics->shapes.tag[ground.shape].body].linear.y +
                        w_clamp(rise / dt, -sinking, 0);
    orr_press_onto(physics, self->body, ground.normal.y >= self->ground_cosine ? ground.normal : (vec3s){0});
    return true;
}

void orr_tread(orr_ai *ai, uint32_t agent, orr_footing footing) {
    orr_physics *physics = ai->physics;
    orr_agent_info *info = &ai->agents.info[agent];
    walker self = {ai,
                   agent,
                   info->body,
                   {ai, agent, ORR_NO_AGENTS, 0},
                   orr_position_of(ai, agent)->y - orr_limits_of(ai, agent)->half_height,
                   orr_step_height(ai, agent),
                   orr_ground_cosine(ai, agent),
                   &physics->bodies.velocity[info->body].linear};
    bool was_grounded = info->grounded, steps = meet_obstacles(&self);
    info->grounded = false;
    if (physics->bodies.pull[info->body].acceleration.y >= 0) return;
    if (orr_stance(ai, agent) != ORR_COASTING && ai->wishes.items[agent].jumps) {
        self.velocity->y =
            footing.velocity.y + orr_or(orr_limits_of(ai, agent)->tuning.jump_speed, default_jump_speed);
        return;
    }
    // The upward speed at which it stays on the plane of its footing.
    vec3s across = orr_flat(glms_vec3_sub(*self.velocity, footing.velocity));
    float level = footing.velocity.y - glms_vec3_dot(across, footing.normal) * w_inverse(footing.normal.y);
    bool stands = footing.ground &&
                  (was_grounded || self.velocity->y < w_max(level, footing.velocity.y) + leaving_speed);
    if (stands ? steps : was_grounded) info->grounded = reach_for_ground(&self);
    if (info->grounded || !stands) return;
    info->grounded = true;
    self.velocity->y = level;
    orr_press_onto(physics, info->body, footing.normal);
}
