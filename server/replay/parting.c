// Finding where two recordings part: first by their hashes, and then by their worlds.
#include "server/replay/parting.h"

#include "base/error.h"
#include "schema/packed.h"
#include "server/replay/track_check.h"

#include <inttypes.h>

// The first tick from this one on that a recording has, or UINT64_MAX.
static uint64_t held_from(const orr_outline *outline, uint64_t tick) {
    const orr_segment *segment = &outline->segments.items[orr_segment_of(outline, tick)];
    if (tick <= segment->last_tick) return ORR_MAX(tick, segment->about.tick);
    return segment == orr_last_segment(outline) ? UINT64_MAX : segment[1].about.tick;
}

// The same for both.
static uint64_t shared_from(const playback both[2], uint64_t tick) {
    for (uint64_t before = UINT64_MAX; tick != before && tick != UINT64_MAX;) {
        before = tick;
        tick = ORR_MAX(held_from(&both[0].outline, tick), held_from(&both[1].outline, tick));
    }
    return tick;
}

static bool compare_hashes(parting *self, playback both[2], orr_error *error) {
    for (uint64_t tick = self->first_tick; tick != UINT64_MAX && !self->found;
         tick = shared_from(both, tick + 1)) {
        if (!playback_hash(&both[0], tick, &self->hashes[0], error) ||
            !playback_hash(&both[1], tick, &self->hashes[1], error))
            return false;
        self->tick = self->last_tick = tick;
        self->found = self->hashes[0] != self->hashes[1];
    }
    return self->found ||
           (orr_outline_is_sound(&both[0].outline, error) && orr_outline_is_sound(&both[1].outline, error));
}

// A recording that this release does not simulate as it was recorded is read from its track from then on.
static bool compare_worlds(parting *self, playback both[2], orr_error *error) {
    bool exact = true;
    for (playback *each = both; each < both + 2; each++) {
        bool simulated = playback_source_at(each, self->tick) == FROM_SIMULATION;
        if (simulated &&
            !playback_rerun(each, orr_segment_of(&each->outline, self->tick), self->tick, error)) {
            if (!each->rerun.diverged) return false;
            each->wants_exact = simulated = false;
        }
        exact = exact && simulated;
    }
    self->seen_at = self->tick;
    self->explained = self->exact =
        exact && orr_worlds_differ(both[0].rerun.world, both[1].rerun.world, &self->arena, &self->difference);
    return true;
}

typedef enum frame_field { EXISTS, POSITION, ROTATION, PROPS, SAME } frame_field;
static const char *const field_names[] = {"exists", "position", "rotation", "props"};

static bool same_bytes(orr_bytes a, orr_bytes b) {
    return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}

static frame_field compare_rows(const frame_row *a, const frame_row *b) {
    if (!a || !b) return EXISTS;
    if (!is_near_position(a->sample.position, b->sample.position, 2)) return POSITION;
    if (!is_near_rotation(a->sample.rotation, b->sample.rotation, 2)) return ROTATION;
    return same_bytes(a->label->props, b->label->props) ? SAME : PROPS;
}

// Of a body, or with no id of the world.
static const orr_value *value_in(const frame *shown, orr_id id, frame_field field, orr_arena *arena) {
    const frame_row *row = frame_find(shown, id);
    orr_buffer packed = {0};
    orr_writer writer = {.encoding = &orr_packed, .out = &packed};
    if (field == EXISTS) orr_write_bool(&writer, row != NULL);
    if (field == POSITION) orr_write_doubles(&writer, row->sample.position, 3);
    if (field == ROTATION) orr_write_floats(&writer, row->sample.rotation, 4);
    if (field == PROPS) orr_write_packed(&writer, row ? row->label->props : shown->props);
    const orr_value *value = orr_unpack(&(orr_bytes){packed.data, packed.size}, arena, NULL);
    orr_buffer_free(&packed);
    return value;
}

static void explain(parting *self, frame *const shown[2], const frame_row *row, frame_field field) {
    orr_id id = row ? row->sample.id : 0;
    self->difference = (orr_difference){
        id,
        row ? orr_arena_string(&self->arena, row->label->name) : NULL,
        field_names[field],
        {value_in(shown[0], id, field, &self->arena), value_in(shown[1], id, field, &self->arena)}};
    self->explained = true;
    self->seen_at = shown[0]->tick;
}

static void compare_frames(parting *self, frame *const shown[2]) {
    if (!same_bytes(shown[0]->props, shown[1]->props)) explain(self, shown, NULL, PROPS);
    for (int side = 0; side < 2; side++)
        for (uint32_t i = 0; i < shown[side]->rows.count && !self->explained; i++) {
            const frame_row *row = &shown[side]->rows.items[i];
            frame_field field =
                row->sample.part ? SAME : compare_rows(row, frame_find(shown[1 - side], row->sample.id));
            if (field != SAME) explain(self, shown, row, field);
        }
}

static bool compare_at(parting *self, playback both[2], uint64_t tick, orr_error *error) {
    uint64_t sampled[2];
    if (!playback_last_sample(&both[0], tick, &sampled[0], error) ||
        !playback_last_sample(&both[1], tick, &sampled[1], error))
        return false;
    if (sampled[0] != tick || sampled[1] != tick) return true;
    frame *shown[2] = {playback_frame(&both[0], tick, tick, error)};
    shown[1] = shown[0] ? playback_frame(&both[1], tick, tick, error) : NULL;
    if (shown[1]) compare_frames(self, shown);
    frame_release(shown[0]);
    frame_release(shown[1]);
    return shown[1] != NULL;
}

bool parting_find(parting *self, playback both[2], orr_error *error) {
    *self = (parting){shared_from(both, 0)};
    if (self->first_tick == UINT64_MAX)
        return orr_fail(error, ORR_INVALID,
                        "they have no tick in common: one has %" PRIu64 " to %" PRIu64
                        ", and the other %" PRIu64 " to %" PRIu64,
                        orr_first_tick(&both[0].outline), orr_last_tick(&both[0].outline),
                        orr_first_tick(&both[1].outline), orr_last_tick(&both[1].outline));
    if (!compare_hashes(self, both, error)) return false;
    if (!self->found) return true;
    if (!compare_worlds(self, both, error)) return false;
    for (uint64_t tick = self->tick; tick != UINT64_MAX && !self->explained;
         tick = shared_from(both, tick + 1))
        if (!compare_at(self, both, tick, error)) return both[0].rerun.diverged || both[1].rerun.diverged;
    return true;
}

void parting_free(parting *self) {
    orr_arena_free(&self->arena);
}
