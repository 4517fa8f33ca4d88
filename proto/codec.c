// msgpack to and from values. Only msgpack-c's headers are used, so a client has no library to link.
#include "proto/codec.h"

#include "base/error.h"
#include "base/memory.h"

#include <assert.h>
#include <float.h>
#include <math.h>

// msgpack-c's parser has a stack of its own, which must not be the first to fill.
#define MSGPACK_EMBED_STACK_SIZE (ORR_MAX_DEPTH + 1)
#include <msgpack/pack.h>
#include <msgpack/unpack.h>
#include <msgpack/unpack_define.h>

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

// msgpack-c's own tree allocates for a declared count before it has seen the items, so five bytes can ask it
// for 100 GB. Its parser is a template, though, and these callbacks make it feed our builder instead.
// `due` is how many items an open list or map still lacks.
enum { REFUSED = -100 };
#define CUT_SHORT "the msgpack is cut short"

typedef struct parsing {
    orr_builder builder;
    size_t size; // of the input
} parsing;

static int add(parsing *in, uint32_t *due, orr_value value) {
    *due = 0;
    return orr_build(&in->builder, value) ? 0 : REFUSED;
}

static int refuse(parsing *in, const char *why) {
    orr_fail(in->builder.reading->error, ORR_INVALID, "%s", why);
    return REFUSED;
}

static int add_number(parsing *in, uint32_t *due, double number) {
    return add(in, due, (orr_value){.type = ORR_NUMBER, .number = number});
}

static int add_integer(parsing *in, uint32_t *due, bool exact, double number) {
    if (exact) return add_number(in, due, number);
    return refuse(in, "an integer is beyond 2^53 and would lose digits; expected a smaller one, or a string");
}

static int close_if_full(parsing *in, uint32_t due) {
    return due > 0 || orr_build_close(&in->builder) ? 0 : REFUSED;
}

static int add_container(parsing *in, uint32_t *due, orr_value_type type, uint32_t count) {
    if (count > in->size) return refuse(in, CUT_SHORT);
    if (add(in, due, (orr_value){.type = type})) return REFUSED;
    *due = count;
    return close_if_full(in, count);
}

#define on_root(in) 0
#define on_nil(in, due) add(in, due, (orr_value){.type = ORR_NULL})
#define on_false(in, due) add(in, due, (orr_value){.type = ORR_BOOL, .boolean = false})
#define on_true(in, due) add(in, due, (orr_value){.type = ORR_BOOL, .boolean = true})
#define on_double(in, n, due) add_number(in, due, n)
#define on_float on_double
#define on_uint8 on_double
#define on_uint16 on_double
#define on_uint32 on_double
#define on_int8 on_double
#define on_int16 on_double
#define on_int32 on_double
#define on_uint64(in, n, due) add_integer(in, due, (n) <= ORR_MAX_ID, (double)(n))
#define on_int64(in, n, due) add_integer(in, due, (uint64_t)(n) + ORR_MAX_ID <= 2 * ORR_MAX_ID, (double)(n))
#define on_str(in, base, at, size, due)                                                                      \
    add(in, due, (orr_value){.type = ORR_STRING, .text = (at), .count = (size)})
#define on_bin(in, base, at, size, due)                                                                      \
    add(in, due, (orr_value){.type = ORR_BYTES, .text = (at), .count = (size)})
#define on_ext(in, base, at, size, due) refuse(in, "a msgpack extension; expected a plain value")
#define on_array(in, count, due) add_container(in, due, ORR_LIST, count)
#define on_map(in, count, due) add_container(in, due, ORR_MAP, count)
#define on_array_item(in, due, item) close_if_full(in, --*(due))
#define on_map_item(in, due, key, item) close_if_full(in, --*(due))

#define msgpack_unpack_struct(name) struct parser##name
#define msgpack_unpack_func(result, name) static inline result parser##name
#define msgpack_unpack_callback(name) on##name
#define msgpack_unpack_object uint32_t
#define msgpack_unpack_user parsing
#include <msgpack/unpack_template.h>

static const orr_value *read_value(orr_bytes *in, uint32_t max_depth, orr_reading *reading) {
    struct parser_context parser = {.user = {{.reading = reading, .max_depth = max_depth}, in->size}};
    parser_init(&parser);
    size_t used = 0;
    int status = in->size ? parser_execute(&parser, (const char *)in->data, in->size, &used) : 0;
    if (status == 0)
        orr_fail(reading->error, ORR_INVALID, CUT_SHORT);
    else if (status < 0 && status != REFUSED)
        orr_fail(reading->error, ORR_INVALID, "this is not msgpack");
    if (status <= 0) return NULL;
    in->data += used;
    in->size -= used;
    return parser.user.builder.root;
}

const orr_value *orr_msgpack_read(orr_bytes *in, orr_reading *reading) {
    return read_value(in, ORR_MAX_NESTING, reading);
}

const orr_value *orr_msgpack_read_reply(orr_bytes *in, orr_reading *reading) {
    enum { MOST_WRAPPERS = 4 };
    return read_value(in, ORR_MAX_NESTING + MOST_WRAPPERS, reading);
}
