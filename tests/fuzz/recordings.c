// The fuzz target for recordings. Checksums are put right here, so that an input gets past them.
#include "tests/fuzz/fuzz.h"

#include "base/hash.h"
#include "formats/recording/compression.h"
#include "formats/recording/summary.h"
#include "proto/codec.h"
#include "server/replay/marks.h"

#include <stdlib.h>
#include <unistd.h>

// An input for a recording is a byte that picks a tool, and then either a file or its chunks as msgpack:
// {"chunk", "tick", "records"} for each.

// The layout is that of docs/recordings.md.
enum { STORED_SIZE_AT = 8, CHECKSUM_AT = 24, HEADER_CHECKSUM_AT = 32, HEADER_BYTES = 36 };

static void correct_checksums(orr_buffer *file) {
    for (size_t at = ORR_FIRST_CHUNK_OFFSET; at + HEADER_BYTES <= file->size;) {
        uint8_t *header = file->data + at;
        uint32_t size;
        memcpy(&size, header + STORED_SIZE_AT, sizeof size);
        uint64_t sum =
            orr_hash_bytes(header + HEADER_BYTES, ORR_MIN(size, file->size - at - HEADER_BYTES), 0);
        memcpy(header + CHECKSUM_AT, &sum, sizeof sum);
        sum = orr_hash_bytes(header, HEADER_CHECKSUM_AT, at);
        memcpy(header + HEADER_CHECKSUM_AT, &sum, sizeof(uint32_t));
        at += HEADER_BYTES + (size_t)size;
    }
}

static void add_chunk(const orr_value *map, orr_chunk_writer *writer) {
    const orr_value *type = orr_value_get(map, "chunk"), *tick = orr_value_get(map, "tick"),
                    *records = orr_value_get(map, "records");
    if (!type || type->type != ORR_STRING || type->count != 4 || !records || records->type != ORR_BYTES)
        return;
    bool has_tick = tick && tick->type == ORR_NUMBER && tick->number >= 0 && tick->number < 0x1p64;
    orr_chunk chunk = {.tick = has_tick ? (uint64_t)tick->number : 0,
                       .records = {records->data, records->count}};
    memcpy(&chunk.type, type->text, sizeof chunk.type);
    REQUIRE(orr_chunks_add(writer, &chunk, NULL));
}

static const char *file_of(orr_bytes input) {
    orr_chunk_writer writer = {0};
    orr_arena arena = {0};
    if (input.size > 4 && memcmp(input.data, "\x89ORR", 4) == 0) {
        orr_buffer_append(&writer.sealed, input.data, input.size);
        correct_checksums(&writer.sealed);
    } else {
        for (const orr_value *map; (map = next_value(FORM_MSGPACK, &input, &arena));) add_chunk(map, &writer);
    }
    const char *path = memory_file(0, orr_buffer_bytes(&writer.sealed));
    orr_chunks_finish(&writer);
    orr_arena_free(&arena);
    return path;
}

// A path where there is no file yet.
static const char *new_path(void) {
    static char path[256];
    const char *folder = getenv("TMPDIR");
    snprintf(path, sizeof path, "%s/orrery-fuzz-%d.orr", folder ? folder : "/tmp", getpid());
    unlink(path);
    return path;
}

static orr_bytes yard_recording(void) {
    static orr_buffer file;
    if (!file.size) {
        const char *path = new_path();
        REQUIRE(RUN_TOOL("run", YARD "yard.json", "--commands", YARD "commands.jsonl", "--ticks=6",
                         "--threads=1", "--record", path) == 0);
        REQUIRE(orr_read_file(path, &file, NULL) && unlink(path) == 0);
    }
    return orr_buffer_bytes(&file);
}

// What a replay server reads to list a recording, and to draw its timeline.
static bool list(const char *path) {
    orr_summary summary = {0};
    orr_outline outline;
    orr_buffer marks = {0};
    orr_error error = {0};
    bool summed = orr_summarise(&summary, path, &error) || refused(&error);
    bool marked = (orr_outline_open(&outline, path, &error) &&
                   marks_write(&outline, 0, ORR_MAX_ID, 2, &(orr_writer){&orr_msgpack, &marks}, &error)) ||
                  refused(&error);
    orr_buffer_free(&marks);
    orr_outline_close(&outline);
    orr_summary_free(&summary);
    return RUN_TOOL("info", path) == 0 && RUN_TOOL("info", path, "--json") == 0 && summed && marked;
}

static bool cut(const char *path) {
    const char *piece = new_path();
    bool good = RUN_TOOL("cut", path, piece, "--from=2", "--to=40", "--threads=1") == 0;
    if (good && RUN_TOOL("verify", path, "--threads=1") == 0)
        REQUIRE(RUN_TOOL("verify", piece, "--threads=1") == 0);
    unlink(piece);
    return good;
}

typedef enum tool { VERIFY, LIST, POSES, TRACK, EVENTS, COMMANDS, CUT, DIFF, TOOL_COUNT } tool;

static bool take_recording(orr_bytes input) {
    if (!input.size) return false;
    const char *path = file_of((orr_bytes){input.data + 1, input.size - 1});
    switch (input.data[0] % TOOL_COUNT) {
    case VERIFY: return RUN_TOOL("verify", path, "--threads=1") == 0;
    case LIST: return list(path);
    case POSES: return RUN_TOOL("export", path, "--from=3", "--every=9", "--threads=1") == 0;
    case TRACK: return RUN_TOOL("export", path, "--track", "--every=2", "--format=csv", "--threads=1") == 0;
    case EVENTS: return RUN_TOOL("export", path, "--track", "--what=events", "--threads=1") == 0;
    case COMMANDS: return RUN_TOOL("export", path, "--what=commands", "--format=csv", "--threads=1") == 0;
    case CUT: return cut(path);
    default: return RUN_TOOL("diff", path, memory_file(1, yard_recording()), "--threads=1") < 2;
    }
}

static void append_chunk(const orr_chunk *chunk, orr_buffer *out) {
    orr_writer writer = {.encoding = &orr_msgpack, .out = out};
    char type[sizeof chunk->type + 1] = "";
    orr_open_map(&writer);
    orr_write_string(orr_key(&writer, "chunk"), memcpy(type, &chunk->type, sizeof chunk->type));
    orr_write_number(orr_key(&writer, "tick"), (double)chunk->tick);
    orr_write_bytes(orr_key(&writer, "records"), chunk->records);
    orr_close(&writer);
}

static void append_record(uint32_t type, const orr_record *record, orr_buffer *out) {
    orr_buffer bytes = {0};
    orr_write_record(type, record, &bytes);
    append_chunk(&(orr_chunk){type, record->tick, orr_buffer_bytes(&bytes)}, out);
    orr_buffer_free(&bytes);
}

// Adds to each tick what only a daemon's would have: a seat, the rules' state, an audit and a mark.
static void append_served_ticks(orr_bytes ticks, orr_buffer *out) {
    orr_arena arena = {0};
    orr_buffer patch = {0};
    orr_compress(text_bytes("state"), (orr_bytes){0}, &patch);
    for (orr_record tick;
         ticks.size && orr_read_record(ORR_TICK_CHUNK, &ticks, &tick, &(orr_reading){&arena});) {
        tick.seats = (orr_seat_list){&(orr_seat){"ann", "red", tick.tick, .freed = tick.tick == 4}, 1};
        tick.script = orr_buffer_bytes(&patch);
        orr_record aside = {tick.tick,           .commands = tick.tick == 3 ? tick.commands : (orr_bytes){0},
                            .author = "ann",     .seq = tick.tick,
                            .code = "forbidden", .event = "joined",
                            .name = "ann",       .count = 1};
        append_record(ORR_AUDIT_CHUNK, &aside, out);
        append_record(ORR_TICK_CHUNK, &tick, out);
        append_record(ORR_MARK_CHUNK, &aside, out);
    }
    orr_buffer_free(&patch);
    orr_arena_free(&arena);
}

static void append_chunks(orr_bytes file, orr_buffer *out) {
    orr_chunk_reader reader;
    REQUIRE(orr_chunks_open(&reader, memory_file(0, file), NULL));
    for (orr_chunk chunk; orr_chunks_next(&reader, &chunk, NULL) == ORR_CHUNK_READ;) {
        if (chunk.type == ORR_TICK_CHUNK && same_bytes(file, yard_recording()))
            append_served_ticks(chunk.records, out);
        else
            append_chunk(&chunk, out);
    }
    orr_chunks_close(&reader);
}

static void plant_recording(orr_bytes file, tool first, tool last, seed_sink *plant) {
    orr_buffer whole = {0}, chunks = {0};
    orr_buffer_extend(&whole, 1);
    orr_buffer_extend(&chunks, 1);
    orr_buffer_append(&whole, file.data, file.size);
    append_chunks(file, &chunks);
    for (tool each = first; each <= last; each++) {
        whole.data[0] = chunks.data[0] = each;
        plant(orr_buffer_bytes(&chunks));
        if (each <= LIST) plant(orr_buffer_bytes(&whole));
    }
    orr_buffer_free(&whole);
    orr_buffer_free(&chunks);
}

static void sow_recordings(seed_sink *plant) {
    plant_recording(yard_recording(), VERIFY, DIFF, plant);
    // A cut starts from a saved state.
    const char *path = new_path();
    orr_buffer piece = {0};
    REQUIRE(RUN_TOOL("cut", memory_file(0, yard_recording()), path, "--from=2", "--threads=1") == 0);
    REQUIRE(orr_read_file(path, &piece, NULL) && unlink(path) == 0);
    plant_recording(orr_buffer_bytes(&piece), VERIFY, DIFF, plant);
    orr_buffer_free(&piece);
    plant_recording(project_file("tests/recordings/format-1.orr"), LIST, LIST, plant);
    plant_recording(project_file("tests/recordings/format-1.orr"), TRACK, CUT, plant);
}

const fuzz_target recording_target = {"recording", take_recording, sow_recordings, FORM_MSGPACK,
                                      (const char *const[]){"SEGM", "STAT", "AUDT", "ENDM", "joined", NULL}};
