// Reading, checking and writing a struct by its table.
#include "schema/table.h"

#include "base/error.h"
#include "base/memory.h"
#include "schema/packed.h"
#include "schema/text.h"

#include <stdio.h>

static const void *member_of(const void *object, size_t at) {
    return (const char *)object + at;
}

// A struct's variant as a mask, or every bit if it has no variants.
static uint32_t variant_of(const orr_table *table, const void *object) {
    if (!table->tagged && !table->fields[0].selects) return ORR_ALWAYS;
    unsigned index = *(const unsigned *)member_of(object, table->variant_at);
    return index < 32 ? ORR_VARIANT(index) : 0;
}

static bool belongs(const orr_field *field, uint32_t variant) {
    return !field->only || (field->only & variant);
}

static void set_defaults(const orr_table *table, void *object) {
    if (table->defaults)
        memcpy(object, table->defaults, table->size);
    else
        memset(object, 0, table->size);
}

void orr_copy_variant(const orr_table *table, void *to, const void *from) {
    uint32_t variant = variant_of(table, from);
    set_defaults(table, to);
    for (const orr_field *field = table->fields; field < table->fields + table->field_count; field++)
        if (belongs(field, variant)) memcpy((char *)to + field->at, member_of(from, field->at), field->size);
}

static bool is_absent(const orr_field *field, const void *object) {
    if (field->given_at) return !*(const bool *)member_of(object, field->given_at);
    return field->type->is_empty && field->type->is_empty(member_of(object, field->at));
}

static bool lacks_value(const orr_field *field, const void *object) {
    return !field->may_be_empty && is_absent(field, object);
}

static bool is_needed(const orr_field *field, uint32_t variant) {
    return field->selects ? belongs(field, variant) : (field->required & variant) != 0;
}

static bool check_field(const orr_field *field, const void *object, orr_error *error) {
    return !field->type->check || is_absent(field, object) ||
           field->type->check(field, member_of(object, field->at), error);
}

static bool refuse_missing(const orr_table *table, const orr_field *field, orr_error *error) {
    return orr_fail(error, ORR_INVALID, "\"%s\" is missing; %s needs it", field->key, table->noun);
}

static bool refuse_shapeless(const orr_table *table, orr_error *error) {
    char keys[128] = "";
    for (size_t i = 0, used = 0; i < table->field_count && table->fields[i].selects; i++, used = strlen(keys))
        snprintf(keys + used, sizeof keys - used, "%s\"%s\"", i ? ", " : "", table->fields[i].key);
    return orr_fail(error, ORR_INVALID, "%s has no shape; expected one of %s", table->noun, keys);
}

static bool read_field(orr_binding *binding, const orr_field *field, const orr_value *value,
                       orr_reading *reading) {
    char *object = binding->object;
    reading->offset = value->offset;
    if (field->given_at) *(bool *)(object + field->given_at) = true;
    if (!field->type->read(field, value, object + field->at, reading)) return false;
    reading->offset = value->offset;
    return check_field(field, object, reading->error);
}

static bool accepts(const orr_binding *binding, const orr_field *field) {
    if (binding->changes) return field->set_bit != 0;
    return field->selects || belongs(field, variant_of(binding->table, binding->object));
}

// The table has this key, but not for this use.
static bool refuse_misplaced(const orr_binding *binding, const orr_field *field, orr_error *error) {
    if (binding->changes)
        return orr_fail(error, ORR_INVALID, "\"set\" cannot change \"%s\"; remove the body and spawn another",
                        field->key);
    const orr_field *tag = binding->table->fields;
    return orr_fail(error, ORR_INVALID, "the key \"%s\" does not go with \"%s\": \"%s\"", field->key,
                    tag->key, tag->words[*(const int *)member_of(binding->object, tag->at)]);
}

static bool refuse_key(const orr_value *item, const orr_binding *bindings, size_t count,
                       orr_reading *reading) {
    orr_guess guess = {.wrong = item->key};
    reading->offset = item->key_offset;
    // Last first, so that a `set` of "name" is taken as the body's key and not as an emit's.
    for (size_t i = count; i-- > 0;) {
        const orr_binding *binding = &bindings[i];
        const orr_table *table = binding->table;
        for (const orr_field *field = table->fields; field < table->fields + table->field_count; field++) {
            if (accepts(binding, field))
                orr_guess_offer(&guess, field->key);
            else if (strcmp(field->key, item->key) == 0)
                return refuse_misplaced(binding, field, reading->error);
        }
    }
    return orr_fail(reading->error, ORR_INVALID, "unknown key %s in %s; the nearest known one is \"%s\"",
                    orr_quote(item->key).text, bindings[0].table->noun, guess.nearest);
}

// The row that selected the variant, or NULL. Such rows come first in their table.
static const orr_field *selected_row(const orr_binding *binding) {
    const orr_field *first = binding->rows ? &binding->table->fields[__builtin_ctzll(binding->rows)] : NULL;
    return first && first->selects ? first : NULL;
}

static bool read_row(orr_binding *binding, size_t row, const orr_value *item, orr_reading *reading) {
    const orr_table *table = binding->table;
    const orr_field *field = &table->fields[row], *selected = selected_row(binding);
    if (binding->rows >> row & 1U)
        return orr_refuse(reading, item->key_offset, ORR_INVALID,
                          "the key \"%s\" is given twice; expected it once", field->key);
    if (field->selects && selected)
        return orr_refuse(reading, item->key_offset, ORR_INVALID,
                          "%s has both \"%s\" and \"%s\"; expected one shape", table->noun, selected->key,
                          field->key);
    if (field->selects) *(int *)((char *)binding->object + table->variant_at) = __builtin_ctz(field->only);
    binding->rows |= UINT64_C(1) << row;
    binding->set_bits |= field->set_bit;
    return read_field(binding, field, item, reading);
}

static bool read_entry(const orr_value *item, orr_binding *bindings, size_t count, orr_reading *reading) {
    for (orr_binding *binding = bindings; binding < bindings + count; binding++)
        for (size_t row = 0; row < binding->table->field_count; row++) {
            const orr_field *field = &binding->table->fields[row];
            if (field->key[0] == item->key[0] && strcmp(field->key, item->key) == 0 &&
                accepts(binding, field))
                return read_row(binding, row, item, reading);
        }
    return bindings[0].table->skips_unknown_keys || refuse_key(item, bindings, count, reading);
}

// Sets the defaults and reads the tag, on which the meaning of the other keys depends.
static bool begin_binding(orr_binding *binding, const orr_value *map, orr_reading *reading) {
    const orr_table *table = binding->table;
    set_defaults(table, binding->object);
    if (!table->tagged) return true;
    const orr_value *tag = orr_value_get(map, table->fields[0].key);
    reading->offset = map->offset;
    return tag ? read_field(binding, table->fields, tag, reading)
               : refuse_missing(table, table->fields, reading->error);
}

static bool finish_binding(const orr_binding *binding, const orr_value *map, orr_reading *reading) {
    const orr_table *table = binding->table;
    reading->offset = map->offset;
    if (binding->changes) return true;
    if (table->fields[0].selects && !selected_row(binding)) return refuse_shapeless(table, reading->error);
    uint32_t variant = variant_of(table, binding->object);
    for (size_t row = 0; row < table->field_count; row++) {
        const orr_field *field = &table->fields[row];
        bool given = binding->rows >> row & 1U;
        if (is_needed(field, variant) && (!given || lacks_value(field, binding->object)))
            return refuse_missing(table, field, reading->error);
    }
    if (table->complete) table->complete(binding->object, map);
    const char *key = table->conflict ? table->conflict(binding->object, reading->error) : NULL;
    const orr_value *culprit = key ? orr_value_get(map, key) : NULL;
    if (culprit) reading->offset = culprit->offset;
    return !key;
}

bool orr_read_bindings(const orr_value *map, orr_binding *bindings, size_t count, orr_reading *reading) {
    if (map->type != ORR_MAP)
        return orr_refuse(reading, map->offset, ORR_INVALID, "%s is %s; expected a map of keys, {...}",
                          bindings[0].table->noun, orr_describe(map).text);
    for (size_t i = 0; i < count; i++)
        if (!begin_binding(&bindings[i], map, reading)) return false;
    for (const orr_value *item = map->first; item; item = item->next)
        if (!read_entry(item, bindings, count, reading)) return false;
    for (size_t i = 0; i < count; i++)
        if (!finish_binding(&bindings[i], map, reading)) return false;
    return true;
}

bool orr_read_struct(const orr_table *table, const orr_value *map, void *object, orr_reading *reading) {
    return orr_read_bindings(map, &(orr_binding){.table = table, .object = object}, 1, reading);
}

bool orr_check_struct(const orr_table *table, const void *object, orr_error *error) {
    if (!object) return orr_fail(error, ORR_INVALID, "%s is NULL", table->noun);
    uint32_t variant = variant_of(table, object);
    bool shapeless = table->fields[0].selects;
    for (const orr_field *field = table->fields; field < table->fields + table->field_count; field++) {
        if (!belongs(field, variant)) continue;
        if (shapeless && !field->selects) break;
        if (is_needed(field, variant) && lacks_value(field, object))
            return refuse_missing(table, field, error);
        if (!check_field(field, object, error)) return false;
        shapeless = false;
    }
    if (shapeless) return refuse_shapeless(table, error);
    return !table->conflict || !table->conflict(object, error);
}

bool orr_check_changes(const orr_table *table, const void *object, uint64_t set_bits, orr_error *error) {
    for (const orr_field *field = table->fields; field < table->fields + table->field_count; field++) {
        if ((field->set_bit & set_bits) && !check_field(field, object, error)) return false;
        set_bits &= ~field->set_bit;
    }
    return !set_bits || orr_fail(error, ORR_INVALID, "\"keys\" has an unknown bit; expected ORR_SET_ bits");
}

static bool has_default(const orr_table *table, const orr_field *field, const void *object) {
    if (field->given_at || field->type->is_empty) return is_absent(field, object);
    const uint8_t *bytes = member_of(object, field->at);
    if (table->defaults) return memcmp(bytes, member_of(table->defaults, field->at), field->size) == 0;
    return bytes[0] == 0 && memcmp(bytes, bytes + 1, field->size - 1) == 0;
}

static void write_entry(const orr_field *field, const void *object, orr_writer *writer) {
    field->type->write(field, member_of(object, field->at), orr_key(writer, field->key));
}

void orr_write_entries(const orr_table *table, const void *object, orr_writer *writer) {
    uint32_t variant = variant_of(table, object);
    for (const orr_field *field = table->fields; field < table->fields + table->field_count; field++) {
        if (belongs(field, variant) && (is_needed(field, variant) || !has_default(table, field, object)))
            write_entry(field, object, writer);
    }
}

void orr_write_changes(const orr_table *table, const void *object, uint64_t set_bits, orr_writer *writer) {
    for (const orr_field *field = table->fields; field < table->fields + table->field_count; field++)
        if (field->set_bit & set_bits) write_entry(field, object, writer);
}

void orr_write_struct(const orr_table *table, const void *object, orr_writer *writer) {
    orr_open_map(writer);
    orr_write_entries(table, object, writer);
    orr_close(writer);
}

void orr_pack_struct(const orr_table *table, const void *object, orr_buffer *out) {
    orr_write_struct(table, object, &(orr_writer){.encoding = &orr_packed, .out = out});
}

bool orr_unpack_struct(const orr_table *table, orr_bytes *in, orr_arena *arena, void *object,
                       orr_error *error) {
    const orr_value *map = orr_unpack(in, arena, error);
    return map && orr_read_struct(table, map, object, &(orr_reading){.arena = arena, .error = error});
}
