// What the three layers share among themselves.
#pragma once

#include "ai/ai.h"

enum { ORR_AGENT_GRAIN = 256 };

// A walker has arrived when it is this near.
#define ORR_ARRIVAL_DISTANCE 0.1F

// Where a goal's target is, from the agent and in the XZ plane.
typedef struct orr_bearing {
    vec3s offset;
    float stand_off; // how near the centres can come, if the target is a solid body
} orr_bearing;

// False if the target has been removed.
static inline bool orr_find_target(const orr_ai *ai, uint32_t agent, const orr_goal *goal,
                                   orr_bearing *bearing) {
    const orr_physics *physics = ai->physics;
    orr_point target = orr_point_at(goal->def.target.point);
    *bearing = (orr_bearing){0};
    if (goal->def.target.body.id) {
        if (physics->bodies.body[goal->target_slot].id != goal->def.target.body.id) return false;
        target = orr_body_origin(physics, goal->target_slot);
        if (!physics->bodies.traits[goal->target_slot].trigger)
            bearing->stand_off =
                ai->agents.limits[agent].radius + physics->bodies.extent[goal->target_slot].girth;
    }
    bearing->offset = orr_between(&physics->bodies.position[ai->agents.info[agent].body], &target);
    bearing->offset.y = 0;
    return true;
}

// The sum of the obstacles' pushes, in the potential function.
vec3s orr_potential_push(const orr_ai *ai, uint32_t agent, const orr_goal *goal, orr_surroundings *around);

// Both work on a range of the list of agents.
ORR_DECLARE_KERNEL(orr_task_kernel, orr_steering_kernel);
ORR_DECLARE_KERNEL(orr_task_kernel, orr_walking_kernel);
