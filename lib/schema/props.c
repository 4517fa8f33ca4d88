// Members that hold the game's own values, and merging one map of them into another.
#include "schema/fields.h"

#include "base/error.h"
#include "schema/packed.h"
#include "schema/schema.h"

static bool check_size(const char *key, size_t size, orr_error *error) {
    return size <= ORR_MAX_PROPS_BYTES ||
           orr_fail(error, ORR_LIMIT, "\"%s\" packs to %zu bytes; the limit is %d", key, size,
                    ORR_MAX_PROPS_BYTES);
}

static bool read_any(const orr_field *field, const orr_value *value, void *member, orr_reading *reading) {
    if (value->type == ORR_NULL) return true;
    if (field->type == &orr_any_map) {
        if (value->type != ORR_MAP) return orr_refuse_value(field, value, "a map, {...}", reading);
        if (value->count == 0) return true;
    }
    orr_buffer packed = {0};
    bool good = orr_pack_canonical(value, &packed, reading);
    *(orr_bytes *)member = (orr_bytes){orr_arena_copy(reading->arena, packed.data, packed.size), packed.size};
    orr_buffer_free(&packed);
    return good;
}

static const orr_value *unpack_map(orr_bytes packed, orr_arena *arena, orr_error *error) {
    static const orr_value empty = {.type = ORR_MAP};
    const orr_value *map = packed.size ? orr_unpack_canonical(packed, arena, error) : &empty;
    if (!map || map->type == ORR_MAP) return map;
    orr_fail(error, ORR_INVALID, "\"props\" is %s; expected a map", orr_describe(map).text);
    return NULL;
}

static bool check_any(const orr_field *field, const void *member, orr_error *error) {
    orr_bytes packed = *(const orr_bytes *)member;
    if (!check_size(field->key, packed.size, error)) return false;
    orr_arena arena = {0};
    bool good =
        (field->type == &orr_any_map ? unpack_map : orr_unpack_canonical)(packed, &arena, error) != NULL;
    orr_arena_free(&arena);
    return good;
}

static void write_any(const orr_field *field, const void *member, orr_writer *writer) {
    (void)field;
    orr_write_packed(writer, *(const orr_bytes *)member);
}

const orr_field_type orr_any = {read_any, check_any, write_any, orr_has_no_bytes};
const orr_field_type orr_any_map = {read_any, check_any, write_any, orr_has_no_bytes};

// Both lists are sorted by key, so one pass merges them. Returns how many entries it wrote.
static size_t merge_entries(const orr_value *old, const orr_value *change, orr_writer *writer) {
    size_t count = 0;
    while (old || change) {
        int order = !change ? -1 : !old ? 1 : strcmp(old->key, change->key);
        const orr_value *winner = order < 0 ? old : change;
        if (order <= 0) old = old->next;
        if (order >= 0) change = change->next;
        if (winner->type == ORR_NULL) continue;
        orr_write_value(orr_key(writer, winner->key), winner);
        count++;
    }
    return count;
}

bool orr_merge_props(orr_bytes base, orr_bytes patch, orr_buffer *out, orr_error *error) {
    orr_arena arena = {0};
    const orr_value *old = unpack_map(base, &arena, error);
    const orr_value *changes = old ? unpack_map(patch, &arena, error) : NULL;
    bool good = changes != NULL;
    if (good) {
        size_t start = out->size;
        orr_writer writer = {.encoding = &orr_packed, .out = out};
        orr_open_map(&writer);
        size_t count = merge_entries(old->first, changes->first, &writer);
        orr_close(&writer);
        good = check_size("props", out->size - start, error);
        if (!good || count == 0) out->size = start;
    }
    orr_arena_free(&arena);
    return good;
}
