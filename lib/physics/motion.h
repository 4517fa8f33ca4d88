// How bodies move through a tick, once the solver has had its say.
#pragma once

#include "physics/workspace.h"

// Between solving and integrating: how far a body will move and turn, and how far a shape's centre will go.
orr_change orr_body_motion(const orr_physics *physics, uint32_t slot);
vec3s orr_shape_motion(const orr_physics *physics, uint32_t shape, orr_change body_motion);
// The same, for the motion that its body really has.
vec3s orr_shape_travel(const orr_physics *physics, uint32_t shape);

// Works on a range of the awake bodies.
ORR_DECLARE_KERNEL(orr_task_kernel, orr_integrate_kernel);

// False for a coordinate that is not a number, too.
static inline bool orr_is_in_world(const orr_point *point) {
    return (__builtin_fabs(point->x) <= ORR_MAX_DISTANCE) & (__builtin_fabs(point->y) <= ORR_MAX_DISTANCE) &
           (__builtin_fabs(point->z) <= ORR_MAX_DISTANCE);
}
