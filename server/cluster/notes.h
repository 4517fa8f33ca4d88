// What nodes send each other over plain NATS, which may lose any of it.
#pragma once

#include "server/cluster/bucket.h"
#include "server/cluster/errands.h"

// A node ignores a note of a type that it does not know.
typedef enum note_type {
    NOTE_ENTRY,  // of the bucket, sooner than a scout would find it: `name` is its key, and `number` its
                 // revision
    NOTE_TAKEN,  // the match of this `name` runs on the sender now
    NOTE_TUNNEL, // see tunnel.c
    NOTE_CENSUS, // asks for rows; see census.c
    NOTE_ROWS,
} note_type;

typedef struct note {
    note_type type;
    node_id from;
    const char *name;
    uint64_t number;
    orr_bytes data;
    bool last;
    uint64_t offset, received, allowed; // these four are a tunnel's
    orr_bytes pass;
} note;

#define EVERY_NODE ((node_id)0)

// Fill in the first five.
typedef struct post_office {
    const bus *bus;
    node_id own;
    errands *arrivals;
    void (*hear)(void *user, const note *heard); // on the loop's thread
    void *user;

    errands departures;
    natsSubscription *subscriptions[2];
    size_t most_data_bytes; // of one note
} post_office;

// Close it whether or not this succeeds, which sends all that waits; and free it after the loop's end.
bool post_open(post_office *self, uv_loop_t *loop, orr_error *error);
void post_close(post_office *self);
void post_free(post_office *self);

// It never waits, and notes leave in order. A node does not hear its own.
void post_note(post_office *self, node_id to, note sent);
