// `orrery run`: steps a scene as fast as it can, with a trace and a recording if they are asked for.
#include "base/error.h"
#include "formats/recording/chunks.h"
#include "formats/snapshot.h"
#include "proto/messages.h"
#include "server/output.h"
#include "server/record/recorder.h"
#include "server/simulation.h"
#include "server/trace.h"

#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct run_options {
    uint64_t ticks, every;
    const char *trace, *record;
    simulation_options simulation;
    bool json;
} run_options;

static const flag run_flags[] = {
    {{ORR_FIELD("--ticks", orr_whole, run_options, ticks), ORR_RANGE(0, ORR_MAX_ID), .required = ORR_ALWAYS},
     "N",
     "how many ticks to step"},
    {{ORR_FIELD("--trace", orr_label, run_options, trace)},
     "FILE",
     "write bodies and events as JSON Lines; - is standard output"},
    {{ORR_FIELD("--every", orr_whole, run_options, every), ORR_RANGE(1, ORR_MAX_ID)},
     "K",
     "trace every Kth tick, and the last",
     "1"},
    {{ORR_FIELD("--record", orr_label, run_options, record)},
     "FILE",
     "write a recording, to a file that does not exist yet"},
    {0}};

typedef struct runner {
    const run_options *given;
    simulation simulation;
    recorder *recording; // or NULL
    bool tracing;
    trace trace;
} runner;

static bool is_same_file(const char *a, const char *b) {
    struct stat first, second;
    return a && b && stat(a, &first) == 0 && stat(b, &second) == 0 && S_ISREG(first.st_mode) &&
           first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

// A trace replaces an old trace, but nothing that this run needs, and no recording.
static bool check_trace_path(const runner *self, orr_error *error) {
    const char *path = self->given->trace;
    const orr_bundle *bundle = &self->simulation.bundle;
    bool input = is_same_file(path, self->given->simulation.commands);
    for (uint32_t i = 0; i < bundle->files.count; i++)
        input = input || is_same_file(path, bundle->files.items[i]->path);
    if (!input && !is_same_file(path, self->given->record) && !orr_is_recording(path)) return true;
    orr_fail(error, ORR_CONFLICT, "--trace would overwrite %s; expected another name",
             input ? "an input" : "a recording");
    return orr_blame_file(path, error);
}

static bool open_outputs(runner *self, orr_error *error) {
    const run_options *given = self->given;
    if (given->record) {
        recorded_match match = {self->simulation.name, ORR_FIRST_EPOCH, &self->simulation};
        self->recording = recorder_create_file(given->record, &match, error);
        if (!self->recording) return false;
    }
    if (!given->trace) return true;
    self->tracing = check_trace_path(self, error) && trace_open(&self->trace, given->trace, error);
    if (!self->tracing && given->record) unlink(given->record);
    return self->tracing;
}

// False once the recording has failed. Closing it then says why.
static bool record_tick(runner *self) {
    const simulation *sim = &self->simulation;
    recorder_tick(self->recording, sim->world,
                  &(orr_tick_entries){sim->commands.items, sim->outcomes.items, NULL, sim->outcomes.count,
                                      .script_state = orr_rules_state(sim->rules)});
    return recorder_fate(self->recording, orr_world_tick(sim->world)) != TICK_LOST;
}

static bool step_all(runner *self, orr_error *error) {
    simulation *sim = &self->simulation;
    progress bar = progress_start();
    bool good = !self->tracing || trace_write_line(&self->trace, sim->world, error);
    while (good && simulation_goes_on(sim, self->given->ticks)) {
        good = simulation_step(sim, error);
        if (self->recording && !record_tick(self)) break;
        uint64_t tick = orr_world_tick(sim->world);
        if (good && self->tracing) {
            trace_gather_events(&self->trace, sim->world);
            if (tick % self->given->every == 0 || !simulation_goes_on(sim, self->given->ticks))
                good = trace_write_line(&self->trace, sim->world, error);
        }
        progress_show(&bar, tick, self->given->ticks);
    }
    progress_clear(&bar);
    return good;
}

// `error` is NULL once the run has failed, so that its first fault is the one reported.
static bool close_outputs(runner *self, orr_error *error) {
    bool good = !self->tracing || trace_close(&self->trace, error);
    return (!self->recording || recorder_close(self->recording, self->simulation.world, error)) && good;
}

static void print_result(const orr_world *world, bool json) {
    if (!json) {
        printf("%" PRIu64 " ticks, hash %016" PRIx64 "%s\n", orr_world_tick(world), orr_world_hash(world),
               orr_world_ended(world, NULL) ? "; the match ended" : "");
        return;
    }
    json_result result;
    orr_writer *writer = result_open(&result);
    orr_write_number(orr_key(writer, "ticks"), (double)orr_world_tick(world));
    orr_write_hash(orr_key(writer, "hash"), orr_world_hash(world));
    orr_write_ending_entries(world, writer);
    result_print(&result);
}

static exit_status run_main(const void *options, const char *const *operands) {
    const run_options *given = options;
    bool trace_on_stdout = given->trace && strcmp(given->trace, "-") == 0;
    if (trace_on_stdout && given->json) {
        say("orrery run: \"--trace -\" and \"--json\" both want standard output; expected one of them");
        return EXIT_BAD_INPUT;
    }
    runner self = {.given = given};
    orr_error error;
    bool good =
        simulation_open(&self.simulation, operands[0], &given->simulation, given->record != NULL, &error) &&
        open_outputs(&self, &error) && step_all(&self, &error);
    good = close_outputs(&self, good ? &error : NULL) && good;
    if (good) simulation_mention_unused_commands(&self.simulation);
    if (good && !trace_on_stdout) print_result(self.simulation.world, given->json);
    simulation_close(&self.simulation);
    return good ? EXIT_DONE : refuse(&error);
}

const subcommand run_subcommand = {
    .name = "run",
    .operands = "SCENE",
    .summary = "Step a scene as fast as possible, and print its hash",
    .print_notes = print_scene_notes,
    .groups = FLAG_GROUPS({run_flags}, {script_flags, offsetof(run_options, simulation)},
                          {rules_flags, offsetof(run_options, simulation.limits)},
                          {host_flags, offsetof(run_options, simulation.host)},
                          {json_flags, offsetof(run_options, json)}),
    .options_size = sizeof(run_options),
    .run = run_main,
};
