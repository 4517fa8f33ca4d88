// What a shipper and its journals share. Slices are sent by whichever thread finds that one can go: the
// archive's writer, the library's with an answer, or the shipper's own, which repeats the unanswered.
#pragma once

#include "server/cluster/journal.h"
#include "server/cluster/window.h"

#include <uv.h>

enum { MOST_SLICE_BYTES = 256 << 10 };

// Whole chunks that follow on in one recording.
typedef struct append {
    struct append *next;
    uint64_t episode, taken_ns;
    window chunks;
    size_t committed_bytes;
    uint64_t first_seq;
} append;

struct journal {
    vault vault; // first, so that it can be cast
    shipper *owner;
    nats_name stream;
    uint64_t serial;
    uint32_t slot;
    atomic_uint holders;
    _Atomic uint64_t last_episode, oldest_ns; // that has had a tape; of the first append, or 0

    append *first, *last; // these are under the shipper's lock
    slice committed, flying;
    size_t flying_bytes; // or 0
    uint64_t repeat_ns;
    bool complained;
};

struct shipper {
    const bus *bus;
    node_id writer;
    size_t buffer_bytes, slice_bytes;
    void (*settled)(void *user);
    void *user;
    natsInbox *inbox;
    natsSubscription *answers;
    uv_thread_t thread;
    bool started;
    atomic_bool stopping;
    _Atomic uint64_t lease_until_ns;
    _Atomic int64_t held_bytes;

    uv_mutex_t lock; // no tick and no network thread takes it, since it is held while NATS is written to
    ORR_ARRAY(journal *) journals; // with NULL in free slots
    uint64_t journals_ever;
};

// Both are called with the shipper's lock held.
// Of the slice in flight. It is NULL if nobody has the stream, as in an election.
void journal_hear(journal *self, const orr_value *answer);
// Repeats what is overdue. False once the journal is done with.
bool journal_tend(journal *self);
