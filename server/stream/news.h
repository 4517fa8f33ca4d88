// The events that a feed's viewers have yet to be sent: one log for all, which is encoded once.
#pragma once

#include "server/stream/letter.h"
#include "server/stream/view.h"

enum { MAX_WAITING_NEWS_BYTES = 8 << 20 };

// A bulletin is one frame's events. They are numbered from 0 for ever. Starts as {0}.
typedef struct news {
    ORR_ARRAY(struct bulletin *) bulletins;
    uint64_t end;   // the number after the last
    uint64_t bytes; // of all that there have been
} news;

// One viewer's place in the log.
typedef struct subscription {
    uint64_t next;       // bulletin
    uint64_t after_tick; // it has had the events up to here
    uint64_t lost;       // since its last snapshot
    uint32_t types;      // a bit for each that it wants
    bool packed;
} subscription;

void news_free(news *self);
// Takes the events away.
void news_add(news *self, frame_events *events);
// Forgets the bulletins before this one.
void news_trim(news *self, uint64_t first_needed);
// Roughly what the bulletins from this one on take.
uint64_t news_bytes_since(const news *self, uint64_t first);

// If too much is waiting for a viewer, it loses it all.
void news_enforce_cap(const news *self, subscription *reader, const orr_audience *audience);
// Writes "events" and "events_lost", of the bulletins before `end`.
void news_write(news *self, subscription *reader, uint64_t end, const view *seen, const frame *now,
                letter *to);
