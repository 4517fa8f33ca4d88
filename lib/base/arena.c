// Memory that is handed out piece by piece and taken back all at once.
#include "base/arena.h"

#include "base/memory.h"

enum { ALIGNMENT = 16, FIRST_BLOCK_BYTES = 512 };

typedef struct orr_arena_block {
    struct orr_arena_block *older;
    size_t used, capacity;
    _Alignas(ALIGNMENT) uint8_t data[];
} block;

void *orr_arena_alloc(orr_arena *arena, size_t size) {
    size = (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    block *newest = arena->newest;
    if (!newest || size > newest->capacity - newest->used) {
        size_t capacity = size + (newest ? 2 * newest->capacity : FIRST_BLOCK_BYTES);
        newest = orr_resize(NULL, 0, sizeof(block) + capacity);
        *newest = (block){.older = arena->newest, .capacity = capacity};
        arena->newest = newest;
    }
    newest->used += size;
    return memset(newest->data + newest->used - size, 0, size);
}

void *orr_arena_copy(orr_arena *arena, const void *data, size_t size) {
    void *copy = orr_arena_alloc(arena, size);
    orr_copy(copy, data, size);
    return copy;
}

const char *orr_arena_string(orr_arena *arena, const char *text) {
    return text ? orr_arena_copy(arena, text, strlen(text) + 1) : NULL;
}

static void free_from(block *first) {
    while (first) {
        block *older = first->older;
        orr_free(first);
        first = older;
    }
}

void orr_arena_reset(orr_arena *arena) {
    if (!arena->newest) return;
    free_from(arena->newest->older);
    arena->newest->older = NULL;
    arena->newest->used = 0;
}

void orr_arena_free(orr_arena *arena) {
    free_from(arena->newest);
    arena->newest = NULL;
}
