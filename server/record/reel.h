// The writing thread's half of a recorder: it turns batches into the chunks of one file.
#pragma once

#include "formats/bundle.h"
#include "server/record/batch.h"
#include "server/record/filming.h"

// Start from {0}. Then either open the scribe's chunks, or give it a folder to make its file in.
typedef struct reel {
    const char *folder;
    orr_bundle files; // until they have been written
    orr_scribe scribe;
    filming film;
    orr_buffer script, scratch; // the rules' state as it was last written
} reel;

// Copies a bundle's files, to go after the first segment's start.
void reel_keep_files(reel *self, const orr_bundle *bundle);

typedef enum reel_extent {
    FULL_CHUNKS, // only those: for a file that nobody waits for
    ALL_TICKS,   // every tick, while the track may go on filling its chunk
    EVERYTHING,
} reel_extent;

// After a failure nothing of the batch is in the file, and the next must start a segment.
bool reel_write(reel *self, batch *next, reel_extent extent, orr_error *error);
void reel_free(reel *self);
