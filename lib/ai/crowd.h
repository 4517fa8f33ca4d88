// The crowd: the agents that look for neighbours in this tick and those near them, sorted by place, so that
// kernels find each one's neighbours in a few runs of memory.
//
// The XZ plane is cut into strips along X, and each strip is sorted by column and then by id. So the order
// depends on the state alone, and can break ties.
#pragma once

#include "base/geometry.h"
#include "base/runner.h"

struct orr_ai;
struct orr_surroundings;

enum { ORR_NEIGHBOURS = 8, ORR_COLUMNS_IN_A_WIDTH = 4, ORR_COLUMN_BITS = 16, ORR_STRIPS_EACH_WAY = 16 };

// Bits of what is wanted of a strip.
enum { ORR_STRIP_LOOKS = 1, ORR_STRIP_IS_SEEN = 2 };

// One cache line. Neighbours read the first half, and the agent itself the second.
typedef struct orr_member {
    vec3s position; // from the crowd's corner
    float radius;
    vec3s velocity; // its own, without pushes
    float priority; // 0 if it gives way to nobody
    vec3s wish;
    float impatience;
    float outlook; // how far off its neighbours may be; 0 if it wants none
    float horizon, max_speed;
    float reach;
} orr_member;

// What a member that glances has besides. One row.
typedef struct orr_glancer {
    float seconds; // since its last glance
    float ease;
    float holding;     // the orr_finding that it goes by in company. If that is ORR_WARY, so it is when alone
    float most_change; // of its velocity in a tick
} orr_glancer;

// What decides whether two members matter to each other, in a crowd where not all do.
typedef struct orr_identity {
    float half_height;
    uint32_t body, layer, mask;
    float lift; // 1 for a flier, else 0
    uint32_t quarry, unused[2];
} orr_identity;

// What separate, align and cohere ask for, each as a share of full speed.
typedef struct orr_flock {
    struct {
        vec3s direction;
        float unused;
    } urges[3];
} orr_flock;

typedef struct orr_crowd_entry {
    uint32_t column, agent;
} orr_crowd_entry;

typedef struct orr_crowd_extent {
    vec3s low, high;
    float lowest_knees;               // what is below this, every walker steps over
    float widest, shortest, farthest; // the greatest radius, the least half height and the greatest outlook
    bool aloof;                       // some agent flies, or may pass through others
    uint64_t radius_sum_mm, outlook_sum_mm, lookers; // whole numbers, since those add up in any order
} orr_crowd_extent;

void orr_join_extents(orr_crowd_extent *all, const orr_crowd_extent *part);

// Which sixty-fourths of a strip have something in them, so that most agents need not search the physics.
typedef struct orr_clutter {
    uint64_t walls, movers;
} orr_clutter;

// It is made afresh each time that it is used, and holds nothing from one tick to the next.
typedef struct orr_crowd {
    bool flocking; // or else avoiding
    bool hunts;    // some agent has a quarry in this tick
    bool mixed;    // not every agent is in the way of every other, on one level
    orr_point corner;
    double floor_height; // no static body that stays below it is in any agent's way
    float strip_width;
    float usual_radius;    // agents that are wider are found through the physics, by their true shapes
    bool has_obstacles;    // there are such agents, or other bodies that may be in the way
    uint32_t period, turn; // the ticks between glances, and which of them this is

    // For each agent. The outlook is 0 if it does not look in this tick.
    ORR_ARRAY(float) xs, zs, outlooks;
    orr_indices cells;  // its strip, and then its column in the low bits
    orr_indices places; // among the members, or ORR_NONE

    // The agents are dealt out in shares, which are counted into strips side by side.
    orr_shares shares;
    orr_indices tallies; // for each share and strip: how many it has, and then where the next one goes
    orr_indices wanted;  // for each strip. Only those that look or are seen have members

    ORR_ARRAY(orr_member) members;
    ORR_ARRAY(orr_glancer) glancers;    // only for the members that glance
    ORR_ARRAY(orr_identity) identities; // only if it is mixed
    ORR_ARRAY(orr_crowd_entry) entries, spare_entries;
    ORR_ARRAY(orr_clutter) clutter; // for each strip, if there are obstacles
    orr_indices strip_starts;
    uint32_t columns;
    ORR_ARRAY(orr_crowd_extent) extents; // one for each worker
} orr_crowd;

void orr_crowd_free(orr_crowd *crowd);

static inline uint32_t orr_strip_count(const orr_crowd *crowd) {
    return crowd->strip_starts.count - 1;
}

// These take a distance from the corner, and give the first or last for one that is outside.
W_INLINE wmask w_strip_at(const orr_crowd *crowd, wide z) {
    return w_truncate(
        w_clamp(z * (1 / crowd->strip_width), w_all(0), w_all((float)(orr_strip_count(crowd) - 1))));
}

W_INLINE wmask w_column_at(const orr_crowd *crowd, wide x) {
    wide columns = x * (ORR_COLUMNS_IN_A_WIDTH / crowd->strip_width);
    return w_truncate(w_clamp(columns, w_all(0), w_all((float)(crowd->columns - 2))));
}

static inline uint32_t orr_strip_at(const orr_crowd *crowd, float z) {
    return w_whole_lane(w_strip_at(crowd, w_all(z)), 0);
}

static inline uint32_t orr_column_at(const orr_crowd *crowd, float x) {
    return w_whole_lane(w_column_at(crowd, w_all(x)), 0);
}

// The outlook beyond what the spotting found.
static inline float orr_extra_outlook(const orr_crowd *crowd) {
    return crowd->flocking ? 0 : crowd->usual_radius;
}

// How many strips to each side of its own an outlook reaches into.
static inline uint32_t orr_strips_within(const orr_crowd *crowd, float outlook) {
    return (uint32_t)ORR_MIN(outlook / crowd->strip_width + 1, (float)ORR_STRIPS_EACH_WAY);
}

// ranks.c: fills in the entries and the places, for the strips that are wanted.
void orr_form_ranks(struct orr_ai *ai);
void orr_run_on_strips(struct orr_ai *ai, orr_task task);

// Fills in the flocks of the agents that separate, align or cohere.
void orr_survey_flocks(struct orr_ai *ai);
// Before steering: finds which agents glance in this tick, and lists the steerers.
void orr_take_turns(struct orr_ai *ai);
// After it: corrects the wishes of those that glance.
void orr_avoid(struct orr_ai *ai);

// barriers.c: the walls and bodies that most constrain an agent. A velocity v keeps clear of one if
// dot(v, normal) >= least. Gives how many it stored, and whether anything at all may be near.
enum { ORR_BARRIERS = 4 };

typedef struct orr_barrier {
    vec3s normal;
    float least;
} orr_barrier;

// First, once the trees are up to date.
void orr_map_clutter(struct orr_ai *ai);
uint32_t orr_find_barriers(const struct orr_ai *ai, uint32_t place, struct orr_surroundings *around,
                           orr_barrier barriers[ORR_BARRIERS], bool *near);

// The first works on a range of the agents, less one; the second on a range of shares; the others on strips.
ORR_DECLARE_KERNEL(orr_task_kernel, orr_spotting_kernel);
ORR_DECLARE_KERNEL(orr_task_kernel, orr_entries_kernel);
ORR_DECLARE_KERNEL(orr_task_kernel, orr_flocking_kernel);
ORR_DECLARE_KERNEL(orr_task_kernel, orr_avoidance_kernel);
