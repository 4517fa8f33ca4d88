// Actors: the bodies that are rigs, or have hit boxes or hurt boxes; and the rigs and animations that they
// use.
//
// A rig is a compound to the physics. Its bones' poses follow from the state here alone, so only that is
// saved.
#pragma once

#include "base/arena.h"
#include "base/heap.h"
#include "orrery/rig.h"
#include "physics/posing.h"

enum { ORR_MAX_ANIMATIONS = 4096 };

typedef struct orr_part_mask {
    uint64_t words[ORR_MAX_PARTS / 64];
} orr_part_mask;

static inline bool orr_mask_has(const orr_part_mask *mask, uint32_t part) {
    return mask->words[part / 64] >> part % 64 & 1;
}

static inline void orr_mask_add(orr_part_mask *mask, uint32_t part) {
    mask->words[part / 64] |= UINT64_C(1) << part % 64;
}

static inline bool orr_mask_any(const orr_part_mask *mask) {
    return mask->words[0] | mask->words[1] | mask->words[2] | mask->words[3];
}

// An animation, or a rig, which is one frame with sizes. It never changes, so copies of a world share it.
typedef struct orr_clip {
    const char *name;
    orr_bytes packed; // its definition
    uint64_t hash;
    orr_rig_def rig;
    orr_animation_def animation;
    orr_names tracks;           // the bones that it moves
    const orr_part_pose *poses; // for each frame, one for each track
    orr_part_mask *swings;      // of tracks
    float reach;                // of the farthest centre
    uint32_t references;
    orr_arena arena;
} orr_clip;

typedef enum orr_clip_type { ORR_RIG_CLIP, ORR_ANIMATION_CLIP, ORR_CLIP_TYPES } orr_clip_type;

// A clip's number is its place plus one, so that 0 is none.
typedef struct orr_clips {
    ORR_ARRAY(orr_clip *) list;
    orr_index by_name;
} orr_clips;

// These two have no padding, since they are hashed as they are.

typedef struct orr_bone {
    orr_part_pose from;   // while it blends
    orr_part_pose held;   // by a `pose` command
    float blend, blended; // the seconds that the blend takes, and that it has had; 0 once it is over
    uint32_t track;       // of the animation, plus one; 0 leaves it in the rest pose
    uint32_t is_held;
} orr_bone;

typedef struct orr_playback {
    double seconds;
    float speed;
    uint32_t is_running;
} orr_playback;

typedef struct orr_actor {
    uint32_t slot;
    uint32_t rig, animation; // numbers of clips
    orr_playback playback;
    bool is_posing;     // its bones may move in the next tick
    orr_heap_ref bones; // an orr_bone for each
    orr_heap_ref bone_materials;
    orr_part_mask hit, hurt;
    bool all_hit, all_hurt;
    orr_heap_ref struck; // the ids that this swing has hit, in order
    uint64_t hash;       // its share of its body's salt
} orr_actor;

typedef struct orr_stage {
    // State
    orr_clips clips[ORR_CLIP_TYPES];
    ORR_ARRAY(orr_actor) actors; // in no order

    // Of this tick only: the actors that can be hurt
    orr_tree_entries entries;
    orr_tree tree;
    bool is_planted;
} orr_stage;

// clips.c
uint32_t orr_find_clip(const orr_clips *clips, const char *name);
// Says what is missing, and the nearest name, if there is none.
uint32_t orr_need_clip(const orr_stage *stage, orr_clip_type type, const char *name, orr_error *error);
void orr_share_clip(orr_clips *clips, orr_clip *clip);
void orr_stage_copy(orr_stage *to, const orr_stage *from);
void orr_stage_free(orr_stage *stage);
// The parts that a set names, of those in `names`, where a part with no name is NULL.
bool orr_mask_of(const orr_part_set *set, orr_names names, orr_part_mask *mask, orr_error *error);
// ORR_NONE if it is not there.
uint32_t orr_find_part(orr_names names, const char *name, orr_error *error);

static inline orr_clip *orr_clip_of(const orr_stage *stage, orr_clip_type type, uint32_t number) {
    return number ? stage->clips[type].list.items[number - 1] : NULL;
}

// The stretches between an animation's frames.
static inline uint32_t orr_spans_of(const orr_clip *clip) {
    return clip->animation.frames.count - !clip->animation.loop;
}

// actors.c: the keys of a body that make it one. A check changes nothing, and what follows it cannot fail.
// The compound that a rig is at rest. Its parts go in the world's scratch.
bool orr_shape_of_rig(orr_world *world, const orr_body_def *def, orr_shape *compound, orr_error *error);
// `def` has its parts, even if it is a rig. `slot` is 0 for a body that is about to come.
bool orr_check_actor(orr_world *world, uint32_t slot, const orr_body_def *def, uint64_t keys,
                     orr_error *error);
void orr_take_actor(orr_world *world, uint32_t slot, const orr_body_def *def, uint64_t keys);
void orr_describe_actor(const orr_world *world, uint32_t slot, orr_arena *arena, orr_body_def *def);
void orr_drop_actor(orr_world *world, uint32_t slot);
void orr_rehash_actor(orr_world *world, orr_actor *actor);

// animation.c
bool orr_check_animation(const orr_stage *stage, uint32_t rig, const char *name, float scale,
                         orr_error *error);
void orr_start_animation(orr_world *world, orr_actor *actor, uint32_t animation, float speed, float blend);
// For a scene's reader: as if the body had had this `animation` when it was added.
bool orr_begin_with_animation(orr_world *world, orr_id id, const char *name, orr_error *error);
bool orr_play(orr_world *world, uint32_t slot, const orr_command *command, orr_error *error);
bool orr_pose_bones(orr_world *world, uint32_t slot, const orr_command *command, orr_error *error);
// Where a bone will be so many seconds from now, within this tick.
orr_part_pose orr_bone_pose_after(const orr_world *world, const orr_actor *actor, uint32_t bone,
                                  double seconds);
// Gives the physics the bones' poses, or else their rest poses, from which mass and size are worked out.
void orr_mount_bones(orr_world *world, const orr_actor *actor, bool at_rest);
// The phase: moves every rig on by a tick.
void orr_animate(orr_world *world);

// hits.c: the phase, between solving and integrating.
void orr_find_hits(orr_world *world);
