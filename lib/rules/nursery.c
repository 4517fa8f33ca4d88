// Small blocks from one stretch of memory.
#include "rules/nursery.h"

#include "base/memory.h"

#include <stdlib.h>

// Pages that are never reached cost nothing.
enum { STRETCH_BYTES = 512 << 10 };

static size_t size_index(size_t size) {
    return (size - 1) / NURSERY_GRAIN;
}

static bool holds(const nursery *self, const void *block) {
    return (uintptr_t)block - (uintptr_t)self->start < self->used;
}

static void *take(nursery *self, size_t size) {
    size_t index = size_index(size), rounded = (index + 1) * NURSERY_GRAIN;
    if (index >= NURSERY_SIZES) return malloc(size);
    void **block = self->spare[index];
    if (block) {
        self->spare[index] = *block;
        return block;
    }
    if (!self->start) self->start = malloc(STRETCH_BYTES);
    if (!self->start || self->used + rounded > STRETCH_BYTES) return malloc(size);
    self->used += rounded;
    return self->start + self->used - rounded;
}

void *nursery_resize(nursery *self, void *block, size_t old_size, size_t size) {
    if (!block) return size ? take(self, size) : NULL;
    if (!holds(self, block)) {
        if (size) return realloc(block, size);
        free(block);
        return NULL;
    }
    void *moved = size ? take(self, size) : NULL;
    if (size && !moved) return NULL;
    orr_copy(moved, block, ORR_MIN(old_size, size));
    *(void **)block = self->spare[size_index(old_size)];
    self->spare[size_index(old_size)] = block;
    return moved;
}

void nursery_free(nursery *self) {
    free(self->start);
}
