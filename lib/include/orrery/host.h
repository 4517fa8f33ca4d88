// What the program lends to a world: a SIMD level, threads and a clock. None of them changes a result.
#pragma once

#include "orrery/common.h"

typedef enum orr_simd {
    ORR_SIMD_BEST, // the widest that this CPU has
    ORR_SIMD_SCALAR,
    ORR_SIMD_SSE2,
    ORR_SIMD_AVX2,
    ORR_SIMD_AVX512,
    ORR_SIMD_NEON,
    ORR_SIMD_COUNT,
} orr_simd;

ORR_API orr_simd orr_simd_best(void);
ORR_API bool orr_simd_available(orr_simd level);
ORR_API const char *orr_simd_name(orr_simd level);

#define ORR_MAX_WORKERS 256

// Does items [begin, end). `worker` is below the worker count, and no two calls at once share it.
typedef void (*orr_task)(void *context, uint32_t begin, uint32_t end, uint32_t worker);

// Calls `task` on ranges that cover [0, count) once, on any threads, and returns when all are done.
// Each range must start at a multiple of `grain`. A large tick calls this a few hundred times.
typedef void (*orr_parallel_for)(void *user, orr_task task, void *context, uint32_t count, uint32_t grain);

typedef enum orr_phase {
    ORR_PHASE_COMMANDS,
    ORR_PHASE_TASKS,
    ORR_PHASE_STEERING,
    ORR_PHASE_LOCOMOTION,
    ORR_PHASE_BROAD,
    ORR_PHASE_CONTACTS,
    ORR_PHASE_SOLVER,
    ORR_PHASE_EVENTS,
    ORR_PHASE_INTEGRATION,
    ORR_PHASE_SLEEP,
    ORR_PHASE_HASH,
    ORR_PHASE_COUNT,
} orr_phase;

ORR_API const char *orr_phase_name(orr_phase phase);

// All zero is one thread at the widest SIMD level.
typedef struct orr_host {
    orr_simd simd;
    orr_parallel_for parallel_for; // or NULL
    void *parallel_user;
    uint32_t workers;
    void (*phase_done)(void *user, orr_phase phase); // or NULL; called on the thread that steps
    void *phase_user;
} orr_host;
