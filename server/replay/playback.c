// A recording as frames.
#include "server/replay/playback.h"

#include "orrery/state.h"

#include <uv.h>

// A long way forwards leaves a copy of the world so far before its goal, which makes going back cheap.
enum { BOOKMARK_TICKS = 120 };
// Reading so many ticks' hashes costs about as much as finding one.
enum { NEAR_HASH_TICKS = 1000 };

static playback_source source_of(const playback *self, uint32_t index) {
    const orr_segment *segment = &self->outline.segments.items[index];
    if (orr_can_simulate(segment) && (self->wants_exact || !segment->has_track)) return FROM_SIMULATION;
    return segment->has_track ? FROM_TRACK : FROM_STATES;
}

playback_source playback_source_at(const playback *self, uint64_t tick) {
    return source_of(self, orr_segment_of(&self->outline, tick));
}

static bool prepare_rerun(playback *self, orr_error *error) {
    if (self->rerun.world) return true;
    if (!self->scene)
        self->scene = self->own_scene = orr_load_recorded_scene(&self->outline, NULL, NULL, error);
    if (!self->scene) return false;
    self->rerun.outline = &self->outline;
    self->rerun.scene = self->scene;
    self->rerun.world = orr_world_create();
    return orr_world_set_host(self->rerun.world, &self->host, error);
}

static void drop_camera(playback *self) {
    camera_destroy(self->lens);
    self->lens = NULL;
}

static bool is_at(const playback *self, uint32_t segment, uint64_t tick) {
    return self->rerun.placed && self->rerun.segment == segment && orr_world_tick(self->rerun.world) == tick;
}

static bool aim(playback *self, uint32_t segment, uint64_t tick, orr_error *error) {
    orr_rerun *rerun = &self->rerun;
    drop_camera(self);
    self->has_bookmark = self->has_bookmark && rerun->placed && rerun->segment == segment;
    if (self->has_bookmark && tick < orr_world_tick(rerun->world) && orr_world_tick(self->bookmark) <= tick)
        orr_rerun_go_back(rerun, self->bookmark);
    return orr_rerun_aim(rerun, segment, tick, error);
}

bool playback_approach(playback *self, uint32_t segment, uint64_t tick, uint64_t deadline_ns, bool *arrived,
                       orr_error *error) {
    tick = ORR_MAX(tick, self->outline.segments.items[segment].about.tick);
    *arrived = source_of(self, segment) != FROM_SIMULATION || is_at(self, segment, tick);
    if (*arrived) return true;
    if (!prepare_rerun(self, error) || !aim(self, segment, tick, error)) return false;
    for (const orr_world *world = self->rerun.world; !(*arrived = orr_world_tick(world) == tick);) {
        if (orr_world_tick(world) + BOOKMARK_TICKS == tick) {
            if (!self->bookmark) self->bookmark = orr_world_create();
            orr_world_copy(self->bookmark, world);
            self->has_bookmark = true;
        }
        if (!orr_rerun_step(&self->rerun, error)) return false;
        if (uv_hrtime() > deadline_ns) break;
    }
    return true;
}

bool playback_rerun(playback *self, uint32_t segment, uint64_t tick, orr_error *error) {
    drop_camera(self);
    self->has_bookmark = false;
    bool exact = orr_can_simulate(&self->outline.segments.items[segment]);
    return prepare_rerun(self, error) &&
           (exact ? orr_rerun_seek : orr_rerun_restore)(&self->rerun, segment, tick, error);
}

static frame *capture(playback *self) {
    if (!self->lens) self->lens = camera_create();
    return camera_capture(self->lens, self->rerun.world);
}

static frame *simulate(playback *self, uint32_t segment, uint64_t tick, uint64_t after, orr_error *error) {
    bool arrived = false;
    if (!playback_approach(self, segment, after, UINT64_MAX, &arrived, error)) return NULL;
    if (!self->lens) self->lens = camera_create();
    while (orr_world_tick(self->rerun.world) < tick) {
        if (!orr_rerun_step(&self->rerun, error)) return NULL;
        camera_note_events(self->lens, self->rerun.world, UINT32_MAX);
    }
    return capture(self);
}

static frame *read_track(playback *self, uint32_t segment, uint64_t tick, uint64_t after, orr_error *error) {
    footage *track = &self->track;
    track->outline = &self->outline;
    frame *shown = footage_find_events(track, segment, after, tick, error)
                       ? footage_frame(track, segment, tick, error)
                       : NULL;
    if (!shown) return NULL;
    frame_add_events(shown, track->found.items, track->found.count, self->latest);
    frame_release(self->latest);
    self->latest = frame_hold(shown);
    return shown;
}

// The offset of the saved state that holds for a tick. The scene, at 0, stands in for the first.
static uint64_t state_before(playback *self, uint32_t segment, uint64_t tick) {
    return orr_outline_find(&self->outline, segment, ORR_STATE_CHUNK, tick);
}

static bool find_state(playback *self, uint32_t segment, uint64_t tick, orr_error *error) {
    const orr_rerun *rerun = &self->rerun;
    bool there =
        rerun->placed && rerun->segment == segment &&
        state_before(self, segment, orr_world_tick(rerun->world)) == state_before(self, segment, tick);
    return there || playback_rerun(self, segment, tick, error);
}

bool playback_hash(playback *self, uint64_t tick, uint64_t *hash, orr_error *error) {
    uint32_t segment = orr_segment_of(&self->outline, tick);
    const orr_record *about = &self->outline.segments.items[segment].about;
    orr_cursor *cursor = &self->hashes;
    if (tick == about->tick) {
        *hash = about->hash;
        return true;
    }
    if (!cursor->outline || cursor->segment != segment || tick < self->hashed_tick ||
        tick > self->hashed_tick + NEAR_HASH_TICKS) {
        self->hashed_tick = tick - 1;
        orr_cursor_start_after(cursor, &self->outline, segment, self->hashed_tick);
    }
    while (self->hashed_tick < tick) {
        const orr_record *record = orr_cursor_take_tick(cursor, ++self->hashed_tick);
        if (!record) return orr_cursor_finish(cursor, error);
        self->hash = record->hash;
    }
    *hash = self->hash;
    return true;
}

frame *playback_frame(playback *self, uint64_t tick, uint64_t after, orr_error *error) {
    uint32_t segment = orr_segment_of(&self->outline, tick);
    after = ORR_MIN(ORR_MAX(after, self->outline.segments.items[segment].about.tick), tick);
    playback_source source = source_of(self, segment);
    if (source == FROM_SIMULATION) return simulate(self, segment, tick, after, error);
    uint64_t hash = 0;
    if (!playback_hash(self, tick, &hash, error)) return NULL;
    frame *shown = source == FROM_TRACK                     ? read_track(self, segment, tick, after, error)
                   : find_state(self, segment, tick, error) ? capture(self)
                                                            : NULL;
    if (!shown) return NULL;
    shown->tick = tick;
    shown->hash = hash;
    return shown;
}

bool playback_last_sample(playback *self, uint64_t tick, uint64_t *sampled, orr_error *error) {
    uint32_t segment = orr_segment_of(&self->outline, tick);
    playback_source source = source_of(self, segment);
    *sampled = tick;
    if (source == FROM_SIMULATION) return true;
    strand *frames = &self->track.earlier;
    if (source == FROM_TRACK ? !strand_seek(frames, &self->outline, segment, tick, error)
                             : !find_state(self, segment, tick, error))
        return false;
    *sampled = source == FROM_TRACK ? track_tick(frames->reader) : orr_world_tick(self->rerun.world);
    return true;
}

static void forget_places(playback *self) {
    self->rerun.placed = self->track.earlier.placed = self->track.later.placed = false;
    orr_cursor_finish(&self->track.events, NULL);
    orr_cursor_finish(&self->hashes, NULL);
}

void playback_refresh(playback *self) {
    uint64_t last_offset = orr_last_segment(&self->outline)->offset;
    orr_outline_refresh(&self->outline);
    if (orr_last_segment(&self->outline)->offset != last_offset) forget_places(self);
}

void playback_close(playback *self) {
    frame_release(self->latest);
    orr_cursor_finish(&self->hashes, NULL);
    footage_free(&self->track);
    drop_camera(self);
    orr_rerun_free(&self->rerun);
    orr_world_destroy(self->rerun.world);
    orr_world_destroy(self->bookmark);
    orr_world_destroy(self->own_scene);
    orr_outline_close(&self->outline);
}
