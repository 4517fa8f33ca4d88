// Scratch files, and running the orrery program as a user would.
#define _GNU_SOURCE
#include "tests/support/program.h"

#include "formats/source.h"

#include <fcntl.h>
#include <ftw.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static char *folder;

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place) {
    (void)status, (void)type, (void)place;
    return remove(path);
}

void remove_scratch_folder(void) {
    if (folder) nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

const char *scratch_path(const char *name) {
    const char *base = getenv("TMPDIR");
    if (!folder) folder = mkdtemp((char *)text_of("%s/orrery-test-XXXXXX", base ? base : "/tmp"));
    cr_assert(folder);
    return text_of("%s/%s", folder, name);
}

const char *scratch_bytes(const char *name, orr_bytes bytes) {
    const char *path = scratch_path(name);
    FILE *file = fopen(path, "wb");
    cr_assert(file && fwrite(bytes.data, 1, bytes.size, file) == bytes.size && fclose(file) == 0);
    return path;
}

const char *scratch_file(const char *name, const char *text) {
    return scratch_bytes(name, (orr_bytes){(const uint8_t *)double_quoted(text), strlen(text)});
}

orr_bytes file_bytes(const char *path) {
    orr_buffer bytes = {0};
    orr_error error = {0};
    cr_assert(orr_read_file(path, &bytes, &error), "%s", error.message);
    return keep_bytes(&bytes);
}

pid_t start_program(const char *const *arguments, int *out_pipe) {
    const char *program = getenv("ORRERY"), *command[32] = {program ? program : "build/orrery"};
    for (size_t i = 0; arguments[i]; i++) command[i + 1] = arguments[i];
    int ends[2],
        err = open(scratch_path("stderr"), O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC, 0600);
    cr_assert(pipe2(ends, O_CLOEXEC) == 0 && err >= 0);
    pid_t process = fork();
    if (process == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        dup2(ends[1], STDOUT_FILENO);
        dup2(err, STDERR_FILENO);
        execv(command[0], (char *const *)command);
        _exit(127);
    }
    cr_assert(process > 0);
    close(ends[1]);
    close(err);
    *out_pipe = ends[0];
    return process;
}

int wait_for_program(pid_t process) {
    int status = 0;
    cr_assert_eq(waitpid(process, &status, 0), process);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

program_run run_program(const char *const *arguments) {
    int out_pipe = -1;
    pid_t process = start_program(arguments, &out_pipe);
    orr_buffer out = {0};
    char piece[4096];
    for (ssize_t count; (count = read(out_pipe, piece, sizeof piece)) > 0;)
        orr_buffer_append(&out, piece, (size_t)count);
    program_run run = {.out = (const char *)keep_bytes(&out).data};
    close(out_pipe);
    run.status = wait_for_program(process);
    run.err = (const char *)file_bytes(scratch_path("stderr")).data;
    return run;
}

const orr_value *program_result(const char *const *arguments) {
    program_run run = run_program(arguments);
    cr_assert_eq(run.status, 0, "exit %d: %s", run.status, run.err);
    return from_json(run.out);
}

void expect_refusal(const char *const *arguments, const char *message) {
    program_run run = run_program(arguments);
    cr_expect_eq(run.status, 2, "exit %d: %s", run.status, run.err);
    cr_expect_str_empty(run.out);
    expect_text(run.err, double_quoted(message));
}
