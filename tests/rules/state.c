// Only the declared state lives on, and a restored script goes on as if it had never stopped.
#include "tests/rules/game.h"

GAME_SUITE(declared_state);

Test(declared_state, nothing_else_can_change_in_a_hook) {
    static const char *const attempts[][2] = {
        {"function on_tick()\ncount = 1 end", "game.lua:2: cannot set the global \"count\""},
        {"count = 0 function on_tick()\ncount = 1 end", "game.lua:2: cannot set the global \"count\""},
        {"local count = 0\nfunction on_tick() count = count + 1 end",
         "game.lua:2: this function changed `count`"},
        {"local n = 1 function on_tick() n = 1.0 end", "changed `n`"},
        {"local function make() local n = 0 return function() n = n + 1 end end on_tick = make()",
         "changed `n`"},
        {"local n function on_tick() local m n, m = 1 end", "changed `n`"},
        {"local n function on_tick() n --[[ ]]\n= 1 end", "changed `n`"},
        {"local n function on_tick() -- local\nn = 1 end", "changed `n`"},
        {"local n function on_tick() -- local\nfunction\nn() end end", "changed `n`"},
        {"local n function on_tick() function -- f\nn() end end", "changed `n`"},
        {"local n function on_tick() local a = nonlocal n=1 end", "changed `n`"},
        {"function on_tick() _ENV = {} end", "changed `_ENV`"},
        {"local t = {{}} function on_tick()\nt[1].x = 1 end", "game.lua:2: cannot set \"x\""},
        {"local t = {} function on_tick()\ntable.insert(t, 1) end", "game.lua:2: cannot set \"1\""},
        {"local t = {} function on_tick() rawset(t, 1, 1) end", "it is a constant"},
        {"local t = {} function on_tick() setmetatable(t, nil) end", "it is a constant"},
        {"local t = setmetatable({}, {}) function on_tick() getmetatable(t).x = 1 end", "cannot set \"x\""},
        {"local t = setmetatable({}, {__index = function(t, k) t[k] = 1 end}) function on_tick() return t.x "
         "end",
         "cannot set \"x\""},
        {"function on_tick() params.x = 1 end", "cannot set \"x\""},
        {"function on_tick() math.x = 1 end", "cannot set \"x\""},
        {"local n = 0 function string.bump() n = n + 1 end string = nil function on_tick() (''):bump() end",
         "changed `n`"},
        {"local words = ('a b'):gmatch('%a') function on_tick() words() end", "keeps an iterator"},
        {"local mine = state function on_tick() mine.x = 1 end",
         "another variable of the top level holds `state`"},
        {"local n = 0 state.f = function() n = n + 1 end function on_tick() state.f() end", "changed `n`"},
        {"function on_tick() state.a = {[2] = {f = function() end}} end",
         "`state.a[2].f` is a function that cannot be kept"},
        {"function on_tick() state.a = setmetatable({}, {}) end",
         "`state.a` has a metatable that cannot be kept"},
        {"function on_tick() state.a = 0 / 0 end", "`state.a` is not a number"},
        {"function on_tick() for _ = 1, 200 do state = {state} end end", "is nested too deeply"},
    };
    for (size_t i = 0; i < ORR_COUNT_OF(attempts); i++) {
        const char *fault = fault_of(attempts[i][0]);
        cr_expect(strstr(fault, attempts[i][1]), "%s gave: %s", attempts[i][0], fault);
    }
}

Test(declared_state, constants_and_classes_work_as_in_lua) {
    const char *script =
        "local Base = {} Base.__index = Base function Base:name() return 'base ' .. self.n end\n"
        "local Dog = setmetatable({}, Base) Dog.__index = Dog Dog.__add = function(a, b) return a.n + b.n "
        "end\n"
        "local REX, LIST, NAN = setmetatable({n = 1}, Dog), {5, 6, x = 7}, 0 / 0\n"
        "function on_start() local pup = setmetatable({n = 2}, Dog)\n"
        "  print(REX:name(), pup:name(), REX + pup, getmetatable(REX) == Dog, NAN)\n"
        "  print(#LIST, rawlen(LIST), rawget(LIST, 'x'), table.concat(LIST), next(LIST, 2), params.a[2]) end";
    cr_expect_str_eq(play_game(open_game("'params': {'a': [1, 2]}", script), 1),
                     "base 1 base 2 3 true nan;2 2 7 56 x 2;");
}

static const char BUSY[] =
    "local MOVES, Walk = {{cost = 1}, {cost = 2}}, {} Walk.__index = Walk\n"
    "function Walk:step() self.n = self.n + 1 return self.n end\n"
    "local function hum(n) print('hum', n, math.random(99)) world.after(0.05, hum, n + 1) end\n"
    "local function steer() return math.random() - 0.5, 1 end\n"
    "state = {holes = {}, walk = setmetatable({n = 0}, Walk), [1.5] = -0.0, big = math.mininteger, text = "
    "'\\0\\255'}\n"
    "function on_start() print('start') state.twin, state.self = state.walk, state hum(0) "
    "world.control('car', steer) end\n"
    "function on_contact_begin(e) state[e.b] = e.point print('hit', e.b, e.impulse) end\n"
    "function on_tick()\n"
    "  state.holes[math.random(12)] = math.random(2) == 1 or nil\n"
    "  print(#state.holes, state.twin:step(), state.self.walk.n, state.move == MOVES[1], state.act == hum, "
    "state[1.5], state.big, #state.text)\n"
    "  state.move, state.act = MOVES[math.random(2)], hum\n"
    "  for key, value in pairs(state) do if type(key) == 'userdata' then print(key, value) end end\n"
    "  print(world.add_score('x', 1), world.players()[1])\n"
    "  if world.tick() % 9 == 0 then world.spawn{sphere = 0.2, position = {5 + math.random(), 0.3, "
    "world.tick()}} end\n"
    "end";

static simulation *open_busy_game(void) {
    simulation *game = open_game(
        "'bodies': [{'plane': [0, 1, 0, 0]}, {'name': 'car', 'box': [2, 0.5, 1], 'position': [0, 0.5, -9],"
        "'agent': {'move': 'car', 'max_speed': 10}}]",
        BUSY);
    orr_rules_join(game->rules, "ann", "red");
    play_game(game, 1);
    return game;
}

Test(declared_state, a_script_that_is_restored_at_every_tick_cannot_tell) {
    simulation *steady = open_busy_game(), *resumed = open_busy_game();
    for (int tick = 0; tick < 60; tick++) {
        resumed = resume_game(resumed);
        cr_assert_str_eq(play_game(resumed, 1), play_game(steady, 1));
        orr_bytes a = orr_rules_state(steady->rules), b = orr_rules_state(resumed->rules);
        cr_assert(a.size == b.size && memcmp(a.data, b.data, a.size) == 0, "at tick %d", tick);
        cr_assert_eq(orr_world_hash(resumed->world), orr_world_hash(steady->world));
    }
}

Test(declared_state, has_each_change_to_players_scores_timers_and_a_timers_table) {
    const char *const changes[] = {"world.add_score('x', 1)", "world.after(0.1, show, 2)", "world.cancel(1)",
                                   "state.box.n = 5", "world.set_props{}"};
    for (size_t i = 0; i < ORR_COUNT_OF(changes); i++) {
        simulation *game =
            open_game("", text_of("local function show(n, box) print(n, box and box.n, world.scores().x, "
                                  "#world.players()) end\n"
                                  "function on_start() state.box = %s world.every(0.1, show, 1, state.box) "
                                  "world.after(0.2, show, 3) end\n"
                                  "function on_tick() if world.tick() == 8 then %s state.a = {} end end",
                                  i == 3 ? "{}" : "nil", changes[i]));
        play_game(game, 8);
        if (i == 4) orr_rules_join(game->rules, "ann", NULL);
        play_game(game, 2);
        simulation *resumed = resume_game(game);
        cr_expect_str_eq(play_game(resumed, 20), play_game(game, 20), "after %s", changes[i]);
    }
}

Test(declared_state, a_damaged_one_is_refused_or_runs_and_does_no_harm) {
    simulation *game = open_busy_game();
    play_game(game, 18);
    orr_bytes good = orr_rules_state(game->rules);
    uint64_t seed = 1;
    unsigned refused = 0;
    for (size_t i = 0; i < 4 * good.size; i++) {
        uint8_t *bytes = orr_arena_copy(test_arena(), good.data, good.size);
        if (i % 4) bytes[i / 4] = (uint8_t)(seeded_bits(&seed) % (i % 4 == 1 ? 256 : 12));
        orr_rules *rules = simulation_make_rules(game, game->world, NULL);
        size_t count = 0;
        if (orr_rules_restore(rules, (orr_bytes){bytes, i % 4 ? good.size : i / 4}, NULL))
            orr_rules_decide(rules, &count);
        else
            refused++;
        orr_rules_destroy(rules);
    }
    cr_expect_gt(refused, good.size);
}

Test(declared_state, stays_the_same_bytes_while_nothing_changes) {
    simulation *game = open_game("", "state = {a = 1, b = {2}} function on_tick() state.b = {2} end");
    play_game(game, 1);
    orr_bytes first = orr_rules_state(game->rules);
    first.data = orr_arena_copy(test_arena(), first.data, first.size);
    play_game(game, 10);
    cr_assert_eq(orr_rules_state(game->rules).size, first.size);
    cr_expect_arr_eq(orr_rules_state(game->rules).data, first.data, first.size);
}
