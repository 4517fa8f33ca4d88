// A small match to record, and ways to spoil, read and watch recordings.
#pragma once

#include "formats/recording/records.h"
#include "tests/support/client.h"

// The yard has 10 ticks a second, so its saved states are 300 apart. Things happen at these ticks.
enum { YARD_KICK = 20, YARD_SPAWN = 100, YARD_EMIT = 150, YARD_TICKS = 650 };

const char *yard_scene(void);
// `more` is further lines for its commands file, or "". The trace is left in the scratch file NAME.trace.
const char *record_yard(const char *name, const char *more);
// The same at 60 ticks a second, where the track has every fifth tick.
const char *record_quick_yard(const char *name);

// Each line of JSON as a value, with NULL after the last.
const orr_value **lines_of(const char *text);
size_t count_lines(const orr_value *const *lines);
const orr_value **trace_of(const char *recording);
// What a command writes as JSON Lines. It must succeed.
const orr_value **output_lines(const char *const *arguments);

// Both have the same bodies, within this many metres.
void expect_same_bodies(const orr_value *snapshot, const orr_value *truth, double metres);

// What to do to the records of one type, or to the one of them at a tick.
typedef struct edit {
    uint32_t type;
    int tick;          // or -1 for all
    const char *patch; // a map of fields to replace or add; NULL drops the record
} edit;

// A copy with good checksums, and with a chunk of an unknown type before each of its own.
const char *edited(const char *path, edit change);
// Where the first chunk of a type at or after a tick starts.
size_t offset_of_chunk(const char *path, uint32_t type, uint64_t tick);
// A copy with one bit changed.
const char *flipped(const char *path, size_t offset);

// The one recording in the scratch folder "matches", or the one of a match there.
const char *recording_of(const char *match);
const char *only_recording(void);

// The arguments that follow `replay`.
test_daemon start_replay(const char *const *arguments);
// `keys` are more of the hello's, as ", 'paused': true". The welcome may be NULL.
int join_with(test_daemon daemon, const char *keys, const orr_value **welcome);
// Passes over messages of other types.
const orr_value *await_type(int client, const char *type);

// What came between a request and its answer. Of each type, the last.
typedef struct answer {
    const orr_value *status, *snapshot, *reply;
} answer;

// `keys` are all but `seq`, as "'type': 'seek', 'tick': 5".
answer ask_for(int client, const char *keys);
