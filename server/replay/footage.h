// Reading a recording's track at any tick.
#pragma once

#include "formats/recording/cursor.h"
#include "formats/recording/events.h"
#include "server/stream/track.h"

// A decoder at some frame of a track. Starts as {0}.
typedef struct strand {
    orr_cursor frames;
    track_reader *reader;
    bool placed;
} strand;

// Goes to the segment's last frame at or before the tick. It decodes from the whole frame before that,
// unless it is already on the way.
bool strand_seek(strand *self, orr_outline *outline, uint32_t segment, uint64_t tick, orr_error *error);
// Decodes the next frame, if there is one at or before the tick, and gives its record.
const orr_record *strand_advance(strand *self, uint64_t tick);
// The tick of the frame after this one, or UINT64_MAX.
uint64_t strand_next_tick(strand *self);
// A new frame of where it is, or NULL.
frame *strand_frame(strand *self, orr_error *error);
void strand_free(strand *self);

// Start from {.outline = ...}.
typedef struct footage {
    orr_outline *outline;
    strand earlier, later; // the frames on either side of a tick
    orr_cursor events;
    uint64_t events_tick; // that `events` has got to
    orr_event_list found;
    orr_arena arena;
} footage;

// The poses at a tick, with no hash and no events. Beyond the track's last frame they stay as they were.
frame *footage_frame(footage *self, uint32_t segment, uint64_t tick, orr_error *error);
// Fills `found` with the events from after one tick and up to another.
bool footage_find_events(footage *self, uint32_t segment, uint64_t after, uint64_t up_to, orr_error *error);
void footage_free(footage *self);
