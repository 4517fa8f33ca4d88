// The orrery program.
#include "server/command_line.h"
#include "server/output.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

// The Makefile defines SUBCOMMANDS as SUBCOMMAND(name) for each file in server/commands.
#define SUBCOMMAND(name) extern const subcommand name##_subcommand;
SUBCOMMANDS
#undef SUBCOMMAND
#define SUBCOMMAND(name) &name##_subcommand,
static const subcommand *const subcommands[] = {SUBCOMMANDS NULL};

int main(int count, char **arguments) {
    // A file that outgrows its quota is then a write error like any other.
    signal(SIGXFSZ, SIG_IGN);
    exit_status status = run_command_line(subcommands, arguments + (count > 0));
    if ((fflush(stdout) == 0 && !ferror(stdout)) || status != EXIT_DONE) return (int)status;
    say("orrery: cannot write to standard output: %s", strerror(errno));
    return EXIT_BAD_INPUT;
}
