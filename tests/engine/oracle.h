// The exact gap between two shapes, in doubles and by methods of its own.
#pragma once

#include "support.h"

// A sphere, capsule or box; a triangle is the three corners with no radius.
typedef struct hull {
    v3 corners[8];
    int count;
    double radius;
} hull;

hull hull_of(const orr_shape *shape, v3 position, const float rotation[4]);
// How far b must move along a unit direction to clear a.
double overlap_along(const hull *a, const hull *b, v3 direction);
// The distance between them, or minus the shortest move that parts them.
double exact_gap(const hull *a, const hull *b);
