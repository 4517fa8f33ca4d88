// Included first in every file of one build, this makes AVX-512 available wherever AVX2 is: SIMDe stands in
// for its intrinsics, so the logic of the 16-lane kernels runs on a CPU that lacks the instructions.
#pragma once

#define __builtin_cpu_supports(feature) __builtin_cpu_supports("avx2")

#if ORR_LANES == 16
#include <immintrin.h>

#define SIMDE_ENABLE_NATIVE_ALIASES
#include <simde/x86/avx512.h>
#endif
