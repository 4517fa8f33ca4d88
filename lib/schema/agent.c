// The keys of an agent, of its states, and of their transitions.
#include "base/error.h"
#include "schema/fields.h"
#include "schema/schema.h"
#include "schema/text.h"

#define ON(condition) ORR_VARIANT(ORR_ON_##condition)

enum { SEEING = ON(SIGHT) | ON(NO_SIGHT), LOOKING = ON(NEAR) | ON(FAR) | SEEING };

#define TRANSITION(member, type) ORR_FIELD(#member, type, orr_transition, member)

static const orr_field transition_fields[] = {
    {TRANSITION(on, orr_word), .required = ORR_ALWAYS,
     .words =
         ORR_WORDS([ORR_ON_TIMER] = "timer", [ORR_ON_NEAR] = "near", [ORR_ON_FAR] = "far",
                   [ORR_ON_SIGHT] = "sight", [ORR_ON_NO_SIGHT] = "no_sight", [ORR_ON_CONTACT] = "contact",
                   [ORR_ON_ARRIVED] = "arrived", [ORR_ON_UNREACHABLE] = "unreachable")},
    {TRANSITION(to, orr_label), .required = ORR_ALWAYS},
    {TRANSITION(seconds, orr_floats), ORR_RANGE(0, 1e6), .required = ON(TIMER)},
    {TRANSITION(kind, orr_label), .only = LOOKING | ON(CONTACT), .required = LOOKING},
    {TRANSITION(range, orr_floats), ORR_RANGE(0, ORR_MAX_DISTANCE), .only = LOOKING, .required = LOOKING},
    {TRANSITION(cone, orr_floats), ORR_RANGE(0.001, 6.2832), .only = SEEING, .zero_is_none = true},
};

const orr_table orr_transition_table = {"a transition", ORR_ROWS(orr_transition, transition_fields),
                                        .tagged = true, .variant_at = offsetof(orr_transition, on)};

static const orr_field state_fields[] = {
    {ORR_FIELD("name", orr_label, orr_task_state, name), .required = ORR_ALWAYS},
    {ORR_STEERING(orr_task_state)},
    {ORR_FIELD("transitions", orr_list, orr_task_state, transitions), ORR_RANGE(0, ORR_MAX_TRANSITIONS),
     .table = &orr_transition_table},
};

static const orr_table state_table = {"a state", ORR_ROWS(orr_task_state, state_fields)};

static bool check_state_name(orr_task_states states, const char *key, const char *name, orr_error *error) {
    orr_guess guess = {.wrong = name};
    for (uint32_t i = 0; i < states.count; i++)
        if (strcmp(states.states[i].name, name) == 0) return true;
    for (uint32_t i = 0; i < states.count; i++) orr_guess_offer(&guess, states.states[i].name);
    if (!states.count)
        return orr_fail(error, ORR_INVALID, "\"%s\" is given, but there are no \"states\"", key);
    return orr_fail(error, ORR_INVALID, "\"%s\" is %s, which is no state; the nearest one is %s", key,
                    orr_quote(name).text, orr_quote(guess.nearest).text);
}

// Checks the names of one state. At a fault it gives the transition, or ORR_NONE if it is the state's name.
static bool check_names(orr_task_states states, uint32_t index, uint32_t *transition, orr_error *error) {
    const orr_task_state *state = &states.states[index];
    *transition = ORR_NONE;
    for (uint32_t i = 0; i < index; i++)
        if (strcmp(states.states[i].name, state->name) == 0)
            return orr_fail(error, ORR_INVALID,
                            "there is already a state named %s; expected a name of its own",
                            orr_quote(state->name).text);
    for (*transition = 0; *transition < state->transitions.count; ++*transition)
        if (!check_state_name(states, "to", state->transitions.transitions[*transition].to, error))
            return false;
    return true;
}

static bool read_states(const orr_field *field, const orr_value *value, void *member, orr_reading *reading) {
    if (!orr_list.read(field, value, member, reading)) return false;
    uint32_t index = 0, transition;
    for (const orr_value *state = value->first; state; state = state->next) {
        if (check_names(*(orr_task_states *)member, index++, &transition, reading->error)) continue;
        const orr_value *culprit =
            transition == ORR_NONE ? state : orr_value_get(state, "transitions")->first;
        for (uint32_t i = 0; culprit != state && i < transition; i++) culprit = culprit->next;
        reading->offset = orr_value_get(culprit, culprit == state ? "name" : "to")->offset;
        return false;
    }
    return true;
}

static bool check_states(const orr_field *field, const void *member, orr_error *error) {
    const orr_task_states *states = member;
    if (!orr_list.check(field, member, error)) return false;
    for (uint32_t index = 0, transition; index < states->count; index++)
        if (!check_names(*states, index, &transition, error)) return false;
    return true;
}

static void write_states(const orr_field *field, const void *member, orr_writer *writer) {
    orr_list.write(field, member, writer);
}

static bool has_no_states(const void *member) {
    return orr_list.is_empty(member);
}

static const orr_field_type states_type = {read_states, check_states, write_states, has_no_states,
                                           "{'type':'array','items':@}"};

#define AGENT(member, type) ORR_FIELD(#member, type, orr_agent_def, member)
#define TUNING(member, least, most) AGENT(member, orr_floats), ORR_RANGE(least, most), .zero_is_none = true

static const char *const moves[] = {
    [ORR_NO_AGENT] = "", [ORR_WALK] = "walk", [ORR_FLY] = "fly", [ORR_CAR] = "car", NULL};

static const orr_field agent_fields[] = {
    {AGENT(move, orr_word), .words = moves},
    {AGENT(max_speed, orr_floats), ORR_RANGE(0, ORR_MAX_SPEED), .required = ORR_ALWAYS},
    {TUNING(max_accel, 0.001, 1e6)},
    {TUNING(turn_rate, 0.001, ORR_MAX_SPIN)},
    {TUNING(max_slope, 0.01, 1.4)},
    {TUNING(step_height, 0.001, 100)},
    {TUNING(jump_speed, 0.001, 100)},
    {TUNING(max_brake, 0.001, 1e6)},
    {TUNING(turn_radius, 0.01, 10000)},
    {AGENT(blend, orr_word), .words = ORR_WORDS([ORR_BY_WEIGHT] = "weight", [ORR_BY_PRIORITY] = "priority")},
    {ORR_STEERING(orr_agent_def)},
    {AGENT(states, states_type), ORR_RANGE(0, ORR_MAX_STATES), .table = &state_table},
    {AGENT(state, orr_label)},
};

static const char *agent_conflict(const void *object, orr_error *error) {
    const orr_agent_def *def = object;
    bool walks = def->move == ORR_WALK, drives = def->move == ORR_CAR;
    const struct {
        const char *key;
        float value;
        bool fits;
    } keys[] = {{"turn_rate", def->turn_rate, !drives},   {"max_slope", def->max_slope, def->move != ORR_FLY},
                {"step_height", def->step_height, walks}, {"jump_speed", def->jump_speed, walks},
                {"max_brake", def->max_brake, drives},    {"turn_radius", def->turn_radius, drives}};
    for (size_t i = 0; i < ORR_COUNT_OF(keys); i++) {
        if (keys[i].value == 0 || keys[i].fits) continue;
        orr_fail(error, ORR_INVALID, "the key \"%s\" does not go with \"move\": \"%s\"", keys[i].key,
                 moves[def->move]);
        return keys[i].key;
    }
    return def->state && !check_state_name(def->states, "state", def->state, error) ? "state" : NULL;
}

const orr_table orr_agent_table = {"an agent", ORR_ROWS(orr_agent_def, agent_fields),
                                   .defaults = &(const orr_agent_def){.move = ORR_WALK},
                                   .conflict = agent_conflict};

static bool read_agent(const orr_field *field, const orr_value *value, void *member, orr_reading *reading) {
    (void)field;
    return value->type == ORR_NULL || orr_read_struct(&orr_agent_table, value, member, reading);
}

static bool check_agent(const orr_field *field, const void *member, orr_error *error) {
    (void)field;
    return orr_check_struct(&orr_agent_table, member, error);
}

static bool is_no_agent(const void *member) {
    return ((const orr_agent_def *)member)->move == ORR_NO_AGENT;
}

static void write_agent(const orr_field *field, const void *member, orr_writer *writer) {
    (void)field;
    if (is_no_agent(member))
        orr_write_null(writer);
    else
        orr_write_struct(&orr_agent_table, member, writer);
}

const orr_field_type orr_agent = {read_agent, check_agent, write_agent, is_no_agent,
                                  "{'anyOf':[@,{'type':'null'}]}"};

bool orr_check_steering(orr_steering steering, orr_error *error) {
    return orr_check_struct(&orr_agent_table, &(orr_agent_def){.move = ORR_WALK, .steer = steering}, error);
}
