// How bodies move through a tick, once the solver has had its say.
#include "physics/motion.h"

#include "physics/physics.h"

enum { INTEGRATION_GRAIN = 512 };

orr_change orr_body_motion(const orr_physics *physics, uint32_t slot) {
    if (!physics->bodies.body[slot].awake_at) return (orr_change){0};
    const orr_velocity *velocity = &physics->bodies.velocity[slot];
    uint32_t mover = physics->bodies.mover[slot];
    orr_change added = physics->work->displacement.items[mover];
    if (!mover)
        added.linear =
            glms_vec3_scale(physics->bodies.pull[slot].acceleration, orr_fall_factor(&physics->settings));
    return (orr_change){.linear = orr_along(added.linear, velocity->linear, physics->settings.dt),
                        .angular = orr_along(added.angular, velocity->angular, physics->settings.dt)};
}

vec3s orr_shape_motion(const orr_physics *physics, uint32_t shape, orr_change body_motion) {
    vec3s lever = physics->shapes.sweep[shape].lever;
    if (glms_vec3_eq(lever, 0) || glms_vec3_eq(body_motion.angular, 0)) return body_motion.linear;
    return glms_vec3_add(body_motion.linear,
                         glms_vec3_sub(orr_rotate(orr_turn_by(body_motion.angular), lever), lever));
}

vec3s orr_shape_travel(const orr_physics *physics, uint32_t shape) {
    return orr_shape_motion(physics, shape, orr_body_motion(physics, physics->shapes.tag[shape].body));
}

const orr_indices *orr_integrate(orr_physics *physics) {
    orr_workspace *work = physics->work;
    work->strays.count = 0;
    ORR_RESERVE(&work->strays, physics->awake_bodies.count);
    ORR_RUN_KERNEL(physics->host, orr_integrate_kernel, physics, physics->awake_bodies.count,
                   INTEGRATION_GRAIN);
    physics->tallies.placed = false;
    return &work->strays;
}
