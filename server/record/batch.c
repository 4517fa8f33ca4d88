// What a tick hands to the writing thread.
#include "server/record/batch.h"

// About what a copy of a world takes.
enum { WORLD_BYTES_FOR_A_BODY = 1024, KEPT_BYTES = 1 << 20 };

static size_t keep_bytes(orr_arena *arena, orr_bytes *bytes) {
    if (bytes->size > 0) bytes->data = orr_arena_copy(arena, bytes->data, bytes->size);
    return bytes->size;
}

static size_t keep_text(orr_arena *arena, const char **text) {
    if (!*text) return 0;
    *text = orr_arena_string(arena, *text);
    return strlen(*text);
}

static size_t keep_seats(orr_arena *arena, orr_seat_list *list) {
    size_t size = list->count * sizeof(orr_seat);
    if (size == 0) return 0;
    orr_seat *seats = orr_arena_copy(arena, list->items, size);
    for (uint32_t i = 0; i < list->count; i++)
        size += keep_text(arena, &seats[i].player) + keep_text(arena, &seats[i].team);
    list->items = seats;
    return size;
}

static size_t keep_message(orr_arena *arena, const orr_value **message) {
    if (!*message) return 0;
    orr_value *kept = orr_arena_copy(arena, *message, sizeof *kept);
    *message = kept;
    return sizeof *kept + keep_text(arena, &kept->text);
}

// Its `release` and `code` are constants.
static size_t keep_record(orr_arena *arena, orr_record *record) {
    return keep_bytes(arena, &record->commands) + keep_bytes(arena, &record->script) +
           keep_bytes(arena, &record->input) + keep_bytes(arena, &record->params) +
           keep_bytes(arena, &record->settings) + keep_text(arena, &record->started) +
           keep_text(arena, &record->match) + keep_text(arena, &record->author) +
           keep_seats(arena, &record->seats) + keep_message(arena, &record->message);
}

batch_weight batch_add(batch *self, const batch_entry *entry) {
    batch_entry *added = ORR_APPEND(&self->entries);
    *added = *entry;
    batch_weight weight = {(int64_t)(sizeof *added + keep_record(&self->arena, &added->record))};
    if (entry->world)
        weight.picture_bytes = (int64_t)orr_world_counts(entry->world).bodies * WORLD_BYTES_FOR_A_BODY;
    if (entry->shown)
        weight.picture_bytes =
            (int64_t)(entry->shown->rows.count * sizeof(frame_row) + entry->shown->events.bytes);
    self->weight.record_bytes += weight.record_bytes;
    self->weight.picture_bytes += weight.picture_bytes;
    return weight;
}

void batch_entry_release(batch_entry *entry) {
    orr_world_destroy(entry->world);
    frame_release(entry->shown);
    entry->world = NULL;
    entry->shown = NULL;
}

void batch_clear(batch *self) {
    for (uint32_t i = 0; i < self->entries.count; i++) batch_entry_release(&self->entries.items[i]);
    if (self->weight.record_bytes > KEPT_BYTES) {
        ORR_RELEASE_ARRAY(&self->entries);
        orr_arena_free(&self->arena);
    }
    self->entries.count = 0;
    orr_arena_reset(&self->arena);
    self->weight = (batch_weight){0};
}

void batch_free(batch *self) {
    batch_clear(self);
    ORR_RELEASE_ARRAY(&self->entries);
    orr_arena_free(&self->arena);
}
