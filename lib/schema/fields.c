// Members that are text, references to bodies, or other structs.
#include "schema/fields.h"

#include "base/error.h"
#include "orrery/body.h"
#include "schema/text.h"

#include <stdlib.h>

bool orr_refuse_value(const orr_field *field, const orr_value *value, const char *expected,
                      orr_reading *reading) {
    return orr_refuse(reading, value->offset, ORR_INVALID, "\"%s\" is %s; expected %s", field->key,
                      orr_describe(value).text, expected);
}

// An enum is written as a word. An empty word holds the place of a value that has no name.
static bool read_word(const orr_field *field, const orr_value *value, void *member, orr_reading *reading) {
    const char *text = value->type == ORR_STRING ? value->text : "";
    int index = *text ? orr_word_index(field->words, text) : -1;
    if (index >= 0) {
        *(int *)member = index;
        return true;
    }
    orr_guess guess = {.wrong = text};
    for (const char *const *word = field->words; *word; word++)
        if (**word) orr_guess_offer(&guess, *word);
    return orr_fail(reading->error, ORR_INVALID, "\"%s\" is %s; expected a known word, such as \"%s\"",
                    field->key, orr_describe(value).text, guess.nearest);
}

static bool check_word(const orr_field *field, const void *member, orr_error *error) {
    int index = *(const int *)member;
    for (int i = 0; field->words[i]; i++)
        if (i == index) return true;
    return orr_fail(error, ORR_INVALID, "\"%s\" is %d; expected a value of its enum", field->key, index);
}

static void write_word(const orr_field *field, const void *member, orr_writer *writer) {
    orr_write_string(writer, field->words[*(const int *)member]);
}

const orr_field_type orr_word = {.read = read_word, .check = check_word, .write = write_word};

static bool read_label(const orr_field *field, const orr_value *value, void *member, orr_reading *reading) {
    if (value->type != ORR_STRING && value->type != ORR_NULL)
        return orr_refuse_value(field, value, "a string", reading);
    *(const char **)member = value->type == ORR_STRING ? value->text : NULL;
    return true;
}

static bool check_label(const orr_field *field, const void *member, orr_error *error) {
    const char *text = *(const char *const *)member;
    size_t size = text ? strnlen(text, ORR_MAX_NAME_BYTES + 1) : 0;
    if (size == 0 || size > ORR_MAX_NAME_BYTES)
        return orr_fail(error, size ? ORR_LIMIT : ORR_INVALID, "\"%s\" is %s; expected 1 to %d bytes of text",
                        field->key, size ? "too long" : "empty", ORR_MAX_NAME_BYTES);
    for (size_t at = 0, step = 0; at < size; at += step) {
        step = orr_utf8_step(text + at, size - at);
        if (!step || orr_is_control(text + at, step))
            return orr_fail(error, ORR_INVALID, "\"%s\" is %s; expected UTF-8 with no control characters",
                            field->key, orr_quote(text).text);
    }
    return true;
}

static void write_label(const orr_field *field, const void *member, orr_writer *writer) {
    (void)field;
    orr_write_string(writer, *(const char *const *)member);
}

static bool is_null(const void *member) {
    const void *pointer = NULL;
    memcpy(&pointer, member, sizeof pointer);
    return !pointer;
}

const orr_field_type orr_label = {read_label, check_label, write_label, is_null};

enum { MAX_LABELS = 1024 };

static bool read_labels(const orr_field *field, const orr_value *value, void *member, orr_reading *reading) {
    if (value->type == ORR_NULL) return true;
    bool listed = value->type == ORR_LIST;
    uint32_t count = listed ? value->count : 1;
    const char **names = orr_arena_alloc(reading->arena, count * sizeof *names);
    const orr_value *item = listed ? value->first : value;
    for (uint32_t i = 0; i < count; i++, item = item->next) {
        if (item->type != ORR_STRING)
            return orr_refuse_value(field, item, "a name, or a list of names", reading);
        names[i] = item->text;
    }
    *(orr_names *)member = (orr_names){names, count};
    return true;
}

static bool check_labels(const orr_field *field, const void *member, orr_error *error) {
    const orr_names *list = member;
    if (!list->names) return orr_fail(error, ORR_INVALID, "\"%s\" is NULL, but has a count", field->key);
    uint32_t most = field->max > 0 ? (uint32_t)field->max : MAX_LABELS;
    if (list->count > most)
        return orr_fail(error, ORR_LIMIT, "\"%s\" has %u names; the limit is %u", field->key, list->count,
                        most);
    for (uint32_t i = 0; i < list->count; i++)
        if (!check_label(field, &list->names[i], error)) return false;
    return true;
}

static void write_labels(const orr_field *field, const void *member, orr_writer *writer) {
    const orr_names *list = member;
    orr_open_list(writer);
    for (uint32_t i = 0; i < list->count; i++) write_label(field, &list->names[i], writer);
    orr_close(writer);
}

// How orr_names, orr_steering and a compound's parts all begin.
typedef struct __attribute__((may_alias)) any_list {
    const char *items;
    uint32_t count;
} any_list;

static bool has_no_items(const void *member) {
    return ((const any_list *)member)->count == 0;
}

const orr_field_type orr_labels = {read_labels, check_labels, write_labels, has_no_items};

static bool read_hash(const orr_field *field, const orr_value *value, void *member, orr_reading *reading) {
    if (value->type != ORR_STRING || value->count != 16 || strspn(value->text, "0123456789abcdef") != 16)
        return orr_refuse_value(field, value, "16 hex digits", reading);
    *(uint64_t *)member = strtoull(value->text, NULL, 16);
    return true;
}

static void write_hash(const orr_field *field, const void *member, orr_writer *writer) {
    (void)field;
    orr_write_hash(writer, *(const uint64_t *)member);
}

const orr_field_type orr_hash = {.read = read_hash, .write = write_hash};

static bool read_blob(const orr_field *field, const orr_value *value, void *member, orr_reading *reading) {
    if (value->type != ORR_BYTES) return orr_refuse_value(field, value, "raw bytes", reading);
    *(orr_bytes *)member = (orr_bytes){value->data, value->count};
    return true;
}

static void write_blob(const orr_field *field, const void *member, orr_writer *writer) {
    (void)field;
    orr_write_bytes(writer, *(const orr_bytes *)member);
}

bool orr_has_no_bytes(const void *member) {
    return ((const orr_bytes *)member)->size == 0;
}

const orr_field_type orr_blob = {.read = read_blob, .write = write_blob, .is_empty = orr_has_no_bytes};

static bool read_nested(const orr_field *field, const orr_value *value, void *member, orr_reading *reading) {
    return orr_read_struct(field->table, value, member, reading);
}

static bool check_nested(const orr_field *field, const void *member, orr_error *error) {
    return orr_check_struct(field->table, member, error);
}

static void write_nested(const orr_field *field, const void *member, orr_writer *writer) {
    orr_write_struct(field->table, member, writer);
}

const orr_field_type orr_nested = {.read = read_nested, .check = check_nested, .write = write_nested};

static bool check_count(const orr_field *field, uint32_t count, orr_error *error) {
    if (count >= field->min && count <= field->max) return true;
    return orr_fail(error, count ? ORR_LIMIT : ORR_INVALID, "\"%s\" has %u items; expected %g to %g",
                    field->key, count, field->min, field->max);
}

static bool read_list(const orr_field *field, const orr_value *value, void *member, orr_reading *reading) {
    if (value->type != ORR_LIST) return orr_refuse_value(field, value, "a list, [...]", reading);
    if (!check_count(field, value->count, reading->error)) return false;
    char *object = orr_arena_alloc(reading->arena, value->count * field->table->size);
    any_list *list = member;
    list->items = object;
    list->count = value->count;
    for (const orr_value *item = value->first; item; item = item->next, object += field->table->size)
        if (!orr_read_struct(field->table, item, object, reading)) return false;
    return true;
}

static bool check_list(const orr_field *field, const void *member, orr_error *error) {
    const any_list *list = member;
    if (!check_count(field, list->count, error)) return false;
    if (!list->items) return orr_fail(error, ORR_INVALID, "\"%s\" is NULL, but has a count", field->key);
    for (size_t i = 0; i < list->count; i++)
        if (!orr_check_struct(field->table, list->items + i * field->table->size, error)) return false;
    return true;
}

static void write_list(const orr_field *field, const void *member, orr_writer *writer) {
    const any_list *list = member;
    orr_open_list(writer);
    for (size_t i = 0; i < list->count; i++)
        orr_write_struct(field->table, list->items + i * field->table->size, writer);
    orr_close(writer);
}

const orr_field_type orr_list = {read_list, check_list, write_list, has_no_items};

static bool read_unread(const orr_field *field, const orr_value *value, void *member, orr_reading *reading) {
    (void)field, (void)reading;
    *(const orr_value **)member = value;
    return true;
}

static void write_unread(const orr_field *field, const void *member, orr_writer *writer) {
    (void)field;
    orr_write_value(writer, *(const orr_value *const *)member);
}

const orr_field_type orr_unread = {.read = read_unread, .write = write_unread, .is_empty = is_null};

static const char BODY_LINK[] = "a body's name, or its id";

static bool read_link(const orr_field *field, const orr_value *value, void *member, orr_reading *reading) {
    double id = value->type == ORR_NUMBER ? value->number : 0;
    if (value->type == ORR_STRING)
        *(orr_body_ref *)member = (orr_body_ref){.name = value->text};
    else if (id >= 1 && id <= (double)ORR_MAX_ID && id == (double)(orr_id)id)
        *(orr_body_ref *)member = (orr_body_ref){.id = (orr_id)id};
    else
        return orr_refuse_value(field, value, BODY_LINK, reading);
    return true;
}

static bool check_link(const orr_field *field, const void *member, orr_error *error) {
    const orr_body_ref *link = member;
    if (link->name) return check_label(field, &link->name, error);
    return link->id <= ORR_MAX_ID ||
           orr_fail(error, ORR_INVALID, "\"%s\" is above 2^53; expected %s", field->key, BODY_LINK);
}

static void write_link(const orr_field *field, const void *member, orr_writer *writer) {
    const orr_body_ref *link = member;
    if (link->name)
        write_label(field, &link->name, writer);
    else
        orr_write_number(writer, (double)link->id);
}

static bool links_nothing(const void *member) {
    const orr_body_ref *link = member;
    return !link->id && !link->name;
}

const orr_field_type orr_body_link = {read_link, check_link, write_link, links_nothing};
