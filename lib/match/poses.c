// Reading many bodies quickly.
#include "orrery/poses.h"

#include "match/world.h"

static void read_pose(const orr_world *world, uint32_t slot, orr_pose *pose) {
    const orr_physics *physics = &world->physics;
    const orr_body *body = &physics->bodies.body[slot];
    const orr_body_labels *labels = orr_labels_of(world, slot);
    const orr_actor *actor = orr_actor_of(world, slot);
    pose->id = body->id;
    // Only a compound's origin is not its centre of mass, and asking spares a look at its traits.
    orr_put_point(pose->position,
                  labels->part_labels ? orr_body_origin(physics, slot) : physics->bodies.position[slot]);
    memcpy(pose->rotation, physics->bodies.rotation[slot].quaternion.raw, sizeof pose->rotation);
    orr_put_vec3(pose->velocity, physics->bodies.velocity[slot].linear);
    orr_put_vec3(pose->angular_velocity, physics->bodies.velocity[slot].angular);
    pose->flags = (body->motion == ORR_DYNAMIC && !body->awake_at ? ORR_POSE_ASLEEP : 0) |
                  (body->motion == ORR_STATIC ? ORR_POSE_STATIC : 0) |
                  (labels->visible_to ? ORR_POSE_HIDDEN : 0) |
                  (actor && actor->rig ? ORR_POSE_RIG | ORR_POSE_BUSY : 0);
    const orr_agent_info *agent = &world->ai.agents.info[orr_agent_of(&world->ai, slot)];
    if (agent->grounded) pose->flags |= ORR_POSE_GROUNDED;
    if (agent->machine || agent->move == ORR_CAR) pose->flags |= ORR_POSE_BUSY;
    pose->teleported_at = labels->teleported_at;
    pose->definition_revision = labels->definition_revision;
    pose->props_revision = labels->props_revision;
}

size_t orr_world_poses(const orr_world *world, size_t *cursor, orr_pose *poses, size_t capacity) {
    ORR_EXACT_FLOATS;
    size_t count = 0, at = *cursor;
    for (; at < world->roster.count && count < capacity; at++)
        if (world->roster.items[at].slot) read_pose(world, world->roster.items[at].slot, &poses[count++]);
    *cursor = at;
    return count;
}

size_t orr_world_bones(const orr_world *world, orr_id id, orr_part_pose *poses, size_t capacity) {
    const orr_physics *physics = &world->physics;
    uint32_t slot = orr_slot_of(world, id);
    size_t count = 0;
    if (!orr_traits_of(physics, slot)->compound) return 0;
    ORR_EACH_SHAPE(shape, physics, slot) {
        if (count < capacity) poses[count] = orr_part_pose_of(physics, shape);
        count++;
    }
    return count;
}
