// Members that are numbers or booleans, alone or in a fixed list.
#include "schema/fields.h"

#include "base/error.h"

#include <stdio.h>

// The engine clamps a speed in float32, which can leave it a few roundings over the limit.
static const double LENGTH_SLACK = 1.0001;

static bool is_float(const orr_field *field) {
    return field->type == &orr_floats;
}

static size_t count_of(const orr_field *field) {
    if (field->type == &orr_bools) return field->size / sizeof(bool);
    if (field->type == &orr_whole) return 1;
    return field->size / (is_float(field) ? sizeof(float) : sizeof(double));
}

static double load(const orr_field *field, const void *member, size_t index) {
    if (field->type == &orr_doubles) return ((const double *)member)[index];
    if (is_float(field)) return ((const float *)member)[index];
    if (field->size == sizeof(uint32_t)) return *(const uint32_t *)member;
    uint64_t whole = *(const uint64_t *)member;
    return (double)(whole == ORR_MAX_ID + 1 ? whole + 1 : whole); // which would round down into range
}

static void store(const orr_field *field, void *member, size_t index, double number) {
    if (field->type == &orr_doubles)
        ((double *)member)[index] = number;
    else if (is_float(field))
        ((float *)member)[index] = (float)number;
    else if (field->size == sizeof(uint32_t))
        *(uint32_t *)member = (uint32_t)number;
    else
        *(uint64_t *)member = (uint64_t)number;
}

// A bound such as 0.0001 has no exact float, and the float nearest to it must pass.
static bool in_range(const orr_field *field, double number) {
    if (field->max_length > 0) return __builtin_fabs(number) <= field->max_length * LENGTH_SLACK;
    if (number >= field->min && number <= field->max)
        return field->type != &orr_whole || number == (double)(uint64_t)number;
    return is_float(field) && (number == (float)field->min || number == (float)field->max);
}

static orr_description expectation(const orr_field *field) {
    orr_description said;
    size_t count = count_of(field);
    char range[56];
    snprintf(range, sizeof range, "from %.16g to %.16g", field->min, field->max);
    if (field->type == &orr_bools)
        snprintf(said.text, sizeof said.text, "true or false%s", count > 1 ? ", or one for each axis" : "");
    else if (field->min == field->max)
        snprintf(said.text, sizeof said.text, "the number %g", field->min);
    else if (count > 1)
        snprintf(said.text, sizeof said.text, "%sa list of %u numbers %s",
                 field->one_for_all ? "one or " : "", (unsigned)count, range);
    else
        snprintf(said.text, sizeof said.text, "a %snumber %s%s", field->type == &orr_whole ? "whole " : "",
                 range, field->zero_is_none ? ", or null" : "");
    return said;
}

static bool refuse_item(const orr_field *field, const orr_value *item, orr_error *error) {
    return orr_fail(error, ORR_INVALID, "\"%s\" %s %s; expected %s", field->key,
                    count_of(field) > 1 ? "holds" : "is", orr_describe(item).text, expectation(field).text);
}

static bool read_item(const orr_field *field, const orr_value *item, void *member, size_t index,
                      orr_reading *reading) {
    reading->offset = item->offset;
    if (field->type == &orr_bools && item->type == ORR_BOOL)
        ((bool *)member)[index] = item->boolean;
    else if (field->type != &orr_bools && item->type == ORR_NUMBER && in_range(field, item->number))
        store(field, member, index, item->number);
    else if (field->zero_is_none && item->type == ORR_NULL)
        store(field, member, index, 0);
    else
        return refuse_item(field, item, reading->error);
    return true;
}

static bool read_items(const orr_field *field, const orr_value *value, void *member, orr_reading *reading) {
    size_t count = count_of(field);
    bool listed = count > 1 && value->type == ORR_LIST;
    if (listed ? value->count != count : count > 1 && !field->one_for_all)
        return orr_refuse_value(field, value, expectation(field).text, reading);
    const orr_value *item = listed ? value->first : value;
    for (size_t i = 0; i < count; i++, item = listed ? item->next : item)
        if (!read_item(field, item, member, i, reading)) return false;
    return true;
}

static bool check_numbers(const orr_field *field, const void *member, orr_error *error) {
    double squared = 0, longest = field->max_length * LENGTH_SLACK;
    for (size_t i = 0, count = count_of(field); i < count; i++) {
        double number = load(field, member, i);
        squared += number * number;
        if (!in_range(field, number) && !(field->zero_is_none && number == 0))
            return refuse_item(field, &(orr_value){.type = ORR_NUMBER, .number = number}, error);
    }
    if (squared < field->min_length * field->min_length)
        return orr_fail(error, ORR_INVALID, "\"%s\" has length %g; expected at least %g", field->key,
                        __builtin_sqrt(squared), field->min_length);
    if (field->max_length > 0 && squared > longest * longest)
        return orr_fail(error, ORR_INVALID, "\"%s\" has magnitude %g; expected at most %g", field->key,
                        __builtin_sqrt(squared), field->max_length);
    return true;
}

static void write_items(const orr_field *field, const void *member, orr_writer *writer) {
    size_t count = count_of(field);
    if (count > 1) orr_open_list(writer);
    for (size_t i = 0; i < count; i++) {
        if (field->type == &orr_bools)
            orr_write_bool(writer, ((const bool *)member)[i]);
        else if (field->zero_is_none && load(field, member, i) == 0)
            orr_write_null(writer);
        else
            orr_write_number(writer, load(field, member, i));
    }
    if (count > 1) orr_close(writer);
}

const orr_field_type orr_floats = {.read = read_items, .check = check_numbers, .write = write_items};
const orr_field_type orr_doubles = {.read = read_items, .check = check_numbers, .write = write_items};
const orr_field_type orr_whole = {.read = read_items, .check = check_numbers, .write = write_items};
const orr_field_type orr_bools = {.read = read_items, .write = write_items};
