// The arithmetic of a step, which the encoder and the decoder must do alike to the last bit.
#pragma once

#include "proto/packed/block.h"

typedef enum orr_mode { ORR_COAST, ORR_BEND, ORR_AIM, ORR_STOP } orr_mode;

// Of a row's move or of its turn. All zero coasts.
typedef struct orr_correction {
    orr_mode mode;
    int32_t offset[3];   // `r`, in steps
    int32_t new_rate[3]; // `s`: what aiming adds to the rate
    bool falls;          // `f`
} orr_correction;

// What a delta says of all its rows.
typedef struct orr_stride {
    uint32_t old_span, span;
    int32_t fall[3];
} orr_stride;

static inline int32_t orr_wrap(int64_t value) {
    return (int32_t)(uint32_t)value;
}

static inline bool orr_is_zero(const int32_t vector[3]) {
    return !(vector[0] | vector[1] | vector[2]);
}

static inline bool orr_row_is_still(const orr_packed_row *row) {
    return orr_is_zero(row->velocity) && orr_is_zero(row->spin) && !row->falling;
}

static inline void orr_predict(orr_packed_row *row, const orr_stride *stride) {
    for (int axis = 0; axis < 3 && stride->span != stride->old_span; axis++) {
        row->velocity[axis] = orr_wrap((int64_t)row->velocity[axis] * stride->span / stride->old_span);
        row->spin[axis] = orr_wrap((int64_t)row->spin[axis] * stride->span / stride->old_span);
    }
    for (int axis = 0; axis < 3 && row->falling; axis++)
        row->velocity[axis] = orr_wrap((int64_t)row->velocity[axis] + stride->fall[axis]);
}

// Gives this step's travel, and leaves in `rate` what the next one starts from.
static inline void orr_correct(int32_t rate[3], const orr_correction *how, int32_t step, int32_t travel[3]) {
    for (int axis = 0; axis < 3; axis++) {
        if (how->mode == ORR_STOP) rate[axis] = 0;
        travel[axis] = orr_wrap(rate[axis] + (int64_t)how->offset[axis] * step);
        if (how->mode == ORR_BEND) rate[axis] = travel[axis];
        if (how->mode == ORR_AIM) rate[axis] = orr_wrap((int64_t)rate[axis] + how->new_rate[axis]);
    }
}

static inline void orr_move_row(orr_packed_row *row, const orr_correction *how, int32_t step) {
    int32_t move[3];
    orr_correct(row->velocity, how, step, move);
    if (how->mode != ORR_COAST) row->falling = how->falls;
    for (int axis = 0; axis < 3; axis++)
        row->position[axis] = orr_wrap((int64_t)row->position[axis] + move[axis]);
}

static inline double orr_wrap18(int32_t value) {
    return (int32_t)(((uint32_t)value + 0x20000U) & 0x3ffffU) - 0x20000;
}

// floor(dividend / divisor + 1/2), without a call to the C library.
static inline int32_t orr_round_quotient(double dividend, double divisor) {
    double quotient = dividend / divisor;
    int32_t whole = (int32_t)(quotient + 0.5);
    return whole - (whole > quotient + 0.5);
}

// Every product and sum is a whole number below 2^53, so doubles hold it exactly, fused or not.
static inline void orr_turn_row(orr_packed_row *row, const orr_correction *how, int32_t step) {
    int32_t turn[3], *q = row->rotation;
    orr_correct(row->spin, how, step, turn);
    double a = orr_wrap18(turn[0]), b = orr_wrap18(turn[1]), c = orr_wrap18(turn[2]);
    double m = a * a + b * b + c * c, x = q[0], y = q[1], z = q[2], w = q[3];
    if (m == 0) return;
    double e = 0x1p32 - m, d = 0x1p31 + m + 2 * (x * x + y * y + z * z + w * w);
    q[0] = orr_round_quotient(e * x + 0x1p17 * (a * w + b * z - c * y), d);
    q[1] = orr_round_quotient(e * y + 0x1p17 * (b * w + c * x - a * z), d);
    q[2] = orr_round_quotient(e * z + 0x1p17 * (c * w + a * y - b * x), d);
    q[3] = orr_round_quotient(e * w - 0x1p17 * (a * x + b * y + c * z), d);
}
