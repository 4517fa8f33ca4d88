// How a subcommand declares itself. server/commands/NAME.c defines NAME_subcommand.
#pragma once

#include "schema/fields.h"

typedef enum exit_status { EXIT_DONE, EXIT_CHECK_FAILED, EXIT_BAD_INPUT, EXIT_NOT_SIMULATED } exit_status;

// What both the help and the man page say.
#define PROGRAM_SUMMARY "a headless, deterministic physics and AI server"
#define EXIT_STATUS_NOTE "0 done, 1 a check failed, 2 bad input, 3 a recording needs another release."
#define SETTINGS_NOTE                                                                                        \
    "A flag such as --log-level may also be the variable ORRERY_LOG_LEVEL, or the key \"log_level\" in "     \
    "the\n"                                                                                                  \
    "config file. A flag wins over a variable, and a variable over the file."

// A member of a struct of options. A list of flags ends with {0}.
typedef struct flag {
    orr_field field;
    const char *argument; // for the help; NULL if it is a switch. FILE and DIR mark paths, and X,... a list.
    const char *help;
    const char *fallback; // is read as if it had been given, or NULL
} flag;

// Flags that fill one struct, which lies `at` bytes into a subcommand's options. A list ends with {0}.
typedef struct flag_group {
    const flag *flags;
    size_t at;
} flag_group;

#define FLAG_GROUPS(...) ((const flag_group[]){__VA_ARGS__, {0}})

typedef struct subcommand {
    const char *name;
    const char *operands; // as "MAP SCEN", "[SCENE]" or "ACTION [WORD...]": it says how many there may be
    const char *summary;
    void (*print_notes)(void); // more for its help, or NULL
    const flag_group *groups;
    size_t options_size;
    bool configurable; // its flags may also come from ORRERY_* variables, and from a --config file
    // The operands end with NULL.
    exit_status (*run)(const void *options, const char *const *operands);
} subcommand;

// The group for `--json`, whose struct is one bool.
extern const flag json_flags[];

// Reads the arguments and runs the subcommand that they name. Both lists end with NULL.
exit_status run_command_line(const subcommand *const *subcommands, char **arguments);
// The list that it was given.
const subcommand *const *known_subcommands(void);
