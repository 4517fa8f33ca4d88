// A frame: all that viewers and recordings may be told of one tick, as plain data that outlives its world.
//
// Its maker may change it until it has handed it on. After that any thread may read it and release it.
#pragma once

#include "base/arena.h"
#include "orrery/event.h"
#include "proto/packed/encoder.h"
#include "schema/writer.h"

#include <stdatomic.h>

// What bodies of one sort have in common.
typedef struct frame_def {
    orr_blurb sent, recorded; // the definition of proto/packed.md, without and with `visible_to`
    const char *kind, *owner; // or NULL
    orr_names audience;       // `visible_to` and the owner; empty is everyone
    uint64_t owner_hash;
    uint64_t audience_hash; // 0 for everyone
    float reach;            // from its origin to its farthest point; infinite for a plane or mesh
    orr_move move;
} frame_def;

// What is true of one body until a command or its own states change it.
typedef struct frame_label {
    const frame_def *def;
    orr_blurb details;                    // all below, as msgpack
    const char *name, *state, *animation; // or NULL
    orr_bytes props;                      // packed
} frame_label;

// A body, or a bone of the body before it, whose pose is then in that body's frame.
typedef struct frame_row {
    orr_sample sample;
    const frame_label *label;   // a bone has its body's
    float heading, controls[3]; // of a car
} frame_row;

typedef struct frame_event {
    orr_event event;
    orr_names audiences[2]; // of a and of b, when it happened; empty is everyone
    bool secret;            // they are not known, so it is for the full view alone
} frame_event;

// Starts as {0}.
typedef struct frame_events {
    ORR_ARRAY(frame_event) list;
    orr_arena arena;
    size_t bytes; // that they take, roughly
} frame_events;

// Adds a copy. `audiences` is NULL for a secret one.
void frame_events_add(frame_events *self, const orr_event *event, const orr_names audiences[2]);
void frame_events_free(frame_events *self);

typedef struct frame_seat {
    const char *player;
    uint64_t seq;
} frame_seat;

typedef struct frame {
    uint64_t tick, hash;
    double tick_rate;
    float gravity[3];
    orr_bytes props, result; // packed
    bool ended;
    bool hides;                // some body has an audience
    bool tracked;              // it comes from a track: its rates are estimates, and cars lack their controls
    bool urgent;               // it is for every viewer that lacks this tick, whatever its rate
    bool restarts;             // it does not follow from the frame before: a new epoch
    bool only_events;          // which were piling up between frames
    ORR_ARRAY(frame_row) rows; // in order of id, and then of part
    frame_events events;       // since the frame before. A feed takes them away
    ORR_ARRAY(frame_seat) seats; // in order of name

    orr_arena arena; // for what the fields above point to, but the labels and events
    struct label_store *labels;
    atomic_uint holders;
} frame;

// Empty, and held once.
frame *frame_create(void);
frame *frame_hold(frame *self);
// NULL is allowed.
void frame_release(frame *self);

// 0 if the world has none.
uint64_t frame_props_hash(const frame *self);
// The row of a body, or NULL.
const frame_row *frame_find(const frame *self, orr_id id);
const frame_row *frame_find_named(const frame *self, const char *name);
// From a body's origin to its farthest point, with its bones where they are now.
float frame_reach(const frame *self, const frame_row *body);

// Copies events into a frame from a track. Who may see each is judged from it and from `before`, which is an
// earlier frame or NULL.
void frame_add_events(frame *self, const orr_event *events, size_t count, const frame *before);
// Moves the poses of a frame from a track on to `tick`, which lies between its own and that of `later`.
void frame_interpolate(frame *self, const frame *later, uint64_t tick);

// Writes what orr_write_snapshot_entries would have, into a map that is open.
void frame_write_entries(const frame *self, orr_writer *writer);
void frame_write_body(const frame *self, const frame_row *row, orr_writer *writer);
