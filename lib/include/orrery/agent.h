// How an agent is described: the way that it moves, what steers it, and its states. docs/ai.md is the guide.
//
// Each field is the scene key of the same name. A number that is marked "or 0" takes its default from zero.
#pragma once

#include "orrery/common.h"

#define ORR_MAX_WAYPOINTS 4096 // points of one path, or moves of one pattern
#define ORR_MAX_STATES 64      // of one agent
#define ORR_MAX_TRANSITIONS 8  // out of one state
#define ORR_MAX_MAP_CELLS 2048 // along each side of a map

// A body, by its name if there is one here, or else by its id.
typedef struct orr_body_ref {
    orr_id id;
    const char *name;
} orr_body_ref;

// The body that the agent's states last noticed; or else a body; or, when `body` is all zero, a point.
typedef struct orr_target {
    orr_body_ref body;
    double point[3];
    bool noticed;
} orr_target;

typedef enum orr_behaviour_type {
    ORR_SEEK,
    ORR_ARRIVE,
    ORR_POTENTIAL,
    ORR_FLEE,
    ORR_CHASE,
    ORR_EVADE,
    ORR_PATTERN,
    ORR_WANDER,
    ORR_FOLLOW_PATH,
    ORR_GO_TO,
    ORR_SEPARATE,
    ORR_ALIGN,
    ORR_COHERE,
    ORR_FOLLOW,
    ORR_INTERPOSE,
    ORR_HIDE,
    ORR_FACE,
    ORR_VELOCITY,
    ORR_JUMP,
    ORR_AVOID,
    ORR_BEHAVIOUR_TYPE_COUNT,
} orr_behaviour_type;

// The types that read `target`, as the bits 1 << type.
enum {
    ORR_TARGETED_BEHAVIOURS = 1 << ORR_SEEK | 1 << ORR_ARRIVE | 1 << ORR_POTENTIAL | 1 << ORR_FLEE |
                              1 << ORR_CHASE | 1 << ORR_EVADE | 1 << ORR_GO_TO | 1 << ORR_FOLLOW |
                              1 << ORR_INTERPOSE | 1 << ORR_HIDE | 1 << ORR_FACE,
};

typedef struct orr_waypoints {
    const double (*points)[3];
    uint32_t count;
} orr_waypoints;

typedef struct orr_pattern_move {
    float velocity[3];
    float seconds;
} orr_pattern_move;

typedef struct orr_pattern {
    const orr_pattern_move *moves;
    uint32_t count;
} orr_pattern;

// Start from orr_default_behaviour(). Only the fields of its type are read.
typedef struct orr_behaviour {
    orr_behaviour_type type;
    float weight;
    orr_target target;
    float speed;        // or 0: the fastest that this behaviour asks for
    float range;        // or 0: flee, evade, potential, separate, align, cohere, hide
    float k;            // potential: how hard obstacles push
    bool escape;        // potential: find a way out of the formula's traps
    bool loop;          // follow_path
    float turn_rate;    // wander
    float horizon;      // avoid: how many seconds it looks ahead
    float priority;     // avoid: of two agents, the one with more gives way less
    float offset[3];    // follow: in the target's frame
    float velocity[3];  // velocity
    orr_target other;   // interpose
    orr_waypoints path; // follow_path
    orr_pattern moves;  // pattern
} orr_behaviour;

ORR_API orr_behaviour orr_default_behaviour(orr_behaviour_type type);

typedef struct orr_steering {
    const orr_behaviour *behaviours;
    uint32_t count;
} orr_steering;

typedef enum orr_condition {
    ORR_ON_TIMER,
    ORR_ON_NEAR,
    ORR_ON_FAR,
    ORR_ON_SIGHT,
    ORR_ON_NO_SIGHT,
    ORR_ON_CONTACT,
    ORR_ON_ARRIVED,
    ORR_ON_UNREACHABLE,
    ORR_CONDITION_COUNT,
} orr_condition;

typedef struct orr_transition {
    orr_condition on;
    const char *to;   // the name of a state
    float seconds;    // for which the condition must hold
    const char *kind; // near, far, sight, no_sight, contact
    float range;      // near, far, sight, no_sight
    float cone;       // or 0: the whole angle of sight
} orr_transition;

typedef struct orr_transitions {
    const orr_transition *transitions;
    uint32_t count;
} orr_transitions;

typedef struct orr_task_state {
    const char *name;
    orr_steering steer;
    orr_transitions transitions;
} orr_task_state;

typedef struct orr_task_states {
    const orr_task_state *states;
    uint32_t count;
} orr_task_states;

typedef enum orr_move { ORR_NO_AGENT, ORR_WALK, ORR_FLY, ORR_CAR } orr_move;
typedef enum orr_blend { ORR_BY_WEIGHT, ORR_BY_PRIORITY } orr_blend;

typedef struct orr_agent_def {
    orr_move move;
    float max_speed;
    float max_accel; // or 0
    orr_steering steer;
    orr_blend blend;
    float turn_rate;                          // or 0: walk, fly
    float max_slope, step_height, jump_speed; // or 0: walk
    float max_brake, turn_radius;             // or 0: car
    orr_task_states states;
    const char *state; // the one to be in, or NULL for the first
} orr_agent_def;

// What can be read back about an agent. All zero for a body that is none.
typedef struct orr_agent_state {
    orr_move move;
    bool grounded;     // walk, car
    float heading;     // atan2(z, x) of its local +X axis
    float controls[3]; // car: steer, throttle and brake in the last tick
    const char *state; // or NULL
} orr_agent_state;

// Cells of 1 m on the XZ plane. The cell in column c and row r covers x from c to c + 1, z from r to r + 1.
typedef struct orr_map_def {
    uint32_t width, height;
    const bool *blocked; // row by row
} orr_map_def;
