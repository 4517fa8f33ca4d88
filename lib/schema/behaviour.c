// The keys of the behaviours that steer an agent.
#include "base/error.h"
#include "schema/fields.h"
#include "schema/schema.h"

#define LONGEST_SECONDS 1e6

// A point is read as if by this row.
static orr_field as_point(const orr_field *field) {
    return (orr_field){ORR_FIELD(field->key, orr_doubles, orr_target, point), ORR_WITHIN(ORR_MAX_DISTANCE)};
}

static bool read_target(const orr_field *field, const orr_value *value, void *member, orr_reading *reading) {
    orr_target *target = member;
    orr_field point = as_point(field);
    if (value->type == ORR_LIST) return orr_doubles.read(&point, value, target->point, reading);
    target->noticed = value->type == ORR_STRING && strcmp(value->text, ORR_NOTICED) == 0;
    if (target->noticed || orr_body_link.read(field, value, &target->body, reading)) return true;
    return orr_refuse_value(field, value, "a point [x, y, z], or a body's name or id", reading);
}

static bool check_target(const orr_field *field, const void *member, orr_error *error) {
    const orr_target *target = member;
    orr_field point = as_point(field);
    if (target->noticed) return true;
    if (target->body.name && strcmp(target->body.name, ORR_NOTICED) == 0)
        return orr_fail(error, ORR_INVALID, "\"%s\" cannot be a body named " ORR_NOTICED "; expected its id",
                        field->key);
    return orr_body_link.is_empty(&target->body) ? orr_doubles.check(&point, target->point, error)
                                                 : orr_body_link.check(field, &target->body, error);
}

static void write_target(const orr_field *field, const void *member, orr_writer *writer) {
    const orr_target *target = member;
    if (target->noticed)
        orr_write_string(writer, ORR_NOTICED);
    else if (orr_body_link.is_empty(&target->body))
        orr_write_doubles(writer, target->point, 3);
    else
        orr_body_link.write(field, &target->body, writer);
}

static const orr_field_type target_type = {
    .read = read_target,
    .check = check_target,
    .write = write_target,
    .schema = "{'type':['array','string','integer'],'items':{'type':'number'},'minItems':3,'maxItems':3}"};

static bool read_path(const orr_field *field, const orr_value *value, void *member, orr_reading *reading) {
    if (value->type != ORR_LIST) return orr_refuse_value(field, value, "a list of points [x, y, z]", reading);
    double(*points)[3] = orr_arena_alloc(reading->arena, value->count * sizeof *points);
    *(orr_waypoints *)member = (orr_waypoints){points, value->count};
    orr_field point = as_point(field);
    for (const orr_value *item = value->first; item; item = item->next)
        if (!orr_doubles.read(&point, item, *points++, reading)) return false;
    return true;
}

static bool check_path(const orr_field *field, const void *member, orr_error *error) {
    const orr_waypoints *path = member;
    orr_field point = as_point(field);
    if (!path->points || !path->count || path->count > ORR_MAX_WAYPOINTS)
        return orr_fail(error, path->count > ORR_MAX_WAYPOINTS ? ORR_LIMIT : ORR_INVALID,
                        "\"%s\" has %u points; expected 1 to %d", field->key, path->points ? path->count : 0,
                        ORR_MAX_WAYPOINTS);
    for (uint32_t i = 0; i < path->count; i++)
        if (!orr_doubles.check(&point, path->points[i], error)) return false;
    return true;
}

static void write_path(const orr_field *field, const void *member, orr_writer *writer) {
    (void)field;
    const orr_waypoints *path = member;
    orr_open_list(writer);
    for (uint32_t i = 0; i < path->count; i++) orr_write_doubles(writer, path->points[i], 3);
    orr_close(writer);
}

static const orr_field_type path_type = {
    .read = read_path,
    .check = check_path,
    .write = write_path,
    .schema =
        "{'type':'array','items':{'type':'array','items':{'type':'number'},'minItems':3,'maxItems':3}}"};

static const orr_field move_fields[] = {
    {ORR_FIELD("velocity", orr_floats, orr_pattern_move, velocity), ORR_MAGNITUDE(ORR_MAX_SPEED)},
    {ORR_FIELD("seconds", orr_floats, orr_pattern_move, seconds), ORR_RANGE(0.001, LONGEST_SECONDS),
     .required = ORR_ALWAYS},
};

static const orr_table move_table = {"a move of a pattern", ORR_ROWS(orr_pattern_move, move_fields)};

// Saved states leave these out, so changing one changes the meaning of old files.
static const orr_behaviour defaults = {
    .weight = 1, .k = 0.1F, .escape = true, .turn_rate = 2, .horizon = 1.5F, .priority = 1};

static const char *const words[ORR_BEHAVIOUR_TYPE_COUNT + 1] = {
    [ORR_SEEK] = "seek",       [ORR_ARRIVE] = "arrive",     [ORR_POTENTIAL] = "potential",
    [ORR_FLEE] = "flee",       [ORR_CHASE] = "chase",       [ORR_EVADE] = "evade",
    [ORR_PATTERN] = "pattern", [ORR_WANDER] = "wander",     [ORR_FOLLOW_PATH] = "follow_path",
    [ORR_GO_TO] = "go_to",     [ORR_SEPARATE] = "separate", [ORR_ALIGN] = "align",
    [ORR_COHERE] = "cohere",   [ORR_FOLLOW] = "follow",     [ORR_INTERPOSE] = "interpose",
    [ORR_HIDE] = "hide",       [ORR_FACE] = "face",         [ORR_VELOCITY] = "velocity",
    [ORR_JUMP] = "jump",       [ORR_AVOID] = "avoid",
};

#define OF(type) ORR_VARIANT(ORR_##type)

enum {
    RANGED = OF(FLEE) | OF(EVADE) | OF(POTENTIAL) | OF(HIDE) | OF(SEPARATE) | OF(ALIGN) | OF(COHERE),
    MOVING = (OF(BEHAVIOUR_TYPE_COUNT) - 1) & ~(OF(FACE) | OF(JUMP) | OF(AVOID)),
};

#define MAY(types, member, type) ORR_FIELD(#member, type, orr_behaviour, member), .only = (types)
#define MUST(types, member, type) MAY(types, member, type), .required = (types)

static const orr_field fields[] = {
    {ORR_FIELD("do", orr_word, orr_behaviour, type), .required = ORR_ALWAYS, .words = words},
    {ORR_FIELD("weight", orr_floats, orr_behaviour, weight), ORR_RANGE(0, 1000)},
    {MUST(ORR_TARGETED_BEHAVIOURS, target, target_type)},
    {MAY(MOVING, speed, orr_floats), ORR_RANGE(0.001, ORR_MAX_SPEED), .zero_is_none = true},
    {MAY(OF(POTENTIAL), k, orr_floats), ORR_RANGE(0, 1000)},
    {MAY(RANGED, range, orr_floats), ORR_RANGE(0.001, ORR_MAX_DISTANCE), .zero_is_none = true},
    {MAY(OF(POTENTIAL), escape, orr_bools)},
    {MUST(OF(FOLLOW_PATH), path, path_type)},
    {MAY(OF(FOLLOW_PATH), loop, orr_bools)},
    {MUST(OF(PATTERN), moves, orr_list), ORR_RANGE(1, ORR_MAX_WAYPOINTS), .table = &move_table},
    {MAY(OF(WANDER), turn_rate, orr_floats), ORR_RANGE(0, 100)},
    {MAY(OF(FOLLOW), offset, orr_floats), ORR_WITHIN(ORR_MAX_DISTANCE)},
    {MUST(OF(INTERPOSE), other, target_type)},
    {MUST(OF(VELOCITY), velocity, orr_floats), ORR_MAGNITUDE(ORR_MAX_SPEED)},
    {MAY(OF(AVOID), horizon, orr_floats), ORR_RANGE(0.1, 10)},
    {MAY(OF(AVOID), priority, orr_floats), ORR_RANGE(0.001, 1000)},
};

const orr_table orr_behaviour_table = {"a behaviour", ORR_ROWS(orr_behaviour, fields), .defaults = &defaults,
                                       .tagged = true, .variant_at = offsetof(orr_behaviour, type)};

orr_behaviour orr_default_behaviour(orr_behaviour_type type) {
    orr_behaviour behaviour = defaults;
    behaviour.type = type;
    return behaviour;
}

static bool read_steering(const orr_field *field, const orr_value *value, void *member,
                          orr_reading *reading) {
    return orr_list.read(field, value, member, reading);
}

// An agent has one route and one way of avoiding.
static bool check_steering(const orr_field *field, const void *member, orr_error *error) {
    const orr_steering *steering = member;
    if (!orr_list.check(field, member, error)) return false;
    for (uint32_t i = 0, seen = 0; i < steering->count; i++) {
        orr_behaviour_type type = steering->behaviours[i].type;
        if (seen & ORR_VARIANT(type) & (OF(GO_TO) | OF(AVOID)))
            return orr_fail(error, ORR_INVALID, "\"%s\" has \"%s\" twice; expected it once at most",
                            field->key, words[type]);
        seen |= ORR_VARIANT(type);
    }
    return true;
}

static void write_steering(const orr_field *field, const void *member, orr_writer *writer) {
    orr_list.write(field, member, writer);
}

static bool is_idle(const void *member) {
    return orr_list.is_empty(member);
}

const orr_field_type orr_steering_list = {read_steering, check_steering, write_steering, is_idle,
                                          "{'type':'array','items':@}"};
