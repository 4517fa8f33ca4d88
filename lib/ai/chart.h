// A chart: the static bodies, drawn on a grid as they stand in the way of one size of agent at one height.
//
// A node is blocked if the agent could not stand there. Only the outlines of things are drawn, since that is
// enough to cut their insides off. Like a search, drawing goes a little at a time and counts its work.
#pragma once

#include "ai/grid.h"
#include "physics/layout.h"

// Rounded, so that agents that are much alike share a chart.
typedef struct orr_chart_key {
    float radius;
    float low, high;     // the heights between which things are in the way
    float ground_cosine; // a face that is flatter than this is walked on
    uint32_t layer, mask;
} orr_chart_key;

typedef struct orr_scenery_shape {
    uint64_t order;
    uint32_t shape;
} orr_scenery_shape;

// Starts as {0}.
typedef struct orr_chart {
    orr_chart_key key;
    uint64_t work;
    double left, top; // the X and Z of the first node
    float spacing;
    orr_grid grid;
    ORR_ARRAY(orr_scenery_shape) shapes; // in the way, in id order
    uint32_t next_shape, next_feature;   // to draw
} orr_chart;

// `map_size` is all zero if there is no map. If there is one, the chart covers just that.
void orr_begin_chart(orr_chart *chart, const orr_physics *physics, orr_chart_key key,
                     const uint32_t map_size[2]);
// Works until its count reaches `until`. True once everything is drawn.
bool orr_advance_chart(orr_chart *chart, const orr_physics *physics, uint64_t until);
void orr_chart_copy(orr_chart *to, const orr_chart *from);
void orr_chart_free(orr_chart *chart);

// The nearest node, which is on the edge for a point that is off the chart.
orr_spot orr_spot_near(const orr_chart *chart, double x, double z);

// Nodes lie on multiples of a power of two, so floats hold their places exactly.
static inline void orr_put_spot(float xz[2], const orr_chart *chart, orr_spot spot) {
    xz[0] = (float)(chart->left + spot.x * (double)chart->spacing);
    xz[1] = (float)(chart->top + spot.z * (double)chart->spacing);
}
