// Wide floats: one number for each SIMD lane. A kernel is written once over these and compiled for every
// level, with ORR_LANES set by the build; elsewhere there is one lane and `wide` is a plain float.
//
// Only operations that IEEE 754 fixes to the bit are here, and none of them looks across lanes to make a
// number, so a lane's result is the same at every width. Use + - * / and comparisons as they are.
#pragma once

#include "base/memory.h"

#include <float.h>

#ifndef ORR_LANES
#define ORR_LANES 1
#define ORR_LEVEL scalar
#endif

// A kernel over data that comes in eights sets this first.
#if defined(ORR_AT_MOST_8_LANES) && ORR_LANES > 8
#undef ORR_LANES
#define ORR_LANES 8
#endif

#if ORR_LANES == 16
#include <immintrin.h>
#define W_X86(operation) _mm512_##operation##_ps
#elif ORR_LANES == 8
#include <immintrin.h>
#define W_X86(operation) _mm256_##operation##_ps
#elif ORR_LANES == 4 && defined(__x86_64__)
#include <emmintrin.h>
#define W_X86(operation) _mm_##operation##_ps
#elif ORR_LANES == 4
#include <arm_neon.h>
#endif

// With a sanitizer's checks in every copy, forcing these takes minutes to compile. No result depends on it.
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__) || !defined(__OPTIMIZE__)
#define W_INLINE static inline
#define W_UNROLL
#else
#define W_INLINE static inline __attribute__((always_inline))
#define W_UNROLL _Pragma("GCC unroll 16")
#endif

#define ORR_EACH_LANE(lane)                                                                                  \
    W_UNROLL for (uint32_t lane = 0; lane < ORR_LANES; lane++) // NOLINT(*-parentheses)
// Visits the set bits of a word, lowest first.
#define ORR_EACH_BIT(bit, word)                                                                              \
    for (uint32_t bit##_left = (word), (bit) = 0;                                                            \
         bit##_left && ((bit) = (uint32_t)__builtin_ctz(bit##_left), true); bit##_left &= bit##_left - 1)

// A mask is what a comparison gives. Combine masks with & and |, and use them through the functions below.
#if ORR_LANES == 1
typedef float wide;
typedef int32_t wmask;
#else
typedef float wide __attribute__((vector_size(4 * ORR_LANES)));
typedef int32_t wmask __attribute__((vector_size(4 * ORR_LANES)));
#endif

W_INLINE wide w_load(const float *lanes) {
    wide value;
    memcpy(&value, lanes, sizeof value);
    return value;
}

W_INLINE void w_store(float *lanes, wide value) {
    memcpy(lanes, &value, sizeof value);
}

W_INLINE float w_lane(wide value, uint32_t lane) {
#if ORR_LANES == 1
    (void)lane;
    return value;
#else
    return value[lane];
#endif
}

W_INLINE wmask w_as_bits(wide value) {
    wmask bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

W_INLINE wide w_from_bits(wmask bits) {
    wide value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

// A `wmask` also holds whole numbers. This one rounds towards zero; clamp first, since CPUs differ past 2^31.
W_INLINE wmask w_truncate(wide value) {
#if ORR_LANES == 1
    return (wmask)value;
#else
    return __builtin_convertvector(value, wmask);
#endif
}

W_INLINE wmask w_load_whole(const uint32_t lanes[ORR_LANES]) {
    wmask value;
    memcpy(&value, lanes, sizeof value);
    return value;
}

W_INLINE uint32_t w_whole_lane(wmask value, uint32_t lane) {
#if ORR_LANES == 1
    (void)lane;
    return (uint32_t)value;
#else
    return (uint32_t)value[lane];
#endif
}

W_INLINE wide w_all(float value) {
    return value - (wide){0}; // subtracting keeps the sign of a zero, which adding would not
}

W_INLINE wmask w_not(wmask mask) {
    return mask == 0;
}

// Bit i is lane i.
W_INLINE uint32_t w_bits(wmask mask) {
#if ORR_LANES == 1
    return (uint32_t)mask;
#elif ORR_LANES == 16
    return _mm512_test_epi32_mask((__m512i)mask, (__m512i)mask);
#elif defined(W_X86)
    return (uint32_t)W_X86(movemask)((wide)mask);
#else
    return vaddvq_u32((uint32x4_t)(mask & (wmask){1, 2, 4, 8}));
#endif
}

// The reverse of w_bits.
W_INLINE wmask w_lanes_in(uint32_t bits) {
    uint32_t lanes[ORR_LANES];
    ORR_EACH_LANE(lane) lanes[lane] = 1U << lane;
    return (w_load_whole(lanes) & (int32_t)bits) != 0;
}

W_INLINE bool w_any(wmask mask) {
    return w_bits(mask) != 0;
}

W_INLINE wide w_select(wmask mask, wide yes, wide no) {
#if ORR_LANES == 1
    return mask ? yes : no;
#elif ORR_LANES == 8
    return _mm256_blendv_ps(no, yes, (wide)mask);
#else
    return (wide)(((wmask)yes & mask) | ((wmask)no & ~mask));
#endif
}

// The value where the mask is set, and zero elsewhere.
W_INLINE wide w_keep(wmask mask, wide value) {
#if ORR_LANES == 1
    return mask ? value : 0;
#else
    return (wide)((wmask)value & mask);
#endif
}

// x86's instructions are exactly these selects. NEON's treat zeros and NaN differently, so are not used.
W_INLINE wide w_min(wide a, wide b) {
#ifdef W_X86
    return W_X86(min)(a, b);
#else
    return w_select(a < b, a, b);
#endif
}

W_INLINE wide w_max(wide a, wide b) {
#ifdef W_X86
    return W_X86(max)(a, b);
#else
    return w_select(a > b, a, b);
#endif
}

W_INLINE wide w_sqrt(wide value) {
#if ORR_LANES == 1
    return __builtin_sqrtf(value);
#elif defined(W_X86)
    return W_X86(sqrt)(value);
#else
    return (wide)vsqrtq_f32((float32x4_t)value);
#endif
}

W_INLINE wide w_abs(wide value) {
#if ORR_LANES == 1
    return __builtin_fabsf(value);
#else
    return (wide)((wmask)value & INT32_MAX);
#endif
}

W_INLINE wide w_clamp(wide value, wide low, wide high) {
    return w_min(w_max(value, low), high);
}

W_INLINE wide w_positive(wide value) {
    return w_max(value, w_all(0));
}

// 1 or -1; both zeros give 1.
W_INLINE wide w_sign(wide value) {
    return w_select(value < 0.0F, w_all(-1), w_all(1));
}

// 1 / value, or 0 where the value is too small to divide by. The value is never negative.
W_INLINE wide w_inverse(wide value) {
    return w_keep(value > 1e-30F, 1.0F / w_max(value, w_all(1e-30F)));
}

// To the nearest whole number, for magnitudes below 2^22.
W_INLINE wide w_round(wide value) {
    const float shift = 12582912.0F; // 1.5 * 2^23: the sum has no bits left for a fraction
    return (value + shift) - shift;
}
