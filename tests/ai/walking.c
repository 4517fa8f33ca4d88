// Walkers and fliers: their limits, pushes, slopes, steps, platforms and jumps.
#include "stage.h"

AI_SUITE(walking);

#define EAST "'steer': [{'do': 'velocity', 'velocity': [9, 0, 0]}]"
#define JUMP "{'do': 'steer', 'body': 'a', 'steer': [{'do': 'jump'}]}"

// Each is 1 m high or more, with its feet at y = 0.
static const struct {
    const char *shape;
    double half_height;
} figures[] = {{"'sphere': 0.5", 0.5}, {"'capsule': [0.3, 0.6]", 0.9}, {"'box': [0.3, 0.9, 0.3]", 0.9}};

static const char *figure(size_t which, const char *agent) {
    return text_of("{'name': 'a', %s, 'position': [0, %g, 0], 'agent': {'max_speed': 3, %s}}",
                   figures[which].shape, figures[which].half_height, agent);
}

// It rises towards +X from x = 2.
static const char *slope(double degrees) {
    double angle = degrees * PI / 180;
    return text_of("{'plane': [%g, %g, 0, %g]}", -sin(angle), cos(angle), 2 * sin(angle));
}

Test(walking, speed_acceleration_and_turning_keep_to_their_limits) {
    const char *moves[] = {"walk", "fly"};
    for (size_t i = 0; i < ORR_COUNT_OF(moves); i++) {
        set_stage(
            FLOOR ", %s",
            walker(
                "a", 0, 0,
                text_of("'move': '%s', 'max_accel': 3, 'turn_rate': 1, 'steer': [{'do': 'pattern', 'moves': ["
                        "{'velocity': [9, 0, 0], 'seconds': 1}, {'velocity': [-9, 0, 5], 'seconds': 4}]}]",
                        moves[i])));
        double fastest = 0, hardest = 0, sharpest = 0;
        for (int tick = 0; tick < 300; tick++) {
            orr_body_state before = named("a");
            play(1);
            v3 change = v3_add(velocity_of("a"), V3(before.velocity), -1);
            fastest = fmax(fastest, hypot(velocity_of("a").x, velocity_of("a").z));
            hardest = fmax(hardest, hypot(change.x, change.z) * 60);
            sharpest =
                fmax(sharpest, fabs(remainder(named("a").agent.heading - before.agent.heading, 2 * PI)) * 60);
        }
        expect_near(fastest, 2, 1e-4);
        expect_near(hardest, 3, 1e-3);
        expect_near(sharpest, 1, 1e-3);
        expect_near(named("a").agent.heading, atan2(5, -9), 1e-3);
        cr_expect(named("a").rotation[0] == 0 && named("a").rotation[2] == 0);
    }
}

Test(walking, a_locked_walker_never_turns) {
    set_stage(FLOOR ", %s", walker("a", 0, 0, "'steer': [{'do': 'seek', 'target': [0, 0, 9]}]"));
    order("{'do': 'set', 'body': 'a', 'lock_rotation': true}");
    play(30);
    cr_expect_eq(named("a").agent.heading, 0);
}

Test(walking, a_shove_carries_a_walker_a_quarter_of_a_second_s_worth) {
    set_stage(FLOOR ", %s", walker("a", 0, 0, ""));
    order("{'do': 'set', 'body': 'a', 'velocity': [8, 0, 0]}");
    play(300);
    expect_near(position_of("a").x, 2, 0.01);
    cr_expect_eq(velocity_of("a").x, 0);
}

Test(walking, a_flier_holds_its_height_and_arrives_in_three_dimensions) {
    set_stage(FLOOR ", %s",
              walker("a", 0, 0, "'move': 'fly', 'steer': [{'do': 'arrive', 'target': [3, 6.5, 2]}]"));
    expect_near(play_until(ORR_ARRIVED, 400), (7 - 0.1) * 30, 2);
    play(120);
    expect_near(position_of("a").y, 6.5, 1e-4);
}

Test(walking, it_climbs_a_slope_at_full_speed_stands_on_it_and_comes_down_on_its_feet) {
    for (size_t i = 0; i < ORR_COUNT_OF(figures); i++) {
        set_stage(FLOOR ", %s, %s", slope(35), figure(i, EAST));
        play(180);
        expect_near(position_of("a").x, 9, 0.25);
        order("{'do': 'steer', 'body': 'a', 'steer': []}");
        play(30);
        v3 stood = position_of("a");
        play(120);
        expect_near(distance_to("a", stood.x, stood.z), 0, 0.005);
        order("{'do': 'steer', 'body': 'a', 'steer': [{'do': 'velocity', 'velocity': [-3, 0, 0]}]}");
        int airborne = 0;
        for (int tick = 0; tick < 180; tick++) play(1), airborne += !named("a").agent.grounded;
        cr_expect_eq(airborne, 0, "%s", figures[i].shape);
        expect_near(position_of("a").y, figures[i].half_height, 0.01);
    }
}

Test(walking, a_slope_that_is_too_steep_stops_it) {
    for (size_t i = 0; i < ORR_COUNT_OF(figures); i++) {
        set_stage(FLOOR ", %s, %s", slope(55), figure(i, EAST));
        double highest = 0;
        for (int tick = 0; tick < 180; tick++) play(1), highest = fmax(highest, position_of("a").y);
        expect_near(highest, figures[i].half_height, 0.1);
    }
}

Test(walking, it_takes_stairs_up_and_down_but_not_a_higher_step) {
    const char *stairs = block((v3){0.5, 0.5, 2}, (v3){8.5, 1, 0}); // half a metre above the landing
    for (int step = 0; step < 4; step++)
        stairs =
            text_of("%s, %s", stairs, block((v3){4, 0.125, 2}, (v3){6 + 0.4 * step, 0.125 + 0.25 * step, 0}));
    for (size_t i = 0; i < ORR_COUNT_OF(figures); i++) {
        set_stage(FLOOR ", %s, %s", stairs, figure(i, EAST));
        int airborne = 0;
        play(5);
        for (int tick = 0; tick < 135; tick++) play(1), airborne += !named("a").agent.grounded;
        cr_expect_gt(position_of("a").x, 6, "%s got to %g", figures[i].shape, position_of("a").x);
        play(120);
        expect_near(position_of("a").x, 7.6, 0.15);
        expect_near(position_of("a").y, 1 + figures[i].half_height, 0.01);
        order("{'do': 'steer', 'body': 'a', 'steer': [{'do': 'arrive', 'target': [0, 0, 0]}]}");
        for (int tick = 0; tick < 180; tick++) play(1), airborne += !named("a").agent.grounded;
        expect_near(position_of("a").y, figures[i].half_height, 0.01);
        cr_expect_eq(airborne, 0, "%s was in the air for %d ticks", figures[i].shape, airborne);
    }
}

Test(walking, it_falls_off_a_ledge) {
    set_stage(FLOOR
              ", %s, {'name': 'a', 'sphere': 0.5, 'position': [0, 3.5, 0], 'agent': {'max_speed': 2, " EAST
              "}}",
              block((v3){1, 1.5, 1}, (v3){0, 1.5, 0}));
    play(65);
    cr_expect(!named("a").agent.grounded && velocity_of("a").y < -2);
    play(60);
    cr_expect(named("a").agent.grounded);
}

Test(walking, a_platform_carries_it_even_through_a_jump) {
    set_stage("{'name': 'lift', 'box': [2, 0.5, 2], 'motion': 'kinematic', 'position': [0, -0.5, 0], "
              "'velocity': [3, -1, 1]}, %s",
              walker("a", 0, 0, ""));
    play(60);
    v3 aboard = v3_add(position_of("a"), position_of("lift"), -1);
    order(JUMP);
    play(30);
    cr_expect_not(named("a").agent.grounded);
    play(90);
    cr_expect(named("a").agent.grounded);
    expect_near(v3_length(v3_add(v3_add(position_of("a"), position_of("lift"), -1), aboard, -1)), 0, 0.01);
}

Test(walking, a_jump_reaches_its_height_once_however_often_it_is_sent) {
    set_stage(FLOOR ", %s", walker("a", 0, 0, "'jump_speed': 4"));
    play(5);
    double highest = 0;
    int airborne = 0;
    for (int tick = 0; tick < 200; tick++) {
        order(JUMP);
        highest = fmax(highest, position_of("a").y);
        airborne += !named("a").agent.grounded;
    }
    expect_near(highest - 0.5, 16 / (2 * GRAVITY), 0.02);
    expect_near(airborne, 60 * 8 / GRAVITY, 2);
}

Test(walking, an_impulse_lifts_it_off_the_ground) {
    set_stage(
        FLOOR
        ", {'name': 'a', 'sphere': 0.5, 'mass': 10, 'position': [0, 0.5, 0], 'agent': {'max_speed': 2}}");
    play(10);
    order("{'do': 'impulse', 'body': 'a', 'impulse': [0, 50, 0]}");
    play(29);
    expect_near(position_of("a").y, 0.5 + 5 * 0.5 - GRAVITY / 8, 0.02);
}
