// `orrery ctl`, against a running daemon.
#include "tests/support/client.h"

PROGRAM_SUITE(ctl);

#define CTL(...) ARGUMENTS("ctl", "--connect", text_of("127.0.0.1:%u", daemon.port), __VA_ARGS__)
#define RESULT(...) program_result(CTL(__VA_ARGS__, "--json"))

Test(ctl, takes_a_match_from_its_start_to_its_end) {
    test_daemon daemon = start_daemon(ARGUMENTS(scratch_file("empty.json", "{}")));
    expect_json(RESULT("create", "guards", "g", "--paused", "--seed", "1"), "match", "'g'");
    expect_json(RESULT("step", "g"), "tick", "1");
    expect_json(RESULT("step", "g", "9"), "tick", "10");
    expect_text(run_program(CTL("list")).out, "g                   guards              10 ");
    expect_json(RESULT("reset", "g"), "epoch", "2");
    RESULT("resume", "g");
    const char *id = json_at(RESULT("command", "g", "{\"do\": \"spawn\", \"def\": {\"sphere\": 2}}"), "id");
    expect_json(RESULT("inspect", "g", id), "def.sphere", "2");
    expect_json(RESULT("stats", "g"), "clients", "0");
    int player = greet_daemon(daemon, "'role': 'player', 'match': 'g', 'player': 'ann'", NULL);
    RESULT("kick", "g", "ann");
    expect_dismissal(player, "kicked");
    RESULT("end", "g");
    cr_expect_eq(value_at(RESULT("list"), "matches")->count, 1);
    stop_daemon(daemon);
}

Test(ctl, says_what_is_wrong) {
    const char *key = scratch_file("key", repeated("k", 32));
    test_daemon daemon = start_daemon(ARGUMENTS("guards", "--token-key", key));
    const char *token =
        scratch_file("token", run_program(ARGUMENTS("token", "--token-key", key, "--role", "admin")).out);
    expect_refusal(CTL("list"), "needs a \"token\"");
    expect_refusal(CTL("--token-file", token, "pause", "other"), "there is no match \"other\" (not_found)");
    expect_refusal(CTL("--token-file", token, "step", "guards"), "needs it paused");
    expect_refusal(CTL("--token-file", token, "--tls", "list"), "TLS");
    expect_refusal(CTL("puase", "guards"), "the nearest known one is \"pause\"");
    expect_refusal(CTL("kick", "guards"), "orrery ctl kick MATCH PLAYER [REASON]");
    expect_refusal(CTL("step", "guards", "many"), "expected a number");
    stop_daemon(daemon);
}
