// Mass, inertia and size, worked out from a body's shapes and traits.
#pragma once

#include "physics/layout.h"

// Once, after its shapes are attached: gives its centre of mass, and measures the shapes from there.
vec3s orr_balance_body(orr_physics *physics, uint32_t slot, bool compound);
// Fills in the inertia from the rest of the traits.
void orr_find_inertia(const orr_physics *physics, uint32_t slot, orr_traits *traits);
void orr_update_pull(orr_physics *physics, uint32_t slot);
// The change of angular velocity that an angular impulse makes.
vec3s orr_spin_from(const orr_physics *physics, uint32_t slot, vec3s angular_impulse);
