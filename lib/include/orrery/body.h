// How a body is described, and what can be read back about it.
#pragma once

#include "orrery/agent.h"
#include "orrery/common.h"

typedef enum orr_shape_type {
    ORR_SPHERE,
    ORR_CAPSULE,
    ORR_BOX,
    ORR_PLANE,
    ORR_MESH,
    ORR_COMPOUND,
    ORR_RIG,
} orr_shape_type;

// Only the fields of its type are read.
typedef struct orr_shape {
    orr_shape_type type;
    float radius;                 // sphere, capsule
    float half_length;            // capsule: of the segment along Y, without the caps
    float half_extents[3];        // box
    float plane[4];               // ax + by + cz + d = 0, solid behind its normal; always static
    const char *mesh;             // a name given to orr_world_add_mesh; always static
    const struct orr_part *parts; // compound
    uint32_t part_count;
    const char *rig; // a name given to orr_world_add_rig
} orr_shape;

// A sphere, capsule or box of a compound, posed in its body's frame.
typedef struct orr_part {
    orr_shape shape;
    float position[3];
    float rotation[4];
    const char *name;     // or NULL
    const char *material; // or NULL for the body's
} orr_part;

typedef enum orr_motion { ORR_DYNAMIC, ORR_KINEMATIC, ORR_STATIC } orr_motion;

typedef struct orr_names {
    const char *const *names;
    uint32_t count;
} orr_names;

// Some of a body's parts or bones by name, or else the whole body.
typedef struct orr_part_set {
    orr_names names;
    bool all;
} orr_part_set;

// Start from orr_default_body(). Each field is the scene key of the same name (docs/scenes.md).
typedef struct orr_body_def {
    orr_shape shape;
    orr_motion motion;
    double position[3];
    float rotation[4];
    float velocity[3]; // of the centre of mass
    float angular_velocity[3];
    float density;
    float mass; // 0 takes it from the density
    float friction;
    float restitution;
    float damping[2]; // linear and angular, in 1/s
    float gravity_scale;
    float force[3];        // acts until it is set again
    float torque[3];       // likewise
    bool lock_rotation[3]; // about the world's axes
    uint32_t layer, mask;  // two bodies meet when each one's mask has a bit of the other's layer
    bool trigger;
    bool events;
    double lifetime; // seconds; 0 is for ever
    const char *name, *kind;
    orr_bytes props; // a packed map, or empty
    const char *owner;
    orr_names visible_to; // empty is everyone
    const char *material, *model;
    float scale;
    orr_agent_def agent;
    const char *animation;    // rig: a name given to orr_world_add_animation
    orr_bytes bone_materials; // rig: a packed map from bones to materials, or empty
    orr_part_set hit, hurt;   // its hit boxes and its hurt boxes
} orr_body_def;

ORR_API orr_body_def orr_default_body(void);

// One bit for each field of orr_body_def that a `set` command can change.
enum {
    ORR_SET_MOTION = 1 << 0,
    ORR_SET_POSITION = 1 << 1,
    ORR_SET_ROTATION = 1 << 2,
    ORR_SET_VELOCITY = 1 << 3,
    ORR_SET_ANGULAR_VELOCITY = 1 << 4,
    ORR_SET_DENSITY = 1 << 5,
    ORR_SET_MASS = 1 << 6,
    ORR_SET_FRICTION = 1 << 7,
    ORR_SET_RESTITUTION = 1 << 8,
    ORR_SET_DAMPING = 1 << 9,
    ORR_SET_GRAVITY_SCALE = 1 << 10,
    ORR_SET_FORCE = 1 << 11,
    ORR_SET_TORQUE = 1 << 12,
    ORR_SET_LOCK_ROTATION = 1 << 13,
    ORR_SET_LAYER = 1 << 14,
    ORR_SET_MASK = 1 << 15,
    ORR_SET_TRIGGER = 1 << 16,
    ORR_SET_EVENTS = 1 << 17,
    ORR_SET_LIFETIME = 1 << 18,
    ORR_SET_KIND = 1 << 19,
    ORR_SET_PROPS = 1 << 20,
    ORR_SET_OWNER = 1 << 21,
    ORR_SET_VISIBLE_TO = 1 << 22,
    ORR_SET_MATERIAL = 1 << 23,
    ORR_SET_MODEL = 1 << 24,
    ORR_SET_SCALE = 1 << 25,
    ORR_SET_AGENT = 1 << 26,
    ORR_SET_ANIMATION = 1 << 27,
    ORR_SET_BONE_MATERIALS = 1 << 28,
    ORR_SET_HIT = 1 << 29,
    ORR_SET_HURT = 1 << 30,
};

// A body as it is now. Its pointers hold until the world next changes.
typedef struct orr_body_state {
    orr_id id;
    const char *name, *kind; // or NULL
    double position[3];
    float rotation[4];
    float velocity[3];
    float angular_velocity[3];
    orr_bytes props;
    uint64_t teleported_at; // the last tick that set its pose, or 0
    bool asleep;
    orr_agent_state agent;
    const char *owner;        // or NULL
    const char *animation;    // that a rig is playing or has played to its end, or NULL
    uint32_t bone_count;      // 0 unless it is a rig
    double animation_seconds; // how far into it the rig is
} orr_body_state;

// Triangles for static bodies to use. Both sides of a triangle are solid.
typedef struct orr_mesh_def {
    const float *vertices; // x, y, z
    uint32_t vertex_count;
    const uint32_t *triangles; // three vertex indices each
    uint32_t triangle_count;
} orr_mesh_def;
