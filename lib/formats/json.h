// JSON, with comments and trailing commas, to and from values.
#pragma once

#include "formats/source.h"
#include "schema/writer.h"

extern const orr_encoding orr_json;

// Decodes the source, then blanks its comments and trailing commas, so that all else keeps its place.
bool orr_json_prepare(orr_source *source, orr_error *error);

// Takes the items of one list, a key of the top map, as they are read. The tree has that list empty.
typedef struct orr_json_stream {
    const char *key;
    // `so_far` is the top map up to here. What is in the reading's arena lasts until this returns.
    bool (*take)(void *user, const orr_value *item, const orr_value *so_far, orr_reading *reading);
    void *user;
} orr_json_stream;

// Reads the one value in bytes [begin, end) of a prepared source, or returns NULL. `stream` may be NULL.
const orr_value *orr_json_read(const orr_source *source, size_t begin, size_t end,
                               const orr_json_stream *stream, orr_reading *reading);
