// The solver's form of a batch of contacts, and the kernels that work on it.
//
// A batch is a `wide_contact`, then a `wide_point` for each point, then a `wide_patch` if there are several.
#pragma once

#include "physics/workspace.h"

// One direction in which a contact pushes, at one point. `a` and `b` are lever x direction, in each body's
// response frame; `speed` is how fast the bodies were parting that way when the tick began.
typedef struct wide_row {
    wide3 a, b;
    wide speed;
    wide impulse; // in the current sub-step
} wide_row;

typedef struct wide_contact {
    uint32_t mover_a[ORR_LANES], mover_b[ORR_LANES];
    wide inverse_mass_a, inverse_mass_b;
    wide3 normal;
    wide stiffness; // from 1 between equal masses to 1.25 against one that cannot move
    // Friction acts once for the whole manifold, at its middle.
    wide friction, sliding_mass;
    wide3 tangent[2];
    wide_row slide[2];
    wide total_slide[2]; // their impulses, over the sub-steps so far
    wide fall_gain;      // how much faster it was closing when it hit than when the tick began
    wide stored_energy;  // what the impact took, and so the most that a bounce may give back
} wide_contact;

typedef struct wide_point {
    wide_row row;
    wide mass;
    wide first_separation, separation;
    wide total_impulse; // over the sub-steps so far
} wide_point;

// What a contact of several points has besides.
typedef struct wide_patch {
    wide_row twist; // friction against turning about the normal
    wide twist_mass;
    wide radius[ORR_MAX_POINTS]; // of each point, from the middle
    // The speed that a unit impulse at one point gives another. See orr_coupling_index.
    wide coupling[ORR_MAX_POINTS * (ORR_MAX_POINTS + 1) / 2];
} wide_patch;

W_INLINE int orr_coupling_index(int i, int j) {
    return i > j ? i * (i + 1) / 2 + j : j * (j + 1) / 2 + i;
}

// In wide floats.
static inline uint32_t orr_constraint_size(uint32_t points) {
    return (uint32_t)((sizeof(wide_contact) + points * sizeof(wide_point) +
                       (points > 1 ? sizeof(wide_patch) : 0)) /
                      sizeof(wide));
}

typedef struct wide_constraint {
    wide_contact *contact;
    wide_point *point;
    wide_patch *patch;
    int points;
    bool one_sided;
} wide_constraint;

W_INLINE wide_constraint orr_constraint_of(const orr_batches *batches, uint32_t index) {
    orr_batch batch = batches->list.items[index];
    wide_contact *contact = (wide_contact *)&batches->constraints.items[(size_t)batch.offset * ORR_LANES];
    wide_point *point = (wide_point *)(contact + 1);
    return (wide_constraint){contact, point, (wide_patch *)(point + batch.points), batch.points,
                             batch.one_sided};
}

W_INLINE const uint32_t *orr_contacts_of(const orr_batches *batches, uint32_t index) {
    return &batches->contacts.items[batches->list.items[index].first_lane];
}

typedef struct orr_solver_job {
    orr_physics *physics;
    orr_lot *lot;
    const orr_host *host; // the threads that work on it
    orr_batches *batches;
    uint32_t first; // the batch or mover that item 0 stands for
    float substep;  // in seconds
    float elapsed;  // of the tick, at the end of this sub-step
    bool again;     // the pass has been over these batches already in this sub-step
} orr_solver_job;

// Each of these works on a range of batches.
ORR_DECLARE_KERNEL(orr_task_kernel, orr_prepare_kernel); // which warm-starts each while it is in the cache
ORR_DECLARE_KERNEL(orr_task_kernel, orr_warm_start_kernel);
ORR_DECLARE_KERNEL(orr_task_kernel, orr_push_kernel);
ORR_DECLARE_KERNEL(orr_task_kernel, orr_relax_kernel);
ORR_DECLARE_KERNEL(orr_task_kernel, orr_absorb_kernel);
ORR_DECLARE_KERNEL(orr_task_kernel, orr_bounce_kernel);
ORR_DECLARE_KERNEL(orr_task_kernel, orr_store_kernel);

// And these on a range of movers.
ORR_DECLARE_KERNEL(orr_task_kernel, orr_begin_movers_kernel);
ORR_DECLARE_KERNEL(orr_task_kernel, orr_repeat_substep_kernel);
ORR_DECLARE_KERNEL(orr_task_kernel, orr_displace_kernel);
ORR_DECLARE_KERNEL(orr_task_kernel, orr_end_movers_kernel);

// Slower impacts do not bounce, or nothing would ever come to rest.
#define ORR_BOUNCE_SPEED 1.0F

W_INLINE wide_axes orr_gather_response(const orr_workspace *work, const uint32_t *movers,
                                       wide *inverse_mass) {
    wide4 x = W_GATHER(work->response.items, x, movers);
    *inverse_mass = x.w;
    return (wide_axes){x.v, W_GATHER(work->response.items, y, movers).v,
                       W_GATHER(work->response.items, z, movers).v};
}
