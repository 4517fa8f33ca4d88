// Keeping the agents: adding, changing, reading and removing them.
#include "ai/glances.h"
#include "base/hash.h"
#include "base/wide_angles.h"
#include "physics/mass.h"
#include "physics/shapes.h"

static const float default_turn_rate = 12, default_car_accel = 5, default_turn_radius = 5;
static const float default_step_height = 0.3F, default_max_slope = 0.8F;

void orr_ai_init(orr_ai *ai, orr_physics *physics, orr_directory directory) {
    ai->physics = physics;
    ai->directory = directory;
    ai->census.highest_static = -ORR_FAR;
    orr_table_init(&ai->agents, ORR_COLUMNS(ORR_AGENT_COLUMNS));
    orr_table_init(&ai->by_body, ORR_COLUMNS(ORR_AGENT_LOOKUP_COLUMNS));
}

void orr_ai_copy(orr_ai *to, const orr_ai *from) {
    orr_table_copy(&to->agents, &from->agents, ORR_COLUMNS(ORR_AGENT_COLUMNS));
    orr_table_copy(&to->by_body, &from->by_body, ORR_COLUMNS(ORR_AGENT_LOOKUP_COLUMNS));
    ORR_ASSIGN(&to->list, &from->list);
    orr_heap_copy(&to->heap, &from->heap);
    to->census = from->census;
    orr_planner_copy(&to->planner, &from->planner);
}

void orr_ai_free(orr_ai *ai) {
    orr_table_free(&ai->agents, ORR_COLUMNS(ORR_AGENT_COLUMNS));
    orr_table_free(&ai->by_body, ORR_COLUMNS(ORR_AGENT_LOOKUP_COLUMNS));
    orr_heap_free(&ai->heap);
    orr_planner_free(&ai->planner);
    orr_crowd_free(&ai->crowd);
    for (uint32_t i = 0; i < ai->surroundings.count; i++) orr_surroundings_free(&ai->surroundings.items[i]);
    void *arrays[] = {ai->list.items,   ai->reports.items,      ai->wishes.items,  ai->footings.items,
                      ai->flocks.items, ai->surroundings.items, ai->ranking.items, ai->steerers.items};
    for (size_t i = 0; i < ORR_COUNT_OF(arrays); i++) orr_free(arrays[i]);
}

float orr_turn_radius(const orr_ai *ai, uint32_t agent) {
    return orr_or(ai->agents.tuning[agent].turn_radius, default_turn_radius);
}

float orr_step_height(const orr_ai *ai, uint32_t agent) {
    if (ai->agents.info[agent].move != ORR_WALK) return 0;
    float fitting = w_min(default_step_height, ai->agents.limits[agent].half_height);
    return orr_or(ai->agents.tuning[agent].step_height, fitting);
}

float orr_ground_cosine(const orr_ai *ai, uint32_t agent) {
    return ai->agents.info[agent].move == ORR_FLY ? 2 : ai->agents.tuning[agent].ground_cosine;
}

// The list

static int compare_ids(const void *left, const void *right) {
    return ORR_COMPARE(((const orr_ranked_agent *)left)->id, ((const orr_ranked_agent *)right)->id);
}

void orr_sort_ranking_by_id(orr_ai *ai) {
    ORR_SORT(&ai->ranking, compare_ids);
}

// A removed agent keeps its slot until it is out of the list. New agents nearly always come in order.
void orr_sort_agents(orr_ai *ai) {
    if (!ai->census.unsorted) return;
    ai->census.unsorted = false;
    ai->ranking.count = 0;
    bool ordered = true;
    orr_id last = 0;
    for (uint32_t at = 0; at < ai->list.count; at++) {
        uint32_t agent = ai->list.items[at];
        orr_id id = orr_id_of_agent(ai, agent);
        if (!id) {
            orr_table_remove(&ai->agents, agent);
            continue;
        }
        ordered &= id > last;
        last = id;
        *ORR_APPEND(&ai->ranking) = (orr_ranked_agent){.id = id, .agent = agent};
    }
    if (!ordered) orr_sort_ranking_by_id(ai);
    ai->list.count = ai->ranking.count;
    for (uint32_t at = 0; at < ai->list.count; at++) ai->list.items[at] = ai->ranking.items[at].agent;
}

static uint32_t add_agent(orr_ai *ai, uint32_t body) {
    uint32_t agent = orr_table_add(&ai->agents, ORR_COLUMNS(ORR_AGENT_COLUMNS));
    orr_table_follow(&ai->by_body, ORR_COLUMNS(ORR_AGENT_LOOKUP_COLUMNS), body);
    ai->by_body.agent[body] = agent;
    ai->agents.info[agent].body = body;
    ai->census.agents++;
    if (ai->list.count)
        ai->census.unsorted |=
            orr_id_of_agent(ai, ai->list.items[ai->list.count - 1]) > orr_id_of_agent(ai, agent);
    *ORR_APPEND(&ai->list) = agent;
    return agent;
}

static void remove_agent(orr_ai *ai, uint32_t agent) {
    ai->by_body.agent[ai->agents.info[agent].body] = 0;
    ai->agents.info[agent].body = 0;
    ai->census.agents--;
    ai->census.unsorted = true;
}

// Changing one

static float half_height_of(const orr_physics *physics, uint32_t body) {
    float most = 0;
    ORR_EACH_SHAPE(shape, physics, body) {
        const orr_mount *mount = &physics->shapes.mount[shape];
        const orr_solid *solid = &physics->shapes.solid[shape];
        most = w_max(most, orr_turned_half(mount->rotation, solid->half).y + solid->radius - mount->offset.y);
    }
    return most;
}

void orr_refit_agent(orr_ai *ai, uint32_t body) {
    uint32_t agent = orr_agent_of(ai, body);
    if (!agent) return;
    orr_alert(ai, agent);
    orr_tuning *tuning = &ai->agents.tuning[agent];
    float sine;
    w_sincos(orr_or(tuning->max_slope, default_max_slope), &sine, &tuning->ground_cosine);
    orr_limits *limits = &ai->agents.limits[agent];
    const orr_traits *traits = &ai->physics->bodies.traits[body];
    bool car = traits->move == ORR_CAR;
    limits->aloof = traits->move == ORR_FLY || traits->trigger || !(traits->layer & traits->mask & 1);
    limits->max_accel = orr_or(tuning->max_accel, car ? default_car_accel : ORR_NO_LIMIT);
    limits->turn_rate = traits->lock_rotation[1] ? 0 : orr_or(tuning->turn_rate, default_turn_rate);
    limits->radius = ai->physics->bodies.extent[body].girth;
    limits->half_height = half_height_of(ai->physics, body);
}

static void take_limits(orr_ai *ai, uint32_t agent, const orr_agent_def *def) {
    orr_agent_info *info = &ai->agents.info[agent];
    if (info->move != def->move) {
        memset(&ai->agents.movement[agent], 0, sizeof(orr_movement));
        info->grounded = false;
    }
    info->move = (uint8_t)def->move;
    info->blend = (uint8_t)def->blend;
#define TAKE(name) ai->agents.tuning[agent].name = def->name;
    ORR_TUNING(TAKE)
    ai->agents.limits[agent].max_speed = def->max_speed;
    orr_refit_agent(ai, info->body);
}

void orr_set_steering(orr_ai *ai, uint32_t agent, orr_steering steering) {
    orr_agent_info *info = &ai->agents.info[agent];
    orr_heap_ref old = info->own_goals;
    info->own_goals = orr_store_goals(ai, steering);
    info->driven = false;
    orr_heap_ref chosen = orr_chosen_goals(ai, agent);
    if (chosen != info->goals) orr_pursue(ai, agent, chosen, old && info->own_goals);
    orr_release_goals(ai, &old);
}

void orr_set_agent(orr_ai *ai, uint32_t body, const orr_agent_def *def) {
    uint32_t agent = orr_agent_of(ai, body);
    bool leaves = def->move == ORR_NO_AGENT;
    if (!agent && leaves) return;
    if (!agent) agent = add_agent(ai, body);
    take_limits(ai, agent, def);
    orr_set_machine(ai, agent, leaves ? (orr_task_states){0} : def->states, def->state);
    orr_set_steering(ai, agent, leaves ? (orr_steering){0} : def->steer);
    if (leaves) remove_agent(ai, agent);
}

void orr_drive(orr_ai *ai, uint32_t agent, const float controls[3]) {
    orr_agent_info *info = &ai->agents.info[agent];
    orr_pursue(ai, agent, 0, false);
    orr_release_goals(ai, &info->own_goals);
    info->driven = true;
    ai->agents.movement[agent].car = (orr_car){.controls = {controls[0], controls[1], controls[2]}};
}

void orr_jolt(orr_ai *ai, uint32_t body) {
    uint32_t agent = orr_agent_of(ai, body);
    if (!agent) return;
    ai->agents.info[agent].grounded = false;
    orr_alert(ai, agent);
    orr_update_pull(ai->physics, body);
}

void orr_find_targets(orr_ai *ai) {
    for (uint32_t at = 0; at < ai->list.count; at++) {
        orr_link_goals(ai, ai->agents.info[ai->list.items[at]].own_goals);
        orr_link_machine(ai, ai->list.items[at]);
    }
}

// Reading one

orr_agent_def orr_describe_agent(const orr_ai *ai, uint32_t agent, orr_arena *arena) {
    if (!agent) return (orr_agent_def){0};
    const orr_agent_info *info = &ai->agents.info[agent];
    orr_agent_def def = {.move = info->move,
                         .max_speed = ai->agents.limits[agent].max_speed,
                         .steer = orr_describe_goals(ai, info->own_goals, arena),
                         .blend = info->blend};
#define GIVE(name) def.name = ai->agents.tuning[agent].name;
    ORR_TUNING(GIVE)
    orr_describe_machine(ai, agent, arena, &def);
    return def;
}

orr_agent_state orr_read_agent(const orr_ai *ai, uint32_t agent) {
    if (!agent) return (orr_agent_state){0};
    const orr_agent_info *info = &ai->agents.info[agent];
    const orr_machine *machine = orr_machine_of(ai, agent);
    vec3s forward = orr_forward_of(ai->physics, info->body);
    orr_agent_state state = {info->move, info->grounded, .heading = w_atan2(forward.z, forward.x)};
    if (info->move == ORR_CAR)
        memcpy(state.controls, ai->agents.movement[agent].car.controls, sizeof state.controls);
    if (machine) state.state = orr_heap_data(&ai->heap, machine->states[machine->current].name);
    return state;
}

uint64_t orr_hash_progress(const orr_ai *ai, uint32_t agent) {
    uint64_t hash = 0;
    uint32_t count;
    const orr_goal *goals = orr_goals_of(ai, agent, &count);
    for (uint32_t i = 0; i < count; i++)
        if (goals[i].detail)
            hash = orr_hash_bytes(&orr_detail_of(ai, &goals[i])->progress, sizeof(orr_goal_progress), hash);
    const orr_machine *machine = orr_machine_of(ai, agent);
    if (!machine) return hash;
    return orr_hash_bytes(&machine->progress, sizeof machine->progress,
                          hash + machine->hash + machine->current);
}
