// Where a recorder and its archive meet: the batch that waits to be written, and what became of the ticks.
//
// Take the archive's lock before a spool's.
#pragma once

#include "server/record/archive.h"
#include "server/record/reel.h"
#include "server/record/vault.h"

#include <uv.h>

// How far a recording has got.
typedef struct reach {
    uint64_t until; // one past a tick
    uint64_t mark;  // counts what was handed over, since not all of that is a tick
} reach;

// A write to a vault, which counts once this many of its bytes are safe.
typedef struct promise {
    reach reached;
    uint64_t vault_bytes;
} promise;

typedef struct spool {
    archive *owner;
    vault *vault; // or NULL
    char match[64];

    reel file; // these three are the writing thread's
    batch writing;
    uint64_t track_written_ns;

    struct spool *next_queued; // these are under the archive's lock
    bool queued, unsynced, released, retired;
    uint64_t served_ns; // when the writer last came to it

    uv_mutex_t lock; // of all below
    batch waiting;
    batch_weight unwritten; // in both batches
    reach handed, written;
    ORR_ARRAY(promise) promises;
    uint64_t lost_from, lost_until; // covers all the gaps that are over
    bool gap;                       // what is handed over is dropped
    bool failing, stalled, overflowed;
    orr_error fault;
    uint64_t retry_ns;
    uint64_t waiting_since_ns; // when the oldest that is unwritten was first seen, or 0
    bool hurried, deferred;    // an ack waits; and its write waits for credit
    uint64_t credit_ns;        // when it will have paid for all its hurried writes
    bool holds_track;          // the reel has some that it has not written
    const char *path;
} spool;

// Gives it to the archive, which frees it some time after spool_release.
void spool_enlist(spool *self);
void spool_release(spool *self);

// Takes over the entries' worlds and frames. In a gap they are dropped, unless they start a segment.
void spool_add(spool *self, batch_entry *entries, size_t count);
// With `may_wait`, a write that would be one of too many is put off for a moment.
void spool_hurry(spool *self, bool may_wait);

// Called with the lock held. Brings `written` up to date with the vault.
void spool_redeem(spool *self);

typedef enum spool_room {
    ROOM_FOR_ALL,
    ROOM_FOR_RECORDS, // put off the next frame or saved state
    IN_A_GAP,
    GAP_IS_OVER, // start a segment
} spool_room;

// Call it before each tick's entries. `held_bytes` is what the recorder itself keeps for a later frame.
spool_room spool_find_room(spool *self, size_t held_bytes);

// Whether a match that records to a vault must stand still.
bool spool_must_wait(spool *self);

// An archive for one file that is open already. It has no folder and no clock, and its spool waits for room.
archive *archive_open_alone(orr_error *error);
double archive_track_rate(const archive *self);
const char *archive_folder(const archive *self);
bool archive_is_alone(const archive *self);
