// The scheduler, with actors that only count and wait.
#include "server/daemon/scheduler.h"

#include <criterion/criterion.h>
#include <stdatomic.h>
#include <uv.h>

TestSuite(scheduler, .timeout = 120);

typedef struct counter {
    actor actor;
    uint64_t period_ns, due_ns;
    int turns_left;
    atomic_bool in_turn;
    uv_sem_t *started, *may_go_on, *done; // the first two may be NULL
    uint32_t workers;
} counter;

static void count(actor *which, turn *given) {
    counter *self = (counter *)which;
    cr_assert_not(atomic_exchange(&self->in_turn, true), "two turns at once");
    cr_assert_geq(uv_hrtime(), self->due_ns, "a turn came early");
    cr_assert_geq(given->budget_ns, which->cost_ns);
    self->workers = given->host->workers;
    if (self->started) uv_sem_post(self->started);
    if (self->may_go_on) uv_sem_wait(self->may_go_on);
    given->due_ns = self->due_ns = given->began_ns + self->period_ns;
    given->cost_ns = which->cost_ns;
    given->last = --self->turns_left == 0;
    atomic_store(&self->in_turn, false);
    if (given->last) uv_sem_post(self->done);
}

static void breathe(void *user) {
    (void)user;
}

Test(scheduler, gives_each_of_many_actors_all_its_turns_and_none_early) {
    static counter counters[300];
    uv_sem_t done;
    uv_sem_init(&done, 0);
    scheduler *turns = scheduler_create(&(host_options){.threads = 4}, breathe, NULL, NULL);
    for (size_t i = 0; i < ORR_COUNT_OF(counters); i++) {
        counters[i] = (counter){{count, i % 3 * 10000000}, i % 7 * 500000, .turns_left = 20, .done = &done};
        scheduler_wake(turns, &counters[i].actor);
    }
    for (size_t i = 0; i < ORR_COUNT_OF(counters); i++) uv_sem_wait(&done);
    scheduler_destroy(turns);
    cr_expect(counters[0].workers == 1 && counters[1].workers == 4, "only heavy turns get the pool");
}

Test(scheduler, goes_on_with_light_actors_while_heavy_ones_and_a_light_one_are_stuck) {
    static counter stuck[] = {{{count, 0}},          {{count, 9000000}},    {{count, 9000000}},
                              {{count, 1000000000}}, {{count, 1000000000}}, {{count, UNKNOWN_COST}}};
    uv_sem_t started, may_go_on, done;
    uv_sem_init(&started, 0);
    uv_sem_init(&may_go_on, 0);
    uv_sem_init(&done, 0);
    scheduler *turns = scheduler_create(&(host_options){.threads = 1}, breathe, NULL, NULL);
    counter light = {{count}, 1000000, .turns_left = 50, .done = &done};
    scheduler_wake(turns, &light.actor);
    for (counter *each = stuck; each < stuck + ORR_COUNT_OF(stuck); each++) {
        *each = (counter){each->actor, .turns_left = 1, .started = &started, .may_go_on = &may_go_on,
                          .done = &done};
        scheduler_wake(turns, &each->actor);
        uv_sem_wait(&started);
    }
    uv_sem_wait(&done);
    cr_expect_eq(light.turns_left, 0);
    for (size_t i = 0; i < ORR_COUNT_OF(stuck); i++) uv_sem_post(&may_go_on);
    scheduler_destroy(turns);
}
