// Keeping a block as its decoders have it, and writing the updates that change it.
#include "proto/packed/encoder.h"

#include "base/index.h"
#include "proto/packed/syntax.h"
#include "proto/packed/tracker.h"

#include <math.h>

enum {
    FIRST_SPAN = 6,  // any would do, but rates lose precision when they are scaled up from a short one
    SPARE_DEFS = 16, // are kept though no body has them, for those that come and go, such as bullets
};

typedef struct shared_def {
    orr_buffer bytes;
    uint64_t hash;
    uint32_t users;
    bool is_spare; // it is in that list, though it may have users again
} shared_def;

typedef ORR_ARRAY(orr_tracked_row) tracked_rows;

struct orr_encoder {
    uint32_t number, span;
    orr_precision precision;
    bool started;
    uint64_t tick;
    double fall_owed[3]; // what rounding has left out of the falls so far
    tracked_rows rows;
    ORR_ARRAY(shared_def) defs;
    orr_index defs_by_hash; // which gives an index plus one
    orr_indices spare_defs;
    orr_buffer corrections; // of the delta in the making
};

// One delta in the making.
typedef struct draft {
    orr_encoder *encoder;
    orr_pace pace;
    orr_buffer defs, edits;
    orr_bit_writer bits;
    uint32_t correction_count, def_count, skipped;
    orr_id last_edited;
    tracked_rows arrivals;
    bool moves, removes; // some row
} draft;

orr_encoder *orr_encoder_create(uint32_t number, orr_precision precision) {
    orr_encoder *self = orr_alloc(sizeof *self);
    *self = (orr_encoder){.number = number, .span = FIRST_SPAN, .precision = precision};
    return self;
}

void orr_encoder_destroy(orr_encoder *self) {
    if (!self) return;
    for (uint32_t i = 0; i < self->rows.count; i++) orr_free(self->rows.items[i].row.details);
    for (uint32_t i = 0; i < self->defs.count; i++) orr_buffer_free(&self->defs.items[i].bytes);
    orr_free(self->rows.items);
    orr_free(self->defs.items);
    orr_free(self->spare_defs.items);
    orr_index_free(&self->defs_by_hash);
    orr_buffer_free(&self->corrections);
    orr_free(self);
}

static void put_def(const orr_encoder *self, uint32_t index, orr_buffer *out) {
    orr_put_uint(out, index);
    orr_put_bytes(out, orr_buffer_bytes(&self->defs.items[index].bytes));
}

static uint32_t make_room_for_def(orr_encoder *self) {
    while (self->spare_defs.count > SPARE_DEFS) {
        uint32_t index = self->spare_defs.items[--self->spare_defs.count];
        shared_def *def = &self->defs.items[index];
        def->is_spare = false;
        if (def->users) continue;
        orr_index_remove(&self->defs_by_hash, (uint32_t)def->hash, index + 1);
        return index;
    }
    *ORR_APPEND(&self->defs) = (shared_def){0};
    return self->defs.count - 1;
}

static uint32_t use_def(draft *work, const orr_blurb *wanted) {
    orr_encoder *self = work->encoder;
    uint32_t probes = 0, slot;
    while ((slot = orr_index_next(&self->defs_by_hash, (uint32_t)wanted->hash, &probes)))
        if (self->defs.items[slot - 1].hash == wanted->hash) break;
    uint32_t index = slot ? slot - 1 : make_room_for_def(self);
    shared_def *def = &self->defs.items[index];
    def->users++;
    if (slot) return index;
    def->hash = wanted->hash;
    def->bytes.size = 0;
    orr_buffer_append(&def->bytes, wanted->bytes.data, wanted->bytes.size);
    orr_index_add(&self->defs_by_hash, (uint32_t)def->hash, index + 1);
    put_def(self, index, &work->defs);
    work->def_count++;
    return index;
}

static void release_def(orr_encoder *self, uint32_t index) {
    shared_def *def = &self->defs.items[index];
    if (--def->users || def->is_spare) return;
    def->is_spare = true;
    *ORR_APPEND(&self->spare_defs) = index;
}

static void put_edit(const orr_packed_row *row, unsigned flags, orr_id *last_id, orr_buffer *out) {
    if (flags != ORR_EDIT_REMOVE) flags |= row->asleep * ORR_EDIT_ASLEEP | row->falling * ORR_EDIT_FALLING;
    orr_put_uint(out, row->id - *last_id);
    *last_id = row->id;
    orr_put_uint(out, flags | (row->part ? ORR_EDIT_PART : 0));
    if (row->part) orr_put_uint(out, row->part);
    if (flags & ORR_EDIT_POSITION) orr_put_ints(out, row->position, 3);
    if (flags & ORR_EDIT_ROTATION) orr_put_ints(out, row->rotation, 4);
    if (flags & ORR_EDIT_DEF) orr_put_uint(out, row->def);
    if (flags & ORR_EDIT_VELOCITY) orr_put_ints(out, row->velocity, 3);
    if (flags & ORR_EDIT_SPIN) orr_put_ints(out, row->spin, 3);
    if (flags & ORR_EDIT_DETAILS) orr_put_bytes(out, (orr_bytes){row->details, row->details_size});
    if (flags & ORR_EDIT_TELEPORT) orr_put_uint(out, row->teleported_at);
}

// The flags of the fields that an edit must give to turn one row into the other, but for the details.
static unsigned differences(const orr_packed_row *from, const orr_packed_row *to) {
#define DIFFERS(field, flag) (memcmp(&from->field, &to->field, sizeof to->field) != 0 ? (flag) : 0U)
    return DIFFERS(position, ORR_EDIT_POSITION) | DIFFERS(rotation, ORR_EDIT_ROTATION) |
           DIFFERS(def, ORR_EDIT_DEF) | DIFFERS(velocity, ORR_EDIT_VELOCITY) | DIFFERS(spin, ORR_EDIT_SPIN) |
           DIFFERS(teleported_at, ORR_EDIT_TELEPORT);
#undef DIFFERS
}

static void put_whole_row(const orr_packed_row *row, orr_id *last_id, orr_buffer *out) {
    orr_packed_row blank = orr_new_row(row->id, row->part);
    put_edit(row, differences(&blank, row) | (row->details ? ORR_EDIT_DETAILS : 0), last_id, out);
}

static void admit(draft *work, const orr_member *member) {
    const orr_sample *truth = member->sample;
    orr_tracked_row *tracked = ORR_APPEND(&work->arrivals);
    *tracked = (orr_tracked_row){.row = orr_new_row(truth->id, truth->part)};
    orr_packed_row *row = &tracked->row;
    orr_place_row(tracked, truth, &work->pace);
    row->asleep = truth->asleep;
    row->teleported_at = truth->teleported_at;
    if (!truth->part) {
        row->def = use_def(work, member->def);
        orr_set_details(row, member->details->bytes);
        tracked->def_hash = member->def->hash;
        tracked->details_hash = member->details->hash;
    }
    if (work->encoder->started) put_whole_row(row, &work->last_edited, &work->edits);
}

static void dismiss(draft *work, orr_packed_row *row) {
    if (!row->part) release_def(work->encoder, row->def);
    put_edit(row, ORR_EDIT_REMOVE, &work->last_edited, &work->edits);
    orr_strike_row(row);
    work->skipped++;
    work->removes = true;
}

static void step_row(draft *work, orr_tracked_row *tracked, const orr_sample *truth) {
    orr_correction move, turn;
    orr_track_row(tracked, truth, &work->pace, &move, &turn);
    if (move.mode == ORR_COAST && turn.mode == ORR_COAST) {
        work->skipped++;
        return;
    }
    orr_put_skip(&work->bits, work->skipped);
    orr_put_correction(&work->bits, &move, true);
    orr_put_correction(&work->bits, &turn, false);
    work->skipped = 0;
    work->correction_count++;
}

static void update_row(draft *work, orr_tracked_row *tracked, const orr_member *member) {
    const orr_sample *truth = member->sample;
    orr_packed_row *row = &tracked->row;
    unsigned flags = 0;
    work->moves |= !orr_row_is_still(row);
    if (truth->teleported_at == row->teleported_at) {
        step_row(work, tracked, truth);
    } else {
        orr_place_row(tracked, truth, &work->pace);
        row->teleported_at = truth->teleported_at;
        flags = ORR_EDIT_POSITION | ORR_EDIT_ROTATION | ORR_EDIT_VELOCITY | ORR_EDIT_SPIN | ORR_EDIT_TELEPORT;
        work->skipped++;
    }
    if (!row->part && member->def->hash != tracked->def_hash) {
        release_def(work->encoder, row->def);
        row->def = use_def(work, member->def);
        tracked->def_hash = member->def->hash;
        flags |= ORR_EDIT_DEF;
    }
    if (!row->part && member->details->hash != tracked->details_hash) {
        orr_set_details(row, member->details->bytes);
        tracked->details_hash = member->details->hash;
        flags |= ORR_EDIT_DETAILS;
    }
    if (!flags && row->asleep == truth->asleep) return;
    row->asleep = truth->asleep;
    put_edit(row, flags, &work->last_edited, &work->edits);
}

static void take_census(draft *work, const orr_census *now) {
    tracked_rows *rows = &work->encoder->rows;
    uint32_t at = 0;
    for (uint32_t i = 0; i < now->count; i++) {
        const orr_sample *truth = now->members[i].sample;
        int order = 1;
        while (at < rows->count &&
               (order = orr_compare_rows(truth->id, truth->part, &rows->items[at].row)) > 0)
            dismiss(work, &rows->items[at++].row);
        if (order == 0)
            update_row(work, &rows->items[at++], &now->members[i]);
        else
            admit(work, &now->members[i]);
    }
    while (at < rows->count) dismiss(work, &rows->items[at++].row);
    if (!work->removes && !work->arrivals.count) return;
    ORR_RESERVE(rows, (size_t)rows->count + work->arrivals.count);
    rows->count = orr_merge_rows(rows->items, rows->count, work->arrivals.items, work->arrivals.count,
                                 sizeof *rows->items);
}

static orr_pace pace_to(orr_encoder *self, const orr_census *now) {
    uint64_t ticks = ORR_MAX(now->tick, self->tick) - ORR_MIN(now->tick, self->tick);
    uint32_t span = self->started ? (uint32_t)ORR_MAX(1, ORR_MIN(ticks, ORR_MAX_SPAN)) : self->span;
    orr_pace pace = {{self->span, span, {0}}, self->precision, (float)(span / now->tick_rate)};
    // Gravity acts from the middle of the last step to the middle of this one.
    double squared_seconds = (double)span * (span + self->span) / 2 / (now->tick_rate * now->tick_rate);
    for (int axis = 0; axis < 3; axis++) {
        double fall = now->gravity[axis] * squared_seconds * ORR_UNITS_PER_METRE + self->fall_owed[axis];
        if (!(fabs(fall) < INT32_MAX / 2.0)) fall = 0;
        pace.stride.fall[axis] = (int32_t)lround(fall);
        self->fall_owed[axis] = fall - pace.stride.fall[axis];
    }
    return pace;
}

static void put_delta(draft *work, orr_buffer *out) {
    orr_end_bits(&work->bits);
    orr_put_uint(out, work->encoder->number);
    orr_put_uint(out, ORR_DELTA);
    orr_put_uint(out, work->pace.stride.span);
    orr_put_ints(out, work->pace.stride.fall, 3);
    orr_put_uint(out, work->correction_count);
    orr_put_bytes(out, orr_buffer_bytes(&work->encoder->corrections));
    if (!work->edits.size) return;
    orr_put_uint(out, work->def_count);
    orr_buffer_append(out, work->defs.data, work->defs.size);
    orr_buffer_append(out, work->edits.data, work->edits.size);
}

void orr_encoder_advance(orr_encoder *self, const orr_census *now, orr_buffer *out) {
    draft work = {.encoder = self, .pace = pace_to(self, now), .bits.out = &self->corrections};
    self->corrections.size = 0;
    take_census(&work, now);
    if (self->started && (work.moves || work.correction_count || work.edits.size)) {
        put_delta(&work, out);
        self->span = work.pace.stride.span;
    }
    self->started = true;
    self->tick = now->tick;
    orr_buffer_free(&work.defs);
    orr_buffer_free(&work.edits);
    orr_free(work.arrivals.items);
}

void orr_encoder_key(const orr_encoder *self, orr_buffer *out) {
    orr_put_uint(out, self->number);
    orr_put_uint(out, ORR_KEY);
    orr_put_uint(out, (uint64_t)self->precision.move_step);
    orr_put_uint(out, (uint64_t)self->precision.turn_step);
    orr_put_uint(out, self->span);
    orr_put_uint(out, self->defs.count);
    for (uint32_t i = 0; i < self->defs.count; i++) put_def(self, i, out);
    orr_id last_id = 0;
    for (uint32_t i = 0; i < self->rows.count; i++) put_whole_row(&self->rows.items[i].row, &last_id, out);
}

void orr_encode_drop(uint32_t number, orr_buffer *out) {
    orr_put_uint(out, number);
    orr_put_uint(out, ORR_DROP);
}
