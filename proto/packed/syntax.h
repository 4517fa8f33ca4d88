// The items that updates are made of, with the writing and the reading of each side by side.
#pragma once

#include "proto/packed/motion.h"

enum { ORR_DROP, ORR_KEY, ORR_DELTA };

// The flags of a row edit.
enum {
    ORR_EDIT_PART = 1 << 0,
    ORR_EDIT_POSITION = 1 << 1,
    ORR_EDIT_ROTATION = 1 << 2,
    ORR_EDIT_DEF = 1 << 3,
    ORR_EDIT_VELOCITY = 1 << 4,
    ORR_EDIT_SPIN = 1 << 5,
    ORR_EDIT_ASLEEP = 1 << 6,
    ORR_EDIT_FALLING = 1 << 7,
    ORR_EDIT_DETAILS = 1 << 8,
    ORR_EDIT_TELEPORT = 1 << 9,
    ORR_EDIT_REMOVE = 1 << 10,
};

enum { ORR_MAX_STEP = 255, ORR_MAX_SKIP_BITS = 24, ORR_LONG_WIDTH = 7 };

static inline uint32_t orr_zigzag(int32_t value) {
    return (uint32_t)value << 1U ^ (value < 0 ? UINT32_MAX : 0);
}

static inline int32_t orr_unzigzag(uint32_t code) {
    return (int32_t)(code >> 1U ^ (0 - (code & 1U)));
}

// Bytes. Reading past the end or out of range gives zeros and sets `bad`, to be looked at when it matters.

typedef struct orr_byte_reader {
    orr_bytes rest;
    bool bad;
} orr_byte_reader;

static inline void orr_put_uint(orr_buffer *out, uint64_t value) {
    enum { LONGEST = 10 };
    uint8_t *at =
        out->capacity - out->size > LONGEST ? out->data + out->size : orr_buffer_extend(out, LONGEST);
    for (; value >= 0x80; value >>= 7U) *at++ = (uint8_t)(value | 0x80U);
    *at++ = (uint8_t)value;
    out->size = (size_t)(at - out->data);
}

static inline uint64_t orr_take_uint(orr_byte_reader *in, uint64_t most) {
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 56 && in->rest.size; shift += 7) {
        uint8_t byte = *in->rest.data++;
        in->rest.size--;
        value |= (uint64_t)(byte & 0x7fU) << shift;
        if (value > most) break;
        if (byte < 0x80) return value;
    }
    in->bad = true;
    return 0;
}

static inline void orr_put_ints(orr_buffer *out, const int32_t *values, int count) {
    for (int i = 0; i < count; i++) orr_put_uint(out, orr_zigzag(values[i]));
}

static inline void orr_take_ints(orr_byte_reader *in, int32_t *values, int count) {
    for (int i = 0; i < count; i++) values[i] = orr_unzigzag((uint32_t)orr_take_uint(in, UINT32_MAX));
}

static inline void orr_put_bytes(orr_buffer *out, orr_bytes bytes) {
    orr_put_uint(out, bytes.size);
    orr_buffer_append(out, bytes.data, bytes.size);
}

static inline orr_bytes orr_take_bytes(orr_byte_reader *in) {
    size_t size = (size_t)orr_take_uint(in, UINT32_MAX);
    in->bad |= size > in->rest.size;
    if (in->bad) return (orr_bytes){0};
    in->rest.data += size;
    in->rest.size -= size;
    return (orr_bytes){in->rest.data - size, size};
}

// Bits, 32 at a time at most. Both assume a little-endian machine.

typedef struct orr_bit_writer {
    orr_buffer *out;
    uint64_t pending;
    unsigned pending_count; // below 32
} orr_bit_writer;

typedef struct orr_bit_reader {
    orr_bytes bytes;
    uint64_t at; // in bits. It runs past the end if they are too few
    bool bad;
} orr_bit_reader;

static inline void orr_put_bits(orr_bit_writer *bits, uint32_t value, unsigned count) {
    bits->pending |= (uint64_t)value << bits->pending_count;
    bits->pending_count += count;
    if (bits->pending_count < 32) return;
    memcpy(orr_buffer_extend(bits->out, 4), &bits->pending, 4);
    bits->pending >>= 32U;
    bits->pending_count -= 32;
}

static inline void orr_end_bits(orr_bit_writer *bits) {
    orr_buffer_append(bits->out, &bits->pending, (bits->pending_count + 7) / 8);
}

// The next 57 bits or more.
static inline uint64_t orr_peek_bits(const orr_bit_reader *bits) {
    uint64_t word = 0, byte = bits->at / 8;
    if (byte + sizeof word <= bits->bytes.size)
        memcpy(&word, bits->bytes.data + byte, sizeof word);
    else
        for (unsigned i = 0; byte + i < bits->bytes.size; i++)
            word |= (uint64_t)bits->bytes.data[byte + i] << 8 * i;
    return word >> bits->at % 8;
}

static inline uint32_t orr_take_bits(orr_bit_reader *bits, unsigned count) {
    uint64_t word = orr_peek_bits(bits);
    bits->at += count;
    return (uint32_t)(word & ((UINT64_C(1) << count) - 1));
}

static inline unsigned orr_bit_width(uint32_t value) {
    return value ? 32 - (unsigned)__builtin_clz(value) : 0;
}

static inline void orr_put_skip(orr_bit_writer *bits, uint32_t rows) {
    unsigned zeros = orr_bit_width((rows + 1) >> 1U);
    orr_put_bits(bits, 1U << zeros, zeros + 1);
    orr_put_bits(bits, rows + 1 - (1U << zeros), zeros);
}

static inline uint32_t orr_take_skip(orr_bit_reader *bits) {
    unsigned zeros = (unsigned)__builtin_ctzll(orr_peek_bits(bits) | 2U << ORR_MAX_SKIP_BITS);
    bits->bad |= zeros > ORR_MAX_SKIP_BITS;
    bits->at += zeros + 1;
    return (1U << zeros) + orr_take_bits(bits, zeros) - 1;
}

static inline void orr_put_triple(orr_bit_writer *bits, const int32_t values[3]) {
    uint32_t codes[3] = {orr_zigzag(values[0]), orr_zigzag(values[1]), orr_zigzag(values[2])};
    unsigned width = orr_bit_width(codes[0] | codes[1] | codes[2]);
    if (width < ORR_LONG_WIDTH)
        orr_put_bits(bits, width, 3);
    else
        orr_put_bits(bits, ORR_LONG_WIDTH | (width - ORR_LONG_WIDTH) << 3U, 8);
    for (int axis = 0; axis < 3; axis++) orr_put_bits(bits, codes[axis], width);
}

static inline void orr_take_triple(orr_bit_reader *bits, int32_t values[3]) {
    unsigned width = orr_take_bits(bits, 3);
    if (width == ORR_LONG_WIDTH) width += orr_take_bits(bits, 5);
    bits->bad |= width > 32;
    for (int axis = 0; axis < 3; axis++) values[axis] = orr_unzigzag(orr_take_bits(bits, width));
}

static inline void orr_put_correction(orr_bit_writer *bits, const orr_correction *how, bool is_move) {
    static const uint8_t codes[][2] = {
        [ORR_BEND] = {1, 1}, [ORR_COAST] = {2, 2}, [ORR_AIM] = {4, 3}, [ORR_STOP] = {0, 3}};
    orr_put_bits(bits, codes[how->mode][0], codes[how->mode][1]);
    if (how->mode != ORR_COAST) orr_put_triple(bits, how->offset);
    if (how->mode == ORR_AIM) orr_put_triple(bits, how->new_rate);
    if (how->mode == ORR_AIM && is_move) orr_put_bits(bits, how->falls, 1);
}

static inline orr_correction orr_take_correction(orr_bit_reader *bits, bool is_move) {
    static const orr_mode by_zeros[] = {ORR_BEND, ORR_COAST, ORR_AIM, ORR_STOP};
    unsigned zeros = (unsigned)__builtin_ctzll(orr_peek_bits(bits) | 8U);
    orr_correction how = {.mode = by_zeros[zeros]};
    bits->at += ORR_MIN(zeros + 1, 3U);
    if (how.mode != ORR_COAST) orr_take_triple(bits, how.offset);
    if (how.mode == ORR_AIM) orr_take_triple(bits, how.new_rate);
    if (how.mode == ORR_AIM && is_move) how.falls = orr_take_bits(bits, 1);
    return how;
}
