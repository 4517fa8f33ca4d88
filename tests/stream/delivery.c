// Rates, seats, answers, epochs and slow clients.
#include "formats/json.h"
#include "formats/snapshot.h"
#include "tests/stream/theatre.h"

PROGRAM_SUITE(stream_delivery);

static const char falling_ball[] =
    "{'bodies': [{'sphere': 1, 'owner': 'ada'}, {'sphere': 1, 'position': [5, 0, 0]}]}";

#define SPINNING "'angular_velocity': [3, 1, 0]"

// Balls that never meet.
static const char *swarm(int count, const char *keys) {
    orr_buffer text = {0};
    for (int i = 0; i < count; i++) {
        const char *body =
            text_of("%s{'sphere': 0.4, 'position': [%d, 0, %d], %s}", i ? "," : "", i % 100, i / 100, keys);
        orr_buffer_append(&text, body, strlen(body));
    }
    return text_of("{'sleep': false, 'bodies': [%s]}", keep_bytes(&text).data);
}

static const char *ticks_of(theatre *in, spectator *who, int count) {
    const char *ticks = "";
    while (count-- > 0) ticks = text_of("%s %g", ticks, number_at(next_snapshot(in, who), "tick"));
    return ticks + 1;
}

Test(stream_delivery, a_plain_snapshot_says_what_a_trace_line_does) {
    theatre *in = theatre_open(
        "{'bodies': [{'plane': [0, 1, 0, 0]}, {'box': [1, 1, 1], 'position': [9, 1, 0], 'name': 'crate',"
        " 'kind': 'prop', 'props': {'hp': [1, {'a': null}]}},"
        " {'box': [2, 0.5, 1], 'position': [0, 0.5, 9], 'agent': {'move': 'car', 'max_speed': 9}},"
        " {'sphere': 0.5, 'position': [0, 0.5, 0], 'agent': {'max_speed': 2, 'states': ["
        "  {'name': 'wait', 'transitions': [{'on': 'timer', 'seconds': 0.5, 'to': 'go'}]}, {'name': "
        "'go'}]}}]}");
    spectator *who = spectator_join(in, (viewer_options){0}, NULL);
    const char *script[90] = {
        [3] = "[{'do': 'drive', 'body': 3, 'controls': [0.5, 1, 0]}]",
        [5] = "[{'do': 'set', 'body': 4, 'position': [1, 2, 3]}]",
        [7] = "[{'do': 'props', 'props': {'score': 2}}, {'do': 'emit', 'name': 'x', 'data': [1]}]",
        [89] = "[{'do': 'end', 'result': {'winner': 'ada'}}]"};
    for (size_t tick = 0; tick < ORR_COUNT_OF(script); tick++) {
        theatre_run(in, 1, script[tick]);
        orr_buffer line = {0};
        orr_writer writer = {.encoding = &orr_json, .out = &line};
        orr_open_map(&writer);
        orr_write_string(orr_key(&writer, "type"), "snapshot");
        orr_write_snapshot_entries(in->world, &writer);
        orr_open_list(orr_key(&writer, "events"));
        orr_write_events(in->world, &writer);
        orr_close(&writer);
        orr_close(&writer);
        cr_assert_str_eq(as_json(next_snapshot(in, who)),
                         as_json(from_json((const char *)keep_bytes(&line).data)));
    }
    theatre_close(in);
}

Test(stream_delivery, viewers_of_one_rate_fall_due_together_and_all_are_sent_the_end) {
    theatre *in = theatre_open(falling_ball);
    spectator *early = spectator_join(in, (viewer_options){.rate = 10}, NULL);
    spectator *odd = spectator_join(in, (viewer_options){.rate = 25, .packed = true}, NULL);
    theatre_run(in, 8, NULL);
    spectator *late = spectator_join(in, (viewer_options){.rate = 10}, NULL);
    theatre_run(in, 10, NULL);
    theatre_run(in, 1, "[{'do': 'end', 'result': 1}]");
    cr_expect_str_eq(ticks_of(in, early, 5), "1 6 12 18 19");
    cr_expect_str_eq(ticks_of(in, late, 4), "9 12 18 19");
    cr_expect_str_eq(ticks_of(in, odd, 8), "1 3 5 8 10 12 15 17");
    expect_json(next_snapshot(in, odd), "ended", "true");
    theatre_close(in);
}

Test(stream_delivery, any_number_of_rates_are_each_kept) {
    theatre *in = theatre_open(falling_ball);
    for (int i = 0; i < 40; i++)
        spectator_join(in, (viewer_options){.packed = true, .rate = 1 + i / 64.0}, NULL);
    spectator *last = spectator_join(in, (viewer_options){.packed = true, .rate = 15}, NULL);
    theatre_run(in, 12, NULL);
    cr_expect_str_eq(ticks_of(in, last, 4), "1 4 8 12");
    cr_expect_eq(check_rows(&last->rows, in->world), 2);
    theatre_close(in);
}

Test(stream_delivery, changing_its_interest_does_not_raise_a_viewers_rate) {
    theatre *in = theatre_open(falling_ball);
    spectator *who = spectator_join(in, (viewer_options){.rate = 10}, NULL);
    spectator_join(in, (viewer_options){0}, NULL);
    for (int tick = 0; tick < 12; tick++) {
        viewer_set_interest(who->viewer, &(interest){0});
        theatre_run(in, 1, NULL);
    }
    cr_expect_str_eq(ticks_of(in, who, 3), "1 6 12");
    theatre_close(in);
}

Test(stream_delivery, a_large_match_at_rest_is_labelled_over_several_ticks_while_it_changes) {
    theatre *in = theatre_open(swarm(20000, "'motion': 'static'"));
    spectator *who = spectator_join(in, (viewer_options){.packed = true}, NULL);
    theatre_run(in, 1, NULL);
    theatre_run(in, 2,
                "[{'do': 'remove', 'body': 5}, {'do': 'set', 'body': 9, 'kind': 'changed'},"
                " {'do': 'spawn', 'def': {'box': [1, 1, 1], 'position': [0, 9, 0]}}]");
    expect_json(next_snapshot(in, who), "tick", "3");
    cr_expect(check_rows(&who->rows, in->world) == 20000 && was_told(who, "changed") && was_told(who, "box"));
    theatre_close(in);
}

Test(stream_delivery, nothing_is_captured_for_nobody_or_for_a_muted_viewer) {
    theatre *in = theatre_open(falling_ball);
    cr_expect_null(feed_capture(in->feed, in->world, FEED_NOW));
    spectator *who = spectator_join(in, (viewer_options){.muted = true}, NULL);
    cr_expect_null(feed_capture(in->feed, in->world, FEED_NOW));
    theatre_run(in, 1, "[{'do': 'emit', 'name': 'unheard', 'data': 0}]");
    viewer_mute(who->viewer, false);
    theatre_run(in, 1, "[{'do': 'emit', 'name': 'heard', 'data': 0}]");
    cr_expect_str_eq(events_seen(next_snapshot(in, who)), "emit:heard");

    viewer_skip(who->viewer, 3);
    theatre_run(in, 2, "[{'do': 'emit', 'name': 'known', 'data': 0}]");
    const orr_value *snapshot = next_snapshot(in, who);
    cr_expect(number_at(snapshot, "tick") == 4 && !*events_seen(snapshot));
    viewer_mute(who->viewer, true);
    cr_expect_null(feed_capture(in->feed, in->world, FEED_NOW));
    theatre_close(in);
}

Test(stream_delivery, a_player_is_sent_its_last_seq_and_its_own_bodies_exactly) {
    theatre *in = theatre_open(falling_ball);
    spectator *ada = spectator_join(in, (viewer_options){.packed = true, .audience = {"ada"}}, NULL);
    spectator *bob = spectator_join(in, (viewer_options){.audience = {"bob"}}, NULL);
    spectator *fan = spectator_join(in, (viewer_options){0}, NULL);
    feed_set_seq(in->feed, "zed", 9);
    feed_set_seq(in->feed, "bob", 5);
    feed_set_seq(in->feed, "ada", 7);
    feed_set_seq(in->feed, "bob", 0);
    theatre_run(in, 1, NULL);
    const orr_value *all = next_snapshot(in, fan), *own = next_snapshot(in, ada),
                    *none = next_snapshot(in, bob);
    expect_json(own, "seq", "7");
    expect_json(own, "own", text_of("[%s]", json_at(all, "bodies.0")));
    expect_json(none, "seq", "0");
    expect_json(none, "own", "[]");
    expect_json(all, "own", "absent");
    theatre_close(in);
}

Test(stream_delivery, a_new_world_starts_with_a_whole_snapshot_and_no_old_events) {
    theatre *in = theatre_open(falling_ball);
    spectator *who = spectator_join(in, (viewer_options){.packed = true, .rate = 6}, NULL);
    theatre_run(in, 10, NULL);
    latest_snapshot(in, who);
    theatre_run(in, 1, "[{'do': 'emit', 'name': 'old', 'data': 0}]");
    orr_world_destroy(in->world);
    in->world = world_of("{'bodies': [{'box': [1, 1, 1], 'position': [0, 7, 0]}]}");
    feed_show(in->feed, feed_capture(in->feed, in->world, FEED_NEW_WORLD));
    const orr_value *snapshot = next_snapshot(in, who);
    cr_expect(number_at(snapshot, "tick") == 0 && value_at(snapshot, "whole") && was_told(who, "box"));
    cr_expect(check_rows(&who->rows, in->world) == 1 && !*events_seen(snapshot));
    theatre_close(in);
}

static void send_ack(void *link) {
    link_send(link, &(piece){.bytes = BYTES("\x82\244tick\0\246blocks\x90")}, 1);
}

static void count_call(void *calls) {
    ++*(int *)calls;
}

Test(stream_delivery, answers_keep_their_frames_and_their_order_while_a_worker_is_busy) {
    theatre *in = theatre_open(swarm(9000, SPINNING));
    spectator *stepper = spectator_join(in, (viewer_options){.packed = true}, NULL);
    for (int i = 0; i < 6; i++) {
        step_world(in->world, text_of("[{'do': 'emit', 'name': 'e%d', 'data': 0}]", i + 1));
        frame *taken = feed_capture(in->feed, in->world, FEED_TICKED);
        if (i < 3) viewer_answer(stepper->viewer, taken, true, send_ack, stepper->link);
        if (i >= 3) feed_show(in->feed, taken);
    }
    cr_expect(feed_is_busy(in->feed));
    cr_expect_str_eq(ticks_of(in, stepper, 6), "1 0 2 0 3 0");
    // The frames of ticks 4 and 5 gave way, but their events did not.
    cr_expect_str_eq(events_seen(next_snapshot(in, stepper)), "emit:e4 emit:e5 emit:e6");
    cr_expect_eq(check_rows(&stepper->rows, in->world), 9000);

    int calls = 0;
    for (int i = 0; i < 3; i++) viewer_answer(stepper->viewer, NULL, true, count_call, &calls);
    viewer_remove(stepper->viewer);
    stepper->viewer = NULL;
    cr_expect_eq(calls, 3);
    theatre_close(in); // while the worker may still have the first of those
    cr_expect_eq(calls, 3);
}

// Fills its socket, so that the server finds it slow.
static void choke(theatre *in, spectator *who) {
    const char *padding = repeated("x", 65535);
    const piece filler[] = {{.bytes = BYTES("\x83\244tick\0\246blocks\x90\241x\xda\xff\xff")},
                            {.bytes = {(const uint8_t *)padding, 65535}}};
    while (link_backlog(who->link) < 1 << 20) {
        link_send(who->link, filler, 2);
        theatre_settle(in);
    }
}

static const orr_value *first_after_choking(theatre *in, spectator *who) {
    const orr_value *snapshot;
    do snapshot = next_snapshot(in, who);
    while (value_at(snapshot, "x"));
    return snapshot;
}

Test(stream_delivery, a_slow_client_is_next_sent_the_newest_tick_with_the_deltas_or_the_key_frame_it_needs) {
    theatre *in = theatre_open(swarm(20, SPINNING));
    spectator *quick = spectator_join(in, (viewer_options){.packed = true}, NULL);
    spectator *slow = spectator_join(in, (viewer_options){.packed = true}, NULL);
    theatre_run(in, 1, NULL);
    next_snapshot(in, quick);
    next_snapshot(in, slow);
    for (int missed = 3; missed < 1000; missed *= 100) {
        choke(in, slow);
        for (int i = 0; i < missed; i++) {
            theatre_run(in, 1, i == 1 ? "[{'do': 'emit', 'name': 'kept', 'data': 0}]" : NULL);
            if (number_at(next_snapshot(in, quick), "tick") != (double)orr_world_tick(in->world))
                cr_assert_fail("the quick client missed a tick");
        }
        const orr_value *snapshot = first_after_choking(in, slow);
        cr_expect_eq(number_at(snapshot, "tick"), orr_world_tick(in->world));
        cr_expect_str_eq(events_seen(snapshot), "emit:kept");
        cr_expect_eq(value_at(snapshot, "blocks")->count, missed == 3 ? 3 : 1);
        cr_expect_eq(was_told(slow, "sphere"), missed != 3);
        cr_expect_eq(check_rows(&slow->rows, in->world), 20);
    }
    theatre_close(in);
}

Test(stream_delivery, a_slow_client_is_told_how_many_of_its_own_events_it_lost_and_the_others_lose_none) {
    theatre *in = theatre_open(falling_ball);
    spectator *quick =
        spectator_join(in, (viewer_options){.packed = true, .rate = 1}, "{'events': ['emit']}");
    spectator *slow = spectator_join(in, (viewer_options){.packed = true}, NULL);
    theatre_run(in, 1, NULL);
    next_snapshot(in, quick);
    next_snapshot(in, slow);
    choke(in, slow);
    const char *shout = text_of("[{'do': 'emit', 'name': 'big', 'data': '%s'},"
                                " {'do': 'emit', 'name': 'private', 'data': 0, 'to': ['zoe']}]",
                                repeated("x", 60000));
    uint32_t heard = 0;
    for (int tick = 2; tick <= 180; tick++) {
        theatre_run(in, 1, shout);
        if (tick % 60 == 0) heard += value_at(next_snapshot(in, quick), "events")->count;
    }
    const orr_value *snapshot = first_after_choking(in, slow);
    cr_expect_eq(heard, 179);
    cr_expect_geq(number_at(snapshot, "events_lost"), 120);
    cr_expect_eq(number_at(snapshot, "events_lost") + value_at(snapshot, "events")->count, 179);
    theatre_close(in);
}

Test(stream_delivery, a_long_step_hands_its_events_on_before_they_pile_up) {
    theatre *in = theatre_open(falling_ball);
    spectator *who = spectator_join(in, (viewer_options){0}, NULL);
    const char *shout = text_of("[{'do': 'emit', 'name': 'big', 'data': '%s'}]", repeated("x", 60000));
    int handed_on = 0;
    for (int tick = 0; tick < 50; tick++) {
        step_world(in->world, shout);
        frame *taken = feed_capture(in->feed, in->world, FEED_STEPPED);
        handed_on += taken != NULL;
        feed_show(in->feed, taken);
    }
    theatre_show_now(in);
    const orr_value *snapshot = next_snapshot(in, who);
    cr_expect(handed_on == 2 && number_at(snapshot, "tick") == 50 &&
              value_at(snapshot, "events")->count == 50);
    theatre_close(in);
}
