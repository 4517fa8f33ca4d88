// Handing agents to the AI: their definitions made plain, and their targets found.
#include "base/error.h"
#include "match/world.h"
#include "schema/schema.h"

typedef struct resolving {
    const orr_world *world;
    orr_arena *arena;
    bool restores; // a saved target may be a later body or a removed one
    orr_error *error;
} resolving;

static bool resolve_target(const resolving *self, orr_target *target) {
    if (target->noticed) *target = (orr_target){.noticed = true};
    if (!target->body.name && !target->body.id) return true;
    orr_id id = target->body.id;
    if (target->body.name || !self->restores)
        id = self->world->physics.bodies.body[orr_resolve(self->world, target->body, self->error)].id;
    *target = (orr_target){.body.id = id};
    return id != 0;
}

static bool resolve_steering(const resolving *self, orr_steering *steering) {
    orr_behaviour *plain = orr_arena_alloc(self->arena, steering->count * sizeof *plain);
    for (uint32_t i = 0; i < steering->count; i++) {
        orr_copy_variant(&orr_behaviour_table, &plain[i], &steering->behaviours[i]);
        if (!resolve_target(self, &plain[i].target) || !resolve_target(self, &plain[i].other)) return false;
    }
    steering->behaviours = plain;
    return true;
}

static bool resolve_state(const resolving *self, orr_task_state *state) {
    orr_transition *plain = orr_arena_alloc(self->arena, state->transitions.count * sizeof *plain);
    for (uint32_t i = 0; i < state->transitions.count; i++)
        orr_copy_variant(&orr_transition_table, &plain[i], &state->transitions.transitions[i]);
    state->transitions.transitions = plain;
    return resolve_steering(self, &state->steer);
}

bool orr_resolve_agent(orr_world *world, orr_agent_def *def, bool restores, orr_error *error) {
    if (def->move == ORR_NO_AGENT) {
        *def = (orr_agent_def){0};
        return true;
    }
    resolving self = {world, &world->scratch, restores, error};
    orr_task_state *states =
        orr_arena_copy(self.arena, def->states.states, def->states.count * sizeof *states);
    def->states.states = states;
    for (uint32_t i = 0; i < def->states.count; i++)
        if (!resolve_state(&self, &states[i])) return false;
    return resolve_steering(&self, &def->steer);
}

static bool refuse_as(const orr_world *world, uint32_t slot, const char *deed, const char *wanted,
                      orr_error *error) {
    return orr_fail(error, ORR_CONFLICT, "body %llu cannot be %s; expected %s",
                    (unsigned long long)world->physics.bodies.body[slot].id, deed, wanted);
}

bool orr_steer_body(orr_world *world, uint32_t slot, orr_steering steer, orr_error *error) {
    uint32_t agent = orr_agent_of(&world->ai, slot);
    if (!agent) return refuse_as(world, slot, "steered", "one with an `agent`", error);
    if (!resolve_steering(&(resolving){world, &world->scratch, false, error}, &steer)) return false;
    orr_set_steering(&world->ai, agent, steer);
    orr_rehash_one(world, slot);
    return true;
}

bool orr_drive_body(orr_world *world, uint32_t slot, const float controls[3], orr_error *error) {
    uint32_t agent = orr_agent_of(&world->ai, slot);
    if (world->ai.agents.info[agent].move != ORR_CAR) return refuse_as(world, slot, "driven", "a car", error);
    orr_drive(&world->ai, agent, controls);
    orr_rehash_one(world, slot);
    return true;
}

bool orr_world_steer(orr_world *world, orr_id agent, orr_steering steer, orr_error *error) {
    ORR_EXACT_FLOATS;
    orr_arena_reset(&world->scratch);
    uint32_t slot =
        orr_check_steering(steer, error) ? orr_resolve(world, (orr_body_ref){.id = agent}, error) : 0;
    return slot && orr_steer_body(world, slot, steer, error);
}

bool orr_world_set_agent(orr_world *world, orr_id agent, const orr_agent_def *def, orr_error *error) {
    ORR_EXACT_FLOATS;
    if (!def) return orr_fail(error, ORR_INVALID, "the agent is NULL");
    orr_arena_reset(&world->scratch);
    uint32_t slot = orr_resolve(world, (orr_body_ref){.id = agent}, error);
    return slot && orr_change_body(world, slot, &(orr_body_def){.agent = *def}, ORR_SET_AGENT, error);
}

static uint32_t slot_of(const void *world, orr_id id) {
    return orr_slot_of(world, id);
}

static const char *kind_of(const void *user, uint32_t slot) {
    return orr_group_of(user, slot, ORR_BY_KIND);
}

orr_directory orr_directory_of(const orr_world *world) {
    return (orr_directory){world, slot_of, kind_of};
}
