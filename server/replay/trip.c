// One move of a play head through a recording.
#include "server/replay/trip.h"

#include <uv.h>

// Simulating takes turns of this length, so that other clients get the workers, and a newer seek takes over.
static const uint64_t TURN_NS = 20000000;
// A longer step is a jump.
enum { MAX_STEP_TICKS = 600 };

static extent extent_of(const playback *source, uint64_t tick, bool live) {
    const orr_outline *outline = &source->outline;
    return (extent){orr_first_tick(outline),
                    orr_last_tick(outline),
                    outline->segments.items[0].about.tick_rate,
                    live,
                    outline->finished,
                    playback_source_at(source, tick) == FROM_SIMULATION};
}

static const orr_segment *segment_at(const playback *source, uint64_t tick) {
    return &source->outline.segments.items[orr_segment_of(&source->outline, tick)];
}

// It stops at the end of each segment, since a frame has the events of only one.
static uint64_t tick_ahead(trip *self, const playback *source) {
    const orr_segment *segment = segment_at(source, self->from + 1);
    if (self->from < segment->last_tick) return ORR_MIN(self->goal, segment->last_tick);
    self->held_back = true;
    if (segment == orr_last_segment(&source->outline)) {
        self->jumped = self->from > segment->last_tick; // a resume has gone back
        return segment->last_tick;
    }
    self->jumped = true;
    return segment[1].about.tick;
}

static uint64_t tick_behind(trip *self, const playback *source) {
    const orr_segment *segment = segment_at(source, self->goal);
    uint64_t tick = ORR_MAX(ORR_MIN(self->goal, segment->last_tick), segment->about.tick);
    self->jumped = tick < self->goal;
    self->held_back = tick != self->goal;
    return tick;
}

static uint64_t choose_tick(trip *self, const playback *source) {
    if (self->kind == TRIP_FORWARD) return tick_ahead(self, source);
    if (self->kind == TRIP_REVERSE) return tick_behind(self, source);
    uint64_t tick = orr_nearest_tick(&source->outline, self->kind == TRIP_FOLLOW ? ORR_MAX_ID : self->goal);
    self->jumped = self->kind != TRIP_STEP || tick < self->from || tick - self->from > MAX_STEP_TICKS ||
                   self->from < segment_at(source, tick)->about.tick;
    return tick;
}

// A frame of the track is truer than a point between two, and cheaper. While the match goes on, the track's
// last frame is as far as there is anything to show.
static bool move_to_frame(trip *self, playback *source, uint64_t *tick) {
    uint64_t sampled = 0;
    if (!playback_last_sample(source, *tick, &sampled, &self->error)) return false;
    bool at_edge = self->found.live && self->kind != TRIP_REVERSE &&
                   *tick > orr_last_segment(&source->outline)->about.tick &&
                   strand_next_tick(&source->track.earlier) == UINT64_MAX;
    bool near = self->kind == TRIP_REVERSE
                    ? *tick - sampled < self->from - *tick
                    : sampled > self->from && *tick < segment_at(source, *tick)->last_tick;
    self->held_back = self->held_back || at_edge;
    if (at_edge || near) *tick = self->kind == TRIP_FORWARD ? ORR_MAX(sampled, self->from) : sampled;
    return true;
}

static void travel(trip *self, playback *source) {
    uint64_t tick = choose_tick(self, source);
    bool playing = self->kind == TRIP_FORWARD || self->kind == TRIP_REVERSE;
    if ((self->kind == TRIP_FOLLOW || (playing && !self->jumped && tick != self->from)) &&
        playback_source_at(source, tick) == FROM_TRACK && !move_to_frame(self, source, &tick))
        return;
    if (playing && tick == self->from) return;
    uint64_t after = self->kind == TRIP_REVERSE ? tick : self->jumped ? tick - (tick > 0) : self->from;
    if (playback_approach(source, orr_segment_of(&source->outline, tick), after, uv_hrtime() + TURN_NS,
                          &self->arrived, &self->error) &&
        self->arrived)
        self->shown = playback_frame(source, tick, after, &self->error);
}

void trip_make(trip *self, playback *source) {
    self->arrived = true;
    // Liveness is found first, so that all that a writer wrote before it left is read.
    bool live =
        !source->outline.finished && source->outline.reader.tape->type->is_live(source->outline.reader.tape);
    if (!source->outline.finished) playback_refresh(source);
    self->found.live = live && !source->outline.closed;
    if (self->kind != TRIP_LOOK) travel(self, source);
    if (source->rerun.diverged && source->wants_exact) {
        // This build does not simulate it as it was played. The track still shows that.
        source->wants_exact = source->rerun.diverged = false;
        self->error.status = ORR_OK;
        self->arrived = false;
    }
    self->found = extent_of(source, self->shown ? self->shown->tick : self->from, self->found.live);
}
