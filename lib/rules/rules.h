// A game's rules: one Lua script, which reads one world and answers with commands. docs/rules.md is its
// manual.
//
// Each tick goes: join, leave and input, as they come; decide; orr_world_step; observe. Only `decide` runs
// the script. Rules share nothing, and are for one thread at a time. NULL is a game with no rules, which
// every function takes.
#pragma once

#include "orrery/world.h"

typedef struct orr_rules orr_rules;

// Zero takes the default.
typedef struct orr_rules_limits {
    uint32_t steps;      // a tick: Lua's instructions, and the library's work in the same coin
    uint32_t memory_mib; // all that the script holds
} orr_rules_limits;

typedef struct orr_rules_def {
    orr_world *world; // must outlive the rules
    const char *name; // of the script, as the scene writes it
    orr_bytes params; // a packed map, or empty
    orr_rules_limits limits;
    // Gives the script, or a file that it requires, as UTF-8 that holds until the next call.
    bool (*read)(void *user, const char *name, orr_bytes *text, orr_error *error);
    void *user;
} orr_rules_def;

// Loads the script, and calls no hook. It keeps only `world`.
orr_rules *orr_rules_create(const orr_rules_def *def, orr_error *error);
void orr_rules_destroy(orr_rules *rules);
// Of the text of the script and all that it requires. 0 with no rules.
uint64_t orr_rules_hash(const orr_rules *rules);

// These three wait for the next `decide`, in order. A join of a player who is in, and a leave or an input of
// one who is not, does nothing. `team` may be NULL.
void orr_rules_join(orr_rules *rules, const char *player, const char *team);
void orr_rules_leave(orr_rules *rules, const char *player);
// `data` is a packed value. `seen` is the tick on the player's screen, or 0 if it did not say.
void orr_rules_input(orr_rules *rules, const char *player, orr_bytes data, double seen);

// Runs the hooks, and gives the commands for the next tick, which hold until the next call. If the script
// fails, the one command is an `end` whose result is {"error": why}.
const orr_command *orr_rules_decide(orr_rules *rules, size_t *count);
// Takes in the tick that has just been stepped. `outcomes` are those of decide's commands, or NULL.
void orr_rules_observe(orr_rules *rules, const orr_outcome *outcomes);

// Why the script was stopped, as "file:line: what is wrong", or NULL.
const orr_error *orr_rules_fault(const orr_rules *rules);
// Takes the next line for the log: what the script printed, or a warning. NULL if there is none.
const char *orr_rules_next_note(orr_rules *rules);

// All that the rules carry from an `observe` to the next `decide`: the script's `state`, timers, scores,
// random numbers, and the events that it has yet to hear of. It holds until the next `observe`.
orr_bytes orr_rules_state(const orr_rules *rules);
// Goes on from such bytes, which it checks like any other input. It calls no hook. After a failure the rules
// are good only for destroying.
bool orr_rules_restore(orr_rules *rules, orr_bytes state, orr_error *error);
