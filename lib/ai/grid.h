// A grid of open and blocked nodes, and the two searches over it. A step goes to one of eight neighbours, and
// a diagonal one needs both nodes beside it open.
//
// Both searches run a little at a time. They count their work in units of roughly equal cost, and what they
// have done depends only on that count, so a search can be saved as a number and run again.
#pragma once

#include "base/index.h"

typedef struct orr_spot {
    int32_t x, z;
} orr_spot;

// Directions count in eighths of a turn from +X towards +Z, so the odd ones are diagonal.
enum { ORR_DIRECTIONS = 8, ORR_FROM_NOWHERE = ORR_DIRECTIONS };

static inline orr_spot orr_step(orr_spot from, uint32_t direction, int32_t count) {
    static const int8_t x[] = {1, 1, 0, -1, -1, -1, 0, 1}, z[] = {0, 1, 1, 1, 0, -1, -1, -1};
    return (orr_spot){from.x + count * x[direction % ORR_DIRECTIONS],
                      from.z + count * z[direction % ORR_DIRECTIONS]};
}

static inline bool orr_is_same_spot(orr_spot a, orr_spot b) {
    return a.x == b.x && a.z == b.z;
}

// A bit for each open node, four times over: in rows along each straight direction, so that a search scans
// any of them a word at a time. A blocked border surrounds each. Starts as {0}.
typedef struct orr_grid {
    int32_t width, height;
    ORR_ARRAY(uint8_t) bits[4];
} orr_grid;

// Makes every node open.
void orr_grid_reset(orr_grid *grid, int32_t width, int32_t height);
void orr_grid_block(orr_grid *grid, orr_spot spot);
void orr_grid_copy(orr_grid *to, const orr_grid *from);
void orr_grid_free(orr_grid *grid);

static inline bool orr_grid_holds(const orr_grid *grid, orr_spot spot) {
    return spot.x >= 0 && spot.x < grid->width && spot.z >= 0 && spot.z < grid->height;
}

static inline size_t orr_row_bytes(int32_t length) {
    return (size_t)length / 8 + 2 + sizeof(uint64_t);
}

// For a node of the grid or its border.
static inline bool orr_is_open(const orr_grid *grid, orr_spot spot) {
    uint32_t bit = (uint32_t)(spot.x + 8);
    return grid->bits[0].items[(size_t)(spot.z + 1) * orr_row_bytes(grid->width) + bit / 8] >> bit % 8 & 1;
}

// How many steps lead straight to the next node where a side opens up. Negative if a wall comes first, and
// then it is minus the steps to the wall.
int32_t orr_grid_scan(const orr_grid *grid, orr_spot from, uint32_t direction);
// A bit for each step that a shortest path may take next, if it takes its diagonal steps as early as it can.
uint32_t orr_onward_steps(const orr_grid *grid, orr_spot spot, uint32_t arriving);

// jump_search.c: a shortest path between two nodes, by Harabor and Grastien's jump point search.

typedef struct orr_jump_point {
    orr_spot spot;
    uint64_t cost;
    uint32_t parent; // 0 at the start
    uint8_t arriving;
    bool closed;
} orr_jump_point;

typedef struct orr_jump_entry {
    uint64_t estimate;
    uint32_t point;
} orr_jump_entry;

// Starts as {0}.
typedef struct orr_jump_search {
    orr_spot end;
    uint64_t work;
    uint32_t found; // the point at the end, whose parents lead back to the start; or 0
    ORR_ARRAY(orr_jump_point) points;
    ORR_ARRAY(orr_jump_entry) heap;
    orr_index by_spot;
} orr_jump_search;

// Both nodes are open.
void orr_begin_search(orr_jump_search *search, orr_spot start, orr_spot end);
// Works until its count reaches `until`. True once it has finished, whether or not it found a path.
bool orr_advance_search(orr_jump_search *search, const orr_grid *grid, uint64_t until);
// In straight steps.
double orr_found_length(const orr_jump_search *search);
void orr_search_copy(orr_jump_search *to, const orr_jump_search *from);
void orr_search_free(orr_jump_search *search);

// flood.c: shortest paths from every node to one, nearest first.

typedef struct orr_ripple {
    uint32_t cost;
    uint16_t x, z;
    uint8_t arriving;
} orr_ripple;

typedef struct orr_ripples {
    ORR_ARRAY(orr_ripple) queue;
    uint32_t head;
} orr_ripples;

// Starts as {0}.
typedef struct orr_flood {
    uint64_t work;
    ORR_ARRAY(uint8_t) arrivals; // for each node that it has reached, the direction in which it did, plus one
    orr_ripples ripples[2];      // after straight and diagonal steps
} orr_flood;

void orr_begin_flood(orr_flood *flood, const orr_grid *grid, orr_spot source);
// Works until its count reaches `until`. True once it has reached all that it can.
bool orr_advance_flood(orr_flood *flood, const orr_grid *grid, uint64_t until);
bool orr_has_flooded(const orr_flood *flood, const orr_grid *grid, orr_spot spot);
// The next corner on the way from a flooded node to the source. The source gives itself.
orr_spot orr_next_corner(const orr_flood *flood, const orr_grid *grid, orr_spot from);
void orr_flood_copy(orr_flood *to, const orr_flood *from);
void orr_flood_free(orr_flood *flood);
