// A client's play head: where it is, how it moves, and what the client is sent. For the loop's thread.
#pragma once

#include "server/daemon/session.h"
#include "server/replay/showing.h"
#include "server/replay/trip.h"
#include "server/stream/feed.h"

typedef struct head head;

typedef struct head_options {
    session *client;
    const char *name;
    playback *source; // whose outline is open. Only the head uses it from here on
    viewer_options viewer;
    extent found;
    uint64_t tick; // that it has
    bool paused;
    void (*stopped)(void *user); // some time after head_stop, once it has let go of all the above
    void *user;
} head_options;

// Sends the welcome, and then the first snapshot.
head *head_start(uv_loop_t *loop, const head_options *options);
void head_stop(head *self);

// Any of the requests that move it, as one. All zero changes nothing.
typedef struct head_order {
    enum { KEEP_GOING, PAUSE, PLAY } motion;
    double speed; // or 0
    enum { STAY, GO_TO, GO_BY, GO_TO_END } place;
    uint64_t tick;
    double ticks;
} head_order;

// Answers it in time, or refuses it now if too many are waiting.
bool head_obey(head *self, uint64_t seq, const head_order *order, orr_error *error);
void head_set_interest(head *self, const interest *wanted);
// Call it from its link's `drained`.
void head_drained(head *self);

// Writes what the ack of a `ping` has.
void head_write_clock(const head *self, orr_writer *writer);
// The last that was sent, or NULL.
const frame *head_frame(const head *self);
