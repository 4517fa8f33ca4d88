// Vectors, quaternions, rotation matrices and trigonometry over wide floats.
#pragma once

#include "base/wide.h"

typedef struct wide3 {
    wide x, y, z;
} wide3;

// A vector and a fourth number: a quaternion, or a row of memory (see wide_rows.h).
typedef struct wide4 {
    wide3 v;
    wide w;
} wide4;

// The three axes of a frame.
typedef struct wide_axes {
    wide3 x, y, z;
} wide_axes;

W_INLINE wide3 w3_all(float x, float y, float z) {
    return (wide3){w_all(x), w_all(y), w_all(z)};
}

W_INLINE wide3 w3_zero(void) {
    return w3_all(0, 0, 0);
}

W_INLINE wide3 w3_add(wide3 a, wide3 b) {
    return (wide3){a.x + b.x, a.y + b.y, a.z + b.z};
}

W_INLINE wide3 w3_sub(wide3 a, wide3 b) {
    return (wide3){a.x - b.x, a.y - b.y, a.z - b.z};
}

W_INLINE wide3 w3_negate(wide3 a) {
    return (wide3){-a.x, -a.y, -a.z};
}

W_INLINE wide3 w3_mul(wide3 a, wide3 b) {
    return (wide3){a.x * b.x, a.y * b.y, a.z * b.z};
}

W_INLINE wide3 w3_scale(wide3 a, wide factor) {
    return (wide3){a.x * factor, a.y * factor, a.z * factor};
}

// a + b * factor, rounded twice.
W_INLINE wide3 w3_along(wide3 a, wide3 b, wide factor) {
    return w3_add(a, w3_scale(b, factor));
}

W_INLINE wide w3_dot(wide3 a, wide3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

W_INLINE wide3 w3_cross(wide3 a, wide3 b) {
    return (wide3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

W_INLINE wide w3_length(wide3 a) {
    return w_sqrt(w3_dot(a, a));
}

W_INLINE wide3 w3_abs(wide3 a) {
    return (wide3){w_abs(a.x), w_abs(a.y), w_abs(a.z)};
}

W_INLINE wide3 w3_sign(wide3 a) {
    return (wide3){w_sign(a.x), w_sign(a.y), w_sign(a.z)};
}

W_INLINE wide3 w3_min(wide3 a, wide3 b) {
    return (wide3){w_min(a.x, b.x), w_min(a.y, b.y), w_min(a.z, b.z)};
}

W_INLINE wide3 w3_max(wide3 a, wide3 b) {
    return (wide3){w_max(a.x, b.x), w_max(a.y, b.y), w_max(a.z, b.z)};
}

W_INLINE wide3 w3_select(wmask mask, wide3 yes, wide3 no) {
    return (wide3){w_select(mask, yes.x, no.x), w_select(mask, yes.y, no.y), w_select(mask, yes.z, no.z)};
}

W_INLINE wide3 w3_keep(wmask mask, wide3 a) {
    return (wide3){w_keep(mask, a.x), w_keep(mask, a.y), w_keep(mask, a.z)};
}

// The vector over its length, or `otherwise` if it is too short to have a direction.
W_INLINE wide3 w3_unit_or(wide3 a, wide length, wide3 otherwise) {
    wide divisor = w_max(length, w_all(1e-12F));
    return w3_select(length > 1e-12F, (wide3){a.x / divisor, a.y / divisor, a.z / divisor}, otherwise);
}

W_INLINE wide3 w3_unit(wide3 a) {
    return w3_unit_or(a, w3_length(a), w3_zero());
}

// The vector, shortened to `most` if it is longer.
W_INLINE wide3 w3_limit(wide3 a, wide most) {
    wmask longer = w3_dot(a, a) > most * most;
    if (!w_any(longer)) return a;
    return w3_select(longer, w3_scale(a, most * w_inverse(w3_length(a))), a);
}

// A unit vector at right angles to a unit vector.
W_INLINE wide3 w3_perpendicular(wide3 unit) {
    wide zero = w_all(0);
    wide3 across =
        w3_select(w_abs(unit.x) > 0.6F, (wide3){unit.y, -unit.x, zero}, (wide3){zero, unit.z, -unit.y});
    return w3_scale(across, 1.0F / w_max(w3_length(across), w_all(0.5F)));
}

W_INLINE wide_axes w_axes_of(wide4 q) {
    wide3 twice = w3_add(q.v, q.v), square = w3_mul(q.v, twice), turn = w3_scale(twice, q.w);
    wide xy = q.v.x * twice.y, xz = q.v.x * twice.z, yz = q.v.y * twice.z;
    return (wide_axes){{1.0F - (square.y + square.z), xy + turn.z, xz - turn.y},
                       {xy - turn.z, 1.0F - (square.x + square.z), yz + turn.x},
                       {xz + turn.y, yz - turn.x, 1.0F - (square.x + square.y)}};
}

W_INLINE wide3 w_into_frame(const wide_axes *axes, wide3 a) {
    return (wide3){w3_dot(axes->x, a), w3_dot(axes->y, a), w3_dot(axes->z, a)};
}

W_INLINE wide3 w_out_of_frame(const wide_axes *axes, wide3 a) {
    return w3_along(w3_along(w3_scale(axes->x, a.x), axes->y, a.y), axes->z, a.z);
}

// The rotation `second` after the rotation `first`.
W_INLINE wide4 w_compose(wide4 second, wide4 first) {
    wide3 v = w3_along(w3_along(w3_cross(second.v, first.v), first.v, second.w), second.v, first.w);
    return (wide4){v, second.w * first.w - w3_dot(second.v, first.v)};
}

W_INLINE wide3 w_rotate(wide4 q, wide3 a) {
    wide3 twice = w3_scale(w3_cross(q.v, a), w_all(2));
    return w3_add(w3_along(a, twice, q.w), w3_cross(q.v, twice));
}

// Within 2e-7 for angles up to 10,000. libm differs between systems, so this is our own.
W_INLINE void w_sincos(wide angle, wide *sine, wide *cosine) {
    // Take off whole quarter turns. Pi / 2 is split so that the first two products are exact.
    wide quarters = w_round(angle * 0.63661977F);
    wide x = ((angle - quarters * 1.5703125F) - quarters * 4.8375129699707031e-4F) - quarters * 7.5497899e-8F;
    wide xx = x * x;
    wide s = x + x * xx * (-1.0F / 6 + xx * (1.0F / 120 + xx * (-1.0F / 5040 + xx * (1.0F / 362880))));
    wide c = 1.0F + xx * (-0.5F + xx * (1.0F / 24 + xx * (-1.0F / 720 + xx * (1.0F / 40320))));
    wide quadrant = quarters - 4.0F * w_round(quarters * 0.25F - 0.375F); // 0, 1, 2 or 3
    wmask odd = (quadrant == 1.0F) | (quadrant == 3.0F);
    wide first = w_select(odd, c, s), second = w_select(odd, s, c);
    *sine = w_select(quadrant >= 2.0F, -first, first);
    *cosine = w_select((quadrant == 1.0F) | (quadrant == 2.0F), -second, second);
}

// The quaternion that turns about `turn` by its length. An angle too large for a float to place on the
// circle, as a contact may give a speck, is no turn.
W_INLINE wide4 w_turn_by(wide3 turn) {
    wide angle = w3_length(turn), sine, cosine;
    angle = w_keep(angle < 1e7F, angle);
    w_sincos(angle * 0.5F, &sine, &cosine);
    return (wide4){w3_scale(turn, sine * w_inverse(angle)), cosine};
}
