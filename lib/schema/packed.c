// The packed form of a value: a tag byte, and then what the tag calls for.
#include "schema/packed.h"

#include "base/error.h"
#include "base/memory.h"
#include "schema/text.h"

#include <float.h>
#include <math.h>

// Saved states hold these numbers, so they never change.
enum tag {
    TAG_END,
    TAG_NULL,
    TAG_FALSE,
    TAG_TRUE,
    TAG_WHOLE,
    TAG_NEGATIVE_WHOLE,
    TAG_FLOAT,
    TAG_DOUBLE,
    TAG_STRING,
    TAG_BYTES,
    TAG_LIST,
    TAG_MAP,
};

enum { LONGEST_VARINT = 8 };

static void put_tagged(orr_buffer *out, enum tag tag, const void *data, size_t size) {
    uint8_t *at = orr_buffer_extend(out, 1 + size);
    *at = (uint8_t)tag;
    orr_copy(at + 1, data, size);
}

static void put_varint(orr_buffer *out, enum tag tag, uint64_t value) {
    uint8_t bytes[LONGEST_VARINT];
    size_t size = 0;
    for (; value >= 0x80; value >>= 7U) bytes[size++] = (uint8_t)(value | 0x80U);
    bytes[size++] = (uint8_t)value;
    put_tagged(out, tag, bytes, size);
}

static void put_number(orr_buffer *out, double number) {
    double size = fabs(number);
    float narrow = size <= FLT_MAX ? (float)number : 0;
    if (size <= (double)ORR_MAX_ID && (double)(uint64_t)size == size)
        put_varint(out, signbit(number) ? TAG_NEGATIVE_WHOLE : TAG_WHOLE, (uint64_t)size);
    else if (narrow == number)
        put_tagged(out, TAG_FLOAT, &narrow, sizeof narrow);
    else
        put_tagged(out, TAG_DOUBLE, &number, sizeof number);
}

static void put(orr_buffer *out, const orr_open_value *parent, const orr_value *value) {
    (void)parent;
    switch (value->type) {
    case ORR_NULL: put_tagged(out, TAG_NULL, NULL, 0); break;
    case ORR_BOOL: put_tagged(out, value->boolean ? TAG_TRUE : TAG_FALSE, NULL, 0); break;
    case ORR_NUMBER: put_number(out, value->number); break;
    case ORR_LIST: put_tagged(out, TAG_LIST, NULL, 0); break;
    case ORR_MAP: put_tagged(out, TAG_MAP, NULL, 0); break;
    case ORR_STRING:
    case ORR_BYTES:
        put_varint(out, value->type == ORR_STRING ? TAG_STRING : TAG_BYTES, value->count);
        orr_buffer_append(out, value->data, value->count);
        break;
    }
}

static void put_end(orr_buffer *out, const orr_open_value *closed) {
    (void)closed;
    put_tagged(out, TAG_END, NULL, 0);
}

const orr_encoding orr_packed = {put, put_end};

static bool take(orr_bytes *in, void *to, uint64_t size) {
    if (size > in->size) return false;
    if (to) memcpy(to, in->data, size);
    in->data += size;
    in->size -= size;
    return true;
}

static bool take_varint(orr_bytes *in, uint64_t *value) {
    *value = 0;
    uint8_t byte = 0;
    for (unsigned i = 0; i < LONGEST_VARINT && take(in, &byte, 1); i++) {
        *value |= (uint64_t)(byte & 0x7fU) << (7 * i);
        if (byte < 0x80) return *value <= ORR_MAX_ID;
    }
    return false;
}

static bool take_value(orr_bytes *in, enum tag tag, orr_value *value) {
    uint64_t whole = 0;
    float narrow = 0;
    bool taken = true;
    *value = (orr_value){.type = ORR_NUMBER};
    switch (tag) {
    case TAG_NULL: value->type = ORR_NULL; break;
    case TAG_LIST: value->type = ORR_LIST; break;
    case TAG_MAP: value->type = ORR_MAP; break;
    case TAG_FALSE:
    case TAG_TRUE: *value = (orr_value){.type = ORR_BOOL, .boolean = tag == TAG_TRUE}; break;
    case TAG_WHOLE:
    case TAG_NEGATIVE_WHOLE:
        taken = take_varint(in, &whole);
        value->number = tag == TAG_WHOLE ? (double)whole : -(double)whole;
        break;
    case TAG_FLOAT:
        taken = take(in, &narrow, sizeof narrow);
        value->number = narrow;
        break;
    case TAG_DOUBLE: return take(in, &value->number, sizeof value->number);
    case TAG_STRING:
    case TAG_BYTES:
        if (!take_varint(in, &whole) || whole > UINT32_MAX) return false;
        value->type = tag == TAG_STRING ? ORR_STRING : ORR_BYTES;
        value->count = (uint32_t)whole;
        value->data = in->data;
        return take(in, NULL, whole);
    default: return false;
    }
    return taken;
}

static const orr_value *unpack(orr_bytes *in, uint32_t max_depth, orr_reading *reading) {
    orr_builder builder = {.reading = reading, .max_depth = max_depth};
    orr_bytes rest = *in;
    do {
        uint8_t tag = TAG_END;
        orr_value value;
        if (!take(&rest, &tag, 1) || (tag != TAG_END && !take_value(&rest, tag, &value))) {
            orr_fail(reading->error, ORR_INVALID, "a packed value is damaged or cut short");
            return NULL;
        }
        if (!(tag == TAG_END ? orr_build_close(&builder) : orr_build(&builder, value))) return NULL;
    } while (builder.depth > 0);
    *in = rest;
    return builder.root;
}

const orr_value *orr_unpack(orr_bytes *in, orr_arena *arena, orr_error *error) {
    return unpack(in, ORR_MAX_DEPTH, &(orr_reading){.arena = arena, .error = error});
}

static bool write_canonical(orr_writer *writer, const orr_value *value, orr_reading *reading);

static int compare_entries(const void *left, const void *right) {
    const orr_value *a = *(const orr_value *const *)left, *b = *(const orr_value *const *)right;
    int order = strcmp(a->key, b->key);
    return order ? order : ORR_COMPARE(a->key_offset, b->key_offset);
}

static bool write_sorted_map(orr_writer *writer, const orr_value *map, orr_reading *reading) {
    const orr_value **entries = orr_arena_alloc(reading->arena, map->count * sizeof(const orr_value *));
    size_t count = 0;
    for (const orr_value *item = map->first; item; item = item->next) entries[count++] = item;
    orr_sort(entries, count, sizeof(const orr_value *), compare_entries);
    orr_open_map(writer);
    for (size_t i = 0; i < count; i++) {
        if (i > 0 && strcmp(entries[i - 1]->key, entries[i]->key) == 0)
            return orr_refuse(reading, entries[i]->key_offset, ORR_INVALID,
                              "the key %s is given twice; expected it once", orr_quote(entries[i]->key).text);
        if (!write_canonical(orr_key(writer, entries[i]->key), entries[i], reading)) return false;
    }
    orr_close(writer);
    return true;
}

static bool write_canonical(orr_writer *writer, const orr_value *value, orr_reading *reading) {
    switch (value->type) {
    case ORR_MAP: return write_sorted_map(writer, value, reading);
    case ORR_LIST:
        orr_open_list(writer);
        for (const orr_value *item = value->first; item; item = item->next)
            if (!write_canonical(writer, item, reading)) return false;
        orr_close(writer);
        return true;
    case ORR_NUMBER:
        if (!isfinite(value->number))
            return orr_refuse(reading, value->offset, ORR_INVALID, "a value is %g; expected a finite number",
                              value->number);
        orr_write_number(writer, value->number == 0 ? 0 : value->number);
        return true;
    default: orr_write_value(writer, value); return true;
    }
}

bool orr_pack_canonical(const orr_value *value, orr_buffer *out, orr_reading *reading) {
    size_t before = out->size;
    if (write_canonical(&(orr_writer){.encoding = &orr_packed, .out = out}, value, reading)) return true;
    out->size = before;
    return false;
}

const orr_value *orr_unpack_canonical(orr_bytes packed, orr_arena *arena, orr_error *error) {
    orr_reading reading = {.arena = arena, .error = error};
    orr_bytes rest = {packed.data, packed.data ? packed.size : 0};
    const orr_value *value = unpack(&rest, ORR_MAX_NESTING, &reading);
    orr_buffer again = {0};
    bool good = value && orr_pack_canonical(value, &again, &reading);
    if (good && (again.size != packed.size || memcmp(again.data, packed.data, again.size) != 0))
        good =
            orr_fail(error, ORR_INVALID, "a packed value is not canonical; make it with orr_value_from_json");
    orr_buffer_free(&again);
    return good ? value : NULL;
}

void orr_write_packed(orr_writer *writer, orr_bytes packed) {
    if (packed.size == 0) orr_write_null(writer);
    for (uint8_t tag = TAG_END; take(&packed, &tag, 1);) {
        orr_value value;
        if (tag == TAG_END)
            orr_close(writer);
        else if (take_value(&packed, tag, &value))
            orr_write_start(writer, &value);
    }
}
