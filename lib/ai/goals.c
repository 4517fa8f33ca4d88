// Steering lists in the heap: storing them, describing them again, and handing an agent from one to the next.
#include "ai/glances.h"
#include "base/hash.h"

static const float default_flock_range = 5;

static orr_link link_to(orr_target target) {
    return target.noticed ? ORR_LAST_NOTICED : target.body.id;
}

static orr_id id_in(orr_link link) {
    return link == ORR_LAST_NOTICED ? 0 : link;
}

static orr_heap_ref store_detail(orr_ai *ai, const orr_behaviour *def) {
    orr_detail detail = {.def = *def, .other = link_to(def->other)};
    detail.def.path.points = NULL;
    detail.def.moves.moves = NULL;
    if (def->type == ORR_PATTERN)
        orr_heap_set(&ai->heap, &detail.list, def->moves.moves, def->moves.count * sizeof *def->moves.moves);
    else
        orr_heap_set(&ai->heap, &detail.list, def->path.points, def->path.count * sizeof *def->path.points);
    orr_heap_ref blob = 0;
    orr_heap_set(&ai->heap, &blob, &detail, sizeof detail);
    return blob;
}

orr_heap_ref orr_store_goals(orr_ai *ai, orr_steering steering) {
    orr_goal goals[ORR_MAX_BEHAVIOURS];
    for (uint32_t i = 0; i < steering.count; i++) {
        const orr_behaviour *def = &steering.behaviours[i];
        orr_goal *goal = &goals[i];
        *goal =
            (orr_goal){.is_linked = link_to(def->target), .type = (uint8_t)def->type, .weight = def->weight};
        memcpy(goal->target.point, def->target.point, sizeof goal->target.point);
        if (goal->is_linked) goal->target.link = link_to(def->target);
        if (def->type == ORR_AVOID)
            goal->horizon = def->horizon, goal->priority = def->priority;
        else
            goal->speed = def->speed, goal->range = def->range;
        if (ORR_BIT(def->type) & ORR_DETAILED) goal->detail = store_detail(ai, def);
    }
    orr_heap_ref blob = 0;
    orr_heap_set(&ai->heap, &blob, goals, steering.count * sizeof *goals);
    return blob;
}

void orr_release_goals(orr_ai *ai, orr_heap_ref *blob) {
    uint32_t count;
    orr_goal *goals = orr_goals_in(ai, *blob, &count);
    for (uint32_t i = 0; i < count; i++) {
        if (goals[i].detail) orr_heap_release(&ai->heap, &orr_detail_of(ai, &goals[i])->list);
        orr_heap_release(&ai->heap, &goals[i].detail);
    }
    orr_heap_release(&ai->heap, blob);
}

// What was given, which a route was not.
static orr_bytes given_list(const orr_ai *ai, const orr_detail *detail) {
    return orr_heap_bytes(&ai->heap, detail->def.type == ORR_GO_TO ? 0 : detail->list);
}

static orr_behaviour describe_goal(const orr_ai *ai, const orr_goal *goal, orr_arena *arena) {
    const orr_detail *detail = orr_heap_data(&ai->heap, goal->detail);
    if (detail) {
        orr_behaviour def = detail->def;
        orr_bytes list = given_list(ai, detail);
        const void *items = orr_arena_copy(arena, list.data, list.size);
        def.path.points = items;
        def.moves.moves = items;
        return def;
    }
    orr_behaviour def = {.type = goal->type, .weight = goal->weight};
    def.target =
        (orr_target){.body.id = id_in(orr_link_of(goal)), .noticed = orr_link_of(goal) == ORR_LAST_NOTICED};
    memcpy(def.target.point, orr_point_of(goal), sizeof def.target.point);
    if (goal->type == ORR_AVOID)
        def.horizon = goal->horizon, def.priority = goal->priority;
    else
        def.speed = goal->speed, def.range = goal->range;
    return def;
}

orr_steering orr_describe_goals(const orr_ai *ai, orr_heap_ref blob, orr_arena *arena) {
    uint32_t count;
    const orr_goal *goals = orr_goals_in(ai, blob, &count);
    orr_behaviour *behaviours = orr_arena_alloc(arena, count * sizeof *behaviours);
    for (uint32_t i = 0; i < count; i++) behaviours[i] = describe_goal(ai, &goals[i], arena);
    return (orr_steering){behaviours, count};
}

static uint64_t hash_target(const double point[3], orr_link link, uint64_t seed) {
    double numbers[] = {point[0], point[1], point[2], (double)id_in(link), link == ORR_LAST_NOTICED};
    return orr_hash_bytes(numbers, sizeof numbers, seed);
}

static uint64_t hash_goal(const orr_ai *ai, const orr_goal *goal, uint64_t seed) {
    float common[] = {(float)goal->type, goal->weight, goal->speed, goal->range};
    seed = hash_target(orr_point_of(goal), orr_link_of(goal), orr_hash_bytes(common, sizeof common, seed));
    const orr_detail *detail = orr_heap_data(&ai->heap, goal->detail);
    if (!detail) return seed;
    const orr_behaviour *def = &detail->def;
    float own[] = {def->k,         def->escape,    def->loop,        def->turn_rate,   def->offset[0],
                   def->offset[1], def->offset[2], def->velocity[0], def->velocity[1], def->velocity[2]};
    seed = hash_target(def->other.point, detail->other, orr_hash_bytes(own, sizeof own, seed));
    orr_bytes list = given_list(ai, detail);
    return orr_hash_bytes(list.data, list.size, seed);
}

uint64_t orr_hash_goals(const orr_ai *ai, orr_heap_ref blob) {
    uint32_t count;
    const orr_goal *goals = orr_goals_in(ai, blob, &count);
    uint64_t hash = 0;
    for (uint32_t i = 0; i < count; i++) hash = hash_goal(ai, &goals[i], hash);
    return hash;
}

// Gives each new goal the progress of the first old one that is the same and has not been taken.
static void carry_over(orr_ai *ai, const orr_agent_info *before, orr_agent_info *info) {
    uint32_t old_count, count, taken = 0;
    orr_goal *old = orr_goals_in(ai, before->goals, &old_count),
             *goals = orr_goals_in(ai, info->goals, &count);
    for (uint32_t i = 0; i < count; i++) {
        uint64_t hash = hash_goal(ai, &goals[i], 0);
        uint32_t twin = 0;
        while (twin < old_count && (taken >> twin & 1 || hash_goal(ai, &old[twin], 0) != hash)) twin++;
        if (twin == old_count) continue;
        taken |= ORR_BIT(twin);
        orr_heap_ref fresh = goals[i].detail;
        goals[i].detail = old[twin].detail;
        old[twin].detail = fresh;
        info->arrived |= (before->arrived >> twin & 1) << i;
        info->unreachable |= (before->unreachable >> twin & 1) << i;
    }
}

static void begin_goal(orr_ai *ai, uint32_t agent, const orr_goal *goal, orr_limits *limits) {
    orr_detail *detail = orr_heap_data(&ai->heap, goal->detail);
    ai->census.goals[goal->type]++;
    ai->agents.info[agent].uses |= ORR_BIT(goal->type);
    if (detail) detail->progress = (orr_goal_progress){0};
    if (goal->type == ORR_GO_TO) orr_heap_release(&ai->heap, &orr_detail_of(ai, goal)->list);
    if (goal->type == ORR_AVOID) limits->horizon = goal->horizon, limits->priority = goal->priority;
    if (ORR_BIT(goal->type) & ORR_FLOCKING)
        limits->flock_range = w_max(limits->flock_range, orr_flock_range(goal));
}

float orr_flock_range(const orr_goal *goal) {
    return orr_or(goal->range, default_flock_range);
}

void orr_pursue(orr_ai *ai, uint32_t agent, orr_heap_ref blob, bool carry_on) {
    orr_agent_info *info = &ai->agents.info[agent], before = *info;
    orr_limits limits = *orr_limits_of(ai, agent);
    uint32_t count;
    const orr_goal *goals = orr_goals_in(ai, before.goals, &count);
    for (uint32_t i = 0; i < count; i++) ai->census.goals[goals[i].type]--;
    info->goals = blob;
    info->goals_hash = orr_hash_goals(ai, blob);
    if (info->goals_hash != before.goals_hash) orr_alert(ai, agent);
    info->uses = info->arrived = info->unreachable = 0;
    limits.horizon = limits.priority = limits.flock_range = 0;
    goals = orr_goals_in(ai, blob, &count);
    for (uint32_t i = 0; i < count; i++) begin_goal(ai, agent, &goals[i], &limits);
    orr_shelve_limits(ai, agent, &limits);
    if (carry_on) carry_over(ai, &before, info);
}
