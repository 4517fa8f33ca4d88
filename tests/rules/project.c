// Working on a game from the command line: new, check, run, bench, and watching its files.
#include "server/watch.h"
#include "tests/rules/game.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

GAME_SUITE(project);

static const char *scene_with(const char *script) {
    scratch_file("game.lua", script);
    return scratch_file("game.json", "{'rules': 'game.lua', 'bodies': [{'sphere': 1}]}");
}

static const char *hash_after(const char *scene, const char *ticks) {
    return json_at(program_result(ARGUMENTS("run", scene, "--ticks", ticks, "--json")), "hash");
}

Test(project, a_new_one_plays_as_the_game_that_it_came_from) {
    const char *const games[] = {"shooter", "fighter", "race"};
    for (size_t i = 0; i < ORR_COUNT_OF(games); i++) {
        const char *folder = scratch_path(text_of("mön %zu", i));
        const orr_value *made =
            program_result(ARGUMENTS("new", text_of("%s/", folder), "--from", games[i], "--json"));
        cr_expect_str_eq(value_at(made, "rules")->text, text_of("%s/mön %zu.lua", folder, i));
        cr_expect_str_eq(hash_after(value_at(made, "scene")->text, "400"), hash_after(games[i], "400"));
        cr_expect_gt(file_bytes(text_of("%s/orrery.d.lua", folder)).size, 0);
    }
}

Test(project, a_new_one_overwrites_nothing_and_a_failure_leaves_nothing) {
    const char *mine = scratch_file("mine", "precious");
    expect_refusal(ARGUMENTS("new", mine), "it exists already");
    cr_expect_str_eq((const char *)file_bytes(mine).data, "precious");
    expect_refusal(ARGUMENTS("new", scratch_path("a\"b")), "no leading dot, quote or backslash");
    expect_refusal(ARGUMENTS("new", scratch_path("x"), "--from", "racer"), "'race'");
    expect_refusal(ARGUMENTS("new", scratch_path("orrery.d")), "orrery.d.lua: it exists already");
    cr_expect_neq(access(scratch_path("orrery.d"), F_OK), 0);
}

Test(project, the_command_that_new_prints_names_the_scene_to_a_shell) {
    const char *const names[] = {"plain", "it's $HOME `id` *", "a;b #c {d,e}!"};
    for (size_t i = 0; i < ORR_COUNT_OF(names); i++) {
        const char *advice =
            strstr(run_program(ARGUMENTS("new", scratch_path(names[i]))).out, "    orrery serve");
        cr_assert_not_null(advice);
        const char *script = text_of("orrery() { [ $# = 3 ] && [ -f \"$2\" ]; }\n%s", advice);
        cr_expect_eq(system(script), 0, "%s", advice); // NOLINT(cert-env33-c): the shell is the judge
    }
}

Test(project, the_stubs_have_every_function_and_hook) {
    const char *stubs = (const char *)file_bytes("examples/scenes/orrery.d.lua").data;
    char *names = (char *)printed_by(
        "for name, f in pairs(world) do if type(f) == 'function' then print(name) end end");
    cr_expect_str_eq(play_game(open_game("", stubs), 1), "");
    size_t count = 0, declared = 0;
    for (char *name; (name = strsep(&names, ";")) && *name; count++)
        expect_text(stubs, text_of("function world.%s(", name));
    for (const char *at = stubs; (at = strstr(at + 1, "function world."));) declared++;
    cr_expect_eq(declared, count);
    for (int type = 0; type < ORR_EVENT_TYPE_COUNT; type++)
        expect_text(stubs, text_of("function on_%s(", orr_event_name((orr_event_type)type)));
}

Test(project, each_subcommand_names_the_path_and_line_of_an_error) {
    const char *scene = scene_with("function on_tick()\nerror('boom') end"),
               *place = scratch_path("game.lua:2: boom");
    expect_refusal(ARGUMENTS("check", scene), place);
    expect_refusal(ARGUMENTS("run", scene, "--ticks", "5"), place);
    expect_refusal(ARGUMENTS("bench", scene), place);
    expect_refusal(ARGUMENTS("bench", scene, "--fit"), place);
    scene_with("function on_tick() for _ = 1, 50000 do end end");
    expect_refusal(ARGUMENTS("run", scene, "--ticks", "5", "--rules-steps", "20000"),
                   "the limit is 20000 steps");
    cr_expect_gt(
        number_at(program_result(ARGUMENTS("bench", scene, "--ticks", "5", "--json")), "phases.rules"), 0);
    scene_with("local a, b = ('x'):rep(1e6), ('y'):rep(1e6)");
    expect_refusal(ARGUMENTS("check", scene, "--rules-memory", "1"), "the limit is 1 MiB");
}

Test(project, a_script_reads_alike_however_it_was_saved) {
    const char *script = "-- é\r\nfunction on_start()\r\n\r\nerror('caf\xe9') end";
    orr_buffer wide = {0};
    orr_buffer_append(&wide, "\xff\xfe", 2);
    for (const char *at = strchr(script, '\r'); *at; at++) orr_buffer_append(&wide, (char[]){*at, 0}, 2);
    const char *scene = scene_with("\xef\xbb\xbf-- é\r\nfunction on_start()\r\n\r\nerror('café') end");
    expect_refusal(ARGUMENTS("check", scene), "game.lua:4: café");
    scratch_bytes("game.lua", keep_bytes(&wide));
    expect_refusal(ARGUMENTS("check", scene), "game.lua:4: café");
}

Test(project, a_required_file_runs_once_and_is_constant) {
    cr_assert_eq(mkdir(scratch_path("bots"), 0700), 0);
    scratch_file("bots/easy.lua",
                 "print('loaded')\nlocal easy = {}\nfunction easy.learn() easy.skill = 1 end\nreturn easy");
    const char *scene = scene_with(
        "local easy = require 'bots.easy' assert(easy == require 'bots.easy') on_start = easy.learn");
    program_run run = run_program(ARGUMENTS("check", scene));
    expect_text(run.err, scratch_path("bots/easy.lua:3: cannot set \"skill\""));
    cr_expect(strstr(run.err, "loaded") && !strstr(strstr(run.err, "loaded") + 1, "loaded"));
    expect_refusal(ARGUMENTS("check", scene_with("\nrequire 'gone'")), "game.lua:2: ");
    expect_refusal(ARGUMENTS("check", scene_with("require 'game'")), "'game' requires itself");
}

// A change is taken up on the second poll that sees it.
static watch_news news_of(watch *watcher, simulation *fresh, orr_error *error) {
    cr_assert_eq(watch_poll(watcher, fresh, error), WATCH_QUIET);
    return watch_poll(watcher, fresh, error);
}

Test(project, a_watch_gives_sound_changes_and_reports_broken_ones_once) {
    scene_with("-- nothing yet");
    simulation_def def = {"game.json", .folder = scratch_path("")};
    simulation first, fresh;
    orr_error error;
    cr_assert(simulation_load(&first, &def, &error));
    watch *watcher = watch_create(&def, &first);
    simulation_close(&first);
    cr_expect_eq(news_of(watcher, &fresh, &error), WATCH_QUIET);

    const char *const broken[][2] = {{"function (", "game.lua:1:"},
                                     {"function on_start()\nnope() end", "game.lua:2:"},
                                     {"require 'more'", "more.lua"}};
    for (size_t i = 0; i < ORR_COUNT_OF(broken); i++) {
        scratch_file("game.lua", broken[i][0]);
        cr_assert_eq(news_of(watcher, &fresh, &error), WATCH_BROKEN);
        expect_text(error.message, broken[i][1]);
        cr_expect_eq(news_of(watcher, &fresh, &error), WATCH_QUIET);
    }
    scratch_file("more.lua", "function on_start() print('new') end");
    cr_assert_eq(news_of(watcher, &fresh, &error), WATCH_RELOADED);
    cr_expect_str_eq(play_game(&fresh, 2), "new;");
    simulation_close(&fresh);
    scratch_file("game.json", "{'rules': 'game.lua', 'bodies': []}");
    cr_assert_eq(news_of(watcher, &fresh, &error), WATCH_RELOADED);
    cr_expect_eq(orr_world_counts(fresh.world).bodies, 0);
    simulation_close(&fresh);
    watch_destroy(watcher);
}
