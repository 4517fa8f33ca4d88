// Files as people save them: reading one, making UTF-8 of it, and saying where in it a fault is.
#pragma once

#include "base/memory.h"

#define ORR_MAX_FILE_BYTES ((size_t)1 << 30U)

// Replaces what is in `out`. A pipe will do as well as a file.
bool orr_read_file(const char *path, orr_buffer *out, orr_error *error);

// The same from a file that is open, with no name put before an error.
bool orr_read_all(int file, orr_buffer *out, orr_error *error);
// Refuses a file for the reason in errno.
bool orr_refuse_read(orr_error *error);

// What was guessed at or left out of files that were read all the same. Each is a line for their author.
typedef ORR_ARRAY(orr_error) orr_notes;
enum { ORR_MAX_NOTES = 16 };

typedef struct orr_source {
    const char *name; // for messages
    orr_buffer bytes;
    orr_notes *notes; // or NULL
} orr_source;

// Turns the bytes into UTF-8 whose lines end in LF or CRLF, with a terminator that the size does not count.
// Takes UTF-8, UTF-16 and UTF-32, with or without a byte order mark.
bool orr_source_decode(orr_source *source, orr_error *error);

// For a decoded source whose program saves in Windows' own code page: what is not UTF-8 is taken to be
// Windows-1252. Text that is plainly in another code page is refused, since no file says which.
bool orr_source_decode_ansi(orr_source *source, orr_error *error);
// Appends it as UTF-8.
void orr_append_windows_1252(orr_buffer *out, orr_bytes text);

static inline char *orr_source_text(const orr_source *source) {
    return (char *)source->bytes.data;
}

// Each puts a place before the error's message, and gives false.
bool orr_blame_file(const char *name, orr_error *error);
bool orr_blame(const orr_source *source, size_t offset, orr_error *error);
// Adds a note about a place in the source's text, or about all of it if that is NULL.
void orr_note(const orr_source *source, const char *at, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
