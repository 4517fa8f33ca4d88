// Making the records of a match.
#include "formats/recording/journal.h"

#include "orrery/state.h"
#include "proto/codec.h"
#include "proto/messages.h"
#include "schema/schema.h"
#include "schema/text.h"

#include <time.h>

enum { SECONDS_BETWEEN_STATES = 30, FULL_CHUNK_BYTES = 64 << 10 };

// Small records share a chunk, which compresses them together.
static void find_chunk(orr_journal *journal, uint32_t type, uint64_t tick) {
    if (journal->chunks.count > 0 && (type == ORR_TICK_CHUNK || type == ORR_AUDIT_CHUNK)) {
        const orr_journal_chunk *last = &journal->chunks.items[journal->chunks.count - 1];
        if (last->type == type && journal->records.size - last->start < FULL_CHUNK_BYTES) return;
    }
    *ORR_APPEND(&journal->chunks) = (orr_journal_chunk){type, tick, journal->records.size};
}

static void add(orr_journal *journal, uint32_t type, const orr_record *record) {
    find_chunk(journal, type, record->tick);
    orr_write_struct(orr_record_table(type), record,
                     &(orr_writer){.encoding = &orr_msgpack, .out = &journal->records});
}

static orr_record record_of(const orr_world *world) {
    return (orr_record){.tick = orr_world_tick(world), .hash = orr_world_hash(world)};
}

static void add_state(orr_journal *journal, const orr_world *world) {
    journal->scratch.size = 0;
    orr_world_save(world, ORR_SAVE_WITHOUT_MESHES, &journal->scratch);
    orr_record state = record_of(world);
    state.data = orr_buffer_bytes(&journal->scratch);
    add(journal, ORR_STATE_CHUNK, &state);
}

static void add_files(orr_journal *journal, const orr_bundle *bundle) {
    for (uint32_t i = 0; i < bundle->files.count; i++) {
        const orr_bundle_file *file = bundle->files.items[i];
        // The scene's own name comes from the file system, and need not be text.
        char scene_name[ORR_MAX_NAME_BYTES + 1];
        orr_escape(scene_name, sizeof scene_name, file->name);
        add(journal, ORR_FILE_CHUNK,
            &(orr_record){.name = i ? file->name : scene_name, .data = orr_buffer_bytes(&file->bytes)});
    }
}

void orr_journal_segment(orr_journal *journal, const orr_world *world, const char *match,
                         const orr_bundle *bundle) {
    char started[32];
    time_t now = time(NULL);
    strftime(started, sizeof started, "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&now, &(struct tm){0}));
    orr_record segment = record_of(world);
    segment.format = ORR_RECORDING_FORMAT;
    segment.release = ORR_RELEASE;
    segment.simulation_version = ORR_SIMULATION_VERSION;
    segment.started = started;
    segment.match = match;
    segment.epoch = ORR_FIRST_EPOCH;
    segment.tick_rate = orr_world_settings(world).tick_rate;
    add(journal, ORR_SEGMENT_CHUNK, &segment);
    if (bundle)
        add_files(journal, bundle);
    else
        add_state(journal, world);
}

static void append_command(orr_buffer *out, const orr_tick_commands *tick, size_t index) {
    orr_writer writer = {.encoding = &orr_msgpack, .out = out};
    orr_write_struct(&orr_origin_table, tick->origins ? &tick->origins[index] : &(orr_origin){0}, &writer);
    orr_open_map(&writer);
    orr_write_command_entries(&tick->commands[index], &writer);
    orr_close(&writer);
}

static void add_refusal(orr_journal *journal, uint64_t at_tick, const orr_tick_commands *tick, size_t index) {
    const orr_error *error = &tick->outcomes[index].error;
    journal->scratch.size = 0;
    append_command(&journal->scratch, tick, index);
    orr_value message = {
        .type = ORR_STRING, .text = error->message, .count = (uint32_t)strlen(error->message)};
    add(journal, ORR_AUDIT_CHUNK,
        &(orr_record){.tick = at_tick,
                      .commands = orr_buffer_bytes(&journal->scratch),
                      .code = orr_error_code(error->status),
                      .message = &message});
}

void orr_journal_tick(orr_journal *journal, const orr_world *world, const orr_tick_commands *tick) {
    orr_record record = record_of(world);
    journal->scratch.size = 0;
    for (size_t i = 0; i < tick->count; i++)
        if (tick->outcomes[i].error.status == ORR_OK) append_command(&journal->scratch, tick, i);
    record.commands = orr_buffer_bytes(&journal->scratch);
    add(journal, ORR_TICK_CHUNK, &record);
    for (size_t i = 0; i < tick->count; i++)
        if (tick->outcomes[i].error.status != ORR_OK) add_refusal(journal, record.tick, tick, i);
    if (record.tick % (uint64_t)(SECONDS_BETWEEN_STATES * orr_world_settings(world).tick_rate) == 0)
        add_state(journal, world);
}

void orr_journal_end(orr_journal *journal, const orr_world *world) {
    orr_record end = record_of(world);
    end.finished = orr_world_ended(world, NULL);
    add(journal, ORR_END_CHUNK, &end);
}

static orr_chunk chunk_at(const orr_journal *journal, uint32_t index) {
    const orr_journal_chunk *chunk = &journal->chunks.items[index];
    size_t end = index + 1 < journal->chunks.count ? chunk[1].start : journal->records.size;
    return (orr_chunk){chunk->type, chunk->tick, {journal->records.data + chunk->start, end - chunk->start}};
}

void orr_journal_move(orr_journal *to, orr_journal *from) {
    if (to->chunks.count == 0) {
        orr_journal empty = *to;
        *to = *from;
        *from = empty;
    }
    for (uint32_t i = 0; i < from->chunks.count; i++) {
        orr_chunk chunk = chunk_at(from, i);
        find_chunk(to, chunk.type, chunk.tick);
        orr_buffer_append(&to->records, chunk.records.data, chunk.records.size);
    }
    orr_journal_clear(from);
}

bool orr_journal_write(orr_journal *journal, orr_chunk_writer *writer, orr_error *error) {
    bool good = true;
    for (uint32_t i = 0; good && i < journal->chunks.count; i++) {
        orr_chunk chunk = chunk_at(journal, i);
        good = orr_chunks_add(writer, &chunk, error);
    }
    orr_journal_clear(journal);
    return good && orr_chunks_flush(writer, error);
}

void orr_journal_clear(orr_journal *journal) {
    journal->chunks.count = 0;
    journal->records.size = 0;
}

void orr_journal_free(orr_journal *journal) {
    ORR_RELEASE_ARRAY(&journal->chunks);
    orr_buffer_free(&journal->records);
    orr_buffer_free(&journal->scratch);
}
