// How an agent is described: the way that it moves, and what steers it.
#pragma once

#include "orrery/common.h"

// A body, by its name if there is one here, or else by its id.
typedef struct orr_body_ref {
    orr_id id;
    const char *name;
} orr_body_ref;

// A body or, when `body` is all zero, a point.
typedef struct orr_target {
    orr_body_ref body;
    double point[3];
} orr_target;

typedef enum orr_behaviour_type {
    ORR_SEEK,
    ORR_ARRIVE,
    ORR_POTENTIAL,
    ORR_BEHAVIOUR_TYPE_COUNT,
} orr_behaviour_type;

typedef struct orr_behaviour {
    orr_behaviour_type type;
    float weight;
    orr_target target;
    float k;     // potential: how hard obstacles push
    float range; // potential: the widest gap at which they push
    bool escape; // potential: find a way out of the formula's traps
} orr_behaviour;

ORR_API orr_behaviour orr_default_behaviour(orr_behaviour_type type);

typedef struct orr_steering {
    const orr_behaviour *behaviours;
    uint32_t count;
} orr_steering;

typedef enum orr_move { ORR_NO_AGENT, ORR_WALK } orr_move;

typedef struct orr_agent_def {
    orr_move move;
    float max_speed;
    float max_accel; // 0 is no limit
    orr_steering steer;
} orr_agent_def;
