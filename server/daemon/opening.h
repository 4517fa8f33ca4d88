// The matches that a daemon starts with: its scene's, a branch of a recording, and those that it resumes.
#pragma once

#include "server/daemon/reloader.h"

typedef struct opening {
    const char *scene;         // the operand, or NULL
    const uint64_t *from_tick; // of a recording, or NULL for its last
    const char *resume_from;   // a folder, or NULL
    reloader *reloader;        // to start, or NULL
    label own_name;            // out: what the stage points to
} opening;

// Opens a room for a match that goes on in its own recording.
room *open_restored(hub *self, match_origin origin);

bool open_first_matches(hub *self, opening *given, orr_error *error);
