// Recording one match. The tick only hands records over; the archive's threads compress and write them.
//
// When the disk fails or falls too far behind, the recording has a gap, and goes on later in a new segment.
// One thread at a time may use a recorder, though any may ask for its progress.
#pragma once

#include "formats/recording/entries.h"
#include "server/record/archive.h"
#include "server/record/vault.h"
#include "server/simulation.h"

typedef struct recorder recorder;
struct restored_match;

// A match as it is when its recording starts, at any tick. None of it is kept.
typedef struct recorded_match {
    const char *name;
    uint64_t epoch;
    const simulation *simulation; // which must be `recorded`
    orr_bytes settings; // whatever the daemon needs to make this match again: a packed map, or empty
    const orr_seat *seats;
    size_t seat_count;
    bool paused;
    vault *vault; // to record to in place of the folder, or NULL
} recorded_match;

// Starts a new file or tape. It never waits, and a file that cannot be made is a gap.
recorder *recorder_start(archive *owner, const recorded_match *match);
// Goes on in the file that restore_unfinished brought the match back from, with a new segment.
recorder *recorder_resume(archive *owner, const recorded_match *match, struct restored_match *from);

// Call it after each step that advanced the world, once the rules have had that tick too.
void recorder_tick(recorder *self, const orr_world *world, const orr_tick_entries *entries);

void recorder_set_paused(recorder *self, const orr_world *world, bool paused);
// With a vault there are no gaps: while this is true, the match must not tick.
bool recorder_must_wait(recorder *self);

typedef enum recorder_haste {
    WRITE_SOON, // at once, unless the match is so busy that ticks should share a write: within 0.1 s
    WRITE_NOW,  // for lock-step, where the next tick waits for the ack
} recorder_haste;

// Has all that is recorded so far written, since an ack is waiting for it.
void recorder_hurry(recorder *self, recorder_haste haste);

typedef enum tick_fate {
    TICK_PENDING,
    TICK_WRITTEN,
    TICK_LOST,
    TICK_DISOWNED, // the vault is lost, and the match may go on elsewhere without this tick
} tick_fate;

// Hold an ack while its tick is pending. If it is lost, the ack says `"durable": false`. Ticks settle in
// order, and the archive's `settled` is called whenever a hurried one has.
tick_fate recorder_fate(recorder *self, uint64_t tick);
// The same for all that had been recorded when the mark was taken, be it a tick or not.
uint64_t recorder_mark(recorder *self);
tick_fate recorder_fate_of_mark(recorder *self, uint64_t mark);
// Of its file, or NULL until that has been made. It lasts as long as the recorder.
const char *recorder_path(recorder *self);

// Marks the end. A match that is not `finished`, and whose world has not ended, comes back with --resume.
void recorder_end(recorder *self, const orr_world *world, bool finished);
// The caller is done with it. What it still holds is written in the background. NULL is allowed.
void recorder_release(recorder *self);

// These two record to a file of a given name, with no archive. recorder_tick then waits for a slow disk and
// leaves no gaps. After a failure, recorder_fate gives TICK_LOST, and recorder_close says why.
recorder *recorder_create_file(const char *path, const recorded_match *match, orr_error *error);
// Marks the end, waits until all is on the disk, and frees the recorder.
bool recorder_close(recorder *self, const orr_world *world, orr_error *error);
