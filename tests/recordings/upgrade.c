// Recordings across releases: the files that are kept here, and a build whose physics is different.
#include "tests/recordings/support.h"

#include <glob.h>
#include <signal.h>
#include <stdlib.h>

PROGRAM_SUITE(upgrade);

// Changes the program that is run from here on, between this build and orrery-other (see other.mk).
static void change_release(void) {
    const char *program = getenv("ORRERY") ? getenv("ORRERY") : "build/orrery",
               *other = strstr(program, "-other");
    bool is_other = other && !other[strlen("-other")];
    setenv("ORRERY",
           is_other ? text_of("%.*s", (int)(other - program), program) : text_of("%s-other", program), 1);
}

// Each is 330 ticks of one match. Whatever has become of the physics, these facts were recorded.
Test(upgrade, every_released_format_still_opens) {
    glob_t kept;
    cr_assert(glob("tests/recordings/format-*.orr", 0, NULL, &kept) == 0 && kept.gl_pathc >= 2);
    for (size_t i = 0; i < kept.gl_pathc; i++) {
        const char *path = kept.gl_pathv[i];
        const orr_value *info = program_result(ARGUMENTS("info", path, "--json"));
        cr_expect_eq(run_program(ARGUMENTS("verify", path)).status,
                     value_at(info, "segments.0.exact")->boolean ? 0 : 3);
        const orr_value **poses = output_lines(ARGUMENTS("export", path, "--track"));
        cr_assert_eq(count_lines(poses), 331);
        expect_json(poses[330], "hash", json_at(info, "hash"));
        expect_json(poses[300], "bodies.2.props", "{'worth':3}");
        cr_expect_float_eq(number_at(poses[300], "bodies.1.position.1"), 0.5, 0.02);
        expect_json(output_lines(ARGUMENTS("export", path, "--what", "commands"))[2], "command.name",
                    "'goal'");
        int client = join_with(start_replay(ARGUMENTS(path)), ", 'paused': true", NULL);
        expect_json(ask_for(client, "'type': 'seek', 'tick': 123").snapshot, "hash",
                    json_at(poses[123], "hash"));
        join_with(start_daemon(ARGUMENTS(path, "--from", "300", "--lockstep")), "", &info);
        expect_json(info, "tick", "300");
    }
    globfree(&kept);
    const orr_value **tracked = output_lines(ARGUMENTS("export", "tests/recordings/format-1.orr", "--track"));
    expect_json(tracked[150], "events.0", "{'tick':150,'event':'emit','name':'goal','data':{'by':'ann'}}");
    expect_json(tracked[120], "bodies.4.name", "'late'");
}

// 120 ticks of the built-in `guards`, as release 0.1.0 recorded them.
Test(upgrade, a_released_recording_verifies_for_as_long_as_its_simulation_version_lasts) {
    const char *path = "tests/recordings/simulation-2.orr";
    cr_expect_eq(run_program(ARGUMENTS("verify", path)).status, ORR_SIMULATION_VERSION == 2 ? 0 : 3);
    int client = join_with(start_replay(ARGUMENTS(path)), ", 'paused': true", NULL);
    expect_json(ask_for(client, "'type': 'seek', 'tick': 120").snapshot, "hash",
                json_at(program_result(ARGUMENTS("info", path, "--json")), "hash"));
}

Test(upgrade, other_physics_plays_seeks_and_exports_the_whole_match_from_its_track) {
    const char *path = record_yard("old.orr", "");
    const orr_value **trace = trace_of(path);
    change_release();
    const char *fresh = record_yard("new.orr", "");
    cr_assert_gt(number_at(trace[600], "bodies.3.position.0"),
                 number_at(trace_of(fresh)[600], "bodies.3.position.0") + 50);
    program_run run = run_program(ARGUMENTS("verify", path));
    cr_expect_eq(run.status, 3);
    expect_text(run.err, "release " ORR_RELEASE " can");

    run = run_program(ARGUMENTS("export", path));
    expect_text(run.err, "from its track");
    const orr_value **poses = lines_of(run.out);
    cr_assert_eq(count_lines(poses), YARD_TICKS + 1);
    for (int tick = 0; tick <= YARD_TICKS; tick++) {
        expect_same_bodies(poses[tick], trace[tick], 0.002);
        cr_assert_eq(value_at(poses[tick], "events")->count, value_at(trace[tick], "events")->count);
    }
    int client = join_with(start_replay(ARGUMENTS(path)), ", 'paused': true", NULL);
    const int stops[] = {500, 0, 500, 100};
    for (size_t i = 0; i < ORR_COUNT_OF(stops); i++) {
        const orr_value *seen = ask_for(client, text_of("'type': 'seek', 'tick': %d", stops[i])).snapshot;
        expect_json(seen, "hash", json_at(trace[stops[i]], "hash"));
        expect_same_bodies(seen, trace[stops[i]], 0.002);
    }
    const orr_value *parting = from_json(run_program(ARGUMENTS("diff", path, fresh, "--json")).out);
    expect_json(parting, "tick", "1");
    expect_json(parting, "name", "'moon'");
    expect_json(parting, "exact", "false");
}

Test(upgrade, a_cut_and_a_branch_start_from_the_last_exact_poses_and_say_so) {
    const char *path = record_yard("old.orr", ""), *cut = scratch_path("cut.orr");
    const orr_value **trace = trace_of(path);
    change_release();
    expect_text(run_program(ARGUMENTS("cut", path, cut, "--from", "333", "--to", "444")).err,
                "saved state of tick 300");
    int admin =
        join_with(start_daemon(ARGUMENTS(path, "--from", "444", "--lockstep")), ", 'role': 'admin'", NULL);
    expect_text((const char *)file_bytes(scratch_path("stderr")).data, "from its last exact poses");
    expect_same_bodies(ask_for(admin, "'type': 'step', 'ticks': 0").snapshot, trace[300], 0);
    change_release();
    expect_json(program_result(ARGUMENTS("verify", cut, "--json")), "hash", json_at(trace[444], "hash"));
}

// Runs a recorded match for so many ticks more, stops it with the signal, and gives its first and last
// states.
static void go_on(int ticks, int signal, const orr_value *states[2]) {
    test_daemon daemon =
        start_daemon(ARGUMENTS(yard_scene(), "--record", scratch_path("matches"), "--resume", "--lockstep"));
    int admin = join_with(daemon, ", 'role': 'admin'", NULL);
    states[0] = ask_for(admin, "'type': 'step', 'ticks': 0").snapshot;
    states[1] = ask_for(admin, text_of("'type': 'step', 'ticks': %d", ticks)).snapshot;
    signal_daemon(daemon, signal);
}

Test(upgrade, a_match_goes_on_across_releases_in_one_file) {
    const orr_value *first[2];
    const orr_value *second[2];
    const orr_value *third[2];
    go_on(50, SIGTERM, first);
    change_release();
    go_on(280, SIGKILL, second);
    expect_json(second[0], "tick", "50"); // a clean stop loses no tick
    expect_same_bodies(second[0], first[1], 0);
    change_release();
    go_on(10, SIGTERM, third);
    expect_json(third[0], "tick", "300");
    expect_text((const char *)file_bytes(scratch_path("stderr")).data, "from its last exact poses");

    program_run run = run_program(ARGUMENTS("verify", only_recording(), "--json"));
    cr_expect_eq(run.status, 3, "%s", run.err);
    expect_json(from_json(run.out), "needs_release", "'99.0.0'");
    expect_json(from_json(run.out), "diverged_at", "null");
    const orr_value **poses = output_lines(ARGUMENTS("export", only_recording()));
    cr_assert_eq(count_lines(poses), 311);
    expect_same_bodies(poses[50], first[1], 0);
    expect_same_bodies(poses[300], third[0], 0.002);
    expect_same_bodies(poses[310], third[1], 0);
}
