// What /metrics reports, in Prometheus's text format.
#include "server/net/metrics.h"

#include "base/memory.h"
#include "server/output.h"

#include <assert.h>
#include <inttypes.h>
#include <uv.h>

// They are closest round the periods of the usual tick rates.
static const uint64_t bounds_us[] = {10,   25,   50,    100,   250,   500,   1000,   2000,
                                     4000, 8000, 12000, 16000, 33000, 66000, 250000, 1000000};

// A histogram's series has a cell for each bound, one for all beyond them, and one for the sum.
enum { BEYOND = ORR_COUNT_OF(bounds_us), SUM_NS, HISTOGRAM_CELLS };

static const char *const type_names[] = {"counter", "gauge", "histogram"};

static metric *registered; // in order of name

// Threads count in copies of their own, which a scrape adds up, so that ticks do not fight over cache lines.
enum { COPIES = 16, CELLS_A_LINE = 8 };

static size_t cells_a_copy(const metric *self) {
    size_t cells =
        (self->label ? METRIC_MAX_SERIES : 1) * (self->type == METRIC_HISTOGRAM ? HISTOGRAM_CELLS : 1);
    return (cells + CELLS_A_LINE - 1) / CELLS_A_LINE * CELLS_A_LINE;
}

// A gauge uses only the first, so that it can be set.
static size_t own_copy(const metric *self) {
    static atomic_uint threads_seen;
    static _Thread_local unsigned thread_number;
    if (!thread_number) thread_number = atomic_fetch_add(&threads_seen, 1) + 1;
    return self->type == METRIC_GAUGE ? 0 : thread_number % COPIES;
}

static int64_t total_of(const metric *self, size_t cell) {
    int64_t total = 0;
    for (size_t copy = 0; copy < COPIES; copy++)
        total += atomic_load(&self->cells[copy * cells_a_copy(self) + cell]);
    return total;
}

void metric_register(metric *self) {
    self->cells = orr_alloc(COPIES * cells_a_copy(self) * sizeof *self->cells);
    metric **at = &registered;
    while (*at && strcmp((*at)->name, self->name) < 0) at = &(*at)->next;
    assert(!*at || strcmp((*at)->name, self->name) != 0);
    self->next = *at;
    *at = self;
}

void metric_add(metric *self, unsigned series, int64_t amount) {
    atomic_fetch_add_explicit(&self->cells[own_copy(self) * cells_a_copy(self) + series], amount,
                              memory_order_relaxed);
}

void metric_set(metric *self, unsigned series, int64_t value) {
    assert(self->type == METRIC_GAUGE);
    atomic_store_explicit(&self->cells[series], value, memory_order_relaxed);
}

void metric_observe(metric *self, unsigned series, uint64_t duration_ns) {
    unsigned bucket = 0;
    while (bucket < BEYOND && duration_ns > 1000 * bounds_us[bucket]) bucket++;
    metric_add(self, series * HISTOGRAM_CELLS + bucket, 1);
    metric_add(self, series * HISTOGRAM_CELLS + SUM_NS, (int64_t)duration_ns);
}

static void write_heading(orr_buffer *out, const char *name, metric_type type, const char *help) {
    append_text(out, "# HELP %s %s\n# TYPE %s %s\n", name, help, name, type_names[type]);
}

// `label` is as `phase="solver"`, or "".
static void write_series(orr_buffer *out, const metric *self, unsigned series, const char *label) {
    char braced[128] = "";
    if (*label) snprintf(braced, sizeof braced, "{%s}", label);
    if (self->type != METRIC_HISTOGRAM) {
        append_text(out, "%s%s %" PRId64 "\n", self->name, braced, total_of(self, series));
        return;
    }
    size_t first = series * HISTOGRAM_CELLS;
    int64_t count = 0;
    for (unsigned i = 0; i <= BEYOND; i++) {
        char bound[16] = "+Inf";
        if (i < BEYOND) snprintf(bound, sizeof bound, "%g", (double)bounds_us[i] / 1e6);
        count += total_of(self, first + i);
        append_text(out, "%s_bucket{%s%sle=\"%s\"} %" PRId64 "\n", self->name, label, *label ? "," : "",
                    bound, count);
    }
    append_text(out, "%s_sum%s %.9f\n", self->name, braced, (double)total_of(self, first + SUM_NS) / 1e9);
    append_text(out, "%s_count%s %" PRId64 "\n", self->name, braced, count);
}

static void write_metric(orr_buffer *out, const metric *self) {
    write_heading(out, self->name, self->type, self->help);
    if (!self->label) write_series(out, self, 0, "");
    for (unsigned series = 0; self->label && series < METRIC_MAX_SERIES; series++) {
        const char *value = self->values ? self->values[series] : self->value_of(series);
        if (!value) break;
        char label[120];
        snprintf(label, sizeof label, "%s=\"%s\"", self->label, value);
        write_series(out, self, series, label);
    }
}

static void write_reading(orr_buffer *out, const char *name, metric_type type, const char *help,
                          double value) {
    write_heading(out, name, type, help);
    append_text(out, "%s %.15g\n", name, value);
}

static double seconds_of(uv_timeval_t time) {
    return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

void metrics_write(orr_buffer *out) {
    for (const metric *each = registered; each; each = each->next) write_metric(out, each);
    uv_rusage_t usage = {0};
    size_t resident_bytes = 0;
    uv_getrusage(&usage);
    uv_resident_set_memory(&resident_bytes);
    write_reading(out, "orrery_cpu_seconds_total", METRIC_COUNTER,
                  "CPU time of the process, the kernel's included.",
                  seconds_of(usage.ru_utime) + seconds_of(usage.ru_stime));
    write_reading(out, "orrery_resident_bytes", METRIC_GAUGE, "Resident memory of the process.",
                  (double)resident_bytes);
    write_heading(out, "orrery_build_info", METRIC_GAUGE, "The release that is running.");
    append_text(out, "orrery_build_info{release=\"%s\",simulation_version=\"%d\"} 1\n", ORR_RELEASE,
                ORR_SIMULATION_VERSION);
}
