// The product's own field tables as a grammar. The linker sends its calls of the table readers through here.
#include "tests/fuzz/driver/grammar.h"

#include "schema/fields.h"
#include "tests/fuzz/driver/mutator.h"

#include <math.h>

static ORR_ARRAY(orr_table) tables;
static bool has_learnt;

static void learn(const orr_table *table) {
    if (has_learnt || !table) return;
    for (uint32_t i = 0; i < tables.count; i++)
        if (tables.items[i].fields == table->fields && tables.items[i].field_count == table->field_count)
            return;
    *ORR_APPEND(&tables) = *table;
    for (size_t i = 0; i < table->field_count; i++) learn(table->fields[i].table);
}

// NOLINTBEGIN(*-reserved-identifier,cert-dcl*)
__typeof__(orr_read_bindings) __real_orr_read_bindings, __wrap_orr_read_bindings;
__typeof__(orr_read_struct) __real_orr_read_struct, __wrap_orr_read_struct;
__typeof__(orr_unpack_struct) __real_orr_unpack_struct, __wrap_orr_unpack_struct;

bool __wrap_orr_read_bindings(const orr_value *map, orr_binding *bindings, size_t count,
                              orr_reading *reading) {
    for (size_t i = 0; i < count; i++) learn(bindings[i].table);
    return __real_orr_read_bindings(map, bindings, count, reading);
}

bool __wrap_orr_read_struct(const orr_table *table, const orr_value *map, void *object,
                            orr_reading *reading) {
    learn(table);
    return __real_orr_read_struct(table, map, object, reading);
}

bool __wrap_orr_unpack_struct(const orr_table *table, orr_bytes *in, orr_arena *arena, void *object,
                              orr_error *error) {
    learn(table);
    return __real_orr_unpack_struct(table, in, arena, object, error);
}
// NOLINTEND(*-reserved-identifier,cert-dcl*)

void grammar_stop_learning(void) {
    has_learnt = true;
}

void grammar_list_words(void (*take)(const char *word)) {
    for (uint32_t i = 0; i < tables.count; i++)
        for (size_t row = 0; row < tables.items[i].field_count; row++) {
            const orr_field *field = &tables.items[i].fields[row];
            take(field->key);
            for (const char *const *word = field->words; word && *word; word++) take(*word);
        }
}

const orr_field *grammar_pick_field(const orr_value *map) {
    const orr_table *best = NULL;
    for (uint32_t i = 0, most = 0, ties = 0; i < tables.count; i++) {
        const orr_table *table = &tables.items[i];
        uint32_t known = 0;
        for (size_t row = 0; row < table->field_count; row++)
            known += orr_value_get(map, table->fields[row].key) != NULL;
        if (known < most) continue;
        ties = known > most ? 1 : ties + 1;
        most = known;
        if (draw_below(ties) == 0) best = table;
    }
    return best ? &best->fields[draw_below(best->field_count)] : NULL;
}

static double number_for(const orr_field *field) {
    double small = field->type == &orr_whole ? (double)draw_below(12) : draw_below(41) / 10.0 - 2;
    double choices[] = {field->min, field->max, floor(field->max / 2), 0, small, small};
    return fmin(fmax(choices[draw_below(ORR_COUNT_OF(choices))], field->min), field->max);
}

static void write_numbers(const orr_field *field, size_t count, orr_writer *writer) {
    if (count > 1) orr_open_list(writer);
    for (size_t i = 0; i < count; i++) orr_write_number(writer, number_for(field));
    if (count > 1) orr_close(writer);
}

// With the keys that every variant needs, and a few more.
static void write_struct(const orr_table *table, orr_writer *writer) {
    orr_open_map(writer);
    for (const orr_field *field = table->fields; field < table->fields + table->field_count; field++)
        if ((field->required == ORR_ALWAYS || draw_below(table->field_count) < 2) &&
            !grammar_write_value(field, orr_key(writer, field->key)))
            orr_write_string(writer, mutator_pick_word());
    orr_close(writer);
}

bool grammar_write_value(const orr_field *field, orr_writer *writer) {
    const orr_field_type *type = field->type;
    size_t words = 0;
    while (field->words && field->words[words]) words++;
    if (words) {
        orr_write_string(writer, field->words[draw_below(words)]);
    } else if (type == &orr_floats || type == &orr_doubles || type == &orr_whole) {
        write_numbers(
            field,
            type == &orr_whole ? 1 : field->size / (type == &orr_floats ? sizeof(float) : sizeof(double)),
            writer);
    } else if (type == &orr_bools) {
        orr_write_bool(writer, draw_below(4));
    } else if (type == &orr_label || type == &orr_labels) {
        orr_write_string(writer, mutator_pick_word());
    } else if (type == &orr_nested) {
        write_struct(field->table, writer);
    } else if (type == &orr_list) {
        orr_open_list(writer);
        for (uint32_t left = 1 + draw_below(2); left > 0; left--) write_struct(field->table, writer);
        orr_close(writer);
    } else {
        return false;
    }
    return true;
}
