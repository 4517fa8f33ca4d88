// A match as it is simulated: a scene's world, its files and its rules.
#pragma once

#include "formats/scene.h"
#include "formats/script.h"
#include "orrery/world.h"
#include "rules/rules.h"
#include "server/built_in.h"
#include "server/pool.h"

// Where a match comes from. Start from {.scene = ...} or {.files = ...}.
typedef struct simulation_def {
    const char *scene;       // a path, or the name of a built-in scene
    const char *folder;      // if not NULL, the path is relative to this, and may not leave it
    const orr_bundle *files; // in place of `scene`: a recording's, or those of a `recorded` simulation
    const uint64_t *seed;    // in place of the scene's, or NULL
    orr_bytes params;        // a packed map to lay over the scene's, or empty
    orr_rules_limits limits;
    bool recorded; // the bundle keeps the bytes of its files
    bool served;   // the scene keeps the assets that viewers ask for
} simulation_def;

typedef struct simulation_options {
    host_options host;
    const char *commands; // a file of them, or NULL
    orr_rules_limits limits;
} simulation_options;

// The group for `--commands`, whose struct is a simulation_options.
extern const flag script_flags[];
// The group for the limits of a game's rules, whose struct is an orr_rules_limits.
extern const flag rules_flags[];

// Nothing points into it, so it may be moved.
typedef struct simulation {
    char name[64]; // of the match: the scene's, made safe for a file name
    orr_bundle bundle;
    orr_scene scene;
    orr_world *world;
    orr_rules *rules;  // or NULL
    orr_buffer params; // all that the rules were given, packed
    orr_rules_limits limits;
    // Of the latest simulation_advance: the rules' commands, then the caller's.
    ORR_ARRAY(orr_command) commands;
    ORR_ARRAY(orr_outcome) outcomes;
    uint32_t ruled; // how many are the rules'
    // Only simulation_open fills these.
    pool *pool;
    orr_host host;
    orr_script script;
} simulation;

// A world at tick 0 on one thread, and its rules. Close it whether or not this succeeds. To go on from a
// later tick, follow it with orr_world_restore and orr_rules_restore.
bool simulation_load(simulation *self, const simulation_def *def, orr_error *error);
// The same, with the threads and the commands file that a command line asks for.
bool simulation_open(simulation *self, const char *scene, const simulation_options *given, bool recorded,
                     orr_error *error);
void simulation_close(simulation *self);

// Fresh rules from the scene's script, which it must have, for a copy of its world.
orr_rules *simulation_make_rules(simulation *self, orr_world *world, orr_error *error);
// False if the script has failed. The error names it by its path.
bool simulation_rules_hold(const simulation *self, orr_error *error);

// What the host's phase_done is told when the rules have run.
#define RULES_PHASE ORR_PHASE_COUNT

// One tick: runs the rules, steps the world with their commands and then these, and shows them the result.
void simulation_advance(simulation *self, const orr_command *commands, size_t count);

// Whether it has neither reached the tick nor ended.
bool simulation_goes_on(const simulation *self, uint64_t last_tick);
// One tick, with the commands file's. False if the world refused one of those or the rules failed; the tick
// has still happened.
bool simulation_step(simulation *self, orr_error *error);
// Says what the rules have printed, and their warnings.
void simulation_say_notes(simulation *self);
// Says so if the run stopped before some of the script's commands were due.
void simulation_mention_unused_commands(const simulation *self);
