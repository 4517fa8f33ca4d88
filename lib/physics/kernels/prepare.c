// From manifolds to the solver's constraints, and their impulses back again.
#include "physics/kernels/constraint.h"

// A point this much farther off than the nearest has a quarter of its say in where friction acts.
static const float friction_falloff = 0.002F;

typedef struct wide_sides {
    wide_axes response_a, response_b;
    wide3 velocity; // B's, less A's
    wide3 spin_a, spin_b;
    wide3 offset;
    wide inverse_mass; // of both
} wide_sides;

static void load_sides(const orr_physics *physics, const uint32_t *contacts, wide_contact *out,
                       wide_sides *sides) {
    uint32_t a[ORR_LANES], b[ORR_LANES];
    ORR_EACH_LANE(lane) {
        a[lane] = physics->contacts.contact[contacts[lane]].body[0];
        b[lane] = physics->contacts.contact[contacts[lane]].body[1];
        out->mover_a[lane] = physics->bodies.mover[a[lane]];
        out->mover_b[lane] = physics->bodies.mover[b[lane]];
    }
    sides->response_a = orr_gather_response(physics->work, out->mover_a, &out->inverse_mass_a);
    sides->response_b = orr_gather_response(physics->work, out->mover_b, &out->inverse_mass_b);
    sides->inverse_mass = out->inverse_mass_a + out->inverse_mass_b;
    const orr_velocity *velocity = physics->bodies.velocity;
    sides->velocity = w3_sub(W_GATHER(velocity, linear, b).v, W_GATHER(velocity, linear, a).v);
    sides->spin_a = W_GATHER(velocity, angular, a).v;
    sides->spin_b = W_GATHER(velocity, angular, b).v;
}

// Fills in a row from the torque that a unit of its impulse puts on each body, and gives what those add to
// its inverse mass.
W_INLINE wide turn_row(const wide_sides *sides, wide3 on_a, wide3 on_b, wide speed, wide impulse,
                       wide_row *row) {
    wide3 a = w_into_frame(&sides->response_a, on_a), b = w_into_frame(&sides->response_b, on_b);
    *row = (wide_row){a, b, speed + (w3_dot(on_b, sides->spin_b) - w3_dot(on_a, sides->spin_a)), impulse};
    return w3_dot(a, a) + w3_dot(b, b);
}

// The same for a push along `direction` at a point, and gives its whole inverse mass.
W_INLINE wide push_row(const wide_sides *sides, wide3 at, wide3 direction, wide impulse, wide_row *row) {
    wide3 on_a = w3_cross(w3_add(at, sides->offset), direction), on_b = w3_cross(at, direction);
    return sides->inverse_mass +
           turn_row(sides, on_a, on_b, w3_dot(sides->velocity, direction), impulse, row);
}

static wide3 middle_of(const wide4 *points, int count) {
    if (count == 1) return points[0].v;
    wide least = points[0].w, total = w_all(0);
    wide3 sum = w3_zero();
    for (int i = 1; i < count; i++) least = w_min(least, points[i].w);
    for (int i = 0; i < count; i++) {
        wide distance = 1.0F + w_positive(points[i].w - w_positive(least)) * (1 / friction_falloff);
        wide weight = 1.0F / (distance * distance);
        sum = w3_along(sum, points[i].v, weight);
        total += weight;
    }
    return w3_scale(sum, 1.0F / total);
}

// Both tangents share one mass, no more than either's own. Friction then opposes the sliding exactly,
// whichever way that is.
static void prepare_friction(const wide_sides *sides, const wide4 *points, wide4 impulse,
                             wide_constraint out) {
    wide_contact *contact = out.contact;
    wide3 middle = middle_of(points, out.points);
    contact->tangent[0] = w3_perpendicular(contact->normal);
    contact->tangent[1] = w3_cross(contact->normal, contact->tangent[0]);
    wide inverse_mass[2];
    W_UNROLL for (int i = 0; i < 2; i++) inverse_mass[i] = push_row(
        sides, middle, contact->tangent[i], w3_dot(impulse.v, contact->tangent[i]), &contact->slide[i]);
    wide coupling =
        w3_dot(contact->slide[0].a, contact->slide[1].a) + w3_dot(contact->slide[0].b, contact->slide[1].b);
    contact->sliding_mass = w_inverse(w_max(inverse_mass[0], inverse_mass[1]) + w_abs(coupling));
    contact->total_slide[0] = contact->total_slide[1] = contact->stored_energy = contact->fall_gain =
        w_all(0);
    if (out.points == 1) return;
    out.patch->twist_mass =
        w_inverse(turn_row(sides, contact->normal, contact->normal, w_all(0), impulse.w, &out.patch->twist));
    for (int i = 0; i < out.points; i++) out.patch->radius[i] = w3_length(w3_sub(points[i].v, middle));
}

W_INLINE void couple_points(wide inverse_mass, wide_constraint out) {
    W_UNROLL for (int i = 0; i < ORR_MAX_POINTS; i++) {
        if (i == out.points) break;
        W_UNROLL for (int j = 0; j <= i; j++) {
            const wide_row *one = &out.point[i].row, *other = &out.point[j].row;
            out.patch->coupling[orr_coupling_index(i, j)] =
                inverse_mass + (w3_dot(one->a, other->a) + w3_dot(one->b, other->b));
        }
    }
}

// Gives whether any lane may bounce.
static bool prepare(const orr_physics *physics, const uint32_t *contacts, wide_constraint out) {
    const orr_manifold *manifolds = physics->contacts.manifold;
    wide_sides sides;
    load_sides(physics, contacts, out.contact, &sides);
    wide4 normal = W_GATHER(manifolds, normal, contacts), offset = W_GATHER(manifolds, offset, contacts);
    wide4 old = W_GATHER(manifolds, normal_impulse, contacts), points[ORR_MAX_POINTS];
    wide impulses[ORR_MAX_POINTS] = {old.v.x, old.v.y, old.v.z, old.w}, slowest = w_all(0);
    sides.offset = offset.v;
    out.contact->normal = normal.v;
    out.contact->friction = normal.w;
    wide imbalance =
        (out.contact->inverse_mass_a - out.contact->inverse_mass_b) * w_inverse(sides.inverse_mass);
    out.contact->stiffness = 1.0F + 0.25F * (imbalance * imbalance) * (imbalance * imbalance);
    int i = 0;
    do {
        wide_point *point = &out.point[i];
        points[i] = W_GATHER(manifolds, point[i], contacts);
        point->mass = w_inverse(push_row(&sides, points[i].v, normal.v, impulses[i], &point->row));
        point->first_separation = point->separation = points[i].w;
        point->total_impulse = w_all(0);
        slowest = w_min(slowest, point->row.speed);
    } while (++i < out.points);
    if (out.points > 1) couple_points(sides.inverse_mass, out);
    prepare_friction(&sides, points, W_GATHER(manifolds, friction_impulse, contacts), out);
    return w_any((offset.w > 0.0F) & (slowest < -ORR_BOUNCE_SPEED));
}

// Contacts lie all over memory, and the list says which come next.
W_INLINE void prefetch(const orr_physics *physics, const uint32_t *contacts) {
    ORR_EACH_LANE(lane) {
        uint32_t slot = contacts[lane];
        __builtin_prefetch(&physics->contacts.contact[slot]);
        __builtin_prefetch(&physics->contacts.manifold[slot]);
        __builtin_prefetch(physics->contacts.manifold[slot].point);
    }
}

void ORR_KERNEL(orr_prepare_kernel)(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    const orr_solver_job *job = context;
    for (uint32_t at = begin; at < end; at++) {
        uint32_t index = job->first + at;
        const uint32_t *contacts = orr_contacts_of(job->batches, index);
        if (at + 1 < end) prefetch(job->physics, orr_contacts_of(job->batches, index + 1));
        job->batches->list.items[index].bounces =
            prepare(job->physics, contacts, orr_constraint_of(job->batches, index));
        ORR_KERNEL(orr_warm_start_kernel)(context, at, at + 1, worker);
    }
}

static void store(orr_physics *physics, const uint32_t *contacts, wide_constraint solved) {
    wide zero = w_all(0), impulses[ORR_MAX_POINTS] = {0}, total = zero, first = w_all(FLT_MAX), last = first;
    for (int i = 0; i < solved.points; i++) {
        impulses[i] = solved.point[i].row.impulse;
        total += solved.point[i].total_impulse;
        first = w_min(first, solved.point[i].first_separation);
        last = w_min(last, solved.point[i].separation);
    }
    const wide_contact *contact = solved.contact;
    wide3 friction = w3_along(w3_scale(contact->tangent[0], contact->slide[0].impulse), contact->tangent[1],
                              contact->slide[1].impulse);
    orr_row normal_rows[ORR_LANES], friction_rows[ORR_LANES];
    w_to_rows((wide4){{impulses[0], impulses[1], impulses[2]}, impulses[3]}, normal_rows);
    w_to_rows((wide4){friction, solved.points > 1 ? solved.patch->twist.impulse : zero}, friction_rows);
    uint32_t met = w_bits((total > 0.0F) | (w_min(first, last) < 0.0F)),
             parted = w_bits(last > ORR_PARTING_GAP) & ~met;
    for (uint32_t lane = 0; lane < ORR_LANES && contacts[lane]; lane++) {
        orr_manifold *manifold = &physics->contacts.manifold[contacts[lane]];
        orr_contact *kept = &physics->contacts.contact[contacts[lane]];
        *(orr_loose_row *)manifold->normal_impulse = normal_rows[lane];
        *(orr_loose_row *)&manifold->friction_impulse = friction_rows[lane];
        kept->impulse = w_lane(total, lane);
        kept->flags |=
            (uint8_t)((met >> lane & 1) * ORR_CONTACT_MET | (parted >> lane & 1) * ORR_CONTACT_PARTED);
    }
}

void ORR_KERNEL(orr_store_kernel)(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    (void)worker;
    const orr_solver_job *job = context;
    for (uint32_t at = begin; at < end; at++) {
        uint32_t index = job->first + at;
        const uint32_t *contacts = orr_contacts_of(job->batches, index);
        if (at + 1 < end) prefetch(job->physics, orr_contacts_of(job->batches, index + 1));
        store(job->physics, contacts, orr_constraint_of(job->batches, index));
    }
}
