// What must hold of any world after any tick. A breach ends the process with a message.
#pragma once

#include "census.h"
#include "tests/engine/support.h"

#define insist(good, world, ...) ((good) ? (void)0 : breach(world, __VA_ARGS__))
_Noreturn void breach(const orr_world *world, const char *format, ...) __attribute__((format(printf, 2, 3)));

typedef struct audited_body {
    bool alive;
    uint32_t touches; // that have begun and not ended
    uint64_t state;   // a hash of its agent's
} audited_body;

// The world as its events tell it.
typedef struct audit {
    ORR_ARRAY(audited_body) bodies; // by id
    void *touches;                  // a tsearch tree of strings
    census *seen;
} audit;

audit audit_open(const orr_world *world, census *seen);
void audit_tick(audit *self, const orr_world *world);
void audit_close(audit *self);

// Asks random queries, checks the answers, and gives a hash of them.
uint64_t audit_queries(orr_world *world, dice rng, v3 middle, double reach, census *seen);
