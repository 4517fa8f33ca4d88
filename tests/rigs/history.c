// Lag compensation: queries against the world as it was.
#include "tests/rigs/support.h"

PROGRAM_SUITE(history);

// A ball that is at x = tick.
static orr_world *range_with(int history) {
    return world_from(
        text_of("{'gravity': [0, 0, 0], 'history': %d, 'bodies': [{'sphere': 0.2, 'velocity': [60, 0, 0]},"
                "{'plane': [0, 0, 1, 5]}]}",
                history));
}

static int shot_at(orr_world *world, double x, double seen) {
    const char *query = text_of("{'ray': [0, 0, -20], 'origin': [%g, 0, 5], 'seen': %g}", x, seen);
    return (int)number_at(answer_to(world, query, NULL), "body");
}

enum { BALL = 1, WALL = 2 };

Test(history, a_shot_hits_what_was_on_the_screen_150_ms_ago) {
    orr_world *world = range_with(12);
    run(world, 30);
    uint64_t hash = orr_world_hash(world);
    cr_expect_eq(shot_at(world, 21, 21), BALL);
    cr_expect_eq(shot_at(world, 21, 30), WALL);
    cr_expect_eq(shot_at(world, 30, 21), WALL);
    cr_expect_eq(shot_at(world, 21.5, 21.5), BALL);
    cr_expect_eq(shot_at(world, 21, 21.5), WALL);
    cr_expect_eq(shot_at(world, 29.5, 29.5), BALL);
    cr_expect_eq(orr_world_hash(world), hash);
    orr_world_destroy(world);
}

Test(history, a_tick_out_of_range_counts_as_the_nearest_that_is_kept) {
    orr_world *world = range_with(12), *forgetful = range_with(0);
    run(world, 5);
    cr_expect_eq(shot_at(world, 0, -7), BALL);
    run(world, 25);
    run(forgetful, 30);
    cr_expect_eq(shot_at(world, 17, 17), WALL);
    cr_expect_eq(shot_at(world, 18, 3), BALL);
    cr_expect_eq(shot_at(world, 30, 99), BALL);
    cr_expect_eq(shot_at(forgetful, 30, 21), BALL);
    cr_expect_eq(orr_world_hash(world), orr_world_hash(forgetful));
    orr_world_destroy(world);
    orr_world_destroy(forgetful);
}

Test(history, no_body_goes_back_across_its_teleport_or_its_spawn) {
    orr_world *world = range_with(30);
    run(world, 10);
    step_with(world, "{'do': 'set', 'body': 1, 'position': [100, 0, 0]}");
    step_with(world, "{'do': 'spawn', 'def': {'sphere': 1, 'position': [-9, 0, 0], 'motion': 'static'}}");
    run(world, 5);
    cr_expect_eq(shot_at(world, 8, 8), WALL);
    cr_expect_eq(shot_at(world, 55.5, 10.5), WALL);
    cr_expect_eq(shot_at(world, 100, 8), BALL);
    cr_expect_eq(shot_at(world, 102, 12), BALL);
    cr_expect_eq(shot_at(world, -9, 11.9), WALL);
    cr_expect_eq(shot_at(world, -9, 12), 3);
    // The newcomer takes the ball's slots, and none of its past.
    step_with(world, "{'do': 'remove', 'body': 1}");
    step_with(world, "{'do': 'spawn', 'def': {'sphere': 0.2, 'position': [0, 9, 0]}}");
    cr_expect_eq(shot_at(world, 102, 12), WALL);
    orr_world_destroy(world);
}

static orr_world *tumbling_world(dice *rng) {
    write_boxer("in.txt", (v3){0.5, 0, 0}, 0);
    write_boxer("out.txt", (v3){2, 1, 0}, 2);
    orr_world *world =
        world_from("{'history': 20, 'animations': {'wave': {'frames': ['in.txt', 'out.txt'], 'seconds': 0.4, "
                   "'loop': true}},"
                   "'bodies': [{'plane': [0, 1, 0, 0]}, {'rig': 'in.txt', 'scale': 2, 'animation': 'wave',"
                   "'motion': 'kinematic', 'position': [0, 1, 0], 'angular_velocity': [0, 1, 0]}]}");
    for (int i = 0; i < 40; i++) {
        orr_body_def def =
            moving(sphere_at(1, v3_add((v3){0, 3, 0}, random_v3(rng, 2.5), 1)), random_v3(rng, 2));
        def.shape = random_shape(rng, 0.2, 0.5);
        def.position[0] *= 2;
        add(world, def);
    }
    return world;
}

static orr_probe random_probe(dice *rng) {
    orr_probe probe = {(orr_probe_type)roll(rng, 3), 0.2F, {0.1F, 0.2F, 0.3F}};
    random_rotation(rng, probe.rotation);
    PUT(probe.origin, v3_add((v3){0, 2.5, 0}, random_v3(rng, 2), 1));
    PUT(probe.travel, random_v3(rng, 6));
    return probe;
}

static const char *overlaps_at(orr_world *world, double tick, const orr_probe *probe) {
    const orr_overlap *found;
    size_t count;
    cr_assert(orr_world_overlap_at(world, tick, probe, 1, &found, &count, NULL));
    const char *list = "";
    for (size_t i = 0; i < count; i++)
        list = text_of("%s %d%s", list, (int)found[i].body, found[i].part ? found[i].part : "");
    return list;
}

Test(history, the_past_answers_as_a_copy_that_was_made_then_even_after_a_restore) {
    dice rng = {11};
    orr_world *world = tumbling_world(&rng), *then = orr_world_create();
    int moved = 0;
    for (int round = 0; round < 16; round++) {
        double tick = (double)orr_world_tick(world);
        orr_world_copy(then, world);
        run(world, 1 + (int)roll(&rng, 20));
        orr_world *restored = saved_and_restored(world);
        for (int i = 0; i < 100; i++) {
            orr_probe probe = random_probe(&rng);
            orr_hit wanted, got, again, now;
            cr_assert(orr_world_cast(then, &probe, 1, &wanted, NULL) &&
                      orr_world_cast(world, &probe, 1, &now, NULL) &&
                      orr_world_cast_at(world, tick, &probe, 1, &got, NULL) &&
                      orr_world_cast_at(restored, tick, &probe, 1, &again, NULL));
            cr_assert_eq(got.body, wanted.body, "round %d, probe %d", round, i);
            expect_near(got.fraction, wanted.fraction, 1e-3);
            if (got.body && got.fraction > 0) expect_near(v3_dot(V3(got.normal), V3(wanted.normal)), 1, 1e-2);
            cr_assert(again.body == got.body && again.fraction == got.fraction);
            cr_assert_str_eq(overlaps_at(world, tick, &probe), overlaps_at(then, tick, &probe));
            moved += now.body != wanted.body;
        }
        orr_world_destroy(restored);
    }
    cr_expect_gt(moved, 50);
    orr_world_destroy(world);
    orr_world_destroy(then);
}

Test(history, a_crowded_world_keeps_fewer_ticks) {
    orr_world *world = range_with(1000);
    orr_part parts[250];
    for (int i = 0; i < 250; i++) parts[i] = part_at(sphere_at(0.1, (v3){i, 0, 0}), NULL);
    run(world, 300);
    for (int i = 0; i < 80; i++)
        add(world, moving(compound_at(parts, 250, (v3){0, 9 + i, 0}), (v3){1, 0, 0}));
    cr_expect_eq(shot_at(world, 5, 5), BALL);
    run(world, 1);
    // 199 ticks of 20,001 shapes fit.
    cr_expect_eq(shot_at(world, 301 - 199, 5), BALL);
    orr_world_destroy(world);
}
