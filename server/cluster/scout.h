// The thread that renews this node's lease, and then reads the bucket up to that renewal. So each round
// proves that the node has all that was written before it began.
#pragma once

#include "server/cluster/bucket.h"
#include "server/cluster/errands.h"

#include <stdatomic.h>

typedef struct scout_report {
    errand errand; // first, so that it can be cast
    struct scout *from;
    uint64_t began_ns;
    ORR_ARRAY(entry) changes; // in order
    bool from_scratch;        // they are the whole bucket, and whatever they lack has gone
    bool good;                // if not, there may be some all the same
    orr_error error;
} scout_report;

// Fill in the first six.
typedef struct scout {
    const bucket *bucket;
    errands *reports;
    nats_name key;
    uint64_t period_ns;
    void (*hear)(void *user, const scout_report *report); // on the loop's thread
    void *user;

    uint64_t followed, followed_ns; // the last revision that was read, and when
    uv_thread_t thread;
    bool started;
    atomic_bool shut_out; // NATS has refused the credentials, and the library has given up
    uv_mutex_t lock;      // of all below
    uv_cond_t wake;
    entry lease;
    bool hurried, stopping;
} scout;

// A deleted key is purged after this long, so a scout that was out of touch for half of it starts again.
#define TOMBSTONES_LAST_NS 600000000000ULL

void scout_open(scout *self);
void scout_set_lease(scout *self, const lease *now);
// One round on the caller's thread, before the scout has its own.
bool scout_look_now(scout *self, orr_error *error);
bool scout_start(scout *self, orr_error *error);
// Has another round begin soon.
void scout_hurry(scout *self);
// Gives up the lease, so that no node need wait for it to lapse, and gives the entry that says so.
entry scout_stop(scout *self);
void scout_free(scout *self);
