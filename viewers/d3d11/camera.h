// The camera of viewers/README.md, and the ways that it moves. Matrices are cglm's: M * v, right-handed.
#pragma once

#include "base/geometry.h"

typedef struct camera {
    double target[3];
    double yaw, pitch, distance;
} camera;

// Unit vectors in the world, but for what `camera_lens` scales.
typedef struct camera_axes {
    vec3s right, up, forward;
} camera_axes;

// Start from NO_BOUNDS.
typedef struct bounds {
    double least[3], most[3];
} bounds;
#define NO_BOUNDS ((bounds){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}})
void bounds_add(bounds *box, const double centre[3], vec3s offset, double radius);

// The camera that shows all of `box`. An aspect is a picture's width over its height.
camera camera_framing(const bounds *box, double aspect);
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
