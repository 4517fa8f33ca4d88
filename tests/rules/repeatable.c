// The library gives Lua's answers, and the same ones on every run.
#include "rules/maths.h"
#include "tests/rules/game.h"

#include <lauxlib.h>
#include <lualib.h>
#include <math.h>

GAME_SUITE(repeatable);

Test(repeatable, tables_are_walked_in_the_order_of_their_keys) {
    expect_printed(
        "local t, a, b = {z = 1, a = 1, ab = 1, [10] = 1, [-1] = 1, [2.5] = 1, [true] = 1, [2] = 1}, {}, {}\n"
        "for k in pairs(t) do a[#a + 1] = tostring(k) t.ab = nil end\n"
        "for k in next, t do b[#b + 1] = tostring(k) end print(table.concat(a, ' ')) print(table.concat(b, ' "
        "'))",
        "true -1 2 2.5 10 a z;true -1 2 2.5 10 a z;");
    expect_text(fault_of("function on_tick() pairs{[{}] = 1} end"), "a table as a key, which has no order");
}

Test(repeatable, no_text_holds_an_address) {
    expect_printed("print({}, print, ('%s %s %s %f'):format({}, on_start, null, 0 / 0), setmetatable({}, "
                   "{__name = 'x'}), -(0 / 0))",
                   "table function table function null nan table nan;");
    expect_text(fault_of("('%-9p'):format({})"), "would differ from run to run");
}

Test(repeatable, sorting_keeps_equal_items_in_order) {
    expect_printed("local t = {} for i = 1, 999 do t[i] = {key = math.random(9), at = i} end\n"
                   "table.sort(t, function(a, b) return a.key < b.key end)\n"
                   "for i = 2, #t do assert(t[i - 1].key * 1000 + t[i - 1].at < t[i].key * 1000 + t[i].at) "
                   "end print(#t)",
                   "999;");
}

Test(repeatable, random_numbers_follow_the_seed_and_are_even) {
    const char *script = "function on_tick() print(math.random(), math.random(1000), "
                         "math.random(math.mininteger, math.maxinteger)) end";
    const char *first = play_game(open_game("'seed': 7", script), 3);
    cr_expect_str_eq(play_game(open_game("'seed': 7", script), 3), first);
    cr_expect_str_neq(play_game(open_game("'seed': 8", script), 3), first);
    expect_printed("local n = {0, 0, 0, 0, 0, 0} for _ = 1, 60000 do local d = math.random(-2, 3) + 3 n[d] = "
                   "n[d] + 1 end\n"
                   "print(math.min(table.unpack(n)) > 9600, math.max(table.unpack(n)) < 10400)",
                   "true true;");
    expect_printed(
        "local any, all = 0, -1 for _ = 1, 99 do local n = math.random(0) any, all = any | n, all & n end "
        "print(any, all)",
        "-1 0;");
}

static double between(uint64_t *seed, double low, double high) {
    return low + (high - low) * (double)(seeded_bits(seed) >> 11U) * 0x1p-53;
}

static double ulps_off(double ours, long double exact) {
    return (double)(fabsl(ours - exact) / (nextafter(fabs((double)exact), INFINITY) - fabs((double)exact)));
}

Test(repeatable, our_mathematics_agrees_with_long_double) {
    double (*volatile power)(double, double) = pow;
    double trigonometry = 0, powers = 0;
    uint64_t seed = 1;
    for (int i = 0; i < 20000; i++) {
        double angle = between(&seed, -1, 1) * (i % 2 ? 7 : 1e6), x = between(&seed, -9, 9),
               y = between(&seed, -70, 70);
        trigonometry =
            fmax(fmax(trigonometry, ulps_off(rules_atan2(y, x), atan2l(y, x))),
                 fmax(ulps_off(rules_sin(angle), sinl(angle)), ulps_off(rules_cos(angle), cosl(angle))));
        powers = fmax(
            fmax(powers, ulps_off(power(fabs(x), y), powl(fabs(x), y))),
            fmax(ulps_off(rules_exp(10 * y), expl(10 * y)), ulps_off(rules_log(fabs(x)), logl(fabs(x)))));
    }
    cr_expect_lt(trigonometry, 4, "%g", trigonometry);
    cr_expect_lt(powers, 0.6, "%g", powers);
    const double edges[] = {0, -0.0, 1, -1, 0.5, -0.5, 2, -2, -3, 0x1p80, INFINITY, -INFINITY, NAN};
    for (size_t i = 0; i < ORR_COUNT_OF(edges) * ORR_COUNT_OF(edges); i++) {
        double x = edges[i / ORR_COUNT_OF(edges)], y = edges[i % ORR_COUNT_OF(edges)], ours = power(x, y),
               exact = (double)powl(x, y);
        cr_expect(isnan(exact) ? isnan(ours) : ours == exact && !signbit(ours) == !signbit(exact),
                  "%g ^ %g is %g", x, y, ours);
    }
    expect_printed("print(10 ^ 15 == 1e15, 27 ^ 3, math.log(8, 2), math.log(1000, 10), 4 * math.atan(1) == "
                   "math.pi, math.acos(-1) == math.pi)",
                   "true 19683.0 3.0 3.0 true true;");
}

// libm's pow differs from ours now and then, and so would this sum. Which one Lua gets depends on how a
// program is linked, so this asks the real one.
Test(repeatable, the_power_operator_is_ours) {
    double (*volatile power)(double, double) = pow;
    uint64_t sum = 0;
    for (int i = 1; i <= 20000; i++) {
        double result = power(1 + i / 20001.0, 0.7);
        sum += (uint64_t)(result * 0x1p52);
    }
    scratch_file("game.lua", "local sum = 0 for i = 1, 20000 do\n"
                             "sum = sum + math.tointeger((1 + i / 20001) ^ 0.7 * 0x1p52) end print(sum)");
    expect_text(run_program(ARGUMENTS("check", scratch_file("game.json", "{'rules': 'game.lua'}"))).err,
                text_of("game.lua:2: %lld\n", (long long)sum));
}

// Gives a digest of many calls on texts and patterns that it makes up. Lua's own library is the oracle.
static const char TRIALS[] =
    "local seed, digest, matched = %d, 0, 0\n"
    "local function pick(list) seed = (seed * 1103515245 + 12345) %% 2147483648 return list[seed // 65536 %% "
    "#list + 1] end\n"
    "local function make(parts) local t = {} for i = 1, pick{0, 1, 2, 3, 5, 8} do t[i] = pick(parts) end "
    "return table.concat(t) end\n"
    "local function note(...) for _, v in ipairs{select('#', ...), ...} do\n"
    "  for _, b in ipairs{tostring(v):byte(1, -1)} do digest = digest * 31 + b end end end\n"
    "for _ = 1, 1500 do\n"
    "  local s, at = make{'a', 'b', 'aa', '1', ' ', '(', ')', '-', ']', 'B', '\\0', '\\200'}, pick{1, 1, 2, "
    "0, -2, 9, -99}\n"
    "  local p = pick{'', '', '^', '(.)%%1'} .. make{'a', 'a*', '.-', 'b?', '%%d+', '(a+)', '(.*)', '()', "
    "'[^a]', '[%%s-]*', '[]a-b]?',\n"
    "    '%%b()', '%%f[%%w]', '%%W', '%%(', '((%%l)%%u?)', '.'} .. pick{'', '', '$'}\n"
    "  note(s:find(p, at)) note(s:match(p, at)) note(s:find('a', at, true))\n"
    "  note(s:gsub(p, pick{'<%%0%%1%%%%>', {a = 'A', b = false}, function(x) return x ~= 'a' and x .. '!' "
    "end}, pick{1, 99}))\n"
    "  for x, y in s:gmatch(p, at) do note(x, y) matched = matched + 1 end\n"
    "  local t = {3, 1, 2} table.insert(t, pick{1, 2, 4}, 7) table.insert(t, 5) note(table.remove(t, pick{1, "
    "3, 5, 6}))\n"
    "  note(table.concat(t, ',')) table.sort(t) note(table.remove(t), table.unpack(t))\n"
    "end\n"
    "result = digest .. ' ' .. matched";

Test(repeatable, patterns_and_lists_agree_with_luas_own) {
    for (int seed = 1; seed <= 4; seed++) {
        const char *trials = text_of(TRIALS, seed);
        lua_State *lua = luaL_newstate();
        luaL_openlibs(lua);
        cr_assert_eq(luaL_dostring(lua, trials), LUA_OK, "%s", lua_tostring(lua, -1));
        lua_getglobal(lua, "result");
        const char *expected = text_of("%s;", lua_tostring(lua, -1));
        lua_close(lua);
        cr_expect_null(strstr(expected, " 0;"));
        cr_expect_str_eq(printed_by(text_of("local result %s print(result)", trials)), expected);
    }
    expect_printed(
        "for _, p in ipairs{'[a', '%', '(a', 'a)', '%1', '%b(', '%fa', '(a%1)', ('()'):rep(33)} do\n"
        "  assert(not pcall(string.match, 'a', p), p) end print(pcall(string.gsub, 'a', 'a', '%2') == false)",
        "true;");
}
