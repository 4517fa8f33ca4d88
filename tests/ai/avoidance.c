// Avoiding other agents, moving bodies and walls.
#include "stage.h"

AI_SUITE(avoidance);

static const char *bound_for(double x, double z, const char *avoid) {
    return text_of("'steer': [{'do': 'arrive', 'target': [%.17g, 0.5, %.17g]}, {'do': 'avoid'%s}]", x, z,
                   avoid);
}

// With no floor, every contact is a collision.
static void set_weightless(const char *bodies) {
    set_scene(text_of("{'gravity': [0, 0, 0], 'bodies': [%s]}", bodies));
}

static double deepest_overlap(void) {
    size_t count;
    const orr_penetration *overlaps = orr_world_penetrations(stage, &count);
    double deepest = 0;
    while (count--) deepest = fmax(deepest, overlaps[count].depth);
    return deepest;
}

Test(avoidance, walkers_on_an_exact_circle_swap_places) {
    const int counts[] = {2, 3, 4, 16, 40};
    for (size_t i = 0; i < 2 * ORR_COUNT_OF(counts); i++) {
        int count = counts[i / 2];
        const char *bodies = "";
        for (int k = 0; k < count; k++) {
            double x = 10 * cos(2 * PI * k / count), z = count == 2 ? 0 : 10 * sin(2 * PI * k / count);
            bodies = text_of("%s%s,", bodies,
                             walker(text_of("%d", k), x, z,
                                    text_of("%s%s", i % 2 ? "'max_accel': 6, " : "", bound_for(-x, -z, ""))));
        }
        set_weightless(bodies);
        double deepest = 0;
        for (int tick = 0; tick < (count > 16 ? 1800 : 1200); tick++)
            play(1), deepest = fmax(deepest, deepest_overlap());
        cr_expect_eq(event_counts[ORR_ARRIVED], count, "%d of %d arrived", event_counts[ORR_ARRIVED], count);
        expect_near(deepest, 0, count > 4 ? 0.02 : 0);
    }
}

Test(avoidance, fliers_pass_head_on_along_any_axis) {
    const char *ends[][2] = {
        {"[5, 0, 0]", "[-5, 0, 0]"}, {"[0, 5, 0]", "[0, -5, 0]"}, {"[3, -3, 3]", "[-3, 3, -3]"}};
    for (size_t i = 0; i < ORR_COUNT_OF(ends); i++) {
        const char *bodies = "";
        for (int k = 0; k < 2; k++)
            bodies = text_of("%s{'sphere': 0.5, 'position': %s, 'agent': {'move': 'fly', 'max_speed': 2, "
                             "'steer': [{'do': 'arrive', 'target': %s}, {'do': 'avoid'}]}},",
                             bodies, ends[i][k], ends[i][!k]);
        set_weightless(bodies);
        play(500);
        cr_expect(event_counts[ORR_ARRIVED] == 2 && !event_counts[ORR_CONTACT_BEGIN], "%s", ends[i][0]);
    }
}

Test(avoidance, agents_of_very_different_sizes_keep_apart) {
    const char *bodies =
        text_of("{'capsule': [4, 1], 'position': [20, 0.5, 0], 'agent': {'max_speed': 1, %s}}",
                bound_for(-20, 0, ""));
    for (int i = 0; i < 24; i++) {
        double x = -10 - 2 * (i >> 3), z = i % 8 * 1.5 - 5;
        bodies = text_of("%s, {'sphere': %g, 'position': [%g, 0.5, %g], 'agent': {'max_speed': 2, %s}}",
                         bodies, 0.1 + 0.05 * (i % 9), x, z, bound_for(x + 40, z, ""));
    }
    set_weightless(bodies);
    play(3000);
    cr_expect_eq(event_counts[ORR_ARRIVED], 25);
    cr_expect_eq(event_counts[ORR_CONTACT_BEGIN], 0);
}

Test(avoidance, the_lower_priority_gives_way) {
    set_weightless(text_of("%s, %s", walker("a", -5, 0, bound_for(5, 0, ", 'priority': 50")),
                           walker("b", 5, 0, bound_for(-5, 0, ""))));
    double strayed[2] = {0};
    for (int tick = 0; tick < 400; tick++) {
        play(1);
        for (int i = 0; i < 2; i++) strayed[i] = fmax(strayed[i], fabs(position_of(i ? "b" : "a").z));
    }
    cr_expect(strayed[0] < 0.1 && strayed[1] > 0.9, "they strayed by %g and %g", strayed[0], strayed[1]);
    cr_expect_eq(event_counts[ORR_ARRIVED], 2);
}

Test(avoidance, a_walker_gets_past_an_idle_one_in_a_corridor_and_touches_no_wall) {
    const double widths[] = {2.2, 2.6, 3.2, 4}, places[] = {0, 0.4, -0.4};
    const char *idlers[] = {"", "'steer': [{'do': 'avoid'}]", NULL};
    for (size_t i = 0; i < 36; i++) {
        double half = widths[i % 4] / 2, z = places[i / 4 % 3];
        const char *idler = idlers[i / 12] ? idlers[i / 12] : bound_for(5, z, "");
        set_weightless(text_of("%s, %s, %s, %s", walker("a", 0, 0, bound_for(12, 0, "")),
                               walker("b", 5, z, idler), block((v3){20, 1, 0.5}, (v3){0, 0.5, half + 0.5}),
                               block((v3){20, 1, 0.5}, (v3){0, 0.5, -half - 0.5})));
        double nearest = half;
        for (int tick = 0; tick < 900; tick++)
            play(1), nearest = fmin(nearest, half - 0.5 - fabs(position_of("a").z));
        cr_expect(distance_to("a", 12, 0) < 0.1 && nearest > 0,
                  "width %g, idler at %g with {%s}: %g left, %g from a wall", 2 * half, z, idler,
                  distance_to("a", 12, 0), nearest);
    }
}

Test(avoidance, it_steps_out_of_the_way_of_a_moving_body_and_goes_round_a_still_one) {
    const char *things[] = {"'sphere': 1, 'motion': 'kinematic', 'velocity': [-3, 0, 0]",
                            "'box': [1, 1, 1], 'motion': 'kinematic', 'velocity': [-2, 0, 0]",
                            "'sphere': 1, 'motion': 'static'", "'box': [1, 1, 1], 'motion': 'static'",
                            "'box': [0.5, 0.5, 0.5]"};
    for (size_t i = 0; i < ORR_COUNT_OF(things); i++) {
        set_weightless(text_of("%s, {%s, 'position': [10, 0.5, 0]}", walker("a", 0, 0, bound_for(20, 0, "")),
                               things[i]));
        cr_expect(play_until(ORR_ARRIVED, 1200) && !event_counts[ORR_CONTACT_BEGIN],
                  "%s: %g left, %d contacts", things[i], distance_to("a", 20, 0),
                  event_counts[ORR_CONTACT_BEGIN]);
    }
}

Test(avoidance, it_gets_round_a_box_just_before_its_goal) {
    set_weightless(text_of("%s, %s", walker("a", 0, 0, bound_for(6.5, 0, "")),
                           block((v3){0.5, 1, 0.5}, (v3){5, 0.5, 0})));
    cr_expect(play_until(ORR_ARRIVED, 900) && !event_counts[ORR_CONTACT_BEGIN], "%g left",
              distance_to("a", 6.5, 0));
}

Test(avoidance, it_ignores_the_floor_a_kerb_its_quarry_other_storeys_and_what_it_passes_through) {
    const char *other = "{'name': 'b', 'sphere': 0.5, 'position': [5, %g, 0], 'gravity_scale': 0, 'layer': "
                        "%d, 'agent': {'max_speed': 1}}";
    const char *others[] = {block((v3){1, 0.05, 3}, (v3){5, 0.05, 0}), text_of(other, 2.0, 1),
                            text_of(other, 0.5, 0)};
    for (size_t i = 0; i < ORR_COUNT_OF(others); i++) {
        set_stage(FLOOR ", %s, %s", walker("a", 0, 0, bound_for(10, 0, "")), others[i]);
        expect_near(play_until(ORR_ARRIVED, 600), 298, 6);
    }
    set_weightless(text_of("%s, %s",
                           walker("a", 0, 0, "'steer': [{'do': 'chase', 'target': 'b'}, {'do': 'avoid'}]"),
                           walker("b", 5, 0, "")));
    expect_near(play_until(ORR_CONTACT_BEGIN, 600), 120, 2);
}

Test(avoidance, a_flier_keeps_off_the_floor_and_a_walker_off_a_wall_that_comes_later) {
    set_stage(FLOOR
              ", {'name': 'a', 'sphere': 0.5, 'position': [0, 3, 0], 'agent': {'move': 'fly', 'max_speed': "
              "5, 'steer': [{'do': 'velocity', 'velocity': [1, -4, 0]}, {'do': 'avoid'}]}}");
    play(200);
    expect_near(position_of("a").y, 0.52, 0.005);
    set_stage(FLOOR ", %s", walker("a", 0, 0, bound_for(20, 0, "")));
    order("{'do': 'spawn', 'def': {'box': [0.5, 0.25, 50], 'motion': 'static', 'position': [4, 0.25, 0]}}");
    play(300);
    expect_near(position_of("a").x, 2.98, 0.01);
}

Test(avoidance, a_crowd_that_swaps_places_stays_apart_and_calm) {
    enum { SIDE = 12, COUNT = SIDE * SIDE, TICKS = 1700 };
    dice rng = {3};
    v3 spots[COUNT], last[COUNT] = {0};
    for (int i = 0; i < COUNT; i++)
        spots[i] = (v3){2.5 * (i % SIDE) + uniform(&rng, -0.5, 0.5), 0.5,
                        2.5 * (i - i % SIDE) / SIDE + uniform(&rng, -0.5, 0.5)};
    set_weightless("");
    for (int i = 0; i < COUNT; i++) {
        orr_behaviour steer[] = {orr_default_behaviour(ORR_ARRIVE), orr_default_behaviour(ORR_AVOID)};
        PUT(steer[0].target.point, spots[(i * 61 + 17) % COUNT]);
        orr_body_def def = sphere_at(0.5, spots[i]);
        def.agent = (orr_agent_def){ORR_WALK, 2, .steer = {steer, 2}};
        add(stage, def);
    }
    double changes = 0, deepest = 0;
    for (int tick = 0; tick < TICKS; tick++) {
        play(1);
        deepest = fmax(deepest, deepest_overlap());
        for (int i = 0; i < COUNT; i++) {
            orr_body_state state = state_of(stage, (orr_id)i + 1);
            changes += v3_length(v3_add(V3(state.velocity), last[i], -1));
            last[i] = V3(state.velocity);
        }
    }
    cr_expect_eq(event_counts[ORR_ARRIVED], COUNT);
    expect_near(deepest, 0, 0.02);
    expect_near(changes * 60 / TICKS / COUNT, 0, 0.55);
}

Test(avoidance, a_new_steering_list_acts_at_once_whichever_tick_its_glance_falls_in) {
    for (int wait = 120; wait < 124; wait++) {
        set_weightless(text_of("%s, %s", walker("a", 0, 0, bound_for(50, 0, "")),
                               walker("b", 0, 2, bound_for(50, 2, ""))));
        play(wait);
        order("{'do': 'steer', 'body': 'a', 'steer': [{'do': 'velocity', 'velocity': [0, 0, -1]}]}");
        orr_body_state state = state_of(stage, orr_world_find(stage, "a"));
        expect_near(v3_length(v3_add(V3(state.velocity), (v3){0, 0, -1}, -1)), 0, 1e-6);
    }
}

// Glances come at different ticks on the two sides of z = 16, and too seldom for the fast.
Test(avoidance, walkers_pass_head_on_at_any_speed_tick_rate_and_place) {
    const int speeds[] = {1, 4, 30}, rates[] = {20, 60, 240};
    for (int i = 0; i < 18; i++) {
        int speed = speeds[i % 3], rate = rates[i / 3 % 3];
        double z = i < 9 ? 0 : 16, reach = 3.0 * speed;
        const char *bodies = "";
        for (int side = -1; side <= 1; side += 2)
            bodies = text_of("%s{'sphere': 0.5, 'position': [%g, 0.5, %g], 'agent': {'max_speed': %d, %s}},",
                             bodies, side * reach, z + side * 0.01, speed, bound_for(-side * reach, z, ""));
        set_scene(text_of("{'gravity': [0, 0, 0], 'tick_rate': %d, 'bodies': [%s]}", rate, bodies));
        play(10 * rate);
        cr_expect(event_counts[ORR_ARRIVED] == 2 && !event_counts[ORR_CONTACT_BEGIN],
                  "%d m/s at %d Hz, z = %g", speed, rate, z);
    }
}
