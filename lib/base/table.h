// Tables: objects stored as one array for each field, with slots that are reused.
//
// A table's columns are listed once, as `#define THING_COLUMNS(X) X(type, name) ...`, and that list makes
// both the struct and the sizes that the functions here work from. Slot 0 is all zeros and never handed out,
// so 0 means "none" and a spare SIMD lane has something harmless to read.
#pragma once

#include "base/memory.h"

typedef struct orr_slots {
    uint32_t end; // no slot from here on is in use
    uint32_t capacity;
    orr_indices free;
} orr_slots;

#define ORR_COLUMN_FIELD(type, name) type *name; // NOLINT(*-parentheses)
#define ORR_COLUMN_SIZE(type, name) sizeof(type),

#define ORR_TABLE(COLUMNS)                                                                                   \
    struct {                                                                                                 \
        orr_slots slots;                                                                                     \
        COLUMNS(ORR_COLUMN_FIELD)                                                                            \
    }

// The `columns` argument of the functions below.
#define ORR_COLUMNS(COLUMNS) ((const size_t[]){COLUMNS(ORR_COLUMN_SIZE) 0})

// `table` is the start of an ORR_TABLE. A new slot is zeroed in every column; adding may move the columns.
void orr_table_init(void *table, const size_t *columns);
uint32_t orr_table_add(void *table, const size_t *columns);
// Makes sure of a slot that another table chose, for a table that only adds columns to that one.
void orr_table_follow(void *table, const size_t *columns, uint32_t slot);
void orr_table_remove(void *table, uint32_t slot);
void orr_table_copy(void *to, const void *from, const size_t *columns);
void orr_table_free(void *table, const size_t *columns);

// Exchanges two slots' objects.
#define ORR_EXCHANGE_FIELD(type, name)                                                                       \
    {                                                                                                        \
        type held = exchanged->name[one];                                                                    \
        exchanged->name[one] = exchanged->name[other];                                                       \
        exchanged->name[other] = held;                                                                       \
    }
#define ORR_EXCHANGE_ROWS(table, COLUMNS, a, b)                                                              \
    do {                                                                                                     \
        __auto_type exchanged = (table);                                                                     \
        uint32_t one = (a), other = (b);                                                                     \
        COLUMNS(ORR_EXCHANGE_FIELD)                                                                          \
    } while (0)

static inline uint32_t orr_slots_used(const orr_slots *slots) {
    return slots->end - 1 - slots->free.count;
}
