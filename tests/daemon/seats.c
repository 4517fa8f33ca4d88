// Players: what they may do and see, their seats, and coming back to them.
#include "tests/support/client.h"

#include <signal.h>
#include <unistd.h>

PROGRAM_SUITE(seats);

static const char *yard(void) {
    return scratch_file(
        "yard.json",
        "{'gravity': [0, 0, 0], 'bodies': ["
        "{'name': 'a', 'sphere': 0.5, 'owner': 'ann', 'agent': {'max_speed': 2}},"
        "{'name': 'b', 'sphere': 0.5, 'owner': 'bob', 'position': [0, 0, 9], 'agent': {'max_speed': 2}},"
        "{'name': 'spy', 'sphere': 0.5, 'position': [0, 0, 4], 'visible_to': 'red'}]}");
}

static const char ANN[] = "'role': 'player', 'player': 'ann'";

static void steer(int player, int seq, const char *more) {
    send_message(player, text_of("{'type': 'command', 'seq': %d, 'do': 'steer', 'body': 'a',"
                                 "'steer': [{'do': 'seek', 'target': [99, 0, 0]}], %s}",
                                 seq, more));
}

// Once this is answered, the match has had all that the client sent before.
static void settle(int client) {
    ask_well(client, "'type': 'stats'");
}

static void wait_until_alone(int admin) {
    while (number_at(ask_well(admin, "'type': 'stats'"), "clients") > 1) continue;
    settle(admin);
}

Test(seats, players_steer_only_their_own_bodies) {
    test_daemon daemon = start_daemon(ARGUMENTS(yard()));
    const orr_value *welcome = NULL;
    int ann = greet_daemon(daemon, ANN, &welcome);
    expect_json(welcome, "bodies", "[1]");
    expect_json(welcome, "seq", "0");
    const char *const refused[] = {
        "'type': 'command', 'do': 'steer', 'body': 'b', 'steer': []",
        "'type': 'command', 'do': 'set', 'body': 'a', 'position': [1, 1, 1]",
        "'type': 'command', 'do': 'spawn', 'def': {'sphere': 1}",
        "'type': 'command', 'do': 'remove', 'body': 'a'",
        "'type': 'command', 'do': 'end'",
        "'type': 'pause'",
        "'type': 'reset'",
        "'type': 'create', 'scene': 'maze'",
        "'type': 'kick', 'player': 'bob'",
    };
    for (size_t i = 0; i < ORR_COUNT_OF(refused); i++) ask_in_vain(ann, refused[i], "forbidden", "");
    ask_in_vain(ann, "'type': 'input', 'tick': 99999, 'data': 1", "limit", "ten seconds");
    const orr_value *ack = ask_well(
        ann, "'type': 'command', 'do': 'steer', 'body': 'a', 'steer': [{'do': 'seek', 'target': [9, 0, 0]}]");
    const orr_value *snapshot = next_of_type(ann, "snapshot");
    while (number_at(snapshot, "tick") < number_at(ack, "tick")) snapshot = next_of_type(ann, "snapshot");
    expect_json(snapshot, "seq", json_at(ack, "seq"));
    cr_expect_float_eq(number_at(snapshot, "own.0.velocity.0"), 2, 1e-3);
    stop_daemon(daemon);
}

Test(seats, players_learn_nothing_of_what_is_hidden_from_them) {
    test_daemon daemon = start_daemon(ARGUMENTS(yard(), "--lockstep"));
    const char *look = "'type': 'step', 'ticks': 0, 'queries': [{'from': 'a', 'ray': [0, 0, 20]}]";
    int ann = greet_daemon(daemon, ANN, NULL);
    const orr_value *ack = NULL, *snapshot = ask_for_snapshot(ann, look, &ack);
    cr_expect_eq(value_at(snapshot, "bodies")->count, 2);
    expect_json(snapshot, "hash", "absent");
    expect_json(ack, "results.0.body", "2");
    expect_json(ask_for_snapshot(ann, "'type': 'step', 'ticks': 0, 'bodies': ['spy', 3]", NULL), "bodies",
                "[]");
    ask_in_vain(ann, "'type': 'inspect', 'body': 'spy'", "not_found", "no such body");
    expect_json(ask_well(ann, "'type': 'list'"), "matches.0.bodies", "2");
    expect_json(ask_well(ann, "'type': 'stats'"), "bodies", "absent");

    snapshot = ask_for_snapshot(greet_daemon(daemon, "'role': 'player', 'team': 'red'", NULL), look, &ack);
    cr_expect_eq(value_at(snapshot, "bodies")->count, 3);
    expect_json(ack, "results.0.body", "3");
    cr_expect_not_null(
        value_at(next_of_type(greet_daemon(daemon, "'full_view': true", NULL), "snapshot"), "hash"));
    stop_daemon(daemon);
}

Test(seats, players_with_no_name_take_the_free_owners_first_up_to_the_limit) {
    test_daemon daemon = start_daemon(ARGUMENTS(yard(), "--max-players", "3"));
    const char *const names[] = {"'ann'", "'bob'", "'player-3'"};
    const orr_value *answer = NULL;
    int last = -1;
    for (size_t i = 0; i < ORR_COUNT_OF(names); i++) {
        last = greet_daemon(daemon, "'role': 'player'", &answer);
        expect_json(answer, "player", names[i]);
    }
    ask_well(last, "'type': 'input', 'data': 1");
    greet_daemon(daemon, "'role': 'player'", &answer);
    expect_error(answer, "limit", "no free seat");
    close(last);
    do close(greet_daemon(daemon, "'role': 'player', 'player': 'dee'", &answer));
    while (value_at(answer, "code"));
    expect_json(answer, "seq", "0");
    stop_daemon(daemon);
}

Test(seats, players_leave_their_bodies_idle_when_they_go) {
    test_daemon daemon = start_daemon(ARGUMENTS(yard(), "--lockstep"));
    int admin = join_daemon(daemon, "admin"), ann = greet_daemon(daemon, ANN, NULL);
    steer(ann, 1, "");
    steer(ann, 2, "'tick': 5");
    settle(ann);
    cr_expect_float_eq(number_at(step_match(admin, 2), "bodies.0.velocity.0"), 2, 1e-3);
    close(ann);
    wait_until_alone(admin);
    expect_json(step_match(admin, 1), "bodies.0.velocity", "[0,0,0]");
    expect_json(step_match(admin, 5), "bodies.0.velocity", "[0,0,0]");
    stop_daemon(daemon);
}

Test(seats, players_take_over_their_seats_and_resend_what_was_not_answered) {
    test_daemon daemon = start_daemon(ARGUMENTS(yard(), "--lockstep"));
    int admin = join_daemon(daemon, "admin"), old = greet_daemon(daemon, ANN, NULL);
    steer(old, 1, "");
    send_message(old, "{'type': 'command', 'seq': 2, 'do': 'steer', 'body': 'b', 'steer': []}");
    send_message(old, "{'type': 'input', 'seq': 4, 'tick': 3, 'data': 1}");
    send_message(old, "{'type': 'input', 'seq': 5, 'data': 1}");
    settle(old);
    step_match(admin, 1);
    expect_json(next_answer(old), "", "{'type':'ack','seq':1,'tick':1}");
    expect_json(next_answer(old), "code", "'forbidden'");

    const orr_value *welcome = NULL;
    int ann = greet_daemon(daemon, ANN, &welcome);
    expect_json(welcome, "seq", "5");
    expect_dismissal(old, "replaced");
    send_message(ann, "{'type': 'command', 'seq': 1, 'do': 'steer', 'body': 'a', 'steer': []}");
    expect_json(next_answer(ann), "", "{'type':'ack','seq':1,'tick':1,'duplicate':true}");
    steer(ann, 2, "");
    expect_json(next_answer(ann), "code", "'forbidden'");
    steer(ann, 3, "");
    expect_error(next_answer(ann), "conflict", "out of order");
    steer(ann, 5, "");
    settle(ann);
    cr_expect_float_eq(number_at(step_match(admin, 3), "bodies.0.velocity.0"), 2, 1e-3);
    expect_json(next_answer(ann), "", "{'type':'ack','seq':5,'tick':3,'duplicate':true}");
    settle(ann);
    stop_daemon(daemon);
}

// Each input adds its own seq to a sum, so a loss or a repeat shows.
static const char *counting_game(void) {
    scratch_file("count.lua", "function on_input(player, input)\n"
                              "  state.sum = (state.sum or 0) + input.data\n"
                              "  world.set_props({sum = state.sum})\n"
                              "end\n");
    return scratch_file("count.json", "{'tick_rate': 500, 'rules': 'count.lua'}");
}

Test(seats, players_have_each_input_applied_once_through_lost_connections_and_a_crash) {
    enum { INPUTS = 300 };
    const char *const *arguments = ARGUMENTS(counting_game(), "--record", scratch_path("tapes"), "--resume");
    test_daemon daemon = start_daemon(arguments);
    uint64_t seed = 6;
    for (int answered = 0, round = 0; answered < INPUTS; round++) {
        int ann = greet_daemon(daemon, ANN, NULL), last = answered + 1 + (int)(seeded_bits(&seed) % 90);
        last = ORR_MIN(last, INPUTS);
        // Sometimes from further back than the seat remembers.
        int first = round % 3 == 2 ? 1 : answered + 1;
        for (int seq = first; seq <= last; seq++)
            send_message(ann, text_of("{'type': 'input', 'seq': %d, 'data': %d}", seq, seq));
        bool heard[INPUTS + 1] = {0};
        for (int wanted = last - (int)(seeded_bits(&seed) % 2) * (last - answered) / 2; answered < wanted;) {
            const orr_value *ack = next_of_type(ann, "ack");
            cr_assert(!heard[(int)number_at(ack, "seq")], "%s came twice", as_json(ack));
            heard[(int)number_at(ack, "seq")] = true;
            while (answered < INPUTS && heard[answered + 1]) answered++;
        }
        if (round % 2) close(ann);
        if (round != 3) continue;
        kill(daemon.process, SIGKILL);
        daemon = start_daemon(arguments);
    }
    cr_expect_eq(number_at(next_of_type(join_daemon(daemon, "viewer"), "snapshot"), "props.sum"),
                 INPUTS * (INPUTS + 1) / 2.0);
    stop_daemon(daemon);
}

Test(seats, players_can_be_kicked) {
    test_daemon daemon = start_daemon(ARGUMENTS(yard()));
    int admin = join_daemon(daemon, "admin"), ann = greet_daemon(daemon, ANN, NULL);
    ask_in_vain(admin, "'type': 'kick', 'player': 'bob'", "not_found", "bob");
    ask_well(admin, "'type': 'kick', 'player': 'ann', 'reason': 'too slow'");
    expect_error(next_answer(ann), "kicked", "too slow");
    cr_expect_null(next_message(ann));
    stop_daemon(daemon);
}

Test(seats, players_that_send_too_much_are_refused_and_then_dropped) {
    test_daemon daemon = start_daemon(ARGUMENTS(yard(), "--max-requests", "2", "--max-inflow", "1"));
    int ann = greet_daemon(daemon, ANN, NULL), bob = greet_daemon(daemon, "'role': 'player'", NULL);
    for (int i = 0; i < 4; i++) ask_well(ann, "'type': 'ping'");
    const orr_value *answer = NULL;
    int refusals = 0;
    do {
        send_message(ann, "{'type': 'ping', 'seq': 1}");
        answer = next_answer(ann);
        refusals += value_at(answer, "code") != NULL;
    } while (value_at(answer, "seq"));
    expect_error(answer, "limit", "2 requests");
    cr_expect_gt(refusals, 100);

    const char *large = text_of("'type': 'input', 'data': '%s'", repeated("x", 4000));
    ask_well(bob, large);
    while (!value_at(answer = ask_daemon(bob, large), "code")) continue;
    expect_error(answer, "limit", "1 KiB");
    int admin = join_daemon(daemon, "admin");
    for (int i = 0; i < 50; i++) ask_well(admin, "'type': 'ping'");
    stop_daemon(daemon);
}
