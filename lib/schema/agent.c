// The keys of an agent, and of the behaviours that steer it.
#include "schema/fields.h"
#include "schema/schema.h"

// A target is a body or else a point, which is read as if by this row.
static orr_field as_point(const orr_field *target) {
    return (orr_field){ORR_FIELD(target->key, orr_doubles, orr_target, point), ORR_WITHIN(ORR_MAX_DISTANCE)};
}

static bool read_target(const orr_field *field, const orr_value *value, void *member, orr_reading *reading) {
    orr_target *target = member;
    orr_field point = as_point(field);
    if (value->type == ORR_LIST) return orr_doubles.read(&point, value, target->point, reading);
    if (orr_body_link.read(field, value, &target->body, reading)) return true;
    return orr_refuse_value(field, value, "a point [x, y, z], or a body's name or id", reading);
}

static bool check_target(const orr_field *field, const void *member, orr_error *error) {
    const orr_target *target = member;
    orr_field point = as_point(field);
    return orr_body_link.is_empty(&target->body) ? orr_doubles.check(&point, target->point, error)
                                                 : orr_body_link.check(field, &target->body, error);
}

static void write_target(const orr_field *field, const void *member, orr_writer *writer) {
    const orr_target *target = member;
    if (orr_body_link.is_empty(&target->body))
        orr_write_doubles(writer, target->point, 3);
    else
        orr_body_link.write(field, &target->body, writer);
}

static const orr_field_type target_type = {.read = read_target, .check = check_target, .write = write_target};

static const orr_behaviour behaviour_defaults = {.weight = 1, .k = 0.1F, .range = 20, .escape = true};

#define BEHAVIOUR(member, type) ORR_FIELD(#member, type, orr_behaviour, member)

static const orr_field behaviour_fields[] = {
    {ORR_FIELD("do", orr_word, orr_behaviour, type), .required = ORR_ALWAYS,
     .words = ORR_WORDS([ORR_SEEK] = "seek", [ORR_ARRIVE] = "arrive", [ORR_POTENTIAL] = "potential"),
     .later_words = ORR_WORDS("flee", "chase", "evade", "pattern", "follow_path", "go_to", "avoid")},
    {BEHAVIOUR(weight, orr_floats), ORR_RANGE(0, 1000)},
    {BEHAVIOUR(target, target_type), .required = ORR_ALWAYS},
    {BEHAVIOUR(k, orr_floats), ORR_RANGE(0, 1000), .only = ORR_VARIANT(ORR_POTENTIAL)},
    {BEHAVIOUR(range, orr_floats), ORR_RANGE(0, ORR_MAX_DISTANCE), .only = ORR_VARIANT(ORR_POTENTIAL)},
    {BEHAVIOUR(escape, orr_bools), .only = ORR_VARIANT(ORR_POTENTIAL)},
};

const orr_table orr_behaviour_table = {"a behaviour", ORR_ROWS(orr_behaviour, behaviour_fields),
                                       .defaults = &behaviour_defaults, .tagged = true,
                                       .variant_at = offsetof(orr_behaviour, type)};

orr_behaviour orr_default_behaviour(orr_behaviour_type type) {
    orr_behaviour behaviour = behaviour_defaults;
    behaviour.type = type;
    return behaviour;
}

#define AGENT(member, type) ORR_FIELD(#member, type, orr_agent_def, member)

static const orr_field agent_fields[] = {
    {AGENT(move, orr_word), .words = ORR_WORDS([ORR_NO_AGENT] = "", [ORR_WALK] = "walk"),
     .later_words = ORR_WORDS("fly", "car")},
    {AGENT(max_speed, orr_floats), ORR_RANGE(0, ORR_MAX_SPEED), .required = ORR_ALWAYS},
    {AGENT(max_accel, orr_floats), ORR_RANGE(0.001, 1e6), .zero_is_none = true},
    {AGENT(steer, orr_list), ORR_RANGE(0, ORR_MAX_BEHAVIOURS), .table = &orr_behaviour_table},
};

static const orr_table agent_table = {"an agent", ORR_ROWS(orr_agent_def, agent_fields),
                                      .defaults = &(const orr_agent_def){.move = ORR_WALK}};

static bool read_agent(const orr_field *field, const orr_value *value, void *member, orr_reading *reading) {
    (void)field;
    return value->type == ORR_NULL || orr_read_struct(&agent_table, value, member, reading);
}

static bool check_agent(const orr_field *field, const void *member, orr_error *error) {
    (void)field;
    return orr_check_struct(&agent_table, member, error);
}

static bool is_no_agent(const void *member) {
    return ((const orr_agent_def *)member)->move == ORR_NO_AGENT;
}

static void write_agent(const orr_field *field, const void *member, orr_writer *writer) {
    (void)field;
    if (is_no_agent(member))
        orr_write_null(writer);
    else
        orr_write_struct(&agent_table, member, writer);
}

const orr_field_type orr_agent = {read_agent, check_agent, write_agent, is_no_agent};

bool orr_check_steering(orr_steering steering, orr_error *error) {
    return orr_check_struct(&agent_table, &(orr_agent_def){.move = ORR_WALK, .steer = steering}, error);
}
