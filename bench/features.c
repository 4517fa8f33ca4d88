// Times what a scene's ticks do not show: sleep, rollback, loading, queries and churn. It uses the public
// API alone, on one thread, and prints one JSON object whose keys say what was measured.
//
// usage: features sleep|rays|load|churn SCENE TICKS
#include "server/footprint.h"

#include <orrery.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static orr_error error;

static void require(bool good) {
    if (good) return;
    fprintf(stderr, "%s\n", error.message);
    exit(1);
}

static double now_ms(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec * 1e3 + (double)time.tv_nsec / 1e6;
}

static void report(const char *when, const char *what, double value) {
    static char separator = '{';
    printf("%c\"%s: %s\":%.6g", separator, when, what, value);
    separator = ',';
}

static double uniform(double low, double high) {
    static unsigned short state[3] = {1};
    return low + (high - low) * erand48(state);
}

static orr_world *open_and_report(const char *scene) {
    double start_ms = now_ms();
    orr_world *world = orr_scene_open(scene, &error);
    require(world != NULL);
    report("loading", "seconds", (now_ms() - start_ms) / 1000);
    report("loading", "bodies", orr_world_counts(world).bodies);
    report("loading", "resident MiB after it", resident_mib());
    return world;
}

static double mean_tick_ms(orr_world *world, int ticks) {
    double start_ms = now_ms();
    for (int tick = 0; tick < ticks; tick++) orr_world_step(world, NULL, 0, NULL);
    return (now_ms() - start_ms) / ticks;
}

// The first round is not timed: it sizes the memory that a game would keep.
static void time_rollback(orr_world *world, const char *when, double awake_tick_ms) {
    enum { ROUNDS = 5 };
    orr_world *spare = orr_world_create();
    orr_buffer saved = {0};
    double copy_ms = 0, bytes_ms = 0;
    for (int round = 0; round <= ROUNDS; round++) {
        double start_ms = now_ms();
        orr_world_copy(spare, world);
        orr_world_copy(world, spare);
        double copied_ms = now_ms();
        saved.size = 0;
        orr_world_save(world, ORR_SAVE_WITHOUT_MESHES, &saved);
        require(orr_world_restore(world, (orr_bytes){saved.data, saved.size}, &error));
        if (round == 0) continue;
        copy_ms += (copied_ms - start_ms) / ROUNDS;
        bytes_ms += (now_ms() - copied_ms) / ROUNDS;
    }
    report(when, "a copy there and back, in awake ticks", copy_ms / awake_tick_ms);
    report(when, "saving to bytes and restoring, in awake ticks", bytes_ms / awake_tick_ms);
    report(when, "saved MiB", (double)saved.size / (1 << 20));
    orr_buffer_free(&saved);
    orr_world_destroy(spare);
}

// The scene is timed once it has landed, and again once it sleeps or the ticks run out.
static orr_world *measure_sleep(const char *scene, int ticks) {
    enum { LANDING_TICKS = 300, TIMED_TICKS = 30 };
    orr_world *world = orr_scene_open(scene, &error);
    require(world != NULL);
    mean_tick_ms(world, LANDING_TICKS);
    double awake_ms = mean_tick_ms(world, TIMED_TICKS);
    report("landed", "bodies awake", orr_world_counts(world).awake_bodies);
    report("landed", "ms a tick", awake_ms);
    time_rollback(world, "landed", awake_ms);

    while (orr_world_counts(world).awake_bodies && orr_world_tick(world) < (uint64_t)ticks)
        orr_world_step(world, NULL, 0, NULL);
    report("settled", "at tick", (double)orr_world_tick(world));
    report("settled", "bodies awake", orr_world_counts(world).awake_bodies);
    report("settled", "a tick, in % of an awake one", 100 * mean_tick_ms(world, TIMED_TICKS) / awake_ms);
    time_rollback(world, "settled", awake_ms);
    return world;
}

// Rays 100 m long, from random places 2 m up in the middle 500 m of the level, and aimed a little downward.
static orr_world *measure_rays(const char *scene, int ticks) {
    (void)ticks;
    enum { BATCH = 1000, BATCHES = 200 };
    orr_probe *rays = calloc(BATCH, sizeof *rays);
    orr_hit *hits = calloc(BATCH, sizeof *hits);
    orr_world *world = open_and_report(scene);
    double total_ms = 0, hit_count = 0;
    for (int batch = 0; batch < BATCHES; batch++) {
        for (int i = 0; i < BATCH; i++) {
            double heading = uniform(0, 2 * M_PI), dip = uniform(0, 0.3), reach = 100 * cos(dip);
            rays[i] = (orr_probe){.origin = {uniform(-250, 250), 2, uniform(-250, 250)},
                                  .travel = {reach * cos(heading), -100 * sin(dip), reach * sin(heading)}};
        }
        double start_ms = now_ms();
        require(orr_world_cast(world, rays, BATCH, hits, &error));
        total_ms += now_ms() - start_ms;
        for (int i = 0; i < BATCH; i++) hit_count += hits[i].body != 0;
    }
    report("rays", "a second", 1000.0 * BATCH * BATCHES / total_ms);
    report("rays", "% that hit", 100 * hit_count / (BATCH * BATCHES));
    free(rays);
    free(hits);
    return world;
}

static orr_world *measure_load(const char *scene, int ticks) {
    (void)ticks;
    return open_and_report(scene);
}

enum { SPAWNS = 100, LIFE_TICKS = 10 };

// Removes the bodies of `batch`, if it has any yet, and fills it with new ones thrown at the ground.
static void churn_once(orr_world *world, orr_id batch[SPAWNS]) {
    orr_command *commands = calloc(2 * SPAWNS, sizeof *commands);
    orr_outcome outcomes[2 * SPAWNS];
    size_t count = 0;
    for (int i = 0; i < SPAWNS; i++) {
        orr_body_def def = orr_default_body();
        def.shape =
            (orr_shape){i % 2 ? ORR_SPHERE : ORR_BOX, .radius = 0.5F, .half_extents = {0.5F, 0.5F, 0.5F}};
        memcpy(def.position, (double[]){uniform(-50, 50), 0.7, uniform(-50, 50)}, sizeof def.position);
        def.velocity[1] = -3;
        commands[count++] = (orr_command){ORR_DO_SPAWN, .def = def};
    }
    for (int i = 0; i < SPAWNS && batch[i]; i++)
        commands[count++] = (orr_command){ORR_DO_REMOVE, .body.id = batch[i]};
    orr_world_step(world, commands, count, outcomes);
    for (size_t i = 0; i < count; i++) {
        if (outcomes[i].error.status != ORR_OK) error = outcomes[i].error, require(false);
        if (i < SPAWNS) batch[i] = outcomes[i].id;
    }
    free(commands);
}

// The scene gives the ground.
static orr_world *measure_churn(const char *scene, int ticks) {
    static orr_id batches[LIFE_TICKS][SPAWNS];
    orr_world *world = orr_scene_open(scene, &error);
    require(world != NULL);
    int window = ticks < 2000 ? (ticks + 1) / 2 : 1000;
    double start_ms = 0;
    for (int tick = 1; tick <= ticks; tick++) {
        if (tick == 1 || tick == ticks - window + 1) start_ms = now_ms();
        churn_once(world, batches[tick % LIFE_TICKS]);
        if (tick != window && tick != ticks) continue;
        char when[48];
        snprintf(when, sizeof when, "ticks %d to %d", tick - window + 1, tick);
        report(when, "ms a tick", (now_ms() - start_ms) / window);
        report(when, "resident MiB", resident_mib());
    }
    return world;
}

int main(int count, char **arguments) {
    static const struct {
        const char *name;
        orr_world *(*measure)(const char *scene, int ticks);
    } cases[] = {
        {"sleep", measure_sleep}, {"rays", measure_rays}, {"load", measure_load}, {"churn", measure_churn}};
    for (size_t i = 0; count == 4 && i < sizeof cases / sizeof *cases; i++) {
        if (strcmp(arguments[1], cases[i].name) != 0) continue;
        orr_world_destroy(cases[i].measure(arguments[2], (int)strtol(arguments[3], NULL, 10)));
        puts("}");
        return 0;
    }
    fputs("usage: features sleep|rays|load|churn SCENE TICKS\n", stderr);
    return 2;
}
