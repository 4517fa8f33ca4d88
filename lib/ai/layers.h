// What the three layers share among themselves.
#pragma once

#include "ai/ai.h"

enum { ORR_AGENT_GRAIN = 256 };

#define ORR_PI 3.14159265F

// A setting whose zero stands for its default.
static inline float orr_or(float given, float otherwise) {
    return given > 0 ? given : otherwise;
}

static inline vec3s orr_flat(vec3s v) {
    return (vec3s){{v.x, 0, v.z}};
}

// Or zero, if it is too short to have a direction.
static inline vec3s orr_unit(vec3s v) {
    float length = glms_vec3_norm(v);
    return length > 1e-12F ? glms_vec3_divs(v, length) : (vec3s){0};
}

static inline const orr_point *orr_position_of(const orr_ai *ai, uint32_t agent) {
    return &ai->physics->bodies.position[ai->agents.info[agent].body];
}

// Its local +X axis.
static inline vec3s orr_forward_of(const orr_physics *physics, uint32_t body) {
    return orr_rotate(physics->bodies.rotation[body].quaternion, (vec3s){{1, 0, 0}});
}

// The part of a vector that an agent can move along.
static inline vec3s orr_in_plane_of(const orr_ai *ai, uint32_t agent, vec3s v) {
    return ai->agents.info[agent].move == ORR_FLY ? v : orr_flat(v);
}

// The slot of a linked body, or 0 if it is gone or there is none.
static inline uint32_t orr_follow_link(const orr_ai *ai, uint32_t agent, orr_link link) {
    if (link == ORR_LAST_NOTICED) {
        const orr_machine *machine = orr_machine_of(ai, agent);
        link = machine ? machine->progress.noticed : 0;
    }
    return link ? ai->directory.slot_of(ai->directory.user, link) : 0;
}

// Whether a span of whole ticks has reached a time, to the nearest tick.
static inline bool orr_has_lasted(const orr_ai *ai, uint32_t ticks, float seconds) {
    return ((double)ticks + 0.5) * ai->physics->settings.dt >= seconds;
}

// The fastest speed from which whole ticks of braking stop within the distance.
W_INLINE wide w_stopping_speed(wide distance, wide max_accel, float dt) {
    wide half_step = max_accel * (dt / 2), twice = 2.0F * max_accel * distance;
    return twice * w_inverse(half_step + w_sqrt(half_step * half_step + twice));
}

static inline void orr_shelve_limits(orr_ai *ai, uint32_t agent, const orr_limits *limits) {
    ORR_SHELVE(&ai->limits, &ai->agents.info[agent].limits, limits);
}

// For kernels: the rows of a batch's limits.
W_INLINE void w_limits_of(const orr_ai *ai, const uint32_t *agents, uint32_t rows[ORR_LANES]) {
    ORR_EACH_LANE(lane) rows[lane] = ai->agents.info[agents[lane]].limits;
}

// agents.c: the tuning with its defaults filled in.
float orr_turn_radius(const orr_ai *ai, uint32_t agent);
float orr_step_height(const orr_ai *ai, uint32_t agent);
// The least Y of a normal that the agent can stand on; more than 1 for a flier.
float orr_ground_cosine(const orr_ai *ai, uint32_t agent);
void orr_sort_ranking_by_id(orr_ai *ai);

// goals.c: steering lists in the heap.
orr_heap_ref orr_store_goals(orr_ai *ai, orr_steering steering);
void orr_release_goals(orr_ai *ai, orr_heap_ref *blob);
orr_steering orr_describe_goals(const orr_ai *ai, orr_heap_ref blob, orr_arena *arena);
uint64_t orr_hash_goals(const orr_ai *ai, orr_heap_ref blob);
float orr_flock_range(const orr_goal *goal);
// Makes a list the one that steers the agent. Goals that are also in the list before it keep their progress
// if `carry_on` is set, and all others begin.
void orr_pursue(orr_ai *ai, uint32_t agent, orr_heap_ref blob, bool carry_on);

// machines.c: state machines in the heap.
void orr_set_machine(orr_ai *ai, uint32_t agent, orr_task_states states, const char *state);
orr_exit *orr_exits_of(const orr_ai *ai, const orr_machine_state *state, uint32_t *count);
void orr_describe_machine(const orr_ai *ai, uint32_t agent, orr_arena *arena, orr_agent_def *def);
// The goals that should steer the agent: its own, or else its state's.
orr_heap_ref orr_chosen_goals(const orr_ai *ai, uint32_t agent);
void orr_enter_state(orr_ai *ai, uint32_t agent, uint32_t state);

// The states wait while a steering list or a driver is in charge.
static inline bool orr_is_overridden(const orr_agent_info *info) {
    return info->own_goals || info->driven;
}

// steering.c: fires `arrived` or `unreachable`, unless the goal already has.
void orr_report_goal(orr_ai *ai, uint32_t agent, const orr_goal *goal, orr_event_type type);
