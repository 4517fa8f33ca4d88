// One program for libFuzzer, with every target in it. It reads these variables:
//
//     FUZZ_TARGET   its name
//     FUZZ_FOLDER   where to write its dictionary, and its seeds under corpus/; or unset
//     FUZZ_SECONDS  of CPU after which it stops; or unset
#include "tests/fuzz/driver/mutator.h"

#include "base/hash.h"
#include "tests/fuzz/driver/grammar.h"

#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

int LLVMFuzzerInitialize(int *count, char ***arguments);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed);
orr_simd __wrap_orr_simd_best(void); // NOLINT(*-reserved-identifier,cert-dcl*)

// Both limits count CPU time, which a busy machine does not use up.
enum { SECONDS_FOR_AN_INPUT = 20 };

static const fuzz_target *target;
static const char *folder;
static double budget_s;
static uint64_t tried, accepted;

// Only the scalar kernels are sanitised.
orr_simd __wrap_orr_simd_best(void) { // NOLINT(*-reserved-identifier,cert-dcl*)
    return ORR_SIMD_SCALAR;
}

static double cpu_s(void) {
    return (double)clock() / CLOCKS_PER_SEC;
}

static FILE *create(const char *name) {
    char path[1024];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "wb");
    REQUIRE(file);
    return file;
}

static void plant(orr_bytes seed) {
    mutator_learn(target->form, seed);
    target->take(seed); // which shows the grammar its tables
    if (!folder) return;
    char name[32];
    snprintf(name, sizeof name, "corpus/seed-%016" PRIx64, orr_hash_bytes(seed.data, seed.size, 0));
    FILE *file = create(name);
    REQUIRE(fwrite(seed.data, 1, seed.size, file) == seed.size && fclose(file) == 0);
}

// The formats that hold bodies can take pieces of the yard's.
static void learn_the_yard(void) {
    orr_buffer packed = {0};
    REQUIRE(orr_value_from_json((const char *)project_file(YARD "yard.json").data, &packed, NULL));
    mutator_learn(FORM_PACKED, orr_buffer_bytes(&packed));
    orr_buffer_free(&packed);
}

static void on_too_slow(int signal) {
    (void)signal;
    fail_check(__FILE__, __LINE__, "an input takes under 20 s", ""); // NOLINT(*-signal-handler): it aborts
}

static void report(void) {
    fprintf(fuzz_log, "%s: %.0f s of CPU, %" PRIu64 " inputs, %" PRIu64 " accepted\n", target->name, cpu_s(),
            tried, accepted);
    fflush(fuzz_log);
}

int LLVMFuzzerInitialize(int *count, char ***arguments) { // NOLINT(*-non-const-parameter)
    (void)count, (void)arguments;
    const char *name = getenv("FUZZ_TARGET"), *seconds = getenv("FUZZ_SECONDS");
    for (const fuzz_target *const *each = fuzz_targets; *each; each++)
        if (name && strcmp((*each)->name, name) == 0) target = *each;
    if (!target) {
        for (const fuzz_target *const *each = fuzz_targets; *each; each++) puts((*each)->name);
        if (name) fprintf(stderr, "there is no target \"%s\"; expected one of those\n", name);
        exit(name ? 2 : 0);
    }
    folder = getenv("FUZZ_FOLDER");
    budget_s = seconds ? strtod(seconds, NULL) : 0;
    fuzz_log = fdopen(dup(STDERR_FILENO), "w"); // libFuzzer closes stderr, to silence the tools
    target->sow(plant);
    grammar_stop_learning();
    for (const char *const *word = target->words; word && *word; word++) mutator_add_word(*word);
    if (target->form != FORM_BYTES) grammar_list_words(mutator_add_word);
    if (target->form != FORM_BYTES && target != &token_target) learn_the_yard();
    if (folder) {
        FILE *dictionary = create("words");
        mutator_write_words(dictionary);
        fclose(dictionary);
    }
    signal(SIGVTALRM, on_too_slow);
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    setitimer(ITIMER_VIRTUAL, &(struct itimerval){.it_value.tv_sec = SECONDS_FOR_AN_INPUT}, NULL);
    accepted += target->take((orr_bytes){data, size});
    if (++tried % 16 == 0 && budget_s > 0 && cpu_s() >= budget_s) {
        report();
        budget_s = 0;
        raise(SIGUSR1); // which asks libFuzzer to stop
    }
    return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed) {
    orr_buffer changed = {0};
    bool fits = seed % 4 &&
                mutate_values(target->form, (orr_bytes){data, size}, (uint64_t)seed << 24U, &changed) &&
                changed.size <= room;
    if (fits) orr_copy(data, changed.data, changed.size);
    size = fits ? changed.size : LLVMFuzzerMutate(data, size, room);
    orr_buffer_free(&changed);
    return size;
}
