// The camera.
#include "viewers/d3d11/camera.h"

#include <math.h>

#define TAN_HALF_FIELD 0.41421356237309503 // of 45 degrees
#define STEEPEST_PITCH 1.55
#define NEAREST_M 0.01
#define FARTHEST_M (20 * ORR_MAX_DISTANCE)
#define NEAR_PLANE_SHARE 0.01
#define FRAMED_SHARE 0.9

static double within(double value, double least, double most) {
    return fmin(fmax(value, least), most);
}

static void shift(double point[3], vec3s direction, double metres) {
    for (int i = 0; i < 3; i++) point[i] += direction.raw[i] * metres;
}

void bounds_add(bounds *box, const double centre[3], vec3s offset, double radius) {
    for (int i = 0; i < 3; i++) {
        box->least[i] = fmin(box->least[i], centre[i] + offset.raw[i] - radius);
        box->most[i] = fmax(box->most[i], centre[i] + offset.raw[i] + radius);
    }
}

camera camera_framing(const bounds *box, double aspect) {
    camera view = {.yaw = 0.6, .pitch = 0.55, .distance = 4};
    if (box->least[0] > box->most[0]) return view;
    camera_axes axes = camera_axes_of(&view);
    for (unsigned corner = 0; corner < 8; corner++) {
        vec3s offset;
        for (unsigned i = 0; i < 3; i++) {
            view.target[i] = (box->least[i] + box->most[i]) / 2;
            offset.raw[i] = (float)((corner >> i & 1U ? box->most[i] : box->least[i]) - view.target[i]);
        }
        double aside =
            fmax(fabsf(glms_vec3_dot(offset, axes.right)) / aspect, fabsf(glms_vec3_dot(offset, axes.up)));
        double depth = aside / (FRAMED_SHARE * TAN_HALF_FIELD);
        view.distance = fmax(view.distance, depth - glms_vec3_dot(offset, axes.forward));
    }
    camera_limit(&view);
    return view;
}

void camera_limit(camera *view) {
    for (int i = 0; i < 3; i++) view->target[i] = within(view->target[i], -FARTHEST_M, FARTHEST_M);
    view->yaw = isfinite(view->yaw) ? remainder(view->yaw, 2 * GLM_PI) : 0;
    view->pitch = within(view->pitch, -STEEPEST_PITCH, STEEPEST_PITCH);
    view->distance = within(view->distance, NEAREST_M, FARTHEST_M);
}

void camera_eye(const camera *view, double eye[3]) {
    double level = view->distance * cos(view->pitch);
    eye[0] = view->target[0] + level * sin(view->yaw);
    eye[1] = view->target[1] + view->distance * sin(view->pitch);
    eye[2] = view->target[2] + level * cos(view->yaw);
}

camera_axes camera_axes_of(const camera *view) {
    double level = cos(view->pitch);
    vec3s right = {{cos(view->yaw), 0, -sin(view->yaw)}};
    vec3s forward = {{-level * sin(view->yaw), -sin(view->pitch), -level * cos(view->yaw)}};
    return (camera_axes){right, glms_vec3_cross(right, forward), forward};
}

camera_axes camera_lens(const camera *view, double aspect) {
    camera_axes axes = camera_axes_of(view);
    return (camera_axes){glms_vec3_scale(axes.right, TAN_HALF_FIELD * aspect),
                         glms_vec3_scale(axes.up, TAN_HALF_FIELD), axes.forward};
}

// A perspective with no far plane: w is the depth, and z is the depth less twice the near plane's.
mat4s camera_to_clip(const camera *view, double aspect) {
    camera_axes axes = camera_axes_of(view);
    mat4s rows = {.col = {
                      glms_vec4(glms_vec3_scale(axes.right, 1 / (TAN_HALF_FIELD * aspect)), 0),
                      glms_vec4(glms_vec3_scale(axes.up, 1 / TAN_HALF_FIELD), 0),
                      glms_vec4(axes.forward, -2 * NEAR_PLANE_SHARE * view->distance),
                      glms_vec4(axes.forward, 0),
                  }};
    return glms_mat4_transpose(rows);
}

void camera_orbit(camera *view, double yaw, double pitch) {
    view->yaw += yaw;
    view->pitch += pitch;
    camera_limit(view);
}

void camera_look(camera *view, double yaw, double pitch) {
    double before[3], after[3];
    camera_eye(view, before);
    camera_orbit(view, yaw, pitch);
    camera_eye(view, after);
    for (int i = 0; i < 3; i++) view->target[i] += before[i] - after[i];
}

void camera_zoom(camera *view, double factor) {
    view->distance *= factor;
    camera_limit(view);
}

void camera_pan(camera *view, double right, double up) {
    camera_axes axes = camera_axes_of(view);
    double height_m = 2 * TAN_HALF_FIELD * view->distance;
    shift(view->target, axes.right, right * height_m);
    shift(view->target, axes.up, up * height_m);
    camera_limit(view);
}

void camera_fly(camera *view, double right_m, double up_m, double forward_m) {
    camera_axes axes = camera_axes_of(view);
    shift(view->target, axes.right, right_m);
    shift(view->target, axes.forward, forward_m);
    view->target[1] += up_m;
    camera_limit(view);
}
