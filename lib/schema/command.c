// The keys of each command. A `set` has those of a body as well.
#include "base/error.h"
#include "schema/fields.h"
#include "schema/rig.h"
#include "schema/schema.h"

enum {
    SPAWN = ORR_VARIANT(ORR_DO_SPAWN),
    REMOVE = ORR_VARIANT(ORR_DO_REMOVE),
    SET = ORR_VARIANT(ORR_DO_SET),
    IMPULSE = ORR_VARIANT(ORR_DO_IMPULSE),
    STEER = ORR_VARIANT(ORR_DO_STEER),
    PROPS = ORR_VARIANT(ORR_DO_PROPS),
    EMIT = ORR_VARIANT(ORR_DO_EMIT),
    END = ORR_VARIANT(ORR_DO_END),
    DRIVE = ORR_VARIANT(ORR_DO_DRIVE),
    PLAY = ORR_VARIANT(ORR_DO_PLAY),
    POSE = ORR_VARIANT(ORR_DO_POSE),
    ON_A_BODY = REMOVE | SET | IMPULSE | STEER | DRIVE | PLAY | POSE,
};

static const char *const words[ORR_COMMAND_TYPE_COUNT + 1] = {
    [ORR_DO_SPAWN] = "spawn",     [ORR_DO_REMOVE] = "remove", [ORR_DO_SET] = "set",
    [ORR_DO_IMPULSE] = "impulse", [ORR_DO_STEER] = "steer",   [ORR_DO_PROPS] = "props",
    [ORR_DO_EMIT] = "emit",       [ORR_DO_END] = "end",       [ORR_DO_DRIVE] = "drive",
    [ORR_DO_PLAY] = "play",       [ORR_DO_POSE] = "pose",
};

#define MAY(commands, member, type) ORR_FIELD(#member, type, orr_command, member), .only = (commands)
#define MUST(commands, member, type) MAY(commands, member, type), .required = (commands)

static const orr_field fields[] = {
    {ORR_FIELD("do", orr_word, orr_command, type), .required = ORR_ALWAYS, .words = words},
    {MAY(ON_A_BODY | PROPS, body, orr_body_link), .required = ON_A_BODY},
    {MUST(SPAWN, def, orr_nested), .table = &orr_body_table},
    {MUST(IMPULSE, impulse, orr_floats), ORR_WITHIN(ORR_MAX_FORCE)},
    {MAY(IMPULSE, angular_impulse, orr_floats), ORR_WITHIN(ORR_MAX_FORCE)},
    {MAY(IMPULSE, at, orr_doubles), ORR_WITHIN(ORR_MAX_DISTANCE),
     .given_at = offsetof(orr_command, off_centre)},
    {ORR_STEERING(orr_command), .only = STEER, .required = STEER, .may_be_empty = true},
    {MUST(DRIVE, controls, orr_floats), ORR_WITHIN(1)},
    {MUST(PROPS, props, orr_any_map), .may_be_empty = true},
    {MUST(EMIT, name, orr_label)},
    {MAY(EMIT, data, orr_any)},
    {MAY(EMIT, to, orr_labels)},
    {MAY(END, result, orr_any)},
    {MUST(PLAY, animation, orr_label), .may_be_empty = true},
    {MAY(PLAY, speed, orr_floats), ORR_RANGE(ORR_SLOWEST_PLAY, ORR_FASTEST_PLAY), .zero_is_none = true},
    {MAY(PLAY | POSE, blend, orr_floats), ORR_RANGE(0, ORR_LONGEST_ANIMATION)},
    {MUST(POSE, bones, orr_list), ORR_RANGE(1, ORR_MAX_PARTS), .table = &orr_bone_pose_table},
};

static const char *conflict(const void *object, orr_error *error) {
    const orr_command *command = object;
    if (command->type != ORR_DO_DRIVE || (command->controls[1] >= 0 && command->controls[2] >= 0))
        return NULL;
    orr_fail(error, ORR_INVALID, "\"controls\" has a negative throttle or brake; expected each from 0 to 1");
    return "controls";
}

static const orr_table table = {"this command", ORR_ROWS(orr_command, fields), .tagged = true,
                                .variant_at = offsetof(orr_command, type), .conflict = conflict};

bool orr_check_command(const orr_command *command, orr_error *error) {
    return orr_check_struct(&table, command, error) &&
           (command->type != ORR_DO_SET ||
            orr_check_changes(&orr_body_table, &command->def, command->keys, error));
}

bool orr_read_command(const orr_value *map, orr_command *command, const orr_binding *envelope,
                      orr_reading *reading) {
    const orr_value *verb = orr_value_get(map, "do");
    bool set = verb && verb->type == ORR_STRING && strcmp(verb->text, words[ORR_DO_SET]) == 0;
    orr_binding bindings[3] = {{.table = &table, .object = command}};
    size_t count = 1;
    if (set)
        bindings[count++] = (orr_binding){.table = &orr_body_table, .object = &command->def, .changes = true};
    if (envelope) bindings[count++] = *envelope;
    bool good = orr_read_bindings(map, bindings, count, reading);
    if (set) command->keys = bindings[1].set_bits;
    return good;
}

void orr_write_command_entries(const orr_command *command, orr_writer *writer) {
    orr_write_entries(&table, command, writer);
    if (command->type == ORR_DO_SET) orr_write_changes(&orr_body_table, &command->def, command->keys, writer);
}
