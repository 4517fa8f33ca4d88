// msgpack to and from values, on msgpack-c.
#include "proto/codec.h"

#include "base/error.h"
#include "base/memory.h"

#include <float.h>
#include <math.h>
#include <msgpack.h>

// A snapshot is mostly pieces of a few bytes, so the usual case is worth having inline.
static inline int append(void *user, const char *data, size_t size) {
    orr_buffer *out = user;
    if (size >= out->capacity - out->size) {
        orr_buffer_append(out, data, size);
        return 0;
    }
    orr_copy(out->data + out->size, data, size);
    out->size += size;
    return 0;
}

static void put_number(msgpack_packer *packer, double number) {
    bool negative_zero = number == 0 && signbit(number);
    if (fabs(number) <= (double)ORR_MAX_ID && number == (double)(int64_t)number && !negative_zero)
        msgpack_pack_int64(packer, (int64_t)number);
    else if (fabs(number) <= FLT_MAX && number == (float)number)
        msgpack_pack_float(packer, (float)number);
    else
        msgpack_pack_double(packer, number);
}

__attribute__((flatten)) static void put(orr_buffer *out, const orr_open_value *parent,
                                         const orr_value *value) {
    (void)parent;
    msgpack_packer packer = {out, append};
    switch (value->type) {
    case ORR_NULL: msgpack_pack_nil(&packer); break;
    case ORR_BOOL: (value->boolean ? msgpack_pack_true : msgpack_pack_false)(&packer); break;
    case ORR_NUMBER: put_number(&packer, value->number); break;
    case ORR_STRING: msgpack_pack_str_with_body(&packer, value->text, value->count); break;
    case ORR_BYTES: msgpack_pack_bin_with_body(&packer, value->data, value->count); break;
    case ORR_LIST:
    case ORR_MAP: orr_buffer_extend(out, 1); break; // the header, once the count is known
    }
}

// The header is packed at the end and then moved into the byte kept for it, making room if it is longer.
__attribute__((flatten)) static void put_header(orr_buffer *out, const orr_open_value *closed) {
    msgpack_packer packer = {out, append};
    size_t end = out->size;
    if (closed->type == ORR_MAP)
        msgpack_pack_map(&packer, closed->count / 2);
    else
        msgpack_pack_array(&packer, closed->count);
    uint8_t header[5], *start = out->data + closed->start;
    size_t size = out->size-- - end;
    *start = out->data[end];
    if (size == 1) return;
    memcpy(header, out->data + end, size);
    memmove(start + size, start + 1, end - closed->start - 1);
    memcpy(start, header, size);
}

const orr_encoding orr_msgpack = {put, put_header};

void orr_msgpack_list_header(orr_buffer *out, size_t count) {
    msgpack_pack_array(&(msgpack_packer){out, append}, count);
}

// What follows a first byte from 0xc0 to 0xdf: a length of so many bytes, then a fixed number of bytes, and
// then `length` bytes or `length` times so many values.
static const struct layout {
    uint8_t length_bytes, fixed_bytes, values_each;
} layouts[32] = {
    [0x04] = {1, 0, 0}, {2, 0, 0}, {4, 0, 0},                        // bin
    {1, 1, 0},          {2, 1, 0}, {4, 1, 0},                        // ext
    {0, 4, 0},          {0, 8, 0},                                   // float
    {0, 1, 0},          {0, 2, 0}, {0, 4, 0}, {0, 8, 0},             // uint
    {0, 1, 0},          {0, 2, 0}, {0, 4, 0}, {0, 8, 0},             // int
    {0, 2, 0},          {0, 3, 0}, {0, 5, 0}, {0, 9, 0}, {0, 17, 0}, // fixext
    {1, 0, 0},          {2, 0, 0}, {4, 0, 0},                        // str
    {2, 0, 1},          {4, 0, 1}, {2, 0, 2}, {4, 0, 2},             // array, map
};

// msgpack-c allocates for a declared count before it has seen the items, so five bytes can ask it for
// 100 GB. This walk comes first, and finds that every item is really there.
static bool check_counts(orr_bytes in, orr_error *error) {
    uint64_t at = 0, due = 1, seen = 0;
    for (; due > 0 && at < in.size; due--) {
        if (++seen > 2 * (uint64_t)ORR_MAX_VALUES)
            return orr_fail(error, ORR_LIMIT, "too many values together; the limit is %d", ORR_MAX_VALUES);
        uint8_t first = in.data[at++];
        if (first < 0x80 || first >= 0xe0) continue;
        struct layout layout = first >= 0xc0 ? layouts[first - 0xc0] : (struct layout){0};
        uint64_t length = first >= 0xc0 ? 0 : first & (first < 0xa0 ? 0x0fU : 0x1fU);
        if (first < 0xa0) layout.values_each = first < 0x90 ? 2 : 1;
        for (int i = 0; i < layout.length_bytes; i++, at++)
            length = length << 8U | (at < in.size ? in.data[at] : 0U);
        at += layout.fixed_bytes + (layout.values_each ? 0 : length);
        due += layout.values_each * length;
    }
    return (due == 0 && at <= in.size) || orr_fail(error, ORR_INVALID, "the msgpack is cut short");
}

static bool build(orr_builder *builder, const msgpack_object *object);

static bool build_integer(orr_builder *builder, bool exact, double number) {
    if (exact) return orr_build(builder, (orr_value){.type = ORR_NUMBER, .number = number});
    return orr_fail(builder->reading->error, ORR_INVALID,
                    "an integer is beyond 2^53 and would lose digits; expected a smaller one, or a string");
}

static bool build_list(orr_builder *builder, const msgpack_object_array *list) {
    bool good = orr_build(builder, (orr_value){.type = ORR_LIST});
    for (uint32_t i = 0; good && i < list->size; i++) good = build(builder, &list->ptr[i]);
    return good && orr_build_close(builder);
}

static bool build_map(orr_builder *builder, const msgpack_object_map *map) {
    bool good = orr_build(builder, (orr_value){.type = ORR_MAP});
    for (uint32_t i = 0; good && i < map->size; i++)
        good = build(builder, &map->ptr[i].key) && build(builder, &map->ptr[i].val);
    return good && orr_build_close(builder);
}

static bool build(orr_builder *builder, const msgpack_object *object) {
    const msgpack_object_union *via = &object->via;
    switch (object->type) {
    case MSGPACK_OBJECT_NIL: return orr_build(builder, (orr_value){.type = ORR_NULL});
    case MSGPACK_OBJECT_BOOLEAN:
        return orr_build(builder, (orr_value){.type = ORR_BOOL, .boolean = via->boolean});
    case MSGPACK_OBJECT_POSITIVE_INTEGER:
        return build_integer(builder, via->u64 <= ORR_MAX_ID, (double)via->u64);
    case MSGPACK_OBJECT_NEGATIVE_INTEGER:
        return build_integer(builder, via->i64 >= -(int64_t)ORR_MAX_ID, (double)via->i64);
    case MSGPACK_OBJECT_FLOAT32:
    case MSGPACK_OBJECT_FLOAT64:
        return orr_build(builder, (orr_value){.type = ORR_NUMBER, .number = via->f64});
    case MSGPACK_OBJECT_STR:
        return orr_build(builder,
                         (orr_value){.type = ORR_STRING, .text = via->str.ptr, .count = via->str.size});
    case MSGPACK_OBJECT_BIN:
        return orr_build(builder,
                         (orr_value){.type = ORR_BYTES, .text = via->bin.ptr, .count = via->bin.size});
    case MSGPACK_OBJECT_ARRAY: return build_list(builder, &via->array);
    case MSGPACK_OBJECT_MAP: return build_map(builder, &via->map);
    default:
        return orr_fail(builder->reading->error, ORR_INVALID, "a msgpack extension; expected a plain value");
    }
}

const orr_value *orr_msgpack_read(orr_bytes *in, orr_reading *reading) {
    if (!check_counts(*in, reading->error)) return NULL;
    orr_builder builder = {.reading = reading, .max_depth = ORR_MAX_NESTING};
    msgpack_unpacked unpacked;
    msgpack_unpacked_init(&unpacked);
    size_t used = 0;
    msgpack_unpack_return status = msgpack_unpack_next(&unpacked, (const char *)in->data, in->size, &used);
    bool good = status == MSGPACK_UNPACK_SUCCESS && build(&builder, &unpacked.data);
    msgpack_unpacked_destroy(&unpacked);
    if (status == MSGPACK_UNPACK_NOMEM_ERROR) // which is how it reports its own limit on depth
        orr_fail(reading->error, ORR_LIMIT, "nesting is too deep; the limit is %d levels", ORR_MAX_NESTING);
    else if (status != MSGPACK_UNPACK_SUCCESS)
        orr_fail(reading->error, ORR_INVALID, "this is not msgpack");
    if (!good) return NULL;
    in->data += used;
    in->size -= used;
    return builder.root;
}
