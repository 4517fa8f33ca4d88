// The thread that writes a live match's recording, so that the tick never waits for the disk.
//
// When the disk fails or falls too far behind, the recording has a gap, and goes on later in a new segment.
#pragma once

#include "formats/recording/journal.h"
#include "server/simulation.h"

#include <uv.h>

typedef struct scribe scribe;

// Writes the start of a new file in `folder`. `written` is signalled whenever the progress changes.
scribe *scribe_start(const char *folder, const simulation *sim, uv_async_t *written, orr_error *error);
const char *scribe_path(const scribe *self);

// These three are for the ticker. The first says whether the tick went into the recording.
bool scribe_record(scribe *self, const orr_world *world, const orr_tick_commands *tick);
// Has what is recorded so far written now, since an ack is waiting for it.
void scribe_hurry(scribe *self);
void scribe_mark_end(scribe *self, const orr_world *world);

typedef struct scribe_progress {
    uint64_t settled_tick; // every tick up to here has been written, or lost
    uint64_t lost_tick;    // the last that a failed write lost, or 0
} scribe_progress;

scribe_progress scribe_get_progress(scribe *self);

// Writes what is left, and says whether that worked. The progress can still be read.
bool scribe_stop(scribe *self);
void scribe_free(scribe *self);
