// The behaviours, one by one, and how they blend.
#include "base/wide_angles.h"
#include "stage.h"

AI_SUITE(steering);

#define STEER(behaviours) "'steer': [" behaviours "]"
#define RUNNER(velocity)                                                                                     \
    "{'name': 'b', 'sphere': 0.5, 'motion': 'kinematic', 'position': [10, 0.5, 0], 'velocity': " velocity "}"

static void set_walker(const char *agent, const char *others) {
    set_stage(FLOOR ", %s%s%s", walker("a", 0, 0, agent), *others ? ", " : "", others);
}

static void expect_velocity(double x, double z) {
    expect_near(velocity_of("a").x, x, 1e-3);
    expect_near(velocity_of("a").z, z, 1e-3);
}

Test(steering, our_atan2_agrees_with_the_library_s) {
    dice rng = {1};
    double worst = 0;
    for (int i = 0; i < 20000; i++) {
        float y = (float)uniform(&rng, -9, 9), x = i % 100 ? (float)uniform(&rng, -9, 9) : 0;
        worst = fmax(worst, fabs(w_atan2(y, x) - atan2((double)y, (double)x)));
    }
    expect_near(worst, 0, 5e-7);
    cr_expect_eq(w_atan2(0, 0), 0);
}

Test(steering, behaviours_blend_by_weight_or_by_priority) {
    const char *both = STEER("{'do': 'seek', 'target': [9, 0, 0], 'weight': 0.75}, {'do': 'flee', 'target': "
                             "[0, 0, -9], 'weight': 0.5}");
    set_walker(both, "");
    play(1);
    expect_velocity(1.5, 1);
    set_walker(text_of("'blend': 'priority', %s", both), "");
    play(1);
    expect_velocity(1.5, 0.5);
}

Test(steering, flee_stops_at_its_range) {
    set_walker(STEER("{'do': 'flee', 'target': [1, 0, 0], 'range': 3, 'speed': 1}"), "");
    play(60);
    expect_velocity(-1, 0);
    play(120);
    expect_near(position_of("a").x, -2, 0.02);
}

Test(steering, an_agent_at_fifty_metres_a_second_arrives_once_and_stands_still) {
    const char *kinds[] = {"arrive", "go_to", "potential"}, *limits[] = {"", "'max_accel': 80, "};
    for (int i = 0; i < 6; i++) {
        set_walker(text_of("'max_speed': 50, %s'steer': [{'do': '%s', 'target': [70.3, 0, 21.7]}]",
                           limits[i % 2], kinds[i / 2]),
                   "");
        double farthest = 0;
        for (int tick = 0; tick < 240; tick++) play(1), farthest = fmax(farthest, position_of("a").x);
        cr_expect_eq(event_counts[ORR_ARRIVED], 1, "%s", kinds[i / 2]);
        expect_near(farthest, 70.3, 0.01);
        cr_expect(velocity_of("a").x == 0 && velocity_of("a").z == 0);
    }
}

Test(steering, chase_goes_straight_to_where_they_will_meet) {
    set_walker("'max_speed': 5, " STEER("{'do': 'chase', 'target': 'b'}"), RUNNER("[0, 0, 3]"));
    for (int look = 0; look < 3; look++) {
        play(40);
        expect_velocity(4, 3);
    }
}

Test(steering, evade_runs_from_where_the_threat_will_be) {
    set_walker(STEER("{'do': 'evade', 'target': 'b'}"), RUNNER("[-4, 0, 3]"));
    play(1);
    expect_velocity(-2 * 6 / sqrt(45), -2 * 3 / sqrt(45));
}

Test(steering, a_pattern_repeats_its_moves_to_the_tick) {
    set_walker(STEER("{'do': 'pattern', 'moves': [{'velocity': [2, 0, 0], 'seconds': 0.5}, {'seconds': "
                     "0.25}, {'velocity': [0, 0, 1], 'seconds': 1}]}"),
               "");
    play(3 * 105);
    expect_near(distance_to("a", 3, 3), 0, 1e-3);
}

Test(steering, wander_keeps_its_speed_turns_smoothly_and_follows_the_seed) {
    v3 ends[3];
    for (int i = 0; i < 3; i++) {
        set_scene(text_of("{'seed': %d, 'bodies': [" FLOOR ", %s]}", i / 2,
                          walker("a", 0, 0, STEER("{'do': 'wander', 'turn_rate': 1.5}"))));
        play(1);
        double sharpest = 0;
        for (int tick = 0; tick < 600; tick++) {
            v3 before = velocity_of("a");
            play(1);
            sharpest = fmax(sharpest, fabs(v3_cross(before, velocity_of("a")).y) / 4 * 60);
        }
        expect_near(sharpest, 1.25, 0.25);
        expect_near(v3_length(velocity_of("a")), 2, 1e-3);
        ends[i] = position_of("a");
    }
    cr_expect(ends[0].x == ends[1].x && fabs(ends[0].x - ends[2].x) > 0.1);
}

Test(steering, a_path_is_followed_in_order_and_a_loop_never_ends) {
    const v3 corners[] = {{4, 0, 0}, {4, 0, 4}, {0, 0, 4}};
    for (int loops = 0; loops < 2; loops++) {
        set_walker(text_of("'max_accel': 8, 'steer': [{'do': 'follow_path', 'path': [[4, 0, 0], [4, 0, 4], "
                           "[0, 0, 4]], 'loop': %s}]",
                           loops ? "true" : "false"),
                   "");
        int passed = 0;
        for (int tick = 0; tick < 1200; tick++)
            play(1), passed += distance_to("a", corners[passed % 3].x, corners[passed % 3].z) < 0.3;
        cr_expect(loops ? passed > 6 : passed == 3, "it passed %d", passed);
        cr_expect_eq(event_counts[ORR_ARRIVED], !loops);
    }
}

Test(steering, follow_keeps_its_place_in_a_turning_leader_s_frame) {
    set_walker("'max_speed': 4, " STEER("{'do': 'follow', 'target': 'b', 'offset': [-2, 0, 1]}"),
               walker("b", 5, 0, STEER("{'do': 'velocity', 'velocity': [0, 0, 2]}")));
    play(300);
    expect_near(distance_to("a", 4, position_of("b").z - 2), 0, 0.01);
    expect_velocity(0, 2);
}

Test(steering, interpose_stays_between_two) {
    set_walker("'max_speed': 6, " STEER("{'do': 'interpose', 'target': 'b', 'other': [0, 0, 8]}"),
               RUNNER("[1, 0, 0]"));
    play(240);
    expect_near(distance_to("a", 7, 4), 0, 0.01);
}

Test(steering, hide_puts_the_nearest_cover_between_it_and_the_threat) {
    set_walker(STEER("{'do': 'hide', 'target': 'b'}, {'do': 'avoid'}"),
               text_of(RUNNER("[0, 0, 0]") ", %s, %s", block((v3){1, 1, 1}, (v3){2, 1, 4}),
                       block((v3){1, 1, 1}, (v3){-9, 1, -9})));
    play(400);
    orr_probe look = {.origin = {10, 0.5, 0}, .filter.ignore = named("b").id};
    orr_hit hit;
    PUT(look.travel, v3_add(position_of("a"), position_of("b"), -1));
    cr_assert(orr_world_cast(stage, &look, 1, &hit, NULL));
    cr_expect(hit.body == 4 && distance_to("a", 2, 4) < 2.5);
    order("{'do': 'steer', 'body': 'a', 'steer': [{'do': 'hide', 'target': 'b', 'range': 0.01}]}");
    expect_near(v3_length(velocity_of("a")), 2, 1e-3); // with no cover in range, it flees
}

Test(steering, face_turns_it_whichever_way_it_walks) {
    set_walker(STEER("{'do': 'velocity', 'velocity': [-1, 0, 0]}, {'do': 'face', 'target': [-2, 0, 500]}"),
               "");
    play(120);
    expect_near(named("a").agent.heading, PI / 2, 1e-3);
    expect_velocity(-1, 0);
}

Test(steering, the_three_flocking_rules_have_their_closed_forms) {
    const struct {
        const char *rule;
        double x, z;
    } cases[] = {{"'separate', 'range': 4", -1, -0.5},
                 {"'cohere', 'range': 4", 0.5, 0.75},
                 {"'align'", 1.2, 1.6},
                 {"'cohere', 'range': 2.5", 1.6, 0}};
    for (size_t i = 0; i < ORR_COUNT_OF(cases); i++) {
        set_walker(
            "",
            text_of("%s, %s", walker("b", 2 - 0.01, 0, STEER("{'do': 'velocity', 'velocity': [0.6, 0, 0]}")),
                    walker("c", 0, 3 - 0.8 / 60, STEER("{'do': 'velocity', 'velocity': [0, 0, 0.8]}"))));
        play(1);
        order("{'do': 'steer', 'body': 'a', 'steer': [{'do': %s}]}", cases[i].rule);
        expect_velocity(cases[i].x, cases[i].z);
    }
}

Test(steering, a_target_that_is_removed_or_exactly_on_the_agent_gives_finite_numbers) {
    const char *kinds[] = {"'seek'",
                           "'flee'",
                           "'arrive'",
                           "'chase'",
                           "'evade'",
                           "'potential'",
                           "'go_to'",
                           "'follow'",
                           "'hide'",
                           "'face'",
                           "'interpose', 'other': 'a'"};
    const char *moves[] = {"walk", "fly", "car"};
    for (size_t i = 0; i < 3 * ORR_COUNT_OF(kinds); i++) {
        const char *agent =
            text_of("'move': '%s', 'steer': [{'do': %s, 'target': 'b'}, {'do': 'separate'}, {'do': 'avoid'}]",
                    moves[i % 3], kinds[i / 3]);
        set_walker(agent, walker("b", 0, 0, agent));
        play(10);
        cr_assert(
            isfinite(v3_length(position_of("a")) + v3_length(position_of("b")) + named("a").agent.heading),
            "%s", agent);
        order("{'do': 'remove', 'body': 'b'}");
        order("{'do': 'spawn', 'def': {'sphere': 0.5, 'position': [30, 0.5, 0]}}"); // takes its slot
        play(240);
        expect_near(hypot(velocity_of("a").x, velocity_of("a").z), 0, 0.01);
    }
    set_walker(STEER("{'do': 'arrive', 'target': 'b'}"), RUNNER("[0, 0, 0]"));
    order("{'do': 'remove', 'body': 'b'}");
    play(10);
    cr_expect(event_counts[ORR_UNREACHABLE] == 1 && event_counts[ORR_ARRIVED] == 0);
}

Test(steering, the_same_list_sent_every_tick_changes_nothing) {
    const char *lists[] = {
        "{'do': 'go_to', 'target': [8, 0, 0]}, {'do': 'avoid'}", "{'do': 'potential', 'target': [8, 0, 0]}",
        ("{'do': 'wander'}, {'do': 'pattern', 'moves': [{'velocity': [1, 0, 0], 'seconds': "
         "1}, {'seconds': 1}]}"),
        "{'do': 'follow_path', 'path': [[0, 0, 2], [2, 0, 2]]}"};
    for (size_t i = 0; i < ORR_COUNT_OF(lists); i++) {
        uint64_t hashes[2];
        int arrivals[2];
        for (int resends = 0; resends < 2; resends++) {
            set_walker(text_of("'steer': [%s]", lists[i]), block((v3){0.5, 1, 2}, (v3){4, 1, 0}));
            for (int tick = 0; tick < 500; tick++)
                resends ? order("{'do': 'steer', 'body': 'a', 'steer': [%s]}", lists[i]) : play(1);
            hashes[resends] = orr_world_hash(stage);
            arrivals[resends] = event_counts[ORR_ARRIVED];
        }
        cr_expect(hashes[0] == hashes[1] && arrivals[0] == arrivals[1] && arrivals[0] == (i != 2), "%s",
                  lists[i]);
    }
}
