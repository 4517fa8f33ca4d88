// An open recording: its segments, and where to start reading for any tick.
//
// It is made from the chunks' headers, and its size does not grow with the length of the match. Damage to a
// chunk's contents is found by whoever reads that chunk.
#pragma once

#include "formats/bundle.h"
#include "formats/recording/records.h"

typedef struct orr_segment {
    orr_record about;   // its SEGM record, whose `tick` is the one that it starts from
    uint64_t last_tick; // that counts: where a later segment went back, it takes over
    uint64_t offset, end_offset;
    bool has_state, has_track;
} orr_segment;

typedef struct orr_landmark {
    uint64_t tick, offset;
} orr_landmark;

// Every `stride`th chunk of one type.
typedef struct orr_landmarks {
    ORR_ARRAY(orr_landmark) list;
    uint64_t stride, seen;
} orr_landmarks;

typedef struct orr_outline {
    orr_chunk_reader reader;
    ORR_ARRAY(orr_segment) segments; // in order of tick, without any that hold nothing that counts
    uint64_t last_epoch;             // of any segment
    uint64_t files_offset;           // of the first FILE chunk
    uint64_t size;                   // of its whole chunks
    bool closed, finished;           // it ends in an end mark; which says that the match is over
    orr_error damage;                // if there is any, the outline ends before it

    orr_landmarks landmarks[3];
    orr_segment pending; // a segment whose start has not all been read
    bool has_pending;
    uint64_t last_tick_offset; // of a TICK chunk whose last tick is not known yet, or 0
    uint64_t header_tick;      // of the latest
    orr_arena arena;
} orr_outline;

// Close it whether or not these succeed. The second leaves the tape to its caller. Both refuse a file that
// has not even the start of a match. Errors here and in the cursor name the file.
bool orr_outline_open(orr_outline *outline, const char *path, orr_error *error);
bool orr_outline_open_tape(orr_outline *outline, orr_tape *tape, orr_error *error);
void orr_outline_close(orr_outline *outline);
// Takes in what has been written since. Segments may be replaced, if one has gone back.
void orr_outline_refresh(orr_outline *outline);
// False, with the reason, if it ends at damage.
bool orr_outline_is_sound(const orr_outline *outline, orr_error *error);
bool orr_outline_is_live(const orr_outline *outline);

static inline const orr_segment *orr_last_segment(const orr_outline *outline) {
    return &outline->segments.items[outline->segments.count - 1];
}

static inline uint64_t orr_first_tick(const orr_outline *outline) {
    return outline->segments.items[0].about.tick;
}

static inline uint64_t orr_last_tick(const orr_outline *outline) {
    return orr_last_segment(outline)->last_tick;
}

// Whether it has this release's simulation version.
bool orr_can_simulate(const orr_segment *segment);

// The index of the segment that made this tick, or else of the last that starts at or before it, or else 0.
uint32_t orr_segment_of(const orr_outline *outline, uint64_t tick);
// The nearest tick that the recording has.
uint64_t orr_nearest_tick(const orr_outline *outline, uint64_t tick);
// Refuses a tick that it lacks, saying what it has.
bool orr_check_tick(const orr_outline *outline, uint64_t tick, orr_error *error);

// The offset of a segment's last TICK, STAT or TKEY chunk that starts at or before the tick, or 0.
uint64_t orr_outline_find(orr_outline *outline, uint32_t segment, uint32_t chunk_type, uint64_t tick);

// Adds the scene and its files to an empty bundle.
bool orr_outline_read_files(const orr_outline *outline, orr_bundle *bundle, orr_error *error);
// Checks a FILE record, and adds it.
bool orr_take_file(orr_bundle *bundle, const orr_record *record, orr_error *error);
