// What a tick hands to the writing thread: records that still lack whatever is slow to make.
#pragma once

#include "formats/recording/records.h"
#include "orrery/world.h"
#include "server/stream/frame.h"

typedef struct batch_entry {
    uint32_t type;
    bool script_changed; // tick
    bool paused;         // pace
    orr_record record;   // a tick's `script` is the whole state, not yet a patch
    orr_world *world;    // state: a copy, to be saved
    frame *shown;        // track
} batch_entry;

// Records must all be written. Worlds and frames are far larger, and one can be put off.
typedef struct batch_weight {
    int64_t record_bytes, picture_bytes;
} batch_weight;

// Starts as {0}.
typedef struct batch {
    ORR_ARRAY(batch_entry) entries;
    orr_arena arena;
    batch_weight weight;
} batch;

// Copies the record, and takes over the world or the frame. Gives what the entry weighs.
batch_weight batch_add(batch *self, const batch_entry *entry);
// Lets go of an entry's world or frame.
void batch_entry_release(batch_entry *entry);
void batch_clear(batch *self);
void batch_free(batch *self);
