// Reading many bodies quickly, to draw them or to send them.
#pragma once

#include "orrery/world.h"

enum {
    ORR_POSE_ASLEEP = 1 << 0,
    ORR_POSE_STATIC = 1 << 1,
    ORR_POSE_HIDDEN = 1 << 2, // it has a `visible_to`
    ORR_POSE_RIG = 1 << 3,    // orr_world_bones has more
    ORR_POSE_GROUNDED = 1 << 4,
    ORR_POSE_BUSY = 1 << 5, // orr_world_body has more: it is a car, a rig or an agent with states
};

typedef struct orr_pose {
    orr_id id;
    double position[3];
    float rotation[4];
    float velocity[3], angular_velocity[3];
    uint32_t flags;         // ORR_POSE_*
    uint64_t teleported_at; // the last tick that set its pose, or 0
    // Each changes whenever what it covers does; a copy or a restore may start them again. The first covers
    // motion, trigger, kind, owner, visible_to, material, model, scale, agent, bone_materials, hit and hurt.
    uint32_t definition_revision, props_revision;
} orr_pose;

// Every body, in id order. Each call stores up to `capacity` and returns how many it did, which is 0 at the
// end. `cursor` starts at 0.
ORR_API size_t orr_world_poses(const orr_world *world, size_t *cursor, orr_pose *poses, size_t capacity);

// A part of a compound or a bone of a rig, in its body's frame.
typedef struct orr_part_pose {
    float position[3];
    float rotation[4];
} orr_part_pose;

// Returns how many bones or parts the body has, and stores the first `capacity` of them in order.
ORR_API size_t orr_world_bones(const orr_world *world, orr_id id, orr_part_pose *poses, size_t capacity);
