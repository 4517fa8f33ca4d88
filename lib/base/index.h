// A hash index from keys to slots. It holds only each key's hash: the caller compares the keys themselves.
#pragma once

#include "base/memory.h"

typedef struct orr_index_entry {
    uint32_t hash, slot; // slot 0 marks an empty entry
} orr_index_entry;

// Starts as {0}.
typedef struct orr_index {
    ORR_ARRAY(orr_index_entry) entries; // none, or a power of two that is at most half full
    uint32_t used;
} orr_index;

void orr_index_add(orr_index *index, uint32_t hash, uint32_t slot);
void orr_index_remove(orr_index *index, uint32_t hash, uint32_t slot);
void orr_index_clear(orr_index *index);
void orr_index_copy(orr_index *to, const orr_index *from);
void orr_index_free(orr_index *index);

// Each call gives the next slot filed under this hash, or 0 at the end. `probes` starts at 0.
static inline uint32_t orr_index_next(const orr_index *index, uint32_t hash, uint32_t *probes) {
    if (!index->used) return 0;
    for (;;) {
        orr_index_entry entry = index->entries.items[(hash + (*probes)++) & (index->entries.count - 1)];
        if (!entry.slot || entry.hash == hash) return entry.slot;
    }
}

static inline void orr_index_prefetch(const orr_index *index, uint32_t hash) {
    if (index->used) __builtin_prefetch(&index->entries.items[hash & (index->entries.count - 1)]);
}
