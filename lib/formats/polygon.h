// Cutting a mesh's face, which may be concave, into triangles.
#pragma once

#include "base/memory.h"

// Cutting takes time in proportion to the corners times those of them that are not convex.
enum { ORR_MAX_CORNERS = 4096 };

typedef struct orr_corner {
    uint32_t position, uv, normal; // indices; the last two may be ORR_NONE
    // The rest is for the cutter.
    uint32_t previous, next, next_dent;
    double x, y;
    bool convex, ear, dented;
} orr_corner;

typedef void (*orr_take_triangle)(void *user, const orr_corner *a, const orr_corner *b, const orr_corner *c);

// Gives triangles that cover the face, wound as it is, and none that has no area.
void orr_cut_polygon(orr_corner *corners, uint32_t count, const float *positions, orr_take_triangle take,
                     void *user);
