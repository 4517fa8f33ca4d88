// The built-in games `shooter` and `race`, against their specifications.
#include "tests/rules/game.h"

#include <math.h>

GAME_SUITE(games);

static size_t count_of(const simulation *game, const char *kind) {
    return orr_world_find_kind(game->world, kind, NULL, 0);
}

static orr_body_state body_named(const simulation *game, const char *name) {
    orr_body_state body;
    cr_assert(orr_world_body(game->world, orr_world_find(game->world, name), &body), "no %s", name);
    return body;
}

// Ann's ship fires once, from this far across the screen.
static simulation *shoot_from(double x, const char *params) {
    simulation *game = open_built_in_game("shooter", params);
    orr_rules_join(game->rules, "ann", NULL);
    give_command(game, text_of("{'do': 'set', 'body': 'ann', 'position': [%.17g, 0, 460]}", x));
    send_input(game, "ann", "{'buttons': {'a': true}}", 0);
    send_input(game, "ann", "{}", 0);
    play_game(game, 1);
    cr_assert_eq(count_of(game, "missile"), 1);
    return game;
}

Test(games, shooter_has_five_monsters_in_a_row) {
    simulation *game = open_built_in_game("shooter", "{}");
    orr_id ids[5];
    cr_assert_eq(orr_world_find_kind(game->world, "monster", ids, 5), 5);
    for (int i = 0; i < 5; i++) {
        orr_body_state monster;
        cr_assert(orr_world_body(game->world, ids[i], &monster));
        cr_expect(monster.position[0] == 100 * (i + 1) && monster.position[2] == 100);
    }
}

// At the higher speeds, no tick finds the missile within 25.
Test(games, a_missile_hits_at_24_9_and_misses_at_25_1) {
    for (int speed = 130; speed < 1000; speed += 270) {
        for (int side = -1; side <= 1; side += 2) {
            const char *params = text_of("{'missile_speed': %d}", speed);
            simulation *near = shoot_from(300 + side * 24.9, params),
                       *far = shoot_from(300 + side * 25.1, params);
            unsigned ticks = 60U * 400 / (unsigned)speed;
            play_game(near, ticks);
            play_game(far, ticks);
            cr_expect(count_of(near, "monster") == 4 && count_of(near, "missile") == 0, "at %d a second",
                      speed);
            cr_expect(count_of(far, "monster") == 5 && count_of(far, "missile") == 1, "at %d a second",
                      speed);
            expect_json(props_of(near), "scores.ann", "1");
        }
    }
}

Test(games, a_missile_ignores_all_else_and_goes_past_minus_200) {
    simulation *game = shoot_from(150, "{'missile_speed': 420}");
    give_command(game, "{'do': 'spawn', 'def': {'name': 'rock', 'sphere': 20, 'position': [150, 0, 200]}}");
    orr_id id = 0;
    orr_body_state missile = {0};
    orr_world_find_kind(game->world, "missile", &id, 1);
    for (int tick = 0; tick < 200 && orr_world_body(game->world, id, &missile); tick++) {
        cr_assert(missile.position[0] == 150 && missile.velocity[2] == -420);
        play_game(game, 1);
        cr_assert_eq(count_of(game, "missile"), missile.position[2] >= -200);
    }
    cr_expect_eq(count_of(game, "missile"), 0);
    cr_expect_eq(body_named(game, "rock").position[2], 200);
}

Test(games, a_missile_takes_one_monster_and_a_monster_one_missile) {
    simulation *game = shoot_from(300, "{}");
    give_command(game, "{'do': 'set', 'body': 1, 'position': [300, 0, 100]}");
    play_game(game, 60);
    cr_expect(count_of(game, "monster") == 4 && count_of(game, "missile") == 0);

    game = open_built_in_game("shooter", "{}");
    const char *const pilots[] = {"ann", "bob"};
    for (int i = 0; i < 2; i++) {
        orr_rules_join(game->rules, pilots[i], NULL);
        give_command(
            game, text_of("{'do': 'set', 'body': '%s', 'position': [%d, 0, 460]}", pilots[i], 178 + 44 * i));
    }
    for (int i = 0; i < 4; i++) send_input(game, pilots[i % 2], i < 2 ? "{'buttons': {'a': true}}" : "{}", 0);
    play_game(game, 60);
    cr_expect(count_of(game, "monster") == 4 && count_of(game, "missile") == 1);
}

Test(games, a_player_may_have_the_bots_name) {
    simulation *game = open_built_in_game("shooter", "{}");
    play_game(game, 5);
    orr_rules_join(game->rules, "the bot", NULL);
    cr_expect_str_eq(play_game(game, 5), "");
    cr_expect_eq(count_of(game, "ship"), 1);
    cr_expect_str_eq(body_named(game, "the bot").owner, "the bot");
}

Test(games, bots_play_each_to_its_end_with_no_warning) {
    const char *const names[] = {"shooter", "fighter", "race"};
    for (size_t i = 0; i < ORR_COUNT_OF(names); i++) {
        simulation *game = open_built_in_game(names[i], "{}");
        cr_expect_str_eq(play_game(game, 5 * 3600), "");
        cr_expect(value_at(result_of(game), "winner"), "%s", names[i]);
        cr_expect_gt(orr_world_tick(game->world), 600);
    }
}

Test(games, a_lap_counts_only_through_every_gate_in_order) {
    simulation *game = open_built_in_game("race", "{'gates': [[100, 0], [100, 100], [0, 100], [0, 0]]}");
    orr_rules_join(game->rules, "ann", NULL);
    const char *const visits[] = {"100, 0.5, 100", "0, 0.5, 100", "0, 0.5, 0", "100, 0.5, 0",
                                  "100, 0.5, 100", "0, 0.5, 100", "0, 0.5, 0"};
    for (size_t i = 0; i < ORR_COUNT_OF(visits); i++) {
        give_command(game, text_of("{'do': 'set', 'body': 'red', 'position': [%s]}", visits[i]));
        play_game(game, 2);
        cr_expect_eq(number_at(props_of(game), "scores.red"), i + 1 == ORR_COUNT_OF(visits));
    }
}

Test(games, a_player_takes_a_car_and_a_bot_takes_it_back) {
    simulation *game = open_built_in_game("race", "{}");
    orr_rules_join(game->rules, "ann", NULL);
    play_game(game, 240);
    cr_expect_lt(fabsf(body_named(game, "red").velocity[0]), 0.01);
    cr_expect_gt(body_named(game, "blue").velocity[0], 3);
    send_input(game, "ann", "{'stick': [1, -1]}", 0);
    play_game(game, 1);
    orr_agent_state red = body_named(game, "red").agent;
    cr_expect(red.controls[0] > 0.9 && red.controls[1] == 0 && red.controls[2] == 1);
    orr_rules_leave(game->rules, "ann");
    play_game(game, 1);
    cr_expect(!body_named(game, "red").owner && body_named(game, "red").agent.controls[1] == 1);
}
