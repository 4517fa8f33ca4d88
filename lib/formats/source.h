// Files as people save them: reading one, making UTF-8 of it, and saying where in it a fault is.
#pragma once

#include "orrery/common.h"

#define ORR_MAX_FILE_BYTES ((size_t)1 << 30U)

// Replaces what is in `out`. A pipe will do as well as a file.
bool orr_read_file(const char *path, orr_buffer *out, orr_error *error);

// The same from a file that is open, with no name put before an error.
bool orr_read_all(int file, orr_buffer *out, orr_error *error);

typedef struct orr_source {
    const char *name; // for messages
    orr_buffer bytes;
} orr_source;

// Turns the bytes into UTF-8 whose lines end in LF or CRLF, with a terminator that the size does not count.
// Takes UTF-8, UTF-16 and UTF-32, with or without a byte order mark.
bool orr_source_decode(orr_source *source, orr_error *error);

// For a decoded source whose program saves in Windows' own code page: what is not UTF-8 is taken to be
// Windows-1252. Text that is plainly in another code page is refused, since no file says which.
bool orr_source_decode_ansi(orr_source *source, orr_error *error);

static inline char *orr_source_text(const orr_source *source) {
    return (char *)source->bytes.data;
}

// Each puts a place before the error's message, and gives false.
bool orr_blame_file(const char *name, orr_error *error);
bool orr_blame(const orr_source *source, size_t offset, orr_error *error);
