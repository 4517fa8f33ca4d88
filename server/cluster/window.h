// A stretch of a recording's whole chunks, in memory, as a tape.
#pragma once

#include "formats/recording/chunks.h"

typedef struct window {
    orr_tape tape;
    uint64_t start; // in the recording
    orr_buffer bytes;
} window;

// Closing its tape frees the bytes.
window window_at(uint64_t start, const char *name);
// From its first chunk. Close the reader.
orr_chunk_reader window_read(window *self);
// The offset of its last chunk of this type, or 0.
uint64_t window_find_last(window *self, uint32_t type);
