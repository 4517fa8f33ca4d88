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
    ORR_SHELF_INIT(&ai->limits);
}

void orr_ai_copy(orr_ai *to, const orr_ai *from) {
    orr_table_copy(&to->agents, &from->agents, ORR_COLUMNS(ORR_AGENT_COLUMNS));
    orr_table_copy(&to->by_body, &from->by_body, ORR_COLUMNS(ORR_AGENT_LOOKUP_COLUMNS));
    ORR_SHELF_COPY(&to->limits, &from->limits);
    orr_heap_copy(&to->heap, &from->heap);
    to->census = from->census;
    orr_planner_copy(&to->planner, &from->planner);
}

void orr_ai_free(orr_ai *ai) {
    orr_table_free(&ai->agents, ORR_COLUMNS(ORR_AGENT_COLUMNS));
    orr_table_free(&ai->by_body, ORR_COLUMNS(ORR_AGENT_LOOKUP_COLUMNS));
    ORR_SHELF_FREE(&ai->limits);
    orr_heap_free(&ai->heap);
    orr_planner_free(&ai->planner);
    orr_crowd_free(&ai->crowd);
    for (uint32_t i = 0; i < ai->surroundings.count; i++) orr_surroundings_free(&ai->surroundings.items[i]);
    void *arrays[] = {ai->reports.items, ai->wishes.items,       ai->standers.items, ai->footings.items,
                      ai->flocks.items,  ai->surroundings.items, ai->ranking.items,  ai->steerers.items};
    for (size_t i = 0; i < ORR_COUNT_OF(arrays); i++) orr_free(arrays[i]);
}

float orr_turn_radius(const orr_ai *ai, uint32_t agent) {
    return orr_or(orr_limits_of(ai, agent)->tuning.turn_radius, default_turn_radius);
}

float orr_step_height(const orr_ai *ai, uint32_t agent) {
    if (ai->agents.info[agent].move != ORR_WALK) return 0;
    float fitting = w_min(default_step_height, orr_limits_of(ai, agent)->half_height);
    return orr_or(orr_limits_of(ai, agent)->tuning.step_height, fitting);
}

float orr_ground_cosine(const orr_ai *ai, uint32_t agent) {
    return ai->agents.info[agent].move == ORR_FLY ? 2 : orr_limits_of(ai, agent)->tuning.ground_cosine;
}

// Their slots

static int compare_ids(const void *left, const void *right) {
    return ORR_COMPARE(((const orr_ranked_agent *)left)->id, ((const orr_ranked_agent *)right)->id);
}

void orr_sort_ranking_by_id(orr_ai *ai) {
    ORR_SORT(&ai->ranking, compare_ids);
}

static uint32_t add_agent(orr_ai *ai, uint32_t body) {
    uint32_t agent = orr_table_add(&ai->agents, ORR_COLUMNS(ORR_AGENT_COLUMNS));
    orr_table_follow(&ai->by_body, ORR_COLUMNS(ORR_AGENT_LOOKUP_COLUMNS), body);
    ai->by_body.agent[body] = agent;
    ai->agents.id[agent] = ai->physics->bodies.body[body].id;
    ai->agents.info[agent].body = body;
    return agent;
}

// Goals of one size change places too, so that a crowd's stay in the order of its agents.
static void exchange_agents(void *context, uint32_t a, uint32_t b) {
    orr_ai *ai = context;
    ORR_EXCHANGE_ROWS(&ai->agents, ORR_AGENT_COLUMNS, a, b);
    orr_agent_info *one = &ai->agents.info[a], *other = &ai->agents.info[b];
    ai->by_body.agent[one->body] = a;
    ai->by_body.agent[other->body] = b;
    if (one->machine || other->machine ||
        orr_heap_size(&ai->heap, one->own_goals) != orr_heap_size(&ai->heap, other->own_goals))
        return;
    orr_heap_exchange(&ai->heap, &one->own_goals, &other->own_goals);
    one->goals = one->own_goals;
    other->goals = other->own_goals;
}

static void remove_agent(orr_ai *ai, uint32_t agent) {
    uint32_t body = ai->agents.info[agent].body;
    orr_shelve_limits(ai, agent, NULL);
    exchange_agents(ai, agent, --ai->agents.slots.end);
    ai->by_body.agent[body] = 0;
}

void orr_renumber_agents(orr_ai *ai, const orr_arrangement *bodies) {
    memset(ai->by_body.agent, 0, ai->by_body.slots.end * sizeof *ai->by_body.agent);
    for (uint32_t agent = 1; agent <= orr_agent_count(ai); agent++) {
        uint32_t *body = &ai->agents.info[agent].body;
        orr_renumber(bodies, body);
        if (*body >= ai->by_body.slots.end)
            orr_table_follow(&ai->by_body, ORR_COLUMNS(ORR_AGENT_LOOKUP_COLUMNS), *body);
        ai->by_body.agent[*body] = agent;
    }
}

void orr_tidy_agents(orr_ai *ai) {
    orr_arrangement order = {0};
    orr_begin_arrangement(&order, &ai->agents.slots);
    for (uint32_t body = 1; body < ai->by_body.slots.end; body++)
        orr_arrange_next(&order, ai->by_body.agent[body]);
    orr_carry_out(&order, &ai->agents.slots, exchange_agents, ai);
    orr_arrangement_free(&order);
}

// Changing one

static float half_height_of(const orr_physics *physics, uint32_t body) {
    float most = 0;
    ORR_EACH_SHAPE(shape, physics, body) {
        const orr_mount *mount = orr_mount_of(physics, shape);
        const orr_solid *solid = &physics->shapes.solid[shape];
        most = w_max(most, orr_turned_half(mount->rotation, solid->half).y + solid->radius - mount->offset.y);
    }
    return most;
}

// `limits` has the agent's tuning and what its goals settle.
static void fit_limits(orr_ai *ai, uint32_t agent, orr_limits limits) {
    uint32_t body = ai->agents.info[agent].body;
    const orr_traits *traits = orr_traits_of(ai->physics, body);
    orr_tuning *tuning = &limits.tuning;
    bool car = traits->move == ORR_CAR;
    float sine;
    w_sincos(orr_or(tuning->max_slope, default_max_slope), &sine, &tuning->ground_cosine);
    limits.aloof = traits->move == ORR_FLY || traits->trigger || !(traits->layer & traits->mask & 1);
    limits.max_accel = orr_or(tuning->max_accel, car ? default_car_accel : ORR_NO_LIMIT);
    limits.turn_rate = traits->lock_rotation[1] ? 0 : orr_or(tuning->turn_rate, default_turn_rate);
    limits.radius = ai->physics->bodies.extent[body].girth;
    limits.half_height = half_height_of(ai->physics, body);
    orr_shelve_limits(ai, agent, &limits);
    orr_alert(ai, agent);
}

void orr_refit_agent(orr_ai *ai, uint32_t body) {
    uint32_t agent = orr_agent_of(ai, body);
    if (agent) fit_limits(ai, agent, *orr_limits_of(ai, agent));
}

static void take_limits(orr_ai *ai, uint32_t agent, const orr_agent_def *def) {
    orr_agent_info *info = &ai->agents.info[agent];
    if (info->move != def->move) {
        memset(&ai->agents.movement[agent], 0, sizeof(orr_movement));
        info->grounded = false;
    }
    info->move = (uint8_t)def->move;
    info->blend = (uint8_t)def->blend;
    orr_limits limits = *orr_limits_of(ai, agent);
#define TAKE(name) limits.tuning.name = def->name;
    ORR_TUNING(TAKE)
    limits.max_speed = def->max_speed;
    fit_limits(ai, agent, limits);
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

// Reading one

orr_agent_def orr_describe_agent(const orr_ai *ai, uint32_t agent, orr_arena *arena) {
    if (!agent) return (orr_agent_def){0};
    const orr_agent_info *info = &ai->agents.info[agent];
    orr_agent_def def = {.move = info->move,
                         .max_speed = orr_limits_of(ai, agent)->max_speed,
                         .steer = orr_describe_goals(ai, info->own_goals, arena),
                         .blend = info->blend};
#define GIVE(name) def.name = orr_limits_of(ai, agent)->tuning.name;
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
