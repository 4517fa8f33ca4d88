// What a trace line and a plain snapshot say of a world.
#include "formats/snapshot.h"

#include "schema/packed.h"

static void write_agent_entries(const orr_agent_state *agent, orr_writer *writer) {
    if (agent->move == ORR_CAR) {
        orr_write_number(orr_key(writer, "heading"), agent->heading);
        orr_write_floats(orr_key(writer, "controls"), agent->controls, 3);
    }
    if (agent->move == ORR_CAR || agent->move == ORR_WALK)
        orr_write_bool(orr_key(writer, "grounded"), agent->grounded);
    if (agent->state) orr_write_string(orr_key(writer, "state"), agent->state);
}

void orr_write_body_entries(const orr_body_state *body, orr_writer *writer) {
    orr_write_number(orr_key(writer, "id"), (double)body->id);
    if (body->name) orr_write_string(orr_key(writer, "name"), body->name);
    if (body->kind) orr_write_string(orr_key(writer, "kind"), body->kind);
    orr_write_doubles(orr_key(writer, "position"), body->position, 3);
    orr_write_floats(orr_key(writer, "rotation"), body->rotation, 4);
    orr_write_floats(orr_key(writer, "velocity"), body->velocity, 3);
    orr_write_floats(orr_key(writer, "angular_velocity"), body->angular_velocity, 3);
    write_agent_entries(&body->agent, writer);
    if (body->props.size) orr_write_packed(orr_key(writer, "props"), body->props);
    if (body->asleep) orr_write_bool(orr_key(writer, "asleep"), true);
    if (body->teleported_at) orr_write_number(orr_key(writer, "teleported_at"), (double)body->teleported_at);
    if (body->animation) orr_write_string(orr_key(writer, "animation"), body->animation);
}

void orr_write_bone(const orr_part_pose *bone, orr_writer *writer) {
    orr_open_map(writer);
    orr_write_floats(orr_key(writer, "position"), bone->position, 3);
    orr_write_floats(orr_key(writer, "rotation"), bone->rotation, 4);
    orr_close(writer);
}

static void write_bones(const orr_world *world, orr_id id, orr_writer *writer) {
    orr_part_pose bones[ORR_MAX_PARTS];
    size_t count = orr_world_bones(world, id, bones, ORR_MAX_PARTS);
    orr_open_list(orr_key(writer, "bones"));
    for (size_t i = 0; i < count; i++) orr_write_bone(&bones[i], writer);
    orr_close(writer);
}

void orr_write_body(const orr_world *world, const orr_body_state *body, orr_writer *writer) {
    orr_open_map(writer);
    orr_write_body_entries(body, writer);
    if (body->bone_count) write_bones(world, body->id, writer);
    orr_close(writer);
}

void orr_write_ending_entries(const orr_world *world, orr_writer *writer) {
    orr_bytes result = {0};
    if (!orr_world_ended(world, &result)) return;
    orr_write_bool(orr_key(writer, "ended"), true);
    orr_write_packed(orr_key(writer, "result"), result);
}

void orr_write_snapshot_entries(const orr_world *world, orr_writer *writer) {
    orr_write_number(orr_key(writer, "tick"), (double)orr_world_tick(world));
    orr_write_hash(orr_key(writer, "hash"), orr_world_hash(world));
    orr_bytes props = orr_world_props(world);
    if (props.size) orr_write_packed(orr_key(writer, "props"), props);
    orr_write_ending_entries(world, writer);
    orr_open_list(orr_key(writer, "bodies"));
    orr_body_state body;
    for (size_t at = 0; orr_world_next(world, &at, &body);) orr_write_body(world, &body, writer);
    orr_close(writer);
}

void orr_write_pair_entries(orr_id a, orr_id b, const char *part_a, const char *part_b, orr_writer *writer) {
    if (a) orr_write_number(orr_key(writer, "a"), (double)a);
    if (b) orr_write_number(orr_key(writer, "b"), (double)b);
    if (part_a) orr_write_string(orr_key(writer, "part_a"), part_a);
    if (part_b) orr_write_string(orr_key(writer, "part_b"), part_b);
}

static void write_emit_entries(const orr_event *event, orr_writer *writer) {
    orr_write_string(orr_key(writer, "name"), event->name);
    orr_write_packed(orr_key(writer, "data"), event->data);
    if (event->to.count == 0) return;
    orr_open_list(orr_key(writer, "to"));
    for (uint32_t i = 0; i < event->to.count; i++) orr_write_string(writer, event->to.names[i]);
    orr_close(writer);
}

void orr_write_event(const orr_event *event, orr_writer *writer) {
    orr_open_map(writer);
    orr_write_number(orr_key(writer, "tick"), (double)event->tick);
    orr_write_string(orr_key(writer, "event"), orr_event_name(event->type));
    orr_write_pair_entries(event->a, event->b, event->part_a, event->part_b, writer);
    if (event->type == ORR_EMIT) write_emit_entries(event, writer);
    if (event->type == ORR_CONTACT_BEGIN || event->type == ORR_HIT) {
        orr_write_doubles(orr_key(writer, "point"), event->point, 3);
        orr_write_floats(orr_key(writer, "normal"), event->normal, 3);
    }
    if (event->type == ORR_CONTACT_BEGIN) orr_write_number(orr_key(writer, "impulse"), event->impulse);
    if (event->type == ORR_HIT) orr_write_number(orr_key(writer, "speed"), event->speed);
    if (event->type != ORR_EMIT && event->name) orr_write_string(orr_key(writer, "animation"), event->name);
    orr_close(writer);
}

size_t orr_write_events(const orr_world *world, orr_writer *writer) {
    size_t count = 0;
    const orr_event *events = orr_world_events(world, &count);
    for (size_t i = 0; i < count; i++) orr_write_event(&events[i], writer);
    return count;
}
