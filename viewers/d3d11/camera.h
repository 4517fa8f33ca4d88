// The camera of viewers/README.md, and the ways that it moves. Matrices are cglm's: M * v, right-handed.
#pragma once

#include "base/geometry.h"

// The dot product with a point of the world, at its precision.
static inline double along(vec3s axis, const double point[3]) {
    return axis.x * point[0] + axis.y * point[1] + axis.z * point[2];
}

typedef struct camera {
    double target[3];
    double yaw, pitch, distance;
} camera;

// With nothing to frame. Framing keeps its angles.
extern const camera opening_camera;

// Unit vectors in the world, but for what `camera_lens` scales.
typedef struct camera_axes {
    vec3s right, up, forward;
} camera_axes;

// Finds the camera that shows all of some points, without keeping them.
typedef struct framing {
    double least[3], most[3];
    vec3s edges[4];    // how far the eye must draw back for each metre towards an edge of the picture
    double reaches[4]; // the furthest point along each
} framing;

// An aspect is a picture's width over its height.
framing framing_start(double aspect);
void framing_add(framing *points, const double origin[3], vec3s offset);
camera framing_camera(const framing *points);

// Brings each number into its range.
void camera_limit(camera *view);

void camera_eye(const camera *view, double eye[3]);
camera_axes camera_axes_of(const camera *view);
// The ray through (x, y), each from -1 to 1 across the picture, is forward + x * right + y * up.
camera_axes camera_lens(const camera *view, double aspect);
// From the world, with the eye at its origin, to OpenGL's clip space.
mat4s camera_to_clip(const camera *view, double aspect);

// The first turns about the target, and the second about the eye.
void camera_orbit(camera *view, double yaw, double pitch);
void camera_look(camera *view, double yaw, double pitch);
void camera_zoom(camera *view, double factor);
// By so many heights of the picture, measured at the target.
void camera_pan(camera *view, double right, double up);
// Along the camera's right, the world's up and the line of sight.
void camera_fly(camera *view, double right_m, double up_m, double forward_m);
