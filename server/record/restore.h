// Bringing a match back from a recording: to resume it after a crash, or to branch from one of its ticks.
#pragma once

#include "formats/bundle.h"
#include "formats/recording/entries.h"
#include "orrery/world.h"
#include "server/record/archive.h"

// To keep the world or the bundle, copy it out and zero it here. The rest lasts until restored_match_free.
typedef struct restored_match {
    const char *name;
    uint64_t epoch;     // for the match to go on with: one above any in the recording
    orr_world *world;   // with an all-zero host
    orr_bundle bundle;  // which orr_scene_load has had, and which keeps its files
    orr_bytes settings; // as recorded_match had them
    ORR_ARRAY(orr_seat) seats;
    uint64_t script_hash;
    orr_bytes script_state;              // what save_script gave at some tick, or empty
    ORR_ARRAY(orr_bytes) script_changes; // of each tick since, in order
    // False if another simulation version made it. The world is then at the last saved state, which may be
    // an earlier tick than was asked for. The log has said so.
    bool exact;
    struct orr_tape *tape; // its file, held for recorder_resume
    const char *path;
    orr_arena arena;
} restored_match;

#define RESTORE_LAST_TICK UINT64_MAX

// For `serve FILE.orr --from TICK`. Free the match whether or not this succeeds.
bool restore_branch(restored_match *match, const char *path, uint64_t tick, const orr_host *host,
                    orr_error *error);

// For --resume: calls `take` with each unfinished match in the folder, and frees it afterwards. Of those
// with one name, only the newest is taken. One that cannot be restored is logged and left as it is.
void restore_unfinished(const char *folder, const orr_host *host,
                        void (*take)(void *user, restored_match *match), void *user);

void restored_match_free(restored_match *match);
