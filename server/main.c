// The orrery program.
#include "server/command_line.h"
#include "server/output.h"

#include <errno.h>
#include <fcntl.h>
#include <malloc.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

// The Makefile defines SUBCOMMANDS as SUBCOMMAND(name) for each file in server/commands.
#define SUBCOMMAND(name) extern const subcommand name##_subcommand;
SUBCOMMANDS
#undef SUBCOMMAND
#define SUBCOMMAND(name) &name##_subcommand,
static const subcommand *const subcommands[] = {SUBCOMMANDS NULL};

// A file or a socket would take the number of a standard stream that is closed, and be sent its output; and
// libuv aborts on closing such a number. Each is opened the wrong way round, so that using it still fails.
static void hold_standard_streams(void) {
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        if (fcntl(stream, F_GETFD) < 0) open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY);
}

// Left alone, glibc keeps blocks of up to 32 MiB for itself, and so every array that a large world outgrew.
static void give_back_large_blocks(void) {
#ifdef M_MMAP_THRESHOLD
    mallopt(M_MMAP_THRESHOLD, 256 << 10);
    mallopt(M_TRIM_THRESHOLD, 4 << 20);
#endif
}

int main(int count, char **arguments) {
    hold_standard_streams();
    give_back_large_blocks();
    // A file that outgrows its quota is then a write error like any other.
    signal(SIGXFSZ, SIG_IGN);
    exit_status status = run_command_line(subcommands, arguments + (count > 0));
    if ((fflush(stdout) == 0 && !ferror(stdout)) || status != EXIT_DONE) return (int)status;
    say("orrery: cannot write to standard output: %s", strerror(errno));
    return EXIT_BAD_INPUT;
}
