// Two estimates from times of arrival: the server's clock, and the tick that is safe to show.
#pragma once

#include "orrery/common.h"

enum { ORR_PINGS_KEPT = 8 };

// Start from {0}. Times are the caller's own, in seconds.
typedef struct orr_clock {
    double ticks_per_s; // 0 while the match stands still, and negative in reverse
    struct orr_ping {
        double round_trip_s, answered_s, server_tick;
    } pings[ORR_PINGS_KEPT];
    uint64_t ping_count;

    uint64_t snapshot_count; // since the last restart
    double newest_tick, shown_tick;
    double zero_s;               // when a snapshot of tick 0 would have come, on average
    double jitter_s, interval_s; // the mean distance from that, and the mean gap between snapshots
} orr_clock;

// The match has jumped, or changed its pace.
void orr_clock_restart(orr_clock *clock, double ticks_per_s);
void orr_clock_note_ping(orr_clock *clock, double asked_s, double answered_s, double server_tick);
void orr_clock_note_snapshot(orr_clock *clock, double tick, double now_s);

// The quickest of the last pings, or NULL.
const struct orr_ping *orr_clock_best_ping(const orr_clock *clock);
double orr_clock_server_tick(const orr_clock *clock, double now_s);
// It never turns back, and never passes the newest snapshot.
double orr_clock_shown_tick(orr_clock *clock, double now_s);
