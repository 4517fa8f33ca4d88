// The threads that a world simulates on.
#pragma once

#include "orrery/host.h"
#include "server/command_line.h"

typedef struct host_options {
    uint32_t threads;
    orr_simd simd;
} host_options;

extern const flag host_flags[];
// Fails if the CPU lacks the level.
bool check_host_options(const host_options *given, orr_error *error);

typedef struct pool pool;

// The caller counts as one of the `workers`. 0 is one for each CPU that the process may use, up to 16.
pool *pool_create(uint32_t workers, orr_error *error);
// The same for what the flags ask, once they have been checked.
pool *pool_open(const host_options *given, orr_error *error);
// NULL is allowed.
void pool_destroy(pool *self);

// A host whose parallel_for runs on the pool, for one thread at a time to call.
orr_host pool_host(pool *self, orr_simd simd);
