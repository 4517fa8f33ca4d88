// Allocation, and arrays that grow.
#include "base/memory.h"

#include <stdlib.h>

// The Direct3D viewer uses this file too, and Windows has its own pair of functions for aligned memory.
#ifdef _WIN32
#include <malloc.h>
#define aligned_alloc(alignment, size) _aligned_malloc(size, alignment)
#define realloc(block, size) _aligned_realloc(block, size, 16)
#define free _aligned_free
#endif

enum { CACHE_LINE = 64, FIRST_CAPACITY = 16 };

void *orr_resize(void *block, size_t kept, size_t size) {
    void *moved = aligned_alloc(CACHE_LINE, (size / CACHE_LINE + 1) * CACHE_LINE);
    if (!moved) abort();
    if (block) memcpy(moved, block, kept);
    free(block);
    return moved;
}

void *orr_alloc(size_t size) {
    return memset(orr_resize(NULL, 0, size), 0, size);
}

void orr_free(void *block) {
    free(block);
}

void *orr_grow(void *items, uint32_t count, uint32_t *capacity, size_t wanted, size_t item_size) {
    if (wanted >= UINT32_MAX) abort();
    // Room that is never written costs no physical memory, so the slack is generous.
    size_t roomy = ORR_MAX(2 * wanted, (size_t)FIRST_CAPACITY);
    *capacity = (uint32_t)ORR_MIN(roomy, (size_t)UINT32_MAX);
    return orr_resize(items, count * item_size, *capacity * item_size);
}

uint8_t *orr_buffer_extend(orr_buffer *buffer, size_t size) {
    if (!buffer->data || size > buffer->capacity - buffer->size) {
        buffer->capacity = ORR_MAX(2 * buffer->capacity, buffer->size + size + CACHE_LINE);
        // Bytes need no alignment, and without it the C library is quicker for small blocks and for huge
        // ones.
        buffer->data = realloc(buffer->data, buffer->capacity);
        if (!buffer->data) abort();
    }
    buffer->size += size;
    return buffer->data + buffer->size - size;
}

void orr_buffer_append(orr_buffer *buffer, const void *data, size_t size) {
    orr_copy(orr_buffer_extend(buffer, size), data, size);
}

void orr_buffer_free(orr_buffer *buffer) {
    free(buffer->data);
    *buffer = (orr_buffer){0};
}
