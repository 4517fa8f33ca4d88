// Bodies coming, changing and going, through every layer that keeps something about them.
#include "base/error.h"
#include "match/world.h"
#include "schema/schema.h"
#include "schema/text.h"

enum {
    ACTOR_KEYS = ORR_SET_ANIMATION | ORR_SET_BONE_MATERIALS | ORR_SET_HIT | ORR_SET_HURT,
    // The keys that a viewer draws by.
    DEFINITION_KEYS = ORR_SET_MOTION | ORR_SET_TRIGGER | ORR_SET_KIND | ORR_SET_OWNER | ORR_SET_VISIBLE_TO |
                      ORR_SET_MATERIAL | ORR_SET_MODEL | ORR_SET_SCALE | ORR_SET_AGENT |
                      (ACTOR_KEYS & ~ORR_SET_ANIMATION),
    // The keys of `set` that the physics does not read, and that so wake nothing.
    LABEL_KEYS = ORR_SET_LIFETIME | ORR_SET_KIND | ORR_SET_PROPS | ORR_SET_OWNER | ORR_SET_VISIBLE_TO |
                 ORR_SET_MATERIAL | ORR_SET_MODEL | ACTOR_KEYS,
    POSE_KEYS = ORR_SET_POSITION | ORR_SET_ROTATION,
    OBSTACLE_KEYS = POSE_KEYS | ORR_SET_MOTION | ORR_SET_LAYER | ORR_SET_MASK | ORR_SET_TRIGGER,
};

static bool check_mesh(const orr_world *world, const orr_body_def *def, orr_error *error) {
    uint32_t index = orr_find_mesh(&world->physics, def->shape.mesh);
    if (index == ORR_NONE)
        return orr_fail(error, ORR_NOT_FOUND, "there is no mesh %s; expected one that the scene uses",
                        orr_quote(def->shape.mesh).text);
    const orr_bounds *bounds = &world->physics.meshes.items[index]->bounds;
    double reach = (double)def->scale * w_max(glms_vec3_max(bounds->high), -glms_vec3_min(bounds->low));
    if (reach <= ORR_MAX_DISTANCE) return true;
    return orr_fail(error, ORR_LIMIT,
                    "the mesh %s reaches %g m; expected a `scale` that keeps it within %g m",
                    orr_quote(def->shape.mesh).text, reach, ORR_MAX_DISTANCE);
}

uint32_t orr_place_body(orr_world *world, orr_id id, const orr_body_def *def, orr_error *error) {
    if (orr_slots_used(&world->physics.bodies.slots) >= ORR_MAX_BODIES)
        return orr_fail(error, ORR_LIMIT, "too many bodies; expected at most %d", ORR_MAX_BODIES);
    if (id > ORR_MAX_ID) return orr_fail(error, ORR_LIMIT, "the match has used every id");
    if (def->name && orr_slot_named(world, def->name))
        return orr_fail(error, ORR_CONFLICT, "there is already a body named %s; expected a name of its own",
                        orr_quote(def->name).text);
    if (def->shape.type == ORR_MESH && !check_mesh(world, def, error)) return 0;
    // The physics knows a rig as the compound that it is at rest.
    orr_body_def solid = *def, whole = *def;
    if (def->shape.type == ORR_RIG && !orr_shape_of_rig(world, def, &solid.shape, error)) return 0;
    whole.shape.parts = solid.shape.parts;
    whole.shape.part_count = solid.shape.part_count;
    if (!orr_check_actor(world, 0, &whole, UINT64_MAX, error)) return 0;

    uint32_t slot = orr_body_add(&world->physics, id, &solid);
    orr_table_follow(&world->bodies, ORR_COLUMNS(ORR_LABEL_COLUMNS), slot);
    orr_enrol(world, id, slot);
    orr_set_name(world, slot, def->name);
    orr_take_labels(world, slot, def, UINT64_MAX);
    orr_take_part_labels(world, slot, &solid.shape);
    orr_set_agent(&world->ai, slot, &def->agent);
    orr_note_coming(&world->ai, slot);
    orr_take_actor(world, slot, &whole, UINT64_MAX);
    if (def->shape.type == ORR_RIG) orr_mount_bones(world, orr_actor_of(world, slot), false);
    world->now.next_id = id + 1;
    return slot;
}

uint32_t orr_add_body(orr_world *world, const orr_body_def *def, orr_error *error) {
    orr_body_def plain = *def;
    if (!orr_resolve_agent(world, &plain.agent, false, error)) return 0;
    uint32_t slot = orr_place_body(world, world->now.next_id, &plain, error);
    if (slot) orr_rehash_one(world, slot);
    return slot;
}

// A rig's inertia and its size as an agent are those of its rest pose, whenever they are worked out.
static void change_physically(orr_world *world, uint32_t slot, const orr_body_def *def, uint64_t keys) {
    orr_ai *ai = &world->ai;
    const orr_actor *rig = def->shape.type == ORR_RIG ? orr_actor_of(world, slot) : NULL;
    if (keys & OBSTACLE_KEYS) orr_note_going(ai, slot);
    if (rig) orr_mount_bones(world, rig, true);
    orr_body_change(&world->physics, slot, def, keys);
    if (keys & OBSTACLE_KEYS) orr_note_coming(ai, slot);
    if (keys & POSE_KEYS) orr_own_labels(world, slot)->teleported_at = world->now.tick + 1;
    if (keys & ORR_SET_AGENT) orr_set_agent(ai, slot, &def->agent);
    orr_refit_agent(ai, slot);
    if (keys & (ORR_SET_POSITION | ORR_SET_VELOCITY)) orr_jolt(ai, slot);
    if (rig) orr_mount_bones(world, rig, false);
}

bool orr_change_body(orr_world *world, uint32_t slot, const orr_body_def *changes, uint64_t keys,
                     orr_error *error) {
    orr_body_def def;
    orr_describe_body(world, slot, &world->scratch, &def);
    if ((def.shape.type == ORR_MESH || def.shape.type == ORR_RIG) && keys & ORR_SET_SCALE &&
        changes->scale != def.scale)
        return orr_fail(error, ORR_CONFLICT, "`scale` is part of a %s's shape, which cannot be set",
                        def.shape.type == ORR_MESH ? "mesh" : "rig");
    orr_overlay_body(&def, changes, keys);
    if (!orr_check_body(&def, error) || !orr_check_actor(world, slot, &def, keys, error) ||
        (keys & ORR_SET_AGENT && !orr_resolve_agent(world, &def.agent, false, error)))
        return false;

    if (keys & ACTOR_KEYS) orr_take_actor(world, slot, &def, keys);
    if (keys & ~(uint64_t)LABEL_KEYS) change_physically(world, slot, &def, keys);
    if (keys & DEFINITION_KEYS) orr_own_labels(world, slot)->definition_revision++;
    orr_take_labels(world, slot, &def, keys);
    orr_rehash_one(world, slot);
    return true;
}

void orr_remove_body(orr_world *world, uint32_t slot) {
    orr_id id = world->physics.bodies.body[slot].id;
    world->now.bodies_hash -= world->bodies.digest[slot].hash;
    orr_strike_off(world, slot);
    orr_set_agent(&world->ai, slot, &(orr_agent_def){0});
    orr_note_going(&world->ai, slot);
    orr_body_remove(&world->physics, slot); // its last touches still name its parts
    orr_add_event(world, ORR_REMOVED, id)->to = orr_onlookers_of(world, slot, &world->event_arenas[0]);
    orr_drop_actor(world, slot);
    orr_release_labels(world, slot);
}

// Its lifetime is left out, since that counts from whenever it is set.
void orr_describe_body(const orr_world *world, uint32_t slot, orr_arena *arena, orr_body_def *def) {
    *def = orr_default_body();
    orr_body_describe(&world->physics, slot, arena, def);
    orr_describe_labels(world, slot, arena, def);
    orr_describe_actor(world, slot, arena, def);
    def->agent = orr_describe_agent(&world->ai, orr_agent_of(&world->ai, slot), arena);
    // A compound's origin can be outside the world while its centre of mass is not.
    for (int axis = 0; axis < 3; axis++)
        def->position[axis] = ORR_MAX(-ORR_MAX_DISTANCE, ORR_MIN(def->position[axis], ORR_MAX_DISTANCE));
}

orr_id orr_world_add(orr_world *world, const orr_body_def *def, orr_error *error) {
    ORR_EXACT_FLOATS;
    orr_arena_reset(&world->scratch);
    uint32_t slot = orr_check_body(def, error) ? orr_add_body(world, def, error) : 0;
    orr_sweep_heaps(world);
    return world->physics.bodies.body[slot].id;
}
