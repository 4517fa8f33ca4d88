// `orrery info`: summarises a recording. It checks every checksum, and simulates nothing.
#include "formats/recording/outline.h"
#include "formats/recording/summary.h"
#include "proto/codec.h"
#include "schema/packed.h"
#include "server/output.h"

#include <inttypes.h>

typedef enum part { FILES, TICKS, AUDIT, STATES, TRACK, OTHER, PART_COUNT } part;
static const char *const part_names[PART_COUNT] = {"files", "ticks", "audit", "states", "track", "other"};

typedef struct held_file {
    const char *name;
    uint64_t bytes;
} held_file;

typedef struct tally {
    orr_outline outline;
    uint64_t bytes[PART_COUNT], hash;
    uint64_t commands, inputs, refusals, states, frames;
    ORR_ARRAY(held_file) files;
    orr_seats players;
    orr_arena arena, scratch;
} tally;

static part part_of(uint32_t type) {
    switch (type) {
    case ORR_FILE_CHUNK: return FILES;
    case ORR_TICK_CHUNK: return TICKS;
    case ORR_AUDIT_CHUNK: return AUDIT;
    case ORR_STATE_CHUNK: return STATES;
    case ORR_KEY_CHUNK:
    case ORR_TRACK_CHUNK: return TRACK;
    default: return OTHER;
    }
}

static bool count_commands(tally *self, orr_bytes rest, orr_error *error) {
    orr_reading reading = {.arena = &self->scratch, .error = error};
    for (orr_origin origin; rest.size > 0; self->commands++) {
        orr_arena_reset(&self->scratch);
        if (!orr_read_origin(&rest, &origin, &reading) || !orr_msgpack_read(&rest, &reading)) return false;
    }
    return true;
}

static bool count_record(tally *self, uint32_t type, const orr_record *record, orr_error *error) {
    self->states += type == ORR_STATE_CHUNK;
    self->frames += part_of(type) == TRACK;
    self->inputs += record->input.size > 0;
    self->refusals += record->code != NULL;
    if (type == ORR_MARK_CHUNK) orr_note_player(&self->players, record);
    if (type == ORR_FILE_CHUNK)
        *ORR_APPEND(&self->files) =
            (held_file){orr_arena_string(&self->arena, record->name), record->data.size};
    if ((type == ORR_TICK_CHUNK || type == ORR_SEGMENT_CHUNK) &&
        record->tick == orr_last_tick(&self->outline))
        self->hash = record->hash;
    return type != ORR_TICK_CHUNK || count_commands(self, record->commands, error);
}

static bool count_chunk(tally *self, orr_chunk chunk, uint64_t *tick, orr_error *error) {
    while (orr_record_table(chunk.type) && chunk.records.size > 0) {
        orr_record record;
        orr_arena_reset(&self->scratch);
        if (!orr_read_record(chunk.type, &chunk.records, &record, &(orr_reading){&self->scratch, error}) ||
            !count_record(self, chunk.type, &record, error))
            return false;
        if (chunk.type == ORR_TICK_CHUNK) *tick = record.tick;
    }
    return true;
}

static bool count_all(tally *self, orr_error *error) {
    orr_chunk_reader *reader = &self->outline.reader;
    uint64_t tick = orr_first_tick(&self->outline);
    for (reader->next_offset = ORR_FIRST_CHUNK_OFFSET; reader->next_offset < self->outline.size;) {
        orr_chunk chunk;
        orr_chunk_result result = orr_chunks_next(reader, &chunk, error);
        if (result == ORR_CHUNK_END || result == ORR_CHUNK_CUT) break;
        if (result == ORR_CHUNK_DAMAGED || !count_chunk(self, chunk, &tick, error)) {
            orr_blame_chunk(reader->offset, tick, error);
            return orr_blame_file(reader->tape->name, error);
        }
        self->bytes[part_of(chunk.type)] += reader->next_offset - reader->offset;
    }
    return orr_outline_is_sound(&self->outline, error);
}

static void write_whole(orr_writer *writer, const char *key, uint64_t number) {
    orr_write_number(orr_key(writer, key), (double)number);
}

static double seconds_of(const orr_outline *outline) {
    return (double)(orr_last_tick(outline) - orr_first_tick(outline)) /
           outline->segments.items[0].about.tick_rate;
}

static void write_segment(const orr_segment *segment, orr_writer *writer) {
    const orr_record *about = &segment->about;
    orr_open_map(writer);
    write_whole(writer, "first_tick", about->tick);
    write_whole(writer, "last_tick", segment->last_tick);
    orr_write_string(orr_key(writer, "started"), about->started);
    write_whole(writer, "epoch", about->epoch);
    orr_write_string(orr_key(writer, "release"), about->release);
    write_whole(writer, "simulation_version", about->simulation_version);
    orr_write_bool(orr_key(writer, "exact"), orr_can_simulate(segment));
    orr_write_bool(orr_key(writer, "track"), segment->has_track);
    if (about->script_hash) orr_write_hash(orr_key(writer, "script_hash"), about->script_hash);
    if (about->params.size) orr_write_packed(orr_key(writer, "params"), about->params);
    orr_close(writer);
}

static void write_lists(const tally *self, orr_writer *writer) {
    orr_open_list(orr_key(writer, "players"));
    for (uint32_t i = 0; i < self->players.list.count; i++)
        orr_write_string(writer, self->players.list.items[i].player);
    orr_close(writer);
    orr_open_list(orr_key(writer, "files"));
    for (uint32_t i = 0; i < self->files.count; i++) {
        orr_open_map(writer);
        orr_write_string(orr_key(writer, "name"), self->files.items[i].name);
        write_whole(writer, "bytes", self->files.items[i].bytes);
        orr_close(writer);
    }
    orr_close(writer);
    orr_open_list(orr_key(writer, "segments"));
    for (uint32_t i = 0; i < self->outline.segments.count; i++)
        write_segment(&self->outline.segments.items[i], writer);
    orr_close(writer);
    orr_open_map(orr_key(writer, "bytes_of"));
    for (int i = 0; i < PART_COUNT; i++) write_whole(writer, part_names[i], self->bytes[i]);
    orr_close(writer);
}

static void print_json(const tally *self) {
    const orr_outline *outline = &self->outline;
    const orr_record *about = &outline->segments.items[0].about;
    json_result result;
    orr_writer *writer = result_open(&result);
    orr_write_string(orr_key(writer, "match"), about->match);
    orr_write_string(orr_key(writer, "started"), about->started);
    write_whole(writer, "format", about->format);
    write_whole(writer, "first_tick", orr_first_tick(outline));
    write_whole(writer, "ticks", orr_last_tick(outline));
    orr_write_number(orr_key(writer, "tick_rate"), about->tick_rate);
    orr_write_number(orr_key(writer, "seconds"), seconds_of(outline));
    orr_write_hash(orr_key(writer, "hash"), self->hash);
    orr_write_bool(orr_key(writer, "finished"), outline->finished);
    orr_write_bool(orr_key(writer, "truncated"), !outline->closed);
    orr_write_bool(orr_key(writer, "live"), orr_outline_is_live(outline));
    write_whole(writer, "commands", self->commands);
    write_whole(writer, "inputs", self->inputs);
    write_whole(writer, "refusals", self->refusals);
    write_whole(writer, "saved_states", self->states);
    write_whole(writer, "track_frames", self->frames);
    write_whole(writer, "bytes", outline->reader.size);
    write_lists(self, writer);
    result_print(&result);
}

static const char *state_of(const orr_outline *outline) {
    if (outline->closed) return outline->finished ? "the match is over" : "the match was stopped";
    return orr_outline_is_live(outline) ? "still being written" : "truncated, with no end mark";
}

// Names in a recording are labels, which hold no control characters.
static const char *plural(uint64_t count) {
    return count == 1 ? "" : "s";
}

static void print_text(const tally *self) {
    const orr_outline *outline = &self->outline;
    const orr_record *about = &outline->segments.items[0].about;
    printf("match     %s, started %s; %s\n", about->match, about->started, state_of(outline));
    printf("ticks     %" PRIu64 " to %" PRIu64 ", %.1f s at %g a second; hash %016" PRIx64 "\n",
           orr_first_tick(outline), orr_last_tick(outline), seconds_of(outline), about->tick_rate,
           self->hash);
    printf("sent      %" PRIu64 " command%s, %" PRIu64 " input%s, %" PRIu64 " refused\n", self->commands,
           plural(self->commands), self->inputs, plural(self->inputs), self->refusals);
    printf("holds     %" PRIu64 " saved state%s, %" PRIu64 " frame%s of track\n", self->states,
           plural(self->states), self->frames, plural(self->frames));
    printf("bytes     %" PRIu64, outline->reader.size);
    for (int i = 0; i < PART_COUNT; i++)
        printf("%s %s %" PRIu64, i ? "," : ":", part_names[i], self->bytes[i]);
    printf("\n");
    for (uint32_t i = 0; i < self->players.list.count; i++)
        printf("player    %s\n", self->players.list.items[i].player);
    for (uint32_t i = 0; i < self->files.count; i++)
        printf("file      %s, %" PRIu64 " bytes\n", self->files.items[i].name, self->files.items[i].bytes);
    for (const orr_segment *each = outline->segments.items; each <= orr_last_segment(outline); each++)
        printf("segment   ticks %" PRIu64 " to %" PRIu64 ", epoch %" PRIu64
               ", started %s, release %s, simulation version %u%s\n",
               each->about.tick, each->last_tick, each->about.epoch, each->about.started, each->about.release,
               each->about.simulation_version, orr_can_simulate(each) ? "" : " (not this release's)");
}

static exit_status info_main(const void *options, const char *const *operands) {
    const bool *json = options;
    tally self = {0};
    orr_error error;
    bool good = orr_outline_open(&self.outline, operands[0], &error) && count_all(&self, &error);
    if (good) (*json ? print_json : print_text)(&self);
    orr_outline_close(&self.outline);
    ORR_RELEASE_ARRAY(&self.files);
    orr_seats_free(&self.players);
    orr_arena_free(&self.arena);
    orr_arena_free(&self.scratch);
    return good ? EXIT_DONE : refuse(&error);
}

const subcommand info_subcommand = {
    .name = "info",
    .operands = "RECORDING",
    .summary = "Summarise a recording",
    .groups = FLAG_GROUPS({json_flags}),
    .options_size = sizeof(bool),
    .run = info_main,
};
