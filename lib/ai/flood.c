// Dijkstra's algorithm from one node to all. Steps have only two costs, so two plain queues stay sorted.
#include "ai/grid.h"
#include "base/wide.h"

enum { STRAIGHT_COST = 70, DIAGONAL_COST = 99, NODE_WORK = 2, LONGEST_RUN = 256 };

static uint8_t *arrival_at(const orr_flood *flood, const orr_grid *grid, orr_spot spot) {
    return &flood->arrivals.items[(size_t)spot.z * (size_t)grid->width + (size_t)spot.x];
}

// A full queue first takes back the room before its head.
static void add_ripple(orr_ripples *ripples, uint32_t cost, orr_spot spot, uint32_t arriving) {
    if (ripples->queue.count == ripples->queue.capacity && ripples->head > ripples->queue.count / 2) {
        ripples->queue.count -= ripples->head;
        memmove(ripples->queue.items, ripples->queue.items + ripples->head,
                ripples->queue.count * sizeof(orr_ripple));
        ripples->head = 0;
    }
    *ORR_APPEND(&ripples->queue) = (orr_ripple){cost, (uint16_t)spot.x, (uint16_t)spot.z, (uint8_t)arriving};
}

void orr_begin_flood(orr_flood *flood, const orr_grid *grid, orr_spot source) {
    flood->work = flood->arrivals.count = 0;
    ORR_RESIZE(&flood->arrivals, (size_t)grid->width * (size_t)grid->height);
    memset(flood->arrivals.items, 0, flood->arrivals.count);
    for (int i = 0; i < 2; i++) flood->ripples[i].head = flood->ripples[i].queue.count = 0;
    add_ripple(&flood->ripples[0], 0, source, ORR_FROM_NOWHERE);
}

static uint32_t next_cost(const orr_ripples *ripples) {
    return ripples->head < ripples->queue.count ? ripples->queue.items[ripples->head].cost : UINT32_MAX;
}

bool orr_advance_flood(orr_flood *flood, const orr_grid *grid, uint64_t until) {
    for (;; flood->work += NODE_WORK) {
        orr_ripples *cheaper = &flood->ripples[next_cost(&flood->ripples[1]) < next_cost(&flood->ripples[0])];
        if (next_cost(cheaper) == UINT32_MAX) return true;
        if (flood->work >= until) return false;
        orr_ripple ripple = cheaper->queue.items[cheaper->head++];
        orr_spot spot = {ripple.x, ripple.z};
        if (*arrival_at(flood, grid, spot)) continue;
        *arrival_at(flood, grid, spot) = ripple.arriving + 1;
        ORR_EACH_BIT(direction, orr_onward_steps(grid, spot, ripple.arriving))
            add_ripple(&flood->ripples[direction % 2],
                       ripple.cost + (direction % 2 ? DIAGONAL_COST : STRAIGHT_COST),
                       orr_step(spot, direction, 1), direction);
    }
}

bool orr_has_flooded(const orr_flood *flood, const orr_grid *grid, orr_spot spot) {
    return orr_grid_holds(grid, spot) && *arrival_at(flood, grid, spot);
}

orr_spot orr_next_corner(const orr_flood *flood, const orr_grid *grid, orr_spot from) {
    uint32_t arrival = *arrival_at(flood, grid, from);
    if (arrival == ORR_FROM_NOWHERE + 1) return from;
    for (int steps = 0; steps < LONGEST_RUN && *arrival_at(flood, grid, from) == arrival; steps++)
        from = orr_step(from, arrival - 1, -1);
    return from;
}

void orr_flood_copy(orr_flood *to, const orr_flood *from) {
    to->work = from->work;
    ORR_ASSIGN(&to->arrivals, &from->arrivals);
    for (int i = 0; i < 2; i++) {
        to->ripples[i].head = from->ripples[i].head;
        ORR_ASSIGN(&to->ripples[i].queue, &from->ripples[i].queue);
    }
}

void orr_flood_free(orr_flood *flood) {
    ORR_RELEASE_ARRAY(&flood->arrivals);
    for (int i = 0; i < 2; i++) ORR_RELEASE_ARRAY(&flood->ripples[i].queue);
}
