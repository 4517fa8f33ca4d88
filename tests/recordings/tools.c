// `orrery info`, `export`, `diff` and `cut`. What they give is compared with the trace of the run itself.
#include "server/replay/sheet.h"
#include "tests/recordings/support.h"

#include <unistd.h>

PROGRAM_SUITE(recording_tools);

Test(recording_tools, info_counts_what_the_match_had) {
    const char *path = record_yard("yard.orr", "{'tick': 640, 'do': 'end', 'result': 1}");
    const orr_value *info = program_result(ARGUMENTS("info", path, "--json"));
    expect_json(info, "match", "'yard'");
    expect_json(info, "ticks", "640");
    expect_json(info, "seconds", "64");
    expect_json(info, "hash", json_at(trace_of(path)[640], "hash"));
    expect_json(info, "commands", "6");
    expect_json(info, "saved_states", "3");
    expect_json(info, "track_frames", "641");
    expect_json(info, "finished", "true");
    expect_json(info, "truncated", "false");
    expect_json(info, "files.1.name", "'floor.obj'");
    double parts = 8;
    for (const orr_value *part = value_at(info, "bytes_of")->first; part; part = part->next)
        parts += part->number;
    cr_expect_eq(parts, file_bytes(path).size);
    expect_text(run_program(ARGUMENTS("info", path)).out, "0 to 640, 64.0 s at 10 a second");
}

Test(recording_tools, exported_poses_are_the_trace_byte_for_byte) {
    const char *path = record_yard("yard.orr", "");
    program_run run = run_program(ARGUMENTS("export", path));
    cr_assert_eq(run.status, 0, "%s", run.err);
    cr_expect(strcmp(run.out, (const char *)file_bytes(text_of("%s.trace", path)).data) == 0);
    const orr_value **some =
        output_lines(ARGUMENTS("export", path, "--from", "295", "--to", "410", "--every", "100"));
    const int ticks[] = {295, 300, 400, 410};
    cr_assert_eq(count_lines(some), ORR_COUNT_OF(ticks));
    const orr_value **trace = trace_of(path);
    for (size_t i = 0; i < ORR_COUNT_OF(ticks); i++)
        expect_json(some[i], "bodies", json_at(trace[ticks[i]], "bodies"));
}

static const char *gist_of(const orr_value *event) {
    const orr_value *a = value_at(event, "a"), *b = value_at(event, "b"), *data = value_at(event, "data");
    return text_of("%s %s %g %g %s", json_at(event, "tick"), json_at(event, "event"), a ? a->number : 0,
                   b ? b->number : 0, data ? as_json(data) : "");
}

Test(recording_tools, the_track_has_every_hash_and_event_and_poses_within_2_mm) {
    const char *path = record_quick_yard("yard.orr");
    const orr_value **trace = trace_of(path), **poses = output_lines(ARGUMENTS("export", path, "--track")),
                    **events = output_lines(ARGUMENTS("export", path, "--track", "--what", "events"));
    cr_assert_eq(count_lines(poses), YARD_TICKS + 1);
    size_t seen = 0;
    for (int tick = 0; tick <= YARD_TICKS; tick++) {
        expect_json(poses[tick], "hash", json_at(trace[tick], "hash"));
        if (tick % 5 == 0) expect_same_bodies(poses[tick], trace[tick], 0.002);
        // The moon coasts, so a point between two of its frames is right too.
        cr_assert_float_eq(number_at(poses[tick], "bodies.3.position.0"),
                           number_at(trace[tick], "bodies.3.position.0"), 0.002);
        cr_assert_eq(value_at(poses[tick], "events")->count, value_at(trace[tick], "events")->count);
        for (const orr_value *event = value_at(trace[tick], "events")->first; event;
             event = event->next, seen++)
            cr_assert(events[seen] && strcmp(gist_of(events[seen]), gist_of(event)) == 0, "%s",
                      as_json(event));
    }
    cr_expect(seen > 10 && !events[seen]);
    expect_json(poses[YARD_TICKS], "exact", "false");
    expect_json(poses[YARD_TICKS], "props", "{'score':1}");
    expect_json(poses[YARD_TICKS], "bodies.2.props", "{'worth':3}");
}

Test(recording_tools, csv_has_a_row_for_each_body_event_and_command) {
    const char *path =
        record_yard("yard.orr", "{'tick': 7, 'do': 'spawn', 'def': {'name': '=cmd(1),\\'x', 'sphere': 1, "
                                "'motion': 'static', 'position': [-20, 1.5, 2]}}");
    const char *file = scratch_path("poses.CSV");
    cr_assert_eq(run_program(ARGUMENTS("export", path, "--from", "7", "--to", "7", "--output", file)).status,
                 0);
    const char *poses = (const char *)file_bytes(file).data;
    expect_text(poses, "tick,id,name,kind,x,y,z,qx,qy,qz,qw,vx,vy,vz,wx,wy,wz,props\r\n7,1,,,0,0,0,0,0,0,1,");
    expect_text(poses, "\r\n7,6,\"'=cmd(1),\"\"x\",,-20,1.5,2,0,0,0,1,0,0,0,0,0,0,\r\n");
    expect_text(run_program(ARGUMENTS("export", path, "--what", "events", "--format", "csv")).out,
                "\r\n150,\"emit\",,,,,,,,,,,,,,\"goal\",\"{\"\"by\"\":\"\"ann\"\"}\",\r\n");
    expect_text(
        run_program(ARGUMENTS("export", path, "--what", "commands", "--format", "csv")).out,
        "\r\n310,31,,,\"command\",\"{\"\"do\"\":\"\"props\"\",\"\"props\"\":{\"\"score\"\":1}}\",,,,,\r\n");
}

Test(recording_tools, no_text_in_a_sheet_starts_a_formula) {
    const char *const cases[][2] = {{"=1", "'=1"},       {"+1", "'+1"},           {"-1", "'-1"},
                                    {"@a", "'@a"},       {" =1", "' =1"},         {"\t1", "'\t1"},
                                    {"a;=1", "a;'=1"},   {"\uff1d1", "'\uff1d1"}, {"a=1-2", "a=1-2"},
                                    {"\"=1", "'\"\"=1"}, {"a\n=1", "a\n'=1"},     {"", ""}};
    for (size_t i = 0; i < ORR_COUNT_OF(cases); i++) {
        orr_buffer out = {0};
        sheet_text(&out, cases[i][0]);
        const char *cell = (const char *)keep_bytes(&out).data;
        cr_expect_str_eq(cell, text_of("\"%s\",", cases[i][1]));
    }
}

Test(recording_tools, diff_names_the_tick_body_and_field_with_both_values) {
    const char *a = record_yard("a.orr", ""),
               *b = record_yard("b.orr",
                                "{'tick': 421, 'do': 'props', 'body': 'ball', 'props': {'worth': 4}}"),
               *c = record_yard("c.orr",
                                "{'tick': 333, 'do': 'impulse', 'body': 'moon', 'impulse': [0, 1, 0]}");
    expect_json(program_result(ARGUMENTS("diff", a, record_yard("again.orr", ""), "--json")), "tick", "null");
    program_run run = run_program(ARGUMENTS("diff", a, b));
    cr_expect_eq(run.status, 1);
    cr_expect_str_eq(
        run.out, text_of("they part at tick 421: body 3 \"ball\", props.worth\n  %s: 3\n  %s: 4\n", a, b));
    const orr_value *found = from_json(run_program(ARGUMENTS("diff", a, c, "--json")).out);
    expect_json(found, "tick", "333");
    expect_json(found, "body", "4");
    expect_json(found, "field", "'position'");
    expect_json(found, "a", json_at(trace_of(a)[333], "bodies.3.position"));
    expect_json(found, "b", json_at(trace_of(c)[333], "bodies.3.position"));
}

Test(recording_tools, any_cut_verifies_and_shows_its_ticks) {
    const char *path = record_quick_yard("yard.orr"), *cut = scratch_path("cut.orr");
    const orr_value **trace = trace_of(path);
    const int ranges[][2] = {{0, 0}, {0, 650}, {100, 101}, {149, 641}, {300, 600}, {650, 650}};
    for (size_t i = 0; i < ORR_COUNT_OF(ranges); i++) {
        int from = ranges[i][0], to = ranges[i][1];
        unlink(cut);
        program_result(
            ARGUMENTS("cut", path, cut, "--from", text_of("%d", from), "--to", text_of("%d", to), "--json"));
        const orr_value *verdict = program_result(ARGUMENTS("verify", cut, "--json"));
        expect_json(verdict, "hash", json_at(trace[to], "hash"));
        expect_json(verdict, "truncated", "false");
        expect_json(program_result(ARGUMENTS("diff", path, cut, "--json")), "compared",
                    text_of("[%d,%d]", from, to));
        const orr_value **poses = output_lines(ARGUMENTS("export", cut, "--track"));
        cr_assert_eq(count_lines(poses), to - from + 1);
        expect_same_bodies(poses[0], trace[from], 0.002);
        expect_same_bodies(poses[to - from], trace[to], 0.002);
        for (int tick = from + 1; tick <= to; tick++)
            cr_assert_eq(value_at(poses[tick - from], "events")->count,
                         value_at(trace[tick], "events")->count);
    }
}

Test(recording_tools, no_recording_is_overwritten_and_a_wrong_range_is_refused) {
    const char *path = record_yard("yard.orr", ""), *cut = scratch_path("cut.orr");
    orr_bytes before = file_bytes(path);
    expect_refusal(ARGUMENTS("cut", path, path), "never replaces");
    expect_refusal(ARGUMENTS("export", path, "--output", path), "would overwrite a recording");
    expect_refusal(ARGUMENTS("cut", path, cut, "--from", "651"), "no tick 651; expected one from 0 to 650");
    expect_refusal(ARGUMENTS("cut", path, cut, "--from", "9", "--to", "8"), "expected at least");
    cr_expect(access(cut, F_OK) != 0 && memcmp(file_bytes(path).data, before.data, before.size) == 0);
}

Test(recording_tools, a_cut_file_gives_its_whole_chunks_and_says_so) {
    const char *whole = record_yard("yard.orr", ""), *copy = scratch_path("copy.orr");
    const char *path = scratch_bytes(
        "short.orr", (orr_bytes){file_bytes(whole).data, offset_of_chunk(whole, ORR_TICK_CHUNK, 301) + 50});
    const char *const *const commands[] = {ARGUMENTS("export", path), ARGUMENTS("diff", path, whole),
                                           ARGUMENTS("cut", path, copy)};
    for (size_t i = 0; i < ORR_COUNT_OF(commands); i++) {
        program_run run = run_program(commands[i]);
        cr_expect_eq(run.status, 0);
        expect_text(run.err, "truncated, with no end mark, at tick 300");
    }
    expect_json(program_result(ARGUMENTS("info", path, "--json")), "truncated", "true");
    expect_json(program_result(ARGUMENTS("verify", copy, "--json")), "hash",
                json_at(trace_of(whole)[300], "hash"));
}

Test(recording_tools, damage_is_named_by_every_tool_and_the_ticks_before_it_can_be_saved) {
    const char *whole = record_yard("yard.orr", ""), *copy = scratch_path("copy.orr");
    size_t offset = offset_of_chunk(whole, ORR_TICK_CHUNK, 301);
    for (size_t inside = 20; inside < 100; inside += 60) { // its header, and then its contents
        const char *path = flipped(whole, offset + inside), *place = text_of("the chunk at byte %zu", offset);
        expect_refusal(ARGUMENTS("info", path), place);
        expect_refusal(ARGUMENTS("diff", whole, path), place);
        expect_refusal(ARGUMENTS("cut", path, copy), place);
        expect_refusal(ARGUMENTS("export", path, "--what", "commands"), place);
        expect_refusal(ARGUMENTS("export", path, "--from", "302", "--track"), place);
        expect_refusal(ARGUMENTS("serve", path, "--from", "350", "--listen", "127.0.0.1:0"), place);
        program_result(ARGUMENTS("cut", path, copy, "--to", "250", "--json"));
        expect_json(program_result(ARGUMENTS("verify", copy, "--json")), "ticks", "250");
        unlink(copy);
    }
}

Test(recording_tools, a_match_that_simulates_differently_is_never_passed_off) {
    const char *path =
        edited(record_yard("yard.orr", ""), (edit){ORR_TICK_CHUNK, YARD_KICK, "{'commands': ''}"});
    program_run run = run_program(ARGUMENTS("export", path, "--from", "25"));
    cr_expect_eq(run.status, 1);
    cr_expect_str_empty(run.out);
    expect_text(run.err, "diverges from it at tick 20");
    expect_refusal(ARGUMENTS("serve", path, "--from", "25", "--listen", "127.0.0.1:0"),
                   "diverges from it at tick 20");
}

Test(recording_tools, a_body_whose_origin_is_beyond_the_tracks_range_verifies) {
    const char *path = scratch_path("far.orr");
    const char *scene = scratch_file(
        "far.json", "{'gravity': [0, 0, 0], 'bodies': [{'position': [99999, 0, 0], 'velocity': [1000, 0, 0], "
                    "'shapes': [{'sphere': 1, 'position': [-90000, 0, 0]}]}]}");
    program_result(ARGUMENTS("run", scene, "--ticks", "2400", "--record", path, "--json"));
    cr_expect_eq(run_program(ARGUMENTS("verify", path)).status, 0);
}
