// One move of a play head through a recording. It is all of a play head that reads or simulates, so it runs
// on a worker.
#pragma once

#include "server/replay/playback.h"

// What a client is told of its recording.
typedef struct extent {
    uint64_t first_tick, last_tick;
    double tick_rate;
    bool live, finished, exact;
} extent;

typedef enum trip_kind {
    TRIP_LOOK,    // only finds the extent
    TRIP_JUMP,    // to the goal, with that tick's events alone
    TRIP_STEP,    // the same, with the events on the way
    TRIP_FOLLOW,  // a jump to the last tick that can be played
    TRIP_FORWARD, // these two may stop at a frame near the goal
    TRIP_REVERSE,
} trip_kind;

typedef struct trip {
    trip_kind kind;
    uint64_t from, goal;

    bool arrived;   // or else its time ran out, and it should be made again
    frame *shown;   // or NULL if it did not move
    bool jumped;    // the frame does not follow from the one before
    bool held_back; // by a gap or an end
    extent found;
    orr_error error; // its status is ORR_OK unless it failed
} trip;

void trip_make(trip *self, playback *source);
