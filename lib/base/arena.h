// Memory that is handed out piece by piece and taken back all at once.
#pragma once

#include "orrery/common.h"

// Starts as {0}. What it hands out never moves.
typedef struct orr_arena {
    struct orr_arena_block *newest;
} orr_arena;

// Zeroed, and aligned for any scalar.
void *orr_arena_alloc(orr_arena *arena, size_t size) __attribute__((returns_nonnull));
void *orr_arena_copy(orr_arena *arena, const void *data, size_t size) __attribute__((returns_nonnull));
// NULL gives NULL.
const char *orr_arena_string(orr_arena *arena, const char *text);

// Takes everything back and keeps the largest block, so a steady workload stops allocating.
void orr_arena_reset(orr_arena *arena);
void orr_arena_free(orr_arena *arena);
