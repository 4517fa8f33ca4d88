// An agent's view of the bodies round it.
#include "ai/senses.h"

static const versors upright = {{0, 0, 0, 1}};
static const float ankle_height = 0.01F;

orr_loose_solid orr_point_probe(orr_point point) {
    return (orr_loose_solid){ORR_SPHERE, {.centre = point, .rotation = upright}};
}

orr_loose_solid orr_pillar(const orr_ai *ai, uint32_t agent, float radius) {
    float half_length = w_positive(orr_limits_of(ai, agent)->half_height - ankle_height - radius);
    return (orr_loose_solid){half_length > 0 ? ORR_CAPSULE : ORR_SPHERE,
                             {*orr_position_of(ai, agent), upright, {{0, half_length, 0}}, radius}};
}

orr_loose_solid orr_outline(const orr_ai *ai, uint32_t agent) {
    const orr_physics *physics = ai->physics;
    uint32_t body = ai->agents.info[agent].body, shape = physics->bodies.first_shape[body];
    if (orr_traits_of(physics, body)->compound)
        return orr_pillar(ai, agent, orr_limits_of(ai, agent)->radius);
    const orr_solid *solid = &physics->shapes.solid[shape];
    return (orr_loose_solid){physics->shapes.tag[shape].type,
                             {physics->bodies.position[body], physics->bodies.rotation[body].quaternion,
                              solid->half, solid->radius}};
}

double orr_top_of(const orr_solid *solid) {
    return solid->centre.y + orr_solid_half(solid).y;
}

static bool is_wall(const orr_ai *ai, uint32_t agent, uint32_t shape) {
    const orr_shape_tag *tag = &ai->physics->shapes.tag[shape];
    const orr_solid *solid = &ai->physics->shapes.solid[shape];
    if (!(tag->flags & ORR_SHAPE_STATIC)) return false;
    if (tag->type == ORR_MESH) return true;
    if (tag->type == ORR_PLANE) return solid->half.y < orr_ground_cosine(ai, agent);
    double feet = orr_position_of(ai, agent)->y - orr_limits_of(ai, agent)->half_height;
    return orr_top_of(solid) > feet + orr_step_height(ai, agent) + ankle_height;
}

static bool is_regarded(const void *user, uint32_t shape) {
    const orr_gaze *gaze = user;
    const orr_ai *ai = gaze->ai;
    const orr_shape_tag *tags = ai->physics->shapes.tag, *tag = &tags[shape];
    const orr_shape_tag *own = &tags[ai->physics->bodies.first_shape[ai->agents.info[gaze->agent].body]];
    if (tag->flags & ORR_SHAPE_TRIGGER || tag->body == gaze->except || !orr_shapes_can_meet(tag, own))
        return false;
    uint32_t other = orr_agent_of(ai, tag->body);
    switch (gaze->regard) {
    case ORR_NO_AGENTS: return !other;
    case ORR_MOVERS:
        return other ? orr_limits_of(ai, other)->radius > ai->crowd.usual_radius
                     : !(tag->flags & ORR_SHAPE_STATIC);
    case ORR_WALLS: return is_wall(ai, gaze->agent, shape);
    default: return true;
    }
}

orr_first_hit orr_sweep_from(const orr_gaze *gaze, orr_loose_solid probe, vec3s travel) {
    return orr_cast_first(gaze->ai->physics, &(orr_query){probe, travel, is_regarded, gaze});
}

void orr_look_within(const orr_gaze *gaze, float range, orr_surroundings *found) {
    orr_query query = {.probe = orr_outline(gaze->ai, gaze->agent), .accepts = is_regarded, .user = gaze};
    orr_look_around(gaze->ai->physics, &query, range, found);
}

// The outline's own nearest point is its lowest one if the other thing is at all below it. If the two are
// side by side, it is taken to be at the agent's full height.
float orr_height_of_nearest(const orr_ai *ai, uint32_t agent, const orr_nearness *near) {
    float half_height = orr_limits_of(ai, agent)->half_height, rounding = orr_outline(ai, agent).solid.radius;
    if (near->away.y < 1e-3F) return 2 * half_height;
    return rounding - (near->gap + rounding) * near->away.y;
}
