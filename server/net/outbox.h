// The bytes that wait to be written to one connection, as runs of blobs.
#pragma once

#include "server/net/blob.h"

#include <sys/uio.h>

typedef struct outbox_run {
    blob *owner;
    size_t offset, size;
} outbox_run;

// Starts as {0}.
typedef struct outbox {
    ORR_ARRAY(outbox_run) runs;
    uint32_t first; // the runs before it have gone
    size_t size;
    blob *copies;  // where copied bytes go. Runs hold offsets, so it may grow.
    size_t *tally; // or NULL: of the blobs that this and other outboxes hold, each counted once
} outbox;

void outbox_add(outbox *self, piece added);
// Points at what comes next, and returns how many of the vectors it filled.
size_t outbox_peek(const outbox *self, struct iovec *vectors, size_t capacity);
// Its part of the tally, where each run bears an equal part of its blob.
size_t outbox_share(const outbox *self);
void outbox_drop(outbox *self, size_t size);
// It may be used again.
void outbox_free(outbox *self);
