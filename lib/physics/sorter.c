// Sorting a tree's entries into leaves by median splits, all at once or a little in each tick.
#include "base/hash.h"
#include "base/runner.h"
#include "physics/tree.h"

// A range this short is sorted to the end by one thread, at about this many splits for each entry.
enum { SHORT_RANGE = 1024, SPLITS_IN_SHORT_RANGE = 7 };

// Moves the entries below `limit` to the front, with no branch to mispredict, and counts them.
static uint32_t partition(orr_tree_entry *entries, uint32_t count, int axis, float limit, bool or_equal) {
    uint32_t below = 0;
    for (uint32_t i = 0; i < count; i++) {
        orr_tree_entry entry = entries[i];
        entries[i] = entries[below];
        entries[below] = entry;
        below += or_equal ? entry.centre[axis] <= limit : entry.centre[axis] < limit;
    }
    return below;
}

// Of three entries drawn at random, the one most likely to lie near the wanted place.
static float choose_pivot(const orr_tree_entry *entries, uint32_t count, uint32_t wanted, int axis) {
    uint64_t draws = orr_mix(count);
    float drawn[3];
    for (int i = 0; i < 3; i++) drawn[i] = entries[(draws >> 16 * i & UINT32_MAX) * count >> 32].centre[axis];
    float low = w_min(drawn[0], drawn[1]), high = w_max(drawn[0], drawn[1]);
    if (wanted < count / 4) return w_min(low, drawn[2]);
    return wanted > count - count / 4 ? w_max(high, drawn[2]) : w_clamp(drawn[2], low, high);
}

// Puts the `wanted` lowest entries first.
static void select_lowest(orr_tree_entry *entries, uint32_t count, uint32_t wanted, int axis) {
    while (wanted > 0 && wanted < count) {
        float pivot = choose_pivot(entries, count, wanted, axis);
        uint32_t below = partition(entries, count, axis, pivot, false);
        if (below > wanted) {
            count = below;
            continue;
        }
        // With nothing below the pivot, step over all that equals it: a row of crates has many.
        if (below == 0) below = partition(entries, count, axis, pivot, true);
        if (below > wanted) return;
        entries += below;
        count -= below;
        wanted -= below;
    }
}

static int longest_axis(const orr_tree_entry *entries, uint32_t count) {
    enum { SAMPLES = 32 };
    vec3s low = orr_vec3(entries[0].centre), high = low;
    for (uint32_t i = 1; i < count; i += count / SAMPLES + 1) {
        low = glms_vec3_minv(low, orr_vec3(entries[i].centre));
        high = glms_vec3_maxv(high, orr_vec3(entries[i].centre));
    }
    vec3s size = glms_vec3_sub(high, low);
    if (size.x >= size.y && size.x >= size.z) return 0;
    return size.z >= size.y ? 2 : 1;
}

// Splits only between whole subtrees, so that each node covers one compact piece of space. Gives the size of
// the first part.
static uint32_t split(orr_tree_entry *entries, uint32_t count) {
    uint32_t subtree = ORR_FANOUT;
    while ((uint64_t)subtree * ORR_FANOUT < count) subtree *= ORR_FANOUT;
    uint32_t first = (count + subtree - 1) / subtree / 2 * subtree;
    select_lowest(entries, count, first, longest_axis(entries, count));
    return first;
}

void orr_sort_entries(orr_tree_entry *entries, uint32_t count) {
    while (count > ORR_FANOUT) {
        uint32_t first = split(entries, count);
        orr_sort_entries(entries, first);
        entries += first;
        count -= first;
    }
}

void orr_sorter_start(orr_sorter *sorter) {
    sorter->unsorted.count = 0;
    if (sorter->entries.count) *ORR_APPEND(&sorter->unsorted) = (orr_range){0, sorter->entries.count};
}

static void sort_ranges(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    (void)worker;
    const orr_sorter *sorter = context;
    for (const orr_range *range = &sorter->short_ranges.items[begin]; begin < end; begin++, range++)
        orr_sort_entries(&sorter->entries.items[range->first], range->count);
}

bool orr_sorter_advance(orr_sorter *sorter, const orr_host *host, uint64_t effort) {
    sorter->short_ranges.count = 0;
    for (uint64_t spent = 0; spent < effort && sorter->unsorted.count;) {
        orr_range range = sorter->unsorted.items[--sorter->unsorted.count];
        if (range.count <= SHORT_RANGE) {
            *ORR_APPEND(&sorter->short_ranges) = range;
            spent += (uint64_t)range.count * SPLITS_IN_SHORT_RANGE;
            continue;
        }
        uint32_t first = split(&sorter->entries.items[range.first], range.count);
        *ORR_APPEND(&sorter->unsorted) = (orr_range){range.first + first, range.count - first};
        *ORR_APPEND(&sorter->unsorted) = (orr_range){range.first, first};
        spent += range.count;
    }
    orr_run(host, sort_ranges, sorter, sorter->short_ranges.count, 1);
    return !sorter->unsorted.count;
}

void orr_sorter_cancel(orr_sorter *sorter) {
    sorter->entries.count = sorter->unsorted.count = 0;
}

void orr_sorter_free(orr_sorter *sorter) {
    ORR_RELEASE_ARRAY(&sorter->entries);
    ORR_RELEASE_ARRAY(&sorter->unsorted);
    ORR_RELEASE_ARRAY(&sorter->short_ranges);
}
