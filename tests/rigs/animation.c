// Playing animations, and posing bones.
#include "tests/rigs/support.h"

PROGRAM_SUITE(animation);

enum { RIG = 1, FIST = 1 };

// "reach" takes the fist from x = 1 through 2 to 4 in a second, and turns it by 1 radian in the first half.
static orr_world *boxer_world(const char *keys, const char *others) {
    write_boxer("1.txt", (v3){1, 0, 0}, 0);
    write_boxer("2.txt", (v3){2, 0, 0}, 1);
    scratch_file("4.txt", text_of("%s%s", box_lines("fist", (v3){9, 9, 9}, (v3){4, 0, 0}, 1),
                                  box_lines("trunk", (v3){9, 9, 9}, (v3){0}, 0)));
    scratch_file("trunk.txt", box_lines("trunk", (v3){1, 1, 1}, (v3){0, 3, 0}, 0));
    return world_from(
        text_of("{'gravity': [0, 0, 0], 'bodies': [{'rig': '1.txt', 'motion': 'kinematic' %s} %s],"
                "'animations': {'reach': {'frames': ['1.txt', '2.txt', '4.txt'], 'seconds': 1},"
                "'pump': {'frames': ['1.txt', '2.txt'], 'seconds': 1, 'loop': true},"
                "'jab': {'frames': ['1.txt', '4.txt'], 'seconds': 0.1, 'then': 'pump', 'blend': 0.5},"
                "'rise': {'frames': 'trunk.txt', 'seconds': 1}}}",
                keys, others));
}

static double fist_x(const orr_world *world) {
    return bone_of(world, RIG, FIST).position[0];
}

Test(animation, bones_go_evenly_from_frame_to_frame_and_stay_at_the_last) {
    orr_world *world = boxer_world(", 'animation': 'reach', 'scale': 0.5", "");
    for (int tick = 1; tick <= 70; tick++) {
        run(world, 1);
        double t = fmin(tick / 60.0, 1);
        expect_near(fist_x(world), 0.5 * (t < 0.5 ? 1 + 2 * t : 4 * t), 1e-5);
        expect_near(bone_of(world, RIG, FIST).rotation[1], sin(fmin(2 * t, 1) / 2), 1e-5);
        expect_near(state_of(world, RIG).animation_seconds, t, 1e-9);
        cr_assert_eq(count_events(world, ORR_ANIMATION_END), tick == 60, "tick %d", tick);
    }
    cr_expect_str_eq(state_of(world, RIG).animation, "reach");
    cr_expect_eq(orr_world_counts(world).awake_bodies, 0);
    // The box keeps the rig's size, whatever its frames say.
    expect_near(number_at(answer_to(world, "{'ray': [0, -2, 0], 'origin': [2, 1, 0]}", NULL), "distance"),
                0.975, 1e-4);
    orr_world_destroy(world);
}

Test(animation, a_loop_goes_round_to_its_first_frame_at_any_speed) {
    orr_world *world = boxer_world("", "");
    step_with(world, "{'do': 'play', 'body': 1, 'animation': 'pump', 'speed': 2.5}");
    for (int tick = 1; tick < 200; tick++, run(world, 1)) {
        expect_near(fist_x(world), 2 - fabs(1 - 2 * fmod(2.5 * tick / 60, 1)), 1e-5);
        cr_assert_eq(count_events(world, ORR_ANIMATION_END), 0);
    }
    orr_world_destroy(world);
}

Test(animation, one_blends_into_the_next) {
    orr_world *world = boxer_world(", 'animation': 'jab'", "");
    run(world, 6);
    size_t count;
    cr_expect_str_eq(orr_world_events(world, &count)->name, "jab");
    cr_expect_str_eq(state_of(world, RIG).animation, "pump");
    for (int tick = 0; tick <= 30; tick++, run(world, 1))
        expect_near(fist_x(world), 4 + (1 + tick / 30.0 - 4) * tick / 30, 1e-4);
    step_with(world, "{'do': 'play', 'body': 1, 'animation': null}");
    cr_expect_eq(fist_x(world), 1);
    cr_expect_null(state_of(world, RIG).animation);
    orr_world_destroy(world);
}

Test(animation, a_bone_that_it_lacks_is_at_rest) {
    orr_world *world = boxer_world(", 'animation': 'reach'", "");
    run(world, 30);
    step_with(world, "{'do': 'set', 'body': 1, 'animation': 'rise'}");
    cr_expect_eq(fist_x(world), 1);
    cr_expect_eq(bone_of(world, RIG, 0).position[1], 3);
    orr_world_destroy(world);
}

Test(animation, a_posed_bone_holds_while_the_others_play_until_the_next_play) {
    orr_world *world = boxer_world(", 'animation': 'pump'", "");
    step_with(world,
              "{'do': 'pose', 'body': 1, 'blend': 0.1, 'bones': [{'name': 'trunk', 'position': [0, 6, 0]}]}");
    for (int tick = 1; tick < 15; tick++, run(world, 1))
        expect_near(bone_of(world, RIG, 0).position[1], fmin(tick, 6), 1e-5);
    expect_near(fist_x(world), 1.5, 1e-5);
    step_with(world, "{'do': 'pose', 'body': 1, 'bones': [{'name': 'trunk', 'rotation': [0, 0, 5, 0]}]}");
    cr_expect_eq(bone_of(world, RIG, 0).position[1], 6);
    cr_expect_eq(bone_of(world, RIG, 0).rotation[2], 1);
    step_with(world, "{'do': 'play', 'body': 1, 'animation': 'pump'}");
    cr_expect_eq(bone_of(world, RIG, 0).position[1], 0);
    orr_world_destroy(world);
}

Test(animation, a_refused_command_changes_nothing) {
    orr_world *world = boxer_world("", ", {'sphere': 1, 'position': [9, 9, 9]}"),
              *untouched = saved_and_restored(world);
    const char *cases[][2] = {
        {"'do': 'pose', 'body': 1, 'bones': [{'name': 'fist', 'position': [0, 0, 0]}, {'name': 'trnk'}]",
         "nearest name is 'trunk'"},
        {"'do': 'play', 'body': 1, 'animation': 'pimp'", "nearest name is 'pump'"},
        {"'do': 'play', 'body': 2, 'animation': 'pump'", "body 2 has no bones that can move"},
        {"'do': 'set', 'body': 1, 'hurt': true, 'animation': 'none'", "there is no animation"},
        {"'do': 'set', 'body': 1, 'scale': 2", "part of a rig"},
        {"'do': 'spawn', 'def': {'rig': '3.txt'}", "there is no rig '3.txt'"},
    };
    for (size_t i = 0; i < ORR_COUNT_OF(cases); i++) {
        expect_bad_command(world, text_of("{%s}", cases[i][0]), cases[i][1]);
        run(untouched, 1);
        cr_expect_eq(orr_world_hash(world), orr_world_hash(untouched), "case %zu", i);
    }
    orr_world_destroy(world);
    orr_world_destroy(untouched);
}

Test(animation, a_limb_wakes_and_pushes_what_it_meets) {
    orr_world *world = boxer_world("", ", {'box': [0.3, 0.3, 0.3], 'position': [3, 0, 0]}");
    run(world, 60);
    cr_assert(state_of(world, 2).asleep);
    step_with(world, "{'do': 'play', 'body': 1, 'animation': 'reach', 'speed': 0.2}");
    const char *part = NULL;
    for (int tick = 0; tick < 300 && !part; tick++) {
        run(world, 1);
        size_t count;
        const orr_event *events = orr_world_events(world, &count);
        if (count) part = events->part_a;
    }
    cr_assert(part);
    cr_expect_str_eq(part, "fist");
    run(world, 30);
    cr_expect_gt(state_of(world, 2).position[0], 3.1);
    orr_world_destroy(world);
}
