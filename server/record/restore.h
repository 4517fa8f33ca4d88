// Bringing a match back from a recording: to resume it after a crash, or to branch from one of its ticks.
#pragma once

#include "formats/recording/chunks.h"
#include "formats/recording/seats.h"
#include "server/simulation.h"

// To keep the simulation, move it out and zero it here. The rest lasts until restored_match_free.
typedef struct restored_match {
    const char *name;
    uint64_t epoch;        // for the match to go on with: one above any in the recording
    simulation simulation; // `recorded`, with its rules' state restored and an all-zero host
    orr_bytes settings;    // as recorded_match had them
    orr_seats seats;
    // False if another simulation version made it. The world is then at the last saved state, which may be
    // an earlier tick than was asked for. The log has said so.
    bool exact;
    bool paused; // when its recording stopped; false for a branch
    const char *path;
    orr_chunk_writer file; // these two are for recorder_resume
    orr_seats players;
    orr_arena arena;
} restored_match;

typedef struct restore_options {
    orr_host host; // to simulate on until the tick is reached
    orr_rules_limits limits;
} restore_options;

#define RESTORE_LAST_TICK UINT64_MAX

// For `serve FILE.orr --from TICK`. Free the match whether or not this succeeds.
bool restore_branch(restored_match *match, const char *path, uint64_t tick, const restore_options *options,
                    orr_error *error);

// From the last tick of a tape, which stays its caller's. Free the match whether or not this succeeds, and
// fill in its `file` to go on recording.
bool restore_tape(restored_match *match, orr_tape *tape, const restore_options *options, orr_error *error);

// For --resume: calls `take` with each unfinished match in the folder, and frees it afterwards. Of those
// with one name, only the newest is taken. One that cannot be restored is logged and left as it is.
void restore_unfinished(const char *folder, const restore_options *options,
                        void (*take)(void *user, restored_match *match), void *user);

void restored_match_free(restored_match *match);
