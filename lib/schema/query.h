// A query as data, for the wire and for scripts. docs/commands.md has its keys.
#pragma once

#include "orrery/query.h"
#include "schema/table.h"

enum { ORR_MAX_FAN_RAYS = 4096 };

typedef struct orr_fan {
    uint32_t rays;
    float range, angle;
    float direction[3], axis[3];
} orr_fan;

// Exactly one of `is_ray`, `is_fan` and `overlap` is true.
typedef struct orr_query_def {
    float ray[3];
    orr_fan fan;
    bool is_ray, is_fan, overlap;
    float sphere, box[3];
    bool has_sphere, has_box;
    double origin[3];
    float rotation[4];
    orr_body_ref from, ignore;
    const char *kind;
    uint32_t skip_layers;
    bool triggers;
    double seen; // the tick to look at, for lag compensation
    bool has_seen;
} orr_query_def;

// For orr_read_struct, or as the `table` of an orr_list.
extern const orr_table orr_query_table;

// How many probes it takes, for a caller that limits work.
static inline uint32_t orr_query_cost(const orr_query_def *query) {
    return query->is_fan ? query->fan.rays : 1;
}
