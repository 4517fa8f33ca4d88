// A studio turns frames into each reader's snapshots, doing once whatever readers have in common.
//
// It knows nothing of links or threads. One thread at a time may use a studio and its readers.
#pragma once

#include "server/stream/layout.h"
#include "server/stream/news.h"

// One client, and what it has been sent so far.
typedef struct reader {
    orr_audience audience;
    bool full_view;
    double rate;
    interest wanted;
    subscription events;

    bool started; // it has had a whole snapshot of this epoch
    holdings held;
    uint64_t props_hash;
    bool has_centre; // following: where the body was last seen
    double centre[3];
} reader;

// Rates beyond so many share the blocks of the nearest, so that no choice of rates costs more than this.
enum { MAX_EDITIONS = 8 };

// The blocks for one rate.
typedef struct edition {
    double rate;
    layout by_id, by_place;
} edition;

// Starts as {0}.
typedef struct studio {
    frame *now;
    uint64_t props_hash; // of that frame
    news log;
    uint64_t news_end; // the bulletins before this one belong to `now`, or to earlier frames
    uint64_t last_version;
    edition *editions[MAX_EDITIONS];

    // Made from `now` when they are first needed.
    anthology plain_bodies;
    orr_index by_name;                  // which gives a row's index plus one
    ORR_ARRAY(const frame_row *) owned; // in order of their owners' hashes
    bool has_owned;
} studio;

// It may be used again, as for a new epoch. Every reader must then restart.
void studio_free(studio *self);
// Takes over a frame with rows, whose events are in the log already. With NULL it lets go of the last.
void studio_show(studio *self, frame *next);
// Frees the blocks of rates that are not among these.
void studio_keep_rates(studio *self, const double *rates, size_t count);

// Opens the letter, and writes the reader's snapshot of the frame on show.
void studio_write(studio *self, reader *for_whom, orr_writer *writer, letter *to);

void reader_restart(reader *self, const studio *in);

// NULL for the full view.
static inline const orr_audience *reader_audience(const reader *self) {
    return self->full_view ? NULL : &self->audience;
}
