// Picking items from a list on the host's threads.
#pragma once

#include "base/memory.h"
#include "base/runner.h"

typedef struct orr_filtering {
    void *context;
    const uint32_t *items;
    orr_indices *kept;
} orr_filtering;

// The body of a task whose context is an orr_filtering. It is inlined so that `keeps` is too.
static inline __attribute__((always_inline)) void
orr_filter_range(const orr_filtering *job, uint32_t begin, uint32_t end,
                 bool (*keeps)(void *context, uint32_t item)) {
    enum { RUN = 1024 };
    for (uint32_t first = begin; first < end; first += RUN) {
        uint32_t held[RUN], count = 0;
        for (uint32_t at = first; at < ORR_MIN(end, first + RUN); at++) {
            held[count] = job->items[at];
            count += keeps(job->context, job->items[at]);
        }
        if (count) memcpy(&job->kept->items[orr_claim(&job->kept->count, count)], held, count * sizeof *held);
    }
}

// Defines the task `name` for orr_run_filter.
#define ORR_FILTER_TASK(name, keeps)                                                                         \
    static void name(void *job, uint32_t begin, uint32_t end, uint32_t worker) {                             \
        (void)worker;                                                                                        \
        orr_filter_range(job, begin, end, keeps);                                                            \
    }

// Appends the items that the task keeps, in an order that depends on timing.
static inline void orr_run_filter(const orr_host *host, orr_task task, void *context, const orr_indices *list,
                                  orr_indices *kept) {
    enum { GRAIN = 1024 };
    ORR_RESERVE(kept, (size_t)kept->count + list->count);
    orr_run(host, task, &(orr_filtering){context, list->items, kept}, list->count, GRAIN);
}
