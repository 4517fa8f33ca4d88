// The potential function's push: the sum, over obstacles in id order, of unit(away) * k / gap^2.
#include "ai/layers.h"

static const float least_gap = 0.001F, ground_cosine = 0.7F, ankle_height = 0.01F;

typedef struct exclusions {
    const orr_physics *physics;
    uint32_t own_shape, target;
} exclusions;

static bool is_obstacle(const void *user, uint32_t shape) {
    const exclusions *skip = user;
    const orr_shape_tag *tags = skip->physics->shapes.tag;
    return !(tags[shape].flags & ORR_SHAPE_TRIGGER) && tags[shape].body != skip->target &&
           orr_shapes_can_meet(&tags[shape], &tags[skip->own_shape]);
}

// What the agent stands on, or might: it faces up, or its nearest point is no higher than the agent's feet.
static bool is_ground(const orr_nearness *near, const orr_solid *own) {
    float drop = (near->gap + own->radius) * near->away.y; // from the nearest point of the agent's core
    return near->away.y > ground_cosine || (drop > 0 && drop > own->radius - ankle_height);
}

// A compound is taken as the ball round it.
static orr_loose_solid outline(const orr_physics *physics, uint32_t body) {
    uint32_t shape = physics->bodies.body[body].first_shape;
    if (!physics->bodies.traits[body].compound)
        return (orr_loose_solid){physics->shapes.tag[shape].type, physics->shapes.solid[shape]};
    return (orr_loose_solid){
        ORR_SPHERE,
        {physics->bodies.position[body], {{0, 0, 0, 1}}, {{0}}, physics->bodies.extent[body].girth}};
}

vec3s orr_potential_push(const orr_ai *ai, uint32_t agent, const orr_goal *goal, orr_surroundings *around) {
    const orr_physics *physics = ai->physics;
    uint32_t body = ai->agents.info[agent].body;
    exclusions skip = {physics, physics->bodies.body[body].first_shape, goal->target_slot};
    orr_query query = {.probe = outline(physics, body), .accepts = is_obstacle, .user = &skip};
    orr_look_around(physics, &query, goal->def.range, around);
    vec3s push = {0};
    // A body pushes once, from the nearest of its shapes and triangles.
    const orr_nearness *nearest = NULL;
    for (uint32_t i = 0; i < around->near.count; i++) {
        const orr_nearness *near = &around->near.items[i];
        if (!is_ground(near, &query.probe.solid) && (!nearest || near->gap < nearest->gap)) nearest = near;
        bool last = i + 1 == around->near.count ||
                    orr_id_in_order(near[1].order[0]) != orr_id_in_order(near->order[0]);
        if (!last || !nearest) continue;
        float gap = w_max(nearest->gap, least_gap);
        push = orr_along(push, nearest->away, goal->def.k / (gap * gap));
        nearest = NULL;
    }
    return push;
}
