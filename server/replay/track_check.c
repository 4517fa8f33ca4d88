// Checking a track against the simulation.
#include "server/replay/track_check.h"

#include "base/error.h"

#include <inttypes.h>
#include <math.h>

// What proto/packed.md promises, and a little for rounding.
static const double POSITION_TOLERANCE_M = 0.0021, ROTATION_TOLERANCE_RAD = 0.26 * M_PI / 180;

bool is_near_position(const double a[3], const double b[3], double tolerances) {
    double x = a[0] - b[0], y = a[1] - b[1], z = a[2] - b[2];
    return sqrt(x * x + y * y + z * z) <= tolerances * POSITION_TOLERANCE_M;
}

// Two unit quaternions a small angle apart differ by half that angle, or one does from the other's negative.
bool is_near_rotation(const float a[4], const float b[4], double tolerances) {
    double apart = 0, opposed = 0;
    for (int i = 0; i < 4; i++) {
        apart += (a[i] - b[i]) * (a[i] - b[i]);
        opposed += (a[i] + b[i]) * (a[i] + b[i]);
    }
    return 2 * sqrt(fmin(apart, opposed)) <= tolerances * ROTATION_TOLERANCE_RAD;
}

static void start_segment(track_check *self, uint32_t segment) {
    self->segment = segment;
    self->frames.placed = false;
    orr_cursor_start(&self->frames.frames, &self->outline, segment, ORR_TRACK_CHUNK, 0);
}

void track_check_open(track_check *self, const char *path) {
    *self = (track_check){.frames.reader = track_reader_create()};
    self->opened = orr_outline_open(&self->outline, path, NULL);
    if (self->opened) start_segment(self, 0);
}

// The next frame, if there is one up to the tick and nothing is wrong with it.
static frame *next_frame(track_check *self, uint64_t tick) {
    orr_cursor *cursor = &self->frames.frames;
    const orr_record *record =
        strand_advance(&self->frames, ORR_MIN(tick, self->outline.segments.items[self->segment].last_tick));
    if (!record) return NULL;
    self->events.count = 0;
    orr_arena_reset(&self->arena);
    if (orr_read_tracked_events(record->events, 0, 0, &self->events,
                                &(orr_reading){&self->arena, &cursor->error}))
        return strand_frame(&self->frames, NULL);
    orr_cursor_blame(cursor);
    return NULL;
}

// Reads to the end of each segment that starts before this offset, but the last.
static void catch_up(track_check *self, uint64_t offset) {
    for (const orr_segment *segments = self->outline.segments.items;
         segments[self->segment].offset < offset;) {
        for (frame *each; (each = next_frame(self, UINT64_MAX));) frame_release(each);
        if (self->segment + 1 == self->outline.segments.count) return;
        start_segment(self, self->segment + 1);
    }
}

// A compound's origin may lie beyond what a track can hold, though its centre of mass cannot.
static bool is_within_reach(const double position[3]) {
    const double reach = INT32_MAX / (double)ORR_UNITS_PER_METRE - 1;
    return fabs(position[0]) < reach && fabs(position[1]) < reach && fabs(position[2]) < reach;
}

// The id of a body that the frame has wrong, or lacks, or should not have. 0 if there is none.
static orr_id find_misplaced(const frame *shown, const orr_world *world) {
    size_t at = 0;
    orr_body_state body;
    for (uint32_t i = 0; i < shown->rows.count; i++) {
        const orr_sample *row = &shown->rows.items[i].sample;
        if (row->part) continue;
        if (!orr_world_next(world, &at, &body)) return row->id;
        if (body.id != row->id) return ORR_MIN(body.id, row->id);
        if ((is_within_reach(body.position) && !is_near_position(body.position, row->position, 1)) ||
            !is_near_rotation(body.rotation, row->rotation, 1))
            return body.id;
    }
    return orr_world_next(world, &at, &body) ? body.id : 0;
}

void track_check_compare(track_check *self, uint64_t segment_offset, const orr_world *world) {
    if (!self->opened) return;
    catch_up(self, segment_offset);
    if (self->outline.segments.items[self->segment].offset != segment_offset)
        return; // a later one overrules it
    uint64_t tick = orr_world_tick(world);
    for (frame *shown; (shown = next_frame(self, tick)); frame_release(shown)) {
        orr_id wrong = shown->tick == tick ? find_misplaced(shown, world) : 0;
        if (!wrong) continue;
        orr_fail(&self->frames.frames.error, ORR_INVALID,
                 "at tick %" PRIu64 " its track does not have body %" PRIu64 " as the simulation does", tick,
                 wrong);
        orr_cursor_blame(&self->frames.frames);
    }
}

bool track_check_finish(track_check *self, orr_error *error) {
    if (self->opened) catch_up(self, UINT64_MAX);
    return orr_cursor_is_sound(&self->frames.frames, error);
}

void track_check_close(track_check *self) {
    strand_free(&self->frames);
    ORR_RELEASE_ARRAY(&self->events);
    orr_arena_free(&self->arena);
    orr_outline_close(&self->outline);
}
