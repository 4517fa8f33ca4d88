// Dealing rows into blocks, and choosing for each reader between a block's deltas and its key frame.
#include "server/stream/layout.h"

#include "base/hash.h"
#include "proto/codec.h"

#include <math.h>

enum {
    IDS_IN_BLOCK = 2048,
    // Each level's columns are this many times as wide as the last's, and a body goes in the first where it
    // reaches no more than this share of the width.
    LEVEL_RATIO = 4,
    BOUNDLESS_LEVEL = 8,
    KEY_BYTES_PER_ROW = 24, // roughly: deltas are kept until a key frame would be the smaller
    LEAST_KEY_BYTES = 128,
};

#define COLUMN_METRES 32.0
// Scenes like round numbers, and a body that trembled on a border would change block at every snapshot.
#define BORDER_SHIFT_METRES 15.7071

typedef struct block_key {
    uint64_t audience;
    int64_t x, z, level; // by id, only `x` counts
} block_key;

typedef struct delta {
    uint64_t from_version;
    blob *update;
} delta;

typedef struct block {
    block_key key;
    uint32_t number;
    orr_names audience;
    ORR_ARRAY(orr_member) members;
    orr_encoder *encoder; // or NULL until someone wants it
    uint64_t deal, tick;  // that it has reached
    uint64_t version;
    blob *key_frame; // of that version, or NULL
    ORR_ARRAY(delta) history;
    size_t history_bytes;
} block;

// The caller gets its update.
static blob *forget_oldest_delta(block *self) {
    delta *all = self->history.items;
    blob *update = all[0].update;
    self->history_bytes -= update->bytes.size;
    memmove(all, all + 1, --self->history.count * sizeof *all);
    return update;
}

static void free_block(block *self) {
    for (uint32_t i = 0; i < self->history.count; i++) blob_release(self->history.items[i].update);
    blob_release(self->key_frame);
    orr_encoder_destroy(self->encoder);
    orr_free(self->history.items);
    orr_free(self->members.items);
    orr_free(self);
}

void layout_free(layout *self) {
    for (uint32_t i = 0; i < self->roster.count; i++) free_block(self->roster.items[i]);
    orr_free(self->roster.items);
    orr_free(self->blocks.items);
    orr_index_free(&self->by_key);
    orr_buffer_free(&self->update);
    *self = (layout){.type = self->type, .last_version = self->last_version};
}

static double column_metres(int64_t level) {
    double metres = COLUMN_METRES;
    while (level-- > 0) metres *= LEVEL_RATIO;
    return metres;
}

static block_key key_of(const layout *self, const frame_row *body) {
    block_key key = {.audience = self->type == FOR_TRACK ? 0 : body->label->def->audience_hash};
    if (self->type != BY_PLACE) {
        key.x = (int64_t)(body->sample.id / IDS_IN_BLOCK);
        return key;
    }
    double least_metres = LEVEL_RATIO * frame_reach(self->now, body);
    while (key.level < BOUNDLESS_LEVEL && column_metres(key.level) < least_metres) key.level++;
    if (key.level == BOUNDLESS_LEVEL) return key;
    double per_metre = 1 / column_metres(key.level);
    key.x = (int64_t)floor((body->sample.position[0] + BORDER_SHIFT_METRES) * per_metre);
    key.z = (int64_t)floor((body->sample.position[2] + BORDER_SHIFT_METRES) * per_metre);
    return key;
}

static bool is_in_view(const layout *self, const block *which, const view *seen) {
    if (self->type == BY_PLACE && seen->bounded && which->key.level != BOUNDLESS_LEVEL) {
        double metres = column_metres(which->key.level), margin = metres / LEVEL_RATIO;
        double x = (double)which->key.x * metres - BORDER_SHIFT_METRES;
        double z = (double)which->key.z * metres - BORDER_SHIFT_METRES;
        if (x + metres + margin < seen->min[0] || x - margin > seen->max[0]) return false;
        if (z + metres + margin < seen->min[2] || z - margin > seen->max[2]) return false;
    }
    return view_is_among(seen, which->audience);
}

static uint32_t hash_of_key(const block_key *key) {
    return (uint32_t)orr_hash_bytes(key, sizeof *key, 0);
}

static block *block_for(layout *self, const block_key *key) {
    uint32_t hash = hash_of_key(key), probes = 0, slot;
    while ((slot = orr_index_next(&self->by_key, hash, &probes)))
        if (memcmp(&self->roster.items[slot - 1]->key, key, sizeof *key) == 0)
            return self->roster.items[slot - 1];
    block *made = *ORR_APPEND(&self->roster) = orr_alloc(sizeof *made);
    *made = (block){.key = *key, .number = ORR_NONE};
    orr_index_add(&self->by_key, hash, self->roster.count);
    return made;
}

static void remove_from_roster(layout *self, uint32_t index) {
    block **all = self->roster.items, *last = all[--self->roster.count];
    orr_index_remove(&self->by_key, hash_of_key(&all[index]->key), index + 1);
    if (index == self->roster.count) return;
    orr_index_remove(&self->by_key, hash_of_key(&last->key), self->roster.count + 1);
    orr_index_add(&self->by_key, hash_of_key(&last->key), index + 1);
    all[index] = last;
}

// Empty blocks go before new ones are numbered, so that there are never more numbers than bodies.
static void renumber(layout *self) {
    for (uint32_t i = self->roster.count; i-- > 0;) {
        block *each = self->roster.items[i];
        if (each->members.count) continue;
        remove_from_roster(self, i);
        self->blocks.items[each->number] = NULL;
        free_block(each);
    }
    for (uint32_t i = 0, number = 0; i < self->roster.count; i++) {
        block *each = self->roster.items[i];
        if (each->number != ORR_NONE) continue;
        while (number < self->blocks.count && self->blocks.items[number]) number++;
        if (number == self->blocks.count) ORR_RESIZE(&self->blocks, (size_t)number + 1);
        self->blocks.items[each->number = number] = each;
    }
}

void layout_deal(layout *self, const frame *now) {
    self->now = now;
    self->deals++;
    for (uint32_t i = 0; i < self->roster.count; i++) self->roster.items[i]->members.count = 0;
    block *home = NULL;
    for (uint32_t i = 0; i < now->rows.count; i++) {
        const frame_row *row = &now->rows.items[i];
        const frame_def *def = row->label->def;
        if (!home || !row->sample.part) {
            block_key key = key_of(self, row);
            if (!home || memcmp(&home->key, &key, sizeof key) != 0) home = block_for(self, &key);
            if (!home->members.count) home->audience = key.audience ? def->audience : (orr_names){0};
        }
        *ORR_APPEND(&home->members) = (orr_member){
            &row->sample, self->type == FOR_TRACK ? &def->recorded : &def->sent, &row->label->details};
    }
    renumber(self);
}

// Moves the update that has just been encoded into an empty blob.
static blob *as_msgpack(layout *self, blob *made) {
    orr_write_bytes(&(orr_writer){.encoding = &orr_msgpack, .out = &made->bytes},
                    orr_buffer_bytes(&self->update));
    self->update.size = 0;
    return made;
}

static void remember_delta(layout *self, block *which) {
    size_t budget = self->type == FOR_TRACK ? 0 : which->members.count * KEY_BYTES_PER_ROW + LEAST_KEY_BYTES;
    blob *spare = NULL;
    while (which->history.count == ORR_MAX_UPDATES_OF_BLOCK ||
           (which->history.count && which->history_bytes + self->update.size > budget)) {
        blob_release(spare);
        spare = forget_oldest_delta(which);
    }
    delta *added = ORR_APPEND(&which->history);
    *added = (delta){which->version, as_msgpack(self, blob_recycle(spare))};
    which->history_bytes += added->update->bytes.size;
}

static orr_precision precision_of(const layout *self) {
    if (self->now->tracked) return ORR_RELAY_PRECISION;
    return self->type == FOR_TRACK ? ORR_TRACK_PRECISION : ORR_LIVE_PRECISION;
}

static void advance(layout *self, block *which) {
    const frame *now = self->now;
    bool is_new = !which->encoder;
    // A world changes only by ticking, so a second frame of one tick has nothing to add.
    if (!is_new && (which->deal == self->deals || which->tick == now->tick)) return;
    if (is_new) which->encoder = orr_encoder_create(which->number, precision_of(self));
    orr_census census = {which->members.items, which->members.count, now->tick, now->tick_rate, {0}};
    memcpy(census.gravity, now->gravity, sizeof census.gravity);
    orr_encoder_advance(which->encoder, &census, &self->update);
    which->deal = self->deals;
    which->tick = now->tick;
    if (!is_new && !self->update.size) return;
    if (!is_new) remember_delta(self, which);
    which->version = ++*self->last_version;
    blob_release(which->key_frame);
    which->key_frame = NULL;
}

static void enclose(letter *to, letter_list *list, blob *update) {
    letter_enclose(to, update, 0, update->bytes.size);
    list->count++;
}

static void write_block(layout *self, block *which, uint64_t held, letter *to, letter_list *list) {
    advance(self, which);
    if (held == which->version) return;
    for (uint32_t first = which->history.count; first-- > 0 && held;) {
        if (which->history.items[first].from_version != held) continue;
        while (first < which->history.count) enclose(to, list, which->history.items[first++].update);
        return;
    }
    if (!which->key_frame) {
        orr_encoder_key(which->encoder, &self->update);
        which->key_frame = as_msgpack(self, blob_create());
    }
    enclose(to, list, which->key_frame);
}

static void write_drop(layout *self, uint32_t number, letter *to, letter_list *list) {
    orr_encode_drop(number, &self->update);
    orr_write_bytes(to->writer, orr_buffer_bytes(&self->update));
    self->update.size = 0;
    list->count++;
}

void layout_write(layout *self, const view *seen, holdings *held, letter *to) {
    letter_list list = letter_open_list(to, "blocks");
    // What it is to hold goes after what it held, and then takes its place.
    uint32_t old_count = held->count, at = 0;
    for (uint32_t number = 0; number < self->blocks.count; number++) {
        block *which = self->blocks.items[number];
        uint64_t version = at < old_count && held->items[at].number == number ? held->items[at++].version : 0;
        if (which && is_in_view(self, which, seen)) {
            write_block(self, which, version, to, &list);
            *ORR_APPEND(held) = (held_version){number, which->version};
        } else if (version) {
            write_drop(self, number, to, &list);
        }
    }
    while (at < old_count) write_drop(self, held->items[at++].number, to, &list);
    held->count -= old_count;
    if (held->count) memmove(held->items, held->items + old_count, held->count * sizeof *held->items);
    letter_close_list(to, &list, true);
}
