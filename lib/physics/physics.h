// Rigid bodies: what the layers above may call. Bodies are named by slot, and definitions come checked.
#pragma once

#include "base/arena.h"
#include "orrery/world.h"
#include "physics/layout.h"

// `physics` starts zeroed. Touches reach `on_touch` in a fixed order, while both bodies still exist.
void orr_physics_init(orr_physics *physics, const orr_host *host, void (*on_touch)(void *, const orr_touch *),
                      void *user);
void orr_physics_configure(orr_physics *physics, const orr_settings *settings);
void orr_physics_copy(orr_physics *to, const orr_physics *from);
void orr_physics_free(orr_physics *physics);

// The phases of a tick, in order.
void orr_apply_torques(orr_physics *physics);
void orr_find_pairs(orr_physics *physics);
void orr_update_contacts(orr_physics *physics);
void orr_solve(orr_physics *physics);
void orr_stop_tunnelling(orr_physics *physics);
void orr_sense(orr_physics *physics);
void orr_report_touches(orr_physics *physics);
// Gives the bodies that left the world, in no order. The caller must remove them.
const orr_indices *orr_integrate(orr_physics *physics);
// Gives the bodies that came to rest, in no order.
const orr_indices *orr_settle(orr_physics *physics, uint64_t tick);

// Meshes. The physics takes over the reference. Looking for a name that it lacks gives ORR_NONE.
void orr_adopt_mesh(orr_physics *physics, orr_mesh *mesh);
uint32_t orr_find_mesh(const orr_physics *physics, const char *name);

// Bodies
uint32_t orr_body_add(orr_physics *physics, orr_id id, const orr_body_def *def);
void orr_body_remove(orr_physics *physics, uint32_t slot);
// Takes all of `def` but its shape, and its pose only if `keys` names that.
void orr_body_change(orr_physics *physics, uint32_t slot, const orr_body_def *def, uint64_t keys);
// Fills in the fields that the physics owns. A compound's parts go in the arena, with no names.
void orr_body_describe(const orr_physics *physics, uint32_t slot, orr_arena *arena, orr_body_def *def);
orr_point orr_body_origin(const orr_physics *physics, uint32_t slot);
// It must be awake. Speeds are held to the world's limits. The angular impulse is about the centre of mass.
void orr_body_push(orr_physics *physics, uint32_t slot, vec3s impulse, vec3s angular_impulse);

// Also wakes all that rests on or against it.
void orr_wake(orr_physics *physics, uint32_t slot);
// For bodies whose neighbours rest too, or are not dynamic.
void orr_put_to_rest(orr_physics *physics, const orr_indices *bodies);

typedef struct orr_footing {
    uint32_t ground; // the body underfoot, or 0
    vec3s normal;
    vec3s velocity; // of the ground, at the foot
} orr_footing;

// The flattest thing that a body stood on in the last tick, if its normal's Y is at least `least_y`.
orr_footing orr_body_footing(const orr_physics *physics, uint32_t slot, float least_y);
