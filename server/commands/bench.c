// `orrery bench`: times the ticks of a scene, and the phases within them.
#include "server/fit.h"
#include "server/footprint.h"
#include "server/output.h"
#include "server/simulation.h"

#include <inttypes.h>
#include <stdlib.h>
#include <uv.h>

// Every tick's time is kept, for exact percentiles.
enum { MAX_TICKS = 100000000 };

typedef struct timings {
    double load_ms, loaded_mib, total_ms;
    ORR_ARRAY(float) tick_ms;
    double phase_ms[RULES_PHASE + 1];  // over all ticks
    double serial_ms[RULES_PHASE + 1]; // the part of that in which no job was handed to the threads
    orr_host threads;                  // as it was before it was timed
    uint64_t shared_ns;                // in the current phase
    uint64_t mark_ns;                  // when the current phase began
    uint64_t dropped_overlaps;         // over all ticks
} timings;

static double ms_between(uint64_t start_ns, uint64_t end_ns) {
    return (double)(end_ns - start_ns) / 1e6;
}

static void phase_done(void *user, orr_phase phase) {
    timings *times = user;
    uint64_t now_ns = uv_hrtime();
    times->phase_ms[phase] += ms_between(times->mark_ns, now_ns);
    times->serial_ms[phase] += ms_between(times->mark_ns + times->shared_ns, now_ns);
    times->mark_ns = now_ns;
    times->shared_ns = 0;
}

static void time_job(void *user, orr_task task, void *context, uint32_t count, uint32_t grain) {
    timings *times = user;
    uint64_t start_ns = uv_hrtime();
    times->threads.parallel_for(times->threads.parallel_user, task, context, count, grain);
    times->shared_ns += uv_hrtime() - start_ns;
}

static int compare_floats(const void *a, const void *b) {
    return ORR_COMPARE(*(const float *)a, *(const float *)b);
}

static bool time_ticks(simulation *sim, uint64_t ticks, timings *times, orr_error *error) {
    times->threads = sim->host;
    if (sim->host.parallel_for) sim->host.parallel_for = time_job, sim->host.parallel_user = times;
    sim->host.phase_done = phase_done;
    sim->host.phase_user = times;
    bool good = orr_world_set_host(sim->world, &sim->host, error);
    progress bar = progress_start();
    while (good && simulation_goes_on(sim, ticks)) {
        uint64_t start_ns = times->mark_ns = uv_hrtime();
        good = simulation_step(sim, error);
        double ms = ms_between(start_ns, uv_hrtime());
        times->total_ms += ms;
        times->dropped_overlaps += orr_world_counts(sim->world).dropped_overlaps;
        *ORR_APPEND(&times->tick_ms) = (float)ms;
        progress_show(&bar, times->tick_ms.count, ticks);
    }
    progress_clear(&bar);
    ORR_SORT(&times->tick_ms, compare_floats);
    return good;
}

// By nearest rank.
static double percentile_ms(const timings *times, uint64_t percent) {
    return times->tick_ms.items[(times->tick_ms.count * percent + 99) / 100 - 1];
}

static orr_phase phase_count(const simulation *sim) {
    return sim->rules ? RULES_PHASE + 1 : ORR_PHASE_COUNT;
}

static const char *phase_name(orr_phase phase) {
    return phase == RULES_PHASE ? "rules" : orr_phase_name(phase);
}

static void write_figure(orr_writer *writer, const char *key, double value) {
    orr_write_number(orr_key(writer, key), (double)(int64_t)(value * 1e6 + 0.5) / 1e6);
}

static void write_phases(orr_writer *writer, const simulation *sim, const double *total_ms, double ticks) {
    orr_open_map(writer);
    for (orr_phase phase = 0; phase < phase_count(sim); phase++)
        write_figure(writer, phase_name(phase), total_ms[phase] / ticks);
    orr_close(writer);
}

static void print_json(const simulation *sim, const timings *times) {
    double ticks = times->tick_ms.count;
    json_result result;
    orr_writer *writer = result_open(&result);
    write_figure(writer, "ticks", ticks);
    write_figure(writer, "bodies", orr_world_counts(sim->world).bodies);
    orr_write_string(orr_key(writer, "simd"), orr_simd_name(sim->host.simd));
    write_figure(writer, "threads", sim->host.workers);
    write_figure(writer, "load_ms", times->load_ms);
    write_figure(writer, "ms_mean", times->total_ms / ticks);
    write_figure(writer, "ms_p50", percentile_ms(times, 50));
    write_figure(writer, "ms_p99", percentile_ms(times, 99));
    write_figure(writer, "ms_max", percentile_ms(times, 100));
    write_figure(writer, "ticks_per_second", 1000 * ticks / times->total_ms);
    write_figure(writer, "dropped_overlaps", (double)times->dropped_overlaps);
    write_figure(writer, "loaded_mib", times->loaded_mib);
    write_figure(writer, "rss_mib", peak_resident_mib());
    write_phases(orr_key(writer, "phases"), sim, times->phase_ms, ticks);
    write_phases(orr_key(writer, "serial"), sim, times->serial_ms, ticks);
    orr_write_hash(orr_key(writer, "hash"), orr_world_hash(sim->world));
    result_print(&result);
}

static void print_text(const simulation *sim, const timings *times) {
    double ticks = times->tick_ms.count;
    printf("%u bodies, loaded in %.1f ms; %s on %u thread%s\n", orr_world_counts(sim->world).bodies,
           times->load_ms, orr_simd_name(sim->host.simd), sim->host.workers,
           sim->host.workers == 1 ? "" : "s");
    printf("%.0f ticks, %.1f a second: mean %.3f ms, median %.3f, p99 %.3f, worst %.3f\n", ticks,
           1000 * ticks / times->total_ms, times->total_ms / ticks, percentile_ms(times, 50),
           percentile_ms(times, 99), percentile_ms(times, 100));
    for (orr_phase phase = 0; phase < phase_count(sim); phase++)
        printf("  %-12s %9.3f ms %4.0f%%\n", phase_name(phase), times->phase_ms[phase] / ticks,
               100 * times->phase_ms[phase] / times->total_ms);
    if (times->dropped_overlaps)
        printf("%" PRIu64 " overlaps were dropped in pile-ups\n", times->dropped_overlaps);
    printf("peak memory %.1f MiB, hash %016" PRIx64 "\n", peak_resident_mib(), orr_world_hash(sim->world));
}

typedef struct bench_options {
    uint64_t ticks;
    simulation_options simulation;
    bool fit, json;
} bench_options;

static const flag bench_flags[] = {
    {{ORR_FIELD("--ticks", orr_whole, bench_options, ticks), ORR_RANGE(0, MAX_TICKS)},
     "N",
     "how many ticks to step",
     "300"},
    {{ORR_FIELD("--fit", orr_bools, bench_options, fit)},
     NULL,
     "find how many copies one core holds, after --ticks"},
    {0}};

static exit_status bench_main(const void *options, const char *const *operands) {
    const bench_options *given = options;
    if (given->fit) return print_fit(operands[0], &given->simulation, given->ticks, given->json);
    if (given->ticks == 0) {
        say("orrery bench: \"--ticks\" is 0; expected 1 to %d", MAX_TICKS);
        return EXIT_BAD_INPUT;
    }
    simulation sim;
    orr_error error;
    uint64_t start_ns = uv_hrtime();
    bool good = simulation_open(&sim, operands[0], &given->simulation, false, &error);
    timings times = {.load_ms = ms_between(start_ns, uv_hrtime())};
    times.loaded_mib = resident_mib();
    good = good && time_ticks(&sim, given->ticks, &times, &error);
    if (good) {
        simulation_mention_unused_commands(&sim);
        (given->json ? print_json : print_text)(&sim, &times);
    }
    ORR_RELEASE_ARRAY(&times.tick_ms);
    simulation_close(&sim);
    return good ? EXIT_DONE : refuse(&error);
}

const subcommand bench_subcommand = {
    .name = "bench",
    .operands = "SCENE",
    .summary = "Time the ticks of a scene, phase by phase",
    .print_notes = print_scene_notes,
    .groups = FLAG_GROUPS({bench_flags}, {script_flags, offsetof(bench_options, simulation)},
                          {rules_flags, offsetof(bench_options, simulation.limits)},
                          {host_flags, offsetof(bench_options, simulation.host)},
                          {json_flags, offsetof(bench_options, json)}),
    .options_size = sizeof(bench_options),
    .run = bench_main,
};
