// Casts, overlaps and distances. Call orr_refresh_trees first; after that, any number of threads may ask.
#pragma once

#include "physics/broad.h"
#include "physics/cast.h"
#include "physics/workspace.h"

typedef struct orr_query {
    orr_loose_solid probe; // a ray is a sphere with no radius
    vec3s travel;
    bool (*accepts)(const void *user, uint32_t shape);
    const void *user;
} orr_query;

typedef struct orr_first_hit {
    uint32_t shape; // 0 for a miss
    float when;
    orr_point point;
    vec3s normal; // out of the shape
} orr_first_hit;

// Of equals, the shape that is first in id order.
orr_first_hit orr_cast_first(const orr_physics *physics, const orr_query *query);

// A pair of shapes and the gap between them.
typedef struct orr_nearness {
    uint64_t order[2];
    orr_pair pair;
    float gap;  // negative for an overlap
    vec3s away; // from the pair's first shape to its second
} orr_nearness;

// Starts as {0}, and is reused from query to query.
typedef struct orr_surroundings {
    ORR_ARRAY(orr_nearness) near;
    orr_pairs pairs[ORR_SENSOR_PAIR];
} orr_surroundings;

// Finds the shapes that are less than `range` from the probe, in id order and with one entry for each
// triangle of a mesh. In each pair the shape comes first and the probe, as shape 0, second.
void orr_look_around(const orr_physics *physics, const orr_query *query, float range,
                     orr_surroundings *found);

// Finds the pairs that overlap, in id order and with the lower id first. A mesh gives only its deepest
// triangle. Static pairs, and pairs whose layers keep them apart, are left out.
void orr_find_overlaps(const orr_physics *physics, orr_surroundings *found);

void orr_surroundings_free(orr_surroundings *found);

// Appends to `found->near` the pairs of one kind that are less than `range` apart.
typedef void orr_nearness_kernel(const orr_physics *physics, orr_pair_kind kind, const orr_solid *probe,
                                 float range, orr_surroundings *found);
ORR_DECLARE_KERNEL(orr_nearness_kernel, orr_measure_pairs);
