// The client's two clocks, on made-up times.
#include "proto/c/clock.h"

#include "tests/support/values.h"

#include <math.h>

static double share(uint64_t *seed) {
    return (double)(seeded_bits(seed) >> 11U) * 0x1p-53;
}

Test(client_clock, the_quickest_ping_gives_the_servers_clock) {
    orr_clock clock = {0};
    orr_clock_restart(&clock, 60);
    // The server's clock reads 60 * (t - 100). Every answer but one is held up on its way back.
    for (int i = 0; i < 6; i++) {
        double asked_s = 200 + i;
        orr_clock_note_ping(&clock, asked_s, asked_s + (i == 2 ? 0.02 : 0.3), 60 * (asked_s + 0.01 - 100));
    }
    cr_expect_float_eq(orr_clock_server_tick(&clock, 210), 60 * 110, 1e-6);
}

Test(client_clock, a_match_that_stands_still_shows_its_newest_tick) {
    orr_clock clock = {0};
    orr_clock_note_snapshot(&clock, 7, 1);
    orr_clock_note_snapshot(&clock, 500, 1.001);
    cr_expect_eq(orr_clock_shown_tick(&clock, 1.001), 500);
    cr_expect_eq(orr_clock_server_tick(&clock, 99), 500);
}

// Plays 20 s at 144 frames a second, and checks the frames after the first 5.
static void expect_smooth(double ticks_per_s, double ticks_apart, double jitter_s) {
    orr_clock clock = {0};
    orr_clock_restart(&clock, ticks_per_s);
    uint64_t seed = 1;
    double gap_s = ticks_apart / fabs(ticks_per_s), shown = 0, next_s = 0, frame_s = 1 / 144.0;
    int sent = 0, uneven = 0;
    for (int frame = 0; frame < 20 * 144; frame++) {
        double now_s = frame * frame_s, before = shown;
        while (next_s <= now_s) {
            orr_clock_note_snapshot(&clock, 1e5 + sent * gap_s * ticks_per_s, now_s);
            next_s = ++sent * gap_s + share(&seed) * jitter_s;
        }
        shown = orr_clock_shown_tick(&clock, now_s);
        if (now_s < 5) continue;
        double pace = (shown - before) / frame_s / ticks_per_s,
               behind_s = now_s - (shown - 1e5) / ticks_per_s;
        cr_assert_geq(pace, 0);
        cr_assert(behind_s > 0 && behind_s < 1.5 * gap_s + 2 * jitter_s + 0.02, "%g s behind", behind_s);
        uneven += pace < 0.3 || pace > 1.7;
    }
    cr_expect_lt(uneven, 15 * 144 / 50, "%d frames stalled or jumped", uneven);
}

Test(client_clock, the_shown_tick_moves_evenly_at_any_rate_and_in_reverse) {
    expect_smooth(60, 3, 0);
    expect_smooth(60, 3, 0.03);
    expect_smooth(60, 1, 0.005);
    expect_smooth(60, 60, 0.03);
    expect_smooth(-240, 12, 0.01);
}

Test(client_clock, the_shown_tick_waits_at_the_newest_snapshot_and_catches_up_after_a_stall) {
    orr_clock clock = {0};
    orr_clock_restart(&clock, 60);
    for (int i = 0; i <= 20; i++) orr_clock_note_snapshot(&clock, 3 * i, i / 20.0);
    cr_expect_eq(orr_clock_shown_tick(&clock, 9), 60);
    for (int i = 1; i <= 20; i++) orr_clock_note_snapshot(&clock, 60 + 3 * i, 10 + i / 20.0);
    cr_expect_float_eq(orr_clock_shown_tick(&clock, 11), 120 - 1.25 * 3, 0.01);
}
