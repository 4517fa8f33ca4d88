// Bodies coming and going, through every layer that keeps something about them.
#include "base/error.h"
#include "match/world.h"
#include "schema/schema.h"

bool orr_resolve_goals(const orr_world *world, orr_steering steer, orr_goal *goals, orr_error *error) {
    for (uint32_t i = 0; i < steer.count; i++) {
        orr_body_ref target = steer.behaviours[i].target.body;
        goals[i] = (orr_goal){.def = steer.behaviours[i]};
        if (!target.name && !target.id) continue;
        goals[i].target_slot = orr_resolve(world, target, error);
        if (!goals[i].target_slot) return false;
        goals[i].def.target = (orr_target){.body.id = world->physics.bodies.body[goals[i].target_slot].id};
    }
    return true;
}

static bool check_mesh(const orr_world *world, const orr_body_def *def, orr_error *error) {
    uint32_t index = orr_find_mesh(&world->physics, def->shape.mesh);
    if (index == ORR_NONE)
        return orr_fail(error, ORR_NOT_FOUND, "there is no mesh \"%s\"; expected one that the scene uses",
                        def->shape.mesh);
    const orr_bounds *bounds = &world->physics.meshes.items[index]->bounds;
    double reach = (double)def->scale * w_max(glms_vec3_max(bounds->high), -glms_vec3_min(bounds->low));
    if (reach <= ORR_MAX_DISTANCE) return true;
    return orr_fail(error, ORR_LIMIT,
                    "the mesh \"%s\" reaches %g m; expected a `scale` that keeps it within %g m",
                    def->shape.mesh, reach, ORR_MAX_DISTANCE);
}

uint32_t orr_place_body(orr_world *world, orr_id id, const orr_body_def *def, orr_error *error) {
    if (orr_slots_used(&world->physics.bodies.slots) >= ORR_MAX_BODIES)
        return orr_fail(error, ORR_LIMIT, "too many bodies; expected at most %d", ORR_MAX_BODIES);
    if (id > ORR_MAX_ID) return orr_fail(error, ORR_LIMIT, "the match has used every id");
    if (def->name && orr_slot_named(world, def->name))
        return orr_fail(error, ORR_CONFLICT,
                        "there is already a body named \"%s\"; expected a name of its own", def->name);
    if (def->shape.type == ORR_MESH && !check_mesh(world, def, error)) return 0;
    uint32_t slot = orr_body_add(&world->physics, id, def);
    orr_table_follow(&world->bodies, ORR_COLUMNS(ORR_LABEL_COLUMNS), slot);
    orr_enrol(world, id, slot);
    orr_set_name(world, slot, def->name);
    orr_take_labels(world, slot, def, UINT64_MAX);
    orr_take_part_names(world, slot, &def->shape);
    orr_set_agent(&world->ai, slot, &def->agent);
    world->now.next_id = id + 1;
    return slot;
}

uint32_t orr_add_body(orr_world *world, const orr_body_def *def, orr_error *error) {
    orr_goal goals[ORR_MAX_BEHAVIOURS];
    bool is_agent = def->agent.move != ORR_NO_AGENT;
    if (is_agent && !orr_resolve_goals(world, def->agent.steer, goals, error)) return 0;
    uint32_t slot = orr_place_body(world, world->now.next_id, def, error);
    if (!slot) return 0;
    if (is_agent) orr_set_goals(&world->ai, orr_agent_of(&world->ai, slot), goals, def->agent.steer.count);
    orr_rehash_one(world, slot);
    return slot;
}

void orr_remove_body(orr_world *world, uint32_t slot) {
    orr_id id = world->physics.bodies.body[slot].id;
    world->now.bodies_hash -= world->bodies.digest[slot].hash;
    orr_strike_off(world, slot);
    orr_set_agent(&world->ai, slot, &(orr_agent_def){0});
    orr_body_remove(&world->physics, slot); // its last touches still name its parts
    orr_release_labels(world, slot);
    orr_add_event(world, ORR_REMOVED, id);
}

// Its lifetime is left out, since that counts from whenever it is set.
void orr_describe_body(const orr_world *world, uint32_t slot, orr_arena *arena, orr_body_def *def) {
    *def = orr_default_body();
    orr_body_describe(&world->physics, slot, arena, def);
    orr_describe_labels(world, slot, arena, def);
    def->agent = orr_describe_agent(&world->ai, orr_agent_of(&world->ai, slot), arena);
    // A compound's origin can be outside the world while its centre of mass is not.
    for (int axis = 0; axis < 3; axis++)
        def->position[axis] = ORR_MAX(-ORR_MAX_DISTANCE, ORR_MIN(def->position[axis], ORR_MAX_DISTANCE));
}

bool orr_steer_body(orr_world *world, uint32_t slot, orr_steering steer, orr_error *error) {
    uint32_t agent = orr_agent_of(&world->ai, slot);
    orr_goal goals[ORR_MAX_BEHAVIOURS];
    if (!agent)
        return orr_fail(error, ORR_CONFLICT, "body %llu cannot be steered; expected one with an `agent`",
                        (unsigned long long)world->physics.bodies.body[slot].id);
    if (!orr_resolve_goals(world, steer, goals, error)) return false;
    orr_set_goals(&world->ai, agent, goals, steer.count);
    orr_rehash_one(world, slot);
    return true;
}

orr_id orr_world_add(orr_world *world, const orr_body_def *def, orr_error *error) {
    ORR_EXACT_FLOATS;
    uint32_t slot = orr_check_body(def, error) ? orr_add_body(world, def, error) : 0;
    return world->physics.bodies.body[slot].id;
}

bool orr_world_steer(orr_world *world, orr_id agent, orr_steering steer, orr_error *error) {
    ORR_EXACT_FLOATS;
    uint32_t slot =
        orr_check_steering(steer, error) ? orr_resolve(world, (orr_body_ref){.id = agent}, error) : 0;
    return slot && orr_steer_body(world, slot, steer, error);
}
