// Many matches in one daemon: making, listing, pausing and ending them, and looking into them.
#include "tests/support/client.h"

#include <math.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

PROGRAM_SUITE(matches);

static const char BALL[] =
    "{'gravity': [0, 0, 0], 'bodies': [{'name': 'ball', 'sphere': 1, 'velocity': [6, 0, 0]}]}";

static test_daemon start_with_folder(void) {
    cr_assert_eq(mkdir(scratch_path("scenes"), 0700), 0);
    scratch_file("scenes/ball.json", BALL);
    return start_daemon(ARGUMENTS("--scenes", scratch_path("scenes"), "--max-matches", "3"));
}

static double tick_of(int admin, const char *match) {
    return number_at(ask_well(admin, text_of("'type': 'ping', 'match': '%s'", match)), "tick");
}

static void wait_for_tick(int viewer, double tick) {
    while (number_at(next_of_type(viewer, "snapshot"), "tick") < tick) continue;
}

Test(matches, are_created_listed_and_ended) {
    test_daemon daemon = start_with_folder();
    const orr_value *welcome = NULL;
    int admin = greet_daemon(daemon, "'role': 'admin'", &welcome);
    expect_json(welcome, "match", "null");
    ask_in_vain(admin, "'type': 'pause'", "not_found", "lobby");
    ask_well(admin, "'type': 'create', 'match': 'b', 'scene': 'ball.json'");
    const char *invented =
        json_at(ask_well(admin, "'type': 'create', 'scene': 'guards', 'paused': true"), "match");
    expect_text(invented, "'guards-");
    ask_in_vain(admin, "'type': 'create', 'match': 'b', 'scene': 'maze'", "conflict", "already");
    ask_in_vain(admin, "'type': 'create', 'match': '../b', 'scene': 'maze'", "invalid", "letters");
    ask_in_vain(admin, "'type': 'create', 'match': 'a', 'scene': 'none.json'", "not_found", "none.json");
    ask_well(admin, "'type': 'create', 'match': 'a', 'scene': 'ball.json', 'lockstep': true");
    ask_in_vain(admin, "'type': 'create', 'scene': 'maze'", "limit", "3 matches");

    int player = greet_daemon(daemon, "'role': 'player', 'player': 'ann'", &welcome);
    expect_json(welcome, "match", "'b'");
    const orr_value *list = ask_well(admin, "'type': 'list'");
    expect_json(list, "matches.0",
                "{'match':'a','epoch':1,'tick':0,'tick_rate':60,'lockstep':true,'paused':false,"
                "'scene':'ball.json','bodies':1,'clients':0,'players':[],'ended':false}");
    expect_json(list, "matches.1.players", "['ann']");
    expect_json(list, "matches.2.paused", "true");
    expect_text(json_at(list, "scenes"), "'maze'");
    expect_text(json_at(list, "scenes"), "'ball.json'");
    ask_in_vain(player, "'type': 'stats', 'match': 'a'", "forbidden", "another match");

    ask_well(admin, "'type': 'end', 'match': 'b', 'result': 'rain'");
    const orr_value *last = next_of_type(player, "snapshot");
    while (!value_at(last, "ended")) last = next_of_type(player, "snapshot");
    expect_json(last, "result", "'rain'");
    expect_dismissal(player, "ended");
    cr_expect_eq(value_at(ask_well(admin, "'type': 'list'"), "matches")->count, 2);
    ask_well(admin, "'type': 'create', 'match': 'b', 'scene': 'ball.json'");
    stop_daemon(daemon);
}

Test(matches, no_request_reads_outside_the_scene_folder) {
    test_daemon daemon = start_with_folder();
    const char *secret = scratch_file("secret.json", BALL);
    scratch_file("secret.obj", "v 0 0 0\nv 1 0 0\nv 0 0 1\nf 1 2 3\n");
    scratch_file("scenes/leaky.json", "{'bodies': [{'mesh': '../secret.obj'}]}");
    cr_assert_eq(symlink(secret, scratch_path("scenes/link.json")), 0);
    int admin = join_daemon(daemon, "admin");
    const char *const scenes[] = {"../secret.json", secret, "link.json", "leaky.json"};
    for (size_t i = 0; i < ORR_COUNT_OF(scenes); i++)
        expect_json(ask_daemon(admin, text_of("'type': 'create', 'scene': '%s'", scenes[i])), "type",
                    "'error'");
    ask_well(admin, "'type': 'create', 'match': 'm', 'scene': 'ball.json'");
    ask_in_vain(admin, "'type': 'asset', 'match': 'm', 'name': '../secret.obj'", "not_found", "no asset");
    ask_in_vain(admin, "'type': 'asset', 'match': 'm', 'name': 'ball.json'", "not_found", "no asset");
    stop_daemon(daemon);

    daemon = start_daemon(ARGUMENTS(scratch_path("scenes/ball.json")));
    admin = join_daemon(daemon, "admin");
    ask_in_vain(admin, text_of("'type': 'create', 'scene': '%s'", secret), "not_found", "--scenes");
    ask_well(admin, "'type': 'create', 'scene': 'ball'");
    ask_well(admin, "'type': 'create', 'scene': 'maze'");
    stop_daemon(daemon);
}

Test(matches, a_paused_one_moves_only_by_steps_while_the_others_go_on) {
    test_daemon daemon = start_daemon(ARGUMENTS(scratch_file("ball.json", BALL)));
    int admin = greet_daemon(daemon, "'role': 'admin', 'lobby': true", NULL),
        viewer = join_daemon(daemon, "viewer");
    ask_well(admin, "'type': 'create', 'match': 'other', 'scene': 'ball'");
    double paused_at = number_at(ask_well(admin, "'type': 'pause', 'match': 'ball'"), "tick");
    const orr_value *status = next_of_type(viewer, "status");
    expect_json(status, "paused", "true");
    cr_expect_eq(number_at(status, "tick"), paused_at);
    wait_for_tick(greet_daemon(daemon, "'match': 'other'", NULL), tick_of(admin, "other") + 6);
    cr_expect_eq(number_at(ask_well(viewer, "'type': 'ping'"), "clock"), paused_at);
    cr_expect_eq(number_at(next_of_type(join_daemon(daemon, "viewer"), "snapshot"), "tick"), paused_at);

    const orr_value *stepped = ask_for_snapshot(admin, "'type': 'step', 'match': 'ball', 'ticks': 10", NULL);
    cr_expect_float_eq(number_at(stepped, "bodies.0.position.0"), (paused_at + 10) / 10, 1e-4);
    wait_for_tick(viewer, paused_at + 10);
    ask_well(admin, "'type': 'resume', 'match': 'ball'");
    expect_json(next_of_type(viewer, "status"), "paused", "false");
    wait_for_tick(viewer, paused_at + 16);
    const orr_value *ping = ask_well(viewer, "'type': 'ping'");
    cr_expect_geq(number_at(ping, "clock"), number_at(ping, "tick"));
    stop_daemon(daemon);
}

Test(matches, an_endless_step_holds_up_nobody_else_and_can_be_ended) {
    test_daemon daemon = start_daemon(ARGUMENTS(scratch_file("ball.json", BALL), "--threads", "1"));
    int stepper = greet_daemon(daemon, "'role': 'admin', 'lobby': true", NULL),
        admin = join_daemon(daemon, "admin");
    ask_well(stepper, "'type': 'create', 'match': 'heavy', 'scene': 'flock', 'lockstep': true");
    send_message(stepper, "{'type': 'step', 'seq': 1, 'match': 'heavy', 'ticks': 1000000, 'bodies': []}");
    while (tick_of(admin, "heavy") == 0) continue;
    wait_for_tick(admin, tick_of(admin, "ball") + 6);
    ask_well(admin, "'type': 'inspect', 'match': 'heavy', 'body': 1");
    double ended_at = number_at(ask_well(admin, "'type': 'end', 'match': 'heavy'"), "tick");
    cr_expect_lt(ended_at, 1000000);
    expect_json(next_of_type(stepper, "snapshot"), "ended", "true");
    cr_expect_eq(number_at(next_answer(stepper), "tick"), ended_at);
    stop_daemon(daemon);
}

Test(matches, an_admin_outlives_the_one_that_it_joined) {
    test_daemon daemon = start_daemon(ARGUMENTS(scratch_file("ball.json", BALL), "--lockstep"));
    int admin = join_daemon(daemon, "admin");
    ask_well(admin, "'type': 'end'");
    expect_json(ask_well(admin, "'type': 'list'"), "matches", "[]");
    ask_well(admin, "'type': 'create', 'scene': 'ball'");
    stop_daemon(daemon);
}

Test(matches, stopping_answers_all_that_waits) {
    test_daemon daemon = start_daemon(ARGUMENTS("flock", "--lockstep"));
    int admin = join_daemon(daemon, "admin");
    send_message(admin, "{'type': 'command', 'seq': 1, 'tick': 200000, 'do': 'end'}");
    send_message(admin, "{'type': 'step', 'seq': 2, 'ticks': 100000}");
    send_message(admin, "{'type': 'step', 'seq': 3, 'ticks': 1}");
    ask_well(admin, "'type': 'ping'");
    stop_daemon(daemon);
    double seqs = 0;
    for (int i = 0; i < 3; i++) {
        const orr_value *error = next_answer(admin);
        expect_error(error, "ended", "stopping");
        seqs += pow(10, number_at(error, "seq"));
    }
    cr_expect_eq(seqs, 1110);
    expect_dismissal(admin, "ended");
}

Test(matches, viewers_get_the_look_the_assets_and_the_overlays) {
    scratch_file("floor.obj", "v -9 0 -9\nv -9 0 9\nv 9 0 0\nf 1 2 3\n");
    test_daemon daemon = start_daemon(ARGUMENTS(
        scratch_file("room.json",
                     "{'materials': {'red': {'color': [1, 0, 0]}}, 'bodies': [{'mesh': 'floor.obj'},"
                     "{'name': 'ball', 'sphere': 1, 'position': [0, 1, 0], 'friction': 0.25}]}"),
        "--lockstep"));
    int viewer = join_daemon(daemon, "viewer");
    step_match(join_daemon(daemon, "admin"), 5);
    expect_json(ask_well(viewer, "'type': 'look'"), "look.materials.red.color", "[1,0,0,1]");
    const orr_value *whole = value_at(ask_well(viewer, "'type': 'asset', 'name': 'floor.obj'"), "data");
    const orr_value *rest = ask_well(viewer, "'type': 'asset', 'name': 'floor.obj', 'offset': 10");
    cr_assert(number_at(rest, "size") == whole->count && value_at(rest, "data")->count == whole->count - 10);
    cr_expect_arr_eq(value_at(rest, "data")->data, whole->data + 10, whole->count - 10);
    cr_expect_eq(
        value_at(ask_well(viewer, "'type': 'asset', 'name': 'floor.obj', 'offset': 1e9"), "data")->count, 0);
    expect_json(ask_well(viewer, "'type': 'inspect', 'body': 'ball'"), "def.friction", "0.25");
    cr_expect_eq(value_at(ask_well(viewer, "'type': 'overlay', 'show': ['contacts']"), "contacts")->count, 6);
    ask_in_vain(viewer, "'type': 'overlay', 'show': ['ghosts']", "invalid", "ghosts");
    const orr_value *stats = ask_well(viewer, "'type': 'stats'");
    cr_expect(number_at(stats, "ticks") == 5 && number_at(stats, "clients") == 2 &&
              number_at(stats, "bodies") == 2);
    cr_expect(number_at(stats, "busy_ms") > number_at(stats, "phases.solver") &&
              number_at(stats, "phases.solver") > 0);
    stop_daemon(daemon);
}

Test(matches, a_watched_scene_starts_again_when_it_changes_unless_it_is_broken) {
    test_daemon daemon = start_daemon(ARGUMENTS(scratch_file("ball.json", BALL), "--watch"));
    int viewer = join_daemon(daemon, "viewer");
    scratch_file("ball.json", "{'bodies': [");
    while (!strstr((const char *)file_bytes(scratch_path("stderr")).data, "broken"))
        expect_json(next_message(viewer), "bodies.0.name", "'ball'");
    scratch_file("ball.json", "{'bodies': [{'name': 'crate', 'box': [1, 1, 1]}]}");
    expect_json(next_of_type(viewer, "status"), "epoch", "2");
    expect_json(next_of_type(viewer, "snapshot"), "bodies.0.name", "'crate'");
    stop_daemon(daemon);
}

Test(matches, all_come_back_after_a_crash_as_they_were_made) {
    const char *const *arguments =
        ARGUMENTS(scratch_file("ball.json", BALL), "--record", scratch_path("tapes"), "--resume");
    test_daemon daemon = start_daemon(arguments);
    int admin = join_daemon(daemon, "admin");
    ask_well(admin, "'type': 'create', 'match': 'over', 'scene': 'ball'");
    ask_well(admin, "'type': 'end', 'match': 'over'");
    ask_well(admin, "'type': 'create', 'match': 'bots', 'scene': 'guards', 'lockstep': true, 'seed': 5");
    const char *step = "'type': 'step', 'match': 'bots', 'ticks': %d";
    const char *hash = json_at(ask_for_snapshot(admin, text_of(step, 20), NULL), "hash");
    kill(daemon.process, SIGKILL);

    daemon = start_daemon(arguments);
    admin = greet_daemon(daemon, "'role': 'admin', 'lobby': true", NULL);
    const orr_value *list = ask_well(admin, "'type': 'list'");
    cr_expect_eq(value_at(list, "matches")->count, 2, "%s", as_json(list));
    expect_json(list, "matches.0.epoch", "2");
    expect_json(list, "matches.1.scene", "'guards'");
    expect_json(ask_for_snapshot(admin, text_of(step, 0), NULL), "hash", hash);
    ask_for_snapshot(admin, "'type': 'reset', 'match': 'bots'", NULL);
    expect_json(ask_for_snapshot(admin, text_of(step, 20), NULL), "hash", hash);
    stop_daemon(daemon);
}
