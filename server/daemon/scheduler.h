// Many actors taking turns on a few threads, each when it is due.
//
// Actors run in lanes by what their turns cost, and each lane has its own threads. So a slow turn delays
// only others that are about as slow, and the operating system shares the CPUs between the lanes.
#pragma once

#include "server/pool.h"

#define NEVER UINT64_MAX
// Work of this cost, such as reading files, has a lane to itself.
#define UNKNOWN_COST UINT64_MAX

typedef struct turn {
    uint64_t began_ns;
    uint64_t budget_ns;   // leave for another turn any one piece of work that costs more
    const orr_host *host; // to simulate on
    // The actor sets these three.
    uint64_t due_ns, cost_ns; // of its next turn
    bool last;                // the scheduler must not touch it again
} turn;

// Start from {.take_turn = ..., .cost_ns = ...}. It has one turn at a time, on any thread.
typedef struct actor {
    void (*take_turn)(struct actor *self, turn *given);
    uint64_t cost_ns, due_ns;
    struct lane *lane; // where it waits, or NULL
    uint32_t place;    // in that lane's heap
    bool running, woken;
} actor;

typedef struct scheduler scheduler;

// `breathe` is called after a run of turns, so that what they all produced costs one wake-up.
scheduler *scheduler_create(const host_options *given, void (*breathe)(void *user), void *user,
                            orr_error *error);
// Once no actor is left. NULL is allowed.
void scheduler_destroy(scheduler *self);

// Gives the actor a turn as soon as may be. An actor's first turn comes this way.
void scheduler_wake(scheduler *self, actor *which);
// The same, but on the caller's thread if the turn is very cheap, which saves two switches of thread.
void scheduler_run_here(scheduler *self, actor *which);

// The whole pool, for work before any actor runs.
orr_host scheduler_host(scheduler *self);
// For how long the lane of the cheapest turns has kept one waiting.
uint64_t scheduler_delay_ns(scheduler *self);
