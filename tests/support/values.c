// Making and looking into values in tests.
#include "tests/support/values.h"

#include "formats/json.h"

#include <stdarg.h>
#include <stdio.h>

orr_arena *test_arena(void) {
    static orr_arena arena;
    return &arena;
}

const char *text_of(const char *format, ...) {
    va_list arguments, again;
    va_start(arguments, format);
    va_copy(again, arguments);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    char *text = orr_arena_alloc(test_arena(), size);
    vsnprintf(text, size, format, again);
    va_end(again);
    va_end(arguments);
    return text;
}

orr_bytes keep_bytes(orr_buffer *buffer) {
    orr_buffer_append(buffer, "", 1);
    orr_bytes kept = {orr_arena_copy(test_arena(), buffer->data, buffer->size), buffer->size - 1};
    orr_buffer_free(buffer);
    return kept;
}

const char *repeated(const char *piece, size_t count) {
    orr_buffer text = {0};
    for (size_t i = 0; i < count; i++) orr_buffer_append(&text, piece, strlen(piece));
    return (const char *)keep_bytes(&text).data;
}

static const char *replaced(const char *text, char from, char to) {
    char *copy = orr_arena_copy(test_arena(), text, strlen(text) + 1);
    for (char *at = strchr(copy, from); at; at = strchr(at, from)) *at = to;
    return copy;
}

const char *double_quoted(const char *text) {
    return replaced(text, '\'', '"');
}

const orr_value *from_json(const char *text) {
    orr_source source = {.name = "test"};
    orr_buffer_append(&source.bytes, double_quoted(text), strlen(text));
    orr_error error = {0};
    cr_assert(orr_json_prepare(&source, &error), "%s", error.message);
    const orr_value *value =
        orr_json_read(&source, 0, source.bytes.size, NULL, &(orr_reading){test_arena(), &error, 0});
    orr_buffer_free(&source.bytes);
    cr_assert(value, "%s, in: %.200s", error.message, text);
    return value;
}

orr_bytes encoded(const orr_encoding *encoding, const orr_value *value) {
    orr_buffer out = {0};
    orr_write_value(&(orr_writer){.encoding = encoding, .out = &out}, value);
    return keep_bytes(&out);
}

const char *as_json(const orr_value *value) {
    return value ? replaced((const char *)encoded(&orr_json, value).data, '"', '\'') : "absent";
}

const orr_value *value_at(const orr_value *root, const char *path) {
    while (root && *path) {
        size_t length = strcspn(path, ".");
        if (root->type == ORR_LIST) {
            root = root->first;
            for (long index = strtol(path, NULL, 10); root && index > 0; index--) root = root->next;
        } else {
            root = orr_value_get(root, text_of("%.*s", (int)length, path));
        }
        path += length + (path[length] == '.');
    }
    return root;
}

double number_at(const orr_value *root, const char *path) {
    const orr_value *value = value_at(root, path);
    cr_assert(value && value->type == ORR_NUMBER, "%s is no number in: %.400s", path, as_json(root));
    return value->number;
}

const char *json_at(const orr_value *root, const char *path) {
    return as_json(value_at(root, path));
}

uint64_t seeded_bits(uint64_t *state) {
    uint64_t bits = *state += 0x9e3779b97f4a7c15U;
    bits = (bits ^ bits >> 30U) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ bits >> 27U) * 0x94d049bb133111ebU;
    return bits ^ bits >> 31U;
}
