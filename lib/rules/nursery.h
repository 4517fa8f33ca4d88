// Small blocks from one stretch of memory, so that a script's objects lie together.
//
// A daemon runs hundreds of scripts in turn, each with cold caches. Spread over malloc's heap, nearly every
// object that a hook touches is on a page of its own.
#pragma once

#include <stddef.h>
#include <stdint.h>

enum { NURSERY_GRAIN = 16, NURSERY_SIZES = 64 };

// Starts as {0}.
typedef struct nursery {
    uint8_t *start;
    size_t used;
    void *spare[NURSERY_SIZES]; // for each size, a list of the blocks that were given back
} nursery;

// As realloc, or free for a size of 0. What is too large, or comes once the stretch is full, goes to malloc.
void *nursery_resize(nursery *self, void *block, size_t old_size, size_t size);
void nursery_free(nursery *self);
