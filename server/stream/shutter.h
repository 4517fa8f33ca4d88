// The half of a feed that runs where the world is stepped: it decides when to take a frame, and takes it.
#pragma once

#include "server/stream/camera.h"
#include "server/stream/feed.h"

enum { MAX_RATES = 32 };

typedef ORR_ARRAY(double) rates;

// What the viewers of a feed want between them.
typedef struct demand {
    rates rates;          // each once. With none, nobody is watching
    bool every_tick;      // there are more than MAX_RATES
    uint32_t event_types; // a bit for each
} demand;

typedef struct shutter {
    uv_mutex_t lock; // over `wanted`
    demand wanted;
    atomic_bool watched;
    atomic_bool hurried; // someone is waiting for the next tick, whatever the rates

    // These belong to the thread that has the world.
    camera *camera;              // or NULL while nobody is watching
    uint64_t last_tick;          // that was captured
    bool restarts;               // the next frame does
    ORR_ARRAY(frame_seat) seats; // in order of name, which each owns
} shutter;

void shutter_init(shutter *self);
void shutter_free(shutter *self);
// From any thread.
void shutter_set_demand(shutter *self, const demand *wanted);

// As feed_capture and feed_set_seq.
frame *shutter_capture(shutter *self, const orr_world *world, feed_occasion occasion);
void shutter_set_seq(shutter *self, const char *player, uint64_t seq);

// Whether a snapshot falls due in going from one tick to another. Viewers of one rate fall due together,
// whenever they joined, and so share their snapshots.
bool is_due(double rate, double tick_rate, uint64_t from, uint64_t to);
