// The daemon, as its clients meet it.
#include "tests/support/client.h"

#include <math.h>
#include <signal.h>
#include <unistd.h>

PROGRAM_SUITE(wire);

Test(wire, a_live_snapshot_has_the_hash_of_an_offline_run) {
    test_daemon daemon = start_daemon(ARGUMENTS("demo"));
    int viewer = join_daemon(daemon, "viewer");
    const orr_value *snapshot = next_of_type(viewer, "snapshot");
    for (int i = 0; i < 5; i++) {
        double before = number_at(snapshot, "tick");
        snapshot = next_of_type(viewer, "snapshot");
        cr_expect_gt(floor(number_at(snapshot, "tick") / 3), floor(before / 3), "at most 20 a second");
    }
    stop_daemon(daemon);
    expect_json(
        snapshot, "hash",
        json_at(program_result(ARGUMENTS("run", "demo", "--ticks", json_at(snapshot, "tick"), "--json")),
                "hash"));
}

Test(wire, a_lockstep_snapshot_equals_the_trace_line) {
    test_daemon daemon = start_daemon(ARGUMENTS("demo", "--lockstep"));
    int admin = join_daemon(daemon, "admin"), viewer = join_daemon(daemon, "viewer");
    expect_json(next_of_type(viewer, "snapshot"), "tick", "0");
    expect_json(step_match(admin, 0), "tick", "0");
    step_match(admin, 60);
    const orr_value *snapshot = step_match(admin, 60);
    while (number_at(next_of_type(viewer, "snapshot"), "tick") < 120) continue;
    stop_daemon(daemon);
    const char *trace =
        run_program(ARGUMENTS("run", "demo", "--ticks", "120", "--every", "60", "--trace", "-")).out;
    const orr_value *line = from_json(strstr(trace, "{\"tick\":120,\"hash\""));
    cr_expect_gt(value_at(line, "events")->count, 0);
    for (const orr_value *entry = line->first; entry; entry = entry->next)
        expect_json(snapshot, entry->key, as_json(entry));
}

Test(wire, each_command_is_answered_by_the_tick_that_applies_it) {
    test_daemon daemon = start_daemon(ARGUMENTS(scratch_file("empty.json", "{}"), "--lockstep"));
    int admin = join_daemon(daemon, "admin");
    send_message(admin, "{'type': 'command', 'seq': 1, 'tick': 3, 'do': 'remove', 'body': 'ball'}");
    send_message(admin, "{'type': 'command', 'seq': 2, 'do': 'spawn', 'def': {'name': 'ball', 'sphere': 1}}");
    send_message(admin, "{'type': 'command', 'seq': 3, 'do': 'remove', 'body': 44}");
    send_message(admin, "{'type': 'command', 'seq': 4, 'do': 'set', 'body': 1, 'mass': -1}");
    expect_json(next_of_type(admin, "error"), "seq", "4");
    send_message(admin, "{'type': 'step', 'seq': 5, 'ticks': 4}");
    expect_json(next_message(admin), "", "{'type':'ack','seq':2,'tick':1,'id':1}");
    expect_error(next_answer(admin), "not_found", "44");
    expect_json(next_message(admin), "", "{'type':'ack','seq':1,'tick':3}");
    expect_json(next_message(admin), "events",
                "[{'tick':1,'event':'spawned','a':1},{'tick':3,'event':'removed','a':1}]");
    expect_json(next_message(admin), "", "{'type':'ack','seq':5,'tick':4}");
    stop_daemon(daemon);
}

Test(wire, a_refused_message_leaves_the_connection_open) {
    test_daemon daemon = start_daemon(ARGUMENTS("demo"));
    int viewer = join_daemon(daemon, "viewer"), admin = join_daemon(daemon, "admin");
    send_message(viewer, "{'type': 'command', 'seq': 1, 'do': 'end'}");
    expect_error(next_answer(viewer), "forbidden", "a viewer cannot");
    const char *const cases[][3] = {
        {"{'type': 'step', 'seq': 1, 'ticks': 1}", "conflict", "--lockstep"},
        {"{'type': 'hello', 'protocol': 1}", "protocol", "already"},
        {"{'type': 'input', 'seq': 1, 'data': 1}", "forbidden", "needs a seat"},
        {"{'type': 'comand'}", "invalid", "\"command\""},
        {"{'type': 'command', 'do': 'end'}", "invalid", "\"seq\" is missing"},
        {"{'type': 'command', 'seq': 1, 'tick': 1e9, 'do': 'end'}", "limit", "an hour ahead"},
        {"{'type': 'command', 'seq': 1, 'match': 'other', 'do': 'end'}", "not_found", "other"},
        {"{'type': 'command', 'seq': 1, 'do': 'spawn', 'def': {'mesh': 'new.obj'}}", "not_found", "new.obj"},
        {"[]", "invalid", "expected a map"},
    };
    for (size_t i = 0; i < ORR_COUNT_OF(cases); i++) {
        send_message(admin, cases[i][0]);
        expect_error(next_answer(admin), cases[i][1], cases[i][2]);
    }
    send_payload(admin, BYTES("\x80\x80"));
    expect_error(next_answer(admin), "invalid", "follow the message");
    expect_json(next_of_type(viewer, "snapshot"), "ended", "absent");
    send_raw(admin, "\0\x10\0\1", 4);
    expect_error(next_answer(admin), "limit", "1048576");
    stop_daemon(daemon);
}

Test(wire, a_bad_start_costs_only_that_connection) {
    test_daemon daemon = start_daemon(ARGUMENTS("demo"));
    const char *const hellos[][3] = {
        {"{'type': 'hello', 'protocol': 2, 'new': 1}", "unsupported", "expected 1"},
        {"{'type': 'hello', 'protocol': 1, 'encoding': 'pecked'}", "invalid", "packed"},
        {"{'type': 'hello', 'protocol': 1, 'match': 'other'}", "not_found", "other"},
        {"{'type': 'hello', 'protocol': 1, 'token': 'a.b.c'}", "unauthorized", "no key"},
        {"{'type': 'hello', 'protocol': 1, 'rate': 0}", "invalid", "rate"},
        {"{'type': 'command', 'seq': 1, 'do': 'end'}", "protocol", "hello"},
    };
    for (size_t i = 0; i < ORR_COUNT_OF(hellos); i++) {
        int client = dial_daemon(daemon);
        send_message(client, hellos[i][0]);
        expect_error(next_answer(client), hellos[i][1], hellos[i][2]);
        cr_expect_null(next_message(client));
    }
    int wordy = dial_daemon(daemon);
    send_raw(wordy, "\0\0\x10\1", 4);
    expect_error(next_answer(wordy), "limit", "4096");
    next_of_type(join_daemon(daemon, "viewer"), "snapshot");
    stop_daemon(daemon);
}

Test(wire, a_frame_may_arrive_a_byte_at_a_time) {
    test_daemon daemon = start_daemon(ARGUMENTS("demo", "--lockstep"));
    int client = dial_daemon(daemon);
    orr_bytes hello = BYTES("\0\0\0\x16\x82\xa4type\xa5hello\xa8protocol\1");
    for (size_t i = 0; i < hello.size; i++, usleep(1000)) send_raw(client, hello.data + i, 1);
    const orr_value *welcome = next_of_type(client, "welcome");
    expect_json(welcome, "match", "'demo'");
    expect_json(welcome, "role", "'viewer'");
    expect_json(welcome, "tick_rate", "60");
    stop_daemon(daemon);
}

Test(wire, an_ended_match_shows_its_result_to_all_and_takes_no_more) {
    test_daemon daemon = start_daemon(ARGUMENTS("demo"));
    int admin = join_daemon(daemon, "admin"), slow = dial_daemon(daemon);
    send_message(slow, "{'type': 'hello', 'protocol': 1, 'rate': 0.01}");
    next_of_type(slow, "welcome");
    next_of_type(slow, "snapshot");
    send_message(admin, "{'type': 'command', 'seq': 1, 'tick': 100000, 'do': 'end'}");
    send_message(admin, "{'type': 'command', 'seq': 2, 'do': 'end', 'result': 'draw'}");
    expect_json(next_of_type(admin, "ack"), "seq", "2");
    expect_error(next_answer(admin), "ended", "over");
    expect_json(next_of_type(slow, "snapshot"), "result", "'draw'");
    expect_json(next_of_type(join_daemon(daemon, "viewer"), "snapshot"), "result", "'draw'");
    stop_daemon(daemon);
}

Test(wire, a_stalled_client_is_told_how_many_events_it_lost_and_then_gets_a_fresh_snapshot) {
    enum { EMITS = 400 };
    test_daemon daemon = start_daemon(ARGUMENTS(scratch_file("empty.json", "{}"), "--lockstep"));
    int admin = join_daemon(daemon, "admin"), stalled = join_daemon(daemon, "viewer");
    const char *emit = text_of("{'type': 'command', 'seq': 1, 'do': 'emit', 'name': 'big', 'data': '%s'}",
                               repeated("x", 60000));
    for (int i = 0; i < EMITS; i++) {
        send_message(admin, emit);
        send_message(admin, "{'type': 'step', 'seq': 2, 'ticks': 1}");
        next_of_type(admin, "ack");
        cr_assert_eq(value_at(next_of_type(admin, "snapshot"), "events")->count, 1);
        next_of_type(admin, "ack");
    }
    double seen = 0, lost = 0, snapshots = 0, tick = 0;
    while (tick < EMITS) {
        snapshots++;
        const orr_value *snapshot = next_of_type(stalled, "snapshot");
        tick = number_at(snapshot, "tick");
        seen += value_at(snapshot, "events")->count;
        if (value_at(snapshot, "events_lost")) lost += number_at(snapshot, "events_lost");
    }
    cr_expect(lost > 0 && seen + lost == EMITS && snapshots < EMITS / 2.0, "%g seen, %g lost in %g", seen,
              lost, snapshots);
    stop_daemon(daemon);
}

Test(wire, waiting_commands_are_bounded_but_a_step_still_clears_them) {
    test_daemon daemon = start_daemon(ARGUMENTS("demo", "--lockstep"));
    int admin = join_daemon(daemon, "admin");
    for (int seq = 1; seq <= 70; seq++)
        send_message(admin, text_of("{'type': 'command', 'seq': %d, 'do': 'props', 'props': {'a': '%s'}}",
                                    seq, repeated("x", 60000)));
    expect_error(next_answer(admin), "limit", "unanswered");
    send_message(admin, "{'type': 'step', 'seq': 71, 'ticks': 1}");
    for (int seq = 1; seq < 70; seq++) cr_assert_eq(number_at(next_of_type(admin, "ack"), "seq"), seq);
    expect_json(next_of_type(admin, "ack"), "seq", "71");
    stop_daemon(daemon);
}

Test(wire, a_client_may_vanish_with_work_in_hand) {
    test_daemon daemon = start_daemon(ARGUMENTS("demo", "--lockstep"));
    int gone = join_daemon(daemon, "admin"), viewer = join_daemon(daemon, "viewer");
    send_message(gone, "{'type': 'command', 'seq': 1, 'tick': 99999, 'do': 'end'}");
    send_message(gone, "{'type': 'step', 'seq': 2, 'ticks': 500}");
    close(gone);
    while (number_at(next_of_type(viewer, "snapshot"), "tick") < 500) continue;
    stop_daemon(daemon);
}

Test(wire, a_full_daemon_refuses_a_client_and_serves_the_rest) {
    test_daemon daemon = start_daemon(ARGUMENTS("demo", "--max-clients", "2"));
    int first = join_daemon(daemon, "viewer");
    join_daemon(daemon, "viewer");
    const orr_value *answer = NULL;
    greet_daemon(daemon, "'role': 'viewer'", &answer);
    expect_error(answer, "limit", "the daemon is full");
    double tick = number_at(next_of_type(first, "snapshot"), "tick");
    while (number_at(next_of_type(first, "snapshot"), "tick") < tick + 3) continue;
    stop_daemon(daemon);
}

Test(wire, a_bad_address_is_refused) {
    test_daemon daemon = start_daemon(ARGUMENTS("demo"));
    expect_refusal(ARGUMENTS("serve", "--listen", text_of("127.0.0.1:%u", daemon.port)), "already in use");
    expect_refusal(ARGUMENTS("serve", "--listen", "0.0.0.0:0"), "beyond loopback");
    expect_refusal(ARGUMENTS("serve", "--listen", "7700"), "expected HOST:PORT");
    expect_refusal(ARGUMENTS("serve", "--listen", "127.0.0.1:65536"), "expected HOST:PORT");
    stop_daemon(daemon);
}

Test(wire, a_flag_that_lacks_what_it_needs_is_refused) {
    const char *const cases[][3] = {{"--resume", "--lockstep", "needs --record"},
                                    {"--record-max-age", "7", "needs --record"},
                                    {"--from", "5", "needs a recording"},
                                    {"--watch", "--lockstep", "needs a scene file"},
                                    {"--scenes", scratch_path("none"), "not a folder"}};
    for (size_t i = 0; i < ORR_COUNT_OF(cases); i++)
        expect_refusal(ARGUMENTS("serve", "--listen", "127.0.0.1:0", cases[i][0], cases[i][1]), cases[i][2]);
}
