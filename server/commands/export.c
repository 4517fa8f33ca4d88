// `orrery export`: writes a recording's poses, events or commands as JSON Lines or CSV.
#include "base/error.h"
#include "server/pool.h"
#include "server/replay/exporter.h"

#include <errno.h>
#include <strings.h>

typedef enum export_subject { POSES, EVENTS, COMMANDS } export_subject;
typedef enum export_format { BY_NAME, JSON_LINES, CSV } export_format;

typedef struct export_options {
    export_subject what;
    export_format format;
    const char *output;
    uint64_t every;
    bool track;
    tick_range range;
    host_options host;
} export_options;

static const flag export_flags[] = {
    {{ORR_FIELD("--what", orr_word, export_options, what), .words = ORR_WORDS("poses", "events", "commands")},
     "WHAT",
     "poses, events, or commands: who sent what and when",
     "poses"},
    {{ORR_FIELD("--format", orr_word, export_options, format), .words = ORR_WORDS("", "jsonl", "csv")},
     "FORMAT",
     "jsonl or csv (csv if the output's name ends in .csv, and else jsonl)"},
    {{ORR_FIELD("--output", orr_label, export_options, output)},
     "FILE",
     "where to write; - is standard output",
     "-"},
    {{ORR_FIELD("--every", orr_whole, export_options, every), ORR_RANGE(1, ORR_MAX_ID)},
     "K",
     "the poses of every Kth tick, and of the first and the last",
     "1"},
    {{ORR_FIELD("--track", orr_bools, export_options, track)},
     NULL,
     "read the track, to 2 mm, instead of simulating again"},
    {0}};

static bool wants_csv(const export_options *given) {
    const char *ending = strrchr(given->output, '.');
    return given->format == BY_NAME ? ending && strcasecmp(ending, ".csv") == 0 : given->format == CSV;
}

static bool refuse_output(const char *path, orr_error *error) {
    orr_fail(error, ORR_SYSTEM_ERROR, "cannot write it: %s", strerror(errno));
    return orr_blame_file(path, error);
}

static bool open_output(exporter *self, const char *path, orr_error *error) {
    bool on_stdout = strcmp(path, "-") == 0;
    if (!on_stdout && orr_is_recording(path)) {
        orr_fail(error, ORR_CONFLICT, "--output would overwrite a recording; expected another name");
        return orr_blame_file(path, error);
    }
    self->file_name = on_stdout ? "standard output" : path;
    self->file = on_stdout ? stdout : fopen(path, "we");
    self->bar = progress_start();
    if (on_stdout) self->bar.on_terminal = false; // it would be drawn among the rows
    return self->file || refuse_output(path, error);
}

static void mention_source(const exporter *self) {
    const orr_outline *outline = &self->source->outline;
    for (const orr_segment *each = outline->segments.items; each <= orr_last_segment(outline); each++) {
        uint64_t from = 0, to = 0;
        if (orr_can_simulate(each) || !range_in_segment(&self->range, each, &from, &to)) continue;
        say("%s: note: release %s made it with another simulation version, so this comes from %s",
            outline->reader.tape->name, each->about.release,
            each->has_track ? "its track" : "its saved states, which are far apart and have no events");
        return;
    }
}

static bool export_all(exporter *self, const export_options *given, orr_error *error) {
    if (given->what == COMMANDS) return export_commands(self, error);
    mention_source(self);
    return given->what == POSES ? export_poses(self, given->every, error) : export_events(self, error);
}

static exit_status export_main(const void *options, const char *const *operands) {
    const export_options *given = options;
    orr_error error;
    pool *threads = pool_open(&given->host, &error);
    if (!threads) return refuse(&error);
    playback source = {.wants_exact = !given->track, .host = pool_host(threads, given->host.simd)};
    exporter self = {&source, given->range, wants_csv(given)};
    bool good = orr_outline_open(&source.outline, operands[0], &error) &&
                range_settle(&self.range, &source.outline, &error) &&
                open_output(&self, given->output, &error) && export_all(&self, given, &error);
    if (self.file && self.file != stdout && fclose(self.file) != 0 && good)
        good = refuse_output(given->output, &error);
    exporter_free(&self);
    if (good) mention_truncation(&source.outline);
    bool diverged = source.rerun.diverged;
    playback_close(&source);
    pool_destroy(threads);
    if (good || !diverged) return good ? EXIT_DONE : refuse(&error);
    say("%s; --track exports what was recorded", error.message);
    return EXIT_CHECK_FAILED;
}

const subcommand export_subcommand = {
    .name = "export",
    .operands = "RECORDING",
    .summary = "Write a recording's poses, events or commands as JSON Lines or CSV",
    .groups = FLAG_GROUPS({export_flags}, {range_flags, offsetof(export_options, range)},
                          {host_flags, offsetof(export_options, host)}),
    .options_size = sizeof(export_options),
    .run = export_main,
};
