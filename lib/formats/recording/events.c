// Events as a track holds them.
#include "formats/recording/events.h"

#include "base/error.h"
#include "formats/snapshot.h"
#include "proto/codec.h"
#include "schema/fields.h"

#include <float.h>
#include <math.h>

// A contact is a list: the tick and the two ids, and for a beginning the point, the normal and the impulse.
enum { END_ITEMS = 3, BEGIN_ITEMS = 10 };
static const double UNITS_PER_METRE = 1000, UNITS_PER_NORMAL = 127;

// Adding zero turns a negative zero, which would take five bytes, into a plain one.
static void write_rounded(orr_writer *writer, double value) {
    orr_write_number(writer, round(value) + 0.0);
}

// Once a hidden body has gone, only this says who could see it.
static void write_hidden_removal(const orr_event *event, orr_writer *writer) {
    orr_open_map(writer);
    orr_write_number(orr_key(writer, "tick"), (double)event->tick);
    orr_write_string(orr_key(writer, "event"), orr_event_name(event->type));
    orr_write_number(orr_key(writer, "a"), (double)event->a);
    orr_open_list(orr_key(writer, "to"));
    for (uint32_t i = 0; i < event->to.count; i++) orr_write_string(writer, event->to.names[i]);
    orr_close(writer);
    orr_close(writer);
}

void orr_write_tracked_event(const orr_event *event, orr_buffer *out) {
    orr_writer writer = {.encoding = &orr_msgpack, .out = out};
    if (event->type == ORR_REMOVED && event->to.count > 0) {
        write_hidden_removal(event, &writer);
        return;
    }
    if ((event->type != ORR_CONTACT_BEGIN && event->type != ORR_CONTACT_END) || event->part_a ||
        event->part_b) {
        orr_write_event(event, &writer);
        return;
    }
    orr_open_list(&writer);
    orr_write_number(&writer, (double)event->tick);
    orr_write_number(&writer, (double)event->a);
    orr_write_number(&writer, (double)event->b);
    if (event->type == ORR_CONTACT_BEGIN) {
        for (int i = 0; i < 3; i++) write_rounded(&writer, event->point[i] * UNITS_PER_METRE);
        for (int i = 0; i < 3; i++) write_rounded(&writer, event->normal[i] * UNITS_PER_NORMAL);
        orr_write_number(&writer, event->impulse);
    }
    orr_close(&writer);
}

static bool read_contact(const orr_value *list, orr_event *event, orr_error *error) {
    double items[BEGIN_ITEMS] = {0};
    bool good = list->count == END_ITEMS || list->count == BEGIN_ITEMS;
    size_t at = 0;
    for (const orr_value *item = list->first; good && item; item = item->next, at++) {
        good = item->type == ORR_NUMBER &&
               (at < END_ITEMS ? item->number >= 0 && item->number <= (double)ORR_MAX_ID
                               : fabs(item->number) <= FLT_MAX);
        items[at] = good ? item->number : 0;
    }
    if (!good)
        return orr_fail(error, ORR_INVALID, "a contact is malformed; expected a list of 3 or 10 numbers");
    *event = (orr_event){(uint64_t)items[0], list->count == END_ITEMS ? ORR_CONTACT_END : ORR_CONTACT_BEGIN,
                         (orr_id)items[1], (orr_id)items[2], .impulse = (float)items[9]};
    for (int i = 0; i < 3; i++) {
        event->point[i] = items[3 + i] / UNITS_PER_METRE;
        event->normal[i] = (float)(items[6 + i] / UNITS_PER_NORMAL);
    }
    return true;
}

#define MEMBER(member, type) ORR_FIELD(#member, type, orr_event, member)

static const orr_field event_fields[] = {
    {MEMBER(tick, orr_whole), ORR_RANGE(0, ORR_MAX_ID), .required = ORR_ALWAYS},
    {MEMBER(a, orr_whole), ORR_RANGE(0, ORR_MAX_ID)},
    {MEMBER(b, orr_whole), ORR_RANGE(0, ORR_MAX_ID)},
    {MEMBER(part_a, orr_label)},
    {MEMBER(part_b, orr_label)},
    {MEMBER(point, orr_doubles), ORR_WITHIN(FLT_MAX)},
    {MEMBER(normal, orr_floats), ORR_WITHIN(FLT_MAX)},
    {MEMBER(impulse, orr_floats), ORR_WITHIN(FLT_MAX)},
    {MEMBER(speed, orr_floats), ORR_WITHIN(FLT_MAX)},
    {MEMBER(name, orr_label)},
    {ORR_FIELD("animation", orr_label, orr_event, name)},
    {MEMBER(data, orr_any)},
    {MEMBER(to, orr_labels)},
};
static const orr_table event_table = {"an event", ORR_ROWS(orr_event, event_fields),
                                      .skips_unknown_keys = true};

// ORR_EVENT_TYPE_COUNT if it is unknown.
static orr_event_type type_named(const orr_value *name) {
    orr_event_type type = 0;
    while (type < ORR_EVENT_TYPE_COUNT &&
           !(name && name->type == ORR_STRING && strcmp(name->text, orr_event_name(type)) == 0))
        type++;
    return type;
}

static bool read_event(const orr_value *value, orr_event *event, orr_reading *reading) {
    if (value->type == ORR_LIST) return read_contact(value, event, reading->error);
    if (value->type != ORR_MAP)
        return orr_fail(reading->error, ORR_INVALID, "an event is %s; expected a map or a list",
                        orr_describe(value).text);
    orr_event_type type = type_named(orr_value_get(value, "event"));
    bool good = type == ORR_EVENT_TYPE_COUNT || orr_read_struct(&event_table, value, event, reading);
    event->type = type;
    return good;
}

bool orr_read_tracked_events(orr_bytes in, uint64_t after, uint64_t up_to, orr_event_list *events,
                             orr_reading *reading) {
    while (in.size > 0) {
        orr_event event = {0};
        const orr_value *value = orr_msgpack_read(&in, reading);
        if (!value || !read_event(value, &event, reading)) return false;
        if (event.type != ORR_EVENT_TYPE_COUNT && event.tick > after && event.tick <= up_to)
            *ORR_APPEND(events) = event;
    }
    return true;
}
