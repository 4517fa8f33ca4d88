// Where the AI keeps everything. Read this first: the other files here are passes over these arrays.
//
// As in the physics, no result depends on which slot an object has. The agents' slots have no gaps: when one
// goes, the last takes its place.
#pragma once

#include "ai/crowd.h"
#include "ai/planner.h"
#include "base/arrangement.h"
#include "base/heap.h"
#include "orrery/event.h"
#include "physics/physics.h"
#include "physics/query.h"

#define ORR_BIT(index) (1U << (unsigned)(index))

// Goals

// The id of a body, which may have been removed since; or 0 for none; or this, for whatever the agent's
// states last noticed.
typedef orr_id orr_link;
#define ORR_LAST_NOTICED UINT64_MAX

// One behaviour of a list, with the settings that the common ones need. A crowd's goals are only these.
typedef struct orr_goal {
    union {
        double point[3];
        orr_link link;
    } target;
    bool is_linked; // the target is a body, and not a point
    uint8_t type;   // an orr_behaviour_type
    float weight;
    union {
        struct {
            float speed, range;
        };
        struct {
            float horizon, priority; // avoid, which has neither of those
        };
    };
    orr_heap_ref detail; // an orr_detail, for the types in ORR_DETAILED
} orr_goal;

enum {
    ORR_DETAILED = ORR_BIT(ORR_POTENTIAL) | ORR_BIT(ORR_PATTERN) | ORR_BIT(ORR_WANDER) |
                   ORR_BIT(ORR_FOLLOW_PATH) | ORR_BIT(ORR_GO_TO) | ORR_BIT(ORR_FOLLOW) |
                   ORR_BIT(ORR_INTERPOSE) | ORR_BIT(ORR_VELOCITY),
    ORR_FLOCKING = ORR_BIT(ORR_SEPARATE) | ORR_BIT(ORR_ALIGN) | ORR_BIT(ORR_COHERE),
};

// Where `go_to` takes its next corner from.
typedef enum orr_leg { ORR_NOT_BEGUN, ORR_STANDING, ORR_BY_ROUTE, ORR_BY_FIELD, ORR_LAST_LEG } orr_leg;

// How far a behaviour has got. All zero is its start. It has no padding, since it is hashed as it is.
typedef struct orr_goal_progress {
    double place[3]; // potential: where it met the obstacle. go_to: where the target was when it planned
    float facing[3]; // wander: its direction. potential: away from the obstacle
    float corner[2]; // go_to: the X and Z that it heads for
    float nearest;   // potential: the least distance from the target so far
    float side;      // potential: 1 or -1, the way that it goes round; 0 while it is not trapped
    float turned;    // potential: radians since it met the obstacle
    uint32_t step;   // the move of a pattern, the point of a path, or the next corner of a route
    uint32_t ticks;  // pattern: in this move. potential, go_to: without headway
    uint32_t leg;    // go_to: an orr_leg
    uint32_t field;  // go_to: the serial number of its flow field
    uint32_t waits;  // go_to: 1 if it wants a plan
    uint32_t unused;
} orr_goal_progress;

typedef struct orr_detail {
    orr_behaviour def; // with no pointers
    orr_link other;
    orr_heap_ref list; // a path's points, a pattern's moves, or the corners of a route
    orr_goal_progress progress;
} orr_detail;

// States

typedef struct orr_exit {
    orr_transition def; // with no pointers
    orr_heap_ref kind;
    uint32_t to;
} orr_exit;

typedef struct orr_machine_state {
    orr_heap_ref name, goals, exits;
} orr_machine_state;

typedef struct orr_machine_progress {
    orr_id noticed;
    uint32_t held_ticks[ORR_MAX_TRANSITIONS]; // for which each way out has had its condition
} orr_machine_progress;

typedef struct orr_machine {
    uint64_t hash; // of the definition
    orr_machine_progress progress;
    uint32_t current, count;
    orr_machine_state states[];
} orr_machine;

// Agents

typedef struct orr_agent_info {
    uint64_t goals_hash;
    uint32_t body;
    uint32_t limits;    // its row on their shelf
    orr_heap_ref goals; // those that steer it now: its own, or else its state's
    orr_heap_ref own_goals, machine;
    uint32_t uses;                 // a bit for the type of each goal
    uint16_t arrived, unreachable; // a bit for each goal that has said so; a jump arrives by taking off
    uint8_t move, blend;
    bool grounded;
    bool driven; // by `drive` commands
} orr_agent_info;

// The numbers of a definition that have defaults, as they were given.
#define ORR_TUNING(X)                                                                                        \
    X(max_accel) X(turn_rate) X(max_slope) X(step_height) X(jump_speed) X(max_brake) X(turn_radius)
#define ORR_TUNING_FIELD(name) float name;

typedef struct orr_tuning {
    ORR_TUNING(ORR_TUNING_FIELD)
    float ground_cosine; // of the steepest slope
} orr_tuning;

// What every tick needs, worked out from the tuning, the shape and the goals. Like agents share one.
typedef struct orr_limits {
    float max_speed;
    float max_accel; // ORR_NO_LIMIT if there is none
    float radius, turn_rate;
    float half_height;       // from its centre down to its feet
    float horizon, priority; // of its `avoid`; the horizon is 0 if it has none
    float aloof;             // 1 if it flies, or its layers may let it through other agents
    float flock_range;       // the widest that its goals have
    orr_tuning tuning;
} orr_limits;

#define ORR_NO_LIMIT 1e12F

// What an agent that avoids does until it next glances at its neighbours. See glances.h.
typedef enum orr_finding {
    ORR_WARY,     // it glances in every tick; and so is any agent, in the tick of its glance
    ORR_ALONE,    // it goes as it wishes
    ORR_HOLDING,  // it keeps its velocity
    ORR_COASTING, // the same, and its goals lose nothing by not being steered meanwhile
} orr_finding;

// One row.
typedef struct orr_glance {
    float impatience; // 0 to 1: how much it has lately been held up
    float ease;       // the share of its priority that it gives up, for being near its goal
    float age;        // in ticks
    float finding;    // an orr_finding
} orr_glance;

// What steering hands to locomotion. An agent that is coasting has none.
typedef struct orr_wish {
    vec3s velocity;  // relative to the ground
    float reach;     // how far off the point is that it heads for
    float facing[2]; // X and Z; zero to face the way that it goes
    uint32_t quarry; // the body that it means to reach, and so does not avoid
    bool jumps;
} orr_wish;

// A walker's or flier's velocity is its own walk, plus pushes, plus the velocity of what carries it.
typedef struct orr_gait {
    vec3s walk;
    float carry_x;
    vec3s push;
    float carry_z;
    vec3s given; // the sum, as last given to the body. What the body has now differs by the new pushes.
    float unused;
} orr_gait;

typedef struct orr_car {
    float controls[3];
    float stuck_seconds;   // for which it has tried to move and could not
    float freeing_seconds; // left of pulling away from what stopped it; negative if that is backwards
} orr_car;

typedef union orr_movement {
    orr_gait gait;
    orr_car car;
} orr_movement;

#define ORR_AGENT_COLUMNS(X)                                                                                 \
    X(orr_id, id) /* its body's */                                                                           \
    X(orr_agent_info, info)                                                                                  \
    X(orr_glance, glance)                                                                                    \
    X(orr_movement, movement)

#define ORR_AGENT_LOOKUP_COLUMNS(X) X(uint32_t, agent)

// The whole

// An `arrived` or `unreachable` event.
typedef struct orr_report {
    orr_id id;
    orr_event_type type;
} orr_report;

// What the owner knows of bodies and the physics does not.
typedef struct orr_directory {
    const void *user;
    uint32_t (*slot_of)(const void *user, orr_id id);        // 0 if there is none
    const char *(*kind_of)(const void *user, uint32_t slot); // or NULL
} orr_directory;

typedef struct orr_census {
    uint32_t goals[ORR_BEHAVIOUR_TYPE_COUNT]; // that steer now
    uint32_t machines, static_bodies;
    double highest_static; // no static body reaches above this, level planes aside
} orr_census;

typedef struct orr_ai {
    // State
    ORR_TABLE(ORR_AGENT_COLUMNS) agents;
    ORR_TABLE(ORR_AGENT_LOOKUP_COLUMNS) by_body;
    ORR_SHELF(orr_limits) limits;
    orr_heap heap;
    orr_census census;
    orr_planner planner;

    // Lent by the owner
    orr_physics *physics;
    orr_directory directory;

    // Of this tick only
    uint64_t tick, seed;
    ORR_ARRAY(orr_report) reports;            // in id order
    orr_indices steerers;                     // the agents that are not coasting, if any avoid
    ORR_ARRAY(orr_wish) wishes;               // by agent
    ORR_ARRAY(orr_flock) flocks;              // by agent, but only of those that flock
    orr_indices standers;                     // the agents that touch something, or may
    ORR_ARRAY(orr_footing) footings;          // what each of those stood on in the last tick
    ORR_ARRAY(orr_surroundings) surroundings; // one for each worker
    ORR_ARRAY(struct orr_ranked_agent) ranking;
    orr_crowd crowd;
} orr_ai;

// An agent in a list that is sorted by id, with whatever that list says of it.
typedef struct orr_ranked_agent {
    orr_id id;
    uint32_t agent, note;
} orr_ranked_agent;

// They are 1 to this.
static inline uint32_t orr_agent_count(const orr_ai *ai) {
    return ai->agents.slots.end - 1;
}

// They hold until an agent is next added, changed or given other goals.
static inline const orr_limits *orr_limits_of(const orr_ai *ai, uint32_t agent) {
    return &ai->limits.rows[ai->agents.info[agent].limits];
}

// The body's agent, or 0.
static inline uint32_t orr_agent_of(const orr_ai *ai, uint32_t body) {
    return body < ai->by_body.slots.end ? ai->by_body.agent[body] : 0;
}

static inline orr_id orr_id_of_agent(const orr_ai *ai, uint32_t agent) {
    return ai->agents.id[agent];
}

static inline uint32_t orr_agent_in_crowd(const orr_ai *ai, uint32_t place) {
    return ai->crowd.entries.items[place].agent;
}

// What the agent goes by in this tick, once it has been steered.
static inline float orr_stance(const orr_ai *ai, uint32_t agent) {
    return ai->agents.glance[agent].age > 0 ? ai->agents.glance[agent].finding : ORR_WARY;
}

// Pointers into the heap hold until something is next stored in it.
static inline orr_goal *orr_goals_in(const orr_ai *ai, orr_heap_ref blob, uint32_t *count) {
    *count = (uint32_t)(orr_heap_size(&ai->heap, blob) / sizeof(orr_goal));
    return orr_heap_data(&ai->heap, blob);
}

static inline orr_goal *orr_goals_of(const orr_ai *ai, uint32_t agent, uint32_t *count) {
    return orr_goals_in(ai, ai->agents.info[agent].goals, count);
}

static inline orr_link orr_link_of(const orr_goal *goal) {
    return goal->is_linked ? goal->target.link : 0;
}

// The origin, for a goal whose target is a body.
static inline const double *orr_point_of(const orr_goal *goal) {
    static const double origin[3];
    return goal->is_linked ? origin : goal->target.point;
}

// For a goal that has one.
static inline orr_detail *orr_detail_of(const orr_ai *ai, const orr_goal *goal) {
    return (orr_detail *)&ai->heap.words.items[goal->detail];
}

// For a detail whose list is not empty.
static inline const void *orr_list_of(const orr_ai *ai, const orr_detail *detail) {
    return &ai->heap.words.items[detail->list];
}

// Or NULL.
static inline orr_machine *orr_machine_of(const orr_ai *ai, uint32_t agent) {
    return orr_heap_data(&ai->heap, ai->agents.info[agent].machine);
}
