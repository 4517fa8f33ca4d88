// What a script cannot reach, and the limits that it cannot pass.
#include "tests/rules/game.h"

GAME_SUITE(confinement);

static void expect_stopped(const char *code, const char *why) {
    const char *fault =
        fault_of(text_of("function on_tick() if world.tick() == 0 then return end\n%s\nend", code));
    cr_expect(strstr(fault, why) && strncmp(fault, "game.lua:", 9) == 0, "%s gave: %s", code, fault);
}

Test(confinement, nothing_leads_to_files_processes_or_bytecode) {
    expect_printed("print(io, os, package, debug, load, loadfile, dofile, collectgarbage, coroutine, warn)",
                   "nil nil nil nil nil nil nil nil nil nil;");
    expect_printed("print(string.dump, ('').dump, ('').pack, getmetatable(''), getmetatable(vec()), "
                   "getmetatable(null), getmetatable(_G))",
                   "nil nil nil nil nil nil nil;");
    expect_text(fault_of("\x1bLua\x54"), "game.lua:1:");
    expect_text(fault_of("require('../secret')"), "expected a name such as");
    expect_text(fault_of("require('/secret')"), "expected a name such as");
}

Test(confinement, an_error_names_its_file_and_line) {
    expect_text(fault_of("\n\nlocal x = = 1"), "game.lua:3: unexpected symbol");
    expect_text(fault_of("function on_tick()\r\n\r\nreturn nil + 1 end"),
                "game.lua:3: attempt to perform arithmetic");
    expect_text(fault_of("function on_tick()\nerror({}) end"), "game.lua:2: table");
    expect_text(fault_of("function on_tick()\nassert(false) end"), "game.lua:2: assertion failed!");
    expect_text(fault_of("function on_tick()\nerror('\\27[2J\\255', 0) end"), "game.lua:2: \\x1b[2J\\xff");
    expect_text(fault_of("function on_tick() error(setmetatable({}, {__tostring = error})) end"),
                "game.lua:1: ");
    expect_text(fault_of("print(“hello”)"), "expected only plain ASCII outside strings");
    expect_text(fault_of("on_tick = 3"), "`on_tick` is a number; expected a function");
}

Test(confinement, no_loop_outlasts_the_steps) {
    static const char *const loops[] = {
        "while true do end",
        "local function f() return f() end f()",
        "while true do pcall(function() while true do end end) end",
        "local function spin() while true do end end xpcall(spin, spin)",
        "local function spin() while true do end end xpcall(error, spin)",
        "error(setmetatable({}, {__tostring = function() while true do end end}))",
        "table.sort({1, 2}, function() while true do end end)",
        "table.move({}, 1, math.maxinteger - 1, 1)",
        "table.insert(setmetatable({}, {__len = function() return 2e9 end}), 1, 0)",
        "table.remove(setmetatable({}, {__len = function() return 2e9 end}), 1)",
        "table.sort(setmetatable({}, {__len = function() return 2e9 end}))",
        "table.concat(setmetatable({}, {__index = type}), '', 1, 1e15)",
        "while true do table.unpack({}, 1, 1e5) end",
        "('a'):rep(40):find(('a?'):rep(40) .. ('a'):rep(40) .. 'b')",
        "('a'):rep(1e5):match('.-.-.-b')",
        "('('):rep(1e5):gsub('%b()', '')",
        "local s = ('a'):rep(1e5) while true do s:upper() end",
        "local s = ('a'):rep(1e5) while true do utf8.len(s) end",
        "local t = {} for i = 1, 1e4 do t[i] = i end for _ in next, t do end",
        "while true do world.emit('x') end",
        "while true do print('x') end",
        "while true do world.query{fan = {rays = 4096, range = 1}} end",
        "local t = {} for _ = 1, 25 do t = {t, t} end world.emit('x', t)",
    };
    for (size_t i = 0; i < ORR_COUNT_OF(loops); i++)
        expect_stopped(text_of("; %s", loops[i]), "the script ran too long");
    cr_expect_str_eq(fault_of("\nwhile true do end"),
                     "game.lua:2: the script ran too long; the limit is 10000000 steps");
    expect_printed("print(#(''):rep(math.maxinteger))", "0;");
}

Test(confinement, slow_instructions_meet_the_clock) {
    expect_stopped("local a, b = ('\\0'):rep(1e6), ('\\0'):rep(1e6) while a <= b do end",
                   "250 ms of processor time");
}

Test(confinement, no_allocation_outgrows_the_memory) {
    expect_stopped("local s = 'x' while true do pcall(function() s = s .. s end) end",
                   "game.lua:2: a string is too long");
    expect_stopped("pcall(string.rep, 'x', 1e12)", "game.lua:2: a string is too long");
    expect_stopped("local s, t = ('x'):rep(1e6), {} for i = 1, 1000 do t[i] = s end pcall(table.concat, t)",
                   "too much memory");
    expect_stopped("for i = 1, 3 do state[i] = ('x'):rep(5e5) end", "the state is too large");
    expect_text(fault_of("local t = {}\nfor i = 1, 99 do t[i] = ('x'):rep(1e6) end"),
                "game.lua:2: the script holds too much memory; the limit is 16 MiB");
    expect_stopped("local function f() return 1 + f() end f()", "game.lua:2: ");
    expect_stopped("local function f() return tostring(setmetatable({}, {__tostring = f})) end f()",
                   "stack overflow");
}

Test(confinement, garbage_does_not_count_as_held) {
    simulation *game = open_game(
        "", "local kept = {} for i = 1, 10 do kept[i] = ('x'):rep(1e6) end\n"
            "function on_tick() for _ = 1, 3 do kept[1]:upper() end world.set_score('n', #kept) end");
    play_game(game, 20);
    expect_json(props_of(game), "scores.n", "10");
}

Test(confinement, the_collector_cannot_run_a_script_or_be_seen) {
    expect_stopped("setmetatable({}, {__gc = print})", "cannot use the metamethods");
    expect_printed("local meta = {} local t = setmetatable({{}}, meta) meta.__mode = 'v'\n"
                   "for _ = 1, 1e5 do local _ = {} end print(t[1], getmetatable(t) == meta)",
                   "table true;");
}

Test(confinement, an_ordinary_error_can_be_caught) {
    expect_printed(
        "print(pcall(error, 'a', 0)) print(pcall(math.max, 1, 2)) print(xpcall(error, string.upper, 'b', 0))",
        "false a;true 2;false B;");
    expect_printed("print(pcall(assert, false, 'not enough memory'))", "false not enough memory;");
}

Test(confinement, printing_costs_in_step_with_what_is_printed) {
    cr_expect_not_null(
        strstr(play_game(open_game("", "function on_start() print(('a'):rep(9000):byte(1, -1)) end"), 1),
               "97 97 97"));
}
