// Reading and pushing a batch's movers along the rows of its constraints.
#pragma once

#include "physics/kernels/constraint.h"

typedef struct wide_movers {
    wide3 linear_a, angular_a, linear_b, angular_b;
    bool one_sided; // no lane's A is a mover, so that side is left out
} wide_movers;

W_INLINE wide_movers gather(const orr_change *changes, const wide_contact *contact, bool one_sided) {
    wide_movers movers = {.linear_b = W_GATHER(changes, linear, contact->mover_b).v,
                          .angular_b = W_GATHER(changes, angular, contact->mover_b).v,
                          .one_sided = one_sided};
    if (one_sided) return movers;
    movers.linear_a = W_GATHER(changes, linear, contact->mover_a).v;
    movers.angular_a = W_GATHER(changes, angular, contact->mover_a).v;
    return movers;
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
    if (!movers->one_sided) scatter_side(changes, contact->mover_a, movers->linear_a, movers->angular_a);
    scatter_side(changes, contact->mover_b, movers->linear_b, movers->angular_b);
}

W_INLINE wide turning(const wide_movers *movers, const wide_row *row) {
    wide of_b = w3_dot(row->b, movers->angular_b);
    return movers->one_sided ? of_b : of_b - w3_dot(row->a, movers->angular_a);
}

W_INLINE wide parting(const wide_movers *movers, wide3 direction) {
    return w3_dot(movers->one_sided ? movers->linear_b : w3_sub(movers->linear_b, movers->linear_a),
                  direction);
}

// How much the movers' changes add along a row.
W_INLINE wide along(const wide_movers *movers, const wide_row *row, wide3 direction) {
    return parting(movers, direction) + turning(movers, row);
}

W_INLINE void apply_turn(wide_movers *movers, const wide_row *row, wide impulse) {
    if (!movers->one_sided) movers->angular_a = w3_sub(movers->angular_a, w3_scale(row->a, impulse));
    movers->angular_b = w3_along(movers->angular_b, row->b, impulse);
}

W_INLINE void apply_shove(wide_movers *movers, const wide_contact *contact, wide3 impulse) {
    if (!movers->one_sided)
        movers->linear_a = w3_sub(movers->linear_a, w3_scale(impulse, contact->inverse_mass_a));
    movers->linear_b = w3_along(movers->linear_b, impulse, contact->inverse_mass_b);
}

W_INLINE void apply(wide_movers *movers, const wide_contact *contact, const wide_row *row, wide3 direction,
                    wide impulse) {
    apply_shove(movers, contact, w3_scale(direction, impulse));
    apply_turn(movers, row, impulse);
}
