// Hashing that gives the same bits on every CPU. None of it is cryptographic.
#pragma once

#include "orrery/common.h"

#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "hashes and saved states assume little-endian");

static inline uint64_t orr_hash_bytes(const void *data, size_t size, uint64_t seed) {
    return XXH3_64bits_withSeed(data, size, seed);
}

static inline uint32_t orr_hash_label(const char *text) {
    return (uint32_t)orr_hash_bytes(text, strlen(text), 0);
}

static inline uint64_t orr_mix(uint64_t value) {
    return orr_hash_bytes(&value, sizeof value, 0);
}

// One to one, and each bit of the value changes about half of the result's. This is SplitMix64's last step.
static inline uint64_t orr_scramble(uint64_t value) {
    value = (value ^ value >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    value = (value ^ value >> 27) * UINT64_C(0x94d049bb133111eb);
    return value ^ value >> 31;
}

// For small things that are hashed in every tick, and have no padding. Each pair of words is multiplied, as
// XXH3 does, after the keys from `first_key` on are mixed in. Add up the folds of an object's parts, each
// with keys of its own, and scramble the sum.
static inline __attribute__((always_inline)) uint64_t orr_fold(const void *data, size_t pairs,
                                                               uint64_t first_key) {
    uint64_t sum = 0;
    _Pragma("GCC unroll 8") for (size_t i = 0; i < pairs; i++) {
        uint64_t words[2], key = first_key + 2 * i + 1;
        memcpy(words, (const char *)data + i * sizeof words, sizeof words);
        __uint128_t product =
            (__uint128_t)(words[0] ^ orr_scramble(key)) * (words[1] ^ orr_scramble(key + 1));
        sum += (uint64_t)product ^ (uint64_t)(product >> 64);
        __asm__("" : "+r"(sum)); // or gcc puts the sum off, and spills every product
    }
    return sum;
}

#define ORR_FOLD(object, first_key)                                                                          \
    ({                                                                                                       \
        _Static_assert(sizeof(object) % 16 == 0, "a fold takes whole pairs of words");                       \
        orr_fold(&(object), sizeof(object) / 16, first_key);                                                 \
    })
