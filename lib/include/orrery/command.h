// Commands: the way to change a running world. docs/commands.md describes each.
#pragma once

#include "orrery/body.h"

typedef enum orr_command_type {
    ORR_DO_SPAWN,
    ORR_DO_REMOVE,
    ORR_DO_SET,
    ORR_DO_IMPULSE,
    ORR_DO_STEER,
    ORR_DO_PROPS,
    ORR_DO_EMIT,
    ORR_DO_END,
    ORR_DO_DRIVE,
    ORR_DO_PLAY,
    ORR_DO_POSE,
    ORR_COMMAND_TYPE_COUNT,
} orr_command_type;

// In the body's frame, and in metres. What is not given stays as it is.
typedef struct orr_bone_pose {
    const char *name;
    float position[3];
    float rotation[4];
    bool has_position, has_rotation;
} orr_bone_pose;

typedef struct orr_bone_poses {
    const orr_bone_pose *poses;
    uint32_t count;
} orr_bone_poses;

// Start from {.type = ...}. Only the fields of its type are read.
typedef struct orr_command {
    orr_command_type type;
    orr_body_ref body;        // remove, set, impulse, steer, drive, play, pose; props: all zero is the world
    orr_body_def def;         // spawn; set
    uint64_t keys;            // set: the ORR_SET_ bits of the fields of `def` to take
    float impulse[3];         // impulse, in N s
    float angular_impulse[3]; // impulse, in N m s
    bool off_centre;          // impulse: act at the world point `at`, not at the centre of mass
    double at[3];
    orr_steering steer;    // steer
    float controls[3];     // drive: steer, throttle and brake
    orr_bytes props;       // props: a packed map to merge in, where null deletes a key
    const char *name;      // emit
    orr_bytes data;        // emit: a packed value, or empty
    orr_names to;          // emit: the players or teams that it is for; empty is everyone
    orr_bytes result;      // end: a packed value, or empty
    const char *animation; // play: or NULL for the rest pose
    float speed;           // play: 0 is 1
    float blend;           // play, pose: the seconds that bones take to get there
    orr_bone_poses bones;  // pose
} orr_command;

typedef struct orr_outcome {
    orr_id id;       // the body that a spawn made
    orr_error error; // its status is ORR_OK if the command was applied
} orr_outcome;
