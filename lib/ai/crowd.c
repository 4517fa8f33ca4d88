// Laying out a crowd, enrolling its members, and running the kernels that need one.
#include "ai/glances.h"
#include "base/filter.h"

enum { CROWD_GRAIN = 2048, MOST_COLUMNS = INT16_MAX, MOST_LANES = 16, AGENTS_AHEAD = 12 };

// One that is where it wants to be gives way more readily.
static const float most_ease = 0.7F, radii_to_settle_in = 4;

void orr_crowd_free(orr_crowd *crowd) {
    void *arrays[] = {
        crowd->members.items,      crowd->identities.items, crowd->entries.items, crowd->spare_entries.items,
        crowd->strip_starts.items, crowd->tallies.items,    crowd->places.items,  crowd->extents.items,
        crowd->clutter.items,      crowd->xs.items,         crowd->zs.items,      crowd->outlooks.items,
        crowd->cells.items,        crowd->wanted.items,     crowd->glancers.items};
    for (size_t i = 0; i < ORR_COUNT_OF(arrays); i++) orr_free(arrays[i]);
}

void orr_join_extents(orr_crowd_extent *all, const orr_crowd_extent *part) {
    all->low = glms_vec3_minv(all->low, part->low);
    all->high = glms_vec3_maxv(all->high, part->high);
    all->lowest_knees = w_min(all->lowest_knees, part->lowest_knees);
    all->widest = w_max(all->widest, part->widest);
    all->shortest = w_min(all->shortest, part->shortest);
    all->farthest = w_max(all->farthest, part->farthest);
    all->aloof |= part->aloof;
    all->radius_sum_mm += part->radius_sum_mm;
    all->outlook_sum_mm += part->outlook_sum_mm;
    all->lookers += part->lookers;
}

// Leaves the extent of them all as the first.
static void spot(orr_ai *ai, bool flocking) {
    const orr_host *host = ai->physics->host;
    orr_crowd *crowd = &ai->crowd;
    crowd->flocking = flocking;
    orr_begin_picking(&ai->steerers, orr_agent_count(ai));
    ORR_RESERVE(&crowd->xs, orr_agent_count(ai) + 1 + MOST_LANES);
    ORR_RESERVE(&crowd->zs, orr_agent_count(ai) + 1 + MOST_LANES);
    ORR_RESERVE(&crowd->outlooks, orr_agent_count(ai) + 1 + MOST_LANES);
    ORR_RESIZE(&crowd->extents, host->workers);
    orr_crowd_extent *extents = crowd->extents.items;
    for (uint32_t i = 0; i < host->workers; i++)
        extents[i] = (orr_crowd_extent){glms_vec3_fill(ORR_FAR), glms_vec3_fill(-ORR_FAR),
                                        .lowest_knees = ORR_FAR, .shortest = ORR_FAR};
    ORR_RUN_KERNEL(host, orr_spotting_kernel, ai, orr_agent_count(ai), CROWD_GRAIN);
    orr_end_picking(&ai->steerers);
    for (uint32_t i = 1; i < host->workers; i++) orr_join_extents(extents, &extents[i]);
}

static void clear_counts(orr_indices *counts, double span, float width) {
    counts->count = 0;
    ORR_RESIZE(counts, (size_t)(span / width) + 3);
    memset(counts->items, 0, counts->count * sizeof *counts->items);
}

// Strips are a little wider than the mean outlook, so that most agents look only into the two beside theirs.
static void lay_out(orr_ai *ai) {
    orr_crowd *crowd = &ai->crowd;
    orr_crowd_extent all = crowd->extents.items[0];
    double length = all.high.x - all.low.x, breadth = all.high.z - all.low.z;
    double outlook = (double)all.outlook_sum_mm / 1000 / (double)ORR_MAX(all.lookers, 1) + 0.01;
    // A thin crowd gets wider strips, which keeps the cost of empty ones below that of the agents.
    double columns = ORR_MIN(MOST_COLUMNS - 2.0, 8.0 * orr_agent_count(ai));
    crowd->strip_width = (float)ORR_MAX(outlook, ORR_MAX(ORR_COLUMNS_IN_A_WIDTH * length, breadth) / columns);
    crowd->corner =
        (orr_point){all.low.x + 0.0F, all.low.y + 0.0F, all.low.z + 0.0F}; // a least zero has either sign
    crowd->usual_radius = w_min(all.widest, (float)((double)all.radius_sum_mm / 500 / orr_agent_count(ai)));
    crowd->mixed = !crowd->flocking && (all.aloof || crowd->hunts || all.high.y - all.low.y >= all.shortest);
    uint32_t others = orr_slots_used(&ai->physics->bodies.slots) - orr_agent_count(ai);
    bool has_movers = all.widest > crowd->usual_radius || others > ai->census.static_bodies;
    crowd->floor_height = all.aloof ? -DBL_MAX : all.lowest_knees;
    bool has_walls = ai->census.static_bodies && ai->census.highest_static > crowd->floor_height;
    crowd->has_obstacles = has_movers || has_walls;
    crowd->columns = (uint32_t)(length / (crowd->strip_width / ORR_COLUMNS_IN_A_WIDTH)) + 3;
    clear_counts(&crowd->strip_starts, breadth, crowd->strip_width);
    clear_counts(&crowd->wanted, breadth, crowd->strip_width);
}

static void enrol_glancer(const orr_ai *ai, uint32_t agent, uint32_t place) {
    const orr_limits *limits = orr_limits_of(ai, agent);
    const orr_wish *wish = &ai->wishes.items[agent];
    orr_glance *glance = &ai->agents.glance[agent];
    orr_member *member = &ai->crowd.members.items[place];
    glance->ease = w_positive(most_ease - wish->reach / (radii_to_settle_in * limits->radius));
    member->wish = wish->velocity;
    member->impatience = glance->impatience;
    member->horizon = limits->horizon;
    member->max_speed = limits->max_speed;
    member->reach = wish->reach;
    float dt = ai->physics->settings.dt;
    *(orr_loose_row *)&ai->crowd.glancers.items[place] =
        (orr_row){glance->age * dt, glance->ease, orr_finding_in_company(ai, agent), limits->max_accel * dt};
}

// Field by field: a struct made on the stack and then copied stalls on reading what was just written.
static void enrol(const orr_ai *ai, uint32_t agent, uint32_t place, float outlook) {
    const orr_physics *physics = ai->physics;
    const orr_agent_info *info = &ai->agents.info[agent];
    const orr_limits *limits = orr_limits_of(ai, agent);
    orr_member *member = &ai->crowd.members.items[place];
    *(orr_loose_row *)&member->wish = *(orr_loose_row *)&member->outlook = (orr_row){0};
    if (outlook > 0) member->outlook = outlook + orr_extra_outlook(&ai->crowd);
    if (outlook > 0 && !ai->crowd.flocking) enrol_glancer(ai, agent, place);
    *(orr_loose_row *)&member->position =
        orr_row_between(&ai->crowd.corner, &physics->bodies.position[info->body]);
    member->radius = limits->radius;
    member->velocity = ai->agents.movement[agent].gait.walk;
    if (info->move == ORR_CAR) member->velocity = orr_flat(physics->bodies.velocity[info->body].linear);
    member->priority = limits->priority * (1 - ai->agents.glance[agent].ease);
}

static orr_identity identity_of(const orr_ai *ai, uint32_t agent, bool glances) {
    const orr_agent_info *info = &ai->agents.info[agent];
    const orr_traits *traits = orr_traits_of(ai->physics, info->body);
    return (orr_identity){
        orr_limits_of(ai, agent)->half_height, info->body,
        traits->trigger ? 0 : traits->layer,   traits->mask,
        .lift = info->move == ORR_FLY,         .quarry = glances ? ai->wishes.items[agent].quarry : 0};
}

// Agents are read in their own order and written in the crowd's, so only the writes jump about.
static void enrol_some(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    (void)worker;
    const orr_ai *ai = context;
    const orr_crowd *crowd = &ai->crowd;
    for (uint32_t agent = begin + 1; agent <= end; agent++) {
        uint32_t place = crowd->places.items[agent];
        if (place == ORR_NONE) continue;
        uint32_t later = crowd->places.items[ORR_MIN(agent + AGENTS_AHEAD, end)];
        if (later != ORR_NONE) {
            __builtin_prefetch(&crowd->members.items[later], 1);
            __builtin_prefetch(&crowd->glancers.items[later], 1);
        }
        float outlook = crowd->outlooks.items[agent];
        enrol(ai, agent, place, outlook);
        if (crowd->mixed) crowd->identities.items[place] = identity_of(ai, agent, outlook > 0);
    }
}

static void gather(orr_ai *ai) {
    orr_crowd *crowd = &ai->crowd;
    uint32_t count = orr_agent_count(ai);
    ORR_RESERVE(&crowd->cells, count + 1 + MOST_LANES);
    ORR_RESERVE(&crowd->places, count + 1);
    ORR_RESERVE(&crowd->members, count);
    ORR_RESERVE(&crowd->glancers, count);
    ORR_RESERVE(&crowd->identities, count);
    ORR_RESERVE(&crowd->entries, count);
    ORR_RESERVE(&crowd->spare_entries, count);
    lay_out(ai);
    orr_form_ranks(ai);
    orr_run(ai->physics->host, enrol_some, ai, count, CROWD_GRAIN);
}

void orr_survey_flocks(orr_ai *ai) {
    ORR_RESERVE(&ai->flocks, ai->agents.slots.end);
    spot(ai, true);
    gather(ai);
    orr_run_on_strips(ai, ORR_AT_LEVEL(ai->physics->host->simd, orr_flocking_kernel));
}

void orr_take_turns(orr_ai *ai) {
    ai->crowd.period = ORR_MAX(1, (uint32_t)(1.01F * ORR_GLANCE_SECONDS / ai->physics->settings.dt));
    ai->crowd.turn = (uint32_t)(ai->tick % ai->crowd.period);
    spot(ai, false);
}

void orr_avoid(orr_ai *ai) {
    gather(ai);
    if (ai->crowd.has_obstacles) {
        orr_refresh_trees(ai->physics);
        orr_map_clutter(ai);
    }
    orr_run_on_strips(ai, ORR_AT_LEVEL(ai->physics->host->simd, orr_avoidance_kernel));
}
