// Copying a range of a recording's ticks.
//
// Records are copied as they are. Only the track's two ends are made anew, since each frame builds on the one
// before: the frames up to its first whole one, and one for the last tick.
#include "server/replay/excerpt.h"

#include "formats/recording/summary.h"
#include "orrery/state.h"
#include "server/record/archive.h"
#include "server/record/filming.h"

#include <math.h>

enum { WRITE_AT_BYTES = 1 << 20 };

typedef struct excerpt {
    playback *source;
    orr_scribe *out;
    orr_error *error;
    filming film;
    uint32_t segment;
    uint64_t hash, frame_tick; // of the last tick and the last frame that were written
    bool copying;              // the track, and no longer making it
    orr_cursor ticks, audit, track, marks, states;
} excerpt;

static const orr_segment *segment_of(const excerpt *self) {
    return &self->source->outline.segments.items[self->segment];
}

static bool copy_files(excerpt *self) {
    orr_cursor files = {0};
    orr_cursor_start(&files, &self->source->outline, 0, ORR_FILE_CHUNK, self->source->outline.files_offset);
    for (const orr_record *file; (file = orr_cursor_next(&files));)
        orr_scribe_add(self->out, ORR_FILE_CHUNK, file);
    return orr_cursor_finish(&files, self->error);
}

static bool open_with(excerpt *self, const orr_record *state, uint64_t tick, bool first) {
    orr_record about = segment_of(self)->about;
    about.tick = tick;
    about.hash = state ? state->hash : about.hash;
    self->hash = about.hash;
    about.saved = state != NULL;
    about.offline = true;
    orr_scribe_add(self->out, ORR_SEGMENT_CHUNK, &about);
    if (first && !copy_files(self)) return false;
    filming_start(&self->film, about.tick_rate);
    if (state) orr_scribe_add(self->out, ORR_STATE_CHUNK, state);
    if (state) filming_add_seats(&self->film, ORR_STATE_CHUNK, state, self->out);
    filming_write_marks(&self->film, self->out);
    return true;
}

static bool open_simulated(excerpt *self, uint64_t tick, bool first) {
    if (!playback_rerun(self->source, self->segment, tick, self->error)) return false;
    const orr_rerun *rerun = &self->source->rerun;
    orr_buffer saved = {0};
    orr_world_save(rerun->world, ORR_SAVE_WITHOUT_MESHES, &saved);
    orr_record state = {tick, orr_world_hash(rerun->world), .data = orr_buffer_bytes(&saved),
                        .seats = {rerun->seats.list.items, rerun->seats.list.count},
                        .script = orr_buffer_bytes(&rerun->script)};
    bool good = open_with(self, &state, tick, first);
    orr_buffer_free(&saved);
    return good;
}

static bool open_segment(excerpt *self, uint64_t *from, bool first) {
    orr_outline *outline = &self->source->outline;
    uint64_t offset = orr_outline_find(outline, self->segment, ORR_STATE_CHUNK, *from);
    orr_cursor_start(&self->states, outline, self->segment, ORR_STATE_CHUNK, offset);
    orr_cursor_start(&self->audit, outline, self->segment, ORR_AUDIT_CHUNK, offset);
    const orr_record *state = orr_cursor_next_up_to(&self->states, *from);
    if (!orr_cursor_is_sound(&self->states, self->error)) return false;
    uint64_t saved_tick = state ? state->tick : segment_of(self)->about.tick;
    if (saved_tick < *from && orr_can_simulate(segment_of(self))) return open_simulated(self, *from, first);
    *from = saved_tick;
    return open_with(self, state, saved_tick, first);
}

static void start_after(excerpt *self, uint64_t tick) {
    orr_outline *outline = &self->source->outline;
    orr_cursor_start_after(&self->ticks, outline, self->segment, tick);
    orr_cursor_start(&self->track, outline, self->segment, ORR_TRACK_CHUNK,
                     orr_outline_find(outline, self->segment, ORR_KEY_CHUNK, tick));
    orr_cursor_start(&self->marks, outline, self->segment, ORR_MARK_CHUNK, 0);
    while (orr_cursor_next_up_to(&self->audit, tick) || orr_cursor_next_up_to(&self->marks, tick) ||
           (tick > 0 && orr_cursor_next_up_to(&self->track, tick - 1)))
        continue;
    self->frame_tick = tick;
    self->copying = false;
    self->film.has_marks = segment_of(self)->has_track;
}

static bool film_anew(excerpt *self, uint64_t tick) {
    if (playback_source_at(self->source, tick) == FROM_STATES) return true;
    frame *shown = playback_frame(self->source, tick, self->frame_tick, self->error);
    if (!shown) return false;
    if (self->copying) filming_start(&self->film, shown->tick_rate);
    filming_add_frame(&self->film, shown, self->out);
    frame_release(shown);
    self->frame_tick = tick;
    return true;
}

// A recording that has no track gains one.
static bool take_frame(excerpt *self, uint64_t tick, uint64_t from, uint64_t to) {
    const orr_record *recorded = orr_cursor_next_up_to(&self->track, tick);
    bool whole = recorded && self->track.chunk.type == ORR_KEY_CHUNK && self->track.first_in_chunk;
    self->copying = self->copying || whole;
    if (recorded && self->copying) {
        // Its events may be from before the first tick, but none of those is ever asked for.
        orr_scribe_add(self->out, whole ? ORR_KEY_CHUNK : ORR_TRACK_CHUNK, recorded);
        self->frame_tick = tick;
        return true;
    }
    uint64_t period = (uint64_t)fmax(1, round(segment_of(self)->about.tick_rate / DEFAULT_TRACK_RATE));
    bool due = recorded || tick == from || tick == to || (!segment_of(self)->has_track && tick % period == 0);
    return !due || film_anew(self, tick);
}

static void copy_up_to(excerpt *self, orr_cursor *cursor, uint64_t tick) {
    for (const orr_record *record; (record = orr_cursor_next_up_to(cursor, tick));) {
        if (cursor == &self->marks) orr_note_player(&self->film.players, record);
        orr_scribe_add(self->out, cursor->type, record);
    }
}

static bool all_sound(excerpt *self) {
    return orr_cursor_is_sound(&self->ticks, self->error) && orr_cursor_is_sound(&self->audit, self->error) &&
           orr_cursor_is_sound(&self->track, self->error) && orr_cursor_is_sound(&self->marks, self->error) &&
           orr_cursor_is_sound(&self->states, self->error);
}

static bool copy_segment(excerpt *self, uint64_t from, uint64_t to) {
    start_after(self, from);
    if (!take_frame(self, from, from, to)) return false;
    for (uint64_t tick = from + 1; tick <= to && all_sound(self); tick++) {
        copy_up_to(self, &self->audit, tick);
        const orr_record *record = orr_cursor_take_tick(&self->ticks, tick);
        if (!record) break;
        orr_scribe_add(self->out, ORR_TICK_CHUNK, record);
        self->hash = record->hash;
        if (!take_frame(self, tick, from, to)) return false;
        copy_up_to(self, &self->marks, tick);
        copy_up_to(self, &self->states, tick);
        if (self->out->chunks.sealed.size >= WRITE_AT_BYTES && !orr_scribe_flush(self->out, self->error))
            return false;
    }
    filming_write_marks(&self->film, self->out);
    return all_sound(self);
}

static bool copy_all(excerpt *self, tick_range *range) {
    const orr_outline *outline = &self->source->outline;
    bool first = true;
    for (self->segment = 0; self->segment < outline->segments.count; self->segment++) {
        uint64_t from = 0, to = 0;
        const orr_segment *segment = segment_of(self);
        if (!range_in_segment(range, segment, &from, &to)) continue;
        if (from == to && segment != orr_last_segment(outline) && segment[1].about.tick == to) continue;
        if (!open_segment(self, &from, first) || !copy_segment(self, from, to)) return false;
        if (first) range->from = from;
        first = false;
    }
    bool finished = outline->finished && range->to == orr_last_tick(outline);
    filming_end(&self->film, (orr_record){range->to, self->hash, .finished = finished}, self->out);
    return orr_scribe_flush(self->out, self->error) && orr_chunks_sync(&self->out->chunks, self->error);
}

bool excerpt_write(playback *source, tick_range *range, orr_scribe *out, orr_error *error) {
    excerpt self = {source, out, error};
    source->rerun.keeps_sidelines = true;
    bool good = copy_all(&self, range);
    orr_cursor *cursors[] = {&self.ticks, &self.audit, &self.track, &self.marks, &self.states};
    for (size_t i = 0; i < ORR_COUNT_OF(cursors); i++) orr_cursor_finish(cursors[i], NULL);
    filming_free(&self.film);
    return good;
}
