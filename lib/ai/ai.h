// Agents, in three layers. Tasks hold what each agent wants, steering turns that into a wished-for velocity,
// and locomotion moves the body within its limits. Each layer reads only what the one above it wrote.
#pragma once

#include "base/heap.h"
#include "orrery/event.h"
#include "physics/physics.h"
#include "physics/query.h"

// One behaviour of an agent's list, and how far it has got.
typedef struct orr_goal {
    orr_behaviour def;    // its target is a point or an id, never a name
    uint32_t target_slot; // holds that id, unless the body is gone
    bool reported;        // `arrived` or `unreachable` has fired
} orr_goal;

typedef struct orr_agent_info {
    uint32_t body;
    uint32_t listed_at;
    orr_heap_ref goals;
    orr_move move;
    uint64_t goals_hash;
} orr_agent_info;

typedef struct orr_limits {
    float max_speed;
    float max_accel; // ORR_NO_LIMIT if there is none
    float radius;
    float unused;
} orr_limits;

#define ORR_NO_LIMIT 1e12F

typedef struct orr_wish {
    vec3s velocity; // relative to the ground
    float unused;
    vec3s ground; // the velocity of what it stands on
    float also_unused;
} orr_wish;

// A walker's velocity in the XZ plane is its own walk, plus pushes, plus the ground's.
typedef struct orr_gait {
    float walk[2], push[2];
    float given[2]; // the sum, as last given to the body. What the body has now differs by the new pushes.
    float unused[2];
} orr_gait;

#define ORR_AGENT_COLUMNS(X)                                                                                 \
    X(orr_agent_info, info)                                                                                  \
    X(orr_limits, limits)                                                                                    \
    X(orr_wish, wish)                                                                                        \
    X(orr_gait, gait)

#define ORR_AGENT_LOOKUP_COLUMNS(X) X(uint32_t, agent)

// An `arrived` or `unreachable` event.
typedef struct orr_report {
    orr_id id;
    orr_event_type type;
} orr_report;

typedef struct orr_ai {
    // State
    ORR_TABLE(ORR_AGENT_COLUMNS) agents;
    ORR_TABLE(ORR_AGENT_LOOKUP_COLUMNS) by_body;
    orr_indices list; // every agent
    orr_heap heap;
    uint32_t goal_counts[ORR_BEHAVIOUR_TYPE_COUNT];

    orr_physics *physics;
    ORR_ARRAY(orr_report) reports;            // of this tick, in id order
    ORR_ARRAY(orr_surroundings) surroundings; // one for each worker
} orr_ai;

// `ai` starts zeroed.
void orr_ai_init(orr_ai *ai, orr_physics *physics);
void orr_ai_copy(orr_ai *to, const orr_ai *from);
void orr_ai_free(orr_ai *ai);

// The phases of a tick, in order.
void orr_run_tasks(orr_ai *ai);
void orr_steer(orr_ai *ai);
void orr_locomote(orr_ai *ai);

// Makes a body an agent, changes its limits or, for ORR_NO_AGENT, makes it a plain body. Its goals stay.
void orr_set_agent(orr_ai *ai, uint32_t body, const orr_agent_def *def);
// A goal that the agent already has in the same place keeps its progress.
void orr_set_goals(orr_ai *ai, uint32_t agent, orr_goal *goals, uint32_t count);
// The steering list goes in the arena.
orr_agent_def orr_describe_agent(const orr_ai *ai, uint32_t agent, orr_arena *arena);
uint64_t orr_hash_agent(const orr_ai *ai, uint32_t agent);

// The body's agent, or 0.
static inline uint32_t orr_agent_of(const orr_ai *ai, uint32_t body) {
    return body < ai->by_body.slots.end ? ai->by_body.agent[body] : 0;
}

static inline orr_goal *orr_goals_of(const orr_ai *ai, uint32_t agent, uint32_t *count) {
    orr_heap_ref blob = ai->agents.info[agent].goals;
    *count = (uint32_t)(orr_heap_size(&ai->heap, blob) / sizeof(orr_goal));
    return orr_heap_data(&ai->heap, blob);
}
