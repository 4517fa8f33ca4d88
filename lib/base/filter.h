// Picking items from a list on the host's threads, and keeping their order.
//
// Each run of the list leaves what it keeps at the start of its own place in the result, and the gaps are
// then closed. In order, the next pass deals each thread what it has just been working on.
#pragma once

#include "base/memory.h"
#include "base/runner.h"

enum { ORR_FILTER_RUN = 1024 };

// Makes room for picking from `count` items. Ranges of them must start at a multiple of the run.
static inline void orr_begin_picking(orr_indices *kept, uint32_t count) {
    kept->count = 0;
    ORR_RESERVE(kept, (size_t)count + count / ORR_FILTER_RUN + 1);
    kept->count = count;
}

// The run that starts at `first` has put this many at `kept->items[first]`.
static inline void orr_picked(const orr_indices *kept, uint32_t first, uint32_t count) {
    kept->items[kept->count + first / ORR_FILTER_RUN] = count;
}

static inline void orr_end_picking(orr_indices *kept) {
    uint32_t total = 0;
    for (uint32_t first = 0; first < kept->count; first += ORR_FILTER_RUN) {
        uint32_t count = kept->items[kept->count + first / ORR_FILTER_RUN];
        memmove(&kept->items[total], &kept->items[first], count * sizeof *kept->items);
        total += count;
    }
    kept->count = total;
}

typedef struct orr_filtering {
    void *context;
    const uint32_t *items;
    orr_indices *kept;
} orr_filtering;

// The body of a task whose context is an orr_filtering. It is inlined so that `keeps` is too.
static inline __attribute__((always_inline)) void
orr_filter_range(const orr_filtering *job, uint32_t begin, uint32_t end,
                 bool (*keeps)(void *context, uint32_t item)) {
    for (uint32_t first = begin; first < end; first += ORR_FILTER_RUN) {
        uint32_t *held = &job->kept->items[first], count = 0;
        for (uint32_t at = first; at < ORR_MIN(end, first + ORR_FILTER_RUN); at++) {
            uint32_t item = held[count] = job->items ? job->items[at] : at + 1;
            count += keeps(job->context, item);
        }
        orr_picked(job->kept, first, count);
    }
}

// Defines the task `name` for orr_run_filter.
#define ORR_FILTER_TASK(name, keeps)                                                                         \
    static void name(void *filtering, uint32_t begin, uint32_t end, uint32_t worker) {                       \
        (void)worker;                                                                                        \
        orr_filter_range(filtering, begin, end, keeps);                                                      \
    }

// Fills `kept` with the items that the task keeps. A list with no `items` is 1 to its count.
static inline void orr_run_filter(const orr_host *host, orr_task task, void *context, const orr_indices *list,
                                  orr_indices *kept) {
    orr_begin_picking(kept, list->count);
    orr_run(host, task, &(orr_filtering){context, list->items, kept}, list->count, ORR_FILTER_RUN);
    orr_end_picking(kept);
}
