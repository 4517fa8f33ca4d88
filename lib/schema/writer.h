// One way to write values, whether they come out as JSON, as msgpack or packed.
#pragma once

#include "schema/value.h"

typedef struct orr_writer orr_writer;

// A list or map that is being written.
typedef struct orr_open_value {
    orr_value_type type;
    size_t count; // of what is in it so far; a key counts
    size_t start; // in the output
} orr_open_value;

typedef struct orr_encoding {
    // Writes a key, a scalar, or the start of a list or map. `parent` is NULL at the top.
    void (*put)(orr_buffer *out, const orr_open_value *parent, const orr_value *value);
    void (*close)(orr_buffer *out, const orr_open_value *closed);
} orr_encoding;

// Start from {.encoding = ..., .out = ...}. It appends, and may write many values in a row.
struct orr_writer {
    const orr_encoding *encoding;
    orr_buffer *out;
    uint32_t depth;
    orr_open_value open[ORR_MAX_DEPTH];
};

void orr_write_null(orr_writer *writer);
void orr_write_bool(orr_writer *writer, bool value);
void orr_write_number(orr_writer *writer, double value);
// NULL gives null.
void orr_write_string(orr_writer *writer, const char *text);
void orr_write_bytes(orr_writer *writer, orr_bytes bytes);
void orr_write_floats(orr_writer *writer, const float *values, size_t count);
void orr_write_doubles(orr_writer *writer, const double *values, size_t count);
// As 16 hex digits, since not every reader has 64-bit integers.
void orr_write_hash(orr_writer *writer, uint64_t hash);
void orr_write_value(orr_writer *writer, const orr_value *value);
// The same, but only opens a list or map.
void orr_write_start(orr_writer *writer, const orr_value *value);

void orr_open_list(orr_writer *writer);
void orr_open_map(orr_writer *writer);
void orr_close(orr_writer *writer);

// Gives the writer back, so that an entry is one line: `orr_write_number(orr_key(writer, "tick"), 7)`.
static inline orr_writer *orr_key(orr_writer *writer, const char *key) {
    orr_write_string(writer, key);
    return writer;
}
