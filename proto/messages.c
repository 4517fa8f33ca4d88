// The wire's frames and messages.
#include "proto/messages.h"

#include "base/error.h"
#include "proto/codec.h"
#include "schema/fields.h"
#include "schema/schema.h"

const char *const orr_role_names[] = {
    [ORR_VIEWER] = "viewer", [ORR_PLAYER] = "player", [ORR_ADMIN] = "admin", NULL};

const char *const orr_message_names[ORR_MESSAGE_TYPE_COUNT + 1] = {
    [ORR_HELLO] = "hello",         [ORR_COMMAND] = "command",       [ORR_STEP] = "step",
    [ORR_ASK_INPUT] = "input",     [ORR_ASK_RESET] = "reset",       [ORR_ASK_QUERY] = "query",
    [ORR_ASK_PING] = "ping",       [ORR_ASK_INTEREST] = "interest", [ORR_ASK_LIST] = "list",
    [ORR_ASK_CREATE] = "create",   [ORR_ASK_PAUSE] = "pause",       [ORR_ASK_RESUME] = "resume",
    [ORR_ASK_END] = "end",         [ORR_ASK_KICK] = "kick",         [ORR_ASK_REVOKE] = "revoke",
    [ORR_ASK_LOOK] = "look",       [ORR_ASK_ASSET] = "asset",       [ORR_ASK_INSPECT] = "inspect",
    [ORR_ASK_OVERLAY] = "overlay", [ORR_ASK_STATS] = "stats",
};

static bool read_text(const orr_field *field, const orr_value *value, void *member, orr_reading *reading) {
    if (value->type != ORR_STRING && value->type != ORR_NULL)
        return orr_refuse_value(field, value, "a string", reading);
    *(const char **)member = value->type == ORR_STRING ? value->text : NULL;
    return true;
}

// A decoded command is a hundred times the size of its shortest message, so the count is bounded first.
static bool read_commands(const orr_field *field, const orr_value *value, void *member,
                          orr_reading *reading) {
    if (value->type != ORR_LIST) return orr_refuse_value(field, value, "a list of commands", reading);
    if (value->count > field->max)
        return orr_fail(reading->error, ORR_LIMIT, "a step has %u commands; the limit is %g", value->count,
                        field->max);
    orr_command *command = orr_arena_alloc(reading->arena, value->count * sizeof *command);
    *(orr_commands *)member = (orr_commands){command, value->count};
    for (const orr_value *item = value->first; item; item = item->next)
        if (!orr_read_command(item, command++, NULL, reading)) return false;
    return true;
}

static bool read_choice(const orr_field *field, const orr_value *value, void *member, orr_reading *reading) {
    orr_choice *choice = member;
    const orr_value *kind = orr_value_get(value, "kind");
    if (kind && kind->type == ORR_STRING && value->count == 1) {
        choice->kind = kind->text;
        return true;
    }
    if (value->type != ORR_LIST)
        return orr_refuse_value(field, value, "a list of ids and names, or {\"kind\": ...}", reading);
    orr_body_ref *body = orr_arena_alloc(reading->arena, value->count * sizeof *body);
    *choice = (orr_choice){.listed = body, .count = value->count};
    for (const orr_value *item = value->first; item; item = item->next)
        if (!orr_body_link.read(field, item, body++, reading)) return false;
    return true;
}

// The server only reads these.
static const orr_field_type long_text = {.read = read_text}, command_list = {.read = read_commands},
                            body_choice = {.read = read_choice};

enum {
    HELLO = ORR_VARIANT(ORR_HELLO),
    COMMAND = ORR_VARIANT(ORR_COMMAND),
    STEP = ORR_VARIANT(ORR_STEP),
    INPUT = ORR_VARIANT(ORR_ASK_INPUT),
    RESET = ORR_VARIANT(ORR_ASK_RESET),
    QUERY = ORR_VARIANT(ORR_ASK_QUERY),
    CREATE = ORR_VARIANT(ORR_ASK_CREATE),
    END = ORR_VARIANT(ORR_ASK_END),
    KICK = ORR_VARIANT(ORR_ASK_KICK),
    REVOKE = ORR_VARIANT(ORR_ASK_REVOKE),
    ASSET = ORR_VARIANT(ORR_ASK_ASSET),
    INSPECT = ORR_VARIANT(ORR_ASK_INSPECT),
    OVERLAY = ORR_VARIANT(ORR_ASK_OVERLAY),
    REQUESTS = ORR_VARIANT(ORR_MESSAGE_TYPE_COUNT) - 1 - HELLO,
};

#define MAY(messages, member, type) ORR_FIELD(#member, type, orr_message, member), .only = (messages)
#define MUST(messages, member, type) MAY(messages, member, type), .required = (messages)
#define NOTED(flag) .given_at = offsetof(orr_message, flag)

enum { ENVELOPE_ROWS = 3, SEQ_ROW = 1 };

static const orr_field fields[] = {
    {MUST(ORR_ALWAYS, type, orr_word), .words = orr_message_names},
    {MUST(REQUESTS, seq, orr_whole), ORR_RANGE(0, ORR_MAX_ID)},
    {MAY(ORR_ALWAYS, match, orr_label)},
    {MAY(COMMAND | INPUT, tick, orr_whole), ORR_RANGE(1, ORR_MAX_ID), .zero_is_none = true},
    {MUST(STEP, ticks, orr_whole), ORR_RANGE(0, ORR_MAX_STEP_TICKS)},
    {MAY(STEP, commands, command_list), ORR_RANGE(0, 65536), NOTED(has_commands)},
    {ORR_FIELD("input", orr_any, orr_message, data), .only = STEP, NOTED(has_input)},
    {MAY(STEP | RESET | QUERY, queries, orr_list), .required = QUERY, ORR_RANGE(0, ORR_MAX_RAYS),
     .table = &orr_query_table, NOTED(has_queries)},
    {MAY(STEP | RESET, bodies, body_choice), NOTED(has_bodies)},
    {MUST(INPUT, data, orr_any), NOTED(has_input)},
    {MAY(INPUT, seen, orr_doubles), ORR_RANGE(0, ORR_MAX_ID), NOTED(has_seen)},

    {MUST(HELLO, protocol, orr_whole), ORR_RANGE(0, UINT32_MAX)},
    {MAY(HELLO, role, orr_word), .words = orr_role_names, NOTED(has_role)},
    {MAY(HELLO, encoding, orr_word), .words = ORR_WORDS([ORR_PLAIN] = "plain", [ORR_PACKED] = "packed")},
    {MAY(HELLO, rate, orr_doubles), ORR_RANGE(0.01, 1000)},
    {MAY(HELLO, token, long_text)},
    {MAY(HELLO | KICK, player, orr_label), .required = KICK},
    {MAY(HELLO, team, orr_label)},
    {MAY(HELLO, lobby, orr_bools)},
    {MAY(HELLO, full_view, orr_bools)},
    {MAY(HELLO, interest, orr_unread)},
    {MAY(HELLO, tick, orr_whole), ORR_RANGE(0, ORR_MAX_ID), NOTED(has_tick)},
    {MAY(HELLO, exact, orr_bools), NOTED(has_exact)},

    {MUST(CREATE, scene, orr_label)},
    {MAY(CREATE | RESET, seed, orr_whole), ORR_RANGE(0, ORR_MAX_ID), NOTED(has_seed)},
    {MAY(CREATE | RESET, params, orr_any_map)},
    {MAY(CREATE, lockstep, orr_bools), NOTED(has_lockstep)},
    {MAY(CREATE | HELLO, paused, orr_bools)},
    {MAY(CREATE, players, orr_whole), ORR_RANGE(1, ORR_MAX_PLAYERS)},
    {MAY(CREATE, step_timeout, orr_doubles), ORR_STEP_TIMEOUTS},
    {MAY(END, result, orr_any)},
    {MAY(KICK, reason, orr_label)},
    {MUST(REVOKE, id, orr_label)},
    {MAY(REVOKE, until, orr_doubles), ORR_RANGE(1, ORR_MAX_ID), .zero_is_none = true},
    {MUST(ASSET, name, orr_label)},
    {MAY(ASSET, offset, orr_whole), ORR_RANGE(0, ORR_MAX_ID)},
    {MUST(INSPECT, body, orr_body_link)},
    {MUST(OVERLAY, show, orr_labels), .may_be_empty = true},
};

static const char *conflict(const void *object, orr_error *error) {
    const orr_message *message = object;
    if (message->data.size <= ORR_MAX_INPUT_BYTES) return NULL;
    orr_fail(error, ORR_LIMIT, "an input has %zu bytes; the limit is %d", message->data.size,
             ORR_MAX_INPUT_BYTES);
    return "data";
}

static const orr_table table = {
    "this message",
    ORR_ROWS(orr_message, fields),
    .defaults = &(const orr_message){.rate = 20},
    .tagged = true,
    .variant_at = offsetof(orr_message, type),
    .conflict = conflict,
};

uint64_t orr_seq_of(const orr_value *map) {
    const orr_value *value = orr_value_get(map, "seq");
    uint64_t seq = ORR_NO_SEQ;
    if (value) orr_whole.read(&fields[SEQ_ROW], value, &seq, &(orr_reading){0});
    return seq;
}

static bool has_type(const orr_value *map, orr_message_type wanted) {
    const orr_value *type = orr_value_get(map, "type");
    return type && type->type == ORR_STRING && strcmp(type->text, orr_message_names[wanted]) == 0;
}

// Its own keys are for whoever keeps the client's interest to read.
static bool read_interest(const orr_value *map, orr_message *message, orr_reading *reading) {
    orr_table envelope = table;
    envelope.field_count = ENVELOPE_ROWS;
    envelope.skips_unknown_keys = true;
    bool good = orr_read_struct(&envelope, map, message, reading);
    message->interest = map;
    return good;
}

static bool read_map(const orr_value *map, orr_message *message, orr_reading *reading) {
    const orr_value *protocol = orr_value_get(map, "protocol");
    if (protocol && protocol->type == ORR_NUMBER && protocol->number != ORR_PROTOCOL)
        return orr_fail(reading->error, ORR_UNSUPPORTED, "\"protocol\" is %g; expected %d", protocol->number,
                        ORR_PROTOCOL);
    if (has_type(map, ORR_ASK_INTEREST)) return read_interest(map, message, reading);
    if (!has_type(map, ORR_COMMAND)) return orr_read_struct(&table, map, message, reading);
    return orr_read_command(map, &message->command, &(orr_binding){.table = &table, .object = message},
                            reading);
}

const orr_value *orr_read_payload(orr_bytes payload, orr_reading *reading) {
    const orr_value *map = orr_msgpack_read(&payload, reading);
    if (!map || payload.size == 0) return map;
    orr_fail(reading->error, ORR_INVALID, "%zu bytes follow the message; expected one map a frame",
             payload.size);
    return NULL;
}

bool orr_read_request(const orr_value *map, orr_message *message, orr_reading *reading) {
    bool good = read_map(map, message, reading);
    if (!good || message->type == ORR_HELLO) message->seq = orr_seq_of(map);
    return good;
}

bool orr_read_message(orr_bytes payload, orr_message *message, orr_reading *reading) {
    const orr_value *map = orr_read_payload(payload, reading);
    message->seq = ORR_NO_SEQ;
    return map && orr_read_request(map, message, reading);
}

const char *orr_error_code(orr_status status) {
    static const char *const codes[] = {
        [ORR_OK] = "ok",
        [ORR_INVALID] = "invalid",
        [ORR_NOT_FOUND] = "not_found",
        [ORR_CONFLICT] = "conflict",
        [ORR_LIMIT] = "limit",
        [ORR_ENDED] = "ended",
        [ORR_UNSUPPORTED] = "unsupported",
        [ORR_SYSTEM_ERROR] = "system",
        [ORR_FORBIDDEN] = "forbidden",
        [ORR_PROTOCOL_ERROR] = "protocol",
        [ORR_UNAUTHORIZED] = "unauthorized",
        [ORR_KICKED] = "kicked",
        [ORR_REPLACED] = "replaced",
    };
    return status < ORR_COUNT_OF(codes) ? codes[status] : NULL;
}

uint32_t orr_frame_size(const uint8_t header[ORR_FRAME_HEADER_BYTES]) {
    uint32_t size = 0;
    for (int i = 0; i < ORR_FRAME_HEADER_BYTES; i++) size = size << 8U | header[i];
    return size;
}

static void set_frame_size(uint8_t header[ORR_FRAME_HEADER_BYTES], size_t size) {
    for (int i = ORR_FRAME_HEADER_BYTES - 1; i >= 0; i--, size >>= 8U) header[i] = (uint8_t)size;
}

void orr_open_frame(orr_writer *writer, orr_buffer *out, const char *type) {
    writer->encoding = &orr_msgpack;
    writer->out = out;
    writer->depth = 0;
    orr_buffer_extend(out, ORR_FRAME_HEADER_BYTES);
    orr_open_map(writer);
    orr_write_string(orr_key(writer, "type"), type);
}

void orr_close_frame(orr_writer *writer) {
    size_t start = writer->open[0].start;
    orr_close(writer);
    set_frame_size(writer->out->data + start - ORR_FRAME_HEADER_BYTES, writer->out->size - start);
}

void orr_open_ack(orr_writer *writer, orr_buffer *out, uint64_t seq) {
    orr_open_frame(writer, out, "ack");
    orr_write_number(orr_key(writer, "seq"), (double)seq);
}

void orr_open_welcome(orr_writer *writer, orr_buffer *out, orr_role role) {
    orr_open_frame(writer, out, "welcome");
    orr_write_number(orr_key(writer, "protocol"), ORR_PROTOCOL);
    orr_write_string(orr_key(writer, "release"), ORR_RELEASE);
    orr_write_number(orr_key(writer, "simulation_version"), ORR_SIMULATION_VERSION);
    orr_write_string(orr_key(writer, "role"), orr_role_names[role]);
}

void orr_write_status_entries(const orr_match_status *status, orr_writer *writer) {
    orr_write_string(orr_key(writer, "match"), status->match);
    orr_write_number(orr_key(writer, "epoch"), (double)status->epoch);
    orr_write_number(orr_key(writer, "tick"), (double)status->tick);
    orr_write_number(orr_key(writer, "tick_rate"), status->tick_rate);
    orr_write_bool(orr_key(writer, "lockstep"), status->lockstep);
    orr_write_bool(orr_key(writer, "paused"), status->paused);
}

void orr_write_error_entries(const orr_error *error, orr_writer *writer) {
    orr_write_string(orr_key(writer, "code"), orr_error_code(error->status));
    orr_write_string(orr_key(writer, "message"), error->message);
}

void orr_write_asset_entries(orr_bytes asset, uint64_t offset, orr_writer *writer) {
    size_t start = (size_t)ORR_MIN(offset, asset.size);
    size_t size = ORR_MIN(asset.size - start, (size_t)ORR_ASSET_PIECE_BYTES);
    orr_write_number(orr_key(writer, "size"), (double)asset.size);
    orr_write_bytes(orr_key(writer, "data"), (orr_bytes){size ? asset.data + start : NULL, size});
}

void orr_write_encoded(orr_writer *writer, orr_bytes values, size_t count) {
    orr_buffer_append(writer->out, values.data, values.size);
    writer->open[writer->depth - 1].count += count;
}

// So few entries have a header of one byte, which ends in their count.
void orr_write_entries_of(orr_writer *writer, orr_bytes map) {
    if (map.size)
        orr_write_encoded(writer, (orr_bytes){map.data + 1, map.size - 1}, 2 * (size_t)(map.data[0] & 15U));
}

void orr_frame_error(orr_buffer *out, uint64_t seq, const orr_error *error) {
    orr_writer writer;
    orr_open_frame(&writer, out, "error");
    if (seq != ORR_NO_SEQ) orr_write_number(orr_key(&writer, "seq"), (double)seq);
    orr_write_error_entries(error, &writer);
    orr_close_frame(&writer);
}
