// What the scheduler is told that a match's ticks cost.
#include "server/daemon/match/timing.h"

#include <criterion/criterion.h>
#include <unistd.h>

enum { SLOW_NS = 100000000, LIGHT_NS = 1000000 };

// Moves the start back, as if the tick had burnt so much.
static void tick(tick_times *times, uint64_t cpu_ns) {
    timing_begin(times);
    times->began_cpu_ns -= cpu_ns;
    timing_end(times, false);
}

Test(timing, a_match_is_heavy_if_it_is_slow_now_and_then_but_not_if_it_was_once) {
    tick_times times = {0};
    tick(&times, SLOW_NS);
    cr_expect_lt(times.cost_ns, LIGHT_NS);
    tick(&times, SLOW_NS);
    for (int i = 0; i < 200; i++) {
        tick(&times, i % 20 ? 0 : SLOW_NS);
        cr_assert_gt(times.cost_ns, SLOW_NS / 10);
    }
    for (int i = 0; i < 1000; i++) tick(&times, 0);
    cr_expect_lt(times.cost_ns, LIGHT_NS);
}

Test(timing, time_off_the_cpu_is_reported_but_makes_no_match_heavy) {
    tick_times times = {0};
    for (int i = 0; i < 3; i++) {
        timing_begin(&times);
        usleep(20000);
        timing_end(&times, false);
    }
    cr_expect(times.busy_ns >= 60000000 && times.cost_ns < 10000000);
}
