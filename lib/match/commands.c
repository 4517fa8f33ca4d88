// Applying commands. Each checks all that it needs before it changes anything.
#include "base/error.h"
#include "match/world.h"
#include "schema/schema.h"

// `slot` is the command's body, or 0 if it names none.
typedef bool command_function(orr_world *world, const orr_command *command, uint32_t slot,
                              orr_outcome *outcome);

static bool spawn(orr_world *world, const orr_command *command, uint32_t slot, orr_outcome *outcome) {
    slot = orr_add_body(world, &command->def, &outcome->error);
    if (slot) outcome->id = orr_add_event(world, ORR_SPAWNED, world->physics.bodies.body[slot].id)->a;
    return slot != 0;
}

static bool remove_body(orr_world *world, const orr_command *command, uint32_t slot, orr_outcome *outcome) {
    (void)command, (void)outcome;
    orr_remove_body(world, slot);
    return true;
}

static bool set(orr_world *world, const orr_command *command, uint32_t slot, orr_outcome *outcome) {
    return orr_change_body(world, slot, &command->def, command->keys, &outcome->error);
}

static bool impulse(orr_world *world, const orr_command *command, uint32_t slot, orr_outcome *outcome) {
    orr_physics *physics = &world->physics;
    if (physics->bodies.body[slot].motion != ORR_DYNAMIC)
        return orr_fail(&outcome->error, ORR_CONFLICT,
                        "body %llu cannot take an impulse; expected a dynamic body",
                        (unsigned long long)physics->bodies.body[slot].id);
    vec3s linear = orr_vec3(command->impulse), angular = orr_vec3(command->angular_impulse);
    if (command->off_centre) {
        orr_point at = orr_point_at(command->at);
        angular = glms_vec3_add(angular,
                                glms_vec3_cross(orr_between(&physics->bodies.position[slot], &at), linear));
    }
    orr_wake(physics, slot);
    orr_body_push(physics, slot, linear, angular);
    orr_jolt(&world->ai, slot);
    return true;
}

static bool steer(orr_world *world, const orr_command *command, uint32_t slot, orr_outcome *outcome) {
    return orr_steer_body(world, slot, command->steer, &outcome->error);
}

static bool drive(orr_world *world, const orr_command *command, uint32_t slot, orr_outcome *outcome) {
    return orr_drive_body(world, slot, command->controls, &outcome->error);
}

static bool play(orr_world *world, const orr_command *command, uint32_t slot, orr_outcome *outcome) {
    return orr_play(world, slot, command, &outcome->error);
}

static bool pose(orr_world *world, const orr_command *command, uint32_t slot, orr_outcome *outcome) {
    return orr_pose_bones(world, slot, command, &outcome->error);
}

static bool props(orr_world *world, const orr_command *command, uint32_t slot, orr_outcome *outcome) {
    orr_heap_ref old = slot ? orr_labels_of(world, slot)->props : world->now.props;
    orr_buffer *merged = &world->buffer;
    merged->size = 0;
    if (!orr_merge_props(orr_heap_bytes(&world->heap, old), command->props, merged, &outcome->error))
        return false;
    if (slot) {
        orr_set_props(world, slot, orr_buffer_bytes(merged));
        orr_rehash_one(world, slot);
    } else {
        orr_heap_set(&world->heap, &world->now.props, merged->data, merged->size);
    }
    return true;
}

static bool emit(orr_world *world, const orr_command *command, uint32_t slot, orr_outcome *outcome) {
    (void)slot, (void)outcome;
    orr_add_emit(world, command);
    return true;
}

static bool end(orr_world *world, const orr_command *command, uint32_t slot, orr_outcome *outcome) {
    (void)slot, (void)outcome;
    world->now.ended = true;
    orr_heap_set(&world->heap, &world->now.result, command->result.data, command->result.size);
    return true;
}

static const struct {
    command_function *apply;
    bool takes_body;
} commands_by_type[ORR_COMMAND_TYPE_COUNT] = {
    [ORR_DO_SPAWN] = {spawn, false},    [ORR_DO_REMOVE] = {remove_body, true}, [ORR_DO_SET] = {set, true},
    [ORR_DO_IMPULSE] = {impulse, true}, [ORR_DO_STEER] = {steer, true},        [ORR_DO_PROPS] = {props, true},
    [ORR_DO_EMIT] = {emit, false},      [ORR_DO_END] = {end, false},           [ORR_DO_DRIVE] = {drive, true},
    [ORR_DO_PLAY] = {play, true},       [ORR_DO_POSE] = {pose, true},
};

static bool apply(orr_world *world, const orr_command *command, orr_outcome *outcome) {
    if (world->now.ended) return orr_fail(&outcome->error, ORR_ENDED, "the match has ended");
    if (!orr_check_command(command, &outcome->error)) return false;
    uint32_t slot = 0;
    if (commands_by_type[command->type].takes_body && (command->body.name || command->body.id)) {
        slot = orr_resolve(world, command->body, &outcome->error);
        if (!slot) return false;
    }
    orr_arena_reset(&world->scratch);
    return commands_by_type[command->type].apply(world, command, slot, outcome);
}

void orr_apply_commands(orr_world *world, const orr_command *commands, size_t count, orr_outcome *outcomes) {
    for (size_t i = 0; i < count; i++) {
        orr_outcome unread, *outcome = outcomes ? &outcomes[i] : &unread;
        outcome->id = 0;
        outcome->error.status = ORR_OK;
        outcome->error.message[0] = '\0';
        apply(world, &commands[i], outcome);
    }
}
