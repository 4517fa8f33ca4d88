// Sorting the agents into a crowd, and running the kernels that need one.
#include "ai/layers.h"

enum { CROWD_GRAIN = 2048, MOST_COLUMNS = UINT16_MAX, AGENTS_IN_A_TASK = 512, PREFETCH_AHEAD = 12 };

// An agent looks as far as it walks in this share of its horizon.
static const float outlook_share = 2.0F / 3;
// One that is where it wants to be gives way more readily.
static const float settled_priority = 0.3F, radii_to_settle_in = 4;

void orr_crowd_free(orr_crowd *crowd) {
    void *arrays[] = {crowd->members.items,       crowd->identities.items,   crowd->entries.items,
                      crowd->spare_entries.items, crowd->strip_starts.items, crowd->column_starts.items,
                      crowd->places.items,        crowd->extents.items,      crowd->clutter.items};
    for (size_t i = 0; i < ORR_COUNT_OF(arrays); i++) orr_free(arrays[i]);
}

static float outlook_of(const orr_crowd *crowd, const orr_limits *limits, float their_radius) {
    if (crowd->flocking) return limits->flock_range;
    float walk = outlook_share * limits->max_speed * limits->horizon;
    return limits->horizon > 0 ? limits->radius + their_radius + walk : 0;
}

static void measure_some(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    const orr_ai *ai = context;
    orr_crowd_extent extent = ai->crowd.extents.items[worker];
    for (uint32_t at = begin; at < end; at++) {
        const orr_point *position = orr_position_of(ai, ai->list.items[at]);
        const orr_limits *limits = &ai->agents.limits[ai->list.items[at]];
        double xyz[] = {position->x, position->y, position->z};
        W_UNROLL for (int axis = 0; axis < 3; axis++) {
            extent.low[axis] = ORR_MIN(extent.low[axis], xyz[axis]);
            extent.high[axis] = ORR_MAX(extent.high[axis], xyz[axis]);
        }
        float outlook = outlook_of(&ai->crowd, limits, limits->radius);
        extent.radius_sum_mm += (uint64_t)(int64_t)(1000 * limits->radius) + 1;
        extent.outlook_sum_mm += (uint64_t)(int64_t)(1000 * outlook);
        extent.lookers += outlook > 0;
        extent.widest = w_max(extent.widest, limits->radius);
        extent.shortest = w_min(extent.shortest, limits->half_height);
        extent.aloof |= limits->aloof;
        if (!ai->census.static_bodies) continue;
        double knees = position->y - limits->half_height + orr_step_height(ai, ai->list.items[at]);
        extent.lowest_knees = ORR_MIN(extent.lowest_knees, knees);
    }
    ai->crowd.extents.items[worker] = extent;
}

static orr_crowd_extent measure(orr_ai *ai) {
    const orr_host *host = ai->physics->host;
    orr_crowd_extent all = {.low = {ORR_FAR, ORR_FAR, ORR_FAR},
                            .high = {-ORR_FAR, -ORR_FAR, -ORR_FAR},
                            .lowest_knees = ORR_FAR,
                            .shortest = ORR_FAR};
    ORR_RESIZE(&ai->crowd.extents, host->workers);
    for (uint32_t i = 0; i < host->workers; i++) ai->crowd.extents.items[i] = all;
    orr_run(host, measure_some, ai, ai->list.count, CROWD_GRAIN);
    for (uint32_t i = 0; i < host->workers; i++) {
        const orr_crowd_extent *part = &ai->crowd.extents.items[i];
        for (int axis = 0; axis < 3; axis++) {
            all.low[axis] = ORR_MIN(all.low[axis], part->low[axis]);
            all.high[axis] = ORR_MAX(all.high[axis], part->high[axis]);
        }
        all.radius_sum_mm += part->radius_sum_mm;
        all.outlook_sum_mm += part->outlook_sum_mm;
        all.lookers += part->lookers;
        all.widest = w_max(all.widest, part->widest);
        all.shortest = w_min(all.shortest, part->shortest);
        all.aloof |= part->aloof;
        all.lowest_knees = ORR_MIN(all.lowest_knees, part->lowest_knees);
    }
    return all;
}

static void clear_counts(orr_indices *counts, double span, float width) {
    counts->count = 0;
    ORR_RESIZE(counts, (size_t)(span / width) + 3);
    memset(counts->items, 0, counts->count * sizeof *counts->items);
}

// Strips are a little wider than the mean outlook, so that most agents look only into the two beside theirs.
static void lay_out(orr_ai *ai) {
    orr_crowd *crowd = &ai->crowd;
    orr_crowd_extent all = measure(ai);
    double length = all.high[0] - all.low[0], breadth = all.high[2] - all.low[2];
    double outlook = (double)all.outlook_sum_mm / 1000 / (double)ORR_MAX(all.lookers, 1) + 0.01;
    // A thin crowd gets wider strips, which keeps the cost of empty ones below that of the agents.
    double columns = ORR_MIN(MOST_COLUMNS - 2.0, 8.0 * ai->list.count);
    crowd->strip_width = (float)ORR_MAX(outlook, ORR_MAX(ORR_COLUMNS_IN_A_WIDTH * length, breadth) / columns);
    crowd->corner = orr_point_at(all.low);
    crowd->usual_radius = w_min(all.widest, (float)((double)all.radius_sum_mm / 500 / ai->list.count));
    crowd->mixed =
        !crowd->flocking && (all.aloof || crowd->hunts || all.high[1] - all.low[1] >= all.shortest);
    uint32_t others = orr_slots_used(&ai->physics->bodies.slots) - ai->list.count;
    bool has_movers = all.widest > crowd->usual_radius || others > ai->census.static_bodies;
    crowd->floor_height = all.aloof ? -DBL_MAX : all.lowest_knees;
    bool has_walls = ai->census.static_bodies && ai->census.highest_static > crowd->floor_height;
    crowd->has_obstacles = has_movers || has_walls;
    clear_counts(&crowd->column_starts, length, crowd->strip_width / ORR_COLUMNS_IN_A_WIDTH);
    clear_counts(&crowd->strip_starts, breadth, crowd->strip_width);
}

static void make_entries(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    (void)worker;
    const orr_ai *ai = context;
    const orr_crowd *crowd = &ai->crowd;
    for (uint32_t at = begin; at < end; at++) {
        vec3s position = orr_between(&crowd->corner, orr_position_of(ai, ai->list.items[at]));
        crowd->entries.items[at] = (orr_crowd_entry){(uint16_t)orr_column_at(crowd, position.x),
                                                     (uint16_t)orr_strip_at(crowd, position.z), at};
    }
}

// From how many each has to where each starts.
static void add_up(const orr_indices *counts) {
    for (uint32_t i = 0, sum = 0; i < counts->count; i++) {
        uint32_t count = counts->items[i];
        counts->items[i] = sum;
        sum += count;
    }
}

// By counting: first into columns, then into strips. A strip's count is kept one place on, where filling the
// strip moves it on to be the next one's start.
static void sort_entries(const orr_crowd *crowd, uint32_t count) {
    orr_crowd_entry *entries = crowd->entries.items, *spare = crowd->spare_entries.items;
    uint32_t *columns = crowd->column_starts.items, *strips = crowd->strip_starts.items + 1;
    for (uint32_t i = 0; i < count; i++) columns[entries[i].column]++, strips[entries[i].strip]++;
    add_up(&crowd->column_starts);
    add_up(&crowd->strip_starts);
    for (uint32_t i = 0; i < count; i++) spare[columns[entries[i].column]++] = entries[i];
    for (uint32_t i = 0; i < count; i++) {
        uint32_t place = strips[spare[i].strip]++;
        entries[place] = spare[i];
        crowd->places.items[spare[i].listed_at] = place;
    }
}

// Field by field: a struct made on the stack and then copied stalls on reading what was just written.
static void enrol(const orr_ai *ai, uint32_t agent, orr_member *member) {
    const orr_physics *physics = ai->physics;
    const orr_agent_info *info = &ai->agents.info[agent];
    const orr_limits *limits = &ai->agents.limits[agent];
    const orr_wish *wish = &ai->wishes.items[ai->crowd.flocking ? 0 : agent];
    float unsettled = w_min(settled_priority + wish->reach / (radii_to_settle_in * limits->radius), 1);
    member->position = orr_between(&ai->crowd.corner, &physics->bodies.position[info->body]);
    member->radius = limits->radius;
    member->velocity = ai->agents.movement[agent].gait.walk;
    if (info->move == ORR_CAR) member->velocity = orr_flat(physics->bodies.velocity[info->body].linear);
    member->priority = limits->priority * unsettled;
    member->wish = wish->velocity;
    member->impatience = info->impatience;
    member->outlook = outlook_of(&ai->crowd, limits, ai->crowd.usual_radius);
    member->horizon = limits->horizon;
    member->max_speed = limits->max_speed;
    member->reach = wish->reach;
}

static orr_identity identity_of(const orr_ai *ai, uint32_t agent) {
    const orr_agent_info *info = &ai->agents.info[agent];
    const orr_traits *traits = &ai->physics->bodies.traits[info->body];
    return (orr_identity){ai->agents.limits[agent].half_height, info->body,
                          traits->trigger ? 0 : traits->layer,  traits->mask,
                          .lift = info->move == ORR_FLY,        .quarry = ai->wishes.items[agent].quarry};
}

// Agents are read in their own order and written in the crowd's, so only the writes jump about.
static void enrol_some(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    (void)worker;
    const orr_ai *ai = context;
    const orr_crowd *crowd = &ai->crowd;
    const uint32_t *places = crowd->places.items;
    for (uint32_t at = begin; at < end; at++) {
        __builtin_prefetch(&crowd->members.items[places[ORR_MIN(at + PREFETCH_AHEAD, end - 1)]], 1);
        enrol(ai, ai->list.items[at], &crowd->members.items[places[at]]);
        if (crowd->mixed) crowd->identities.items[places[at]] = identity_of(ai, ai->list.items[at]);
    }
}

static void gather(orr_ai *ai, bool flocking) {
    const orr_host *host = ai->physics->host;
    orr_crowd *crowd = &ai->crowd;
    uint32_t count = ai->list.count;
    crowd->flocking = flocking;
    ORR_RESERVE(&crowd->members, count);
    ORR_RESERVE(&crowd->identities, count);
    ORR_RESERVE(&crowd->entries, count);
    ORR_RESERVE(&crowd->spare_entries, count);
    ORR_RESERVE(&crowd->places, count);
    lay_out(ai);
    orr_run(host, make_entries, ai, count, CROWD_GRAIN);
    sort_entries(crowd, count);
    orr_run(host, enrol_some, ai, count, CROWD_GRAIN);
}

static void run_on_strips(orr_ai *ai, orr_task kernel) {
    uint32_t strips = orr_strip_count(&ai->crowd);
    orr_run(ai->physics->host, kernel, ai, strips, AGENTS_IN_A_TASK * strips / ai->list.count + 1);
}

void orr_survey_flocks(orr_ai *ai) {
    ORR_RESERVE(&ai->flocks, ai->agents.slots.end);
    gather(ai, true);
    run_on_strips(ai, ORR_AT_LEVEL(ai->physics->host->simd, orr_flocking_kernel));
}

static void take_corrections(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    (void)worker;
    const orr_ai *ai = context;
    const orr_member *members = ai->crowd.members.items;
    const uint32_t *places = ai->crowd.places.items;
    for (uint32_t at = begin; at < end; at++) {
        __builtin_prefetch(&members[places[ORR_MIN(at + 2 * PREFETCH_AHEAD, end - 1)]]);
        ai->wishes.items[ai->list.items[at]].velocity = members[places[at]].wish;
        ai->agents.info[ai->list.items[at]].impatience = members[places[at]].impatience;
    }
}

void orr_avoid(orr_ai *ai) {
    gather(ai, false);
    if (ai->crowd.has_obstacles) {
        orr_refresh_trees(ai->physics);
        orr_map_clutter(ai);
    }
    run_on_strips(ai, ORR_AT_LEVEL(ai->physics->host->simd, orr_avoidance_kernel));
    orr_run(ai->physics->host, take_corrections, ai, ai->list.count, CROWD_GRAIN);
}
