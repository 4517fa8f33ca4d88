// The three ways of moving.
#pragma once

#include "ai/senses.h"

// The most that locomotion gives a body for one tick: more than its own motion, a push and a platform can add
// up to at the speed limit. The rim of a spinning giant is far faster.
#define ORR_FASTEST_GAIT (4 * (float)ORR_MAX_SPEED)

// Leaves of the body's pull only what presses it onto the ground, so that it does not slide down a slope.
// The pull is whole again from the start of the next locomotion.
void orr_press_onto(orr_physics *physics, uint32_t body, vec3s normal);

// Sets walkers' and fliers' velocities and turns them. It works on a range of the agents, less one.
ORR_DECLARE_KERNEL(orr_task_kernel, orr_walking_kernel);

// treading.c: a walker's height, after the kernel has set its velocity in the XZ plane.
bool orr_may_need_to_look(const orr_ai *ai, uint32_t agent, orr_footing footing);
void orr_tread(orr_ai *ai, uint32_t agent, orr_footing footing);

// driver.c: from a car's wish to its controls. car.c: from those to its body's velocity.
void orr_set_controls(orr_ai *ai, uint32_t agent, float speed);
void orr_move_car(orr_ai *ai, uint32_t agent, orr_footing footing);
float orr_max_brake(const orr_ai *ai, uint32_t agent);
