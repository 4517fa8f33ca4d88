// Map files, their walls, and `orrery path`.
#include "stage.h"

AI_SUITE(maps);

#define HEADER "type octile\nheight 3\nwidth 5\nmap\n"
#define ROWS ".G@WW\n.TOWW\n.S..@\n"
#define PROBLEM(ends) "0\tmaps/a b.map\t5\t3\t" ends "\t0\n"
#define PROBLEMS                                                                                             \
    "version 1\n" PROBLEM("1\t0\t3\t2") PROBLEM("3\t0\t4\t1") PROBLEM("3\t2\t3\t1") PROBLEM("0\t0\t0\t0")

static program_run solve(const char *map, const char *problems) {
    return run_program(ARGUMENTS("path", scratch_file("a.map", map), scratch_file("a.scen", problems)));
}

Test(maps, every_way_of_writing_them_gives_the_same_lengths) {
    const char *files[][2] = {
        {HEADER ROWS, PROBLEMS},
        {"type octile\r\nheight 3\r\nwidth 5\r\nmap\r\n.G@WW\r\n.TOWW\r\n.S..@", PROBLEMS "\r\n\n"},
        {"\xef\xbb\xbfType Octile\nwidth\t5 \nheight 3\n\nmap\n.G@WW \n.TOWW\n.S..@\n\n",
         "version 1.0\n0 a.map 5 3 1 0 3 2 6.00\n0 a.map 5 3 3 0 4 1 1.41\n0 a.map 5 3 3 2 3 1 0\n0 a.map  5 "
         "3 0 0 0 0 0"},
    };
    for (size_t i = 0; i < ORR_COUNT_OF(files); i++)
        cr_expect_str_eq(solve(files[i][0], files[i][1]).out,
                         "6.00000000\n1.41421356\nunreachable\n0.00000000\n");
    const orr_value *result =
        program_result(ARGUMENTS("path", scratch_path("a.map"), scratch_path("a.scen"), "--json"));
    cr_expect(number_at(result, "lengths.0") == 6 && value_at(result, "lengths.2")->type == ORR_NULL &&
              number_at(result, "ms_mean") > 0);
}

Test(maps, a_bad_file_is_refused_with_its_line_and_cause) {
    const char *cases[][3] = {
        {"", PROBLEMS, "a.map:1:1: the file ends in its header"},
        {"type octile\nhieght 3\n", PROBLEMS, "a.map:2:1: unknown word 'hieght' in a map"},
        {"type tile\n", PROBLEMS, "a.map:1:6: the type is 'tile'; expected 'octile'"},
        {"type octile\nheight 3\nmap\n", PROBLEMS, "a.map:3:4: 'width' is missing"},
        {"type octile\nheight 99999\n", PROBLEMS,
         "a.map:2:8: the height is 99999; expected a whole number from 1 to 2048"},
        {HEADER ".....\n..#..\n", PROBLEMS, "a.map:6:3: '#' is no kind of cell"},
        {HEADER ".....\n....\n", PROBLEMS, "a.map:6:1: this row has 4 cells; expected 5"},
        {HEADER ".....\n", PROBLEMS, "the map ends after 1 rows; expected 3"},
        {HEADER ROWS ".....\n", PROBLEMS, "a.map:8:1: there are more rows"},
        {HEADER ROWS, HEADER, "a.scen:1:1: the file starts with 'type octile'; expected 'version 1'"},
        {HEADER ROWS, "version 1\n0 a 5 3 0 0 5 0 1\n", "a.scen:2:13: the goal"},
        {HEADER ROWS, "version 1\n0 a 5 3 0 0 1\n", "a.scen:2:1: this line has 7"},
        {HEADER ROWS, "version 1\n0 a 9 9 0 0 1 0 1\n",
         "this problem is for a map of 9 by 9; expected 5 by 3"},
    };
    for (size_t i = 0; i < ORR_COUNT_OF(cases); i++) {
        program_run run = solve(cases[i][0], cases[i][1]);
        cr_expect_eq(run.status, 2);
        expect_text(run.err, double_quoted(cases[i][2]));
    }
    expect_refusal(ARGUMENTS("path", scratch_path("a.map")), "SCEN is missing");
    scratch_file("a.map", HEADER "..x..\n");
    expect_refusal(ARGUMENTS("check", scratch_file("a.json", "{'map': 'a.map'}")), "a.map:5:3:");
}

Test(maps, the_walls_are_one_body_after_the_others_and_fill_their_cells) {
    scratch_file("a.map", HEADER ROWS);
    set_scene("{'map': 'a.map', 'bodies': [{'sphere': 1, 'position': [0, 50, 0]}]}");
    cr_expect_eq(orr_world_counts(stage).bodies, 2);
    for (int cell = 0; cell < 15; cell++) {
        int row = cell / 5, column = cell % 5;
        orr_probe probes[] = {{.origin = {column + 0.3, 4, row + 0.6}, .travel = {0, -8, 0}},
                              {.origin = {0.5, 1, row + 0.5}, .travel = {10, 0, 0}}};
        orr_hit hits[2];
        cr_assert(orr_world_cast(stage, probes, 2, hits, NULL));
        bool blocked = !strchr(".GS", ROWS[6 * row + column]);
        cr_expect(hits[0].body == (blocked ? 2 : 0) && (!blocked || fabs(hits[0].point[1] - 2) < 1e-4));
        expect_near(hits[1].point[0], (double)strspn(&ROWS[6 * row], ".GS"), 1e-4);
    }
}

Test(maps, a_recording_carries_its_map) {
    const char *recording = scratch_path("maze.orr");
    const orr_value *live =
        program_result(ARGUMENTS("run", "maze", "--ticks", "200", "--record", recording, "--json"));
    expect_json(program_result(ARGUMENTS("verify", recording, "--json")), "hash", json_at(live, "hash"));
}
