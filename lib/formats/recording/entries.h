// What a match tells its recording, beside the world itself.
#pragma once

#include "orrery/command.h"

// Who sent a command or an input. All zero is nobody: it came from the rules or from a --commands file.
typedef struct orr_origin {
    const char *author;
    uint64_t seq;
} orr_origin;

// A player's place in a match. As a change, it replaces all that was known of that player but its `seq`.
typedef struct orr_seat {
    const char *player; // the `author` of what it sends
    const char *team;   // or NULL
    uint64_t seq;       // the highest that was applied or refused; a change can only raise it
    bool left;          // the player has gone, and the seat is kept for its return
    bool freed;         // a change only: the seat is forgotten
} orr_seat;

// A player's raw input, or a message that was refused before it reached the world. Neither is simulated.
typedef struct orr_audit_entry {
    orr_origin origin;
    double seen;                // input: the tick on the player's screen, or 0
    orr_bytes input;            // a packed value, or empty
    const orr_command *command; // or NULL
    const orr_error *refusal;   // or NULL if it was taken
} orr_audit_entry;

// One tick's record. All zero is a tick in which nobody did anything.
typedef struct orr_tick_entries {
    const orr_command *commands; // as given to orr_world_step; those that it refused go to the audit
    const orr_outcome *outcomes;
    const orr_origin *origins; // or NULL
    size_t count;
    const orr_seat *seats; // taken and left, in order
    size_t seat_count;
    const orr_audit_entry *audit;
    size_t audit_count;
    orr_bytes script_state; // all of it, from orr_rules_state. Only what changed is written
} orr_tick_entries;
