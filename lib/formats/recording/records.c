// The fields of each record in a recording.
#include "formats/recording/records.h"

#include "base/error.h"
#include "formats/recording/compression.h"
#include "proto/codec.h"
#include "schema/fields.h"
#include "schema/schema.h"

#include <inttypes.h>

enum { MAX_SCRIPT_BYTES = 16 << 20 };

#define MAY(member, type) ORR_FIELD(#member, type, orr_record, member)
#define MUST(member, type) MAY(member, type), .required = ORR_ALWAYS
#define ANY_WHOLE ORR_RANGE(0, ORR_MAX_ID)
#define TICK MUST(tick, orr_whole), ANY_WHOLE
#define HASH MUST(hash, orr_hash)
#define SEATS MAY(seats, orr_list), ORR_RANGE(0, 2 * ORR_MAX_SEATS), .table = &seat_table

static const orr_field seat[] = {
    {ORR_FIELD("player", orr_label, orr_seat, player), .required = ORR_ALWAYS},
    {ORR_FIELD("team", orr_label, orr_seat, team)},
    {ORR_FIELD("seq", orr_whole, orr_seat, seq), ANY_WHOLE},
    {ORR_FIELD("left", orr_bools, orr_seat, left)},
    {ORR_FIELD("freed", orr_bools, orr_seat, freed)},
};
static const orr_table seat_table = {"a seat", ORR_ROWS(orr_seat, seat), .skips_unknown_keys = true};

static const orr_field segment[] = {
    {MUST(format, orr_whole), ORR_RANGE(1, UINT32_MAX)},
    {MUST(release, orr_label)},
    {MUST(simulation_version, orr_whole), ORR_RANGE(1, UINT32_MAX)},
    {MUST(started, orr_label)},
    {MUST(match, orr_label)},
    {MUST(epoch, orr_whole), ANY_WHOLE},
    {MUST(tick_rate, orr_doubles), ORR_RANGE(0, 1e9)},
    {TICK},
    {HASH},
    {MAY(scene, orr_label)},
    {MAY(saved, orr_bools)},
    {MAY(offline, orr_bools)},
    {MAY(script_hash, orr_hash)},
    {MAY(params, orr_any_map)},
    {MAY(settings, orr_any_map)},
};
static const orr_field file[] = {{MUST(name, orr_label)}, {MUST(data, orr_blob), .may_be_empty = true}};
static const orr_field tick[] = {{TICK}, {HASH}, {MAY(commands, orr_blob)}, {SEATS}, {MAY(script, orr_blob)}};
static const orr_field audit[] = {
    {TICK},
    {MAY(commands, orr_blob)},
    {MAY(author, orr_label)},
    {MAY(seq, orr_whole), ANY_WHOLE},
    {MAY(seen, orr_doubles), ANY_WHOLE},
    {MAY(input, orr_any)},
    {MAY(code, orr_label)},
    {MAY(message, orr_unread)},
};
static const orr_field state[] = {{TICK}, {HASH}, {MUST(data, orr_blob)}, {SEATS}, {MAY(script, orr_blob)}};
static const orr_field track[] = {{TICK}, {MUST(data, orr_blob)}, {MAY(events, orr_blob)}};
static const orr_field mark[] = {
    {TICK}, {MUST(event, orr_label)}, {MAY(name, orr_label)}, {MUST(count, orr_whole), ANY_WHOLE}};
static const orr_field end[] = {{TICK}, {HASH}, {MUST(finished, orr_bools)}, {MAY(players, orr_labels)}};

#define RECORD(noun, rows) noun, ORR_ROWS(orr_record, rows), .skips_unknown_keys = true

const orr_table *orr_record_table(uint32_t chunk_type) {
    static const struct {
        uint32_t type;
        orr_table table;
    } known[] = {
        {ORR_TICK_CHUNK, {RECORD("a tick", tick)}},
        {ORR_TRACK_CHUNK, {RECORD("a frame", track)}},
        {ORR_KEY_CHUNK, {RECORD("a frame", track)}},
        {ORR_AUDIT_CHUNK, {RECORD("an audit record", audit)}},
        {ORR_MARK_CHUNK, {RECORD("a mark", mark)}},
        {ORR_STATE_CHUNK, {RECORD("a saved state", state)}},
        {ORR_SEGMENT_CHUNK, {RECORD("a segment", segment)}},
        {ORR_FILE_CHUNK, {RECORD("a file", file)}},
        {ORR_END_CHUNK, {RECORD("an end mark", end)}},
    };
    for (size_t i = 0; i < ORR_COUNT_OF(known); i++)
        if (known[i].type == chunk_type) return &known[i].table;
    return NULL;
}

bool orr_read_record(uint32_t chunk_type, orr_bytes *in, orr_record *record, orr_reading *reading) {
    const orr_value *map = orr_msgpack_read(in, reading);
    return map && orr_read_struct(orr_record_table(chunk_type), map, record, reading);
}

void orr_write_record(uint32_t chunk_type, const orr_record *record, orr_buffer *out) {
    orr_write_struct(orr_record_table(chunk_type), record,
                     &(orr_writer){.encoding = &orr_msgpack, .out = out});
}

static const orr_field origin_fields[] = {
    {ORR_FIELD("author", orr_label, orr_origin, author)},
    {ORR_FIELD("seq", orr_whole, orr_origin, seq), ANY_WHOLE},
};

const orr_table orr_origin_table = {"a command's origin", ORR_ROWS(orr_origin, origin_fields),
                                    .skips_unknown_keys = true};

bool orr_read_origin(orr_bytes *in, orr_origin *origin, orr_reading *reading) {
    const orr_value *map = orr_msgpack_read(in, reading);
    return map && orr_read_struct(&orr_origin_table, map, origin, reading);
}

bool orr_read_sent_command(orr_bytes *in, orr_origin *origin, orr_command *command, orr_reading *reading) {
    const orr_value *map = orr_read_origin(in, origin, reading) ? orr_msgpack_read(in, reading) : NULL;
    return map && orr_read_command(map, command, NULL, reading);
}

bool orr_read_sent_commands(orr_bytes pairs, orr_command_list *commands, orr_seats *seats,
                            orr_reading *reading) {
    for (commands->count = 0; pairs.size > 0;) {
        if (commands->count == ORR_MAX_TICK_COMMANDS)
            return orr_fail(reading->error, ORR_LIMIT, "a tick has over %d commands", ORR_MAX_TICK_COMMANDS);
        orr_origin origin;
        if (!orr_read_sent_command(&pairs, &origin, ORR_APPEND(commands), reading)) return false;
        if (seats) orr_seats_hear(seats, origin);
    }
    return true;
}

void orr_write_sent_command(orr_origin origin, const orr_command *command, orr_buffer *out) {
    orr_writer writer = {.encoding = &orr_msgpack, .out = out};
    orr_write_struct(&orr_origin_table, &origin, &writer);
    orr_open_map(&writer);
    orr_write_command_entries(command, &writer);
    orr_close(&writer);
}

bool orr_patch_script(orr_buffer *script, orr_bytes patch, orr_buffer *spare, orr_error *error) {
    if (patch.size == 0) return true;
    uint64_t size = orr_stated_size(patch);
    if (size > MAX_SCRIPT_BYTES || !orr_decompress(patch, orr_buffer_bytes(script), size, spare))
        return orr_fail(error, ORR_INVALID, "its change to the rules' state does not apply");
    orr_buffer before = *script;
    *script = *spare;
    *spare = before;
    return true;
}

bool orr_blame_chunk(uint64_t offset, uint64_t after_tick, orr_error *error) {
    if (!error) return false;
    orr_error cause = *error;
    return orr_fail(error, cause.status,
                    "the chunk at byte %" PRIu64 ", after tick %" PRIu64 ", is damaged: %s", offset,
                    after_tick, cause.message);
}
