// What the files behind feed.h share. All of them run on the loop's thread, but for mailing_write.
//
//     feed.c      the queue of orders, which frames and answers wait in
//     mailing.c   one order carried out: who is sent its frame, and their letters
//     viewers.c   what each viewer asks for, and what that demands of the shutter
//
// While a worker writes a mailing's letters, the studio and the readers are the worker's. So all that a
// caller changes of a viewer waits beside its reader until the next mailing.
#pragma once

#include "server/stream/shutter.h"
#include "server/stream/studio.h"

struct viewer {
    feed *feed;
    net_link *link; // NULL once it is removed
    orr_arena names;
    reader reader;
    letter letter;

    interest wanted;
    bool wants_anew; // `wanted` has changed
    uint64_t skip_tick;
    bool muted;
    bool subscribed; // its place in the log is set
    bool owed;       // it gets the next frame, whatever that is
    bool refocused;  // its interest has changed since the last, so a repeat of that tick is news to it
    bool behind;     // it was too slow for the last that it was due
    uint64_t tick;   // of the last that it was sent
};

typedef struct order {
    struct order *next;
    frame *shown;   // or NULL
    viewer *answer; // or NULL
    bool again;
    bool is_awaited;          // an answer is to be of its frame
    void (*sent)(void *user); // NULL if the viewer has only caught up
    void *user;
} order;

typedef ORR_ARRAY(viewer *) viewers;

struct feed {
    shutter shutter;
    uv_loop_t *loop;
    viewers all;
    demand wanted;
    bool demand_shrank;  // perhaps
    order *first, *last; // the first is being carried out while the feed is `working`
    order *spare_order;  // or NULL
    studio studio;
    viewers mailing;
    pieces parts;
    uv_work_t work;
    bool working, pumping, destroyed;
};

static inline bool is_watching(const viewer *self) {
    return self->link && !self->muted;
}

// Carries out orders until none is left or a worker has one. The feed may be gone afterwards.
void feed_pump(feed *self);

// Takes over the order's frame, and fills `mailing`.
void mailing_choose(feed *self, order *given);
bool mailing_is_worth_a_worker(const feed *self);
void mailing_write(feed *self);
void mailing_send(feed *self);

// Frees the viewers that have been removed, and all that only they needed.
void viewers_sweep(feed *self);
void viewers_free(feed *self);
// Hands its reader what has changed since the last mailing.
void viewer_apply_changes(viewer *self);
