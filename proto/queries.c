// The keys of a query.
#include "proto/queries.h"

#include "base/error.h"
#include "schema/fields.h"

#define FULL_TURN 6.2831855F

#define FAN(member, type) ORR_FIELD(#member, type, orr_fan, member)

static const orr_field fan_fields[] = {
    {FAN(rays, orr_whole), ORR_RANGE(1, ORR_MAX_RAYS), .required = ORR_ALWAYS},
    {FAN(range, orr_floats), ORR_RANGE(ORR_MIN_SIZE, ORR_MAX_DISTANCE), .required = ORR_ALWAYS},
    {FAN(angle, orr_floats), ORR_RANGE(0, 6.2832)},
    {FAN(direction, orr_floats), ORR_WITHIN(ORR_MAX_DISTANCE), .min_length = 1e-6},
    {FAN(axis, orr_floats), ORR_WITHIN(ORR_MAX_DISTANCE), .min_length = 1e-6},
};

static const orr_table fan_table = {
    "a fan",
    ORR_ROWS(orr_fan, fan_fields),
    .defaults = &(const orr_fan){.angle = FULL_TURN, .direction = {0, 0, 1}, .axis = {0, 1, 0}},
};

#define KEY(member, type) ORR_FIELD(#member, type, orr_query, member)
#define NOTED(flag) .given_at = offsetof(orr_query, flag)

static const orr_field fields[] = {
    {KEY(ray, orr_floats), ORR_WITHIN(ORR_MAX_DISTANCE), NOTED(is_ray)},
    {KEY(fan, orr_nested), .table = &fan_table, NOTED(is_fan)},
    {KEY(overlap, orr_bools)},
    {KEY(sphere, orr_floats), ORR_RANGE(ORR_MIN_SIZE, ORR_MAX_DISTANCE), .zero_is_none = true},
    {KEY(box, orr_floats), ORR_RANGE(ORR_MIN_SIZE, ORR_MAX_DISTANCE), NOTED(has_box)},
    {KEY(origin, orr_doubles), ORR_WITHIN(ORR_MAX_DISTANCE)},
    {KEY(rotation, orr_floats), ORR_WITHIN(2), .min_length = 1e-3},
    {KEY(from, orr_body_link), NOTED(has_from)},
    {KEY(kind, orr_label)},
    {KEY(skip_layers, orr_whole), ORR_RANGE(0, UINT32_MAX)},
    {KEY(triggers, orr_bools)},
};

static const char *conflict(const void *object, orr_error *error) {
    const orr_query *query = object;
    int shapes = (query->sphere > 0) + query->has_box;
    if (query->is_ray + query->is_fan + query->overlap != 1)
        orr_fail(error, ORR_INVALID, "a query needs exactly one of \"ray\", \"fan\" and \"overlap\"");
    else if (shapes > 1 || (query->overlap && shapes == 0))
        orr_fail(error, ORR_INVALID, "a query has %d shapes; expected either \"sphere\" or \"box\"", shapes);
    else
        return NULL;
    return "ray";
}

const orr_table orr_query_table = {
    "a query",
    ORR_ROWS(orr_query, fields),
    .defaults = &(const orr_query){.rotation = {0, 0, 0, 1}},
    .conflict = conflict,
};

uint64_t orr_count_rays(orr_queries queries) {
    uint64_t rays = 0;
    for (uint32_t i = 0; i < queries.count; i++) rays += ORR_MAX(queries.queries[i].fan.rays, 1);
    return rays;
}
