// The solver: sorting contacts into batches, and the order of its passes.
//
// It follows Erin Catto's soft step, from Box2D: one collision pass a tick, then sub-steps that each push
// with soft contacts, move, and relax with rigid ones.
#include "physics/contacts.h"
#include "physics/kernels/constraint.h"
#include "physics/physics.h"

enum { CONTACT_GRAIN = 256, MOVER_GRAIN = 2048, SPARE_MOVERS = 2 };

static void add_mover(orr_physics *physics, uint32_t body) {
    if (physics->bodies.mover[body] || physics->bodies.body[body].motion != ORR_DYNAMIC) return;
    orr_indices *movers = &physics->work->movers;
    physics->bodies.mover[body] = movers->count;
    movers->items[movers->count++] = body;
}

static void begin_batches(orr_batches *batches, orr_simd simd) {
    batches->simd = simd;
    batches->list.count = batches->contacts.count = 0;
}

// Adds batches for `count` contacts, and gives the first of their lanes.
static uint32_t add_batches(orr_batches *batches, uint32_t count, uint8_t points) {
    uint32_t lanes = orr_simd_lanes(batches->simd), first = batches->contacts.count;
    for (uint32_t done = 0; done < count; done += lanes) {
        const orr_batch *last = batches->list.count ? &batches->list.items[batches->list.count - 1] : NULL;
        uint32_t offset = last ? last->offset + orr_constraint_size(last->points) : 0;
        *ORR_APPEND(&batches->list) = (orr_batch){.offset = offset, .points = points};
    }
    ORR_RESIZE(&batches->contacts, (size_t)batches->list.count * lanes);
    for (uint32_t lane = first + count; lane < batches->contacts.count; lane++)
        batches->contacts.items[lane] = 0;
    return first;
}

static void end_batches(orr_batches *batches) {
    if (!batches->list.count) return;
    orr_batch last = batches->list.items[batches->list.count - 1];
    ORR_RESERVE(&batches->constraints,
                (size_t)(last.offset + orr_constraint_size(last.points)) * orr_simd_lanes(batches->simd));
}

// A body with more contacts than there are colours has the rest solved one by one, in the fixed order.
static void plan_uncoloured(orr_physics *physics) {
    orr_workspace *work = physics->work;
    orr_sort_ranking(&work->ranking);
    begin_batches(&work->uncoloured, ORR_SIMD_SCALAR);
    for (uint32_t i = 0; i < work->ranking.count; i++) {
        uint32_t slot = work->ranking.items[i].item;
        uint32_t lane = add_batches(&work->uncoloured, 1, physics->contacts.contact[slot].points);
        work->uncoloured.contacts.items[lane] = slot;
    }
    end_batches(&work->uncoloured);
}

// A counting sort by colour, then by number of points. It finds the movers on the way.
static void plan(orr_physics *physics) {
    orr_workspace *work = physics->work;
    const orr_indices *awake = &physics->awake_contacts;
    uint32_t next[ORR_COLOURS][ORR_MAX_POINTS] = {{0}};
    work->ranking.count = work->movers.count = 0;
    ORR_RESERVE(&work->movers, physics->awake_bodies.count + 1);
    work->movers.items[work->movers.count++] = 0;
    for (uint32_t i = 0; i < awake->count; i++) {
        const orr_contact *contact = &physics->contacts.contact[awake->items[i]];
        if (!orr_is_solved(contact)) continue;
        add_mover(physics, contact->body[0]);
        add_mover(physics, contact->body[1]);
        if (contact->colour == ORR_UNCOLOURED)
            orr_rank(physics, &work->ranking, &contact->pair, awake->items[i]);
        else
            next[contact->colour][contact->points - 1]++;
    }
    begin_batches(&work->coloured, physics->host->simd);
    for (int colour = 0; colour < ORR_COLOURS; colour++) {
        for (int points = 1; points <= ORR_MAX_POINTS; points++)
            if (next[colour][points - 1])
                next[colour][points - 1] =
                    add_batches(&work->coloured, next[colour][points - 1], (uint8_t)points);
        work->colour_start[colour + 1] = work->coloured.list.count;
    }
    end_batches(&work->coloured);
    for (uint32_t i = 0; i < awake->count; i++) {
        const orr_contact *contact = &physics->contacts.contact[awake->items[i]];
        if (orr_is_solved(contact) && contact->colour != ORR_UNCOLOURED)
            work->coloured.contacts.items[next[contact->colour][contact->points - 1]++] = awake->items[i];
    }
    plan_uncoloured(physics);
}

static void make_room_for_movers(orr_workspace *work) {
    uint32_t count = work->movers.count;
    ORR_RESERVE(&work->response, count);
    work->response.items[0] = (orr_response){0};
    __typeof__(work->velocity) *changes[] = {&work->velocity, &work->earlier_velocity, &work->displacement};
    for (size_t i = 0; i < ORR_COUNT_OF(changes); i++) {
        ORR_RESERVE(changes[i], count + SPARE_MOVERS);
        changes[i]->items[0] = (orr_change){0};
        memset(&changes[i]->items[count], 0, SPARE_MOVERS * sizeof(orr_change));
    }
}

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

static void over_contacts(orr_solver_job *job, pass kernel) {
    orr_workspace *work = job->physics->work;
    run_batches(job, kernel.wide, &work->coloured, 0, work->coloured.list.count);
    run_batches(job, kernel.narrow, &work->uncoloured, 0, work->uncoloured.list.count);
}

static void colour_by_colour(orr_solver_job *job, pass kernel) {
    orr_workspace *work = job->physics->work;
    job->batches = &work->uncoloured;
    job->first = 0;
    kernel.narrow(job, 0, work->uncoloured.list.count, 0);
    for (const uint32_t *start = work->colour_start; start < &work->colour_start[ORR_COLOURS]; start++)
        if (start[1] > start[0]) run_batches(job, kernel.wide, &work->coloured, start[0], start[1]);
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
    plan(physics);
    make_room_for_movers(work);
    if (work->movers.count == 1) return;

    orr_solver_job job = {.physics = physics,
                          .substep = physics->settings.dt / (float)physics->settings.substeps};
    over_movers(PASS(&job, orr_begin_movers_kernel));
    over_contacts(PASS(&job, orr_prepare_kernel));
    colour_by_colour(PASS(&job, orr_warm_start_kernel));
    for (uint32_t substep = 1; substep <= physics->settings.substeps; substep++) {
        job.elapsed = job.substep * (float)substep;
        if (substep > 1) over_movers(PASS(&job, orr_repeat_substep_kernel));
        colour_by_colour(PASS(&job, orr_push_kernel));
        over_movers(PASS(&job, orr_displace_kernel));
        colour_by_colour(PASS(&job, orr_relax_kernel));
    }
    if (any_bounce(&work->coloured) || any_bounce(&work->uncoloured))
        colour_by_colour(PASS(&job, orr_bounce_kernel));
    over_contacts(PASS(&job, orr_store_kernel));
    over_movers(PASS(&job, orr_end_movers_kernel));
}
