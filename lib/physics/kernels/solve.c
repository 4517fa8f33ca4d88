// The solver's passes over contacts. No two lanes of a batch, and no two batches of a colour, share a mover.
#include "physics/kernels/rows.h"

// An overlap is a heavily damped spring of this frequency, and parts no faster than this.
static const float contact_hertz = 48, damping_ratio = 24, fastest_push = 3;

enum { MANIFOLD_ROUNDS = 3 };

#define EACH_POINT(i, constraint)                                                                            \
    W_UNROLL for (int i = 0; i < (constraint).points; i++) // NOLINT(*-parentheses)

W_INLINE void warm_start(const orr_solver_job *job, wide_constraint c, wide_movers *movers) {
    (void)job;
    for (int i = 0; i < c.points; i++)
        apply(movers, c.contact, &c.point[i].row, c.contact->normal, c.point[i].row.impulse);
    W_UNROLL for (int i = 0; i < 2; i++)
        apply(movers, c.contact, &c.contact->slide[i], c.contact->tangent[i], c.contact->slide[i].impulse);
    if (c.points > 1) apply_turn(movers, &c.patch->twist, c.patch->twist.impulse);
}

// Finds the normal impulses that bring each point's speed up to minus its bias, keeping the share `firmness`
// of each. A manifold's points are settled among themselves first: done once in turn, they would tip a box
// that lands flat, and keep a stack trembling.
W_INLINE void press(wide_constraint c, wide_movers *movers, const wide *bias, const wide *firmness) {
    wide speed[ORR_MAX_POINTS], impulse[ORR_MAX_POINTS], total = w_all(0);
    wide3 normal = c.contact->normal;
    wide shared = parting(movers, normal);
    EACH_POINT(i, c) {
        speed[i] = (c.point[i].row.speed + bias[i]) + (shared + turning(movers, &c.point[i].row));
        impulse[i] = c.point[i].row.impulse;
    }
    int rounds = c.points > 1 ? MANIFOLD_ROUNDS : 1;
    W_UNROLL for (int round = 0; round < rounds; round++) {
        EACH_POINT(i, c) {
            wide next = w_positive(impulse[i] - c.point[i].mass * speed[i]);
            if (firmness) next *= firmness[i];
            if (c.points > 1)
                EACH_POINT(j, c)
                    speed[j] += c.patch->coupling[orr_coupling_index(i, j)] * (next - impulse[i]);
            impulse[i] = next;
        }
    }
    EACH_POINT(i, c) {
        wide_row *row = &c.point[i].row;
        apply_turn(movers, row, impulse[i] - row->impulse);
        total += impulse[i] - row->impulse;
        row->impulse = impulse[i];
    }
    apply_shove(movers, c.contact, w3_scale(normal, total));
}

// Lets a gap close and no more, and springs an overlap apart.
W_INLINE void push(const orr_solver_job *job, wide_constraint c, wide_movers *movers) {
    wide omega = c.contact->stiffness * (2 * 3.14159265F * contact_hertz), step = omega * job->substep;
    wide drag = 2 * damping_ratio + step, spring_rate = omega / drag,
         softened = 1.0F - 1.0F / (1.0F + step * drag);
    wide bias[ORR_MAX_POINTS] = {0}, firmness[ORR_MAX_POINTS] = {0};
    EACH_POINT(i, c) {
        wide separation = c.point[i].separation;
        wmask apart = separation > 0.0F;
        bias[i] = w_select(apart, separation * (1 / job->substep),
                           w_max(separation * spring_rate, w_all(-fastest_push)));
        firmness[i] = w_select(apart, w_all(1), softened);
    }
    press(c, movers, bias, firmness);
}

W_INLINE void resist_twist(wide_constraint c, wide_movers *movers) {
    wide most = w_all(0);
    for (int i = 0; i < c.points; i++) most += c.point[i].row.impulse * c.patch->radius[i];
    most *= c.contact->friction;
    wide_row *row = &c.patch->twist;
    wide impulse =
        w_clamp(row->impulse - c.patch->twist_mass * (row->speed + turning(movers, row)), -most, most);
    apply_turn(movers, row, impulse - row->impulse);
    row->impulse = impulse;
}

W_INLINE void resist_sliding(wide_contact *contact, wide_movers *movers, wide pressure) {
    wide wanted[2], most = pressure * contact->friction, change[2];
    W_UNROLL for (int i = 0; i < 2; i++) {
        const wide_row *row = &contact->slide[i];
        wanted[i] =
            row->impulse - contact->sliding_mass * (row->speed + along(movers, row, contact->tangent[i]));
    }
    wide size = w_sqrt(wanted[0] * wanted[0] + wanted[1] * wanted[1]);
    wide scale = w_min(most / w_max(size, w_all(1e-30F)), w_all(1));
    W_UNROLL for (int i = 0; i < 2; i++) {
        change[i] = wanted[i] * scale - contact->slide[i].impulse;
        contact->slide[i].impulse = wanted[i] * scale;
        apply_turn(movers, &contact->slide[i], change[i]);
    }
    apply_shove(movers, contact,
                w3_along(w3_scale(contact->tangent[0], change[0]), contact->tangent[1], change[1]));
}

W_INLINE void add_to_totals(wide_constraint c, float sign) {
    EACH_POINT(i, c) c.point[i].total_impulse += sign * c.point[i].row.impulse;
    W_UNROLL for (int i = 0; i < 2; i++) c.contact->total_slide[i] += sign * c.contact->slide[i].impulse;
}

W_INLINE void update_separations(const orr_solver_job *job, wide_constraint c) {
    wide_movers moved = gather(job->physics->work->displacement.items, c.contact, c.one_sided);
    EACH_POINT(i, c) {
        wide_point *point = &c.point[i];
        point->separation = (point->first_separation + point->row.speed * job->elapsed) +
                            along(&moved, &point->row, c.contact->normal);
    }
}

// Once the bodies have moved: takes back the speed that the spring gave, and applies friction.
W_INLINE void relax(const orr_solver_job *job, wide_constraint c, wide_movers *movers) {
    if (job->again)
        add_to_totals(c, -1);
    else
        update_separations(job, c);
    wide bias[ORR_MAX_POINTS] = {0}, pressure = w_all(0);
    EACH_POINT(i, c) bias[i] = w_positive(c.point[i].separation) * (1 / job->substep);
    press(c, movers, bias, NULL);
    EACH_POINT(i, c) pressure += c.point[i].row.impulse;
    if (c.points > 1) resist_twist(c, movers);
    resist_sliding(c.contact, movers, pressure);
    add_to_totals(c, 1);
}

typedef void pass_function(const orr_solver_job *job, wide_constraint c, wide_movers *movers);

W_INLINE void one_batch(const orr_solver_job *job, wide_constraint c, pass_function *pass) {
    orr_change *velocity = job->physics->work->velocity.items;
    wide_movers movers = gather(velocity, c.contact, c.one_sided);
    pass(job, c, &movers);
    scatter(velocity, c.contact, &movers);
}

W_INLINE void with_points(const orr_solver_job *job, wide_constraint c, int points, pass_function *pass) {
    if (c.one_sided)
        one_batch(job, (wide_constraint){c.contact, c.point, c.patch, points, true}, pass);
    else
        one_batch(job, (wide_constraint){c.contact, c.point, c.patch, points, false}, pass);
}

// The pass is compiled once for each number of points and sides, so that its loops unroll.
W_INLINE void each_batch(void *context, uint32_t begin, uint32_t end, pass_function *pass) {
    const orr_solver_job job = *(const orr_solver_job *)context;
    for (uint32_t index = job.first + begin; index < job.first + end; index++) {
        wide_constraint c = orr_constraint_of(job.batches, index);
        switch (c.points) {
        case 1: with_points(&job, c, 1, pass); break;
        case 2: with_points(&job, c, 2, pass); break;
        case 3: with_points(&job, c, 3, pass); break;
        default: with_points(&job, c, 4, pass);
        }
    }
}

void ORR_KERNEL(orr_warm_start_kernel)(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    (void)worker;
    each_batch(context, begin, end, warm_start);
}

void ORR_KERNEL(orr_push_kernel)(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    (void)worker;
    each_batch(context, begin, end, push);
}

void ORR_KERNEL(orr_relax_kernel)(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    (void)worker;
    each_batch(context, begin, end, relax);
}
