// Reading a recording's track at any tick.
#include "server/replay/footage.h"

#include "base/error.h"

#include <inttypes.h>

const orr_record *strand_advance(strand *self, uint64_t tick) {
    orr_cursor *frames = &self->frames;
    const orr_record *record = orr_cursor_next_up_to(frames, tick);
    if (!record) return NULL;
    orr_bytes entry = record->data;
    bool in_order = !self->placed || record->tick > track_tick(self->reader);
    self->placed = track_read(self->reader, &entry, &frames->error) &&
                   ((in_order && track_tick(self->reader) == record->tick) ||
                    orr_fail(&frames->error, ORR_INVALID, "a frame of the track is out of order"));
    if (!self->placed) orr_cursor_blame(frames);
    return self->placed ? record : NULL;
}

bool strand_seek(strand *self, orr_outline *outline, uint32_t segment, uint64_t tick, orr_error *error) {
    if (!self->reader) self->reader = track_reader_create();
    uint64_t key = orr_outline_find(outline, segment, ORR_KEY_CHUNK, tick);
    if (!self->placed || self->frames.segment != segment || track_tick(self->reader) > tick ||
        key > self->frames.reader.offset) {
        self->placed = false;
        self->frames.error.status = ORR_OK;
        orr_cursor_start(&self->frames, outline, segment, ORR_TRACK_CHUNK, key);
    }
    while (strand_advance(self, tick)) continue;
    if (!orr_cursor_is_sound(&self->frames, error)) return self->placed = false;
    if (self->placed) return true;
    orr_fail(error, ORR_INVALID, "its track lacks tick %" PRIu64, tick);
    return orr_blame_file(outline->reader.tape->name, error);
}

uint64_t strand_next_tick(strand *self) {
    const orr_record *next = orr_cursor_next(&self->frames);
    if (next) orr_cursor_put_back(&self->frames);
    return next ? next->tick : UINT64_MAX;
}

frame *strand_frame(strand *self, orr_error *error) {
    frame *made = track_frame(self->reader, &self->frames.error);
    if (made) return made;
    self->placed = false;
    orr_cursor_blame(&self->frames);
    orr_cursor_is_sound(&self->frames, error);
    return NULL;
}

void strand_free(strand *self) {
    orr_cursor_finish(&self->frames, NULL);
    track_reader_destroy(self->reader);
}

static bool move_on(footage *self, frame *shown, uint32_t segment, uint64_t tick, orr_error *error) {
    uint64_t next_tick = strand_next_tick(&self->earlier);
    if (next_tick == UINT64_MAX) return orr_cursor_is_sound(&self->earlier.frames, error);
    frame *later = strand_seek(&self->later, self->outline, segment, next_tick, error)
                       ? strand_frame(&self->later, error)
                       : NULL;
    if (later) frame_interpolate(shown, later, tick);
    frame_release(later);
    return later != NULL;
}

frame *footage_frame(footage *self, uint32_t segment, uint64_t tick, orr_error *error) {
    if (!strand_seek(&self->earlier, self->outline, segment, tick, error)) return NULL;
    frame *shown = strand_frame(&self->earlier, error);
    if (shown && shown->tick < tick && !move_on(self, shown, segment, tick, error)) {
        frame_release(shown);
        return NULL;
    }
    if (shown) shown->tick = tick;
    return shown;
}

bool footage_find_events(footage *self, uint32_t segment, uint64_t after, uint64_t up_to, orr_error *error) {
    orr_cursor *cursor = &self->events;
    self->found.count = 0;
    orr_arena_reset(&self->arena);
    if (after >= up_to) return true;
    if (!cursor->outline || cursor->segment != segment || self->events_tick != after ||
        cursor->error.status != ORR_OK) {
        cursor->error.status = ORR_OK;
        orr_cursor_start(cursor, self->outline, segment, ORR_TRACK_CHUNK,
                         orr_outline_find(self->outline, segment, ORR_KEY_CHUNK, after));
        while (orr_cursor_next_up_to(cursor, after)) continue;
    }
    self->events_tick = up_to;
    orr_reading reading = {.arena = &self->arena, .error = &cursor->error};
    for (const orr_record *record; (record = orr_cursor_next(cursor));) {
        if (!orr_read_tracked_events(record->events, after, up_to, &self->found, &reading))
            orr_cursor_blame(cursor);
        if (record->tick > up_to) orr_cursor_put_back(cursor);
        if (record->tick >= up_to) break;
    }
    return orr_cursor_is_sound(cursor, error);
}

void footage_free(footage *self) {
    strand_free(&self->earlier);
    strand_free(&self->later);
    orr_cursor_finish(&self->events, NULL);
    ORR_RELEASE_ARRAY(&self->found);
    orr_arena_free(&self->arena);
}
