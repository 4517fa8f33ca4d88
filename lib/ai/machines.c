// State machines in the heap: storing them, describing them again, and moving from state to state.
#include "ai/layers.h"
#include "base/hash.h"

// The name is known to be there.
static uint32_t index_of(orr_task_states states, const char *name) {
    uint32_t index = 0;
    while (strcmp(states.states[index].name, name) != 0) index++;
    return index;
}

static uint64_t hash_text(const char *text, uint64_t seed) {
    return orr_hash_bytes(text, text ? strlen(text) : 0, seed);
}

static orr_machine_state store_state(orr_ai *ai, orr_task_states states, uint32_t index, uint64_t *hash) {
    const orr_task_state *def = &states.states[index];
    orr_machine_state state = {.goals = orr_store_goals(ai, def->steer)};
    orr_heap_set_string(&ai->heap, &state.name, def->name);
    *hash = hash_text(def->name, *hash + orr_hash_goals(ai, state.goals));
    orr_exit exits[ORR_MAX_TRANSITIONS];
    for (uint32_t i = 0; i < def->transitions.count; i++) {
        const orr_transition *given = &def->transitions.transitions[i];
        exits[i] = (orr_exit){.def = *given, .to = index_of(states, given->to)};
        exits[i].def.to = exits[i].def.kind = NULL;
        orr_heap_set_string(&ai->heap, &exits[i].kind, given->kind);
        float numbers[] = {(float)given->on, (float)exits[i].to, given->seconds, given->range, given->cone};
        *hash = hash_text(given->kind, orr_hash_bytes(numbers, sizeof numbers, *hash));
    }
    orr_heap_set(&ai->heap, &state.exits, exits, def->transitions.count * sizeof *exits);
    return state;
}

static orr_heap_ref store_machine(orr_ai *ai, orr_task_states states) {
    if (!states.count) return 0;
    uint64_t hash = 0;
    orr_machine_state stored[ORR_MAX_STATES];
    for (uint32_t i = 0; i < states.count; i++) stored[i] = store_state(ai, states, i, &hash);
    uint8_t bytes[sizeof(orr_machine) + sizeof stored];
    memcpy(bytes, &(orr_machine){.hash = hash, .count = states.count}, sizeof(orr_machine));
    memcpy(bytes + offsetof(orr_machine, states), stored, states.count * sizeof *stored);
    orr_heap_ref blob = 0;
    orr_heap_set(&ai->heap, &blob, bytes, sizeof(orr_machine) + states.count * sizeof *stored);
    ai->census.machines++;
    return blob;
}

orr_exit *orr_exits_of(const orr_ai *ai, const orr_machine_state *state, uint32_t *count) {
    *count = (uint32_t)(orr_heap_size(&ai->heap, state->exits) / sizeof(orr_exit));
    return orr_heap_data(&ai->heap, state->exits);
}

static void release_machine(orr_ai *ai, orr_heap_ref *blob) {
    orr_machine *machine = orr_heap_data(&ai->heap, *blob);
    if (!machine) return;
    for (orr_machine_state *state = machine->states; state < machine->states + machine->count; state++) {
        uint32_t count;
        orr_exit *exits = orr_exits_of(ai, state, &count);
        for (uint32_t i = 0; i < count; i++) orr_heap_release(&ai->heap, &exits[i].kind);
        orr_heap_release(&ai->heap, &state->exits);
        orr_heap_release(&ai->heap, &state->name);
        orr_release_goals(ai, &state->goals);
    }
    orr_heap_release(&ai->heap, blob);
    ai->census.machines--;
}

orr_heap_ref orr_chosen_goals(const orr_ai *ai, uint32_t agent) {
    const orr_agent_info *info = &ai->agents.info[agent];
    const orr_machine *machine = orr_machine_of(ai, agent);
    return machine && !orr_is_overridden(info) ? machine->states[machine->current].goals : info->own_goals;
}

void orr_enter_state(orr_ai *ai, uint32_t agent, uint32_t state) {
    orr_machine *machine = orr_machine_of(ai, agent);
    machine->current = state;
    memset(machine->progress.held_ticks, 0, sizeof machine->progress.held_ticks);
    if (!orr_is_overridden(&ai->agents.info[agent]))
        orr_pursue(ai, agent, orr_chosen_goals(ai, agent), false);
}

void orr_set_machine(orr_ai *ai, uint32_t agent, orr_task_states states, const char *state) {
    orr_agent_info *info = &ai->agents.info[agent];
    orr_heap_ref blob = store_machine(ai, states);
    const orr_machine *old = orr_machine_of(ai, agent), *made = orr_heap_data(&ai->heap, blob);
    bool same = old && made && old->hash == made->hash;
    if (same) {
        release_machine(ai, &blob);
    } else {
        if (old && !orr_is_overridden(info)) orr_pursue(ai, agent, 0, false);
        release_machine(ai, &info->machine);
        info->machine = blob;
    }
    if (!made) return;
    uint32_t current = orr_machine_of(ai, agent)->current, wanted = state ? index_of(states, state) : current;
    if (!same || wanted != current) orr_enter_state(ai, agent, wanted);
}

void orr_describe_machine(const orr_ai *ai, uint32_t agent, orr_arena *arena, orr_agent_def *def) {
    const orr_machine *machine = orr_machine_of(ai, agent);
    if (!machine) return;
    orr_task_state *states = orr_arena_alloc(arena, machine->count * sizeof *states);
    for (uint32_t i = 0; i < machine->count; i++)
        states[i].name = orr_arena_string(arena, orr_heap_data(&ai->heap, machine->states[i].name));
    for (uint32_t i = 0; i < machine->count; i++) {
        uint32_t count;
        const orr_exit *exits = orr_exits_of(ai, &machine->states[i], &count);
        orr_transition *transitions = orr_arena_alloc(arena, count * sizeof *transitions);
        for (uint32_t k = 0; k < count; k++) {
            transitions[k] = exits[k].def;
            transitions[k].to = states[exits[k].to].name;
            transitions[k].kind = orr_arena_string(arena, orr_heap_data(&ai->heap, exits[k].kind));
        }
        states[i].steer = orr_describe_goals(ai, machine->states[i].goals, arena);
        states[i].transitions = (orr_transitions){transitions, count};
    }
    def->states = (orr_task_states){states, machine->count};
    def->state = states[machine->current].name;
}
