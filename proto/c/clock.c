// Estimating the server's clock, and choosing how far behind it to draw.
#include "proto/c/clock.h"

#include "base/memory.h"

#include <math.h>

#define SMOOTHING 0.1
// A snapshot this far from its expected time is not jitter: the server stalled, or we did.
#define LONGEST_JITTER_S 0.5

void orr_clock_restart(orr_clock *clock, double ticks_per_s) {
    clock->ticks_per_s = ticks_per_s;
    clock->ping_count = clock->snapshot_count = 0;
    clock->jitter_s = clock->interval_s = 0;
}

void orr_clock_note_ping(orr_clock *clock, double asked_s, double answered_s, double server_tick) {
    clock->pings[clock->ping_count++ % ORR_PINGS_KEPT] =
        (struct orr_ping){answered_s - asked_s, answered_s, server_tick};
}

void orr_clock_note_snapshot(orr_clock *clock, double tick, double now_s) {
    if (!clock->snapshot_count) clock->shown_tick = clock->newest_tick = tick;
    double gap = tick - clock->newest_tick;
    clock->newest_tick = tick;
    clock->snapshot_count++;
    if (clock->ticks_per_s == 0) return;

    // The first few count for more, so that the means do not start from zero.
    double weight = fmax(SMOOTHING, 1.0 / (double)clock->snapshot_count),
           gap_s = fabs(gap / clock->ticks_per_s);
    clock->interval_s = fmax(gap_s, clock->interval_s + (gap_s - clock->interval_s) * weight);
    double late_s = now_s - tick / clock->ticks_per_s - clock->zero_s;
    if (clock->snapshot_count == 1 || fabs(late_s) > LONGEST_JITTER_S) {
        clock->zero_s += late_s;
        return;
    }
    clock->zero_s += late_s * weight;
    clock->jitter_s += (fabs(late_s) - clock->jitter_s) * weight;
}

const struct orr_ping *orr_clock_best_ping(const orr_clock *clock) {
    const struct orr_ping *best = NULL;
    for (size_t i = 0; i < ORR_MIN(clock->ping_count, ORR_PINGS_KEPT); i++)
        if (!best || clock->pings[i].round_trip_s < best->round_trip_s) best = &clock->pings[i];
    return best;
}

double orr_clock_server_tick(const orr_clock *clock, double now_s) {
    if (clock->ticks_per_s == 0) return clock->newest_tick;
    const struct orr_ping *ping = orr_clock_best_ping(clock);
    if (ping)
        return ping->server_tick + (now_s - ping->answered_s + ping->round_trip_s / 2) * clock->ticks_per_s;
    return clock->snapshot_count ? (now_s - clock->zero_s) * clock->ticks_per_s : clock->newest_tick;
}

double orr_clock_shown_tick(orr_clock *clock, double now_s) {
    if (clock->ticks_per_s == 0 || !clock->snapshot_count) return clock->shown_tick = clock->newest_tick;
    double delay_s = 1.25 * clock->interval_s + 3 * clock->jitter_s;
    double wanted = (now_s - clock->zero_s - delay_s) * clock->ticks_per_s;
    double least = fmin(clock->shown_tick, clock->newest_tick),
           most = fmax(clock->shown_tick, clock->newest_tick);
    return clock->shown_tick = fmin(fmax(wanted, least), most);
}
