// A query as a client words it. README.md, beside this file, specifies the keys.
#pragma once

#include "orrery/agent.h"
#include "schema/table.h"

// In one request. A query that is not a fan counts as one.
enum { ORR_MAX_RAYS = 65536 };

typedef struct orr_fan {
    uint32_t rays;
    float range, angle, direction[3], axis[3];
} orr_fan;

// Each field is the key of the same name.
typedef struct orr_query {
    float ray[3];
    orr_fan fan;
    bool is_ray, is_fan, overlap;
    float sphere, box[3]; // or 0
    double origin[3];
    float rotation[4];
    orr_body_ref from;
    const char *kind;
    uint32_t skip_layers;
    bool has_from, has_box, triggers;
} orr_query;

typedef struct orr_queries {
    const orr_query *queries;
    uint32_t count;
} orr_queries;

extern const orr_table orr_query_table;

uint64_t orr_count_rays(orr_queries queries);
