// A stretch of a recording in memory.
#include "server/cluster/window.h"

#include "base/error.h"
#include "base/memory.h"

static bool measure(orr_tape *tape, uint64_t *size, orr_error *error) {
    (void)error;
    const window *self = (window *)tape;
    *size = self->start + self->bytes.size;
    return true;
}

static bool read_at(orr_tape *tape, uint64_t offset, void *to, size_t size, orr_error *error) {
    const window *self = (window *)tape;
    if (offset < self->start || offset - self->start + size > self->bytes.size)
        return orr_fail(error, ORR_INVALID, "that part of it has not been fetched");
    orr_copy(to, self->bytes.data + (offset - self->start), size);
    return true;
}

// What it had from that offset on is overruled.
static bool append(orr_tape *tape, uint64_t offset, orr_bytes bytes, orr_error *error) {
    window *self = (window *)tape;
    if (offset < self->start || offset - self->start > self->bytes.size)
        return orr_fail(error, ORR_INVALID, "a part of it is missing");
    self->bytes.size = offset - self->start;
    orr_buffer_append(&self->bytes, bytes.data, bytes.size);
    return true;
}

static void free_bytes(orr_tape *tape) {
    orr_buffer_free(&((window *)tape)->bytes);
}

static const orr_tape_type window_type = {measure, read_at, append, .close = free_bytes};

window window_at(uint64_t start, const char *name) {
    return (window){{&window_type, name}, start};
}

orr_chunk_reader window_read(window *self) {
    return (orr_chunk_reader){.tape = &self->tape,
                              .size = self->start + self->bytes.size,
                              .next_offset = ORR_MAX(self->start, ORR_FIRST_CHUNK_OFFSET)};
}

uint64_t window_find_last(window *self, uint32_t type) {
    orr_chunk_reader reader = window_read(self);
    uint64_t found = 0;
    for (orr_chunk chunk; orr_chunks_next_header(&reader, &chunk, NULL) == ORR_CHUNK_READ;)
        if (chunk.type == type) found = reader.offset;
    orr_chunks_close(&reader);
    return found;
}
