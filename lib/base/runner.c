// Choosing a SIMD level, setting the floating-point mode, and handing work to the host's threads.
#include "base/runner.h"

static const struct {
    const char *name;
    uint32_t lanes;
} levels[ORR_SIMD_COUNT] = {
    [ORR_SIMD_BEST] = {"best", 0}, [ORR_SIMD_SCALAR] = {"scalar", 1},  [ORR_SIMD_SSE2] = {"sse2", 4},
    [ORR_SIMD_AVX2] = {"avx2", 8}, [ORR_SIMD_AVX512] = {"avx512", 16}, [ORR_SIMD_NEON] = {"neon", 4},
};

const char *orr_simd_name(orr_simd level) {
    return (unsigned)level < ORR_SIMD_COUNT ? levels[level].name : "unknown";
}

uint32_t orr_simd_lanes(orr_simd level) {
    return levels[level].lanes;
}

bool orr_simd_available(orr_simd level) {
    switch (level) {
    case ORR_SIMD_BEST:
    case ORR_SIMD_SCALAR:
#if defined(__x86_64__)
    case ORR_SIMD_SSE2: return true;
    case ORR_SIMD_AVX2: return __builtin_cpu_supports("avx2");
    case ORR_SIMD_AVX512: return __builtin_cpu_supports("avx512f");
#else
    case ORR_SIMD_NEON: return true;
#endif
    default: return false;
    }
}

orr_simd orr_simd_best(void) {
    orr_simd best = ORR_SIMD_SCALAR;
    for (orr_simd level = best; level < ORR_SIMD_COUNT; level++)
        if (orr_simd_available(level) && levels[level].lanes > levels[best].lanes) best = level;
    return best;
}

#if defined(__x86_64__)
enum { EXACT_MODE = 0x1f80, STATUS_BITS = 0x3f };

static uint64_t read_mode(void) {
    return __builtin_ia32_stmxcsr();
}

static void write_mode(uint64_t mode) {
    __builtin_ia32_ldmxcsr((unsigned)mode);
}
#else
enum { EXACT_MODE = 0, STATUS_BITS = 0 };

static uint64_t read_mode(void) {
    uint64_t mode;
    __asm__ volatile("mrs %0, fpcr" : "=r"(mode));
    return mode;
}

static void write_mode(uint64_t mode) {
    __asm__ volatile("msr fpcr, %0" : : "r"(mode));
}
#endif

static bool is_exact(uint64_t mode) {
    return (mode & ~(uint64_t)STATUS_BITS) == EXACT_MODE;
}

// Never inlined, so that the compiler keeps the caller's loads and stores between the two.
__attribute__((noinline)) uint64_t orr_enter_float_mode(void) {
    uint64_t mode = read_mode();
    if (!is_exact(mode)) write_mode(EXACT_MODE);
    return mode;
}

__attribute__((noinline)) void orr_leave_float_mode(const uint64_t *previous) {
    if (!is_exact(*previous)) write_mode(*previous);
}

typedef struct job {
    orr_task task;
    void *context;
} job;

static void run_on_worker(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    ORR_EXACT_FLOATS;
    const job *work = context;
    work->task(work->context, begin, end, worker);
}

void orr_run(const orr_host *host, orr_task task, void *context, uint32_t count, uint32_t grain) {
    if (host->workers > 1 && count > grain)
        host->parallel_for(host->parallel_user, run_on_worker, &(job){task, context}, count, grain);
    else if (count > 0)
        task(context, 0, count, 0);
}
