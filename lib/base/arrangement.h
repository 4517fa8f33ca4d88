// Putting a table's objects in a new order, in place and with no gaps between them.
//
// Begin, name every slot that is in use in the order wanted, and carry it out. Then renumber whatever names
// those slots.
#pragma once

#include "base/table.h"

// Starts as {0}, and may be used again.
typedef struct orr_arrangement {
    orr_indices new_slots; // by old slot; 0 for one that was not in use
    orr_indices old_slots; // by new slot, until it is carried out
} orr_arrangement;

void orr_begin_arrangement(orr_arrangement *arrangement, const orr_slots *slots);

// Passes over slot 0, and one that has been named already.
static inline void orr_arrange_next(orr_arrangement *arrangement, uint32_t slot) {
    if (!slot || arrangement->new_slots.items[slot]) return;
    arrangement->new_slots.items[slot] = arrangement->old_slots.count;
    arrangement->old_slots.items[arrangement->old_slots.count++] = slot;
}

// Exchanges the objects in two slots, in the table and in any that follow it.
typedef void orr_exchange(void *context, uint32_t a, uint32_t b);

void orr_carry_out(orr_arrangement *arrangement, orr_slots *slots, orr_exchange *exchange, void *context);

static inline void orr_renumber(const orr_arrangement *arrangement, uint32_t *slot) {
    *slot = arrangement->new_slots.items[*slot];
}

void orr_renumber_all(const orr_arrangement *arrangement, const orr_indices *slots);
void orr_arrangement_free(orr_arrangement *arrangement);
