// The built-in game `fighter`.
#include "orrery/poses.h"
#include "tests/rules/game.h"

GAME_SUITE(fighter);

enum { RED = 1, BLUE = 2 };

static orr_body_state fighter_in(const simulation *game, orr_id id) {
    orr_body_state body;
    cr_assert(orr_world_body(game->world, id, &body));
    return body;
}

// Ann is red and Bob is blue, face to face after the bell.
static simulation *toe_to_toe(const char *params) {
    simulation *game = open_built_in_game("fighter", params);
    orr_rules_join(game->rules, "ann", NULL);
    orr_rules_join(game->rules, "bob", NULL);
    send_input(game, "ann", "{'move': [1, 0]}", 0);
    play_game(game, 150);
    send_input(game, "ann", "{}", 0);
    return game;
}

// What Ann's blow with this button lands on, and what it costs Bob.
static const char *blow(simulation *game, const char *button) {
    send_input(game, "ann", text_of("{'buttons': {'%s': true}}", button), 0);
    send_input(game, "ann", "{}", 0);
    const char *said = "";
    for (int tick = 0; tick < 60; tick++) {
        play_game(game, 1);
        size_t count;
        const orr_event *events = orr_world_events(game->world, &count);
        for (size_t i = 0; i < count; i++)
            if (events[i].type == ORR_HIT)
                said = text_of("%s%s>%s ", said, events[i].part_a, events[i].part_b);
    }
    orr_buffer props = {0};
    cr_assert(orr_value_to_json(fighter_in(game, BLUE).props, &props, NULL));
    return text_of("%s%g", said, 100 - number_at(from_json((const char *)keep_bytes(&props).data), "health"));
}

Test(fighter, damage_goes_by_bone_and_a_block_is_only_arms_in_the_way) {
    const char *cases[][3] = {{"a", "{}", "r hand>mask 10"},
                              {"a", "{'buttons': {'d': true}}", "r hand>l hand 1"},
                              {"c", "{'buttons': {'d': true}}", "r foot>l calf 7"}};
    for (size_t i = 0; i < ORR_COUNT_OF(cases); i++) {
        simulation *game = toe_to_toe("{}");
        send_input(game, "bob", cases[i][1], 0);
        play_game(game, 20);
        const char *said = blow(game, cases[i][0]);
        cr_expect_str_eq(said, cases[i][2], "case %zu: %s", i, said);
    }
}

Test(fighter, a_knockout_wins_it_for_the_player) {
    simulation *game = toe_to_toe("{'health': 5, 'rounds_to_win': 1}");
    blow(game, "a");
    cr_expect_str_eq(fighter_in(game, BLUE).animation, "fall");
    play_game(game, 300);
    expect_json(result_of(game), "winner", "'ann'");
}

Test(fighter, bots_fight_a_bout_to_its_end_inside_the_ropes_and_the_same_after_a_resume) {
    simulation *game = open_built_in_game("fighter", "{}");
    cr_expect_geq(fighter_in(game, RED).bone_count, 15);
    play_game(game, 500);
    simulation *resumed = resume_game(game);
    for (int step = 0; step < 2000 && !orr_world_ended(game->world, NULL); step++) {
        play_game(game, 10);
        play_game(resumed, 10);
        cr_assert_eq(orr_world_hash(game->world), orr_world_hash(resumed->world));
        double red = fighter_in(game, RED).position[0], blue = fighter_in(game, BLUE).position[0];
        cr_assert(red > -3.1 && blue - red > 0.75 && blue < 3.1, "they are at %g and %g", red, blue);
    }
    const char *winner = value_at(result_of(game), "winner")->text;
    cr_expect_eq(number_at(props_of(game), text_of("scores.%s", winner)), 2);
}
