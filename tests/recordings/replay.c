// `orrery replay`: the play head, the marks and the list.
#include "proto/packed/decoder.h"
#include "tests/recordings/support.h"

#include <signal.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

PROGRAM_SUITE(replay);

static answer seek_to(int client, int tick) {
    return ask_for(client, text_of("'type': 'seek', 'tick': %d", tick));
}

static int join_paused(test_daemon daemon, const char *keys) {
    int client = join_with(daemon, text_of(", 'paused': true%s", keys), NULL);
    await_type(client, "snapshot");
    return client;
}

Test(replay, seeking_gives_the_recorded_hash_at_each_stop) {
    const char *path = record_quick_yard("yard.orr");
    const orr_value **trace = trace_of(path);
    test_daemon daemon = start_replay(ARGUMENTS(path, "--threads", "1", "--simd", "scalar"));
    int exact = join_paused(daemon, ""), tracked = join_paused(daemon, ", 'exact': false");
    const int stops[] = {500, 0, 500, 100, 650, 301, 300, 299};
    for (size_t i = 0; i < ORR_COUNT_OF(stops); i++) {
        const orr_value *truth = trace[stops[i]];
        answer first = seek_to(exact, stops[i]), second = seek_to(tracked, stops[i]);
        expect_json(first.reply, "tick", json_at(truth, "tick"));
        expect_json(first.status, "epoch", text_of("%zu", i + 2));
        expect_json(first.snapshot, "hash", json_at(truth, "hash"));
        expect_json(first.snapshot, "bodies", json_at(truth, "bodies"));
        expect_json(first.snapshot, "events", json_at(truth, "events"));
        expect_json(second.status, "exact", "false");
        expect_json(second.snapshot, "hash", json_at(truth, "hash"));
        expect_same_bodies(second.snapshot, truth, stops[i] % 5 ? 0.05 : 0.002);
    }
    expect_json(seek_to(tracked, 99999).reply, "tick", "650");
    cr_expect_eq(signal_daemon(daemon, SIGTERM), 0);
}

// Applies a packed snapshot, and compares all that the decoder then holds with a line of the trace.
static void expect_decoded(orr_decoder *decoder, const orr_value *snapshot, const orr_value *truth) {
    orr_decoder_begin(decoder, value_at(snapshot, "whole") != NULL);
    for (const orr_value *block = value_at(snapshot, "blocks")->first; block; block = block->next)
        cr_assert(orr_decoder_apply(decoder, (orr_bytes){block->data, block->count}, NULL));
    orr_row_list rows = {0};
    orr_decoder_list(decoder, &rows);
    cr_assert_eq(rows.count, value_at(truth, "bodies")->count, "at tick %g", number_at(truth, "tick"));
    for (uint32_t i = 0; i < rows.count; i++) {
        double at[3];
        orr_row_pose(rows.items[i].row, at, (float[4]){0});
        for (int axis = 0; axis < 3; axis++)
            cr_assert_float_eq(at[axis], number_at(truth, text_of("bodies.%u.position.%d", i, axis)), 0.002);
    }
    ORR_RELEASE_ARRAY(&rows);
}

// Gives how many events came before the head paused itself.
static unsigned watch_to_the_end(int client, orr_decoder *decoder, const orr_value **trace, int direction,
                                 int *tick) {
    for (unsigned events = 0;;) {
        const orr_value *message = next_message(client);
        if (!value_at(message, "blocks")) {
            expect_json(message, "paused", "true");
            return events;
        }
        int next = (int)number_at(message, "tick");
        cr_assert_gt((next - *tick) * direction, 0);
        *tick = next;
        expect_decoded(decoder, message, trace[next]);
        events += value_at(message, "events") ? value_at(message, "events")->count : 0;
    }
}

Test(replay, it_plays_both_ways_in_packed_and_pauses_at_the_ends) {
    const char *path = record_yard("yard.orr", "");
    const orr_value **trace = trace_of(path);
    program_result(ARGUMENTS("cut", path, scratch_path("part.orr"), "--from", "90", "--to", "200", "--json"));
    int client = join_paused(start_replay(ARGUMENTS(scratch_path("part.orr"))),
                             ", 'encoding': 'packed', 'rate': 100"),
        tick = 90;
    orr_decoder decoder = {0};
    expect_decoded(&decoder, seek_to(client, 0).snapshot, trace[tick]);
    expect_decoded(&decoder, ask_for(client, "'type': 'play', 'speed': 16").snapshot, trace[tick]);
    cr_expect_eq(watch_to_the_end(client, &decoder, trace, 1, &tick), 3); // spawned, removed and the emit
    cr_expect_eq(tick, 200);
    answer back = ask_for(client, "'type': 'play', 'speed': -16");
    expect_json(back.status, "epoch", "3");
    expect_decoded(&decoder, back.snapshot, trace[tick]);
    cr_expect_eq(watch_to_the_end(client, &decoder, trace, -1, &tick), 0);
    cr_expect_eq(tick, 90);
    orr_decoder_free(&decoder);
}

Test(replay, a_head_never_runs_ahead_of_its_speed) {
    int client = join_paused(start_replay(ARGUMENTS(record_quick_yard("yard.orr"))), "");
    struct timespec start;
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &start);
    ask_for(client, "'type': 'play', 'speed': 0.1");
    for (double tick = 0; tick < 3;) {
        tick = number_at(await_type(client, "snapshot"), "tick");
        clock_gettime(CLOCK_MONOTONIC, &now);
        cr_assert_leq(
            tick, 6 * ((double)(now.tv_sec - start.tv_sec) + (double)(now.tv_nsec - start.tv_nsec) / 1e9));
    }
}

Test(replay, steps_go_both_ways_and_each_client_has_its_own_head) {
    const char *path = record_yard("yard.orr", "");
    const orr_value **trace = trace_of(path);
    test_daemon daemon = start_replay(ARGUMENTS(path));
    int client = join_paused(daemon, ", 'tick': 145"), other = join_paused(daemon, ", 'tick': 7");
    answer forth = ask_for(client, "'type': 'step', 'ticks': 10");
    expect_json(forth.status, "epoch", "1");
    cr_expect(strstr(json_at(forth.snapshot, "events"), "'goal'"));
    for (int tick = 154; tick > 150; tick--)
        expect_json(ask_for(client, "'type': 'step', 'ticks': -1").snapshot, "bodies",
                    json_at(trace[tick], "bodies"));
    expect_json(ask_for(client, "'type': 'step', 'ticks': -999").reply, "tick", "0");
    expect_json(ask_for(other, "'type': 'ping'").reply, "clock", "7");
    expect_json(ask_for(other, "'type': 'inspect', 'body': 'ball'").reply, "body",
                json_at(trace[7], "bodies.2"));
    cr_expect(value_at(ask_for(other, "'type': 'look'").reply, "look.light"));
    cr_expect_gt(number_at(ask_for(other, "'type': 'asset', 'name': 'floor.obj'").reply, "size"), 0);
    expect_json(ask_for(other, "'type': 'asset', 'name': 'yard.json'").reply, "code", "'not_found'");
}

Test(replay, requests_that_come_together_each_get_one_ack) {
    int client = join_paused(start_replay(ARGUMENTS(record_yard("yard.orr", ""))), "");
    for (int seq = 1; seq <= 40; seq++)
        send_message(client, seq == 20 ? "{'type': 'seek', 'seq': 20, 'tick': 400}"
                                       : text_of("{'type': 'step', 'seq': %d, 'ticks': 2}", seq));
    const orr_value *ack = NULL;
    for (int seq = 1; seq <= 40; seq++) cr_assert_eq(number_at(ack = await_type(client, "ack"), "seq"), seq);
    expect_json(ack, "tick", "440");
}

Test(replay, a_bad_request_gets_an_error_and_changes_nothing) {
    int client =
        join_paused(start_replay(ARGUMENTS(record_yard("yard.orr", ""))), ", 'role': 'admin', 'tick': 5");
    const char *const cases[][2] = {
        {"'type': 'play', 'speed': 17", "'invalid'"},    {"'type': 'play', 'speed': 0", "'invalid'"},
        {"'type': 'play', 'speed': -0.09", "'invalid'"}, {"'type': 'seek'", "'invalid'"},
        {"'type': 'seek', 'tick': -1", "'invalid'"},     {"'type': 'step', 'ticks': 0.5", "'invalid'"},
        {"'type': 'list', 'since': 'May'", "'invalid'"}, {"'type': 'command', 'do': 'end'", "'unsupported'"}};
    for (size_t i = 0; i < ORR_COUNT_OF(cases); i++)
        expect_json(ask_for(client, cases[i][0]).reply, "code", cases[i][1]);
    expect_json(ask_for(client, "'type': 'ping'").reply, "clock", "5");
}

Test(replay, marks_name_the_events_and_are_merged_to_fit) {
    const char *more =
        "{'tick': 200, 'do': 'emit', 'name': 'secret', 'to': 'ann'}\n{'tick': 640, 'do': 'end'}\n";
    for (int tick = 400; tick < 600; tick += 10)
        more = text_of("%s{'tick': %d, 'do': 'emit', 'name': 'goal'}\n", more, tick);
    int client = join_paused(start_replay(ARGUMENTS(record_yard("yard.orr", more))), "");
    expect_json(ask_for(client, "'type': 'marks', 'from': 1, 'to': 400").reply, "marks.0",
                "{'tick':100,'event':'spawned','count':1}");
    expect_json(ask_for(client, "'type': 'marks', 'from': 160, 'to': 400").reply, "marks",
                "[{'tick':400,'event':'emit','name':'goal','count':1}]");
    const orr_value *few = value_at(ask_for(client, "'type': 'marks', 'limit': 8").reply, "marks");
    double count = 0;
    for (const orr_value *mark = few->first; mark; mark = mark->next) count += number_at(mark, "count");
    cr_expect(few->count <= 8 && count == 24, "%s", as_json(few));
    expect_json(few, text_of("%u.event", few->count - 1), "'ended'");
}

Test(replay, what_is_hidden_needs_the_full_view) {
    const char *path =
        record_yard("yard.orr", "{'tick': 2, 'do': 'set', 'body': 'ball', 'visible_to': 'ann'}");
    test_daemon daemon = start_replay(ARGUMENTS(path));
    for (int exact = 0; exact < 2; exact++) {
        const char *source = exact ? "" : ", 'exact': false";
        int stranger = join_paused(daemon, source);
        const orr_value *seen = seek_to(stranger, 50).snapshot;
        cr_expect(!strstr(as_json(seen), "ball") && !value_at(seen, "hash"), "%s", as_json(seen));
        expect_json(ask_for(stranger, "'type': 'inspect', 'body': 3").reply, "code", "'not_found'");
        expect_json(seek_to(join_paused(daemon, text_of("%s, 'full_view': true", source)), 50).snapshot,
                    "bodies.2.name", "'ball'");
    }
}

Test(replay, damage_is_an_error_at_its_place_and_the_rest_plays) {
    const char *whole = record_yard("yard.orr", "");
    size_t offset = offset_of_chunk(whole, ORR_TICK_CHUNK, 301);
    int client = join_paused(start_replay(ARGUMENTS(flipped(whole, offset + 60))), "");
    answer refused = seek_to(client, 303);
    cr_expect(!refused.snapshot && strstr(json_at(refused.reply, "message"), text_of("byte %zu", offset)));
    expect_json(seek_to(client, 640).snapshot, "hash", json_at(trace_of(whole)[640], "hash"));
}

static const char *names_listed(int client, const char *keys) {
    const char *names = "";
    const orr_value *reply = ask_for(client, text_of("'type': 'list'%s", keys)).reply;
    cr_assert(value_at(reply, "matches"), "%s", as_json(reply));
    for (const orr_value *item = value_at(reply, "matches")->first; item; item = item->next)
        names = text_of("%s%s ", names, value_at(item, "match")->text);
    return names;
}

Test(replay, a_folder_is_listed_by_time_and_player) {
    const char *yard = record_yard("yard.orr", "");
    mkdir(scratch_path("matches"), 0700);
    rename(edited(yard, (edit){ORR_SEGMENT_CHUNK, -1, "{'started': '2026-01-05T10:00:00Z'}"}),
           scratch_path("matches/b.orr"));
    rename(edited(yard, (edit){ORR_SEGMENT_CHUNK, -1, "{'started': '2026-02-01T00:00:00Z'}"}),
           scratch_path("dated.orr"));
    rename(edited(scratch_path("dated.orr"), (edit){ORR_END_CHUNK, -1, "{'players': ['ann', 'bo']}"}),
           scratch_path("matches/c.orr"));
    scratch_file("matches/a.orr", "not one");
    cr_assert_eq(symlink(yard, scratch_path("matches/link.orr")), 0);
    test_daemon daemon = start_replay(ARGUMENTS(scratch_path("matches")));
    const orr_value *welcome = NULL;
    int client = join_with(daemon, "", &welcome);
    expect_json(welcome, "match", "null");
    cr_expect_str_eq(names_listed(client, ""), "c.orr b.orr a.orr ");
    cr_expect_str_eq(names_listed(client, ", 'player': 'bo'"), "c.orr ");
    cr_expect_str_eq(names_listed(client, ", 'since': '2026-01-06'"), "c.orr ");
    cr_expect_str_eq(names_listed(client, ", 'until': '2026-01'"), "b.orr ");
    cr_expect_str_eq(names_listed(client, ", 'offset': 1, 'limit': 1"), "b.orr ");
    expect_json(ask_for(client, "'type': 'list'").reply, "matches.0.last_tick", "650");
    unlink(scratch_path("matches/c.orr"));
    cr_expect_str_eq(names_listed(client, ""), "b.orr a.orr ");
    expect_json(seek_to(join_paused(daemon, ", 'match': 'b.orr'"), 9).reply, "tick", "9");
    const char *const outside[] = {"../yard.orr", "link.orr", yard};
    for (size_t i = 0; i < ORR_COUNT_OF(outside); i++) {
        int stranger = dial_daemon(daemon);
        send_message(stranger, text_of("{'type': 'hello', 'protocol': 1, 'match': '%s'}", outside[i]));
        expect_json(await_type(stranger, "error"), "code", "'not_found'");
    }
    cr_expect_eq(signal_daemon(daemon, SIGINT), 0);
}

Test(replay, it_follows_a_match_that_is_being_written) {
    test_daemon live =
        start_daemon(ARGUMENTS(yard_scene(), "--record", scratch_path("matches"), "--lockstep"));
    int admin = join_with(live, ", 'role': 'admin'", NULL);
    ask_for(admin, "'type': 'step', 'ticks': 20");
    const orr_value *welcome = NULL;
    int client = join_with(start_replay(ARGUMENTS(only_recording())),
                           ", 'encoding': 'packed', 'paused': true", &welcome);
    expect_json(welcome, "live", "true");
    ask_for(client, "'type': 'follow'");
    ask_for(client, "'type': 'play', 'speed': 16");
    const orr_value *truth = ask_for(admin, "'type': 'step', 'ticks': 30").snapshot, *seen = NULL;
    do seen = await_type(client, "snapshot");
    while (number_at(seen, "tick") < 50);
    expect_json(seen, "hash", json_at(truth, "hash"));
    signal_daemon(live, SIGKILL);
    do seen = await_type(client, "status");
    while (!value_at(seen, "paused")->boolean);
    expect_json(seen, "live", "false");
    expect_json(seen, "last_tick", "50");
}

Test(replay, a_live_match_that_hides_bodies_is_for_the_full_view_alone) {
    test_daemon live =
        start_daemon(ARGUMENTS(scratch_file("fog.json", "{'bodies': [{'sphere': 1, 'visible_to': 'ann'}]}"),
                               "--record", scratch_path("matches"), "--lockstep"));
    ask_for(join_with(live, ", 'role': 'admin'", NULL), "'type': 'step', 'ticks': 1");
    test_daemon daemon = start_replay(ARGUMENTS(only_recording()));
    expect_json(next_message(join_with(daemon, "", NULL)), "code", "'forbidden'");
    expect_json(await_type(join_with(daemon, ", 'full_view': true", NULL), "snapshot"), "bodies.0.id", "1");
}
