// The definitions that the held snapshots use, each read once.
#pragma once

#include "base/index.h"
#include "proto/c/orrery/client.h"
#include "proto/packed/block.h"

// Starts as {0}.
typedef struct orr_definitions {
    ORR_ARRAY(struct orr_held_definition *) slots; // with NULL for a free one
    orr_indices free_slots;
    orr_index by_serial;
    orr_arena scratch;
} orr_definitions;

// Reads it if it is new, and keeps it for as long as this snapshot, by its number. NULL if it is malformed.
const orr_definition *orr_definitions_use(orr_definitions *all, const orr_def *def, uint64_t snapshot,
                                          orr_error *error);
// Drops those that only earlier snapshots used.
void orr_definitions_forget_before(orr_definitions *all, uint64_t snapshot);
void orr_definitions_free(orr_definitions *all);
