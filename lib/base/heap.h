// Blobs of any size in one block of memory, named by offset, so that copying a world is copying arrays.
#pragma once

#include "base/memory.h"

// 0 is the empty blob.
typedef uint32_t orr_heap_ref;

enum { ORR_HEAP_SIZE_CLASSES = 48 };

// Starts as {0}.
typedef struct orr_heap {
    ORR_ARRAY(uint64_t) words;
    orr_heap_ref free[ORR_HEAP_SIZE_CLASSES];
    // A caller may hand back a pointer that it was given, so outgrown blocks stay until they are swept.
    ORR_ARRAY(void *) outgrown;
} orr_heap;

// Replaces the blob at `blob` with a copy of the data, which may lie in the heap.
void orr_heap_set(orr_heap *heap, orr_heap_ref *blob, const void *data, size_t size);
// Likewise for a string with its terminator; NULL is the empty blob.
void orr_heap_set_string(orr_heap *heap, orr_heap_ref *blob, const char *text);
void orr_heap_release(orr_heap *heap, orr_heap_ref *blob);
// Makes two blobs of one size change places, so that each reference still leads to the same bytes.
void orr_heap_exchange(const orr_heap *heap, orr_heap_ref *a, orr_heap_ref *b);
// Frees the outgrown blocks. Call it once nothing that a caller handed in is needed.
void orr_heap_sweep(orr_heap *heap);
void orr_heap_copy(orr_heap *to, const orr_heap *from);
void orr_heap_free(orr_heap *heap);

// Aligned to 8 bytes; NULL for the empty blob.
static inline void *orr_heap_data(const orr_heap *heap, orr_heap_ref blob) {
    return blob ? &heap->words.items[blob] : NULL;
}

static inline size_t orr_heap_size(const orr_heap *heap, orr_heap_ref blob) {
    return blob ? heap->words.items[blob - 1] : 0;
}

static inline orr_bytes orr_heap_bytes(const orr_heap *heap, orr_heap_ref blob) {
    return (orr_bytes){orr_heap_data(heap, blob), orr_heap_size(heap, blob)};
}
