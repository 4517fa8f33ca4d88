// Many actors taking turns on a few threads.
#include "server/daemon/scheduler.h"

#include "base/error.h"

#include <stdatomic.h>
#include <uv.h>

enum {
    LANES = 4,
    HERE_BUDGET_NS = 200000,
    HELP_AFTER_NS = 250000, // a second thread joins in only when the first has fallen this far behind
    BREATHE_EVERY_NS = 1000000,
};

static const uint64_t lane_budgets_ns[LANES] = {1000000, 16000000, UNKNOWN_COST - 1, UNKNOWN_COST};

typedef struct lane {
    scheduler *owner;
    uint64_t budget_ns;
    const orr_host *host;
    ORR_ARRAY(actor *) heap; // the earliest first
    uint32_t busy;
    uint64_t alarms_ns[2]; // of the idle threads that keep a timer, or NEVER. The rest sleep until needed
    uv_cond_t watch, sleep;
} lane;

struct scheduler {
    void (*breathe)(void *user);
    void *user;
    pool *pool;
    orr_host alone, pooled, shared; // one thread; the pool; the pool whenever it is free
    atomic_flag pool_taken;
    ORR_ARRAY(uv_thread_t) threads;
    uv_mutex_t lock; // of the lanes, and of every actor's own fields
    lane lanes[LANES];
    bool stopping;
};

static void put(lane *self, uint32_t place, actor *which) {
    self->heap.items[which->place = place] = which;
}

// Moves the hole at `place` up or down to where the actor belongs.
static void settle(lane *self, uint32_t place, actor *which) {
    actor **heap = self->heap.items;
    for (; place > 0 && heap[(place - 1) / 2]->due_ns > which->due_ns; place = (place - 1) / 2)
        put(self, place, heap[(place - 1) / 2]);
    for (uint32_t child; (child = 2 * place + 1) < self->heap.count; place = child) {
        child += child + 1 < self->heap.count && heap[child + 1]->due_ns < heap[child]->due_ns;
        if (heap[child]->due_ns >= which->due_ns) break;
        put(self, place, heap[child]);
    }
    put(self, place, which);
}

static void unqueue(actor *which) {
    lane *from = which->lane;
    if (!from) return;
    actor *last = from->heap.items[--from->heap.count];
    if (last != which) settle(from, which->place, last);
    which->lane = NULL;
}

static uint64_t next_start_ns(const lane *self) {
    if (self->heap.count == 0) return NEVER;
    return self->heap.items[0]->due_ns + (self->busy ? HELP_AFTER_NS : 0);
}

// Sees that an idle thread, if there is one, will be awake for the next turn.
static void keep_watch(lane *self) {
    uint64_t alarm_ns = ORR_MIN(self->alarms_ns[0], self->alarms_ns[1]);
    if (next_start_ns(self) < alarm_ns) uv_cond_signal(alarm_ns == NEVER ? &self->sleep : &self->watch);
}

// `own` is the caller's lane, which it is about to look at again, or NULL.
static void enqueue(scheduler *self, actor *which, uint64_t due_ns, const lane *own) {
    if (due_ns == NEVER) return;
    lane *to = self->lanes;
    while (which->cost_ns > to->budget_ns) to++;
    which->due_ns = due_ns;
    which->lane = to;
    (void)ORR_APPEND(&to->heap);
    settle(to, to->heap.count - 1, which);
    if (to != own) keep_watch(to);
}

// Called with the lock held, which it lets go of meanwhile. Gives the time at which the turn ended.
static uint64_t run(scheduler *self, actor *which, turn given, lane *own) {
    unqueue(which);
    if (own) keep_watch(own); // in case this turn proves slow
    which->running = true;
    which->woken = false;
    uv_mutex_unlock(&self->lock);
    which->take_turn(which, &given);
    uint64_t now_ns = uv_hrtime();
    uv_mutex_lock(&self->lock);
    if (given.last) return now_ns;
    which->running = false;
    which->cost_ns = given.cost_ns;
    // One that has fallen behind queues from now, so that under overload all take turns.
    enqueue(self, which, which->woken ? now_ns : ORR_MAX(given.due_ns, now_ns), own);
    return now_ns;
}

static void wait_for_turn(lane *self, uint64_t now_ns) {
    uint64_t start_ns = next_start_ns(self), *alarm_ns = &self->alarms_ns[self->alarms_ns[0] != NEVER];
    if (start_ns == NEVER || *alarm_ns != NEVER) {
        keep_watch(self);
        uv_cond_wait(&self->sleep, &self->owner->lock);
        return;
    }
    *alarm_ns = start_ns;
    uv_cond_timedwait(&self->watch, &self->owner->lock, start_ns - now_ns);
    *alarm_ns = NEVER;
}

static void lane_main(void *argument) {
    lane *self = argument;
    scheduler *owner = self->owner;
    uint64_t breathe_by_ns = NEVER;
    uv_mutex_lock(&owner->lock);
    for (uint64_t now_ns = uv_hrtime(); !owner->stopping;) {
        bool ready = next_start_ns(self) <= now_ns;
        if (ready && now_ns < breathe_by_ns) {
            if (breathe_by_ns == NEVER) breathe_by_ns = now_ns + BREATHE_EVERY_NS;
            self->busy++;
            now_ns = run(owner, self->heap.items[0],
                         (turn){.began_ns = now_ns, .budget_ns = self->budget_ns, .host = self->host}, self);
            self->busy--;
            continue;
        }
        if (breathe_by_ns == NEVER) {
            wait_for_turn(self, now_ns);
        } else {
            breathe_by_ns = NEVER;
            uv_mutex_unlock(&owner->lock);
            owner->breathe(owner->user);
            uv_mutex_lock(&owner->lock);
        }
        now_ns = uv_hrtime();
    }
    uv_mutex_unlock(&owner->lock);
}

// No result depends on how work is split, so whoever finds the pool taken does it all alone.
static void share_pool(void *user, orr_task task, void *context, uint32_t count, uint32_t grain) {
    scheduler *self = user;
    if (count <= grain || atomic_flag_test_and_set(&self->pool_taken)) {
        if (count) task(context, 0, count, 0);
        return;
    }
    self->pooled.parallel_for(self->pooled.parallel_user, task, context, count, grain);
    atomic_flag_clear(&self->pool_taken);
}

static bool start_threads(scheduler *self, orr_error *error) {
    uint32_t each = ORR_MAX(self->pooled.workers, 2);
    for (uint32_t i = 0; i < LANES * each; i++) {
        uv_thread_t thread;
        int status = uv_thread_create(&thread, lane_main, &self->lanes[i / each]);
        if (status != 0)
            return orr_fail(error, ORR_SYSTEM_ERROR, "cannot start a thread: %s; try fewer with --threads",
                            uv_strerror(status));
        *ORR_APPEND(&self->threads) = thread;
    }
    return true;
}

scheduler *scheduler_create(const host_options *given, void (*breathe)(void *user), void *user,
                            orr_error *error) {
    pool *workers = pool_open(given, error);
    if (!workers) return NULL;
    scheduler *self = orr_alloc(sizeof *self);
    self->breathe = breathe;
    self->user = user;
    self->pool = workers;
    self->shared = self->pooled = pool_host(workers, given->simd);
    self->shared.parallel_for = self->pooled.parallel_for ? share_pool : NULL;
    self->shared.parallel_user = self;
    self->alone = (orr_host){.simd = self->pooled.simd, .workers = 1};
    uv_mutex_init(&self->lock);
    for (int i = 0; i < LANES; i++) {
        self->lanes[i] =
            (lane){self, lane_budgets_ns[i], i ? &self->shared : &self->alone, .alarms_ns = {NEVER, NEVER}};
        uv_cond_init(&self->lanes[i].watch);
        uv_cond_init(&self->lanes[i].sleep);
    }
    if (start_threads(self, error)) return self;
    scheduler_destroy(self);
    return NULL;
}

void scheduler_destroy(scheduler *self) {
    if (!self) return;
    uv_mutex_lock(&self->lock);
    self->stopping = true;
    for (lane *each = self->lanes; each < self->lanes + LANES; each++) {
        uv_cond_broadcast(&each->watch);
        uv_cond_broadcast(&each->sleep);
    }
    uv_mutex_unlock(&self->lock);
    for (uint32_t i = 0; i < self->threads.count; i++) uv_thread_join(&self->threads.items[i]);
    for (lane *each = self->lanes; each < self->lanes + LANES; each++) {
        uv_cond_destroy(&each->watch);
        uv_cond_destroy(&each->sleep);
        ORR_RELEASE_ARRAY(&each->heap);
    }
    uv_mutex_destroy(&self->lock);
    ORR_RELEASE_ARRAY(&self->threads);
    pool_destroy(self->pool);
    orr_free(self);
}

static void wake(scheduler *self, actor *which, uint64_t now_ns) {
    which->woken = true;
    if (which->running || (which->lane && which->due_ns <= now_ns)) return;
    unqueue(which);
    enqueue(self, which, now_ns, NULL);
}

void scheduler_wake(scheduler *self, actor *which) {
    uint64_t now_ns = uv_hrtime();
    uv_mutex_lock(&self->lock);
    wake(self, which, now_ns);
    uv_mutex_unlock(&self->lock);
}

void scheduler_run_here(scheduler *self, actor *which) {
    uint64_t now_ns = uv_hrtime();
    uv_mutex_lock(&self->lock);
    if (which->running || which->cost_ns > HERE_BUDGET_NS)
        wake(self, which, now_ns);
    else
        run(self, which, (turn){.began_ns = now_ns, .budget_ns = HERE_BUDGET_NS, .host = &self->alone}, NULL);
    uv_mutex_unlock(&self->lock);
}

orr_host scheduler_host(scheduler *self) {
    return self->shared;
}

uint64_t scheduler_delay_ns(scheduler *self) {
    uv_mutex_lock(&self->lock);
    uint64_t start_ns = next_start_ns(&self->lanes[0]), now_ns = uv_hrtime();
    uv_mutex_unlock(&self->lock);
    return start_ns < now_ns ? now_ns - start_ns : 0;
}
