// What a server asks of a world for its players: their bodies, their rights, and answers to their queries.
#include "tests/engine/support.h"
#include "tests/support/worlds.h"

PROGRAM_SUITE(players);

static const orr_audience ann = {"ann", "red"}, bob = {"bob", "blue"}, onlooker = {0};

static orr_world *arena(void) {
    return world_from(
        "{'bodies': [{'plane': [0, 1, 0, 0]},"
        "{'name': 'hero', 'sphere': 0.5, 'position': [0, 0.5, 0], 'owner': 'ann', 'agent': {'max_speed': 2}},"
        "{'name': 'spy', 'sphere': 0.5, 'position': [0, 0.5, 4], 'owner': 'bob', 'visible_to': 'green', "
        "'agent': {'max_speed': 2}},"
        "{'name': 'wall', 'box': [9, 2, 1], 'position': [0, 2, 9], 'motion': 'static', 'kind': 'wall'},"
        "{'name': 'car', 'box': [1, 0.5, 0.5], 'position': [20, 0.5, 0], 'rotation': [0, 1, 0, 0], 'owner': "
        "'ann',"
        "'visible_to': ['x', 'blue'], 'agent': {'move': 'car', 'max_speed': 9}}]}");
}

Test(players, a_body_is_shown_to_its_owner_and_to_those_that_it_names) {
    orr_world *world = arena();
    cr_expect(orr_world_shows(world, 2, &onlooker) && orr_world_shows(world, 3, &bob) &&
              orr_world_shows(world, 3, NULL));
    cr_expect(orr_world_shows(world, 5, &bob) && orr_world_shows(world, 5, &ann));
    cr_expect_not(orr_world_shows(world, 3, &ann) || orr_world_shows(world, 5, &onlooker) ||
                  orr_world_shows(world, 6, NULL));
    cr_expect_eq(orr_world_hidden_count(world), 2);
    step_with(world, "{'do': 'set', 'body': 5, 'visible_to': null}");
    step_with(world, "{'do': 'remove', 'body': 3}");
    cr_expect_eq(orr_world_hidden_count(world), 0);
    size_t count;
    const orr_event *removal = orr_world_events(world, &count);
    while (removal->type != ORR_REMOVED) removal++;
    cr_expect(orr_audience_is_among(&bob, removal->to) && !orr_audience_is_among(&ann, removal->to));
    orr_world_destroy(world);
}

Test(players, an_owners_bodies_are_those_that_a_search_of_all_finds) {
    orr_world *world = new_world(0, true);
    static const char *const owners[] = {"ann", "bob", "cy", NULL};
    dice rng = {2};
    for (int i = 0; i < 400; i++) {
        orr_command command = {(orr_command_type)roll(&rng, 3),
                               {1 + roll(&rng, 1 + (uint32_t)i / 3)},
                               sphere_at(1, (v3){3.0 * i, 0, 0}),
                               ORR_SET_OWNER};
        command.def.owner = owners[roll(&rng, 4)];
        orr_world_step(world, &command, 1, NULL);
        const char *owner = owners[i % 3];
        orr_id ids[5];
        size_t count = orr_world_find_owned(world, owner, ids, ORR_COUNT_OF(ids)), seen = 0;
        orr_body_state body;
        for (size_t at = 0; orr_world_next(world, &at, &body);)
            if (body.owner && strcmp(body.owner, owner) == 0 && seen++ < ORR_COUNT_OF(ids))
                cr_assert_eq(ids[seen - 1], body.id);
        cr_assert_eq(count, seen);
    }
    orr_world_destroy(world);
}

static orr_error verdict_on(const orr_world *world, const char *keys) {
    orr_error error = {0};
    orr_command command = command_from(text_of("{%s}", keys));
    bool permitted = orr_world_permits(world, &ann, &command, &error);
    cr_expect_eq(permitted, error.status == ORR_OK);
    return error;
}

Test(players, a_player_only_steers_its_own_bodies_by_what_it_sees) {
    orr_world *world = arena();
    const struct {
        const char *keys;
        orr_status status;
    } cases[] = {
        {"'do': 'steer', 'body': 'hero', 'steer': [{'do': 'go_to', 'target': 'wall'}, {'do': 'avoid'}]",
         ORR_OK},
        {"'do': 'drive', 'body': 5, 'controls': [1, 1, 0]", ORR_OK},
        {"'do': 'steer', 'body': 'wall', 'steer': []", ORR_FORBIDDEN},
        {"'do': 'steer', 'body': 'spy', 'steer': []", ORR_NOT_FOUND},
        {"'do': 'set', 'body': 'hero', 'position': [0, 9, 0]", ORR_FORBIDDEN},
        {"'do': 'impulse', 'body': 'hero', 'impulse': [0, 9, 0]", ORR_FORBIDDEN},
        {"'do': 'play', 'body': 'hero', 'animation': 'punch'", ORR_FORBIDDEN},
        {"'do': 'end'", ORR_FORBIDDEN},
        {"'do': 'steer', 'body': 2, 'steer': [{'do': 'avoid', 'priority': 9}]", ORR_FORBIDDEN},
        {"'do': 'steer', 'body': 2, 'steer': [{'do': 'cohere', 'range': 9000}]", ORR_FORBIDDEN},
        {"'do': 'steer', 'body': 2, 'steer': [{'do': 'interpose', 'target': 4, 'other': 'spy'}]",
         ORR_NOT_FOUND},
    };
    for (size_t i = 0; i < ORR_COUNT_OF(cases); i++)
        cr_expect_eq(verdict_on(world, cases[i].keys).status, cases[i].status, "%s", cases[i].keys);
    const char *chase = "'do': 'steer', 'body': 2, 'steer': [{'do': 'chase', 'target': 3}]";
    orr_error hidden = verdict_on(world, chase);
    step_with(world, "{'do': 'remove', 'body': 3}");
    orr_error gone = verdict_on(world, chase);
    cr_expect_str_eq(hidden.message, gone.message);
    orr_world_destroy(world);
}

Test(players, no_wish_takes_a_body_past_its_top_speed_and_idling_stops_it) {
    orr_world *world = arena();
    step_with(world, "{'do': 'steer', 'body': 2, 'steer': [{'do': 'velocity', 'velocity': [-900, 400, 0], "
                     "'speed': 900, 'weight': 900}]}");
    step_with(world, "{'do': 'drive', 'body': 5, 'controls': [0, 1, 0]}");
    run(world, 60);
    expect_near(speed_of(world, 2), 2, 1e-3);
    orr_command idle[2];
    cr_expect_not(orr_world_idle_command(world, 4, &idle[0]));
    cr_assert(orr_world_idle_command(world, 2, &idle[0]) && orr_world_idle_command(world, 5, &idle[1]));
    orr_world_step(world, idle, 2, NULL);
    run(world, 2);
    expect_near(speed_of(world, 2), 0, 1e-3);
    cr_expect_eq(state_of(world, 5).agent.controls[1], 0);
    orr_world_destroy(world);
}

Test(players, a_query_passes_through_what_is_hidden_from_whoever_asks) {
    orr_world *world = arena();
    const char *ray = "{'ray': [0, 0, 20], 'from': 'hero'}",
               *overlap = "{'overlap': true, 'sphere': 4.4, 'origin': [0, 0.5, 4]}";
    expect_near(number_at(answer_to(world, ray, NULL), "distance"), 3.5, 1e-4);
    expect_near(number_at(answer_to(world, ray, &ann), "distance"), 8, 1e-4);
    expect_json(answer_to(world, ray, &ann), "normal", "[0,0,-1]");
    cr_expect_str_eq(as_json(answer_to(world, overlap, &bob)), "[1,2,3,4]");
    cr_expect_str_eq(as_json(answer_to(world, overlap, &ann)), "[1,2,4]");
    cr_expect_eq(answer_to(world, "{'ray': [0, -9, 0], 'from': 'spy'}", &ann)->type, ORR_NULL);
    orr_world_destroy(world);
}

Test(players, a_fan_spreads_anticlockwise_in_the_frame_of_its_body) {
    orr_world *world = arena();
    // The car is turned round, so this starts at (2, 0.5, 0) and is centred on +Z.
    const orr_value *fan = answer_to(world,
                                     "{'fan': {'rays': 5, 'range': 30, 'angle': 2, 'direction': [0, 0, -3]},"
                                     "'from': 'car', 'origin': [18, 0, 0], 'kind': 'wall'}",
                                     NULL);
    expect_json(fan, "bodies", "[4,4,4,4,0]");
    for (int i = 0; i < 4; i++)
        expect_near(number_at(fan, text_of("distances.%d", i)), 8 / cos(0.4 * i - 0.8), 1e-3);
    cr_expect_eq(number_at(fan, "distances.4"), 30);
    orr_world_destroy(world);
}
