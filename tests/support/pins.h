// The pinned hashes of tests/pins.txt.
#pragma once

#include <stdint.h>

typedef struct pin {
    int ticks;
    uint64_t hash; // see hash_of_run
} pin;

pin read_pin(const char *name);
