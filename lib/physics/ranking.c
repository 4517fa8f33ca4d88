// The one fixed order of pairs: by the lower of their shapes' orders, then the higher, then the feature.
#include "physics/contacts.h"

enum { FEW = 32, BUCKETS = 1024 };

static orr_ranked rank_of(const orr_physics *physics, const orr_pair *pair, uint32_t item) {
    uint64_t a = physics->shapes.tag[pair->shape[0]].order, b = physics->shapes.tag[pair->shape[1]].order;
    return (orr_ranked){ORR_MIN(a, b), ORR_MAX(a, b), pair->feature, item};
}

void orr_rank(const orr_physics *physics, orr_ranking *ranking, const orr_pair *pair, uint32_t item) {
    *ORR_APPEND(ranking) = rank_of(physics, pair, item);
}

static int compare_ranked(const void *left, const void *right) {
    const orr_ranked *a = left, *b = right;
    return 4 * ORR_COMPARE(a->first, b->first) + 2 * ORR_COMPARE(a->second, b->second) +
           ORR_COMPARE(a->feature, b->feature);
}

bool orr_comes_before(const orr_physics *physics, const orr_pair *one, const orr_pair *other) {
    orr_ranked a = rank_of(physics, one, 0), b = rank_of(physics, other, 0);
    return compare_ranked(&a, &b) < 0;
}

// This is serial, in every tick. Dealing them into buckets by their first key leaves little to compare.
void orr_sort_ranking(orr_ranking *ranking) {
    uint32_t count = ranking->count;
    if (count <= FEW) {
        ORR_SORT(ranking, compare_ranked);
        return;
    }
    ORR_RESERVE(ranking, 2 * (size_t)count);
    orr_ranked *items = ranking->items, *unsorted = memcpy(items + count, items, count * sizeof *items);
    uint64_t least = UINT64_MAX, most = 0;
    for (uint32_t i = 0; i < count; i++)
        least = ORR_MIN(least, items[i].first), most = ORR_MAX(most, items[i].first);
    uint32_t ends[BUCKETS] = {0}, shift = 0;
    while ((most - least) >> shift >= BUCKETS) shift++;
    for (uint32_t i = 0; i < count; i++) ends[(items[i].first - least) >> shift]++;
    for (uint32_t bucket = 0, start = 0; bucket < BUCKETS; bucket++) {
        start += ends[bucket];
        ends[bucket] = start - ends[bucket];
    }
    for (uint32_t i = 0; i < count; i++) items[ends[(unsorted[i].first - least) >> shift]++] = unsorted[i];
    for (uint32_t bucket = 0, start = 0; bucket < BUCKETS; start = ends[bucket++])
        if (ends[bucket] - start > 1)
            orr_sort(&items[start], ends[bucket] - start, sizeof *items, compare_ranked);
}
