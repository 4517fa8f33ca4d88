// What recording adds to a tick. Two copies of a scene take turns, and one of them is recorded as a daemon
// would.
//
// usage: recording_cost SCENE FOLDER TICKS. It prints JSON, in microseconds of CPU a tick.
#include "server/record/recorder.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

// Both copies are where they would be in the caches, and the writing thread keeps up, as it does in real
// time.
enum { TICKS_A_TURN = 15 };

static double microseconds_of(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

static double take_turn(simulation *sim, recorder *recording) {
    double start = microseconds_of(CLOCK_THREAD_CPUTIME_ID);
    for (int i = 0; i < TICKS_A_TURN; i++) {
        simulation_advance(sim, NULL, 0);
        if (!recording) continue;
        recorder_tick(recording, sim->world,
                      &(orr_tick_entries){sim->commands.items, sim->outcomes.items, NULL, sim->outcomes.count,
                                          .script_state = orr_rules_state(sim->rules)});
    }
    return microseconds_of(CLOCK_THREAD_CPUTIME_ID) - start;
}

static void measure(simulation sims[2], archive *folder, long ticks) {
    recorder *recording = recorder_start(folder, &(recorded_match){"bench", 1, &sims[1]});
    archive_flush(folder);
    double plain = 0, recorded = 0, done = 0;
    double others = microseconds_of(CLOCK_THREAD_CPUTIME_ID) - microseconds_of(CLOCK_PROCESS_CPUTIME_ID);
    for (long tick = 0; tick < ticks && !orr_world_ended(sims[0].world, NULL); tick += TICKS_A_TURN) {
        plain += take_turn(&sims[0], NULL);
        recorded += take_turn(&sims[1], recording);
        archive_flush(folder);
        done += TICKS_A_TURN;
    }
    others += microseconds_of(CLOCK_PROCESS_CPUTIME_ID) - microseconds_of(CLOCK_THREAD_CPUTIME_ID);
    printf("{\"bodies\": %u, \"plain\": %.3f, \"recorded\": %.3f, \"other_threads\": %.3f}\n",
           orr_world_counts(sims[0].world).bodies, plain / done, recorded / done, others / done);
    recorder_end(recording, sims[1].world, true);
    recorder_release(recording);
}

int main(int count, char **arguments) {
    simulation sims[2] = {0};
    orr_error error = {.message = "usage: recording_cost SCENE FOLDER TICKS"};
    bool loaded = count == 4;
    for (int i = 0; loaded && i < 2; i++)
        loaded = simulation_load(&sims[i], &(simulation_def){arguments[1], .recorded = true}, &error);
    archive *folder = loaded ? archive_open(&(record_options){arguments[2]}, NULL, NULL, &error) : NULL;
    if (folder) measure(sims, folder, strtol(arguments[3], NULL, 10));
    if (!folder) fprintf(stderr, "%s\n", error.message);
    bool good = folder && archive_close(folder);
    for (int i = 0; i < 2; i++) simulation_close(&sims[i]);
    return good ? EXIT_SUCCESS : EXIT_FAILURE;
}
