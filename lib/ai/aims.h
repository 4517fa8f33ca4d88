// Steering has two halves. Each behaviour says what it aims at, one agent at a time, since that is where
// behaviours differ. A kernel then turns a batch of aims into velocities and blends them.
#pragma once

#include "ai/senses.h"

// Four rows of four floats. All zero asks for nothing.
typedef struct orr_aim {
    vec3s offset;    // to the point, from the agent
    float stand_off; // how far short of it to stop
    vec3s motion;    // of the point
    float weight;
    vec3s push;  // bends the direction, in the potential function
    float speed; // at most
    // Each is 0 or 1.
    float stops;    // it slows down so as to stop there
    float leads;    // it goes by where the point will be
    float retreats; // it goes away from the point
    float keeps_up; // it adds the point's motion to its own
} orr_aim;

// A goal's target, as its agent sees it.
typedef struct orr_mark {
    uint32_t body; // 0 for a point
    orr_point point;
    vec3s offset; // in the plane that the agent moves in
    float distance;
    float stand_off; // how near the centres can come, if it is a solid body
} orr_mark;

// What a behaviour works from.
typedef struct orr_aiming {
    orr_ai *ai;
    uint32_t agent;
    const orr_goal *goal;
    orr_mark target;
    orr_surroundings *around;
} orr_aiming;

// `aim` starts zeroed. This also moves the goal on, and fills in all of the wish but its velocity and reach.
void orr_take_aim(orr_ai *ai, uint32_t agent, const orr_goal *goal, orr_surroundings *around, orr_aim *aim);

// False if the body has been removed.
bool orr_mark_target(const orr_ai *ai, uint32_t agent, const double *point, orr_link link, orr_mark *mark);
// Makes for the target, stops there, and says so. True if it is there.
bool orr_aim_to_arrive(const orr_aiming *self, orr_aim *aim);
// Makes for a point on the way, slowing only as much as a turn there needs.
void orr_aim_past(const orr_aiming *self, vec3s offset, orr_aim *aim);
// How near a point on the way counts as reached.
float orr_passing_distance(const orr_aiming *self, float speed);

// The behaviours that have files of their own.
void orr_aim_by_potential(const orr_aiming *self, orr_aim *aim);
void orr_aim_along_route(const orr_aiming *self, orr_aim *aim);

// route.c: skips the corners that can be cut.
void orr_cut_corners(const orr_ai *ai, uint32_t agent, orr_detail *detail, const orr_mark *target);

// Those that are not coasting, or all if none avoids.
static inline uint32_t orr_steerer_count(const orr_ai *ai) {
    return ai->census.goals[ORR_AVOID] ? ai->steerers.count : orr_agent_count(ai);
}

// Works on a range of the steerers.
ORR_DECLARE_KERNEL(orr_task_kernel, orr_steering_kernel);
