// How long a match's ticks take.
#include "server/daemon/match/timing.h"

#include "base/memory.h"
#include "server/net/metrics.h"

#include <time.h>
#include <uv.h>

enum { NS_A_SECOND = 1000000000, FADES_OVER_TICKS = 32 };

static const char *phase_of(unsigned series) {
    return series < ORR_PHASE_COUNT ? orr_phase_name((orr_phase)series) : NULL;
}

METRIC(tick_seconds, HISTOGRAM, "orrery_tick_seconds",
       "How long a tick took, with its rules and its record.");
METRIC(phase_seconds, HISTOGRAM, "orrery_tick_phase_seconds", "How long each phase of a tick took.",
       .label = "phase", .value_of = phase_of);
METRIC(ticks, COUNTER, "orrery_ticks_total", "Ticks of all matches.");
METRIC(late_ticks, COUNTER, "orrery_late_ticks_total", "Ticks that ended after the next was due.");

static uint64_t thread_cpu_ns(void) {
    struct timespec used = {0};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return (uint64_t)used.tv_sec * NS_A_SECOND + (uint64_t)used.tv_nsec;
}

void timing_begin(tick_times *self) {
    self->began_cpu_ns = thread_cpu_ns();
    self->began_ns = self->phase_began_ns = uv_hrtime();
}

void timing_note_phase(void *self, orr_phase phase) {
    tick_times *times = self;
    uint64_t now_ns = uv_hrtime();
    times->phase_ns[phase] += now_ns - times->phase_began_ns;
    metric_observe(&phase_seconds, phase, now_ns - times->phase_began_ns);
    times->phase_began_ns = now_ns;
}

static uint64_t faded(uint64_t cost_ns) {
    return cost_ns - cost_ns / FADES_OVER_TICKS;
}

// A match is judged by its second dearest recent tick: one that is slow now and then counts as slow, but
// not one that was slow once. The time is the thread's own, since losing the CPU is not the match's fault.
static void note_cost(tick_times *self, uint64_t cpu_ns) {
    self->cost_ns = ORR_MAX(ORR_MIN(cpu_ns, self->peak_ns), faded(self->cost_ns));
    self->peak_ns = ORR_MAX(cpu_ns, faded(self->peak_ns));
}

void timing_end(tick_times *self, bool pooled) {
    uint64_t now_ns = uv_hrtime(), took_ns = now_ns - self->began_ns, second = now_ns / NS_A_SECOND;
    self->ticks++;
    self->busy_ns += took_ns;
    if (second != self->longest_at_s) {
        self->longest_ns[1] = self->longest_ns[0];
        self->longest_ns[0] = 0;
        self->longest_at_s = second;
    }
    self->longest_ns[0] = ORR_MAX(self->longest_ns[0], took_ns);
    // Doubled, or a match that the pool had only just made cheap would be moved off it again.
    note_cost(self, (thread_cpu_ns() - self->began_cpu_ns) * (pooled ? 2 : 1));
    metric_add(&ticks, 0, 1);
    metric_observe(&tick_seconds, 0, took_ns);
}

void timing_note_late(tick_times *self) {
    self->late++;
    metric_add(&late_ticks, 0, 1);
}

void timing_write_entries(const tick_times *self, orr_writer *writer) {
    orr_write_number(orr_key(writer, "ticks"), (double)self->ticks);
    orr_write_number(orr_key(writer, "late_ticks"), (double)self->late);
    orr_write_number(orr_key(writer, "busy_ms"), (double)self->busy_ns / 1e6);
    orr_write_number(orr_key(writer, "max_ms"),
                     (double)ORR_MAX(self->longest_ns[0], self->longest_ns[1]) / 1e6);
    orr_open_map(orr_key(writer, "phases"));
    for (orr_phase phase = 0; phase < ORR_PHASE_COUNT; phase++)
        orr_write_number(orr_key(writer, orr_phase_name(phase)), (double)self->phase_ns[phase] / 1e6);
    orr_close(writer);
}
