// The solver: the order of its passes.
//
// It follows Erin Catto's soft step, from Box2D: one collision pass a tick, then sub-steps that each push
// with soft contacts, move, and relax with rigid ones.
#include "physics/kernels/constraint.h"
#include "physics/lots.h"
#include "physics/physics.h"

enum { CONTACT_GRAIN = 256, MOVER_GRAIN = 2048, HARD_ROUNDS = 2, BOUNCE_ROUNDS = 3 };

// A kernel, at the host's level and with one lane.
typedef struct pass {
    orr_task wide, narrow;
} pass;

#define PASS(job, kernel) (job), ((pass){ORR_AT_LEVEL((job)->host->simd, kernel), kernel##_scalar})

static void run_batches(orr_solver_job *job, orr_task task, orr_batches *batches, uint32_t first,
                        uint32_t end) {
    job->batches = batches;
    job->first = first;
    orr_run(job->host, task, job, end - first, CONTACT_GRAIN / orr_simd_lanes(batches->simd));
}

// Even a pass that could take them all at once goes this way, so that each thread meets the same batches.
static void colour_by_colour(orr_solver_job *job, pass kernel) {
    orr_lot *lot = job->lot;
    job->batches = &lot->uncoloured;
    job->first = 0;
    if (!job->again && lot->uncoloured.list.count) kernel.narrow(job, 0, lot->uncoloured.list.count, 0);
    ORR_EACH_BIT(colour, lot->colours_used) {
        const uint32_t *starts = lot->group_starts[colour];
        if (starts[2] > starts[job->again])
            run_batches(job, kernel.wide, &lot->coloured, starts[job->again], starts[2]);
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
    job->first = job->lot->movers_before + 1;
    orr_run(job->host, kernel.wide, job, job->lot->movers, MOVER_GRAIN);
}

static bool any_bounce(const orr_batches *batches) {
    for (uint32_t i = 0; i < batches->list.count; i++)
        if (batches->list.items[i].bounces) return true;
    return false;
}

static void solve_lot(orr_physics *physics, orr_lot *lot, const orr_host *host) {
    orr_plan_batches(physics, lot, orr_open_lot(physics, lot, host), host);
    orr_solver_job job = {physics, lot, host,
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
    if (any_bounce(&lot->coloured) || any_bounce(&lot->uncoloured)) {
        colour_by_colour(PASS(&job, orr_absorb_kernel));
        for (int round = 0; round < BOUNCE_ROUNDS; round++) colour_by_colour(PASS(&job, orr_bounce_kernel));
    }
    colour_by_colour(PASS(&job, orr_store_kernel));
    over_movers(PASS(&job, orr_end_movers_kernel));
}

static void solve_lots(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    (void)worker;
    orr_physics *physics = context;
    const orr_host alone = {.simd = physics->host->simd, .workers = 1};
    for (uint32_t lot = begin; lot < end; lot++) solve_lot(physics, &physics->work->lots.items[lot], &alone);
}

void orr_solve(orr_physics *physics) {
    orr_workspace *work = physics->work;
    orr_deal_lots(physics);
    if (work->lot_count == 1)
        solve_lot(physics, work->lots.items, physics->host);
    else
        orr_run(physics->host, solve_lots, physics, work->lot_count, 1);
}
