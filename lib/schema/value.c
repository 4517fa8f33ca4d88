// The tree of values, and its builder.
#include "schema/value.h"

#include "base/error.h"
#include "base/memory.h"
#include "schema/text.h"

#include <stdio.h>

const orr_value *orr_value_get(const orr_value *map, const char *key) {
    if (!map || map->type != ORR_MAP) return NULL;
    const orr_value *item = map->first;
    while (item && strcmp(item->key, key) != 0) item = item->next;
    return item;
}

orr_description orr_describe(const orr_value *value) {
    orr_description said;
    size_t room = sizeof said.text;
    switch (value->type) {
    case ORR_NULL: snprintf(said.text, room, "null"); break;
    case ORR_BOOL: snprintf(said.text, room, "%s", value->boolean ? "true" : "false"); break;
    case ORR_NUMBER: snprintf(said.text, room, "%.15g", value->number); break;
    case ORR_STRING: snprintf(said.text, room, "%s", orr_quote(value->text).text); break;
    case ORR_BYTES: snprintf(said.text, room, "%u raw bytes", value->count); break;
    case ORR_LIST: snprintf(said.text, room, "a list of %u", value->count); break;
    case ORR_MAP: snprintf(said.text, room, "a map"); break;
    }
    return said;
}

static bool adopt_text(orr_reading *reading, orr_value *value) {
    size_t good = orr_utf8_span(value->text, value->count);
    if (good < value->count)
        return orr_refuse(reading, value->offset, ORR_INVALID, "a string holds %s; expected UTF-8 text",
                          value->text[good] ? "a malformed character" : "a zero character");
    char *copy = orr_arena_alloc(reading->arena, (size_t)value->count + 1);
    orr_copy(copy, value->text, value->count);
    value->text = copy;
    return true;
}

static void link_value(orr_builder *builder, orr_value *value) {
    if (builder->depth == 0) {
        builder->root = value;
        return;
    }
    orr_value *container = builder->open[builder->depth - 1].container;
    orr_value **last = &builder->open[builder->depth - 1].last;
    *(*last ? &(*last)->next : &container->first) = value;
    *last = value;
    container->count++;
}

bool orr_build(orr_builder *builder, orr_value value) {
    orr_reading *reading = builder->reading;
    if (value.type == ORR_STRING && !adopt_text(reading, &value)) return false;
    if (builder->depth && builder->open[builder->depth - 1].container->type == ORR_MAP && !builder->key) {
        if (value.type != ORR_STRING)
            return orr_refuse(reading, value.offset, ORR_INVALID, "a key is %s; expected a string",
                              orr_describe(&value).text);
        builder->key = value.text;
        builder->key_offset = value.offset;
        return true;
    }
    if (++builder->value_count > ORR_MAX_VALUES)
        return orr_refuse(reading, value.offset, ORR_LIMIT, "too many values together; the limit is %d",
                          ORR_MAX_VALUES);
    value.key = builder->key;
    value.key_offset = builder->key_offset;
    builder->key = NULL;
    orr_value *added = orr_arena_copy(reading->arena, &value, sizeof value);
    link_value(builder, added);
    if (value.type != ORR_LIST && value.type != ORR_MAP) return true;
    if (builder->depth == builder->max_depth)
        return orr_refuse(reading, value.offset, ORR_LIMIT, "nesting is too deep; the limit is %d levels",
                          ORR_MAX_NESTING);
    builder->open[builder->depth].container = added;
    builder->open[builder->depth++].last = NULL;
    return true;
}

bool orr_build_close(orr_builder *builder) {
    if (builder->depth == 0 || builder->key)
        return orr_fail(builder->reading->error, ORR_INVALID, "a list or map ends where a value is due");
    builder->depth--;
    return true;
}
