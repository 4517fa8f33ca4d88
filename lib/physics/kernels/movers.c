// The solver's passes over bodies.
#define ORR_AT_MOST_8_LANES
#include "physics/kernels/constraint.h"

enum { FLOATS = sizeof(orr_change) / sizeof(float) };

void ORR_KERNEL(orr_begin_movers_kernel)(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    (void)worker;
    const orr_solver_job *job = context;
    const orr_physics *physics = job->physics;
    orr_workspace *work = physics->work;
    for (uint32_t at = job->first + begin; at < job->first + end; at += ORR_LANES) {
        uint32_t movers[ORR_LANES], bodies[ORR_LANES], traits[ORR_LANES];
        w_next_batch(NULL, at, job->first + end, movers);
        w_next_batch(work->movers.items, at, job->first + end, bodies);
        ORR_EACH_LANE(lane) traits[lane] = physics->bodies.body[bodies[lane]].traits;
        wide_axes axes = w_axes_of(W_GATHER(physics->bodies.rotation, quaternion, bodies));
        wide4 diagonal = W_GATHER(physics->traits.rows, inertia.diagonal, traits);
        wide3 below = W_GATHER(physics->traits.rows, inertia.below, traits).v;
        wide3 freedom = W_GATHER(physics->traits.rows, inertia.freedom, traits).v;
        wide3 x = w3_scale(axes.x, diagonal.v.x),
              y = w3_along(w3_scale(axes.x, below.x), axes.y, diagonal.v.y);
        wide3 z = w_out_of_frame(&axes, (wide3){below.y, below.z, diagonal.v.z});
        W_SCATTER(work->response.items, x, movers, (wide4){w3_mul(x, freedom), diagonal.w});
        W_SCATTER(work->response.items, y, movers, (wide4){w3_mul(y, freedom), w_all(0)});
        W_SCATTER(work->response.items, z, movers, (wide4){w3_mul(z, freedom), w_all(0)});
    }
    for (uint32_t mover = job->first + begin; mover < job->first + end; mover++) {
        vec3s pull = physics->bodies.pull[work->movers.items[mover]].acceleration;
        work->velocity.items[mover] =
            (orr_change){.linear = orr_along((vec3s){0}, pull, job->substep)}; // never -0
        work->earlier_velocity.items[mover] = work->displacement.items[mover] = (orr_change){0};
    }
}

// These two treat the movers as one long run of floats, in which each is a whole number of vectors.

// A sub-step starts from the last one's gravity and impulses. Their sum is just what the last sub-step did to
// each body, so it is repeated here, with no pass over the contacts.
void ORR_KERNEL(orr_repeat_substep_kernel)(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    (void)worker;
    const orr_solver_job *job = context;
    orr_workspace *work = job->physics->work;
    float *velocity = (float *)&work->velocity.items[job->first],
          *earlier = (float *)&work->earlier_velocity.items[job->first];
    for (size_t i = (size_t)begin * FLOATS; i < (size_t)end * FLOATS; i += ORR_LANES) {
        wide now = w_load(&velocity[i]);
        w_store(&velocity[i], now + (now - w_load(&earlier[i])));
        w_store(&earlier[i], now);
    }
}

void ORR_KERNEL(orr_displace_kernel)(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    (void)worker;
    const orr_solver_job *job = context;
    orr_workspace *work = job->physics->work;
    const float *velocity = (const float *)&work->velocity.items[job->first];
    float *displacement = (float *)&work->displacement.items[job->first];
    wide substep = w_all(job->substep);
    for (size_t i = (size_t)begin * FLOATS; i < (size_t)end * FLOATS; i += ORR_LANES)
        w_store(&displacement[i], w_load(&displacement[i]) + w_load(&velocity[i]) * substep);
}

// Turns the angular parts back into the world's frame.
void ORR_KERNEL(orr_end_movers_kernel)(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    (void)worker;
    const orr_solver_job *job = context;
    orr_workspace *work = job->physics->work;
    for (uint32_t at = job->first + begin; at < job->first + end; at += ORR_LANES) {
        uint32_t movers[ORR_LANES];
        w_next_batch(NULL, at, job->first + end, movers);
        wide inverse_mass;
        wide_axes response = orr_gather_response(work, movers, &inverse_mass);
        orr_change *both[] = {work->velocity.items, work->displacement.items};
        for (int i = 0; i < 2; i++)
            W_SCATTER(both[i], angular, movers,
                      (wide4){w_out_of_frame(&response, W_GATHER(both[i], angular, movers).v), w_all(0)});
    }
}
