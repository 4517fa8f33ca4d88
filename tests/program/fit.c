// What `orrery bench --fit` prints and refuses. How many copies fit is the machine's business.
#include "tests/support/program.h"

#include <math.h>

PROGRAM_SUITE(fit);

Test(fit, gives_a_whole_number_of_copies_that_kept_up_and_says_what_it_ran) {
    const orr_value *result =
        program_result(ARGUMENTS("bench", "demo", "--fit", "--ticks", "20", "--simd", "scalar", "--json"));
    double copies = number_at(result, "copies"), load = number_at(result, "load");
    cr_expect(copies >= 0 && copies == floor(copies));
    cr_expect(copies > 0 ? load > 0 && load <= 1 : load >= 1, "%g copies at a load of %g", copies, load);
    expect_text("'time' or 'memory'", json_at(result, "limit"));
    expect_json(result, "from_tick", "20");
    expect_json(result, "tick_rate", "60");
    expect_json(result, "simd", "'scalar'");
    cr_expect_gt(number_at(result, "bodies"), 0);
}

Test(fit, needs_no_ticks_and_refuses_a_match_that_ends_or_more_threads) {
    const char *scene = scratch_file("ball.json", "{'bodies': [{'sphere': 1}]}");
    const char *commands = scratch_file("end.jsonl", "{'tick': 302, 'do': 'end'}");
    expect_refusal(ARGUMENTS("bench", scene, "--fit", "--commands", commands), "the match ends at tick 302");
    expect_refusal(ARGUMENTS("bench", scene, "--fit", "--threads", "2"), "measures one core");
}
