// Checking every byte of a recording, and simulating it again.
#include "formats/recording/verify.h"

#include "base/error.h"
#include "formats/recording/outline.h"
#include "formats/scene.h"
#include "orrery/state.h"

#include <inttypes.h>

// What must come next in the file.
typedef enum stage { WANTS_SEGMENT, WANTS_SCENE, TAKES_FILES, WANTS_STATE, TAKES_TICKS } stage;

typedef struct verifier {
    const orr_verify_options *options;
    orr_verdict *verdict;
    orr_error *error;
    orr_chunk_reader reader;
    stage stage;
    char release[ORR_MAX_NAME_BYTES + 1]; // that wrote this segment
    bool simulating;                      // this segment, so far
    bool unreadable;                      // this segment is in a later format
    bool from_scene;                      // and not from a saved state
    uint64_t segment_offset;
    orr_buffer script, spare; // the rules' state, and room to patch it in
    orr_bundle bundle;
    bool scene_tried;
    orr_world *world;
    orr_arena arena; // of one record
    orr_command_list commands;
    ORR_ARRAY(orr_outcome) outcomes;
} verifier;

static void leave_to_its_release(verifier *self) {
    self->simulating = false;
    if (!*self->verdict->needs_release)
        memcpy(self->verdict->needs_release, self->release, sizeof self->release);
}

// A scene, state or command could not be read. That is damage, unless another release may mean more by it.
static bool not_understood(verifier *self) {
    if (strcmp(self->release, ORR_RELEASE) == 0) return false;
    leave_to_its_release(self);
    return true;
}

// Gives the error to explain it in, or NULL if an earlier segment has diverged already.
static orr_error *diverge(verifier *self) {
    orr_verdict *verdict = self->verdict;
    self->simulating = false;
    if (verdict->diverged) return NULL;
    verdict->diverged = true;
    verdict->diverged_at = verdict->tick;
    return &verdict->divergence;
}

static void compare(verifier *self, const char *what) {
    uint64_t hash = orr_world_hash(self->world);
    if (hash != self->verdict->hash || orr_world_tick(self->world) != self->verdict->tick)
        orr_fail(diverge(self), ORR_CONFLICT, "%s gives hash %016" PRIx64 "; expected %016" PRIx64, what,
                 hash, self->verdict->hash);
    else if (self->options->agreed)
        self->options->agreed(self->options->user, self->segment_offset, self->world);
}

static bool out_of_order(const verifier *self) {
    return orr_fail(self->error, ORR_INVALID, "it does not follow from tick %" PRIu64, self->verdict->tick);
}

// Every segment that is simulated needs the scene: a saved state only names its meshes.
static bool load_scene(verifier *self) {
    if (self->simulating && !self->scene_tried && self->bundle.files.count > 0) {
        self->scene_tried = true;
        self->world = orr_scene_load(&self->bundle, self->error);
        if (self->world && !orr_world_set_host(self->world, &self->options->host, self->error)) return false;
    }
    if (!self->simulating || self->world) return true;
    if (!*self->verdict->needs_release) return not_understood(self);
    self->simulating = false; // the scene came in a segment that is left to another release
    return true;
}

static bool take_segment(verifier *self, const orr_record *record) {
    orr_verdict *verdict = self->verdict;
    if (self->stage != WANTS_SEGMENT && self->stage != TAKES_TICKS && self->stage != WANTS_STATE)
        return out_of_order(self);
    if (verdict->started && record->tick > verdict->tick && !self->unreadable)
        verdict->unrecorded_ticks += record->tick - verdict->tick;
    self->stage = verdict->started ? WANTS_STATE : WANTS_SCENE;
    self->from_scene = record->tick == 0 && !record->saved;
    self->segment_offset = self->reader.offset;
    verdict->started = true;
    verdict->segments++;
    verdict->tick = record->tick;
    verdict->hash = record->hash;
    snprintf(self->release, sizeof self->release, "%s", record->release);
    self->simulating = true;
    self->unreadable = record->format > ORR_RECORDING_FORMAT;
    if (self->unreadable) self->stage = TAKES_TICKS;
    if (self->unreadable || record->simulation_version != ORR_SIMULATION_VERSION) leave_to_its_release(self);
    return true;
}

static bool take_file(verifier *self, const orr_record *record) {
    if (self->stage != WANTS_SCENE && self->stage != TAKES_FILES) return out_of_order(self);
    self->stage = TAKES_FILES;
    return orr_take_file(&self->bundle, record, self->error);
}

static bool finish_files(verifier *self) {
    self->stage = self->from_scene ? TAKES_TICKS : WANTS_STATE;
    if (!load_scene(self)) return false;
    if (self->simulating && self->stage == TAKES_TICKS) compare(self, "the scene");
    return true;
}

static bool is_at_latest_tick(const verifier *self, const orr_record *record) {
    return record->tick == self->verdict->tick && record->hash == self->verdict->hash;
}

static bool holds_script(const verifier *self, orr_bytes script) {
    return script.size == self->script.size &&
           (script.size == 0 || memcmp(script.data, self->script.data, script.size) == 0);
}

// The simulation goes on from the restored world, so the later hashes also prove what no hash covers.
static bool take_state(verifier *self, const orr_record *record) {
    if ((self->stage != WANTS_STATE && self->stage != TAKES_TICKS) || !is_at_latest_tick(self, record))
        return out_of_order(self);
    if (self->stage == TAKES_TICKS && !holds_script(self, record->script))
        return orr_fail(self->error, ORR_INVALID, "its rules' state is not what the ticks before it give");
    self->script.size = 0;
    orr_buffer_append(&self->script, record->script.data, record->script.size);
    self->stage = TAKES_TICKS;
    if (!load_scene(self)) return false;
    if (!self->simulating) return true;
    if (!orr_world_restore(self->world, record->data, self->error)) return not_understood(self);
    compare(self, "the saved state");
    return true;
}

static bool take_tick(verifier *self, const orr_record *record) {
    if (self->stage != TAKES_TICKS || record->tick != self->verdict->tick + 1) return out_of_order(self);
    self->verdict->tick = record->tick;
    self->verdict->hash = record->hash;
    if (!orr_patch_script(&self->script, record->script, &self->spare, self->error)) return false;
    if (!self->simulating) return true;
    orr_reading reading = {.arena = &self->arena, .error = self->error};
    if (!orr_read_sent_commands(record->commands, &self->commands, NULL, &reading))
        return not_understood(self);
    ORR_RESIZE(&self->outcomes, self->commands.count);
    orr_world_step(self->world, self->commands.items, self->commands.count, self->outcomes.items);
    for (uint32_t i = 0; i < self->outcomes.count; i++)
        if (self->outcomes.items[i].error.status != ORR_OK)
            orr_fail(diverge(self), ORR_CONFLICT, "a recorded command is refused: %s",
                     self->outcomes.items[i].error.message);
    compare(self, "the simulation");
    return true;
}

static bool take_end(verifier *self, const orr_record *record) {
    if (self->stage != TAKES_TICKS || !is_at_latest_tick(self, record)) return out_of_order(self);
    self->stage = WANTS_SEGMENT;
    return true;
}

static bool take_record(verifier *self, uint32_t type, const orr_record *record) {
    if (self->stage == TAKES_FILES && type != ORR_FILE_CHUNK && !finish_files(self)) return false;
    switch (type) {
    case ORR_SEGMENT_CHUNK: return take_segment(self, record);
    case ORR_FILE_CHUNK: return take_file(self, record);
    case ORR_STATE_CHUNK: return take_state(self, record);
    case ORR_TICK_CHUNK: return take_tick(self, record);
    case ORR_END_CHUNK: return take_end(self, record);
    default: return true;
    }
}

static bool take_chunk(verifier *self, const orr_chunk *chunk, bool opaque) {
    const orr_table *table = orr_record_table(chunk->type);
    if (table && opaque) {
        if (!self->verdict->started || !not_understood(self))
            return orr_fail(self->error, ORR_INVALID, "its coding is unknown");
        self->unreadable = true;
        self->stage = TAKES_TICKS;
    }
    if (self->unreadable && chunk->type == ORR_END_CHUNK) self->stage = WANTS_SEGMENT;
    if (!table || (self->unreadable && chunk->type != ORR_SEGMENT_CHUNK)) return true;
    orr_reading reading = {.arena = &self->arena, .error = self->error};
    uint64_t stored_bytes = self->reader.next_offset - self->reader.offset;
    for (orr_bytes rest = chunk->records; rest.size > 0;) {
        orr_arena_reset(&self->arena);
        orr_record record;
        bool first = rest.size == chunk->records.size;
        if (!orr_read_record(chunk->type, &rest, &record, &reading)) return false;
        if (first && record.tick != chunk->tick)
            return orr_fail(self->error, ORR_INVALID, "its header names another tick than its first record");
        if (!take_record(self, chunk->type, &record)) return false;
        uint64_t done = self->reader.next_offset - stored_bytes * rest.size / chunk->records.size;
        if (self->options->progress) self->options->progress(self->options->user, done, self->reader.size);
    }
    return true;
}

static bool take_chunks(verifier *self) {
    for (;;) {
        orr_chunk chunk;
        orr_chunk_result result = orr_chunks_next(&self->reader, &chunk, self->error);
        if (result == ORR_CHUNK_END || result == ORR_CHUNK_CUT) {
            self->verdict->truncated =
                result == ORR_CHUNK_CUT || !self->verdict->started || self->stage != WANTS_SEGMENT;
            return true;
        }
        if (result != ORR_CHUNK_DAMAGED && take_chunk(self, &chunk, result == ORR_CHUNK_OPAQUE)) continue;
        return orr_blame_chunk(self->reader.offset, self->verdict->tick, self->error);
    }
}

bool orr_verify(const char *path, const orr_verify_options *options, orr_verdict *verdict, orr_error *error) {
    *verdict = (orr_verdict){0};
    verifier self = {.options = options, .verdict = verdict, .error = error};
    bool good = orr_chunks_open(&self.reader, path, error) && take_chunks(&self);
    orr_chunks_close(&self.reader);
    if (self.world) orr_world_destroy(self.world);
    orr_bundle_free(&self.bundle);
    orr_buffer_free(&self.script);
    orr_buffer_free(&self.spare);
    orr_arena_free(&self.arena);
    ORR_RELEASE_ARRAY(&self.commands);
    ORR_RELEASE_ARRAY(&self.outcomes);
    return good || orr_blame_file(path, error);
}
