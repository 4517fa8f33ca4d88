// The flags of everything that simulates.
#include "base/error.h"
#include "server/pool.h"

const flag host_flags[] = {
    {{ORR_FIELD("--threads", orr_whole, host_options, threads), ORR_RANGE(1, ORR_MAX_WORKERS)},
     "N",
     "threads to simulate on (one for each CPU, up to 16)"},
    {{ORR_FIELD("--simd", orr_word, host_options, simd),
      .words = ORR_WORDS([ORR_SIMD_BEST] = "best", [ORR_SIMD_SCALAR] = "scalar", [ORR_SIMD_SSE2] = "sse2",
                         [ORR_SIMD_AVX2] = "avx2", [ORR_SIMD_AVX512] = "avx512", [ORR_SIMD_NEON] = "neon")},
     "LEVEL",
     "scalar, sse2, avx2, avx512 or neon (the widest that the CPU has)"},
    {0}};

bool check_host_options(const host_options *given, orr_error *error) {
    return orr_simd_available(given->simd) ||
           orr_fail(error, ORR_UNSUPPORTED,
                    "orrery: \"--simd\" is \"%s\", which this CPU does not have; its widest is \"%s\"",
                    orr_simd_name(given->simd), orr_simd_name(orr_simd_best()));
}

pool *pool_open(const host_options *given, orr_error *error) {
    return check_host_options(given, error) ? pool_create(given->threads, error) : NULL;
}
