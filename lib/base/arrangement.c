// Rearranging a table by exchanges, one cycle of the permutation after another.
#include "base/arrangement.h"

void orr_begin_arrangement(orr_arrangement *arrangement, const orr_slots *slots) {
    arrangement->new_slots.count = arrangement->old_slots.count = 0;
    ORR_RESIZE(&arrangement->new_slots, slots->end);
    memset(arrangement->new_slots.items, 0, slots->end * sizeof(uint32_t));
    ORR_RESERVE(&arrangement->old_slots, slots->end);
    *ORR_APPEND(&arrangement->old_slots) = 0;
}

void orr_carry_out(orr_arrangement *arrangement, orr_slots *slots, orr_exchange *exchange, void *context) {
    uint32_t *wanted = arrangement->old_slots.items, used = arrangement->old_slots.count;
    // The slots that are not in use go last, and are then cut off.
    for (uint32_t slot = 1, next = used; slot < slots->end; slot++)
        if (!arrangement->new_slots.items[slot]) wanted[next++] = slot;
    for (uint32_t first = 1; first < used; first++) {
        uint32_t at = first;
        for (uint32_t from; (from = wanted[at]) != first; at = from) {
            exchange(context, at, from);
            wanted[at] = at;
        }
        wanted[at] = at;
    }
    slots->end = used;
    slots->free.count = 0;
}

void orr_renumber_all(const orr_arrangement *arrangement, const orr_indices *slots) {
    for (uint32_t i = 0; i < slots->count; i++) orr_renumber(arrangement, &slots->items[i]);
}

void orr_arrangement_free(orr_arrangement *arrangement) {
    ORR_RELEASE_ARRAY(&arrangement->new_slots);
    ORR_RELEASE_ARRAY(&arrangement->old_slots);
}
