// The code in the tutorial and the reference, run as their readers would.
#include "tests/rules/game.h"

#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

GAME_SUITE(manual);

typedef struct block {
    const char *label, *text; // what follows the opening fence, and what is inside
} block;

static bool next_block(const char **page, block *found) {
    const char *open = strstr(*page, "\n```");
    if (!open) return false;
    const char *text = strchr(open + 1, '\n') + 1, *close = strstr(text, "```\n");
    *found = (block){text_of("%.*s", (int)(text - open - 5), open + 4),
                     text_of("%.*s", (int)(close - text), text)};
    *page = close + 3;
    return true;
}

static void append_to(const char *name, const char *text) {
    FILE *file = fopen(name, "a");
    cr_assert(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

// Gives what they printed. A server is stopped once it listens.
static const char *run_commands(const char *commands) {
    const char *printed = "";
    for (char *rest = (char *)commands, *line; (line = strsep(&rest, "\n")) && *line;) {
        const char *words[16] = {0};
        cr_assert_str_eq(strsep(&line, " "), "orrery");
        size_t count = 0;
        while (line && count < 12) words[count++] = strsep(&line, " ");
        if (strcmp(words[0], "serve") != 0 && strcmp(words[0], "replay") != 0) {
            program_run run = run_program(words);
            cr_assert_eq(run.status, 0, "%s", run.err);
            printed = text_of("%s%s%s", printed, run.err, run.out);
            continue;
        }
        words[count++] = "--listen";
        words[count] = "127.0.0.1:0";
        int out = -1;
        char first[10] = "";
        pid_t server = start_program(words, &out);
        cr_expect(read(out, first, sizeof first - 1) > 0 && strcmp(first, "listening") == 0, "%s", words[0]);
        kill(server, SIGTERM);
        cr_expect_eq(wait_for_program(server), 0);
        close(out);
    }
    return printed;
}

// Ann dashes at Bob for the first point, and he then keeps rolling off by himself.
static const orr_value *win_at_sumo(void) {
    simulation *game = open_built_in_game("sumo.json", "{}");
    orr_rules_join(game->rules, "ann", NULL);
    orr_rules_join(game->rules, "bob", NULL);
    play_game(game, 60);
    send_input(game, "ann", "{'move': [-1, 0], 'buttons': {'a': true}}", 0);
    play_game(game, 40);
    send_input(game, "ann", "{}", 0);
    cr_expect_str_eq(play_game(game, 300), "red is out;");
    send_input(game, "bob", "{'move': [0, 1]}", 0);
    cr_expect_str_eq(play_game(game, 900), "red is out;red is out;");
    return result_of(game);
}

Test(manual, the_tutorial_works_at_every_step_and_ends_in_a_two_player_game) {
    const char *page = (const char *)file_bytes("docs/tutorial.md").data, *printed = "";
    char program[PATH_MAX];
    cr_assert(realpath("build/orrery", program) || getenv("ORRERY"));
    if (!getenv("ORRERY")) setenv("ORRERY", program, 1);
    cr_assert_eq(chdir(scratch_path("")), 0);
    for (block found; next_block(&page, &found);) {
        const char *file = strchr(found.label, ' ');
        if (file)
            append_to(file + 1, found.text);
        else if (strcmp(found.label, "sh") == 0)
            printed = text_of("%s%s", printed, run_commands(found.text));
        else
            expect_text(printed, found.text);
        if (strncmp(found.label, "lua", 3) == 0)
            cr_expect_null(strstr(run_commands(text_of("orrery run sumo.json --ticks 60")), "warning"));
    }
    expect_text(printed, "the match ended");
    expect_json(win_at_sumo(), "winner", "'ann'");
}

Test(manual, each_script_of_the_reference_runs) {
    const char *page = (const char *)file_bytes("docs/rules.md").data, *scripts[3] = {0};
    size_t count = 0;
    for (block found; next_block(&page, &found);) {
        if (strcmp(found.label, "lua") != 0) continue;
        cr_assert_lt(count, ORR_COUNT_OF(scripts));
        scripts[count++] = found.text;
    }
    simulation *rain = open_game("'params': {'drops': 3}, 'bodies': [{'plane': [0, 1, 0, 0]}]", scripts[0]);
    play_game(rain, 300);
    expect_json(result_of(rain), "text", "'The rain has stopped.'");

    const char *yard =
        "'bodies': [{'plane': [0, 1, 0, 0]}, {'name': 'flag', 'sphere': 1, 'position': [50, 1, 0]},"
        "{'name': 'car', 'box': [2, 0.5, 1], 'position': [0, 0.5, 0], 'agent': {'move': 'car', 'max_speed': "
        "9}}]";
    simulation *range = open_game(yard, text_of("%s function on_emit(e) print(e.data) end", scripts[1]));
    orr_rules_join(range->rules, "car", NULL);
    send_input(range, "car", "{'buttons': {'a': true}}", 0);
    cr_expect_str_eq(play_game(range, 2), "car hit flag;");
    cr_expect_str_eq(
        play_game(
            open_game(
                yard,
                text_of(
                    "%s function on_contact_begin(e) if e.a.name then print(e.a.name) world.finish() end end",
                    scripts[2])),
            600),
        "flag;");
}
