// Blobs in classes of size. The word before a blob holds its size or, once it is free, the next free one.
#include "base/heap.h"

enum { EXACT_WORDS = 16 }; // up to which each number of words is a class; from there on they double

static size_t words_in(uint32_t kind) {
    return kind < EXACT_WORDS ? kind + 1 : (size_t)EXACT_WORDS << (kind + 1 - EXACT_WORDS);
}

static uint32_t size_class(size_t size) {
    uint32_t kind = (uint32_t)ORR_MIN((size - 1) / sizeof(uint64_t), (size_t)EXACT_WORDS);
    while (words_in(kind) * sizeof(uint64_t) < size) kind++;
    return kind;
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
    uint32_t kind = size_class(size);
    orr_heap_ref blob = heap->free[kind];
    if (blob) {
        heap->free[kind] = (orr_heap_ref)heap->words.items[blob - 1];
    } else {
        blob = heap->words.count + 1;
        reserve(heap, blob + words_in(kind));
        heap->words.count = blob + (uint32_t)words_in(kind);
    }
    heap->words.items[blob - 1] = size;
    return blob;
}

void orr_heap_release(orr_heap *heap, orr_heap_ref *blob) {
    if (!*blob) return;
    uint32_t kind = size_class(orr_heap_size(heap, *blob));
    heap->words.items[*blob - 1] = heap->free[kind];
    heap->free[kind] = *blob;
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

void orr_heap_exchange(const orr_heap *heap, orr_heap_ref *a, orr_heap_ref *b) {
    orr_heap_ref first = *a;
    size_t words = (orr_heap_size(heap, first) + sizeof(uint64_t) - 1) / sizeof(uint64_t);
    for (size_t i = 0; i < words; i++) {
        uint64_t word = heap->words.items[first + i];
        heap->words.items[first + i] = heap->words.items[*b + i];
        heap->words.items[*b + i] = word;
    }
    *a = *b;
    *b = first;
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
