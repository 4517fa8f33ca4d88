// A daemon's folder of recordings, and the threads that write all its matches there.
//
// Faults go to the log, to the health check and to the metrics. Any thread may call these functions.
#pragma once

#include "server/command_line.h"

#define DEFAULT_TRACK_RATE 12

typedef struct record_options {
    const char *folder; // or NULL
    bool resume;
    double max_mib, max_days; // of the folder, and of a finished recording; 0 is no cap
    double track_rate;        // frames a second
    double buffer_mib;        // for the records of all matches that wait to be written
} record_options;

// The group for --record, --resume and the rest.
extern const flag record_flags[];

typedef struct archive archive;

// Makes the folder if need be. With none, each match must bring a vault. `settled` is called on the writing
// thread, and may be NULL.
archive *archive_open(const record_options *options, void (*settled)(void *user), void *user,
                      orr_error *error);
// Waits until all that was handed over has been written or lost. False if some recording is in a gap.
bool archive_flush(archive *self);
// Flushes, syncs and frees it, once its recorders have been released. NULL is allowed.
bool archive_close(archive *self);
