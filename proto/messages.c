// The wire's frames and messages.
#include "proto/messages.h"

#include "base/error.h"
#include "proto/codec.h"
#include "schema/fields.h"
#include "schema/schema.h"

const char *const orr_role_names[] = {
    [ORR_VIEWER] = "viewer", [ORR_PLAYER] = "player", [ORR_ADMIN] = "admin", NULL};

enum { HELLO = ORR_VARIANT(ORR_HELLO), COMMAND = ORR_VARIANT(ORR_COMMAND), STEP = ORR_VARIANT(ORR_STEP) };

#define MAY(messages, member, type) ORR_FIELD(#member, type, orr_message, member), .only = (messages)
#define MUST(messages, member, type) MAY(messages, member, type), .required = (messages)

static const orr_field fields[] = {
    {MUST(ORR_ALWAYS, type, orr_word), .later_words = ORR_WORDS("input", "reset"),
     .words = ORR_WORDS([ORR_HELLO] = "hello", [ORR_COMMAND] = "command", [ORR_STEP] = "step")},
    {MUST(COMMAND | STEP, seq, orr_whole), ORR_RANGE(0, ORR_MAX_ID)},
    {MUST(HELLO, protocol, orr_whole), ORR_RANGE(0, UINT32_MAX)},
    {MAY(HELLO, role, orr_word), .words = orr_role_names},
    {MAY(HELLO, encoding, orr_word), .words = ORR_WORDS([ORR_PLAIN] = "plain"),
     .later_words = ORR_WORDS("packed")},
    {MAY(HELLO, rate, orr_doubles), ORR_RANGE(0.01, 1000)},
    {MAY(ORR_ALWAYS, match, orr_label)},
    {MAY(COMMAND, tick, orr_whole), ORR_RANGE(1, ORR_MAX_ID), .zero_is_none = true},
    {MUST(STEP, ticks, orr_whole), ORR_RANGE(0, ORR_MAX_STEP_TICKS)},
};

static const orr_table table = {
    "this message",
    ORR_ROWS(orr_message, fields),
    .defaults = &(const orr_message){.rate = 20},
    .tagged = true,
    .variant_at = offsetof(orr_message, type),
    .later_keys = ORR_WORDS("token", "commands", "queries"),
};

static uint64_t seq_of(const orr_value *map) {
    const orr_value *value = orr_value_get(map, "seq");
    uint64_t seq = ORR_NO_SEQ;
    if (value) orr_whole.read(&fields[1], value, &seq, &(orr_reading){0});
    return seq;
}

static bool read_map(const orr_value *map, orr_message *message, orr_reading *reading) {
    const orr_value *type = orr_value_get(map, "type"), *protocol = orr_value_get(map, "protocol");
    if (protocol && protocol->type == ORR_NUMBER && protocol->number != ORR_PROTOCOL)
        return orr_fail(reading->error, ORR_UNSUPPORTED, "\"protocol\" is %g; expected %d", protocol->number,
                        ORR_PROTOCOL);
    if (!type || type->type != ORR_STRING || strcmp(type->text, "command") != 0)
        return orr_read_struct(&table, map, message, reading);
    return orr_read_command(map, &message->command, &(orr_binding){.table = &table, .object = message},
                            reading);
}

bool orr_read_message(orr_bytes payload, orr_message *message, orr_reading *reading) {
    const orr_value *map = orr_msgpack_read(&payload, reading);
    bool good = map != NULL;
    if (good && payload.size)
        good = orr_fail(reading->error, ORR_INVALID, "%zu bytes follow the message; expected one map a frame",
                        payload.size);
    good = good && read_map(map, message, reading);
    message->seq = seq_of(map);
    return good;
}

const char *orr_error_code(orr_status status) {
    static const char *const codes[] = {
        [ORR_INVALID] = "invalid",     [ORR_NOT_FOUND] = "not_found", [ORR_CONFLICT] = "conflict",
        [ORR_LIMIT] = "limit",         [ORR_ENDED] = "ended",         [ORR_UNSUPPORTED] = "unsupported",
        [ORR_SYSTEM_ERROR] = "system", [ORR_FORBIDDEN] = "forbidden", [ORR_PROTOCOL_ERROR] = "protocol",
    };
    return codes[status];
}

uint32_t orr_frame_size(const uint8_t header[ORR_FRAME_HEADER_BYTES]) {
    uint32_t size = 0;
    for (int i = 0; i < ORR_FRAME_HEADER_BYTES; i++) size = size << 8U | header[i];
    return size;
}

static void set_frame_size(uint8_t header[ORR_FRAME_HEADER_BYTES], size_t size) {
    for (int i = ORR_FRAME_HEADER_BYTES - 1; i >= 0; i--, size >>= 8U) header[i] = (uint8_t)size;
}

static void open_frame(orr_writer *writer, orr_buffer *out, const char *type) {
    *writer = (orr_writer){.encoding = &orr_msgpack, .out = out};
    orr_buffer_extend(out, ORR_FRAME_HEADER_BYTES);
    orr_open_map(writer);
    orr_write_string(orr_key(writer, "type"), type);
}

static void close_frame(orr_writer *writer) {
    size_t start = writer->open[0].start;
    orr_close(writer);
    set_frame_size(writer->out->data + start - ORR_FRAME_HEADER_BYTES, writer->out->size - start);
}

void orr_frame_welcome(orr_buffer *out, const orr_welcome *welcome) {
    orr_writer writer;
    open_frame(&writer, out, "welcome");
    orr_write_number(orr_key(&writer, "protocol"), ORR_PROTOCOL);
    orr_write_string(orr_key(&writer, "release"), ORR_RELEASE);
    orr_write_number(orr_key(&writer, "simulation_version"), ORR_SIMULATION_VERSION);
    orr_write_string(orr_key(&writer, "match"), welcome->match);
    orr_write_string(orr_key(&writer, "role"), orr_role_names[welcome->role]);
    orr_write_number(orr_key(&writer, "epoch"), (double)welcome->epoch);
    orr_write_number(orr_key(&writer, "tick"), (double)welcome->tick);
    orr_write_number(orr_key(&writer, "tick_rate"), welcome->tick_rate);
    orr_write_bool(orr_key(&writer, "lockstep"), welcome->lockstep);
    close_frame(&writer);
}

void orr_frame_ack(orr_buffer *out, const orr_ack *ack) {
    orr_writer writer;
    open_frame(&writer, out, "ack");
    orr_write_number(orr_key(&writer, "seq"), (double)ack->seq);
    orr_write_number(orr_key(&writer, "tick"), (double)ack->tick);
    if (ack->id) orr_write_number(orr_key(&writer, "id"), (double)ack->id);
    if (ack->unrecorded) orr_write_bool(orr_key(&writer, "durable"), false);
    close_frame(&writer);
}

void orr_frame_error(orr_buffer *out, uint64_t seq, const orr_error *error) {
    orr_writer writer;
    open_frame(&writer, out, "error");
    if (seq != ORR_NO_SEQ) orr_write_number(orr_key(&writer, "seq"), (double)seq);
    orr_write_string(orr_key(&writer, "code"), orr_error_code(error->status));
    orr_write_string(orr_key(&writer, "message"), error->message);
    close_frame(&writer);
}

void orr_frame_snapshot(orr_bytes state, const orr_event_run *events, orr_buffer *own,
                        orr_bytes pieces[ORR_SNAPSHOT_PIECES]) {
    // A map of up to 15 entries has a one-byte header that ends in their count, so entries can be added.
    enum { HEAD_BYTES = ORR_FRAME_HEADER_BYTES + 1 };
    orr_buffer_extend(own, HEAD_BYTES)[ORR_FRAME_HEADER_BYTES] =
        (uint8_t)(state.data[0] + 1 + (events->lost > 0));
    orr_writer writer = {.encoding = &orr_msgpack, .out = own};
    if (events->lost) orr_write_number(orr_key(&writer, "events_lost"), (double)events->lost);
    orr_key(&writer, "events");
    orr_msgpack_list_header(own, events->count);
    orr_buffer_append(own, events->bytes.data, events->bytes.size);
    set_frame_size(own->data, state.size + own->size - HEAD_BYTES);
    pieces[0] = (orr_bytes){own->data, HEAD_BYTES};
    pieces[1] = (orr_bytes){state.data + 1, state.size - 1};
    pieces[2] = (orr_bytes){own->data + HEAD_BYTES, own->size - HEAD_BYTES};
}
