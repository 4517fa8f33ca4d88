// The keys of a query.
#include "schema/query.h"

#include "base/error.h"
#include "schema/fields.h"
#include "schema/rig.h"

#define FULL_TURN 6.283185307179586
#define DIRECTION ORR_WITHIN(ORR_MAX_DISTANCE), .min_length = 0.001
#define FAN(member, type) ORR_FIELD(#member, type, orr_fan, member)

static const orr_field fan_fields[] = {
    {FAN(rays, orr_whole), ORR_RANGE(1, ORR_MAX_FAN_RAYS), .required = ORR_ALWAYS},
    {FAN(range, orr_floats), ORR_RANGE(ORR_MIN_SIZE, ORR_MAX_DISTANCE), .required = ORR_ALWAYS},
    {FAN(angle, orr_floats), ORR_RANGE(0, 6.2832)},
    {FAN(direction, orr_floats), DIRECTION},
    {FAN(axis, orr_floats), DIRECTION},
};

static const orr_table fan_table = {
    "a fan", ORR_ROWS(orr_fan, fan_fields),
    .defaults = &(const orr_fan){.angle = (float)FULL_TURN, .direction = {1, 0, 0}, .axis = {0, 1, 0}}};

#define QUERY(member, type) ORR_FIELD(#member, type, orr_query_def, member)
#define MARKS(flag) .given_at = offsetof(orr_query_def, flag)

static const orr_field fields[] = {
    {QUERY(ray, orr_floats), ORR_WITHIN(ORR_MAX_DISTANCE), MARKS(is_ray)},
    {QUERY(fan, orr_nested), .table = &fan_table, MARKS(is_fan)},
    {QUERY(overlap, orr_bools)},
    {QUERY(sphere, orr_floats), ORR_RANGE(0, ORR_MAX_DISTANCE), MARKS(has_sphere)},
    {QUERY(box, orr_floats), ORR_RANGE(ORR_MIN_SIZE, ORR_MAX_DISTANCE), MARKS(has_box)},
    {QUERY(origin, orr_doubles), ORR_WITHIN(ORR_MAX_DISTANCE)},
    {QUERY(rotation, orr_floats), ORR_ROTATION},
    {QUERY(from, orr_body_link)},
    {QUERY(ignore, orr_body_link)},
    {QUERY(kind, orr_label)},
    {QUERY(skip_layers, orr_whole), ORR_RANGE(0, UINT32_MAX)},
    {QUERY(triggers, orr_bools)},
    {QUERY(seen, orr_doubles), ORR_WITHIN((double)ORR_MAX_ID), MARKS(has_seen)},
};

static const char *conflict(const void *object, orr_error *error) {
    const orr_query_def *query = object;
    if (query->is_ray + query->is_fan + query->overlap != 1) {
        orr_fail(error, ORR_INVALID, "a query must have exactly one of \"ray\", \"fan\" and \"overlap\"");
        return query->is_fan ? "fan" : "ray";
    }
    if (query->has_sphere && query->has_box) {
        orr_fail(error, ORR_INVALID, "a query has both \"sphere\" and \"box\"; expected one shape");
        return "box";
    }
    if (query->overlap && !query->has_sphere && !query->has_box) {
        orr_fail(error, ORR_INVALID, "an \"overlap\" has no shape; expected \"sphere\" or \"box\"");
        return "overlap";
    }
    if (orr_body_link.is_empty(&query->from) || orr_body_link.is_empty(&query->ignore)) return NULL;
    orr_fail(error, ORR_INVALID,
             "a query has both \"from\" and \"ignore\"; it can pass through one body only");
    return "ignore";
}

const orr_table orr_query_table = {"a query", ORR_ROWS(orr_query_def, fields),
                                   .defaults = &(const orr_query_def){.rotation = {0, 0, 0, 1}},
                                   .conflict = conflict};
