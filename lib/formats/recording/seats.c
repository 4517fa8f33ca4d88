// The seats of a match.
#include "formats/recording/seats.h"

#include "base/hash.h"

static uint32_t hash_of(const char *player) {
    return (uint32_t)orr_hash_bytes(player, strlen(player), 0);
}

static const char *own_copy(const char *text) {
    size_t size = strlen(text) + 1;
    return memcpy(orr_alloc(size), text, size);
}

static void free_names(const orr_seat *seat) {
    orr_free((void *)seat->player);
    orr_free((void *)seat->team);
}

// The index counts slots from 1.
static uint32_t slot_of(const orr_seats *seats, const orr_seat *seat) {
    return (uint32_t)(seat - seats->list.items) + 1;
}

orr_seat *orr_seats_find(const orr_seats *seats, const char *player) {
    uint32_t hash = hash_of(player);
    for (uint32_t probes = 0, slot; (slot = orr_index_next(&seats->by_player, hash, &probes));)
        if (strcmp(seats->list.items[slot - 1].player, player) == 0) return &seats->list.items[slot - 1];
    return NULL;
}

static void forget(orr_seats *seats, orr_seat *seat) {
    const orr_seat *last = &seats->list.items[--seats->list.count];
    orr_index_remove(&seats->by_player, hash_of(seat->player), slot_of(seats, seat));
    free_names(seat);
    if (seat == last) return;
    orr_index_remove(&seats->by_player, hash_of(last->player), slot_of(seats, last));
    *seat = *last;
    orr_index_add(&seats->by_player, hash_of(seat->player), slot_of(seats, seat));
}

void orr_seats_change(orr_seats *seats, const orr_seat *change) {
    orr_seat *seat = orr_seats_find(seats, change->player);
    if (change->freed) {
        if (seat) forget(seats, seat);
        return;
    }
    if (!seat) {
        if (seats->list.count == ORR_MAX_SEATS) return;
        seat = ORR_APPEND(&seats->list);
        *seat = (orr_seat){.player = own_copy(change->player)};
        orr_index_add(&seats->by_player, hash_of(seat->player), slot_of(seats, seat));
    }
    orr_free((void *)seat->team);
    seat->team = change->team ? own_copy(change->team) : NULL;
    seat->seq = ORR_MAX(seat->seq, change->seq);
    seat->left = change->left;
}

void orr_seats_hear(orr_seats *seats, orr_origin origin) {
    orr_seat *seat = origin.author ? orr_seats_find(seats, origin.author) : NULL;
    if (seat) seat->seq = ORR_MAX(seat->seq, origin.seq);
}

void orr_seats_free(orr_seats *seats) {
    for (uint32_t i = 0; i < seats->list.count; i++) free_names(&seats->list.items[i]);
    orr_free(seats->list.items);
    orr_index_free(&seats->by_player);
    *seats = (orr_seats){0};
}
