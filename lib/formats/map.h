// The Moving AI Lab's grid maps, and their lists of problems.
#pragma once

#include "base/memory.h"
#include "formats/source.h"
#include "orrery/agent.h"

// Starts as {0}.
typedef struct orr_map {
    uint32_t width, height;
    ORR_ARRAY(bool) blocked; // to a walker; row by row
    ORR_ARRAY(bool) water;
} orr_map;

typedef struct orr_problem {
    uint32_t start[2], goal[2]; // column and row
} orr_problem;

typedef ORR_ARRAY(orr_problem) orr_problems;

// Both decode the source in place. Free what they fill whether or not they succeed.
bool orr_map_read(orr_source *source, orr_map *map, orr_error *error);
bool orr_problems_read(orr_source *source, const orr_map *map, orr_problems *problems, orr_error *error);
void orr_map_free(orr_map *map);

static inline orr_map_def orr_map_def_of(const orr_map *map) {
    return (orr_map_def){map->width, map->height, map->blocked.items};
}
