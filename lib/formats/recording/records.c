// The fields of each record in a recording.
#include "formats/recording/records.h"

#include "schema/fields.h"

#define MAY(member, type) ORR_FIELD(#member, type, orr_record, member)
#define MUST(member, type) MAY(member, type), .required = ORR_ALWAYS
#define TICK MUST(tick, orr_whole), ORR_RANGE(0, ORR_MAX_ID)
#define HASH MUST(hash, orr_hash)

static const orr_field segment[] = {
    {MUST(format, orr_whole), ORR_RANGE(1, UINT32_MAX)},
    {MUST(release, orr_label)},
    {MUST(simulation_version, orr_whole), ORR_RANGE(1, UINT32_MAX)},
    {MUST(started, orr_label)},
    {MUST(match, orr_label)},
    {MUST(epoch, orr_whole), ORR_RANGE(0, ORR_MAX_ID)},
    {MUST(tick_rate, orr_doubles), ORR_RANGE(0, 1e9)},
    {TICK},
    {HASH},
};
static const orr_field file[] = {{MUST(name, orr_label)}, {MUST(data, orr_blob)}};
static const orr_field tick[] = {{TICK}, {HASH}, {MAY(commands, orr_blob)}};
static const orr_field audit[] = {
    {TICK}, {MAY(commands, orr_blob)}, {MAY(code, orr_label)}, {MAY(message, orr_unread)}};
static const orr_field state[] = {{TICK}, {HASH}, {MUST(data, orr_blob)}};
static const orr_field end[] = {{TICK}, {HASH}, {MUST(finished, orr_bools)}};

#define RECORD(noun, rows) noun, ORR_ROWS(orr_record, rows), .skips_unknown_keys = true

const orr_table *orr_record_table(uint32_t chunk_type) {
    static const struct {
        uint32_t type;
        orr_table table;
    } known[] = {
        {ORR_SEGMENT_CHUNK, {RECORD("a segment", segment)}},
        {ORR_FILE_CHUNK, {RECORD("a file", file)}},
        {ORR_TICK_CHUNK, {RECORD("a tick", tick)}},
        {ORR_AUDIT_CHUNK, {RECORD("an audit record", audit)}},
        {ORR_STATE_CHUNK, {RECORD("a saved state", state)}},
        {ORR_END_CHUNK, {RECORD("an end mark", end)}},
    };
    for (size_t i = 0; i < ORR_COUNT_OF(known); i++)
        if (known[i].type == chunk_type) return &known[i].table;
    return NULL;
}

static const orr_field origin[] = {
    {ORR_FIELD("author", orr_label, orr_origin, author)},
    {ORR_FIELD("seq", orr_whole, orr_origin, seq), ORR_RANGE(0, ORR_MAX_ID)},
};

const orr_table orr_origin_table = {"a command's origin", ORR_ROWS(orr_origin, origin),
                                    .skips_unknown_keys = true};
