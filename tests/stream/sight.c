// Hiding and interest, each in both encodings.
#include "server/stream/sight.h"
#include "formats/json.h"
#include "tests/stream/theatre.h"

PROGRAM_SUITE(stream_sight);

#define EVERY_EVENT "{'events': ['contact_begin', 'contact_end', 'spawned', 'removed', 'emit']}"

static void expect_next(theatre *in, spectator *who, const char *ids, const char *events) {
    const orr_value *snapshot = latest_snapshot(in, who);
    cr_expect_str_eq(ids_seen(who, snapshot), ids, "it sees %s, not %s", ids_seen(who, snapshot), ids);
    cr_expect_str_eq(events_seen(snapshot), events, "it is told of %s, not %s", events_seen(snapshot),
                     events);
}

static spectator *join_as(theatre *in, bool packed, const char *player, const char *team) {
    return spectator_join(in, (viewer_options){.packed = packed, .audience = {player, team}}, EVERY_EVENT);
}

static const char ambush[] =
    "{'bodies': [{'plane': [0, 1, 0, 0]},"
    " {'name': 'spy', 'kind': 'secret', 'sphere': 0.5, 'position': [0, 0.5, 0], 'visible_to': ['red'],"
    "  'owner': 'zoe'},"
    " {'sphere': 0.5, 'position': [5, 9, 0]}]}";

Test(stream_sight, a_hidden_body_is_sent_only_to_its_team_its_owner_and_the_full_view) {
    for (int packed = 0; packed < 2; packed++) {
        theatre *in = theatre_open(ambush);
        spectator *blue = join_as(in, packed, "bob", "blue"), *nobody = join_as(in, packed, NULL, NULL);
        spectator *red = join_as(in, packed, "ada", "red"), *owner = join_as(in, packed, "zoe", "blue");
        spectator *all =
            spectator_join(in, (viewer_options){.packed = packed, .full_view = true}, EVERY_EVENT);
        theatre_run(in, 1, NULL);
        expect_next(in, red, "1 2 3", "contact_begin:1,2");
        expect_next(in, owner, "1 2 3", "contact_begin:1,2");
        expect_next(in, all, "1 2 3", "contact_begin:1,2");
        expect_next(in, blue, "1 3", "");
        expect_next(in, nobody, "1 3", "");
        cr_expect(!was_told(blue, "spy") && !was_told(blue, "secret") && !was_told(blue, "zoe"));
        cr_expect(was_told(red, "spy") && !was_told(red, "visible_to"));
        cr_expect(was_told(all, "hash") && !was_told(red, "hash") && !was_told(blue, "hash"));

        theatre_run(in, 1, "[{'do': 'remove', 'body': 'spy'}]");
        expect_next(in, owner, "1 3", "contact_end:1,2 removed:2");
        expect_next(in, blue, "1 3", "");
        theatre_close(in);
    }
}

Test(stream_sight, a_body_comes_and_goes_with_its_audience) {
    for (int packed = 0; packed < 2; packed++) {
        theatre *in = theatre_open(ambush);
        theatre_run(in, 2, NULL);
        spectator *blue = join_as(in, packed, "bob", "blue");
        theatre_run(in, 1, "[{'do': 'set', 'body': 2, 'visible_to': ['red', 'blue']}]");
        expect_next(in, blue, "1 2 3", "");
        theatre_run(in, 1,
                    "[{'do': 'set', 'body': 2, 'visible_to': ['red']}, {'do': 'set', 'body': 3, "
                    "'visible_to': ['x']}]");
        expect_next(in, blue, "1", "");
        theatre_run(
            in, 1,
            "[{'do': 'set', 'body': 2, 'visible_to': []}, {'do': 'set', 'body': 3, 'visible_to': []}]");
        expect_next(in, blue, "1 2 3", "");
        cr_expect(was_told(blue, "hash"));
        theatre_close(in);
    }
}

Test(stream_sight, events_are_judged_when_they_happen_even_for_bodies_that_no_snapshot_has) {
    static const char fleeting[] =
        "[{'do': 'spawn', 'def': {'sphere': 1, 'position': [0, 50, 0], 'visible_to': ['red']}},"
        " {'do': 'spawn', 'def': {'sphere': 1, 'position': [0, 60, 0]}},"
        " {'do': 'remove', 'body': 2}, {'do': 'remove', 'body': 3},"
        " {'do': 'emit', 'name': 'whisper', 'data': 1, 'to': ['ada']}, {'do': 'emit', 'name': 'shout', "
        "'data': 2}]";
    for (int packed = 0; packed < 2; packed++) {
        theatre *in = theatre_open("{'bodies': [{'plane': [0, 1, 0, 0]}]}");
        spectator *red = join_as(in, packed, "ada", "red"), *blue = join_as(in, packed, "bob", "blue");
        theatre_run(in, 1, fleeting);
        expect_next(in, red, "1", "spawned:2 spawned:3 removed:2 removed:3 emit:whisper emit:shout");
        expect_next(in, blue, "1", "spawned:3 removed:3 emit:shout");

        orr_buffer json = {0};
        orr_writer writer = {.encoding = &orr_json, .out = &json};
        orr_open_map(&writer);
        orr_open_list(orr_key(&writer, "events"));
        cr_expect_eq(write_visible_events(in->world, &(orr_audience){"bob", "blue"}, &writer), 3);
        orr_close(&writer);
        orr_close(&writer);
        cr_expect_str_eq(events_seen(from_json((const char *)keep_bytes(&json).data)),
                         "spawned:3 removed:3 emit:shout");
        theatre_close(in);
    }
}

static const char archipelago[] =
    "{'gravity': [0, 0, 0], 'bodies': [{'plane': [0, 1, 0, 9]},"
    " {'sphere': 1, 'name': 'home'},"
    " {'sphere': 1, 'position': [500, 0, 0], 'name': 'east'},"
    " {'sphere': 1, 'position': [0, 0, -500], 'name': 'mole', 'visible_to': ['red']},"
    " {'sphere': 1, 'position': [5, 0, -500]},"
    " {'box': [30, 1, 1], 'position': [525, 5, 0], 'motion': 'static'}]}";

static void ask(theatre *in, spectator *who, const char *json) {
    interest wanted = interest_of(json);
    viewer_set_interest(who->viewer, &wanted);
    theatre_show_now(in);
}

Test(stream_sight, a_region_has_the_bodies_that_reach_into_it) {
    for (int packed = 0; packed < 2; packed++) {
        theatre *in = theatre_open(archipelago);
        spectator *who = spectator_join(in, (viewer_options){.packed = packed},
                                        "{'region': {'min': [-9, -9, -9], 'max': [9, 9, 9]}}");
        theatre_run(in, 1,
                    "[{'do': 'spawn', 'def': {'sphere': 1, 'position': [0, 0, 5]}},"
                    " {'do': 'spawn', 'def': {'sphere': 1, 'position': [0, 0, 900]}}]");
        expect_next(in, who, "1 2 7", "spawned:7");
        ask(in, who, "{'region': {'min': [490, -9, -9], 'max': [499.5, 9, 9]}}");
        expect_next(in, who, "1 3 6", "");
        ask(in, who, "{}");
        expect_next(in, who, "1 2 3 5 6 7 8", "");
        theatre_close(in);
    }
}

Test(stream_sight, a_followed_body_takes_the_region_along_unless_it_is_hidden_or_gone) {
    for (int packed = 0; packed < 2; packed++) {
        theatre *in = theatre_open(archipelago);
        spectator *who =
            spectator_join(in, (viewer_options){.packed = packed}, "{'follow': 'mole', 'events': []}");
        theatre_run(in, 1, NULL);
        expect_next(in, who, "1", "");
        ask(in, who, "{'follow': 'home', 'radius': 10, 'events': []}");
        expect_next(in, who, "1 2", "");
        theatre_run(in, 1, "[{'do': 'set', 'body': 'home', 'position': [9, 0, -495]}]");
        expect_next(in, who, "1 2 5", "");
        theatre_run(in, 1, "[{'do': 'remove', 'body': 'home'}]");
        expect_next(in, who, "1 5", "");
        theatre_run(in, 1,
                    "[{'do': 'spawn', 'def': {'sphere': 1, 'name': 'home', 'position': [0, 0, 900]}}]");
        expect_next(in, who, "1 7", "");
        theatre_close(in);
    }
}

Test(stream_sight, a_packed_region_never_lacks_what_a_plain_one_has) {
    const char *bodies = "{'sphere': 1, 'name': 'scout', 'velocity': [37, 0, -23], 'mask': 0}";
    uint64_t seed = 3;
    for (int i = 0; i < 150; i++) {
        int x = (int)(seeded_bits(&seed) % 400) - 100, z = 100 - (int)(seeded_bits(&seed) % 400);
        bodies = text_of("%s, {'sphere': %d, 'position': [%d, 0, %d], 'velocity': [%d, 0, 9], 'mask': 0}",
                         bodies, i % 10 ? 1 + i % 8 : 9 + i / 2, x, z, i % 40 - 20);
    }
    theatre *in = theatre_open(text_of("{'gravity': [0, 0, 0], 'bodies': [%s]}", bodies));
    const char *wanted = "{'follow': 1, 'radius': 20}";
    spectator *plain = spectator_join(in, (viewer_options){.rate = 10}, wanted);
    spectator *packed = spectator_join(in, (viewer_options){.packed = true, .rate = 10}, wanted);
    for (int i = 0; i < 50; i++) {
        theatre_run(in, 6, NULL);
        const char *ids = text_of(" %s ", ids_seen(packed, latest_snapshot(in, packed)));
        cr_assert_lt(check_rows(&packed->rows, in->world), 100);
        for (const orr_value *body = value_at(latest_snapshot(in, plain), "bodies")->first; body;
             body = body->next)
            if (!strstr(ids, text_of(" %g ", number_at(body, "id"))))
                cr_assert_fail("%s is missing", as_json(body));
    }
    theatre_close(in);
}

Test(stream_sight, packed_contacts_are_short_lists_that_come_only_when_asked_for) {
    theatre *in =
        theatre_open("{'bodies': [{'plane': [0, 1, 0, 0]}, {'sphere': 0.5, 'position': [1.5, 0.5, -2]}]}");
    spectator *usual = spectator_join(in, (viewer_options){.packed = true}, NULL);
    spectator *keen = join_as(in, true, NULL, NULL), *plain = spectator_join(in, (viewer_options){0}, NULL);
    theatre_run(in, 1, NULL);
    expect_json(next_snapshot(in, usual), "events", "absent");
    const char *impulse = json_at(next_snapshot(in, plain), "events.0.impulse");
    expect_json(next_snapshot(in, keen), "events", text_of("[[1,1,2,1500,0,-2000,0,127,0,%s]]", impulse));
    theatre_close(in);
}

Test(stream_sight, a_malformed_interest_is_refused_with_its_cause) {
    const char *cases[][2] = {
        {"{'folow': 1}", "\"follow\""},
        {"{'follow': 1, 'region': {'min': [0, 0, 0], 'max': [1, 1, 1]}}", "expected one of them"},
        {"{'radius': 5}", "without a body"},
        {"{'follow': 1, 'radius': -1}", "radius"},
        {"{'region': {'min': [0, 2, 0], 'max': [1, 1, 1]}}", "above its \"max\" in y"},
        {"{'region': {'min': [0, 0, 0]}}", "max"},
        {"{'events': ['spawn']}", "the nearest one is \"spawned\""},
        {"[]", "expected a map"},
    };
    for (size_t i = 0; i < ORR_COUNT_OF(cases); i++) {
        orr_error error = {0};
        cr_expect_not(
            interest_read(from_json(cases[i][0]), &(interest){0}, &(orr_reading){test_arena(), &error, 0}));
        expect_text(error.message, cases[i][1]);
    }
    cr_expect_eq(interest_of("{'type': 'interest', 'seq': 1, 'match': 'm', 'follow': 4}").radius, 50);
}
