// Keeping the agents and their goals.
#include "ai/ai.h"
#include "base/hash.h"

void orr_ai_init(orr_ai *ai, orr_physics *physics) {
    ai->physics = physics;
    orr_table_init(&ai->agents, ORR_COLUMNS(ORR_AGENT_COLUMNS));
    orr_table_init(&ai->by_body, ORR_COLUMNS(ORR_AGENT_LOOKUP_COLUMNS));
}

void orr_ai_copy(orr_ai *to, const orr_ai *from) {
    orr_table_copy(&to->agents, &from->agents, ORR_COLUMNS(ORR_AGENT_COLUMNS));
    orr_table_copy(&to->by_body, &from->by_body, ORR_COLUMNS(ORR_AGENT_LOOKUP_COLUMNS));
    ORR_ASSIGN(&to->list, &from->list);
    orr_heap_copy(&to->heap, &from->heap);
    memcpy(to->goal_counts, from->goal_counts, sizeof to->goal_counts);
}

void orr_ai_free(orr_ai *ai) {
    orr_table_free(&ai->agents, ORR_COLUMNS(ORR_AGENT_COLUMNS));
    orr_table_free(&ai->by_body, ORR_COLUMNS(ORR_AGENT_LOOKUP_COLUMNS));
    orr_heap_free(&ai->heap);
    for (uint32_t i = 0; i < ai->surroundings.count; i++) orr_surroundings_free(&ai->surroundings.items[i]);
    ORR_RELEASE_ARRAY(&ai->surroundings);
    ORR_RELEASE_ARRAY(&ai->list);
    ORR_RELEASE_ARRAY(&ai->reports);
}

static uint64_t hash_behaviour(const orr_behaviour *def, uint64_t seed) {
    const double *point = def->target.point;
    double fields[] = {def->type, def->weight, (double)def->target.body.id, point[0], point[1], point[2]};
    seed = orr_hash_bytes(fields, sizeof fields, seed);
    if (def->type != ORR_POTENTIAL) return seed;
    float own[] = {def->k, def->range, def->escape};
    return orr_hash_bytes(own, sizeof own, seed);
}

void orr_set_goals(orr_ai *ai, uint32_t agent, orr_goal *goals, uint32_t count) {
    uint32_t old_count;
    const orr_goal *old = orr_goals_of(ai, agent, &old_count);
    uint64_t hash = 0;
    for (uint32_t i = 0; i < old_count; i++) ai->goal_counts[old[i].def.type]--;
    for (uint32_t i = 0; i < count; i++) {
        if (i < old_count && hash_behaviour(&goals[i].def, 0) == hash_behaviour(&old[i].def, 0))
            goals[i] = old[i];
        hash = hash_behaviour(&goals[i].def, hash);
        ai->goal_counts[goals[i].def.type]++;
    }
    ai->agents.info[agent].goals_hash = hash;
    orr_heap_set(&ai->heap, &ai->agents.info[agent].goals, goals, count * sizeof *goals);
}

static uint32_t add_agent(orr_ai *ai, uint32_t body) {
    uint32_t agent = orr_table_add(&ai->agents, ORR_COLUMNS(ORR_AGENT_COLUMNS));
    orr_table_follow(&ai->by_body, ORR_COLUMNS(ORR_AGENT_LOOKUP_COLUMNS), body);
    ai->by_body.agent[body] = agent;
    ai->agents.info[agent] = (orr_agent_info){.body = body, .listed_at = ai->list.count};
    *ORR_APPEND(&ai->list) = agent;
    return agent;
}

static void remove_agent(orr_ai *ai, uint32_t agent) {
    const orr_agent_info *info = &ai->agents.info[agent];
    orr_set_goals(ai, agent, NULL, 0);
    uint32_t last = ai->list.items[--ai->list.count];
    ai->list.items[info->listed_at] = last;
    ai->agents.info[last].listed_at = info->listed_at;
    ai->by_body.agent[info->body] = 0;
    orr_table_remove(&ai->agents, agent);
}

void orr_set_agent(orr_ai *ai, uint32_t body, const orr_agent_def *def) {
    uint32_t agent = orr_agent_of(ai, body);
    if (def->move == ORR_NO_AGENT) {
        if (agent) remove_agent(ai, agent);
        return;
    }
    if (!agent) agent = add_agent(ai, body);
    ai->agents.info[agent].move = def->move;
    ai->agents.limits[agent] = (orr_limits){.max_speed = def->max_speed,
                                            .max_accel = def->max_accel > 0 ? def->max_accel : ORR_NO_LIMIT,
                                            .radius = ai->physics->bodies.extent[body].girth};
}

orr_agent_def orr_describe_agent(const orr_ai *ai, uint32_t agent, orr_arena *arena) {
    if (!agent) return (orr_agent_def){0};
    uint32_t count;
    const orr_goal *goals = orr_goals_of(ai, agent, &count);
    orr_behaviour *behaviours = orr_arena_alloc(arena, count * sizeof *behaviours);
    for (uint32_t i = 0; i < count; i++) behaviours[i] = goals[i].def;
    const orr_limits *limits = &ai->agents.limits[agent];
    return (orr_agent_def){ai->agents.info[agent].move,
                           limits->max_speed,
                           limits->max_accel < ORR_NO_LIMIT ? limits->max_accel : 0,
                           {behaviours, count}};
}

uint64_t orr_hash_agent(const orr_ai *ai, uint32_t agent) {
    uint32_t count;
    const orr_goal *goals = orr_goals_of(ai, agent, &count);
    uint64_t seed = ai->agents.info[agent].goals_hash;
    for (uint32_t i = 0; i < count; i++) seed += (uint64_t)goals[i].reported << i;
    return orr_hash_bytes(&ai->agents.gait[agent], sizeof(orr_gait), seed);
}
