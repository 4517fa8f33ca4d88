// Flags, help, `check` and `bench`.
#include "tests/support/program.h"

#include <unistd.h>

PROGRAM_SUITE(command_line);

Test(command_line, each_subcommand_has_its_own_help) {
    const char *const cases[][3] = {{"serve", "--lockstep", "--ticks"},
                                    {"run", "--trace", "--listen"},
                                    {"bench", "--ticks N", "--trace"},
                                    {"check", "--contacts", "--record"},
                                    {"verify", "--simd", "SCENE"}};
    for (size_t i = 0; i < ORR_COUNT_OF(cases); i++) {
        program_run run = run_program(ARGUMENTS(cases[i][0], "--help"));
        cr_expect_eq(run.status, 0);
        expect_text(run.out, cases[i][1]);
        cr_expect_null(strstr(run.out, cases[i][2]));
    }
    expect_text(run_program(ARGUMENTS("--version")).out, "orrery " ORR_RELEASE);
}

Test(command_line, a_wrong_argument_is_named) {
    expect_refusal(ARGUMENTS("generate", "--man"), "nearest known one is '--help'");
    expect_refusal(ARGUMENTS("rnu"), "nearest known one is 'run'");
    expect_refusal(ARGUMENTS("run", "demo"), "'--ticks N' is missing");
    expect_refusal(ARGUMENTS("run", "--ticks", "1"), "SCENE is missing");
    expect_refusal(ARGUMENTS("run", "demo", "--tiks", "1"), "nearest known one is '--ticks'");
    expect_refusal(ARGUMENTS("run", "demo", "--ticks", "-1"), "'--ticks' is -1");
    expect_refusal(ARGUMENTS("run", "demo", "--ticks=1x"), "'--ticks' is '1x'");
    expect_refusal(ARGUMENTS("run", "demo", "--ticks", "--json"), "'--ticks' has no value");
    expect_refusal(ARGUMENTS("run", "demo", "--ticks=1", "--ticks=2"), "given twice");
    expect_refusal(ARGUMENTS("check", "demo", "--threads", "0"), "from 1 to 256");
    expect_refusal(ARGUMENTS("check", "demo", "--simd", "avx"), "such as 'avx2'");
    expect_refusal(ARGUMENTS("check", "demo", "demo"), "one argument too many");
    expect_refusal(ARGUMENTS("check", scratch_path("no\x1b[2Jfile")), "no\\x1b[2Jfile: cannot read it");
    expect_refusal(ARGUMENTS("bench", "demo", "--ticks", "0"), "expected 1 to");
}

Test(command_line, a_file_past_the_limit_is_refused_unread) {
    const char *path = scratch_file("huge.json", "");
    cr_assert_eq(truncate(path, (1L << 30) + 1), 0);
    expect_refusal(ARGUMENTS("check", path), "the limit is 1 GiB");
}

Test(command_line, check_lists_what_overlaps) {
    const char *scene =
        scratch_file("scene.json", "{'bodies': [{'sphere': 1}, {'position': [1.5, 0, 0], 'shapes': ["
                                   "{'sphere': 1, 'name': 'near'}, {'sphere': 1, 'position': [5, 0, 0]}]}]}");
    const orr_value *result = program_result(ARGUMENTS("check", scene, "--contacts", "--json"));
    expect_json(result, "bodies", "2");
    expect_json(result, "shapes", "3");
    expect_json(result, "contacts.0.part_b", "'near'");
    expect_json(result, "contacts.1", "absent");
    cr_expect_float_eq(number_at(result, "contacts.0.depth"), 0.5, 1e-5);
    cr_expect_float_eq(number_at(result, "contacts.0.normal.0"), 1, 1e-5);
}

Test(command_line, bench_times_the_same_steps_as_run) {
    const orr_value *bench = program_result(
        ARGUMENTS("bench", "demo", "--ticks", "50", "--simd", "scalar", "--threads", "3", "--json"));
    expect_json(bench, "hash",
                json_at(program_result(ARGUMENTS("run", "demo", "--ticks", "50", "--json")), "hash"));
    expect_json(bench, "simd", "'scalar'");
    expect_json(bench, "threads", "3");
    double phases_ms = 0;
    for (const orr_value *phase = value_at(bench, "phases")->first; phase; phase = phase->next)
        phases_ms += phase->number;
    cr_expect(phases_ms > 0 && phases_ms <= number_at(bench, "ms_mean") + 1e-5);
    cr_expect(number_at(bench, "ms_p50") <= number_at(bench, "ms_p99") && number_at(bench, "rss_mib") > 0);
}
