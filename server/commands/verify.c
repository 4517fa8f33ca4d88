// `orrery verify`: checks a recording, and reports the verdict.
#include "formats/recording/verify.h"
#include "server/output.h"
#include "server/pool.h"
#include "server/replay/track_check.h"

#include <inttypes.h>
#include <stdio.h>

typedef struct verify_options {
    host_options host;
    bool json;
} verify_options;

typedef struct onlookers {
    progress bar;
    track_check track;
} onlookers;

static void show_progress(void *user, uint64_t done, uint64_t total) {
    progress_show(&((onlookers *)user)->bar, done, total);
}

static void check_track(void *user, uint64_t segment_offset, const orr_world *world) {
    track_check_compare(&((onlookers *)user)->track, segment_offset, world);
}

static bool verify_all(const char *path, orr_host host, orr_verdict *verdict, orr_error *error) {
    onlookers watching = {progress_start()};
    track_check_open(&watching.track, path);
    bool intact = orr_verify(path, &(orr_verify_options){host, show_progress, check_track, &watching},
                             verdict, error) &&
                  track_check_finish(&watching.track, error);
    track_check_close(&watching.track);
    progress_clear(&watching.bar);
    return intact;
}

static void print_json(const orr_verdict *verdict) {
    json_result result;
    orr_writer *writer = result_open(&result);
    orr_write_number(orr_key(writer, "ticks"), (double)verdict->tick);
    if (verdict->started)
        orr_write_hash(orr_key(writer, "hash"), verdict->hash);
    else
        orr_write_null(orr_key(writer, "hash"));
    if (verdict->diverged)
        orr_write_number(orr_key(writer, "diverged_at"), (double)verdict->diverged_at);
    else
        orr_write_null(orr_key(writer, "diverged_at"));
    orr_write_bool(orr_key(writer, "truncated"), verdict->truncated);
    orr_write_number(orr_key(writer, "segments"), verdict->segments);
    orr_write_number(orr_key(writer, "unrecorded_ticks"), (double)verdict->unrecorded_ticks);
    orr_write_string(orr_key(writer, "needs_release"),
                     *verdict->needs_release ? verdict->needs_release : NULL);
    result_print(&result);
}

static void print_text(const orr_verdict *verdict) {
    if (!verdict->started) {
        printf("truncated before its match starts\n");
        return;
    }
    const char *finding = verdict->diverged ? "diverged" : *verdict->needs_release ? "intact" : "verified";
    printf("%s: %" PRIu64 " ticks, hash %016" PRIx64, finding, verdict->tick, verdict->hash);
    if (verdict->unrecorded_ticks)
        printf("; %" PRIu64 " of the ticks were not recorded", verdict->unrecorded_ticks);
    printf("%s\n", verdict->truncated ? "; truncated, with no end mark" : "");
}

static exit_status verify_main(const void *options, const char *const *operands) {
    const verify_options *given = options;
    orr_error error;
    pool *threads = pool_open(&given->host, &error);
    if (!threads) return refuse(&error);
    orr_verdict verdict;
    bool intact = verify_all(operands[0], pool_host(threads, given->host.simd), &verdict, &error);
    pool_destroy(threads);
    if (!intact) return refuse(&error);
    (given->json ? print_json : print_text)(&verdict);
    if (verdict.diverged) {
        say("%s: diverged at tick %" PRIu64 ": %s", operands[0], verdict.diverged_at,
            verdict.divergence.message);
        return EXIT_CHECK_FAILED;
    }
    if (!*verdict.needs_release) return EXIT_DONE;
    say("%s: intact, but this release (%s) cannot simulate all of it; release %s can", operands[0],
        ORR_RELEASE, verdict.needs_release);
    return EXIT_NOT_SIMULATED;
}

const subcommand verify_subcommand = {
    .name = "verify",
    .operands = "RECORDING",
    .summary = "Simulate a recording again, and compare every hash",
    .groups = FLAG_GROUPS({host_flags, offsetof(verify_options, host)},
                          {json_flags, offsetof(verify_options, json)}),
    .options_size = sizeof(verify_options),
    .run = verify_main,
};
