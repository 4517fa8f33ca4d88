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

const camera opening_camera = {.yaw = 0.6, .pitch = 0.55, .distance = 4};

framing framing_start(double aspect) {
    framing points = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
    camera_axes axes = camera_axes_of(&opening_camera);
    for (int i = 0; i < 4; i++) {
        double half_field = (i % 2 ? -FRAMED_SHARE : FRAMED_SHARE) * TAN_HALF_FIELD * (i < 2 ? aspect : 1);
        points.edges[i] =
            glms_vec3_sub(glms_vec3_divs(i < 2 ? axes.right : axes.up, half_field), axes.forward);
        points.reaches[i] = -INFINITY;
    }
    return points;
}

void framing_add(framing *points, const double origin[3], vec3s offset) {
    double point[3] = {origin[0] + offset.x, origin[1] + offset.y, origin[2] + offset.z};
    for (int i = 0; i < 3; i++) {
        points->least[i] = fmin(points->least[i], point[i]);
        points->most[i] = fmax(points->most[i], point[i]);
    }
    for (int i = 0; i < 4; i++) points->reaches[i] = fmax(points->reaches[i], along(points->edges[i], point));
}

camera framing_camera(const framing *points) {
    camera view = opening_camera;
    if (points->least[0] > points->most[0]) return view;
    for (int i = 0; i < 3; i++) view.target[i] = (points->least[i] + points->most[i]) / 2;
    for (int i = 0; i < 4; i++)
        view.distance = fmax(view.distance, points->reaches[i] - along(points->edges[i], view.target));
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
