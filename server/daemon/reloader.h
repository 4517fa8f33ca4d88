// `serve --watch`: polls a scene's files off the loop's thread, and hands its match each sound change.
#pragma once

#include "server/daemon/hub.h"
#include "server/watch.h"

typedef struct reloader {
    hub *hub;
    char match[MAX_MATCH_NAME_BYTES + 1];
    watch *watch; // or NULL if nothing is watched
    uv_timer_t timer;
    uv_work_t poll;
    watch_news news;
    simulation fresh;
    orr_error error;
} reloader;

// The match has the name of the simulation.
void reloader_start(reloader *self, hub *owner, const simulation_def *def, const simulation *loaded);
// Both take one that is all zero. Run the loop to its end between them.
void reloader_stop(reloader *self);
void reloader_free(reloader *self);
