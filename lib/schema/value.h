// The tree that JSON, msgpack and the packed form all parse into, and the builder that parsers call.
#pragma once

#include "base/arena.h"

// A value that is nested as deeply as input may be still has to fit inside our own records.
enum { ORR_MAX_DEPTH = ORR_MAX_NESTING + 8 };
// Bounds the memory of one tree: a body, a command or a message.
enum { ORR_MAX_VALUES = 1000000 };

typedef enum orr_value_type {
    ORR_NULL,
    ORR_BOOL,
    ORR_NUMBER,
    ORR_STRING,
    ORR_BYTES,
    ORR_LIST,
    ORR_MAP,
} orr_value_type;

typedef struct orr_value {
    orr_value_type type;
    uint32_t count;              // the bytes of a string or of bytes; the items of a list or map
    uint32_t offset, key_offset; // where it and its key start in the source text
    union {
        bool boolean;
        double number;           // integers are exact up to 2^53
        const char *text;        // in a tree: UTF-8, with a terminator
        const uint8_t *data;     // points into the source
        struct orr_value *first; // of a list or map
    };
    const char *key;        // if it is in a map
    struct orr_value *next; // in its list or map
} orr_value;

// The first item of `map` with this key. NULL if there is none, or if `map` is NULL or not a map.
const orr_value *orr_value_get(const orr_value *map, const char *key);

typedef struct orr_description {
    char text[96];
} orr_description;

// A value in a few words for a message, such as `-1`, `"tall"` or `a list of 2`.
orr_description orr_describe(const orr_value *value);

// What every step of reading input shares.
typedef struct orr_reading {
    orr_arena *arena; // owns all that is read
    orr_error *error; // may be NULL
    uint32_t offset;  // after a refusal, where the fault is in the source text
} orr_reading;

static inline orr_error *orr_fault_at(orr_reading *reading, size_t offset) {
    reading->offset = (uint32_t)offset;
    return reading->error;
}

// Notes where the fault is, and gives false: `return orr_refuse(reading, value->offset, ...)`.
#define orr_refuse(reading, at, ...) orr_fail(orr_fault_at(reading, at), __VA_ARGS__)

// Start from {.reading = ..., .max_depth = ...}.
typedef struct orr_builder {
    orr_reading *reading;
    uint32_t max_depth, depth, value_count;
    orr_value *root;
    const char *key; // read, and waiting for its value
    uint32_t key_offset;
    struct {
        orr_value *container, *last;
    } open[ORR_MAX_DEPTH];
} orr_builder;

// Adds a key or a value, checking and copying a string. A list or map stays open until it is closed.
bool orr_build(orr_builder *builder, orr_value value);
bool orr_build_close(orr_builder *builder);
