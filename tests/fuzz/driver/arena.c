// Takes the place of lib/base/arena.c. Each piece is a block of its own, so that ASan sees its two ends, and
// its use after a reset.
#include "base/arena.h"

#include "base/memory.h"

#include <stdlib.h>

struct orr_arena_block {
    struct orr_arena_block *older;
    _Alignas(16) uint8_t data[];
};

void *orr_arena_alloc(orr_arena *arena, size_t size) {
    struct orr_arena_block *block = calloc(1, sizeof *block + size);
    if (!block) abort();
    block->older = arena->newest;
    arena->newest = block;
    return block->data;
}

void *orr_arena_copy(orr_arena *arena, const void *data, size_t size) {
    void *copy = orr_arena_alloc(arena, size);
    orr_copy(copy, data, size);
    return copy;
}

const char *orr_arena_string(orr_arena *arena, const char *text) {
    return text ? orr_arena_copy(arena, text, strlen(text) + 1) : NULL;
}

void orr_arena_free(orr_arena *arena) {
    for (struct orr_arena_block *block; (block = arena->newest); free(block)) arena->newest = block->older;
}

void orr_arena_reset(orr_arena *arena) {
    orr_arena_free(arena);
}
