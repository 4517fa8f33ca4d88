// Tables: objects stored as one array for each field.
#include "base/table.h"

enum { FIRST_CAPACITY = 16 };

// The column pointers follow the slots. They have many types, so they are read and written as bytes.
static uint8_t *column(const void *table, size_t index) {
    uint8_t *pointer;
    memcpy(&pointer, (const uint8_t *)table + sizeof(orr_slots) + index * sizeof pointer, sizeof pointer);
    return pointer;
}

static void reserve(void *table, const size_t *columns, uint32_t wanted) {
    orr_slots *slots = table;
    if (wanted <= slots->capacity) return;
    slots->capacity = ORR_MAX(2 * wanted, (uint32_t)FIRST_CAPACITY);
    ORR_RESERVE(&slots->free, slots->capacity);
    for (size_t i = 0; columns[i]; i++) {
        void *moved = orr_resize(column(table, i), slots->end * columns[i], slots->capacity * columns[i]);
        memcpy((uint8_t *)table + sizeof(orr_slots) + i * sizeof moved, &moved, sizeof moved);
    }
}

void orr_table_follow(void *table, const size_t *columns, uint32_t slot) {
    orr_slots *slots = table;
    reserve(table, columns, slot + 1);
    uint32_t first = ORR_MIN(slot, slots->end);
    for (size_t i = 0; columns[i]; i++)
        memset(column(table, i) + first * columns[i], 0, (slot + 1 - first) * columns[i]);
    slots->end = ORR_MAX(slots->end, slot + 1);
}

void orr_table_init(void *table, const size_t *columns) {
    orr_table_follow(table, columns, 0);
}

uint32_t orr_table_add(void *table, const size_t *columns) {
    orr_slots *slots = table;
    uint32_t slot = slots->free.count ? slots->free.items[--slots->free.count] : slots->end;
    orr_table_follow(table, columns, slot);
    return slot;
}

void orr_table_remove(void *table, uint32_t slot) {
    orr_slots *slots = table;
    slots->free.items[slots->free.count++] = slot;
}

void orr_table_copy(void *to, const void *from, const size_t *columns) {
    orr_slots *slots = to;
    const orr_slots *source = from;
    reserve(to, columns, source->end);
    slots->end = source->end;
    ORR_ASSIGN(&slots->free, &source->free);
    for (size_t i = 0; columns[i]; i++) memcpy(column(to, i), column(from, i), source->end * columns[i]);
}

void orr_table_free(void *table, const size_t *columns) {
    for (size_t i = 0; columns[i]; i++) orr_free(column(table, i));
    ORR_RELEASE_ARRAY(&((orr_slots *)table)->free);
}
