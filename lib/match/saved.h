// The records of a saved world, for the files that write, read and compare them.
#pragma once

#include "match/world.h"

// Appends one record about the body in `slot`, or about the world; or nothing, where the body has no such
// record.
typedef void orr_save_piece(const orr_world *world, uint32_t slot, orr_arena *arena, orr_buffer *out);

// saved.c
orr_save_piece orr_save_definition, orr_save_progress, orr_save_mind, orr_save_plans, orr_save_solver;

// A world that is being restored. Reading a record advances `in`.
typedef struct orr_restoring {
    orr_world *world;
    const orr_world *old; // may have the meshes, rigs and animations
    orr_bytes in;
    orr_arena arena;
    orr_indices resting;
    orr_error *error;
} orr_restoring;

// saved_actors.c
orr_save_piece orr_save_actor;
bool orr_restore_actor(orr_restoring *state, uint32_t slot);
void orr_save_clips(const orr_clips *clips, orr_save_options options, orr_buffer *out);
bool orr_restore_clips(orr_restoring *state, orr_clip_type type, uint64_t count);

// saved_history.c: one record for each tick that is kept, the oldest first.
void orr_save_history(const orr_world *world, orr_buffer *out);
bool orr_restore_history(orr_restoring *state, uint64_t count);
