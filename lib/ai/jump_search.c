// A* over jump points: the only nodes at which a shortest path can need to turn.
#include "ai/grid.h"
#include "base/wide.h"

#define STRAIGHT_COST (UINT64_C(1) << 32)
#define DIAGONAL_COST UINT64_C(6074001000)

enum {
    LONGEST_DIAGONAL = 64, // in one jump, which bounds the work of one
    POINT_WORK = 12,
    NODES_IN_A_WORD = 55,
};

static uint64_t cost_between(orr_spot a, orr_spot b) {
    uint64_t x = (uint64_t)ORR_MAX(a.x - b.x, b.x - a.x), z = (uint64_t)ORR_MAX(a.z - b.z, b.z - a.z);
    return ORR_MIN(x, z) * DIAGONAL_COST + (ORR_MAX(x, z) - ORR_MIN(x, z)) * STRAIGHT_COST;
}

// Of equals, the newer, which is likely to be nearer the end.
static bool is_before(orr_jump_entry a, orr_jump_entry b) {
    return a.estimate != b.estimate ? a.estimate < b.estimate : a.point > b.point;
}

static void push(orr_jump_search *search, orr_jump_entry entry) {
    uint32_t at = search->heap.count;
    orr_jump_entry *heap = ORR_APPEND(&search->heap) - at;
    for (; at && is_before(entry, heap[(at - 1) / 2]); at = (at - 1) / 2) heap[at] = heap[(at - 1) / 2];
    heap[at] = entry;
}

static uint32_t pop(orr_jump_search *search) {
    orr_jump_entry *heap = search->heap.items, first = heap[0], last = heap[--search->heap.count];
    uint32_t at = 0;
    for (uint32_t child = 1; child < search->heap.count; at = child, child = 2 * at + 1) {
        child += child + 1 < search->heap.count && is_before(heap[child + 1], heap[child]);
        if (!is_before(heap[child], last)) break;
        heap[at] = heap[child];
    }
    heap[at] = last;
    return first.point;
}

static void offer(orr_jump_search *search, orr_jump_point point) {
    uint64_t key = (uint64_t)point.spot.z << 16 | (uint64_t)point.spot.x;
    uint32_t hash = (uint32_t)(key * UINT64_C(0x9e3779b97f4a7c15) >> 32), probes = 0, index;
    while ((index = orr_index_next(&search->by_spot, hash, &probes)) &&
           !orr_is_same_spot(search->points.items[index].spot, point.spot))
        continue;
    if (!index) {
        index = search->points.count;
        *ORR_APPEND(&search->points) = point;
        orr_index_add(&search->by_spot, hash, index);
    } else if (point.cost < search->points.items[index].cost) {
        search->points.items[index] = point;
    } else {
        return;
    }
    push(search, (orr_jump_entry){point.cost + cost_between(point.spot, search->end), index});
}

void orr_begin_search(orr_jump_search *search, orr_spot start, orr_spot end) {
    orr_index *index = &search->by_spot;
    if (index->used) memset(index->entries.items, 0, index->entries.count * sizeof *index->entries.items);
    index->used = search->points.count = search->heap.count = search->found = 0;
    search->end = end;
    search->work = 0;
    *ORR_APPEND(&search->points) = (orr_jump_point){0};
    offer(search, (orr_jump_point){.spot = start, .arriving = ORR_FROM_NOWHERE});
}

// These two give the steps to the next jump point, or 0 if there is none that way.
static int32_t jump_straight(orr_jump_search *search, const orr_grid *grid, orr_spot from,
                             uint32_t direction) {
    int32_t steps = orr_grid_scan(grid, from, direction), open = steps > 0 ? steps : -steps - 1;
    search->work += 1 + (uint32_t)open / NODES_IN_A_WORD;
    orr_spot unit = orr_step((orr_spot){0}, direction, 1);
    int32_t to_end = (search->end.x - from.x) * unit.x + (search->end.z - from.z) * unit.z;
    if (to_end > 0 && to_end <= open && orr_is_same_spot(orr_step(from, direction, to_end), search->end))
        return to_end;
    return ORR_MAX(steps, 0);
}

static int32_t jump_diagonally(orr_jump_search *search, const orr_grid *grid, orr_spot at,
                               uint32_t direction) {
    uint32_t left = direction - 1, right = (direction + 1) % ORR_DIRECTIONS;
    for (int32_t steps = 1;; steps++) {
        at = orr_step(at, direction, 1);
        if (!orr_is_open(grid, at)) return 0;
        if (steps == LONGEST_DIAGONAL || orr_is_same_spot(at, search->end) ||
            jump_straight(search, grid, at, left) || jump_straight(search, grid, at, right))
            return steps;
        if (!orr_is_open(grid, orr_step(at, left, 1)) || !orr_is_open(grid, orr_step(at, right, 1))) return 0;
    }
}

bool orr_advance_search(orr_jump_search *search, const orr_grid *grid, uint64_t until) {
    while (!search->found && search->heap.count && search->work < until) {
        uint32_t index = pop(search);
        orr_jump_point point = search->points.items[index];
        search->work += POINT_WORK;
        search->points.items[index].closed = true;
        if (orr_is_same_spot(point.spot, search->end)) search->found = index;
        if (point.closed || search->found) continue;
        ORR_EACH_BIT(direction, orr_onward_steps(grid, point.spot, point.arriving)) {
            int32_t steps =
                (direction % 2 ? jump_diagonally : jump_straight)(search, grid, point.spot, direction);
            orr_spot spot = orr_step(point.spot, direction, steps);
            if (steps)
                offer(search, (orr_jump_point){spot, point.cost + cost_between(point.spot, spot), index,
                                               (uint8_t)direction, false});
        }
    }
    return search->found || !search->heap.count;
}

double orr_found_length(const orr_jump_search *search) {
    return (double)search->points.items[search->found].cost / (double)STRAIGHT_COST;
}

void orr_search_copy(orr_jump_search *to, const orr_jump_search *from) {
    to->end = from->end;
    to->work = from->work;
    to->found = from->found;
    ORR_ASSIGN(&to->points, &from->points);
    ORR_ASSIGN(&to->heap, &from->heap);
    orr_index_copy(&to->by_spot, &from->by_spot);
}

void orr_search_free(orr_jump_search *search) {
    ORR_RELEASE_ARRAY(&search->points);
    ORR_RELEASE_ARRAY(&search->heap);
    orr_index_free(&search->by_spot);
}
