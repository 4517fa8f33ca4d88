// Turning frames into the records of a track, and what happens in them into marks for a timeline.
#pragma once

#include "formats/recording/scribe.h"
#include "formats/recording/seats.h"
#include "server/stream/track.h"

// Starts as {0}, or with the `players` of the segments before.
typedef struct filming {
    orr_seats players; // all who have had a seat
    bool has_marks;    // for the events, from elsewhere
    track_writer *writer;
    double tick_rate;
    uint64_t key_tick;
    size_t key_bytes, delta_bytes; // of the last whole frame, and of all since
    orr_buffer entry, events;
    ORR_ARRAY(orr_record) marks; // that later ones may yet be merged with
    orr_arena mark_names;
} filming;

// Call it with each segment. The next frame is whole.
void filming_start(filming *self, double tick_rate);
void filming_add_frame(filming *self, const frame *next, orr_scribe *scribe);
// Marks the changes of a tick, or those seats of a saved state that are news. False if there were none.
bool filming_add_seats(filming *self, uint32_t chunk_type, const orr_record *record, orr_scribe *scribe);
// Call it before the segment ends.
void filming_write_marks(filming *self, orr_scribe *scribe);
// Adds the end mark, with the players in it.
void filming_end(filming *self, orr_record end, orr_scribe *scribe);
void filming_free(filming *self);
