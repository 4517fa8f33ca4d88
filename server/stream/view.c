// Reading a client's interest, and testing bodies against it.
#include "server/stream/view.h"

#include "base/error.h"
#include "schema/fields.h"
#include "schema/text.h"

#include <math.h>

#define DEFAULT_RADIUS 50.0
// A region may cover the whole world from a corner of it.
#define MAX_EXTENT (2 * ORR_MAX_DISTANCE)

typedef struct box {
    double min[3], max[3];
} box;

typedef struct request {
    box region;
    orr_body_ref follow;
    double radius;
    orr_names events;
    const orr_value *envelope;
    bool has_region, has_follow, has_radius, has_events;
} request;

static const orr_field box_fields[] = {
    {ORR_FIELD("min", orr_doubles, box, min), ORR_WITHIN(MAX_EXTENT), .required = ORR_ALWAYS},
    {ORR_FIELD("max", orr_doubles, box, max), ORR_WITHIN(MAX_EXTENT), .required = ORR_ALWAYS},
};

static const char *box_conflict(const void *object, orr_error *error) {
    const box *region = object;
    for (int axis = 0; axis < 3; axis++) {
        if (region->min[axis] <= region->max[axis]) continue;
        orr_fail(error, ORR_INVALID, "the region's \"min\" is above its \"max\" in %c", "xyz"[axis]);
        return "min";
    }
    return NULL;
}

static const orr_table box_table = {"a region", ORR_ROWS(box, box_fields), .conflict = box_conflict};

#define OPTIONAL(member, type)                                                                               \
    ORR_FIELD(#member, type, request, member), .given_at = offsetof(request, has_##member)

static const orr_field request_fields[] = {
    {OPTIONAL(region, orr_nested), .table = &box_table},
    {OPTIONAL(follow, orr_body_link)},
    {OPTIONAL(radius, orr_doubles), ORR_RANGE(0, MAX_EXTENT)},
    {OPTIONAL(events, orr_labels)},
    {ORR_FIELD("type", orr_unread, request, envelope)},
    {ORR_FIELD("seq", orr_unread, request, envelope)},
    {ORR_FIELD("match", orr_unread, request, envelope)},
};

static const char *request_conflict(const void *object, orr_error *error) {
    const request *asked = object;
    if (asked->has_region && asked->has_follow)
        orr_fail(error, ORR_INVALID, "both \"region\" and \"follow\" are given; expected one of them");
    else if (asked->has_radius && !asked->has_follow)
        orr_fail(error, ORR_INVALID, "\"radius\" is given without a body to \"follow\"");
    else
        return NULL;
    return asked->has_follow ? "follow" : "radius";
}

static const orr_table request_table = {"an interest", ORR_ROWS(request, request_fields),
                                        .defaults = &(const request){.radius = DEFAULT_RADIUS},
                                        .conflict = request_conflict};

static bool add_event_type(const char *name, uint32_t *types, orr_error *error) {
    orr_guess guess = {.wrong = name};
    for (unsigned type = 0; type < ORR_EVENT_TYPE_COUNT; type++) {
        orr_guess_offer(&guess, orr_event_name(type));
        if (strcmp(name, orr_event_name(type)) != 0) continue;
        *types |= 1U << type;
        return true;
    }
    return orr_fail(error, ORR_INVALID, "%s is no event; the nearest one is \"%s\"", orr_quote(name).text,
                    guess.nearest);
}

bool interest_read(const orr_value *map, interest *wanted, orr_reading *reading) {
    request asked = {0};
    if (map && !orr_read_struct(&request_table, map, &asked, reading)) return false;
    interest read = {.radius = asked.radius, .id = asked.follow.id, .chooses_events = asked.has_events};
    if (asked.has_region) read.scope = IN_REGION;
    if (asked.has_follow) read.scope = FOLLOWING;
    if (asked.follow.name) strncpy(read.name, asked.follow.name, ORR_MAX_NAME_BYTES);
    memcpy(read.min, asked.region.min, sizeof read.min);
    memcpy(read.max, asked.region.max, sizeof read.max);
    for (uint32_t i = 0; i < asked.events.count; i++)
        if (!add_event_type(asked.events.names[i], &read.events, reading->error)) return false;
    *wanted = read;
    return true;
}

uint32_t interest_events(const interest *wanted, bool packed) {
    if (wanted->chooses_events) return wanted->events;
    return packed ? ~(1U << ORR_CONTACT_BEGIN | 1U << ORR_CONTACT_END) : UINT32_MAX;
}

bool view_reaches(const view *self, const frame *now, const frame_row *body) {
    if (!self->bounded) return true;
    double reach = frame_reach(now, body);
    if (isinf(reach)) return true;
    for (int axis = 0; axis < 3; axis++) {
        double at = body->sample.position[axis];
        if (at + reach < self->min[axis] || at - reach > self->max[axis]) return false;
    }
    return true;
}
