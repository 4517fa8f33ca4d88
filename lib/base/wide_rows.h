// Moving data between memory and lanes.
//
// State is stored in rows of four floats, one row or a few for each object. A kernel gathers one row from
// each lane's object and transposes them, which costs far less than gathering float by float.
#pragma once

#include "base/wide_math.h"

typedef float orr_row __attribute__((vector_size(16)));
typedef orr_row orr_loose_row __attribute__((aligned(4), may_alias));

typedef int32_t orr_row_mask __attribute__((vector_size(16)));

// The row with only the mask's bits.
W_INLINE orr_row orr_row_keep(orr_row row, orr_row_mask mask) {
    return (orr_row)((orr_row_mask)row & mask);
}

// The vector that a row of memory starts with, and then a zero.
W_INLINE orr_row orr_row_of(const void *vector) {
    return orr_row_keep(*(const orr_loose_row *)vector, (orr_row_mask){-1, -1, -1, 0});
}

// A place in the world. The fourth number is zero, and lets a point move as one vector.
typedef struct orr_point {
    double x, y, z, zero;
} orr_point;

typedef double orr_point_row __attribute__((vector_size(32), aligned(8), may_alias));

// Subtracts in double precision, so that the result is as good far from the origin as near it.
W_INLINE orr_row orr_row_between(const orr_point *from, const orr_point *to) {
    return __builtin_convertvector(*(const orr_point_row *)to - *(const orr_point_row *)from, orr_row);
}

W_INLINE void orr_point_shift(orr_point *to, const orr_point *from, orr_row by) {
    *(orr_point_row *)to = *(const orr_point_row *)from + __builtin_convertvector(by, orr_point_row);
}

#if ORR_LANES == 1

W_INLINE wide4 w_from_rows(const orr_row rows[1]) {
    return (wide4){{rows[0][0], rows[0][1], rows[0][2]}, rows[0][3]};
}

W_INLINE void w_to_rows(wide4 value, orr_row rows[1]) {
    rows[0] = (orr_row){value.v.x, value.v.y, value.v.z, value.w};
}

#else

// Transposes each group of four lanes on its own, as the unpack instructions do.
W_INLINE wide4 w_transpose(wide a, wide b, wide c, wide d) {
#ifdef W_X86
    wide ab_low = W_X86(unpacklo)(a, b), ab_high = W_X86(unpackhi)(a, b);
    wide cd_low = W_X86(unpacklo)(c, d), cd_high = W_X86(unpackhi)(c, d);
    return (wide4){{W_X86(shuffle)(ab_low, cd_low, 0x44), W_X86(shuffle)(ab_low, cd_low, 0xee),
                    W_X86(shuffle)(ab_high, cd_high, 0x44)},
                   W_X86(shuffle)(ab_high, cd_high, 0xee)};
#else
    wide ac_low = vzip1q_f32(a, c), ac_high = vzip2q_f32(a, c);
    wide bd_low = vzip1q_f32(b, d), bd_high = vzip2q_f32(b, d);
    return (wide4){{vzip1q_f32(ac_low, bd_low), vzip2q_f32(ac_low, bd_low), vzip1q_f32(ac_high, bd_high)},
                   vzip2q_f32(ac_high, bd_high)};
#endif
}

// Every fourth row, side by side.
W_INLINE wide w_join(const orr_row *rows) {
#if ORR_LANES == 16
    wide low = _mm512_insertf32x4(_mm512_castps128_ps512(rows[0]), rows[4], 1);
    return _mm512_insertf32x4(_mm512_insertf32x4(low, rows[8], 2), rows[12], 3);
#elif ORR_LANES == 8
    return _mm256_insertf128_ps(_mm256_castps128_ps256(rows[0]), rows[4], 1);
#else
    return rows[0];
#endif
}

W_INLINE void w_split(wide value, orr_row *rows) {
#if ORR_LANES == 16
    rows[0] = _mm512_castps512_ps128(value);
    rows[4] = _mm512_extractf32x4_ps(value, 1);
    rows[8] = _mm512_extractf32x4_ps(value, 2);
    rows[12] = _mm512_extractf32x4_ps(value, 3);
#elif ORR_LANES == 8
    rows[0] = _mm256_castps256_ps128(value);
    rows[4] = _mm256_extractf128_ps(value, 1);
#else
    rows[0] = value;
#endif
}

W_INLINE wide4 w_from_rows(const orr_row rows[ORR_LANES]) {
    return w_transpose(w_join(rows), w_join(rows + 1), w_join(rows + 2), w_join(rows + 3));
}

W_INLINE void w_to_rows(wide4 value, orr_row rows[ORR_LANES]) {
    wide4 turned = w_transpose(value.v.x, value.v.y, value.v.z, value.w);
    w_split(turned.v.x, rows);
    w_split(turned.v.y, rows + 1);
    w_split(turned.v.z, rows + 2);
    w_split(turned.w, rows + 3);
}

#endif

W_INLINE wide4 w_gather_rows(const void *first, size_t stride, const uint32_t indices[ORR_LANES]) {
    orr_row rows[ORR_LANES];
    ORR_EACH_LANE(lane) rows[lane] = *(const orr_loose_row *)((const char *)first + indices[lane] * stride);
    return w_from_rows(rows);
}

W_INLINE void w_scatter_rows(void *first, size_t stride, const uint32_t indices[ORR_LANES], wide4 value) {
    orr_row rows[ORR_LANES];
    w_to_rows(value, rows);
    ORR_EACH_LANE(lane) *(orr_loose_row *)((char *)first + indices[lane] * stride) = rows[lane];
}

// The row that starts at `member` in each lane's element of `array`.
#define W_GATHER(array, member, indices) w_gather_rows(&(array)->member, sizeof *(array), indices)
#define W_SCATTER(array, member, indices, ...)                                                               \
    w_scatter_rows(&(array)->member, sizeof *(array), indices, __VA_ARGS__)

// The next batch of a list, or of plain counting if the list is NULL. A short batch repeats its last item:
// those lanes then store the same bits to the same place, so kernels need no mask for them.
W_INLINE void w_next_batch(const uint32_t *list, uint32_t at, uint32_t end, uint32_t indices[ORR_LANES]) {
    if (list && end - at >= ORR_LANES) {
        memmove(indices, &list[at], ORR_LANES * sizeof *list);
        return;
    }
    ORR_EACH_LANE(lane) {
        uint32_t place = ORR_MIN(at + lane, end - 1);
        indices[lane] = list ? list[place] : place;
    }
}

// A bit for each lane of that batch that is no repeat.
W_INLINE uint32_t w_batch_bits(uint32_t at, uint32_t end) {
    return (1U << ORR_MIN(end - at, (uint32_t)ORR_LANES)) - 1;
}
