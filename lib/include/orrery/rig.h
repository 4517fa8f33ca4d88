// Hitbox rigs and their animations. docs/rigs.md is the guide.
#pragma once

#include "orrery/world.h"

#define ORR_MAX_FRAMES 4096 // of one animation
#define ORR_MAX_SWINGS 64   // likewise

// One box for each bone, each with a name of its own. The unit is the artist's: a body's `scale` converts it.
typedef struct orr_rig_def {
    const orr_part *bones;
    uint32_t bone_count;
} orr_rig_def;

// From and until these seconds of an animation, these bones are hit boxes.
typedef struct orr_swing {
    orr_part_set hit;
    float from, until;
} orr_swing;

// Each field is the scene key of the same name.
typedef struct orr_animation_def {
    orr_names frames; // names of rigs, evenly spaced. They give the bones' poses, and not their sizes
    float seconds;    // from the first frame to the last, or round to the first again if it loops
    bool loop;
    const char *then; // the animation that follows it, or NULL
    float blend;      // the seconds that it takes to get into that one
    const orr_swing *swings;
    uint32_t swing_count;
} orr_animation_def;

// Like meshes, these are added before the bodies that use them, and frames before their animation.
ORR_API bool orr_world_add_rig(orr_world *world, const char *name, const orr_rig_def *rig, orr_error *error);
ORR_API bool orr_world_add_animation(orr_world *world, const char *name, const orr_animation_def *animation,
                                     orr_error *error);
