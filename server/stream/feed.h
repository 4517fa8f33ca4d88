// A feed: the snapshots of one match, or of one play head, on their way to its viewers.
//
// The thread that steps calls feed_capture after each tick, and passes any frame that it gets to the loop's
// thread, which calls feed_show. Small frames are encoded there and then, and large ones on libuv's workers.
// A feed has no thread, timer or handle of its own.
#pragma once

#include "server/net/link.h"
#include "server/stream/view.h"

#include <uv.h>

typedef struct feed feed;
typedef struct viewer viewer;

feed *feed_create(uv_loop_t *loop);
// On the loop's thread, once its viewers are removed and nothing steps it. NULL is allowed.
void feed_destroy(feed *self);

// These two are for whichever thread has the world.

typedef enum feed_occasion {
    FEED_TICKED, // after every tick: keeps its events, and gives a frame if one is due or the match has ended
    FEED_STEPPED,   // instead, for the ticks of a `step`: gives a frame only if events are piling up
    FEED_NOW,       // between ticks: after a step, a pause, or a join while the match stands still
    FEED_NEW_WORLD, // the same, after a reset or a reload
} feed_occasion;

// NULL if nobody wants a frame, which costs next to nothing to find out.
frame *feed_capture(feed *self, const orr_world *world, feed_occasion occasion);
// The last `seq` of this player's that has been dealt with, for the frames from now on. 0 forgets the player.
void feed_set_seq(feed *self, const char *player, uint64_t seq);

// The rest are for the loop's thread.

// Takes over the frame, and sends it to those who are due one. Frames must come in order, and none may be
// left out. One from a track should be `urgent`, since its play head keeps the rate. NULL is allowed.
void feed_show(feed *self, frame *shown);
// Whether a worker is still encoding. A frame that waits for it gives way to a newer one.
bool feed_is_busy(const feed *self);

typedef struct viewer_options {
    net_link *link;
    bool packed;
    double rate;           // snapshots a second
    orr_audience audience; // one with a `player` is sent `seq` and `own`
    bool full_view;
    interest interest;
    bool muted;
} viewer_options;

// Copies the options. Its first snapshot is of the next frame: ask for one with FEED_NOW if no tick is
// coming.
viewer *viewer_add(feed *self, const viewer_options *options);
// At the latest from its link's `closed`. NULL is allowed.
void viewer_remove(viewer *self);
// Call it from its link's `drained`.
void viewer_drained(viewer *self);
// If the match stands still, follow it with FEED_NOW, and this viewer is sent that tick again.
void viewer_set_interest(viewer *self, const interest *wanted);

// A muted viewer is sent nothing, no events wait for it, and it causes no capture.
void viewer_mute(viewer *self, bool muted);
// It has been told of all up to this tick by other means, as by the answer to its own step.
void viewer_skip(viewer *self, uint64_t tick);

// Sends it the last frame shown, even if it is slow or has had that one, and then calls `sent`, as to send an
// ack or to close. With `again` false, a frame that it has had is not repeated. To answer a request with one
// snapshot, pass that frame as `shown` instead of to feed_show; otherwise pass NULL. `sent` is called once,
// in order, perhaps before this returns, and from viewer_remove at the latest. It may remove the viewer.
void viewer_answer(viewer *self, frame *shown, bool again, void (*sent)(void *user), void *user);
