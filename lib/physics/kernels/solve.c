// The solver's passes over contacts. No two lanes of a batch, and no two batches of a colour, share a mover.
#include "physics/kernels/constraint.h"

// An overlap is a heavily damped spring of this frequency, and parts no faster than this.
static const float contact_hertz = 30, damping_ratio = 10, fastest_push = 3;

enum { BOUNCE_ROUNDS = 8 };

typedef struct wide_movers {
    wide3 linear_a, angular_a, linear_b, angular_b;
} wide_movers;

W_INLINE wide_movers gather(const orr_change *changes, const wide_contact *contact) {
    return (wide_movers){
        W_GATHER(changes, linear, contact->mover_a).v, W_GATHER(changes, angular, contact->mover_a).v,
        W_GATHER(changes, linear, contact->mover_b).v, W_GATHER(changes, angular, contact->mover_b).v};
}

// Mover 0 is read by every thread, so it is never written.
W_INLINE void scatter_side(orr_change *changes, const uint32_t *movers, wide3 linear, wide3 angular) {
    orr_row linear_rows[ORR_LANES], angular_rows[ORR_LANES];
    w_to_rows((wide4){linear, w_all(0)}, linear_rows);
    w_to_rows((wide4){angular, w_all(0)}, angular_rows);
    ORR_EACH_LANE(lane) {
        if (!movers[lane]) continue;
        *(orr_loose_row *)&changes[movers[lane]].linear = linear_rows[lane];
        *(orr_loose_row *)&changes[movers[lane]].angular = angular_rows[lane];
    }
}

W_INLINE void scatter(orr_change *changes, const wide_contact *contact, const wide_movers *movers) {
    scatter_side(changes, contact->mover_a, movers->linear_a, movers->angular_a);
    scatter_side(changes, contact->mover_b, movers->linear_b, movers->angular_b);
}

W_INLINE wide turning(const wide_movers *movers, const wide_row *row) {
    return w3_dot(row->b, movers->angular_b) - w3_dot(row->a, movers->angular_a);
}

// How much the movers' changes add along a row.
W_INLINE wide along(const wide_movers *movers, const wide_row *row, wide3 direction) {
    return w3_dot(w3_sub(movers->linear_b, movers->linear_a), direction) + turning(movers, row);
}

W_INLINE void apply_turn(wide_movers *movers, const wide_row *row, wide impulse) {
    movers->angular_a = w3_sub(movers->angular_a, w3_scale(row->a, impulse));
    movers->angular_b = w3_along(movers->angular_b, row->b, impulse);
}

W_INLINE void apply(wide_movers *movers, const wide_contact *contact, const wide_row *row, wide3 direction,
                    wide impulse) {
    movers->linear_a = w3_sub(movers->linear_a, w3_scale(direction, impulse * contact->inverse_mass_a));
    movers->linear_b = w3_along(movers->linear_b, direction, impulse * contact->inverse_mass_b);
    apply_turn(movers, row, impulse);
}

W_INLINE void set_impulse(wide_movers *movers, const wide_contact *contact, wide_row *row, wide3 direction,
                          wide impulse) {
    apply(movers, contact, row, direction, impulse - row->impulse);
    row->impulse = impulse;
}

W_INLINE void warm_start(const orr_solver_job *job, wide_constraint c, wide_movers *movers) {
    (void)job;
    for (int i = 0; i < c.points; i++)
        apply(movers, c.contact, &c.point[i].row, c.contact->normal, c.point[i].row.impulse);
    W_UNROLL for (int i = 0; i < 2; i++)
        apply(movers, c.contact, &c.contact->slide[i], c.contact->tangent[i], c.contact->slide[i].impulse);
    if (c.points > 1) apply_turn(movers, &c.twist->row, c.twist->row.impulse);
}

// Lets a gap close and no more, and springs an overlap apart.
W_INLINE void push(const orr_solver_job *job, wide_constraint c, wide_movers *movers) {
    wide omega = c.contact->stiffness * (2 * 3.14159265F * contact_hertz), step = omega * job->substep;
    wide drag = 2 * damping_ratio + step, spring_rate = omega / drag, give = 1.0F / (1.0F + step * drag);
    for (int i = 0; i < c.points; i++) {
        wide_point *point = &c.point[i];
        wmask apart = point->separation > 0.0F;
        wide bias = w_select(apart, point->separation * (1 / job->substep),
                             w_max(point->separation * spring_rate, w_all(-fastest_push)));
        wide speed = point->row.speed + along(movers, &point->row, c.contact->normal);
        wide rigid = w_positive(point->row.impulse - point->mass * (speed + bias));
        set_impulse(movers, c.contact, &point->row, c.contact->normal,
                    rigid - w_keep(w_not(apart), give * rigid));
    }
}

W_INLINE void resist_twist(wide_constraint c, wide_movers *movers) {
    wide most = w_all(0);
    for (int i = 0; i < c.points; i++) most += c.point[i].row.impulse * c.twist->radius[i];
    most *= c.contact->friction;
    wide_row *row = &c.twist->row;
    wide impulse = w_clamp(row->impulse - c.twist->mass * (row->speed + turning(movers, row)), -most, most);
    apply_turn(movers, row, impulse - row->impulse);
    row->impulse = impulse;
}

W_INLINE void resist_sliding(wide_contact *contact, wide_movers *movers, wide pressure) {
    wide wanted[2], most = pressure * contact->friction;
    W_UNROLL for (int i = 0; i < 2; i++) wanted[i] =
        contact->slide[i].impulse -
        contact->sliding_mass *
            (contact->slide[i].speed + along(movers, &contact->slide[i], contact->tangent[i]));
    wide size = w_sqrt(wanted[0] * wanted[0] + wanted[1] * wanted[1]);
    wide scale = w_min(most / w_max(size, w_all(1e-30F)), w_all(1));
    W_UNROLL for (int i = 0; i < 2; i++)
        set_impulse(movers, contact, &contact->slide[i], contact->tangent[i], wanted[i] * scale);
}

// Once the bodies have moved: takes back the speed that the spring gave, and applies friction.
W_INLINE void relax(const orr_solver_job *job, wide_constraint c, wide_movers *movers) {
    wide_movers moved = gather(job->physics->work->displacement.items, c.contact);
    for (int i = 0; i < c.points; i++) {
        wide_point *point = &c.point[i];
        point->separation = (point->first_separation + point->row.speed * job->elapsed) +
                            along(&moved, &point->row, c.contact->normal);
    }
    wide pressure = w_all(0);
    for (int i = 0; i < c.points; i++) {
        wide_point *point = &c.point[i];
        wide bias = w_positive(point->separation) * (1 / job->substep);
        wide speed = (point->row.speed + bias) + along(movers, &point->row, c.contact->normal);
        set_impulse(movers, c.contact, &point->row, c.contact->normal,
                    w_positive(point->row.impulse - point->mass * speed));
        point->total_impulse += point->row.impulse;
        pressure += point->row.impulse;
    }
    if (c.points > 1) resist_twist(c, movers);
    resist_sliding(c.contact, movers, pressure);
}

// Each point that was hit hard enough leaves at its share of the speed at which it came.
W_INLINE void bounce(wide restitution, wide_constraint c, wide_movers *movers) {
    wide added[ORR_MAX_POINTS] = {0};
    for (int round = 0; round < (c.points > 1 ? BOUNCE_ROUNDS : 1); round++) {
        for (int i = 0; i < c.points; i++) {
            const wide_point *point = &c.point[i];
            wmask hit =
                (restitution > 0.0F) & (point->row.speed < -ORR_BOUNCE_SPEED) & (point->total_impulse > 0.0F);
            wide excess =
                point->row.speed * (1.0F + restitution) + along(movers, &point->row, c.contact->normal);
            wide impulse = w_keep(hit, w_max(added[i] - point->mass * excess, -point->total_impulse));
            apply(movers, c.contact, &point->row, c.contact->normal, impulse - added[i]);
            added[i] = impulse;
        }
    }
    for (int i = 0; i < c.points; i++) c.point[i].total_impulse += added[i];
}

W_INLINE void each_batch(void *context, uint32_t begin, uint32_t end,
                         void (*pass)(const orr_solver_job *, wide_constraint, wide_movers *)) {
    const orr_solver_job job = *(const orr_solver_job *)context;
    orr_change *velocity = job.physics->work->velocity.items;
    for (uint32_t index = job.first + begin; index < job.first + end; index++) {
        wide_constraint constraint = orr_constraint_of(job.batches, index);
        wide_movers movers = gather(velocity, constraint.contact);
        pass(&job, constraint, &movers);
        scatter(velocity, constraint.contact, &movers);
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

// A lane that does not bounce has zero added to it. No change is ever -0, so that is the same as skipping it.
void ORR_KERNEL(orr_bounce_kernel)(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    (void)worker;
    const orr_solver_job *job = context;
    orr_change *velocity = job->physics->work->velocity.items;
    for (uint32_t index = job->first + begin; index < job->first + end; index++) {
        if (!job->batches->list.items[index].bounces) continue;
        const uint32_t *contacts = &job->batches->contacts.items[(size_t)index * ORR_LANES];
        wide_constraint constraint = orr_constraint_of(job->batches, index);
        wide_movers movers = gather(velocity, constraint.contact);
        bounce(W_GATHER(job->physics->contacts.manifold, offset, contacts).w, constraint, &movers);
        scatter(velocity, constraint.contact, &movers);
    }
}
