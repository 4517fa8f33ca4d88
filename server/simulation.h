// A world made from the command line's scene, with the threads and the commands that it runs with.
#pragma once

#include "formats/bundle.h"
#include "formats/script.h"
#include "orrery/world.h"
#include "server/built_in.h"
#include "server/pool.h"

typedef struct simulation_options {
    host_options host;
    const char *commands; // a file of them, or NULL
} simulation_options;

// The group for `--commands`. It fills the same struct as host_flags does.
extern const flag script_flags[];

typedef struct simulation {
    char name[64]; // of the match: the scene's, made safe for a file name
    orr_bundle bundle;
    orr_world *world;
    pool *pool;
    orr_host host;
    orr_script script;
    ORR_ARRAY(orr_outcome) outcomes; // of the script's latest commands
} simulation;

// Close it whether or not this succeeds. With `recorded`, the bundle keeps the bytes of its files.
bool simulation_open(simulation *self, const char *scene, const simulation_options *given, bool recorded,
                     orr_error *error);
void simulation_close(simulation *self);

// Whether it has neither reached the tick nor ended.
bool simulation_goes_on(const simulation *self, uint64_t last_tick);
// One tick, with the script's commands. False if the world refused one; the tick has still happened.
bool simulation_step(simulation *self, orr_error *error);
// Says so if the run stopped before some of the script's commands were due.
void simulation_mention_unused_commands(const simulation *self);
