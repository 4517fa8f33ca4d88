// Giving a subcommand's flags their values: from the command line, then ORRERY_* variables, then the config
// file, and then their fallbacks. The first to give one wins.
#pragma once

#include "server/command_line.h"

// One of a subcommand's flags, with the member that it sets.
typedef struct setting {
    const flag *flag;
    void *member;
    bool seen;
} setting;

typedef struct invocation {
    const subcommand *command;
    void *options;
    ORR_ARRAY(setting) settings;
    ORR_ARRAY(const char *) operands;
    const char *config_path;
    orr_arena texts; // those of the config file
} invocation;

// Lists the subcommand's flags, with none given yet. It must then stay where it is.
void invocation_open(invocation *self, const subcommand *command);
void invocation_close(invocation *self);

// `text` is what was given for it on the command line, or NULL.
bool set_from_text(setting *target, const char *text, orr_error *error);

// Each gives values to the settings that have none yet, and to the first operand if it is missing.
bool read_variables(invocation *self, orr_error *error);
bool read_config(invocation *self, orr_error *error);

typedef struct setting_name {
    char text[64];
} setting_name;

// Of "--max-clients", ORRERY_MAX_CLIENTS. Of an operand such as "[SCENE]", ORRERY_SCENE.
setting_name variable_for(const char *name);
