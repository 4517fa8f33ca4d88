// How long a match's ticks take: for the metrics, for `stats`, and for the scheduler to pick its lane.
#pragma once

#include "orrery/host.h"
#include "schema/writer.h"

// Starts as {0}.
typedef struct tick_times {
    uint64_t ticks, late, busy_ns, phase_ns[ORR_PHASE_COUNT];
    uint64_t longest_ns[2], longest_at_s; // of that whole second, and of the one before
    uint64_t peak_ns, cost_ns;            // the dearest recent tick, and what to expect of the next
    uint64_t began_ns, began_cpu_ns, phase_began_ns;
} tick_times;

// All that comes before the first phase's end, the rules too, counts as that phase.
void timing_begin(tick_times *self);
// An orr_host's `phase_done`.
void timing_note_phase(void *self, orr_phase phase);
// `pooled` says that other threads may have helped.
void timing_end(tick_times *self, bool pooled);
void timing_note_late(tick_times *self);

// Writes the times of a `stats` answer into a map that is open.
void timing_write_entries(const tick_times *self, orr_writer *writer);
