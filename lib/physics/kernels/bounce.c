// Restitution, after the sub-steps: a point that was hit leaves at its share of the speed at which it came.
//
// That rule alone can make energy, when friction or other contacts act in the same impact. So each contact
// first works out how much energy it took, and gives back no more.
#include "physics/kernels/rows.h"

enum { MANIFOLD_ROUNDS = 4 };

// An impulse does work at the mean of the speeds before and after it.
W_INLINE wide work_done(const wide_movers *movers, const wide_row *row, wide3 direction, wide impulse) {
    return impulse * (row->speed + 0.5F * along(movers, row, direction));
}

static wide3 pull_on(const orr_physics *physics, const uint32_t *movers) {
    uint32_t bodies[ORR_LANES];
    ORR_EACH_LANE(lane) bodies[lane] = physics->work->movers.items[movers[lane]];
    return W_GATHER(physics->bodies.pull, acceleration, bodies).v;
}

// The bounce happens where the tick ends, so the speed that falling that far gave belongs in it too.
static wide fall_gain(const orr_physics *physics, wide_constraint c) {
    wide pull = w3_dot(w3_sub(pull_on(physics, c.contact->mover_a), pull_on(physics, c.contact->mover_b)),
                       c.contact->normal);
    wide fallen = w_all(FLT_MAX), speed = w_all(ORR_BOUNCE_SPEED);
    for (int i = 0; i < c.points; i++) {
        fallen = w_min(fallen, c.point[i].first_separation - c.point[i].separation);
        speed = w_max(speed, -c.point[i].row.speed);
    }
    return w_sqrt(1.0F + w_min(2.0F * w_positive(pull) * w_positive(fallen) / (speed * speed), w_all(1)));
}

void ORR_KERNEL(orr_absorb_kernel)(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    (void)worker;
    const orr_solver_job *job = context;
    for (uint32_t index = job->first + begin; index < job->first + end; index++) {
        if (!job->batches->list.items[index].bounces) continue;
        wide_constraint c = orr_constraint_of(job->batches, index);
        wide_movers movers = gather(job->physics->work->velocity.items, c.contact, false);
        wide work = w_all(0);
        for (int i = 0; i < c.points; i++)
            work += work_done(&movers, &c.point[i].row, c.contact->normal, c.point[i].total_impulse);
        for (int i = 0; i < 2; i++)
            work +=
                work_done(&movers, &c.contact->slide[i], c.contact->tangent[i], c.contact->total_slide[i]);
        c.contact->stored_energy = w_positive(-work);
        c.contact->fall_gain = fall_gain(job->physics, c);
    }
}

// Works on a copy of the movers, and gives the impulses that it would add.
static void try_bounce(wide restitution, wide_constraint c, wide_movers *movers, wide added[ORR_MAX_POINTS]) {
    for (int round = 0; round < (c.points > 1 ? MANIFOLD_ROUNDS : 1); round++) {
        for (int i = 0; i < c.points; i++) {
            const wide_point *point = &c.point[i];
            wmask hit =
                (restitution > 0.0F) & (point->row.speed < -ORR_BOUNCE_SPEED) & (point->total_impulse > 0.0F);
            wide excess = point->row.speed * (1.0F + restitution * c.contact->fall_gain) +
                          along(movers, &point->row, c.contact->normal);
            wide impulse = w_keep(hit, w_max(added[i] - point->mass * excess, -point->total_impulse));
            apply(movers, c.contact, &point->row, c.contact->normal, impulse - added[i]);
            added[i] = impulse;
        }
    }
}

static void bounce(wide restitution, wide_constraint c, wide_movers *movers) {
    wide added[ORR_MAX_POINTS] = {0};
    wide_movers tried = *movers;
    try_bounce(restitution, c, &tried, added);
    // A share x of these impulses adds the energy x * linear + x * x * square.
    wide linear = w_all(0), square = w_all(0), budget = c.contact->stored_energy;
    for (int i = 0; i < c.points; i++) {
        const wide_row *row = &c.point[i].row;
        wide before = along(movers, row, c.contact->normal);
        linear += added[i] * (row->speed + before);
        square += added[i] * 0.5F * (along(&tried, row, c.contact->normal) - before);
    }
    wide unit = w_inverse(w_abs(linear) + w_abs(square) + budget); // keeps the squares below in range
    wide a = w_positive(square * unit), b = linear * unit, most = budget * unit;
    wide root = w_sqrt(b * b + 4.0F * a * most);
    wide share = w_select(b > 0.0F, 2.0F * most * w_inverse(b + root), (root - b) * w_inverse(2.0F * a));
    share = w_select(linear + square > budget, w_min(share, w_all(1)), w_all(1));
    c.contact->stored_energy = w_positive(budget - share * (linear + share * square));
    for (int i = 0; i < c.points; i++) {
        apply(movers, c.contact, &c.point[i].row, c.contact->normal, added[i] * share);
        c.point[i].total_impulse += added[i] * share;
    }
}

// A lane that does not bounce has zero added to it. No change is ever -0, so that is the same as skipping it.
void ORR_KERNEL(orr_bounce_kernel)(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    (void)worker;
    const orr_solver_job *job = context;
    orr_change *velocity = job->physics->work->velocity.items;
    for (uint32_t index = job->first + begin; index < job->first + end; index++) {
        if (!job->batches->list.items[index].bounces) continue;
        const uint32_t *contacts = orr_contacts_of(job->batches, index);
        wide_constraint constraint = orr_constraint_of(job->batches, index);
        wide_movers movers = gather(velocity, constraint.contact, false);
        bounce(W_GATHER(job->physics->contacts.manifold, offset, contacts).w, constraint, &movers);
        scatter(velocity, constraint.contact, &movers);
    }
}
