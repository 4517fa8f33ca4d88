// A hash index with linear probing and no tombstones.
#include "base/index.h"

enum { FIRST_SIZE = 64 };

static void place(orr_index *index, orr_index_entry entry) {
    uint32_t mask = index->entries.count - 1, at = entry.hash & mask;
    while (index->entries.items[at].slot) at = (at + 1) & mask;
    index->entries.items[at] = entry;
}

static void grow(orr_index *index) {
    orr_index old = *index;
    uint32_t size = ORR_MAX(2 * old.entries.count, (uint32_t)FIRST_SIZE);
    index->entries.items = orr_alloc(size * sizeof(orr_index_entry));
    index->entries.count = index->entries.capacity = size;
    for (uint32_t i = 0; i < old.entries.count; i++)
        if (old.entries.items[i].slot) place(index, old.entries.items[i]);
    orr_index_free(&old);
}

void orr_index_add(orr_index *index, uint32_t hash, uint32_t slot) {
    if (2 * ++index->used > index->entries.count) grow(index);
    place(index, (orr_index_entry){hash, slot});
}

void orr_index_remove(orr_index *index, uint32_t hash, uint32_t slot) {
    orr_index_entry *entries = index->entries.items;
    uint32_t mask = index->entries.count - 1, hole = hash & mask;
    while (entries[hole].slot != slot) hole = (hole + 1) & mask;
    // Pull back each later entry that the hole would cut off from where its search starts.
    for (uint32_t at = (hole + 1) & mask; entries[at].slot; at = (at + 1) & mask) {
        if (((at - entries[at].hash) & mask) < ((at - hole) & mask)) continue;
        entries[hole] = entries[at];
        hole = at;
    }
    entries[hole].slot = 0;
    index->used--;
}

void orr_index_clear(orr_index *index) {
    if (index->used) memset(index->entries.items, 0, index->entries.count * sizeof(orr_index_entry));
    index->used = 0;
}

void orr_index_copy(orr_index *to, const orr_index *from) {
    ORR_ASSIGN(&to->entries, &from->entries);
    to->used = from->used;
}

void orr_index_free(orr_index *index) {
    ORR_RELEASE_ARRAY(&index->entries);
    index->used = 0;
}
