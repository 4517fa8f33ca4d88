// `serve --watch`: noticing that a scene's files have changed, and loading them if they are sound.
#pragma once

#include "server/simulation.h"

// How often to call watch_poll.
enum { WATCH_PERIOD_MS = 100 };

typedef struct watch watch;

// Watches the files of `loaded`, which came from `def`. It copies what it needs of both.
watch *watch_create(const simulation_def *def, const simulation *loaded);
// NULL is allowed.
void watch_destroy(watch *self);

typedef enum watch_news {
    WATCH_QUIET,
    WATCH_BROKEN,   // the files have changed, and `error` says what is wrong with them
    WATCH_RELOADED, // `fresh` is the new match at tick 0, for the caller to run and to close
} watch_news;

// It reads the disk and loads scenes, so call it where that delays no tick. One thread at a time.
watch_news watch_poll(watch *self, simulation *fresh, orr_error *error);
