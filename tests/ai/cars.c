// Cars: their figures, their controls, and the driver that works them for a behaviour.
#include "stage.h"

AI_SUITE(cars);

#define drive(controls) order("{'do': 'drive', 'body': 'car', 'controls': " controls "}")

static double speed(void) {
    return v3_length(velocity_of("car"));
}

static void set_parked_car(const char *scenery) {
    set_stage(FLOOR ", %s%s", scenery, car(0, 0, ""));
    play(5);
}

Test(cars, throttle_brake_reverse_and_top_speed_have_their_stated_figures) {
    set_parked_car("");
    drive("[0, 1, 0]");
    play(59);
    expect_near(velocity_of("car").x, 5, 0.01);
    play(120);
    expect_near(velocity_of("car").x, 10, 0.01);
    drive("[0, 0, 1]");
    play(29);
    expect_near(velocity_of("car").x, 4, 0.01);
    play(200);
    expect_near(velocity_of("car").x, -5, 0.01);
    drive("[0, 0, 0]");
    play(600);
    expect_near(speed(), 0, 1e-3);
}

Test(cars, it_turns_on_its_radius_with_no_slip_and_not_at_rest) {
    set_parked_car("");
    drive("[1, 0, 0]");
    play(30);
    expect_near(named("car").agent.heading, 0, 1e-4);
    drive("[0.5, 1, 0]");
    play(60);
    cr_expect_gt(named("car").agent.heading, 0.2);
    for (int tick = 0; tick < 20; tick++) {
        play(20);
        expect_near(distance_to("car", 0, 10), 10, 0.05);
    }
    expect_near(named("car").angular_velocity[1], -1, 0.01);
}

Test(cars, seek_is_the_exact_controller_and_turns_the_short_way) {
    for (int degrees = -170; degrees < 180; degrees += 20) {
        double bearing = degrees * PI / 180, heading = 170 * PI / 180;
        set_stage(FLOOR ", %s", car(0, 0, ""));
        order("{'do': 'set', 'body': 'car', 'rotation': [0, %g, 0, %g]}", -sin(heading / 2),
              cos(heading / 2));
        order("{'do': 'steer', 'body': 'car', 'steer': [{'do': 'seek', 'target': [%g, 0, %g]}]}",
              60 * cos(bearing), 60 * sin(bearing));
        orr_agent_state state = named("car").agent;
        expect_near(remainder(state.controls[0] - (bearing - heading) / PI, 2), 0, 1e-4);
        cr_expect(state.controls[1] == 1 && state.controls[2] == 0);
    }
}

Test(cars, it_follows_a_ramp_and_has_no_control_in_the_air_or_on_its_roof) {
    set_parked_car("{'box': [8, 0.5, 4], 'motion': 'static', 'position': [14, 1.5, 0], 'rotation': [0, 0, "
                   "0.1305, 0.9914]}, ");
    drive("[0, 1, 0]");
    while (position_of("car").x < 18 && orr_world_tick(stage) < 300) play(1);
    expect_near(position_of("car").y, 1.5 + 4 * tan(PI / 12) + 1 / cos(PI / 12), 0.1);
    cr_expect(named("car").agent.grounded && speed() > 9);
    while (named("car").agent.grounded && orr_world_tick(stage) < 300) play(1);
    v3 launched = velocity_of("car");
    drive("[1, 0, 1]");
    play(10);
    cr_expect(velocity_of("car").x == launched.x && velocity_of("car").z == launched.z);

    order("{'do': 'set', 'body': 'car', 'position': [0, 0.5, 20], 'rotation': [1, 0, 0, 0], 'velocity': [3, "
          "0, 0], 'angular_velocity': [0, 0, 0]}");
    play(90);
    cr_expect(!named("car").agent.grounded && speed() < 0.01);
}

// A thousand cars, each on a layer that only the floor meets.
Test(cars, arrive_reaches_any_point_within_thirty_metres_and_stops) {
    enum { CARS = 1000 };
    dice rng = {5};
    orr_behaviour arrive[CARS];
    set_stage("{'plane': [0, 1, 0, 0], 'layer': 2}");
    for (int i = 0; i < CARS; i++) {
        double distance = i % 2 ? uniform(&rng, 0, 30) : uniform(&rng, 0, 6),
               bearing = i % 10 ? uniform(&rng, -PI, PI) : i * PI / 20;
        v3 start = {100 * (i % 32), 0.5, 100 * (i >> 5)};
        arrive[i] = orr_default_behaviour(ORR_ARRIVE);
        PUT(arrive[i].target.point, v3_add(start, (v3){cos(bearing), 0, sin(bearing)}, distance));
        orr_body_def def = box_at((v3){2, 0.5, 1}, start);
        def.agent = (orr_agent_def){ORR_CAR, 10, .steer = {&arrive[i], 1}};
        add(stage, def);
    }
    play(600);
    cr_expect_eq(event_counts[ORR_ARRIVED], CARS, "%d arrived", event_counts[ORR_ARRIVED]);
    for (int i = 0; i < CARS; i++) {
        orr_body_state state = state_of(stage, (orr_id)i + 2);
        double left = v3_length(v3_add(V3(state.position), V3(arrive[i].target.point), -1));
        cr_assert(left < 0.5 && v3_length(V3(state.velocity)) < 0.01, "car %d is %g m off at %g m/s", i, left,
                  v3_length(V3(state.velocity)));
    }
}

Test(cars, it_catches_what_it_chases_follows_a_path_and_plans_round_a_wall) {
    set_stage(FLOOR ", %s, %s", car(0, 0, "'steer': [{'do': 'chase', 'target': 'a'}]"),
              walker("a", 0, 4, "'steer': [{'do': 'velocity', 'velocity': [-1, 0, 0]}]"));
    while (distance_between("car", "a") > 2.6 && orr_world_tick(stage) < 900) play(1);
    cr_expect_lt(distance_between("car", "a"), 2.6);

    set_stage(FLOOR ", %s",
              car(0, 0, "'steer': [{'do': 'follow_path', 'path': [[20, 0, 0], [20, 0, 4], [-5, 0, 12]]}]"));
    cr_expect(play_until(ORR_ARRIVED, 1500) && distance_to("car", -5, 12) < 0.6);

    set_stage(FLOOR ", %s, %s", block((v3){0.5, 1, 12}, (v3){10, 1, 0}),
              car(0, 0, "'steer': [{'do': 'go_to', 'target': [20, 0, 0]}]"));
    cr_expect(play_until(ORR_ARRIVED, 1800) && distance_to("car", 20, 0) < 0.6);
}

Test(cars, it_backs_away_from_a_wall_that_it_faces) {
    set_stage(FLOOR ", %s, %s", block((v3){0.5, 1, 30}, (v3){2.6, 1, 0}),
              car(0, 0, "'steer': [{'do': 'arrive', 'target': [-10, 0, 20]}]"));
    cr_expect(play_until(ORR_ARRIVED, 1500));
}

Test(cars, it_avoids_a_pillar) {
    set_stage(FLOOR ", {'capsule': [1, 2], 'motion': 'static', 'position': [25, 1, 0]}, %s",
              car(0, 0, "'steer': [{'do': 'arrive', 'target': [50, 0, 0]}, {'do': 'avoid'}]"));
    cr_expect(play_until(ORR_ARRIVED, 1200));
    cr_expect_eq(event_counts[ORR_CONTACT_BEGIN], 1); // the floor
}

Test(cars, drive_and_steer_replace_each_other_and_only_a_car_is_driven) {
    set_stage(FLOOR ", %s, %s", car(0, 0, "'steer': [{'do': 'seek', 'target': [99, 0, 0]}]"),
              walker("a", 0, 9, ""));
    drive("[-0.25, 0.5, 0]");
    play(5);
    cr_expect(named("car").agent.controls[0] == -0.25 && named("car").agent.controls[1] == 0.5);
    order("{'do': 'steer', 'body': 'car', 'steer': []}");
    cr_expect(named("car").agent.controls[0] == 0 && named("car").agent.controls[1] == 0);
    expect_text(try_order(stage, "{'do': 'drive', 'body': 'a', 'controls': [0, 1, 0]}").error.message,
                "expected a car");
    expect_text(try_order(stage, "{'do': 'drive', 'body': 'car', 'controls': [0, -1, 0]}").error.message,
                "negative throttle");
}
