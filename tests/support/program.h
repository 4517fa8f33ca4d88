// Scratch files, and running the orrery program as a user would.
#pragma once

#include "tests/support/values.h"

#include <sys/types.h>

// A suite whose tests may use all that is here. The timeout only ends a test that hangs.
#define PROGRAM_SUITE(name) TestSuite(name, .fini = remove_scratch_folder, .timeout = 120)
void remove_scratch_folder(void);

const char *scratch_path(const char *name);
// Each returns the path. The second takes JSON with ' for ".
const char *scratch_bytes(const char *name, orr_bytes bytes);
const char *scratch_file(const char *name, const char *text);
// With a terminator after them.
orr_bytes file_bytes(const char *path);

#define ARGUMENTS(...) ((const char *const[]){__VA_ARGS__, NULL})

// It is killed if the test ends first. Its stderr goes to the scratch file "stderr".
pid_t start_program(const char *const *arguments, int *out_pipe);
// Its exit status.
int wait_for_program(pid_t process);

typedef struct program_run {
    int status;
    const char *out, *err;
} program_run;

program_run run_program(const char *const *arguments);
// What it prints for --json, which the arguments must include. It must succeed.
const orr_value *program_result(const char *const *arguments);
// It must exit 2, print no result, and say this.
void expect_refusal(const char *const *arguments, const char *message);
