// One pair at a time: the kernels' geometry, for code that cannot batch.
#pragma once

#include "physics/layout.h"

// A solid that is not in the world.
typedef struct orr_loose_solid {
    orr_shape_type type;
    orr_solid solid;
} orr_loose_solid;

typedef struct orr_meeting {
    bool hit;
    float when;     // the fraction of the travel at which it hit
    float distance; // the gap there, or where it gave up; negative for an overlap
    vec3s normal;   // from the first shape to the second
    vec3s point;    // on the second, from its centre; only for a hit, and only if asked for
} orr_meeting;

typedef struct orr_cast {
    uint32_t shape, feature; // stays still
    uint32_t moving;         // a shape that comes after it in a pair, or 0 for `loose`
    const orr_loose_solid *loose;
    vec3s head_start; // added to where the moving one is
    vec3s travel;
    bool wants_point;
} orr_cast;

orr_meeting orr_cast_one(const orr_physics *physics, const orr_cast *cast);

// Calls `visit` with each triangle of a mesh shape that the search may meet, or once for any other shape.
void orr_each_feature(const orr_physics *physics, uint32_t shape, const orr_search *search,
                      void (*visit)(void *context, uint32_t shape, uint32_t feature));

// The half extents of a box along the world's axes that holds a sphere, capsule or box.
vec3s orr_solid_half(const orr_solid *solid);
