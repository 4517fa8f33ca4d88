// Reading the records of one type.
#include "formats/recording/cursor.h"

#include "base/error.h"

#include <inttypes.h>

static const orr_segment *segment_of(const orr_cursor *cursor) {
    return &cursor->outline->segments.items[ORR_MIN(cursor->segment, cursor->outline->segments.count - 1)];
}

void orr_cursor_start(orr_cursor *cursor, const orr_outline *outline, uint32_t segment, uint32_t type,
                      uint64_t offset) {
    cursor->outline = outline;
    cursor->segment = segment;
    cursor->type = type;
    cursor->reader.tape = outline->reader.tape;
    cursor->reader.offset = cursor->reader.next_offset = offset ? offset : segment_of(cursor)->offset;
    cursor->chunk.records.size = 0;
    cursor->held = false;
    cursor->record.tick = cursor->tick_before = segment_of(cursor)->about.tick;
}

void orr_cursor_start_after(orr_cursor *cursor, orr_outline *outline, uint32_t segment, uint64_t tick) {
    uint64_t offset = orr_outline_find(outline, segment, ORR_TICK_CHUNK, tick + 1);
    orr_cursor_start(cursor, outline, segment, ORR_TICK_CHUNK, offset);
    while (orr_cursor_next_up_to(cursor, tick)) continue;
}

bool orr_cursor_blame(orr_cursor *cursor) {
    orr_blame_chunk(cursor->reader.offset, cursor->tick_before, &cursor->error);
    return orr_blame_file(cursor->reader.tape->name, &cursor->error);
}

static bool load_chunk(orr_cursor *cursor) {
    orr_chunk_reader *reader = &cursor->reader;
    orr_chunk *chunk = &cursor->chunk;
    reader->size = cursor->outline->size;
    while (reader->next_offset < segment_of(cursor)->end_offset) {
        orr_chunk_result result = orr_chunks_next_header(reader, chunk, &cursor->error);
        if (result == ORR_CHUNK_READ) {
            uint32_t type = chunk->type == ORR_KEY_CHUNK ? ORR_TRACK_CHUNK : chunk->type;
            if (cursor->type == ORR_FILE_CHUNK && type == ORR_TICK_CHUNK) return false; // they come first
            if (type != cursor->type) continue;
            cursor->tick_before = chunk->tick ? chunk->tick - 1 : 0;
            result = orr_chunks_load(reader, chunk, &cursor->error);
        }
        if (result == ORR_CHUNK_READ) return true;
        if (result != ORR_CHUNK_DAMAGED)
            orr_fail(&cursor->error, ORR_INVALID,
                     result == ORR_CHUNK_OPAQUE ? "its coding is unknown" : "it is no longer whole");
        return orr_cursor_blame(cursor);
    }
    return false;
}

static bool read_record(orr_cursor *cursor) {
    cursor->first_in_chunk = cursor->chunk.records.size == 0;
    cursor->tick_before = cursor->record.tick;
    while (cursor->chunk.records.size == 0)
        if (!load_chunk(cursor)) return false;
    orr_arena_reset(&cursor->arena);
    orr_reading reading = {.arena = &cursor->arena, .error = &cursor->error};
    return orr_read_record(cursor->type, &cursor->chunk.records, &cursor->record, &reading) ||
           orr_cursor_blame(cursor);
}

const orr_record *orr_cursor_next_up_to(orr_cursor *cursor, uint64_t tick) {
    if (cursor->error.status != ORR_OK || (!cursor->held && !read_record(cursor))) return NULL;
    cursor->held = cursor->record.tick > tick;
    return cursor->held ? NULL : &cursor->record;
}

const orr_record *orr_cursor_next(orr_cursor *cursor) {
    return orr_cursor_next_up_to(cursor, segment_of(cursor)->last_tick);
}

const orr_record *orr_cursor_take_tick(orr_cursor *cursor, uint64_t tick) {
    const orr_record *record = orr_cursor_next(cursor);
    if (record && record->tick == tick) return record;
    if (cursor->error.status != ORR_OK) return NULL;
    orr_fail(&cursor->error, ORR_INVALID, "it lacks tick %" PRIu64, tick);
    orr_cursor_blame(cursor);
    return NULL;
}

bool orr_cursor_is_sound(const orr_cursor *cursor, orr_error *error) {
    if (cursor->error.status != ORR_OK && error) *error = cursor->error;
    return cursor->error.status == ORR_OK;
}

bool orr_cursor_finish(orr_cursor *cursor, orr_error *error) {
    bool sound = orr_cursor_is_sound(cursor, error);
    orr_chunks_close(&cursor->reader);
    orr_arena_free(&cursor->arena);
    *cursor = (orr_cursor){0};
    return sound;
}
