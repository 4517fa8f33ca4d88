// Points, planes and transforms, on cglm. Vectors are columns: a transform is applied as M * v.
//
// Include cglm only through this header. Its SIMD paths round differently from its plain ones, so they are
// hidden from it; and its functions that take an angle call libm, so ours below stand in for them.
#pragma once

#include "base/wide_rows.h"

#if defined(__x86_64__)
#include <xmmintrin.h>
#endif
#undef __SSE__
#undef __SSE2__
#undef __SSE3__
#undef __SSE4_1__
#undef __SSE4_2__
#undef __AVX__
#undef __ARM_NEON
#undef __ARM_NEON_FP
#define CGLM_ALL_UNALIGNED
#include <cglm/struct/affine.h>
#include <cglm/struct/mat3.h>
#include <cglm/struct/mat4.h>
#include <cglm/struct/quat.h>
#include <cglm/struct/vec3.h>

static inline vec3s orr_vec3(const float xyz[3]) {
    return (vec3s){{xyz[0], xyz[1], xyz[2]}};
}

static inline void orr_put_vec3(float xyz[3], vec3s v) {
    memcpy(xyz, v.raw, sizeof v.raw);
}

// a + b * factor
static inline vec3s orr_along(vec3s a, vec3s b, float factor) {
    return glms_vec3_add(a, glms_vec3_scale(b, factor));
}

static inline vec3s orr_between(const orr_point *from, const orr_point *to) {
    return (vec3s){{(float)(to->x - from->x), (float)(to->y - from->y), (float)(to->z - from->z)}};
}

static inline orr_point orr_shifted(const orr_point *from, vec3s by) {
    return (orr_point){from->x + by.x, from->y + by.y, from->z + by.z, 0};
}

static inline orr_point orr_point_at(const double xyz[3]) {
    return (orr_point){xyz[0], xyz[1], xyz[2], 0};
}

static inline void orr_put_point(double xyz[3], orr_point point) {
    memcpy(xyz, &point, 3 * sizeof *xyz);
}

// For unit quaternions, which cglm would normalise again on every call.
static inline vec3s orr_rotate(versors rotation, vec3s v) {
    vec3s axis = {{rotation.x, rotation.y, rotation.z}}, twice = glms_vec3_scale(glms_vec3_cross(axis, v), 2);
    return glms_vec3_add(orr_along(v, twice, rotation.w), glms_vec3_cross(axis, twice));
}

static inline vec3s orr_unrotate(versors rotation, vec3s v) {
    return orr_rotate(glms_quat_conjugate(rotation), v);
}

// The rotation about `turn` by its length.
versors orr_turn_by(vec3s turn);
// Leaves a quaternion that is already as near to unit as floats get, so that doing it twice changes nothing.
versors orr_unit_rotation(const float xyzw[4]);

// Equal within a millimetre on each axis.
bool orr_vec3_near(vec3s a, vec3s b);

// Rotations by `angle`. Concatenate them with glms_mat4_mul(second, first).
mat4s orr_rotation_x(float angle);
mat4s orr_rotation_y(float angle);
mat4s orr_rotation_z(float angle);
mat4s orr_rotation_about_axis(vec3s axis, float angle);
mat4s orr_rotation_about_point(vec3s point, vec3s axis, float angle);
vec3s orr_transform_point(mat4s transform, vec3s point);

// dot(normal, p) + d = 0, with a unit normal.
typedef struct orr_plane {
    vec3s normal;
    float d;
} orr_plane;

typedef enum orr_side { ORR_BEHIND = -1, ORR_ON_PLANE, ORR_IN_FRONT } orr_side;

// These are false when what they are given spans no plane. Corners go anticlockwise, seen from the front.
bool orr_plane_from_equation(const float abcd[4], orr_plane *plane);
bool orr_plane_from_normal(vec3s normal, vec3s point, orr_plane *plane);
bool orr_plane_from_points(vec3s a, vec3s b, vec3s c, orr_plane *plane);
bool orr_plane_from_polygon(const vec3s *corners, size_t count, orr_plane *plane);

orr_plane orr_plane_flip(orr_plane plane);
float orr_plane_distance(orr_plane plane, vec3s point);
// Within a millimetre is on it.
orr_side orr_plane_side(orr_plane plane, vec3s point);
