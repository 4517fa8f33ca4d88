// Making and looking into values in tests. All that these give lasts until the test ends.
#pragma once

#include "base/memory.h"
#include "schema/writer.h"

#include <criterion/criterion.h>

#define BYTES(text) ((orr_bytes){(const uint8_t *)(text), sizeof(text) - 1})

orr_arena *test_arena(void);
const char *text_of(const char *format, ...) __attribute__((format(printf, 1, 2)));
const char *repeated(const char *piece, size_t count);
// Takes the buffer's bytes, and adds a terminator after them.
orr_bytes keep_bytes(orr_buffer *buffer);

// JSON in tests is written with ' for ", which these turn back and forth.
const char *double_quoted(const char *text);
const orr_value *from_json(const char *text);
const char *as_json(const orr_value *value);
orr_bytes encoded(const orr_encoding *encoding, const orr_value *value);

// Follows a path such as "bodies.0.position.1", or gives NULL.
const orr_value *value_at(const orr_value *root, const char *path);
double number_at(const orr_value *root, const char *path);
const char *json_at(const orr_value *root, const char *path);

// SplitMix64.
uint64_t seeded_bits(uint64_t *state);

#define expect_text(text, piece) cr_expect(strstr(text, piece), "%s is not in: %s", piece, text)
#define expect_json(root, path, json)                                                                        \
    cr_expect_str_eq(json_at(root, path), json, "%s is %s", path, json_at(root, path))
