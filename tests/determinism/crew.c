// Threads that race each other for the smallest pieces of each task, so that no two runs split it alike.
#include "crew.h"

#include "tests/engine/support.h"

#include <pthread.h>
#include <stdatomic.h>

static struct {
    pthread_barrier_t gate; // passed once to start a task, and once when it is done
    orr_task task;
    void *context;
    uint32_t count, grain;
    atomic_uint next, hired;
} crew;

static void take_part(uint32_t worker) {
    pthread_barrier_wait(&crew.gate);
    for (uint32_t begin; (begin = atomic_fetch_add(&crew.next, crew.grain)) < crew.count;)
        crew.task(crew.context, begin, ORR_MIN(crew.count, begin + crew.grain), worker);
    pthread_barrier_wait(&crew.gate);
}

static void *work(void *unused) {
    for (uint32_t worker = ++crew.hired;;) take_part(worker);
    return unused;
}

static void share(void *user, orr_task task, void *context, uint32_t count, uint32_t grain) {
    (void)user;
    crew.task = task, crew.context = context, crew.count = count, crew.grain = grain, crew.next = 0;
    take_part(0);
}

orr_host crew_host(orr_simd simd, uint32_t workers) {
    require(pthread_barrier_init(&crew.gate, NULL, workers) == 0, "cannot make a barrier");
    for (uint32_t i = 1; i < workers; i++)
        require(pthread_create(&(pthread_t){0}, NULL, work, NULL) == 0, "cannot start a thread");
    return (orr_host){.simd = simd, .parallel_for = share, .workers = workers};
}
