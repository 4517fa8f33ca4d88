// An in-place sort: quicksort about seeded random pivots, finished by insertion.
#include "base/hash.h"
#include "base/memory.h"

enum { INSERTION_COUNT = 8 };

typedef int (*comparison)(const void *, const void *);

static void swap(uint8_t *a, uint8_t *b, size_t size) {
    for (uint64_t word; size >= sizeof word; size -= sizeof word, a += sizeof word, b += sizeof word) {
        memcpy(&word, a, sizeof word);
        memmove(a, b, sizeof word);
        memcpy(b, &word, sizeof word);
    }
    for (; size; size--, a++, b++) {
        uint8_t byte = *a;
        *a = *b;
        *b = byte;
    }
}

// Splits the items about the first one, and returns where that ends up.
static size_t partition(uint8_t *items, size_t count, size_t size, comparison compare) {
    size_t low = 0, high = count;
    for (;;) {
        while (++low < count && compare(items + low * size, items) < 0) continue;
        while (--high > 0 && compare(items + high * size, items) > 0) continue;
        if (low >= high) break;
        swap(items + low * size, items + high * size, size);
    }
    swap(items, items + high * size, size);
    return high;
}

void orr_sort(void *items, size_t count, size_t size, comparison compare) {
    uint8_t *first = items;
    while (count > INSERTION_COUNT) {
        swap(first, first + orr_mix(count) % count * size, size);
        size_t below = partition(first, count, size, compare), above = count - below - 1;
        uint8_t *upper = first + (below + 1) * size;
        // Recursing into the smaller side bounds the stack.
        orr_sort(below < above ? first : upper, ORR_MIN(below, above), size, compare);
        first = below < above ? upper : first;
        count = ORR_MAX(below, above);
    }
    for (size_t i = 1; i < count; i++)
        for (uint8_t *at = first + i * size; at > first && compare(at - size, at) > 0; at -= size)
            swap(at - size, at, size);
}
