// The bytes that wait to be written to one connection.
#include "server/net/outbox.h"

enum {
    SHARED_FROM_BYTES = 256, // less is quicker to copy than to hold, and for the kernel to gather
    COPIES_BYTES = 64 << 10, // then a new blob starts, so that a queue that never empties lets old ones go
    KEPT_BYTES = 8 << 10,    // by an empty outbox, of each of its two buffers
};

// Of a blob whose runs or size have changed.
static void retally(const outbox *self, blob *changed) {
    size_t bytes = changed->queued_runs ? changed->bytes.size : 0;
    if (self->tally) *self->tally += bytes - changed->tallied_bytes;
    changed->tallied_bytes = bytes;
}

static void add_run(outbox *self, blob *owner, size_t offset, size_t size) {
    *ORR_APPEND(&self->runs) = (outbox_run){blob_hold(owner), offset, size};
    owner->queued_runs++;
    retally(self, owner);
}

static void release_run(const outbox *self, const outbox_run *run) {
    run->owner->queued_runs--;
    retally(self, run->owner);
    blob_release(run->owner);
}

static void add_copy(outbox *self, orr_bytes bytes) {
    if (!self->copies || self->copies->bytes.size >= COPIES_BYTES) {
        blob_release(self->copies);
        self->copies = blob_create();
    }
    size_t offset = self->copies->bytes.size;
    orr_buffer_append(&self->copies->bytes, bytes.data, bytes.size);
    if (self->runs.count && self->runs.items[self->runs.count - 1].owner == self->copies) {
        self->runs.items[self->runs.count - 1].size += bytes.size;
        retally(self, self->copies);
    } else {
        add_run(self, self->copies, offset, bytes.size);
    }
}

void outbox_add(outbox *self, piece added) {
    self->size += added.bytes.size;
    if (added.owner && added.bytes.size >= SHARED_FROM_BYTES)
        add_run(self, added.owner, (size_t)(added.bytes.data - added.owner->bytes.data), added.bytes.size);
    else if (added.bytes.size)
        add_copy(self, added.bytes);
}

size_t outbox_peek(const outbox *self, struct iovec *vectors, size_t capacity) {
    size_t count = ORR_MIN(capacity, self->runs.count - self->first);
    for (size_t i = 0; i < count; i++) {
        const outbox_run *run = &self->runs.items[self->first + i];
        vectors[i] = (struct iovec){run->owner->bytes.data + run->offset, run->size};
    }
    return count;
}

size_t outbox_share(const outbox *self) {
    double share = 0;
    for (uint32_t i = self->first; i < self->runs.count; i++)
        share += (double)self->runs.items[i].owner->tallied_bytes / self->runs.items[i].owner->queued_runs;
    return (size_t)share;
}

static void start_afresh(outbox *self) {
    self->first = self->runs.count = 0;
    if (self->runs.capacity * sizeof(outbox_run) > KEPT_BYTES) ORR_RELEASE_ARRAY(&self->runs);
    if (!self->copies) return;
    self->copies->bytes.size = 0;
    if (self->copies->bytes.capacity > KEPT_BYTES) orr_buffer_free(&self->copies->bytes);
}

void outbox_drop(outbox *self, size_t size) {
    self->size -= size;
    while (size > 0) {
        outbox_run *run = &self->runs.items[self->first];
        size_t gone = ORR_MIN(size, run->size);
        size -= gone;
        run->offset += gone;
        run->size -= gone;
        if (run->size > 0) break;
        release_run(self, run);
        self->first++;
    }
    if (self->size == 0) {
        start_afresh(self);
    } else if (self->first > self->runs.count / 2) {
        self->runs.count -= self->first;
        memmove(self->runs.items, self->runs.items + self->first, self->runs.count * sizeof(outbox_run));
        self->first = 0;
    }
}

void outbox_free(outbox *self) {
    for (uint32_t i = self->first; i < self->runs.count; i++) release_run(self, &self->runs.items[i]);
    ORR_RELEASE_ARRAY(&self->runs);
    blob_release(self->copies);
    *self = (outbox){.tally = self->tally};
}
