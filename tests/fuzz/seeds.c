// The fuzz targets on their seeds, whole and cut short. `make fuzz` is what searches.
#include "tests/fuzz/fuzz.h"

#include <criterion/criterion.h>
#include <unistd.h>

static const fuzz_target *target;
static int planted, refusals;

static void try_seed(orr_bytes seed) {
    enum { CUTS = 4 };
    orr_buffer copy = {0};
    orr_buffer_append(&copy, seed.data, seed.size);
    cr_expect(target->take(orr_buffer_bytes(&copy)), "%s refuses its seed %d", target->name, planted);
    for (size_t cut = 0; cut < CUTS; cut++)
        refusals += !target->take((orr_bytes){copy.data, cut * copy.size / CUTS});
    planted++;
    orr_buffer_free(&copy);
}

// The tools that the targets run print their results and refusals.
static void silence(void) {
    fuzz_log = fdopen(dup(STDERR_FILENO), "w");
    cr_assert(freopen("/dev/null", "w", stdout) && freopen("/dev/null", "w", stderr));
}

Test(fuzz, every_target_takes_its_seeds_and_survives_them_cut_short, .init = silence, .timeout = 120) {
    for (const fuzz_target *const *each = fuzz_targets; (target = *each); each++) {
        planted = refusals = 0;
        target->sow(try_seed);
        cr_expect(planted > 1 && refusals > 1, "%s", target->name);
    }
}
