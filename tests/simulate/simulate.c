// Runs each seed's trial in a process of its own, so that a crash or a hang names its seed too. The program
// then plays the same match on real threads, records it and verifies the recording.
#include "author.h"
#include "trial.h"

#include "tests/support/program.h"

#include <inttypes.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

enum { HUNG_AFTER_CPU_SECONDS = 100 };

typedef struct findings {
    census seen;
    trial_result result;
} findings;

static bool prints_hash(const char *const *arguments, uint64_t hash) {
    program_run run = run_program(arguments);
    if (run.status == 0 && strstr(run.out, text_of("hash %016" PRIx64, hash))) return true;
    fprintf(stderr, "orrery %s exits %d; expected hash %016" PRIx64 "\n%s%s", arguments[0], run.status, hash,
            run.out, run.err);
    return false;
}

static bool program_agrees(const char *folder, trial_result result) {
    const char *recording = text_of("%s/match.orr", folder);
    unlink(recording);
    return prints_hash(ARGUMENTS("run", text_of("%s/scene.json", folder), "--commands",
                                 text_of("%s/commands.jsonl", folder), "--ticks",
                                 text_of("%" PRIu64, result.ticks), "--threads", "3", "--record", recording),
                       result.hash) &&
           prints_hash(ARGUMENTS("verify", recording, "--threads", "1"), result.hash);
}

static bool seed_holds(uint64_t seed, const char *folder, findings *shared) {
    shared->seen.features[SAW_SEEDS]++;
    pid_t process = fork();
    cr_assert(process >= 0);
    if (process == 0) {
        setrlimit(RLIMIT_CPU, &(struct rlimit){HUNG_AFTER_CPU_SECONDS, HUNG_AFTER_CPU_SECONDS});
        shared->result = run_trial(seed, folder, &shared->seen);
        _exit(0);
    }
    int status = wait_for_program(process);
    if (status > 128) fprintf(stderr, "%s\n", strsignal(status - 128));
    if (status || !program_agrees(folder, shared->result)) return false;
    shared->seen.features[SAW_RECORDINGS]++;
    return true;
}

static const census *try_seeds(uint64_t first, uint64_t last, const char *folder) {
    findings *shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    cr_assert(shared != MAP_FAILED);
    for (uint64_t seed = first; seed <= last; seed++)
        cr_expect(seed_holds(seed, folder, shared),
                  "seed %" PRIu64 " fails; repeat it with: make simulate SEEDS=%" PRIu64, seed, seed);
    return &shared->seen;
}

PROGRAM_SUITE(simulate);

Test(simulate, random_matches_reach_every_feature_and_agree_however_they_are_run) {
    cr_expect_eq(census_gaps(try_seeds(1, ROUND_OF_SEEDS, scratch_path(".")), stderr), 0);
}

// For `make simulate`, which may run for hours.
Test(simulate_more, the_seeds_that_are_asked_for_agree, .fini = remove_scratch_folder) {
    char *seeds = getenv("SIMULATE_SEEDS"), *folder = getenv("SIMULATE_FOLDER");
    if (!seeds || !folder) cr_skip_test("`make simulate` runs this");
    uint64_t first = strtoull(seeds, &seeds, 10),
             last = *seeds == '-' ? strtoull(seeds + 1, &seeds, 10) : first;
    cr_assert(!*seeds && first && first <= last, "expected SEEDS=N or SEEDS=FIRST-LAST");
    census_print(try_seeds(first, last, folder), stderr);
}
