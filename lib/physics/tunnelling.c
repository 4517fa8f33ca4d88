// The last guard against tunnelling.
//
// Contacts were made for the path that each body was expected to take. One that the solver has knocked well
// off that path may now be heading through something that it has no contact with. So a ball inside each of
// its shapes is swept along its real path, and the body is held back to where the first ball hits. It keeps
// its velocity, and the next tick's contact deals with that.
#include "physics/broad.h"
#include "physics/cast.h"
#include "physics/motion.h"
#include "physics/physics.h"
#include "physics/shapes.h"

enum { MOVER_GRAIN = 1024, HOLD_GRAIN = 16 };

// The ball's share of a shape's thickness, and so how far off its path a body must be to need this.
static const float core_share = 0.5F;

typedef struct sweep {
    const orr_physics *physics;
    orr_change motion;
    bool against_static; // or else against all that moves
    uint32_t shape;
    orr_search search;
    // The first hit
    float when;
    uint64_t obstacle; // its order, which settles ties
    vec3s obstacle_motion;
} sweep;

static void sweep_feature(void *context, uint32_t shape, uint32_t feature) {
    sweep *path = context;
    const orr_physics *physics = path->physics;
    const orr_shape_tag *tag = &physics->shapes.tag[shape];
    vec3s theirs = orr_shape_travel(physics, shape);
    orr_loose_solid core = {ORR_SPHERE, {.centre = path->search.centre}};
    orr_cast cast = {.shape = shape, .feature = feature, .loose = &core};
    // If it is already sunk that deep, a smaller ball still keeps its centre out.
    core.solid.radius = w_min(path->search.half.x, 0.75F * orr_cast_one(physics, &cast).distance);
    if (core.solid.radius <= 0) return;
    cast.travel = glms_vec3_sub(path->search.travel, theirs);
    orr_meeting meeting = orr_cast_one(physics, &cast);
    if (!meeting.hit || meeting.when > path->when ||
        (meeting.when == path->when && tag->order > path->obstacle))
        return;
    path->when = meeting.when;
    path->obstacle = tag->order;
    path->obstacle_motion = theirs;
}

static void sweep_shape(void *context, uint32_t shape) {
    const sweep *path = context;
    if (!!(path->physics->shapes.tag[shape].flags & ORR_SHAPE_STATIC) != path->against_static) return;
    if (orr_classify_pair(path->physics, &(orr_pair){{path->shape, shape}, 0}) < ORR_SENSOR_PAIR)
        orr_each_feature(path->physics, shape, &path->search, sweep_feature);
}

static bool sweep_body(sweep *path, uint32_t body) {
    const orr_physics *physics = path->physics;
    path->when = 1;
    path->obstacle = 0;
    ORR_EACH_SHAPE(shape, physics, body) {
        path->shape = shape;
        path->search = (orr_search){
            .centre = physics->shapes.solid[shape].centre,
            .half = glms_vec3_broadcast(core_share * orr_solid_thickness(&physics->shapes.solid[shape])),
            .travel = orr_shape_motion(physics, shape, path->motion),
            .visit = sweep_shape,
            .context = path};
        orr_search_shapes(physics, &path->search);
    }
    return path->when < 1;
}

// From the hit on, the body goes along with what it hit. That may be into a wall, so walls come second.
static orr_change held_back(const orr_physics *physics, uint32_t body) {
    sweep path = {.physics = physics, .motion = orr_body_motion(physics, body)};
    for (int round = 0; round < 2; round++) {
        path.against_static = round == 1;
        if (!sweep_body(&path, body)) continue;
        if (orr_traits_of(physics, body)->compound) {
            // Its parts move in arcs. With no turning they move in line, and can all be held back alike.
            path.motion.angular = (vec3s){0};
            if (!sweep_body(&path, body)) continue;
        }
        path.motion.linear =
            orr_along(glms_vec3_scale(path.motion.linear, path.when), path.obstacle_motion, 1 - path.when);
    }
    return path.motion;
}

static void find_deflected(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    (void)worker;
    orr_physics *physics = context;
    orr_workspace *work = physics->work;
    for (uint32_t mover = begin + 1; mover <= end; mover++) {
        uint32_t body = work->movers.items[mover];
        const orr_extent *extent = &physics->bodies.extent[body];
        const orr_change *added = &work->displacement.items[mover];
        // Contacts take turning as motion in a straight line, so a fast turn is off the path too.
        vec3s turn = orr_along(added->angular, physics->bodies.velocity[body].angular, physics->settings.dt);
        float off_path =
            glms_vec3_norm(added->linear) + glms_vec3_norm(turn) * (extent->reach - extent->thickness);
        if (off_path > core_share * extent->thickness)
            work->deflected.items[orr_claim(&work->deflected.count, 1)] = body;
    }
}

// Every sweep reads the others' motions as the solver left them, so the results wait in a spare array.
static void hold_back(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    (void)worker;
    orr_physics *physics = context;
    for (uint32_t at = begin; at < end; at++)
        physics->work->earlier_velocity.items[at] = held_back(physics, physics->work->deflected.items[at]);
}

void orr_stop_tunnelling(orr_physics *physics) {
    orr_workspace *work = physics->work;
    work->deflected.count = 0;
    ORR_RESERVE(&work->deflected, work->movers.count);
    orr_run(physics->host, find_deflected, physics, work->movers.count - 1, MOVER_GRAIN);
    orr_run(physics->host, hold_back, physics, work->deflected.count, HOLD_GRAIN);
    for (uint32_t at = 0; at < work->deflected.count; at++) {
        uint32_t body = work->deflected.items[at];
        const orr_velocity *velocity = &physics->bodies.velocity[body];
        orr_change motion = work->earlier_velocity.items[at];
        work->displacement.items[physics->bodies.mover[body]] =
            (orr_change){.linear = orr_along(motion.linear, velocity->linear, -physics->settings.dt),
                         .angular = orr_along(motion.angular, velocity->angular, -physics->settings.dt)};
    }
}
