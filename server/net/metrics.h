// What /metrics reports. A file declares the metrics that it feeds, and any thread may feed them:
//
//     METRIC(late_ticks, COUNTER, "orrery_late_ticks_total", "Ticks that began a whole period late.");
//     metric_add(&late_ticks, 0, 1);
//
// A metric may have one label, whose values are fixed, so that no user's text gets into a name.
#pragma once

#include "orrery/common.h"

#include <stdatomic.h>

// A histogram is of durations, from 10 microseconds to a second.
typedef enum metric_type { METRIC_COUNTER, METRIC_GAUGE, METRIC_HISTOGRAM } metric_type;

enum { METRIC_MAX_SERIES = 32 };

typedef struct metric {
    metric_type type;
    const char *name, *help;
    const char *label;         // or NULL
    const char *const *values; // of the label, ending with NULL
    // Instead of `values`: the name of each series, and NULL for the one after the last.
    const char *(*value_of)(unsigned series);
    struct metric *next;
    _Atomic int64_t *cells;
} metric;

// After the help may come `.label = "role", .values = orr_role_names`.
#define METRIC(variable, kind, ...)                                                                          \
    static metric variable;                                                                                  \
    __attribute__((constructor)) static void register_##variable(void) {                                     \
        metric_register(&(variable));                                                                        \
    }                                                                                                        \
    static metric variable = {METRIC_##kind, __VA_ARGS__}

void metric_register(metric *self);

// `series` is the index of the label's value, or 0 if there is no label.
void metric_add(metric *self, unsigned series, int64_t amount);
void metric_set(metric *self, unsigned series, int64_t value);
void metric_observe(metric *self, unsigned series, uint64_t duration_ns);

// Appends them all, in Prometheus's text format.
void metrics_write(orr_buffer *out);
