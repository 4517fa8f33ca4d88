// The seats of a match, as the changes and the commands that were recorded leave them.
#pragma once

#include "base/index.h"
#include "formats/recording/entries.h"

enum { ORR_MAX_SEATS = 65536 };

// Starts as {0}. It owns its names.
typedef struct orr_seats {
    ORR_ARRAY(orr_seat) list;
    orr_index by_player;
} orr_seats;

// Or NULL.
orr_seat *orr_seats_find(const orr_seats *seats, const char *player);
// A new seat beyond ORR_MAX_SEATS is ignored.
void orr_seats_change(orr_seats *seats, const orr_seat *change);
// Raises the author's `seq`, if it has a seat.
void orr_seats_hear(orr_seats *seats, orr_origin origin);
// Leaves it empty, and fit for use.
void orr_seats_free(orr_seats *seats);
