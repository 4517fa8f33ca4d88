// Simulating a recording again, from the saved state before any tick. Every tick is checked against its hash.
#pragma once

#include "formats/recording/cursor.h"
#include "formats/recording/seats.h"
#include "formats/scene.h"

// Start from {.outline = ..., .scene = ..., .world = ...}. All three stay the caller's.
typedef struct orr_rerun {
    orr_outline *outline;
    const orr_world *scene; // as the recording's files give it
    orr_world *world;
    bool keeps_sidelines; // the seats and the rules' state, which the world does not need
    orr_seats seats;
    orr_buffer script;
    bool diverged; // why it last failed

    bool placed;
    uint32_t segment;
    orr_cursor ticks, audit;
    orr_buffer spare;
    orr_arena arena;
    orr_command_list commands;
    ORR_ARRAY(orr_outcome) outcomes;
} orr_rerun;

// Goes to a segment's last saved state at or before the tick. Any simulation version will do.
bool orr_rerun_restore(orr_rerun *rerun, uint32_t segment, uint64_t tick, orr_error *error);
// One tick on, which the segment must have.
bool orr_rerun_step(orr_rerun *rerun, orr_error *error);
// Goes to where the tick is the fewest steps away, in a segment that this release can simulate.
bool orr_rerun_aim(orr_rerun *rerun, uint32_t segment, uint64_t tick, orr_error *error);
// Goes back to a copy of its world that was made in this segment. The sidelines do not follow.
void orr_rerun_go_back(orr_rerun *rerun, const orr_world *copy);
// Aims, and then takes those steps.
bool orr_rerun_seek(orr_rerun *rerun, uint32_t segment, uint64_t tick, orr_error *error);
void orr_rerun_free(orr_rerun *rerun);

// The world that the files of a recording give. `options` and `scene` may be NULL.
orr_world *orr_load_recorded_scene(const orr_outline *outline, const orr_scene_options *options,
                                   orr_scene *scene, orr_error *error);
