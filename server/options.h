// The command line: subcommands, their flags, and their help.
#pragma once

#include "orrery/host.h"

#include <stdio.h>

typedef enum subcommand { SERVE, RUN, BENCH, CHECK, VERIFY, PATH, SUBCOMMAND_COUNT } subcommand;

typedef enum exit_status { EXIT_DONE, EXIT_CHECK_FAILED, EXIT_BAD_INPUT, EXIT_NOT_SIMULATED } exit_status;

typedef enum remote_access { NO_REMOTE, REMOTE_VIEWER, REMOTE_ADMIN } remote_access;

// Each field but the first three is the flag of the same name.
typedef struct options {
    subcommand subcommand;
    const char *input;    // a scene, a recording or a map
    const char *problems; // that follow a map
    uint64_t ticks, every;
    const char *commands, *trace, *record, *listen;
    remote_access remote;
    uint32_t max_clients, threads;
    orr_simd simd;
    bool lockstep, contacts, fit, json;
} options;

// Reads the arguments and runs the subcommand that they name.
exit_status run_command_line(int count, char **arguments);

exit_status serve_main(const options *given);
exit_status run_main(const options *given);
exit_status bench_main(const options *given);
exit_status fit_main(const options *given);
exit_status check_main(const options *given);
exit_status verify_main(const options *given);
exit_status path_main(const options *given);
