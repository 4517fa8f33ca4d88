// The orrery program.
#include "server/options.h"
#include "server/output.h"

#include <errno.h>
#include <signal.h>
#include <string.h>

int main(int count, char **arguments) {
    // A file that outgrows its quota is then a write error like any other.
    signal(SIGXFSZ, SIG_IGN);
    exit_status status = run_command_line(count, arguments);
    if ((fflush(stdout) == 0 && !ferror(stdout)) || status != EXIT_DONE) return (int)status;
    say("orrery: cannot write to standard output: %s", strerror(errno));
    return EXIT_BAD_INPUT;
}
