// Hit boxes against hurt boxes.
#include "tests/rigs/support.h"

PROGRAM_SUITE(hits);

#define PUNCH "{'do': 'play', 'body': 1, 'animation': 'punch'}"

// The punch takes the fist from x = 0.5 to 2.5 and back.
static orr_world *ring(const char *timing, const char *targets) {
    write_boxer("in.txt", (v3){0.5, 0, 0}, 0);
    write_boxer("out.txt", (v3){2.5, 0, 0}, 0);
    return world_from(text_of(
        "{'gravity': [0, 0, 0], 'animations': {'punch': {'frames': ['in.txt', 'out.txt', 'in.txt'], %s}},"
        "'bodies': [{'rig': 'in.txt', 'motion': 'kinematic', 'hurt': true, 'mask': 0}, %s]}",
        timing, targets));
}

#define SLOW "'seconds': 1, 'swings': [{'hit': 'fist', 'until': 1}]"
#define FACING_BOXER                                                                                         \
    "{'rig': 'in.txt', 'motion': 'kinematic', 'position': [2.5, 0, 0], 'rotation': [0, 1, 0, 0], 'hurt': "   \
    "%s}"

Test(hits, a_swing_names_the_first_two_bones_to_meet_and_only_once) {
    orr_world *world = ring(SLOW, text_of(FACING_BOXER, "true"));
    // At 4 m/s, the fists meet after 1.4 m: in the 21st tick, or just into the next.
    expect_hits(world, "{'do': 'play', 'body': 1, 'animation': 'punch', 'speed': 0.99}", 22,
                "22:1.fist>2.fist");
    size_t count;
    const orr_event *hit = orr_world_events(world, &count);
    expect_near(hit->point[0], 1.95, 1e-3);
    expect_near(hit->normal[0], 1, 1e-4);
    expect_near(hit->speed, 3.96, 1e-2);
    cr_expect_str_eq(hit->name, "punch");
    expect_hits(world, NULL, 100, "");
    step_with(world, "{'do': 'set', 'body': 2, 'hurt': 'trunk'}");
    expect_hits(world, PUNCH, 100, "27:1.fist>2.trunk");
    step_with(world, "{'do': 'set', 'body': 2, 'hurt': false}");
    expect_hits(world, PUNCH, 100, "");
    orr_world_destroy(world);
}

#define PANE(x) "{'box': [0.002, 0.3, 0.3], 'motion': 'static', 'hurt': true, 'position': [" #x ", 0, 0]}"

Test(hits, only_the_seconds_of_a_swing_count_and_each_swing_hits_anew) {
    orr_world *world = ring("'seconds': 1, 'swings': [{'hit': 'fist', 'from': 0.2, 'until': 0.3}, {'hit': "
                            "'fist', 'from': 0.5, 'until': 1}]",
                            PANE(0.9) "," PANE(1.5));
    expect_hits(world, PUNCH, 100, "15:1.fist>3. 45:1.fist>3. 54:1.fist>2.");
    orr_world_destroy(world);
}

Test(hits, each_lap_of_a_loop_is_a_swing_even_within_one_tick) {
    orr_world *world = ring(SLOW ", 'loop': true", PANE(2.4));
    expect_hits(world, PUNCH, 180, "19:1.fist>2. 79:1.fist>2. 139:1.fist>2.");
    orr_world_destroy(world);
    world = ring("'seconds': 0.005, 'loop': true, 'swings': [{'hit': 'fist', 'until': 0.005}]", PANE(2.4));
    expect_hits(world, PUNCH, 1, "1:1.fist>2. 1:1.fist>2. 1:1.fist>2. 1:1.fist>2.");
    orr_world_destroy(world);
}

Test(hits, a_punch_that_is_out_and_back_between_two_ticks_hits_all_in_its_reach_in_order) {
    for (int i = 0; i < 12; i++) {
        double seconds = 0.002 + 0.0012 * i;
        orr_world *world =
            ring(text_of("'seconds': %g, 'swings': [{'hit': 'fist', 'until': %g}]", seconds, seconds),
                 PANE(2.52) "," PANE(1) "," PANE(2.56));
        expect_hits(world, PUNCH, 3, "1:1.fist>3. 1:1.fist>2.");
        orr_world_destroy(world);
    }
}

Test(hits, a_pose_is_swept_and_a_teleport_is_not) {
    orr_world *world = ring(SLOW, PANE(5));
    step_with(world, "{'do': 'set', 'body': 1, 'hit': 'fist'}");
    expect_hits(world, "{'do': 'set', 'body': 1, 'position': [9, 0, 0]}", 2, "");
    const char *pose = "{'do': 'pose', 'body': 1, 'bones': [{'name': 'fist', 'position': [%d, 0, 0]}]}";
    expect_hits(world, text_of(pose, -8), 2, "1:1.fist>2.");
    expect_hits(world, text_of(pose, 1), 2, "");
    step_with(world, "{'do': 'set', 'body': 1, 'hit': 'fist'}");
    expect_hits(world, text_of(pose, -8), 2, "1:1.fist>2.");
    orr_world_destroy(world);
}

// A thin blade from 1 to 2 m out, that turns 2 radians a tick, against beads anywhere near its plane.
Test(hits, a_whirling_blade_hits_just_what_its_arc_crosses) {
    orr_world *world = new_world(0, true);
    orr_part parts[] = {part_at(box_at((v3){0.5, 0.01, 0.005}, (v3){1.5, 0, 0}), "blade"),
                        part_at(box_at((v3){0.5, 0.01, 0.005}, (v3){-1.5, 0, 0}), "weight")};
    orr_body_def sword = compound_at(parts, 2, (v3){50000, 0, 0});
    sword.motion = ORR_KINEMATIC;
    sword.mask = 0;
    sword.angular_velocity[1] = 120;
    sword.hit.names = (orr_names){(const char *[]){"blade"}, 1};
    add(world, sword);
    dice rng = {3};
    enum { BEADS = 400 };
    bool crossed[BEADS + 2] = {0}, struck[BEADS + 2] = {0};
    for (int i = 0; i < BEADS;) {
        double angle = uniform(&rng, 0, 2 * PI), radius = uniform(&rng, 0.7, 2.3),
               y = uniform(&rng, -0.05, 0.05);
        double gap = hypot(fmax(fabs(radius - 1.5) - 0.5, 0), fmax(fabs(y) - 0.01, 0)) - 0.02;
        if (fabs(gap) < 0.004 || fabs(angle - 2) < 0.05 || fabs(angle - PI) > PI - 0.05) continue;
        orr_body_def bead =
            fixed(sphere_at(0.02, (v3){50000 + radius * cos(angle), y, -radius * sin(angle)}));
        bead.hurt.all = true;
        crossed[add(world, bead)] = gap < 0 && angle < 2;
        i++;
    }
    run(world, 1);
    size_t count;
    const orr_event *events = orr_world_events(world, &count);
    cr_expect_gt(count, 20);
    for (size_t i = 0; i < count; i++) {
        struck[events[i].b] = true;
        expect_near(events[i].speed, 120 * hypot(events[i].point[0] - 50000, events[i].point[2]), 3);
    }
    for (int id = 2; id < BEADS + 2; id++) cr_expect_eq(struck[id], crossed[id], "bead %d", id);
    orr_world_destroy(world);
}

Test(hits, two_fast_bodies_hit_only_if_they_are_at_the_crossing_together) {
    for (int late = 0; late < 2; late++) {
        orr_world *world = world_from(text_of(
            "{'gravity': [0, 0, 0], 'bodies': [{'sphere': 0.05, 'position': [-5, 0, 0], 'velocity': [600, 0, "
            "0], 'hit': true, 'mask': 0},"
            "{'capsule': [0.05, 0.5], 'position': [0, 0, %g], 'velocity': [0, 0, 600], 'hurt': true}]}",
            -5 - 0.2 * late));
        expect_hits(world, NULL, 3, late ? "" : "1:1.>2.");
        orr_world_destroy(world);
    }
}
