// The program, started with a standard stream closed. No socket or file may take that stream's number.
#include "tests/support/program.h"

#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

PROGRAM_SUITE(streams);

Test(streams, a_daemon_with_no_standard_input_stops_cleanly) {
    dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    cr_assert_eq(fcntl(STDIN_FILENO, F_SETFD, FD_CLOEXEC), 0);
    int out = -1;
    pid_t daemon = start_program(ARGUMENTS("serve", "guards", "--lockstep", "--listen", "127.0.0.1:0"), &out);
    cr_assert_gt(read(out, (char[64]){0}, 64), 0);
    kill(daemon, SIGTERM);
    cr_expect_eq(wait_for_program(daemon), 0);
}
