// What `orrery export` writes: poses, events or commands, as JSON Lines or CSV.
#pragma once

#include "server/output.h"
#include "server/replay/playback.h"
#include "server/replay/range.h"

// Start from the first five fields, with a range that is settled.
typedef struct exporter {
    playback *source;
    tick_range range;
    bool csv;
    FILE *file;
    const char *file_name;
    orr_buffer out, row;
    orr_arena arena;
    orr_writer writer;
    progress bar;
} exporter;

// Of the first tick, each tick that is a multiple of `every`, and the last.
bool export_poses(exporter *self, uint64_t every, orr_error *error);
bool export_events(exporter *self, orr_error *error);
bool export_commands(exporter *self, orr_error *error);
void exporter_free(exporter *self);

// For those three. A column is a key of each row's map, or an item of the list there.
typedef struct export_column {
    const char *title, *key;
    int item; // or -1
} export_column;

#define EXPORT_KEY(key)                                                                                      \
    { key, key, -1 }

// The list of columns ends with {0}.
void export_titles(exporter *self, const export_column *columns);
// Write one map between these two.
orr_writer *export_open_row(exporter *self);
void export_close_row(exporter *self, const export_column *columns);
// Writes out what has gathered, if that is much or this is the range's last tick.
bool export_pass_tick(exporter *self, uint64_t tick, orr_error *error);
