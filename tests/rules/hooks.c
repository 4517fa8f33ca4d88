// Hooks, and what a script can read and do in them.
#include "tests/rules/game.h"

#include <math.h>

GAME_SUITE(hooks);

static const char BALL[] =
    "'bodies': [{'plane': [0, 1, 0, 0], 'name': 'floor'},"
    "{'name': 'ball', 'kind': 'toy', 'sphere': 0.5, 'position': [1, 0.6, 2], 'props': {'hp': 3}}]";

Test(hooks, run_in_the_stated_order) {
    simulation *game =
        open_game("", "function ring() print('timer') end\n"
                      "function on_start() print('start') world.emit('x') world.after(0, ring) end\n"
                      "function on_emit(e) print('emit', e.name, e.tick) end\n"
                      "function on_event(e) print('event', e.event) end\n"
                      "function on_join(p, team) print('join', p, team, world.team(p)) end\n"
                      "function on_input(p) print('input', p) end\n"
                      "function on_leave(p) print('leave', p, #world.players()) end\n"
                      "function on_tick(dt) print('tick', world.tick(), dt == 1 / 60) end");
    cr_expect_str_eq(play_game(game, 1), "start;tick 0 true;");
    send_input(game, "ann", "{}", 0);
    orr_rules_leave(game->rules, "ann");
    orr_rules_join(game->rules, "ann", "red");
    orr_rules_join(game->rules, "ann", "red");
    send_input(game, "ann", "{}", 0);
    orr_rules_leave(game->rules, "ann");
    cr_expect_str_eq(play_game(game, 1),
                     "emit x 1;event emit;join ann red red;input ann;leave ann 0;timer;tick 1 true;");
}

Test(hooks, read_bodies_by_name_id_and_kind) {
    cr_expect_str_eq(
        play_game(
            open_game(BALL,
                      "function on_start() local b = world.body('ball')\n"
                      "print(b, b.name, b.kind, b.position, b.props.hp, b == world.body(2), b.forward)\n"
                      "print(#world.bodies(), world.bodies('toy')[1].id, #world.bodies('no'), "
                      "world.body('no')) end"),
            1),
        "body 2 ball toy vec(1.0, 0.6, 2.0) 3 true vec(1.0, 0.0, 0.0);2 2 0 nil;");
    expect_text(fault_of("function on_start() world.spawn{sphere = 1} end\nfunction "
                         "on_spawned(e)\nprint(e.a.postion) end"),
                "game.lua:3: a body has no field \"postion\"; the nearest known one is \"position\"");
}

Test(hooks, a_contact_has_its_bodies_point_and_impulse) {
    const char *printed =
        play_game(open_game(BALL, "function on_contact_begin(e)\n"
                                  "print(e.a.name, e.b.name, e.point.x, e.normal.y, e.impulse > 0) end"),
                  30);
    cr_expect_str_eq(printed, "floor ball 1.0 1.0 true;");
}

Test(hooks, may_spawn_and_remove_inside_a_loop_over_the_bodies) {
    simulation *game =
        open_game("'bodies': [{'sphere': 1}]",
                  "function on_tick() for i, body in ipairs(world.bodies()) do\n"
                  "  world.remove(body) world.remove(body) world.set(body, {kind = 'late'})\n"
                  "  for n = 0, 1 do world.spawn{sphere = 1, position = {6 * i + 3 * n, 0, 0}} end\n"
                  "  assert(body.exists)\n"
                  "end end\n"
                  "function on_removed(e) assert(e.a.id > 0 and not e.a.exists and not e.a.position) end");
    cr_expect_str_eq(play_game(game, 5), "");
    cr_expect_eq(orr_world_counts(game->world).bodies, 32);
}

Test(hooks, queries_give_bodies_and_vectors) {
    cr_expect_str_eq(
        play_game(
            open_game(
                BALL,
                "function on_start()\n"
                "local hit = world.query{origin = {1, 5, 2}, ray = vec(0, -10, 0)}\n"
                "print(hit.body.name, ('%.2f %.2f'):format(hit.distance, hit.point.y))\n"
                "print(world.query{origin = {1, 5, 2}, ray = {0, -10, 0}, ignore = hit.body}.body.name)\n"
                "print(world.query{origin = {1, 5, 2}, ray = {0, 1, 0}})\n"
                "print(world.query{overlap = true, sphere = 9, kind = 'toy'}[1].name)\n"
                "local fan = world.query{origin = {1, 0.6, 0}, fan = {rays = 3, range = 5, direction = {0, "
                "0, 1}}}\n"
                "print(fan.bodies[1], fan.bodies[2].name, fan.distances[1]) end"),
            1),
        "ball 3.90 1.10;floor;nil;ball;false ball 5;");
}

Test(hooks, timers_fire_on_their_tick_with_their_arguments) {
    simulation *game =
        open_game("", "local function ring(...) print(world.tick(), ...) end\n"
                      "local function stop() world.cancel(state.timer) end\n"
                      "function on_start()\n"
                      "  world.after(1, stop) state.timer = world.every(0.25, ring, 'each')\n"
                      "  world.after(0.5, ring, 'once', nil, 3) world.cancel(world.after(0.1, ring)) end");
    cr_expect_str_eq(play_game(game, 200), "15 each;30 each;30 once nil 3;45 each;");
    expect_text(fault_of("function on_start() world.after(1, function() end) end"),
                "a function that the top level defines");
}

Test(hooks, scores_props_and_the_result_reach_the_world) {
    simulation *game =
        open_game("", "function on_start() world.set_props{a = 1, b = {}} end\n"
                      "function on_tick()\n"
                      "  if world.add_score('ann', 2) < 4 then return world.set_score('bob', 1) end\n"
                      "  world.finish{winner = 'ann'} world.finish{winner = 'bob'}\n"
                      "  world.set_props{a = null, c = vec(1, 2, 3)} world.say('bye', 'ann') end");
    play_game(game, 10);
    cr_expect_eq(orr_world_tick(game->world), 2);
    expect_json(props_of(game), "", "{'b':[],'c':[1,2,3],'scores':{'ann':4,'bob':1}}");
    expect_json(result_of(game), "winner", "'ann'");
    size_t count = 0;
    const orr_event *said = orr_world_events(game->world, &count);
    cr_assert_eq(count, 1);
    cr_expect_str_eq(said->name, "message");
    cr_expect_str_eq(said->to.names[0], "ann");
}

static const char CAR[] =
    "'bodies': [{'plane': [0, 1, 0, 0]}, {'name': 'car', 'box': [2, 0.5, 1], 'position': [0, 0.5, 0],"
    "'agent': {'move': 'car', 'max_speed': 10}}]";

Test(hooks, a_controller_with_the_formula_of_seek_drives_as_seek_does) {
    simulation *native =
        open_game(CAR, "function on_start() world.steer('car', {{'seek', target = {-40, 0, 30}}}) end");
    simulation *scripted = open_game(
        CAR, "local function seek(car, w, dt)\n"
             "  assert(w == world and dt == world.dt)\n"
             "  return math.wrap((vec(-40, 0, 30) - car.position):heading() - car.heading) / math.pi, 7\n"
             "end\n"
             "function on_start() world.control('car', seek) end");
    play_game(native, 300);
    play_game(scripted, 300);
    orr_body_state a, b;
    cr_assert(orr_world_body(native->world, 2, &a) && orr_world_body(scripted->world, 2, &b));
    cr_expect_gt(a.position[2], 10);
    cr_expect_lt(hypot(a.position[0] - b.position[0], a.position[2] - b.position[2]), 0.01);
}

Test(hooks, a_malformed_command_fails_at_its_line_and_a_refused_one_warns_once) {
    expect_text(fault_of("function on_start()\n\nworld.spawn{sphere = 1, postion = {0, 0, 0}} end"),
                "game.lua:3: unknown key \"postion\"");
    expect_text(fault_of("function on_start() world.spawn{sphere = 0 / 0} end"),
                "\"sphere\" is not a number");
    expect_text(fault_of("function on_start() world.emit('x', {1, nil, 3}) end"), "neither a list nor a map");
    const char *const commas[] = {"spawn{sphere = 0,25}", "spawn{sphere = 0,25, mass = 1,5}",
                                  "set(1, {mass = 1,5})", "query{ray = {1, 0, 0}, sphere = 0,5}"};
    for (size_t i = 0; i < ORR_COUNT_OF(commas); i++)
        expect_text(fault_of(text_of("function on_start() world.%s end", commas[i])),
                    "needs a decimal point");
    expect_text(fault_of("function on_start() local t = {} t[1] = t world.emit('x', t) end"),
                "nesting is too deep");
    expect_text(fault_of("function on_start() world.set_props(nil, {}) end"), "body, id or name expected");
    expect_text(fault_of("world.spawn{sphere = 1}"), "game.lua:1: the match has not started");
    const char *warned = play_game(open_game("", "function on_tick()\nworld.remove('ghost') end"), 5);
    expect_text(warned, "game.lua:2: warning: tick 1 refused this command: ");
    cr_expect_null(strstr(warned, "tick 2"));
}

Test(hooks, a_misspelt_hook_is_pointed_out) {
    cr_expect_str_eq(play_game(open_game("", "\nfunction on_tik() end function on_the_ground() end"), 1),
                     "game.lua:2: warning: `on_tik` is not a hook; the nearest is `on_tick`;");
}

Test(hooks, an_input_is_cleaned_and_cannot_end_the_match) {
    simulation *game =
        open_game("", "function on_input(_, i)\n"
                      "print(i.move, i.stick, i.buttons.a, i.buttons.b, i.seen) return i.data.n + 1 end");
    orr_rules_join(game->rules, "eve", NULL);
    play_game(game, 10);
    send_input(game, "eve",
               "{'move': [0, -1e300], 'stick': [0.5, 9], 'buttons': {'a': true, 'b': 'os.exit()'}, 'n': 1}",
               4.5);
    cr_expect_str_eq(play_game(game, 1), "vec(0.0, 0.0, -1.0) vec(0.5, 1.0, 0.0) true false 4.5;");
    send_input(game, "eve", "{'move': ['x', {}], 'stick': 3, 'buttons': [], 'n': []}", 1e15);
    const char *printed = play_game(game, 1);
    expect_text(printed, "vec(0.0, 0.0, 0.0) vec(0.0, 0.0, 0.0) false false 11;");
    expect_text(printed, "an input from \"eve\" was cut short by game.lua:2: attempt to perform arithmetic");
    for (int i = 0; i < 5000; i++) send_input(game, "eve", text_of("[%s0]", repeated("0,", 50)), 0);
    play_game(game, 1);
    cr_expect_not(orr_world_ended(game->world, NULL));
}

Test(hooks, vectors_do_arithmetic) {
    expect_printed("print(vec(1, 2, 3) + {1, 1, 1}, 2 * -vec(1, 2, 3) / 4, vec(3, 4):length(), vec():unit(), "
                   "vec{1, 2, 3}[3])",
                   "vec(2.0, 3.0, 4.0) vec(-0.5, -1.0, -1.5) 5.0 vec(0.0, 0.0, 0.0) 3.0;");
    expect_printed(
        "print(vec(1):cross(vec(0, 1)), vec(1, 2, 3):dot{1, 1, 1}, vec(1) == vec(1), vec(1) == vec(2))",
        "vec(0.0, 0.0, 1.0) 6.0 true false;");
    expect_printed(
        "local v = vec(2):rotated(vec(0, 0, 1):turn(math.pi / 4)) print(('%.3f %.3f'):format(v.x, v.y))",
        "1.414 1.414;");
    expect_printed("local v = vec(1):rotated(vec(3, 9, 4):facing()) print(('%.3f %.3f'):format(v.x, v.z))",
                   "0.600 0.800;");
}
