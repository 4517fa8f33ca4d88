// Bytes that many links send without a copy each. Any thread may hold or release them.
#pragma once

#include "base/memory.h"

#include <stdatomic.h>

// Fill `bytes` first: they must not change once a link has been given them.
typedef struct blob {
    orr_buffer bytes;
    atomic_uint holders;
    // These are for outboxes, and so for the thread of their loop.
    uint32_t queued_runs;
    size_t tallied_bytes;
} blob;

// Empty, and held once.
static inline blob *blob_create(void) {
    blob *created = orr_alloc(sizeof *created);
    atomic_init(&created->holders, 1);
    return created;
}

static inline blob *blob_hold(blob *held) {
    atomic_fetch_add_explicit(&held->holders, 1, memory_order_relaxed);
    return held;
}

// NULL is allowed.
void blob_release(blob *held);

// A run of a message's bytes.
typedef struct piece {
    orr_bytes bytes;
    blob *owner; // that the bytes lie in, which is held until they have gone; with NULL they are copied
} piece;

static inline piece blob_piece(blob *whole) {
    return (piece){orr_buffer_bytes(&whole->bytes), whole};
}
