// Blobs in power-of-two sizes. The word before a blob holds its size or, once it is free, the next free one.
#include "base/heap.h"

static uint32_t size_class(size_t size) {
    uint32_t exponent = 0;
    while (sizeof(uint64_t) << exponent < size) exponent++;
    return exponent;
}

static void reserve(orr_heap *heap, size_t words) {
    if (words <= heap->words.capacity) return;
    uint64_t *old = heap->words.items;
    heap->words.items = orr_grow(NULL, 0, &heap->words.capacity, words, sizeof *old);
    if (!old) return;
    memcpy(heap->words.items, old, heap->words.count * sizeof *old);
    *ORR_APPEND(&heap->outgrown) = old;
}

static orr_heap_ref take(orr_heap *heap, size_t size) {
    uint32_t exponent = size_class(size);
    orr_heap_ref blob = heap->free[exponent];
    if (blob) {
        heap->free[exponent] = (orr_heap_ref)heap->words.items[blob - 1];
    } else {
        blob = heap->words.count + 1;
        reserve(heap, blob + ((size_t)1 << exponent));
        heap->words.count = blob + (1U << exponent);
    }
    heap->words.items[blob - 1] = size;
    return blob;
}

void orr_heap_release(orr_heap *heap, orr_heap_ref *blob) {
    if (!*blob) return;
    uint32_t exponent = size_class(orr_heap_size(heap, *blob));
    heap->words.items[*blob - 1] = heap->free[exponent];
    heap->free[exponent] = *blob;
    *blob = 0;
}

void orr_heap_set(orr_heap *heap, orr_heap_ref *blob, const void *data, size_t size) {
    orr_heap_release(heap, blob);
    if (!size) return;
    *blob = take(heap, size);
    memmove(&heap->words.items[*blob], data, size);
}

void orr_heap_set_string(orr_heap *heap, orr_heap_ref *blob, const char *text) {
    orr_heap_set(heap, blob, text, text ? strlen(text) + 1 : 0);
}

void orr_heap_copy(orr_heap *to, const orr_heap *from) {
    ORR_ASSIGN(&to->words, &from->words);
    memcpy(to->free, from->free, sizeof to->free);
}

void orr_heap_sweep(orr_heap *heap) {
    while (heap->outgrown.count) orr_free(heap->outgrown.items[--heap->outgrown.count]);
}

void orr_heap_free(orr_heap *heap) {
    orr_heap_sweep(heap);
    ORR_RELEASE_ARRAY(&heap->outgrown);
    ORR_RELEASE_ARRAY(&heap->words);
}
