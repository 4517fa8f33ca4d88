// `orrery run`: commands in, trace out.
#include "tests/support/program.h"

#include <math.h>
#include <unistd.h>

PROGRAM_SUITE(run);

static const char *ball_scene(void) {
    return scratch_file("ball.json",
                        "{'gravity': [0, 0, 0], 'bodies': [{'name': 'ball', 'sphere': 1, 'mass': 2}]}");
}

// The trace's lines, as a list.
static const orr_value *trace_of(const char *scene, const char *ticks, const char *every,
                                 const char *commands) {
    program_run run = run_program(ARGUMENTS("run", scene, "--ticks", ticks, "--every", every, "--trace", "-",
                                            "--commands", scratch_file("commands.jsonl", commands)));
    cr_assert_eq(run.status, 0, "%s", run.err);
    for (char *at = strchr(run.out, '\n'); at; at = strchr(at, '\n')) *at = ',';
    return from_json(text_of("[%s]", run.out));
}

Test(run, a_trace_has_tick_0_every_kth_and_the_last_with_the_events_between) {
    const orr_value *lines =
        trace_of(ball_scene(), "5", "3",
                 "\xef\xbb\xbf// Lines need not be in order.\r\n"
                 "{'tick': 4, 'do': 'set', 'body': 'ball', 'position': [0.1, 0, 0], 'kind': 'toy', 'props': "
                 "{'hp': 3}}\r\n\r\n"
                 "{'tick': 2, 'do': 'emit', 'name': 'second', 'to': 'red'}\r\n"
                 "{'tick': 1, 'do': 'emit', 'name': 'first', 'data': {'b': 1, 'a': 2}}\r\n"
                 "{'tick': 4, 'do': 'props', 'props': {'round': 2}}");
    cr_assert_eq(lines->count, 3);
    expect_json(lines, "0.bodies",
                "[{'id':1,'name':'ball','position':[0,0,0],'rotation':[0,0,0,1],'velocity':[0,0,0],'angular_"
                "velocity':[0,0,0]}]");
    expect_json(lines, "1.tick", "3");
    expect_json(lines, "1.events",
                "[{'tick':1,'event':'emit','name':'first','data':{'a':2,'b':1}},"
                "{'tick':2,'event':'emit','name':'second','data':null,'to':['red']}]");
    expect_json(lines, "2.tick", "5");
    expect_json(lines, "2.events", "[]");
    expect_json(lines, "2.props", "{'round':2}");
    expect_json(lines, "2.bodies.0.position", "[0.1,0,0]");
    expect_json(lines, "2.bodies.0.teleported_at", "4");
    expect_json(lines, "2.bodies.0.props", "{'hp':3}");
}

Test(run, commands_of_one_tick_apply_in_file_order) {
    const orr_value *lines = trace_of(ball_scene(), "1", "1",
                                      "{'tick': 1, 'do': 'set', 'body': 1, 'velocity': [1, 0, 0]}\n{'tick': "
                                      "1, 'do': 'impulse', 'body': 1, 'impulse': [4, 0, 0]}\n");
    cr_expect_float_eq(number_at(lines, "1.bodies.0.velocity.0"), 3, 1e-5);
}

Test(run, a_contact_event_has_its_point_normal_and_impulse) {
    const char *scene = scratch_file(
        "drop.json", "{'gravity': [0, 0, 0], 'bodies': [{'plane': [0, 1, 0, 0]},"
                     "{'sphere': 1, 'mass': 2, 'position': [3, 1.25, 0], 'velocity': [0, -1, 0]}]}");
    const orr_value *event = value_at(trace_of(scene, "30", "30", ""), "1.events.0");
    expect_json(event, "event", "'contact_begin'");
    cr_expect(number_at(event, "a") == 1 && number_at(event, "b") == 2 && number_at(event, "impulse") >= 0);
    cr_expect_float_eq(number_at(event, "point.0"), 3, 1e-4);
    cr_expect_float_eq(number_at(event, "normal.1"), 1, 1e-4);
}

Test(run, it_stops_at_an_end) {
    const orr_value *lines =
        trace_of(ball_scene(), "100", "50", "{'tick': 7, 'do': 'end', 'result': {'winner': 'red'}}");
    cr_assert_eq(lines->count, 2);
    expect_json(lines, "1.tick", "7");
    expect_json(lines, "1.ended", "true");
    expect_json(lines, "1.result", "{'winner':'red'}");
}

Test(run, a_bad_command_is_refused_with_its_line) {
    const char *const cases[][2] = {
        {"\n{'do': 'remove', 'body': 1}", "commands.jsonl:2:1: 'tick' is missing"},
        {"{'tick': 0, 'do': 'end'}", "commands.jsonl:1:10: 'tick' is 0"},
        {"[\n{'tick': 1, 'do': 'end'}\n]", "expected JSON Lines"},
        {"{'tik': 1, 'do': 'end'}", "nearest known one is 'tick'"},
        {"{'tick': 1,\n'do': 'end'}", "the line ends here"},
        {"{'tick': 3, 'do': 'remove', 'body': 1}\n{'tick': 2, 'do': 'remove', 'body': 1}",
         "commands.jsonl:1:1: at tick 3, "},
    };
    for (size_t i = 0; i < ORR_COUNT_OF(cases); i++)
        expect_refusal(ARGUMENTS("run", ball_scene(), "--ticks", "5", "--commands",
                                 scratch_file("commands.jsonl", cases[i][0])),
                       cases[i][1]);
}

Test(run, a_tick_with_too_many_commands_is_refused) {
    const char *commands = scratch_file("many.jsonl", repeated("{'tick':1,'do':'end'}\n", 1000001));
    expect_refusal(ARGUMENTS("run", ball_scene(), "--ticks", "1", "--commands", commands),
                   "many.jsonl:1000001:1: too many commands");
}

Test(run, no_output_replaces_an_input_or_a_recording) {
    const char *mesh = scratch_file("floor.obj", "v 0 0 0\nv 0 0 1\nv 1 0 0\nf 1 2 3\n"),
               *commands = scratch_file("none.jsonl", "\n");
    const char *scene = scratch_file("scene.json", "{'bodies': [{'mesh': 'floor.obj'}]}"),
               *old = scratch_path("old.orr"), *link = scratch_path("link");
    cr_assert_eq(symlink(scene, link), 0);
    program_result(ARGUMENTS("run", scene, "--ticks", "1", "--record", old, "--json"));
    const char *const precious[] = {scene, link, mesh, commands, old}, *fresh = scratch_path("new.orr");
    for (size_t i = 0; i < ORR_COUNT_OF(precious); i++) {
        orr_bytes before = file_bytes(precious[i]);
        expect_refusal(ARGUMENTS("run", scene, "--ticks", "1", "--commands", commands, "--trace", precious[i],
                                 "--record", fresh),
                       "would overwrite");
        expect_refusal(ARGUMENTS("run", scene, "--ticks", "1", "--record", precious[i]), "never replaces");
        cr_expect_arr_eq(file_bytes(precious[i]).data, before.data, before.size);
    }
    expect_refusal(ARGUMENTS("run", scene, "--ticks", "1", "--trace", fresh, "--record", fresh),
                   "would overwrite");
    cr_expect_neq(access(fresh, F_OK), 0);
}

Test(run, a_full_disk_is_an_error) {
    expect_refusal(ARGUMENTS("run", "demo", "--ticks", "1", "--trace", "/dev/full"),
                   "/dev/full: cannot write it");
}

Test(run, the_demo_still_has_its_cars_crowd_and_balls_moving_after_a_minute) {
    const orr_value *lines = trace_of("demo", "3600", "3600", "");
    cr_expect_eq(value_at(lines, "1.bodies")->count, value_at(lines, "0.bodies")->count);
    const char *const kinds[] = {"'car'", "'walker'", "'ball'"};
    for (size_t i = 0; i < ORR_COUNT_OF(kinds); i++) {
        unsigned count = 0, moving = 0;
        for (const orr_value *body = value_at(lines, "1.bodies")->first; body; body = body->next) {
            if (!value_at(body, "kind") || strcmp(json_at(body, "kind"), kinds[i]) != 0) continue;
            count++;
            moving += hypot(number_at(body, "velocity.0"), number_at(body, "velocity.2")) > 0.2;
        }
        cr_expect_gt(moving, count * 2 / 3, "%u of %u of kind %s", moving, count, kinds[i]);
    }
}
