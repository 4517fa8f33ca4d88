// Hashing that gives the same bits on every CPU. None of it is cryptographic.
#pragma once

#include "orrery/common.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "hashes and saved states assume little-endian");

static inline uint64_t orr_hash_bytes(const void *data, size_t size, uint64_t seed) {
    return XXH3_64bits_withSeed(data, size, seed);
}

static inline uint64_t orr_mix(uint64_t value) {
    return orr_hash_bytes(&value, sizeof value, 0);
}
