// What all who watch one recording share: its file, and its scene.
#pragma once

#include "formats/recording/outline.h"
#include "formats/scene.h"

#include <uv.h>

typedef struct showing {
    struct showing *next;
    unsigned holders;
    const char *path, *name; // on disk, and as clients know it

    uv_mutex_t lock; // until it is loaded; after that none of these changes
    bool loaded;
    orr_tape *tape;
    orr_scene scene;
    orr_world *world; // or NULL, if this release cannot read the scene. It then has the default look
    orr_arena arena;
} showing;

// These two are for the loop's thread. The first finds one in the list, or adds one.
showing *showing_hold(showing **list, const char *path, const char *name);
void showing_release(showing **list, showing *self);

// For a worker: opens an outline of the caller's own, and loads the scene if nobody has yet.
bool showing_open(showing *self, orr_outline *outline, orr_error *error);
