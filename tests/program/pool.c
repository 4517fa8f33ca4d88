// The thread pool.
#include "server/pool.h"
#include "tests/support/values.h"

#include <stdatomic.h>
#include <unistd.h>

enum { MOST_ITEMS = 5000 };

typedef struct job {
    uint32_t grain, workers;
    uint8_t visits[MOST_ITEMS];
    atomic_bool busy[ORR_MAX_WORKERS], broke_a_rule;
    atomic_uint arrived;
} job;

static void visit(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    job *self = context;
    if (worker >= self->workers || begin % self->grain || begin >= end ||
        atomic_exchange(&self->busy[worker], true))
        self->broke_a_rule = true;
    for (uint32_t i = begin; i < end; i++) self->visits[i]++;
    self->busy[worker] = false;
}

Test(pool, every_item_is_done_once_in_aligned_ranges, .timeout = 120) {
    const uint32_t worker_counts[] = {2, 3, 7};
    uint64_t seed = 1;
    for (size_t i = 0; i < ORR_COUNT_OF(worker_counts); i++) {
        pool *threads = pool_create(worker_counts[i], NULL);
        orr_host host = pool_host(threads, ORR_SIMD_SCALAR);
        for (int round = 0; round < 2000; round++) {
            job work = {.grain = 1 + seeded_bits(&seed) % 200, .workers = host.workers};
            uint32_t count = seeded_bits(&seed) % MOST_ITEMS;
            host.parallel_for(host.parallel_user, visit, &work, count, work.grain);
            for (uint32_t item = 0; item < MOST_ITEMS; item++)
                if (work.visits[item] != (item < count)) work.broke_a_rule = true;
            if (work.broke_a_rule) cr_assert_fail("%u items by %u on %u", count, work.grain, host.workers);
        }
        pool_destroy(threads);
    }
}

static void meet(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    (void)begin, (void)end;
    job *self = context;
    self->visits[worker]++;
    for (self->arrived++; self->arrived < self->workers;) usleep(100);
}

// Each piece waits for all the others, so this ends only if every worker wakes.
Test(pool, workers_wake_from_sleep_for_a_job, .timeout = 120) {
    pool *threads = pool_create(4, NULL);
    orr_host host = pool_host(threads, ORR_SIMD_SCALAR);
    for (unsigned round = 0; round < 50; round++) {
        usleep(20 * round);
        job work = {.workers = 4};
        host.parallel_for(host.parallel_user, meet, &work, 4, 1);
        cr_assert_arr_eq(work.visits, "\1\1\1\1", 4);
    }
    pool_destroy(threads);
}
