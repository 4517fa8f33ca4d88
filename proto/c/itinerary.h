// The addresses that a client may dial: those that it was given, and the nodes that a cluster has told it of.
#pragma once

#include "base/memory.h"
#include "schema/value.h"

#define ORR_DEFAULT_HOST "127.0.0.1"
#define ORR_DEFAULT_PORT "7700"

typedef struct orr_address {
    char text[288], host[272], port[8];
} orr_address;

// Starts as {0}.
typedef struct orr_itinerary {
    ORR_ARRAY(orr_address) known; // those that were given come first
    uint32_t given, next;
    orr_address current;
    orr_address shunned; // it was sent there, and could not get in
} orr_itinerary;

// Takes addresses with commas between. Free it whether or not this succeeds.
bool orr_itinerary_open(orr_itinerary *self, const char *list, orr_error *error);
void orr_itinerary_free(orr_itinerary *self);

// Takes in a welcome. True if that names a better address, which is then the current one.
bool orr_itinerary_learn(orr_itinerary *self, const orr_value *welcome);
// The current one has failed.
void orr_itinerary_move_on(orr_itinerary *self);
