// Reading the entries of a track back into frames.
#include "base/error.h"
#include "base/hash.h"
#include "proto/codec.h"
#include "proto/packed/decoder.h"
#include "schema/packed.h"
#include "schema/schema.h"
#include "server/stream/labels.h"
#include "server/stream/track.h"

enum { RECENT_DEFS = 64 };

struct track_reader {
    orr_decoder decoder;
    bool started, ended;
    uint64_t tick;
    orr_settings settings; // of which the tick rate and gravity count
    orr_buffer props, result;
    orr_arena scratch;
    labeller labels;
    orr_row_list rows;
    // So that a definition that many bodies share is parsed once for a frame.
    struct {
        uint64_t serial;
        const frame_def *def;
    } recent[RECENT_DEFS];
};

track_reader *track_reader_create(void) {
    return orr_alloc(sizeof(track_reader));
}

void track_reader_destroy(track_reader *self) {
    if (!self) return;
    orr_decoder_free(&self->decoder);
    orr_buffer_free(&self->props);
    orr_buffer_free(&self->result);
    orr_arena_free(&self->scratch);
    labeller_free(&self->labels);
    orr_free(self->rows.items);
    orr_free(self);
}

static bool malformed(const char *what, orr_error *error) {
    return orr_fail(error, ORR_INVALID, "an entry of the track has a malformed \"%s\"", what);
}

static bool is_within(const orr_value *value, double least, double most) {
    return value && value->type == ORR_NUMBER && value->number >= least && value->number <= most;
}

static bool start_afresh(track_reader *self, const orr_value *entry, orr_error *error) {
    const orr_value *version = orr_value_get(entry, "version"), *gravity = orr_value_get(entry, "gravity");
    const orr_value *tick_rate = orr_value_get(entry, "tick_rate");
    if (!is_within(version, 1, UINT32_MAX)) return malformed("version", error);
    if (version->number > ORR_PACKED_VERSION)
        return orr_fail(error, ORR_UNSUPPORTED, "the track has version %g; this release reads up to %d",
                        version->number, ORR_PACKED_VERSION);
    if (!is_within(tick_rate, 0, UINT32_MAX)) return malformed("tick_rate", error);
    if (!gravity || gravity->type != ORR_LIST || gravity->count != 3) return malformed("gravity", error);
    self->settings = orr_default_settings();
    self->settings.tick_rate = tick_rate->number;
    float *next = self->settings.gravity;
    for (const orr_value *item = gravity->first; item; item = item->next) {
        if (!is_within(item, -ORR_MAX_ACCELERATION, ORR_MAX_ACCELERATION)) return malformed("gravity", error);
        *next++ = (float)item->number;
    }
    self->props.size = 0;
    return orr_check_settings(&self->settings, error);
}

// A value in the engine's packed form, or no bytes for none.
static bool read_packed(track_reader *self, const orr_value *value, orr_buffer *into, orr_error *error) {
    if (value->type != ORR_BYTES) return malformed(value->key, error);
    into->size = 0;
    orr_buffer_append(into, value->data, value->count);
    return !value->count || orr_unpack_canonical(orr_buffer_bytes(into), &self->scratch, error);
}

static bool read_entry(track_reader *self, const orr_value *entry, orr_error *error) {
    const orr_value *tick = orr_value_get(entry, "tick"), *blocks = orr_value_get(entry, "blocks");
    const orr_value *props = orr_value_get(entry, "props"), *result = orr_value_get(entry, "result");
    bool whole = orr_value_get(entry, "whole");
    if (!whole && !self->started)
        return orr_fail(error, ORR_INVALID, "the track does not start with a whole entry");
    if (!is_within(tick, 0, (double)ORR_MAX_ID)) return malformed("tick", error);
    if (!blocks || blocks->type != ORR_LIST) return malformed("blocks", error);
    if (whole && !start_afresh(self, entry, error)) return false;
    if (props && !read_packed(self, props, &self->props, error)) return false;
    if (result && !read_packed(self, result, &self->result, error)) return false;
    self->tick = (uint64_t)tick->number;
    self->ended = result;
    orr_decoder_begin(&self->decoder, whole);
    for (const orr_value *update = blocks->first; update; update = update->next) {
        if (update->type != ORR_BYTES) return malformed("blocks", error);
        if (!orr_decoder_apply(&self->decoder, (orr_bytes){update->data, update->count}, error)) return false;
    }
    return true;
}

bool track_read(track_reader *self, orr_bytes *in, orr_error *error) {
    orr_arena_reset(&self->scratch);
    const orr_value *entry = orr_msgpack_read(in, &(orr_reading){.arena = &self->scratch, .error = error});
    return self->started = entry && read_entry(self, entry, error);
}

uint64_t track_tick(const track_reader *self) {
    return self->tick;
}

static const frame_def *read_def(track_reader *self, const orr_def *given, orr_reading *reading) {
    size_t at = given->serial % RECENT_DEFS;
    if (self->recent[at].serial == given->serial) return self->recent[at].def;
    orr_bytes bytes = orr_buffer_bytes(&given->bytes);
    const orr_value *map = orr_msgpack_read(&bytes, reading);
    orr_body_def def;
    if (!map || !orr_read_struct(&orr_body_table, map, &def, reading)) return NULL;
    self->recent[at].serial = given->serial;
    return self->recent[at].def = labeller_def(&self->labels, &def);
}

static bool read_detail(const char *key, const orr_value *value, frame_label *label, orr_reading *reading) {
    bool is_text = value->type == ORR_STRING;
    if (is_text && strcmp(key, "name") == 0) label->name = value->text;
    if (is_text && strcmp(key, "state") == 0) label->state = value->text;
    if (is_text && strcmp(key, "animation") == 0) label->animation = value->text;
    if (strcmp(key, "props") != 0) return true;
    orr_buffer packed = {0};
    bool good =
        value->type == ORR_MAP ? orr_pack_canonical(value, &packed, reading) : malformed(key, reading->error);
    label->props = (orr_bytes){orr_arena_copy(reading->arena, packed.data, packed.size), packed.size};
    orr_buffer_free(&packed);
    return good;
}

// An entry at a time, since props may be nested as deeply as a msgpack reader goes.
static bool read_details(const orr_packed_row *row, frame_label *label, orr_reading *reading) {
    enum { SHORT_MAP = 0x80, COUNT_MASK = 0x0f };
    if (!row->details) return true;
    if ((row->details[0] & ~COUNT_MASK) != SHORT_MAP) return malformed("details", reading->error);
    orr_bytes rest = {row->details + 1, row->details_size - 1};
    for (int left = row->details[0] & COUNT_MASK; left > 0; left--) {
        const orr_value *key = orr_msgpack_read(&rest, reading),
                        *value = key ? orr_msgpack_read(&rest, reading) : NULL;
        if (!value) return false;
        if (key->type != ORR_STRING) return malformed("details", reading->error);
        if (!read_detail(key->text, value, label, reading)) return false;
    }
    return true;
}

static const frame_label *label_of(track_reader *self, const orr_listed_row *body, orr_error *error) {
    const orr_packed_row *row = body->row;
    uint64_t details = row->details ? orr_hash_bytes(row->details, row->details_size, 0) : 0;
    known_body *known = labeller_next(&self->labels, row->id);
    if (known->label && known->def_version == body->def->serial && known->details_version == details)
        return known->label;
    orr_arena_reset(&self->scratch);
    orr_reading reading = {.arena = &self->scratch, .error = error};
    frame_label label = {.def = read_def(self, body->def, &reading)};
    if (!label.def || !read_details(row, &label, &reading)) return NULL;
    *known = (known_body){row->id, body->def->serial, details, labeller_label(&self->labels, &label)};
    return known->label;
}

static frame_row row_of(const orr_listed_row *listed, const frame_label *label, double tick_rate) {
    const orr_packed_row *row = listed->row;
    frame_row made = {.sample = {.id = row->id,
                                 .part = row->part,
                                 .teleported_at = row->teleported_at,
                                 .asleep = row->asleep},
                      .label = label};
    orr_sample *sample = &made.sample;
    orr_row_pose(row, sample->position, sample->rotation);
    orr_row_rates(listed->block, row, sample->velocity, sample->angular_velocity);
    for (int axis = 0; axis < 3; axis++) {
        sample->velocity[axis] *= (float)tick_rate;
        sample->angular_velocity[axis] *= (float)tick_rate;
    }
    return made;
}

static bool add_rows(track_reader *self, frame *to, orr_error *error) {
    const frame_label *label = NULL;
    for (uint32_t i = 0, bodies = 0; i < self->rows.count; i++) {
        const orr_listed_row *listed = &self->rows.items[i];
        if (listed->def && ++bodies > ORR_MAX_BODIES)
            return orr_fail(error, ORR_LIMIT, "the track has more than %d bodies", ORR_MAX_BODIES);
        if (listed->def) label = label_of(self, listed, error);
        if (!label) return false;
        to->hides |= label->def->audience.count > 0;
        *ORR_APPEND(&to->rows) = row_of(listed, label, to->tick_rate);
    }
    return true;
}

frame *track_frame(track_reader *self, orr_error *error) {
    if (!self->started) return orr_fail(error, ORR_INVALID, "no entry of the track has been read"), NULL;
    orr_decoder_list(&self->decoder, &self->rows);
    memset(self->recent, 0, sizeof self->recent);
    frame *made = labeller_begin(&self->labels, self->rows.count);
    size_t bytes = 0;
    made->tick = self->tick;
    made->tick_rate = self->settings.tick_rate;
    memcpy(made->gravity, self->settings.gravity, sizeof made->gravity);
    made->props = keep_data(&made->arena, orr_buffer_bytes(&self->props), &bytes);
    made->ended = self->ended;
    if (self->ended) made->result = keep_data(&made->arena, orr_buffer_bytes(&self->result), &bytes);
    made->tracked = true;
    bool good = add_rows(self, made, error);
    labeller_end(&self->labels);
    if (good) return made;
    labeller_free(&self->labels);
    frame_release(made);
    return NULL;
}
