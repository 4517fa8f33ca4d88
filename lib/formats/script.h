// A --commands file: JSON Lines, one command a line, each with the tick that it applies at.
#pragma once

#include "base/arena.h"
#include "base/memory.h"
#include "formats/source.h"
#include "orrery/command.h"

typedef struct orr_script_line {
    uint64_t tick;
    uint32_t begin, end; // in the source
} orr_script_line;

// {0} is a script with no commands.
typedef struct orr_script {
    orr_source source;
    ORR_ARRAY(orr_script_line) lines; // by tick, and then in file order
    uint32_t taken;                   // how many have been handed out
    ORR_ARRAY(orr_command) commands;  // of the latest tick
    orr_arena arena;
} orr_script;

// Checks every line. It keeps `path`. Free the script whether or not this succeeds.
bool orr_script_open(orr_script *script, const char *path, orr_error *error);
void orr_script_free(orr_script *script);

// Fills `commands` with those of `tick`. Call it for each tick in turn.
void orr_script_advance(orr_script *script, uint64_t tick);
// Puts the place of one of `commands` before the error's message, and gives false.
bool orr_script_blame(const orr_script *script, uint32_t index, orr_error *error);
