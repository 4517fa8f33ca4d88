// Checking every byte of a recording, and simulating it again.
#pragma once

#include "orrery/world.h"

typedef struct orr_verdict {
    bool started;        // it holds at least the start of a match
    uint64_t tick, hash; // the last that it holds
    uint32_t segments;
    uint64_t unrecorded_ticks; // between segments
    bool truncated;
    bool diverged;
    uint64_t diverged_at;
    orr_error divergence; // how
    // If some of it was not simulated, the release that wrote the first such segment; or else empty.
    char needs_release[ORR_MAX_NAME_BYTES + 1];
} orr_verdict;

typedef struct orr_verify_options {
    orr_host host;
    void (*progress)(void *user, uint64_t done, uint64_t total); // or NULL
    // Is shown each world that has its recorded hash, with the offset of its segment. May be NULL.
    void (*agreed)(void *user, uint64_t segment_offset, const orr_world *world);
    void *user;
} orr_verify_options;

// False if the file is damaged or cannot be read. One that is merely cut short gets a verdict.
bool orr_verify(const char *path, const orr_verify_options *options, orr_verdict *verdict, orr_error *error);
