// The library's way to make and read the packed values of props, emits and results.
#include "base/error.h"
#include "base/memory.h"
#include "formats/json.h"
#include "orrery/scene.h"
#include "schema/packed.h"

bool orr_value_from_json(const char *json, orr_buffer *out, orr_error *error) {
    if (!json) return orr_fail(error, ORR_INVALID, "the JSON text is NULL");
    size_t size = strlen(json);
    if (size > ORR_MAX_FILE_BYTES)
        return orr_fail(error, ORR_LIMIT, "the JSON text is over the limit of 1 GiB");
    orr_source source = {.name = "json"};
    orr_buffer_append(&source.bytes, json, size);
    orr_arena arena = {0};
    orr_reading reading = {.arena = &arena, .error = error};
    bool good = orr_json_prepare(&source, error);
    if (good) {
        const orr_value *value = orr_json_read(&source, 0, source.bytes.size, NULL, &reading);
        good =
            (value && orr_pack_canonical(value, out, &reading)) || orr_blame(&source, reading.offset, error);
    }
    orr_arena_free(&arena);
    orr_buffer_free(&source.bytes);
    return good;
}

bool orr_value_to_json(orr_bytes packed, orr_buffer *out, orr_error *error) {
    orr_arena arena = {0};
    bool good = packed.size == 0 || orr_unpack_canonical(packed, &arena, error);
    orr_arena_free(&arena);
    if (!good) return false;
    orr_write_packed(&(orr_writer){.encoding = &orr_json, .out = out}, packed);
    *orr_buffer_extend(out, 1) = 0;
    out->size--;
    return true;
}
