// Changing an input as a tree of values. It is written out again, with one change made on the way.
#include "tests/fuzz/driver/mutator.h"

#include "base/hash.h"
#include "formats/json.h"
#include "proto/codec.h"
#include "schema/packed.h"
#include "tests/fuzz/driver/grammar.h"

#include <math.h>

// A value of a seed, and the key of the nearest thing around it that has one.
typedef struct donor {
    const orr_value *value;
    const char *within;
} donor;

static ORR_ARRAY(donor) donors;
static ORR_ARRAY(const char *) words;
static orr_arena learned;
static uint64_t draws;

uint32_t draw_below(size_t count) {
    draws++;
    return (uint32_t)(orr_hash_bytes(&draws, sizeof draws, 0) % count);
}

static bool is_container(const orr_value *value) {
    return value->type == ORR_LIST || value->type == ORR_MAP;
}

static bool same_key(const char *a, const char *b) {
    return strcmp(a ? a : "", b ? b : "") == 0;
}

void mutator_add_word(const char *word) {
    enum { LONGEST = 60 };
    for (uint32_t i = 0; i < words.count; i++)
        if (same_key(words.items[i], word)) return;
    if (word && *word && strlen(word) <= LONGEST) *ORR_APPEND(&words) = word;
}

void mutator_write_words(FILE *dictionary) {
    for (uint32_t i = 0; i < words.count; i++) {
        fputc('"', dictionary);
        for (const char *at = words.items[i]; *at; at++) fprintf(dictionary, "\\x%02x", (uint8_t)*at);
        fputs("\"\n", dictionary);
    }
}

static void learn(const orr_value *value, const char *within) {
    *ORR_APPEND(&donors) = (donor){value, within};
    mutator_add_word(value->key);
    if (value->type == ORR_STRING) mutator_add_word(value->text);
    if (value->type == ORR_BYTES && value->count > 1 && value->data[0] >> 4U == 8) // starts as a map does
        mutator_learn(FORM_MSGPACK, (orr_bytes){value->data, value->count});
    for (const orr_value *item = is_container(value) ? value->first : NULL; item; item = item->next)
        learn(item, value->key ? value->key : within);
}

void mutator_learn(fuzz_form form, orr_bytes seed) {
    seed.data = orr_arena_copy(&learned, seed.data, seed.size);
    for (const orr_value *value; (value = next_value(form, &seed, &learned));) learn(value, NULL);
}

// Most often one from the same sort of place, which may well be valid here.
static const orr_value *pick_donor(const char *within, bool keyed) {
    const donor *picked = &donors.items[draw_below(donors.count)];
    for (int tries = draw_below(8) ? 200 : 0; tries > 0; tries--) {
        if (same_key(picked->within, within) && (picked->value->key != NULL) == keyed) break;
        picked = &donors.items[draw_below(donors.count)];
    }
    return picked->value;
}

const char *mutator_pick_word(void) {
    return words.items[draw_below(words.count)];
}

// The edges of the ranges that fields have, and of the types that hold them.
static double change_number(double number) {
    static const double edges[] = {0,   1,   2,    3,    0.5,    1e-45,  1e-6,       0.0001, 0.001, 0.01,
                                   16,  100, 255,  256,  1000,   4096,   10000,      65535,  65536, 1e5,
                                   1e6, 1e9, 1e12, 3e38, 0x1p31, 0x1p32, 0x1p32 - 1, 0x1p53, 1e300, NAN};
    switch (draw_below(6)) {
    case 0: return number + 1;
    case 1: return number - 1;
    case 2: return -number;
    case 3: return number * (double[]){0.001, 0.5, 0.99, 1.01, 2, 1000}[draw_below(6)];
    default: return edges[draw_below(ORR_COUNT_OF(edges))];
    }
}

// Bytes may hold values of their own: a chunk's records, or a saved state.
static void change_bytes(const orr_value *value, orr_writer *writer) {
    enum { ROOM_TO_GROW = 32 };
    orr_bytes old = {value->data, value->count}, records = old;
    bool is_state = unseal_state(old, &records), holds_map = old.size > 1 && old.data[0] >> 4U == 8;
    orr_buffer changed = {0}, sealed = {0};
    if (!(is_state || holds_map) || !draw_below(8) ||
        !mutate_values(is_state ? FORM_PACKED : FORM_MSGPACK, records, draws, &changed)) {
        orr_buffer_append(&changed, records.data, records.size);
        orr_buffer_extend(&changed, ROOM_TO_GROW);
        changed.size = LLVMFuzzerMutate(changed.data, records.size,
                                        draw_below(2) && records.size ? records.size : changed.size);
    }
    if (is_state) seal_state(orr_buffer_bytes(&changed), &sealed);
    orr_bytes result = orr_buffer_bytes(is_state ? &sealed : &changed);
    orr_write_start(writer, &(orr_value){value->type, (uint32_t)result.size, .data = result.data});
    orr_buffer_free(&changed);
    orr_buffer_free(&sealed);
}

typedef struct rewriting {
    orr_writer writer;
    uint32_t countdown; // to the value that is changed
} rewriting;

static void end_line(const rewriting *self) {
    if (self->writer.encoding == &orr_json && !self->writer.depth)
        orr_buffer_append(self->writer.out, "\n", 1);
}

static void put(rewriting *self, const char *key, const orr_value *value) {
    if (key) orr_key(&self->writer, key);
    orr_write_value(&self->writer, value);
    end_line(self);
}

static void change_in_place(rewriting *self, const orr_value *value) {
    orr_value changed = *value;
    if (value->type == ORR_BYTES || (value->type == ORR_STRING && !draw_below(3))) {
        change_bytes(value, value->key ? orr_key(&self->writer, value->key) : &self->writer);
        return;
    }
    if (value->type == ORR_NUMBER) changed.number = change_number(value->number);
    if (value->type == ORR_BOOL) changed.boolean = !value->boolean;
    if (value->type == ORR_STRING) changed.count = (uint32_t)strlen(changed.text = mutator_pick_word());
    if (is_container(value)) changed = (orr_value){.type = draw_below(2) ? value->type : ORR_NULL};
    put(self, value->key, &changed);
}

// Gives a map one of its table's keys, whether or not it had it.
static void set_field(rewriting *self, const orr_value *map, const orr_field *field) {
    orr_open_map(map->key ? orr_key(&self->writer, map->key) : &self->writer);
    for (const orr_value *item = map->first; item; item = item->next)
        if (!same_key(item->key, field->key)) put(self, item->key, item);
    if (!grammar_write_value(field, orr_key(&self->writer, field->key))) {
        const orr_value *graft = pick_donor(NULL, true);
        for (int tries = 0; tries < 500 && !same_key(graft->key, field->key); tries++)
            graft = donors.items[draw_below(donors.count)].value;
        put(self, NULL, graft);
    }
    orr_close(&self->writer);
    end_line(self);
}

static void change(rewriting *self, const orr_value *value, const char *within) {
    // What is added has a depth of its own, and the writer takes only so much.
    if (self->writer.depth >= ORR_MAX_NESTING / 2) return;
    const orr_field *field = value->type == ORR_MAP && draw_below(6) ? grammar_pick_field(value) : NULL;
    if (field) {
        set_field(self, value, field);
        return;
    }
    const char *key = value->key;
    const orr_value *graft = pick_donor(within, key != NULL);
    const char *graft_key = graft->key && draw_below(4) ? graft->key : mutator_pick_word();
    switch (draw_below(value->type == ORR_BYTES ? 40 : 10)) {
    case 0: break;
    case 1: put(self, key, graft); break;
    case 2: put(self, key ? mutator_pick_word() : NULL, value); break;
    case 3:
    case 4:
        put(self, key, value);
        put(self, key ? graft_key : NULL, draw_below(3) ? graft : value);
        break;
    default: change_in_place(self, value);
    }
}

// Long bytes have much in them, and a map has all the keys that it lacks, so each counts as many values.
static uint32_t own_weight(const orr_value *value) {
    return value->type == ORR_BYTES ? 4 + value->count / 16 : value->type == ORR_MAP ? 8 : 1;
}

static uint32_t weight(const orr_value *value) {
    uint32_t sum = own_weight(value);
    for (const orr_value *item = is_container(value) ? value->first : NULL; item; item = item->next)
        sum += weight(item);
    return sum;
}

static void rewrite(rewriting *self, const orr_value *value, const char *within) {
    bool chosen = self->countdown < own_weight(value);
    self->countdown -= own_weight(value); // it wraps once the change is made
    if (chosen) {
        change(self, value, within);
    } else if (!is_container(value)) {
        put(self, value->key, value);
    } else {
        orr_write_start(value->key ? orr_key(&self->writer, value->key) : &self->writer, value);
        for (const orr_value *item = value->first; item; item = item->next)
            rewrite(self, item, value->key ? value->key : within);
        orr_close(&self->writer);
        end_line(self);
    }
}

bool mutate_values(fuzz_form form, orr_bytes input, uint64_t seed, orr_buffer *out) {
    static const orr_encoding *const encodings[] = {
        [FORM_JSON_LINES] = &orr_json, [FORM_MSGPACK] = &orr_msgpack, [FORM_PACKED] = &orr_packed};
    draws = seed;
    orr_arena arena = {0};
    ORR_ARRAY(const orr_value *) values = {0};
    uint32_t total = 0;
    for (const orr_value *value; (value = next_value(form, &input, &arena)); total += weight(value))
        *ORR_APPEND(&values) = value;
    if (total) {
        rewriting self = {{encodings[form], out}, draw_below(total)};
        for (uint32_t i = 0; i < values.count; i++) rewrite(&self, values.items[i], NULL);
        orr_buffer_append(out, input.data, input.size);
    }
    ORR_RELEASE_ARRAY(&values);
    orr_arena_free(&arena);
    return total > 0;
}
