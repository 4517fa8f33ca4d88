// Mass, inertia and size, worked out from a body's shapes and traits.
#pragma once

#include "physics/layout.h"

// Once, after its shapes are attached: finds its centre of mass and measures the shapes from there.
void orr_balance_body(orr_physics *physics, uint32_t slot);
void orr_update_inertia(orr_physics *physics, uint32_t slot);
void orr_update_pull(orr_physics *physics, uint32_t slot);
// The change of angular velocity that an angular impulse makes.
vec3s orr_spin_from(const orr_physics *physics, uint32_t slot, vec3s angular_impulse);
