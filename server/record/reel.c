// Turning batches into the chunks of one file.
#include "server/record/reel.h"

#include "base/error.h"
#include "formats/recording/compression.h"
#include "orrery/state.h"
#include "schema/text.h"
#include "server/record/folder.h"
#include "server/record/pace.h"

#include <unistd.h>

void reel_keep_files(reel *self, const orr_bundle *bundle) {
    for (uint32_t i = 0; i < bundle->files.count; i++) {
        const orr_bundle_file *file = bundle->files.items[i];
        // The scene's own name comes from the file system, and need not be text.
        char scene_name[ORR_MAX_NAME_BYTES + 1];
        orr_escape(scene_name, sizeof scene_name, file->name);
        orr_bundle_add(&self->files, i ? file->name : scene_name, orr_buffer_bytes(&file->bytes));
    }
}

static void add_segment(reel *self, orr_record segment) {
    filming_write_marks(&self->film, &self->scribe);
    filming_start(&self->film, segment.tick_rate);
    if (self->files.files.count > 0) segment.scene = self->files.files.items[0]->name;
    orr_scribe_add(&self->scribe, ORR_SEGMENT_CHUNK, &segment);
}

// Gives false if they are in an earlier segment.
static bool add_files(reel *self) {
    for (uint32_t i = 0; i < self->files.files.count; i++) {
        const orr_bundle_file *file = self->files.files.items[i];
        orr_scribe_add(&self->scribe, ORR_FILE_CHUNK,
                       &(orr_record){.name = file->name, .data = orr_buffer_bytes(&file->bytes)});
    }
    return self->files.files.count > 0;
}

static void remember_script(reel *self, orr_bytes script) {
    self->script.size = 0;
    orr_buffer_append(&self->script, script.data, script.size);
}

static void add_state(reel *self, const batch_entry *entry) {
    orr_buffer saved = {0};
    orr_world_save(entry->world, ORR_SAVE_WITHOUT_MESHES, &saved);
    orr_record state = entry->record;
    state.data = orr_buffer_bytes(&saved);
    orr_scribe_add(&self->scribe, ORR_STATE_CHUNK, &state);
    remember_script(self, state.script);
    orr_buffer_free(&saved);
}

static void add_tick(reel *self, const batch_entry *entry) {
    orr_record tick = entry->record;
    if (entry->script_changed) {
        self->scratch.size = 0;
        orr_compress(tick.script, orr_buffer_bytes(&self->script), &self->scratch);
        remember_script(self, tick.script);
        tick.script = orr_buffer_bytes(&self->scratch);
    }
    orr_scribe_add(&self->scribe, ORR_TICK_CHUNK, &tick);
}

static void add_entry(reel *self, const batch_entry *entry) {
    switch (entry->type) {
    case ORR_SEGMENT_CHUNK: add_segment(self, entry->record); break;
    case ORR_STATE_CHUNK: add_state(self, entry); break;
    case ORR_TICK_CHUNK: add_tick(self, entry); break;
    case ORR_TRACK_CHUNK: filming_add_frame(&self->film, entry->shown, &self->scribe); break;
    case ORR_END_CHUNK: filming_end(&self->film, entry->record, &self->scribe); break;
    case PACE_CHUNK: pace_add(&self->scribe, entry->record.tick, entry->paused); break;
    default: orr_scribe_add(&self->scribe, entry->type, &entry->record);
    }
}

bool reel_write(reel *self, batch *next, reel_extent extent, orr_error *error) {
    orr_chunk_writer *chunks = &self->scribe.chunks;
    if (!chunks->tape && next->entries.count == 0) return true;
    if (!chunks->tape)
        chunks->tape = folder_create_recording(self->folder, &next->entries.items[0].record, error);
    if (!chunks->tape) return false;
    bool filed = false, seated = false;
    for (uint32_t i = 0; i < next->entries.count; i++) {
        batch_entry *entry = &next->entries.items[i];
        add_entry(self, entry);
        if (entry->type == ORR_SEGMENT_CHUNK && !filed) filed = add_files(self);
        seated = filming_add_seats(&self->film, entry->type, &entry->record, &self->scribe) || seated;
        batch_entry_release(entry);
    }
    if (seated && extent == ALL_TICKS) extent = EVERYTHING; // so that a list by player finds it after a crash
    if (extent == EVERYTHING) filming_write_marks(&self->film, &self->scribe);
    if (extent != FULL_CHUNKS) orr_scribe_seal(&self->scribe, extent == EVERYTHING);
    if (!orr_scribe_flush(&self->scribe, error)) {
        self->film.marks.count = 0;
        return false;
    }
    if (filed) {
        orr_bundle_free(&self->files);
        self->files = (orr_bundle){0};
    }
    return true;
}

void reel_free(reel *self) {
    // A file that the disk never had room for is no recording, and no cap would delete it.
    const orr_chunk_writer *chunks = &self->scribe.chunks;
    if (self->folder && chunks->tape && chunks->size == 0) unlink(chunks->tape->name);
    orr_bundle_free(&self->files);
    orr_scribe_free(&self->scribe);
    filming_free(&self->film);
    orr_buffer_free(&self->script);
    orr_buffer_free(&self->scratch);
}
