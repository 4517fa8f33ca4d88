// Points, planes and transforms.
#include "base/geometry.h"

static const float tolerance = 0.001F;

versors orr_turn_by(vec3s turn) {
    wide4 q = w_turn_by((wide3){turn.x, turn.y, turn.z});
    return (versors){{q.v.x, q.v.y, q.v.z, q.w}};
}

// The length, worked out in doubles so that no float is too large or too small to square.
static double length_of(const float *components, size_t count) {
    double square = 0;
    for (size_t i = 0; i < count; i++) square += (double)components[i] * components[i];
    return __builtin_sqrt(square);
}

versors orr_unit_rotation(const float xyzw[4]) {
    double length = length_of(xyzw, 4);
    if (length > 1 - 5e-7 && length < 1 + 5e-7) length = 1;
    versors unit;
    for (int i = 0; i < 4; i++) unit.raw[i] = (float)(xyzw[i] / length);
    return unit;
}

bool orr_vec3_near(vec3s a, vec3s b) {
    vec3s apart = glms_vec3_sub(a, b);
    return w_abs(apart.x) <= tolerance && w_abs(apart.y) <= tolerance && w_abs(apart.z) <= tolerance;
}

mat4s orr_rotation_about_axis(vec3s axis, float angle) {
    return glms_quat_mat4(orr_turn_by(glms_vec3_scale(glms_vec3_normalize(axis), angle)));
}

mat4s orr_rotation_x(float angle) {
    return orr_rotation_about_axis((vec3s){{1, 0, 0}}, angle);
}

mat4s orr_rotation_y(float angle) {
    return orr_rotation_about_axis((vec3s){{0, 1, 0}}, angle);
}

mat4s orr_rotation_z(float angle) {
    return orr_rotation_about_axis((vec3s){{0, 0, 1}}, angle);
}

mat4s orr_rotation_about_point(vec3s point, vec3s axis, float angle) {
    mat4s to_origin = glms_translate_make(glms_vec3_negate(point));
    return glms_mat4_mul(glms_translate_make(point),
                         glms_mat4_mul(orr_rotation_about_axis(axis, angle), to_origin));
}

vec3s orr_transform_point(mat4s transform, vec3s point) {
    return glms_mat4_mulv3(transform, point, 1);
}

bool orr_plane_from_equation(const float abcd[4], orr_plane *plane) {
    double length = length_of(abcd, 3);
    if (!(length > 0)) return false;
    for (int i = 0; i < 3; i++) plane->normal.raw[i] = (float)(abcd[i] / length);
    plane->d = (float)(abcd[3] / length);
    return true;
}

bool orr_plane_from_normal(vec3s normal, vec3s point, orr_plane *plane) {
    return orr_plane_from_equation((float[]){normal.x, normal.y, normal.z, -glms_vec3_dot(normal, point)},
                                   plane);
}

bool orr_plane_from_points(vec3s a, vec3s b, vec3s c, orr_plane *plane) {
    return orr_plane_from_normal(glms_vec3_cross(glms_vec3_sub(b, a), glms_vec3_sub(c, a)), a, plane);
}

// Summing the areas of a fan gives the right normal for a concave or slightly bent polygon too.
bool orr_plane_from_polygon(const vec3s *corners, size_t count, orr_plane *plane) {
    if (count < 3) return false;
    vec3s area = {0}, sum = {0};
    for (size_t i = 1; i < count; i++) {
        vec3s before = glms_vec3_sub(corners[i - 1], corners[0]),
              corner = glms_vec3_sub(corners[i], corners[0]);
        area = glms_vec3_add(area, glms_vec3_cross(before, corner));
        sum = glms_vec3_add(sum, corner);
    }
    return orr_plane_from_normal(area, orr_along(corners[0], sum, 1 / (float)count), plane);
}

orr_plane orr_plane_flip(orr_plane plane) {
    return (orr_plane){glms_vec3_negate(plane.normal), -plane.d};
}

float orr_plane_distance(orr_plane plane, vec3s point) {
    return glms_vec3_dot(plane.normal, point) + plane.d;
}

orr_side orr_plane_side(orr_plane plane, vec3s point) {
    float distance = orr_plane_distance(plane, point);
    if (distance > tolerance) return ORR_IN_FRONT;
    return distance < -tolerance ? ORR_BEHIND : ORR_ON_PLANE;
}
