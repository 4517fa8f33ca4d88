// `orrery cut`: saves a range of a recording's ticks as a recording of its own.
#include "server/output.h"
#include "server/pool.h"
#include "server/replay/excerpt.h"

#include <inttypes.h>
#include <unistd.h>

typedef struct cut_options {
    tick_range range;
    host_options host;
    bool json;
} cut_options;

static void print_result(const tick_range *range, uint64_t bytes, bool json) {
    if (!json) {
        printf("ticks %" PRIu64 " to %" PRIu64 ", %" PRIu64 " bytes\n", range->from, range->to, bytes);
        return;
    }
    json_result result;
    orr_writer *writer = result_open(&result);
    orr_write_number(orr_key(writer, "first_tick"), (double)range->from);
    orr_write_number(orr_key(writer, "ticks"), (double)range->to);
    orr_write_number(orr_key(writer, "bytes"), (double)bytes);
    result_print(&result);
}

static bool cut(playback *source, const cut_options *given, const char *path, orr_error *error) {
    tick_range range = given->range;
    orr_scribe out = {0};
    if (!range_settle(&range, &source->outline, error) || !orr_chunks_create(&out.chunks, path, error))
        return false;
    uint64_t wanted = range.from;
    bool good = excerpt_write(source, &range, &out, error);
    if (good && range.from < wanted)
        say("%s: note: another simulation version made it, so the cut starts at the saved state of tick "
            "%" PRIu64,
            source->outline.reader.tape->name, range.from);
    if (good) mention_truncation(&source->outline);
    if (good) print_result(&range, out.chunks.size, given->json);
    orr_scribe_free(&out);
    if (!good) unlink(path);
    return good;
}

static exit_status cut_main(const void *options, const char *const *operands) {
    const cut_options *given = options;
    orr_error error;
    pool *threads = pool_open(&given->host, &error);
    if (!threads) return refuse(&error);
    playback source = {.wants_exact = true, .host = pool_host(threads, given->host.simd)};
    bool good =
        orr_outline_open(&source.outline, operands[0], &error) && cut(&source, given, operands[1], &error);
    bool diverged = source.rerun.diverged;
    playback_close(&source);
    pool_destroy(threads);
    exit_status status = good ? EXIT_DONE : refuse(&error);
    return diverged ? EXIT_CHECK_FAILED : status;
}

const subcommand cut_subcommand = {
    .name = "cut",
    .operands = "RECORDING NEW_FILE",
    .summary = "Save a range of a recording's ticks as a recording of its own",
    .groups =
        FLAG_GROUPS({range_flags, offsetof(cut_options, range)}, {host_flags, offsetof(cut_options, host)},
                    {json_flags, offsetof(cut_options, json)}),
    .options_size = sizeof(cut_options),
    .run = cut_main,
};
