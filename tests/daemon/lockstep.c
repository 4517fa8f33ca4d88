// Lock-step, as bots and training use it.
#include "tests/support/client.h"

#include <math.h>
#include <unistd.h>

PROGRAM_SUITE(lockstep);

static const char *range(void) {
    return scratch_file(
        "range.json",
        "{'gravity': [0, 0, 0], 'bodies': ["
        "{'name': 'a', 'kind': 'bot', 'sphere': 0.5, 'owner': 'ann', 'agent': {'max_speed': 6}},"
        "{'name': 'b', 'kind': 'bot', 'sphere': 0.5, 'owner': 'bob', 'position': [0, 0, -50], 'agent': "
        "{'max_speed': 6}},"
        "{'name': 'wall', 'box': [50, 1, 1], 'position': [0, 0, 11], 'motion': 'static'}]}");
}

static const char *wanderer(int seed) {
    return scratch_file(text_of("wander%d.json", seed),
                        text_of("{'seed': %d, 'gravity': [0, 0, 0], 'bodies': [{'sphere': 1, "
                                "'agent': {'max_speed': 2, 'steer': [{'do': 'wander'}]}}]}",
                                seed));
}

static const char *offline_hash(int seed, const char *ticks) {
    return json_at(program_result(ARGUMENTS("run", wanderer(seed), "--ticks", ticks, "--json")), "hash");
}

Test(lockstep, a_step_has_commands_queries_and_a_choice_of_bodies) {
    test_daemon daemon = start_daemon(ARGUMENTS(range(), "--lockstep"));
    int admin = join_daemon(daemon, "admin");
    const orr_value
        *ack = NULL,
        *snapshot = ask_for_snapshot(
            admin,
            "'type': 'step', 'ticks': 10, 'bodies': ['a', 'nobody', 4], 'commands': ["
            "{'do': 'steer', 'body': 'a', 'steer': [{'do': 'seek', 'target': [0, 0, 99]}]},"
            "{'do': 'remove', 'body': 77}, {'do': 'spawn', 'def': {'sphere': 1, 'position': [0, 30, 0]}}],"
            "'queries': [{'from': 'a', 'fan': {'rays': 3, 'range': 40, 'angle': 3, 'direction': [1, 0, 0]}}, "
            "{'ray': [0, 99, 0], "
            "'origin': [0, 5, 0]}]",
            &ack);
    cr_expect_eq(value_at(snapshot, "bodies")->count, 2);
    cr_expect_float_eq(number_at(snapshot, "bodies.0.position.2"), 1, 1e-3);
    expect_json(snapshot, "events", "[{'tick':1,'event':'spawned','a':4}]");
    expect_json(ack, "outcomes.0", "{}");
    expect_json(ack, "outcomes.1.code", "'not_found'");
    expect_json(ack, "outcomes.2", "{'id':4}");
    expect_json(ack, "results.0.bodies", "[3,3,3]");
    cr_expect_float_eq(number_at(ack, "results.0.distances.0"), 9 / cos(1), 1e-2);
    cr_expect_float_eq(number_at(ack, "results.0.distances.1"), 9, 1e-2);
    cr_expect_float_eq(number_at(ack, "results.1.distance"), 24, 1e-2);

    ask_in_vain(admin, "'type': 'step', 'ticks': 1, 'commands': [{'do': 'end'}, {'do': 'fly'}]", "invalid",
                "fly");
    ask_in_vain(admin, "'type': 'step', 'ticks': 0, 'commands': [{'do': 'end'}]", "invalid", "0 ticks");
    snapshot = ask_for_snapshot(admin, "'type': 'step', 'ticks': 0, 'bodies': {'kind': 'bot'}", NULL);
    cr_expect(number_at(snapshot, "tick") == 10 && value_at(snapshot, "bodies")->count == 2);
    stop_daemon(daemon);
}

Test(lockstep, a_reset_equals_a_fresh_run_with_that_seed) {
    test_daemon daemon = start_daemon(ARGUMENTS(wanderer(1), "--lockstep"));
    int admin = join_daemon(daemon, "admin"), viewer = join_daemon(daemon, "viewer");
    ask_for_snapshot(admin, "'type': 'step', 'ticks': 9, 'commands': [{'do': 'end'}]", NULL);
    ask_in_vain(admin, "'type': 'step', 'ticks': 1", "ended", "over");
    const orr_value *ack = NULL;
    expect_json(ask_for_snapshot(admin, "'type': 'reset', 'seed': 7", &ack), "tick", "0");
    expect_json(ack, "epoch", "2");
    expect_json(next_of_type(viewer, "status"), "epoch", "2");
    expect_json(next_of_type(viewer, "snapshot"), "tick", "0");
    cr_assert_str_neq(offline_hash(7, "50"), offline_hash(1, "50"));
    expect_json(step_match(admin, 50), "hash", offline_hash(7, "50"));

    send_message(admin, "{'type': 'command', 'seq': 1, 'do': 'end'}");
    send_message(admin, "{'type': 'reset', 'seq': 2}");
    expect_error(next_answer(admin), "conflict", "new episode");
    expect_json(next_answer(admin), "epoch", "3");
    expect_json(step_match(admin, 50), "hash", offline_hash(1, "50"));
    stop_daemon(daemon);
}

Test(lockstep, a_reset_lays_its_params_over_those_of_the_match) {
    scratch_file("show.lua", "function on_start() world.set_props(params) end\n");
    const char *scene =
        scratch_file("show.json", "{'rules': 'show.lua', 'params': {'a': 1, 'b': 1, 'c': 1}}");
    test_daemon daemon = start_daemon(ARGUMENTS(scene, "--lockstep"));
    int admin = join_daemon(daemon, "admin");
    ask_well(admin, "'type': 'create', 'match': 'm', 'scene': 'show', 'params': {'b': 2}");
    ask_for_snapshot(admin, "'type': 'reset', 'match': 'm', 'params': {'c': 3}", NULL);
    expect_json(ask_for_snapshot(admin, "'type': 'step', 'match': 'm', 'ticks': 1", NULL), "props",
                "{'a':1,'b':2,'c':3}");
    stop_daemon(daemon);
}

Test(lockstep, one_connection_drives_64_matches_with_all_its_requests_in_flight) {
    enum { MATCHES = 64, STEPS = 5 };
    test_daemon daemon =
        start_daemon(ARGUMENTS(wanderer(1), "--lockstep", "--record", scratch_path("tapes")));
    int admin = join_daemon(daemon, "admin");
    for (int i = 0; i < MATCHES; i++) {
        send_message(admin,
                     text_of("{'type': 'create', 'seq': 0, 'match': 'm%d', 'scene': 'wander1', 'seed': %d}",
                             i, 2 + i % 2));
        for (int seq = 1; seq <= STEPS; seq++)
            send_message(admin, text_of("{'type': 'step', 'seq': %d, 'match': 'm%d', 'ticks': 4}", seq, i));
    }
    const char *hashes[] = {offline_hash(2, "20"), offline_hash(3, "20")};
    int steps_seen[MATCHES] = {0};
    for (int i = 0; i < MATCHES * (1 + 2 * STEPS); i++) {
        const orr_value *message = next_message(admin);
        cr_assert_null(value_at(message, "code"), "%s", as_json(message));
        if (!value_at(message, "bodies")) continue;
        long match = strtol(value_at(message, "match")->text + 1, NULL, 10);
        cr_assert_eq(number_at(message, "seq"), ++steps_seen[match]);
        if (steps_seen[match] == STEPS) expect_json(message, "hash", hashes[match % 2]);
    }
    for (int i = 0; i < MATCHES; i++) cr_expect_eq(steps_seen[i], STEPS);
    stop_daemon(daemon);
}

static void send_step(int player, int seq, int ticks, const char *body) {
    send_message(player,
                 text_of("{'type': 'step', 'seq': %d, 'ticks': %d, 'commands': [{'do': 'steer', 'body': "
                         "'%s', 'steer': [{'do': 'velocity', 'velocity': [6, 0, 0]}]}]}",
                         seq, ticks, body));
}

Test(lockstep, players_go_as_far_as_all_are_ready_for) {
    test_daemon daemon =
        start_daemon(ARGUMENTS(range(), "--lockstep", "--players", "2", "--step-timeout", "999"));
    int ann = join_daemon(daemon, "player");
    send_step(ann, 1, 5, "a");
    expect_json(ask_well(ann, "'type': 'stats'"), "tick", "0");
    int bob = join_daemon(daemon, "player");
    send_step(bob, 1, 2, "a");
    const orr_value *ack = next_answer(bob);
    expect_json(ack, "tick", "2");
    expect_json(ack, "outcomes.0.code", "'forbidden'");
    send_step(bob, 2, 9, "b");
    const orr_value *snapshot = next_of_type(ann, "snapshot");
    while (!value_at(snapshot, "match")) snapshot = next_of_type(ann, "snapshot");
    cr_expect_float_eq(number_at(snapshot, "own.0.position.0"), 0.5, 1e-3);
    cr_expect_float_eq(number_at(snapshot, "bodies.1.position.0"), 0.3, 1e-3);
    expect_json(next_message(ann), "", "{'type':'ack','seq':1,'tick':5,'outcomes':[{}]}");
    close(ann);
    expect_json(next_answer(bob), "", "{'type':'ack','seq':2,'tick':11,'outcomes':[{}]}");
    stop_daemon(daemon);
}

Test(lockstep, a_player_that_is_too_slow_is_not_waited_for) {
    test_daemon daemon = start_daemon(ARGUMENTS(range(), "--lockstep", "--step-timeout", "0.05"));
    int ann = join_daemon(daemon, "player"), bob = join_daemon(daemon, "player");
    const orr_value *ack = NULL;
    ask_for_snapshot(ann, "'type': 'step', 'ticks': 1000", &ack);
    expect_json(ack, "missing", "['bob']");
    while (number_at(next_of_type(bob, "snapshot"), "tick") < 1000) continue;
    stop_daemon(daemon);
}

Test(lockstep, a_packed_stepper_gets_one_packed_snapshot_for_each_step) {
    test_daemon daemon = start_daemon(ARGUMENTS(range(), "--lockstep"));
    int admin = greet_daemon(daemon, "'role': 'admin', 'encoding': 'packed'", NULL);
    expect_json(next_of_type(admin, "snapshot"), "whole", "true");
    for (unsigned ticks = 0, tick = 0; ticks < 3; tick += ++ticks) {
        const orr_value *snapshot = step_match(admin, ticks);
        cr_expect(number_at(snapshot, "tick") == tick && !value_at(snapshot, "bodies"), "%s",
                  as_json(snapshot));
    }
    expect_json(ask_for_snapshot(admin, "'type': 'reset'", NULL), "whole", "true");
    stop_daemon(daemon);
}

Test(lockstep, an_admin_that_has_stepped_sees_the_steps_of_others) {
    test_daemon daemon = start_daemon(ARGUMENTS(range(), "--lockstep"));
    int first = join_daemon(daemon, "admin"), second = join_daemon(daemon, "admin");
    step_match(first, 1);
    expect_json(next_message(second), "tick", "1");
    expect_json(step_match(second, 2), "tick", "3");
    expect_json(next_message(first), "tick", "3");
    stop_daemon(daemon);
}
