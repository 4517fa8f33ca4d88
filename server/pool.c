// The threads that a world simulates on.
//
// A tick runs hundreds of short jobs, so starting one takes no lock. A job is cut into pieces, and each
// worker is dealt the same run of them every time, which keeps its cache warm. A worker that runs out takes
// from the far end of another's. A job is done when its pieces are, whoever did them, so a worker that is
// asleep or off its CPU holds nobody up.
#include "server/pool.h"

#include "base/error.h"
#include "base/memory.h"
#include "server/cpus.h"

#include <sched.h>
#include <stdatomic.h>
#include <uv.h>

enum {
    CACHE_LINE = 64,
    PIECES_EACH = 8,
    MOST_BY_DEFAULT = 16,
    SPINS_BETWEEN_YIELDS = 256,
    SPIN_NS = 200000, // longer than most gaps between a tick's jobs, and far shorter than that between ticks
};

typedef struct worker {
    // The pieces left in its share: the first in the low half, and one past the last in the high half.
    _Alignas(CACHE_LINE) atomic_uint_least64_t share;
    pool *pool;
    uv_thread_t thread;
} worker;

struct pool {
    // Whoever has claimed a piece may read the job: no other can start until that piece is done.
    orr_task task;
    void *context;
    uint32_t count, grain, grains, pieces;
    uint32_t worker_count;
    bool crowded; // more workers than CPUs
    _Alignas(CACHE_LINE) atomic_uint pieces_left;
    _Alignas(CACHE_LINE) atomic_uint job_number;
    atomic_uint sleepers;
    atomic_bool stopping;
    uv_mutex_t lock;
    uv_cond_t wake;
    worker workers[];
};

static bool claim(worker *from, bool own, uint32_t *piece) {
    uint64_t share = atomic_load_explicit(&from->share, memory_order_relaxed);
    for (;;) {
        uint32_t first = (uint32_t)share, end = (uint32_t)(share >> 32U);
        if (first == end) return false;
        *piece = own ? first : end - 1;
        if (atomic_compare_exchange_weak(&from->share, &share,
                                         own ? share + 1 : share - (UINT64_C(1) << 32U)))
            return true;
    }
}

static uint32_t piece_start(const pool *self, uint64_t piece) {
    uint64_t start = piece * self->grains / self->pieces * self->grain;
    return (uint32_t)ORR_MIN(start, self->count);
}

static void work(pool *self, uint32_t index) {
    for (uint32_t step = 0; step < self->worker_count; step++) {
        uint32_t done = 0, piece = 0;
        for (; claim(&self->workers[(index + step) % self->worker_count], step == 0, &piece); done++)
            self->task(self->context, piece_start(self, piece), piece_start(self, piece + 1), index);
        if (done) atomic_fetch_sub(&self->pieces_left, done);
    }
}

// Waits a moment. Returns whether it offered the CPU to another thread, as it does now and then.
static bool relax(const pool *self, uint32_t spins) {
    if (self->crowded || spins % SPINS_BETWEEN_YIELDS == 0) {
        sched_yield();
        return true;
    }
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("yield");
#endif
    return false;
}

static void wait_for_job(pool *self, unsigned last_job) {
    uint64_t since_ns = 0;
    for (uint32_t spins = 1; atomic_load(&self->job_number) == last_job; spins++) {
        if (!relax(self, spins)) continue;
        uint64_t now_ns = uv_hrtime();
        if (!since_ns) since_ns = now_ns;
        if (now_ns - since_ns < SPIN_NS) continue;
        // Either the caller sees this sleeper or the sleeper sees its job, as both atomics are sequential.
        uv_mutex_lock(&self->lock);
        atomic_fetch_add(&self->sleepers, 1);
        if (atomic_load(&self->job_number) == last_job) uv_cond_wait(&self->wake, &self->lock);
        uv_mutex_unlock(&self->lock);
    }
}

static void announce_job(pool *self) {
    atomic_fetch_add(&self->job_number, 1);
    if (atomic_load(&self->sleepers) == 0) return;
    uv_mutex_lock(&self->lock);
    atomic_store(&self->sleepers, 0);
    uv_mutex_unlock(&self->lock);
    uv_cond_broadcast(&self->wake);
}

static void worker_main(void *argument) {
    const worker *me = argument;
    pool *self = me->pool;
    for (;;) {
        unsigned job = atomic_load(&self->job_number);
        if (atomic_load(&self->stopping)) return;
        work(self, (uint32_t)(me - self->workers));
        wait_for_job(self, job);
    }
}

static void parallel_for(void *user, orr_task task, void *context, uint32_t count, uint32_t grain) {
    pool *self = user;
    if (count <= grain) {
        if (count) task(context, 0, count, 0);
        return;
    }
    self->task = task;
    self->context = context;
    self->count = count;
    self->grain = ORR_MAX(grain, 1);
    self->grains = (count - 1) / self->grain + 1;
    self->pieces = ORR_MIN(self->grains, self->worker_count * PIECES_EACH);
    atomic_store_explicit(&self->pieces_left, self->pieces, memory_order_relaxed);
    for (uint64_t i = 0, first = 0, workers = self->worker_count; i < workers; i++) {
        uint64_t end = ((i + 1) * self->pieces + workers - 1) / workers;
        atomic_store_explicit(&self->workers[i].share, first | end << 32U, memory_order_release);
        first = end;
    }
    announce_job(self);
    work(self, 0);
    for (uint32_t spins = 1; atomic_load(&self->pieces_left) > 0; spins++) relax(self, spins);
}

static void stop_workers(pool *self, uint32_t started) {
    atomic_store(&self->stopping, true);
    announce_job(self);
    for (uint32_t i = 1; i < started; i++) uv_thread_join(&self->workers[i].thread);
    uv_cond_destroy(&self->wake);
    uv_mutex_destroy(&self->lock);
    orr_free(self);
}

pool *pool_create(uint32_t workers, orr_error *error) {
    uint32_t cpus = usable_cpus();
    if (workers == 0) workers = ORR_MIN(cpus, MOST_BY_DEFAULT);
    pool *self = orr_alloc(sizeof *self + workers * sizeof(worker));
    self->worker_count = workers;
    self->crowded = workers > cpus;
    uv_mutex_init(&self->lock);
    uv_cond_init(&self->wake);
    for (uint32_t i = 1; i < workers; i++) {
        self->workers[i].pool = self;
        int status = uv_thread_create(&self->workers[i].thread, worker_main, &self->workers[i]);
        if (status == 0) continue;
        orr_fail(error, ORR_SYSTEM_ERROR, "cannot start %u threads: %s; try fewer with --threads", workers,
                 uv_strerror(status));
        stop_workers(self, i);
        return NULL;
    }
    return self;
}

void pool_destroy(pool *self) {
    if (self) stop_workers(self, self->worker_count);
}

orr_host pool_host(pool *self, orr_simd simd) {
    return (orr_host){.simd = simd == ORR_SIMD_BEST ? orr_simd_best() : simd,
                      .parallel_for = self->worker_count > 1 ? parallel_for : NULL,
                      .parallel_user = self,
                      .workers = self->worker_count};
}
