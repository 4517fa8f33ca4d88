// An agent's view of the bodies round it. Call orr_refresh_trees first; after that any thread may look.
#pragma once

#include "ai/layers.h"

// Which bodies count. Triggers never do, nor those that the agent's layers pass through.
typedef enum orr_regard {
    ORR_ALL_SOLIDS,
    ORR_NO_AGENTS,
    ORR_MOVERS, // not static, and not among the agents that the crowd is sure to find
    ORR_WALLS,  // static, and too high or steep to walk over
} orr_regard;

typedef struct orr_gaze {
    const orr_ai *ai;
    uint32_t agent;
    orr_regard regard;
    uint32_t except; // a body, or 0
} orr_gaze;

// The agent's shape where it is now. A compound is taken as an upright capsule round it.
orr_loose_solid orr_outline(const orr_ai *ai, uint32_t agent);
// An upright capsule as high as the agent, which is the same whichever way the agent faces.
orr_loose_solid orr_pillar(const orr_ai *ai, uint32_t agent, float radius);
orr_loose_solid orr_point_probe(orr_point point);

orr_first_hit orr_sweep_from(const orr_gaze *gaze, orr_loose_solid probe, vec3s travel);
// Finds what is within `range` of the agent's outline, in id order.
void orr_look_within(const orr_gaze *gaze, float range, orr_surroundings *found);

// How far above the agent's feet the nearest point of something is.
float orr_height_of_nearest(const orr_ai *ai, uint32_t agent, const orr_nearness *near);
// The highest point of a sphere, capsule or box.
double orr_top_of(const orr_solid *solid);

static inline uint32_t orr_body_of_nearness(const orr_physics *physics, const orr_nearness *near) {
    return physics->shapes.tag[near->pair.shape[0]].body;
}

// The normal of a solid contact, towards the body whose edge this is.
static inline vec3s orr_normal_at(const orr_physics *physics, uint32_t edge) {
    return glms_vec3_scale(physics->contacts.manifold[edge / 2].normal, edge % 2 ? 1 : -1);
}
