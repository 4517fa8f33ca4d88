// Running kernels: at the chosen SIMD level, on the host's threads, in the right floating-point mode.
#pragma once

#include "orrery/host.h"

typedef void orr_task_kernel(void *context, uint32_t begin, uint32_t end, uint32_t worker);

// A kernel is declared once with ORR_DECLARE_KERNEL, defined under the name ORR_KERNEL(name) in a file of a
// kernels/ folder, and found with ORR_AT_LEVEL.
#define ORR_JOIN_NAME(name, level) name##_##level
#define ORR_LEVEL_NAME(name, level) ORR_JOIN_NAME(name, level)
#define ORR_KERNEL(name) ORR_LEVEL_NAME(name, ORR_LEVEL)
#define ORR_DECLARE_KERNEL(type, name)                                                                       \
    type name##_scalar, name##_sse2, name##_avx2, name##_avx512, name##_neon

#if defined(__x86_64__)
#define ORR_AT_LEVEL(level, name)                                                                            \
    ((__typeof__(&name##_scalar)[]){name##_scalar, name##_sse2, name##_avx2,                                 \
                                    name##_avx512})[(level)-ORR_SIMD_SCALAR]
#elif defined(__aarch64__)
#define ORR_AT_LEVEL(level, name) ((level) == ORR_SIMD_NEON ? name##_neon : name##_scalar)
#else
#error "Orrery runs on x86-64 and AArch64"
#endif

uint32_t orr_simd_lanes(orr_simd level);

// Does items [0, count), on the host's threads if there is more than one grain of them. The host's level
// and worker count are resolved here: neither is ever zero.
void orr_run(const orr_host *host, orr_task task, void *context, uint32_t count, uint32_t grain);

#define ORR_RUN_KERNEL(host, name, context, count, grain)                                                    \
    orr_run(host, ORR_AT_LEVEL((host)->simd, name), context, count, grain)

// Items dealt into a few equal runs, for a sort whose every run needs counts of its own.
enum { ORR_MOST_SHARES = 16 };

typedef struct orr_shares {
    uint32_t count, size, items;
} orr_shares;

static inline orr_shares orr_deal(const orr_host *host, uint32_t items, uint32_t grain) {
    uint32_t grains = items ? (items - 1) / grain + 1 : 1,
             count = grains < host->workers ? grains : host->workers;
    if (count > ORR_MOST_SHARES) count = ORR_MOST_SHARES;
    return (orr_shares){count, ((grains - 1) / count + 1) * grain, items};
}

// And the end of one is the start of the next.
static inline uint32_t orr_share_start(orr_shares shares, uint32_t share) {
    return share * shares.size < shares.items ? share * shares.size : shares.items;
}

// Takes `count` places at the end of a list that tasks share, and gives the first. Such a list ends in an
// order that depends on timing, so whatever reads it must sort it or not care.
static inline uint32_t orr_claim(uint32_t *list_count, uint32_t count) { // NOLINT(*-non-const-parameter)
    return __atomic_fetch_add(list_count, count, __ATOMIC_RELAXED);
}

// Sets round-to-nearest with denormals kept and no traps, and gives the mode that was there.
uint64_t orr_enter_float_mode(void);
void orr_leave_float_mode(const uint64_t *previous);

// Holds that mode until the enclosing block ends. Every entry point that does arithmetic starts with it.
#define ORR_EXACT_FLOATS                                                                                     \
    __attribute__((cleanup(orr_leave_float_mode), unused)) const uint64_t callers_float_mode =               \
        orr_enter_float_mode()
