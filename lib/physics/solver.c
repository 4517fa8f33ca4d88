// The solver: the order of its passes.
//
// It follows Erin Catto's soft step, from Box2D: one collision pass a tick, then sub-steps that each push
// with soft contacts, move, and relax with rigid ones.
#include "physics/kernels/constraint.h"
#include "physics/physics.h"

enum { CONTACT_GRAIN = 256, MOVER_GRAIN = 2048, HARD_ROUNDS = 2, BOUNCE_ROUNDS = 3 };

// A kernel, at the host's level and with one lane.
typedef struct pass {
    orr_task wide, narrow;
} pass;

#define PASS(job, kernel) (job), ((pass){ORR_AT_LEVEL((job)->physics->host->simd, kernel), kernel##_scalar})

static void run_batches(orr_solver_job *job, orr_task task, orr_batches *batches, uint32_t first,
                        uint32_t end) {
    job->batches = batches;
    job->first = first;
    orr_run(job->physics->host, task, job, end - first, CONTACT_GRAIN / orr_simd_lanes(batches->simd));
}

// Even a pass that could take them all at once goes this way, so that each thread meets the same batches.
static void colour_by_colour(orr_solver_job *job, pass kernel) {
    orr_workspace *work = job->physics->work;
    job->batches = &work->uncoloured;
    job->first = 0;
    if (!job->again && work->uncoloured.list.count) kernel.narrow(job, 0, work->uncoloured.list.count, 0);
    ORR_EACH_BIT(colour, work->colours_used) {
        const uint32_t *starts = work->group_starts[colour];
        if (starts[2] > starts[job->again])
            run_batches(job, kernel.wide, &work->coloured, starts[job->again], starts[2]);
    }
}

// Once over all contacts, then again over the hard ones.
static void in_rounds(orr_solver_job *job, pass kernel) {
    colour_by_colour(job, kernel);
    job->again = true;
    for (int round = 0; round < HARD_ROUNDS; round++) colour_by_colour(job, kernel);
    job->again = false;
}

static void over_movers(orr_solver_job *job, pass kernel) {
    orr_run(job->physics->host, kernel.wide, job, job->physics->work->movers.count - 1, MOVER_GRAIN);
}

static bool any_bounce(const orr_batches *batches) {
    for (uint32_t i = 0; i < batches->list.count; i++)
        if (batches->list.items[i].bounces) return true;
    return false;
}

void orr_solve(orr_physics *physics) {
    orr_workspace *work = physics->work;
    orr_plan_batches(physics);
    if (work->movers.count == 1) return;

    orr_solver_job job = {.physics = physics,
                          .substep = physics->settings.dt / (float)physics->settings.substeps};
    over_movers(PASS(&job, orr_begin_movers_kernel));
    colour_by_colour(PASS(&job, orr_prepare_kernel));
    for (uint32_t substep = 1; substep <= physics->settings.substeps; substep++) {
        job.elapsed = job.substep * (float)substep;
        if (substep > 1) over_movers(PASS(&job, orr_repeat_substep_kernel));
        in_rounds(PASS(&job, orr_push_kernel));
        over_movers(PASS(&job, orr_displace_kernel));
        in_rounds(PASS(&job, orr_relax_kernel));
    }
    if (any_bounce(&work->coloured) || any_bounce(&work->uncoloured)) {
        colour_by_colour(PASS(&job, orr_absorb_kernel));
        for (int round = 0; round < BOUNCE_ROUNDS; round++) colour_by_colour(PASS(&job, orr_bounce_kernel));
    }
    colour_by_colour(PASS(&job, orr_store_kernel));
    over_movers(PASS(&job, orr_end_movers_kernel));
}
