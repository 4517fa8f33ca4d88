// The recordings that a replay server offers: one file, or those in a folder.
#pragma once

#include "formats/recording/summary.h"
#include "server/daemon/gate.h"
#include "server/record/folder.h"

#include <uv.h>

// Start from {0}.
typedef struct catalogue {
    const char *path;
    bool is_folder;
    label only_name; // of the one file

    uv_mutex_t lock; // of what was found last time, by name, so that only what has changed is read again
    folder_listing listing;
    ORR_ARRAY(struct catalogue_item) items;
} catalogue;

// Close it whether or not this succeeds.
bool catalogue_open(catalogue *self, const char *path, orr_error *error);
void catalogue_close(catalogue *self);

// The path of the recording with this name, in the arena, or NULL.
const char *catalogue_find(const catalogue *self, const char *name, orr_arena *arena, orr_error *error);

typedef struct catalogue_query {
    const char *player, *since, *until;
    uint32_t limit, offset;
} catalogue_query;

// A token may name a recording, or the match that it is of.
bool may_watch(const grant *granted, const char *name, const char *match);

// Writes "matches" and "total" into a map that is open. Any thread may call it.
bool catalogue_list(catalogue *self, const catalogue_query *query, const grant *granted, orr_writer *writer,
                    orr_error *error);
