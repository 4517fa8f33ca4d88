// Allocation, and arrays that grow. Running out of memory ends the process: limits come before it.
#pragma once

#include "orrery/common.h"

#include <string.h>

#define ORR_COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define ORR_MIN(a, b) ((a) < (b) ? (a) : (b))
#define ORR_MAX(a, b) ((a) > (b) ? (a) : (b))

// No slot, index or offset.
#define ORR_NONE UINT32_MAX

// Zeroed, and aligned to a cache line. Release it with orr_free.
void *orr_alloc(size_t size) __attribute__((returns_nonnull));
// Keeps the first `kept` bytes and leaves the rest unset.
void *orr_resize(void *block, size_t kept, size_t size) __attribute__((returns_nonnull));
void orr_free(void *block);

// memcpy that takes NULL when there is nothing to copy.
static inline void orr_copy(void *to, const void *from, size_t size) {
    if (size) memcpy(to, from, size);
}

// An array starts as {0}. It never shrinks, so a steady workload stops allocating.
#define ORR_ARRAY(type)                                                                                      \
    struct {                                                                                                 \
        type *items;                                                                                         \
        uint32_t count, capacity;                                                                            \
    }

// Returns the items, moved to a block of at least `wanted` whose size it stores in `capacity`.
void *orr_grow(void *items, uint32_t count, uint32_t *capacity, size_t wanted, size_t item_size)
    __attribute__((returns_nonnull));

// These take a pointer to the array, and evaluate their arguments more than once.
#define ORR_RESERVE(array, wanted)                                                                           \
    ((void)((wanted) > (array)->capacity &&                                                                  \
            ((array)->items = orr_grow((array)->items, (array)->count, &(array)->capacity, (wanted),         \
                                       sizeof *(array)->items))))
#define ORR_RESIZE(array, wanted) (ORR_RESERVE(array, wanted), (void)((array)->count = (uint32_t)(wanted)))
// Adds an unset item, and gives its address.
#define ORR_APPEND(array) (ORR_RESERVE(array, (size_t)(array)->count + 1), &(array)->items[(array)->count++])
#define ORR_ASSIGN(to, from)                                                                                 \
    ((to)->count = 0, ORR_RESIZE(to, (from)->count),                                                         \
     orr_copy((to)->items, (from)->items, (from)->count * sizeof *(from)->items))
#define ORR_RELEASE_ARRAY(array) (orr_free((array)->items), (void)memset((array), 0, sizeof *(array)))
#define ORR_SORT(array, compare) orr_sort((array)->items, (array)->count, sizeof *(array)->items, compare)

typedef ORR_ARRAY(uint32_t) orr_indices;

// Sorts in place and never allocates, which qsort may. Equal items end in an order that depends only on
// the order that they came in.
void orr_sort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *));

#define ORR_COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

// Adds `size` unset bytes, and gives their address.
uint8_t *orr_buffer_extend(orr_buffer *buffer, size_t size);
void orr_buffer_append(orr_buffer *buffer, const void *data, size_t size);

static inline orr_bytes orr_buffer_bytes(const orr_buffer *buffer) {
    return (orr_bytes){buffer->data, buffer->size};
}
