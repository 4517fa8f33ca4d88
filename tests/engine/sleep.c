// Islands fall asleep, and wake for every reason that they should.
#include "support.h"

enum { TABLE = 2, BOTTOM, TOP, BYSTANDER };

static orr_world *sleeping_stack(void) {
    orr_world *world = new_world(GRAVITY, true);
    add_ground(world);
    add(world, fixed(cube_at((v3){0, 0.5, 0})));
    add(world, cube_at((v3){0, 1.5, 0}));
    add(world, cube_at((v3){0, 2.5, 0}));
    add(world, cube_at((v3){9, 0.5, 0}));
    int events[ORR_EVENT_TYPE_COUNT] = {0};
    run_counting(world, 90, events);
    cr_assert_eq(orr_world_counts(world).awake_bodies, 0);
    cr_assert(events[ORR_CONTACT_BEGIN] == 3 && events[ORR_CONTACT_END] == 0);
    return world;
}

Test(sleep, an_island_wakes_whole_and_alone_when_anything_disturbs_it) {
    orr_body_def lift = moving(cube_at((v3){0}), (v3){0, 0.01, 0}),
                 intruder = fixed(sphere_at(0.2, (v3){0.5, 1.5, 0}));
    lift.motion = ORR_KINEMATIC;
    const orr_command causes[] = {
        {ORR_DO_REMOVE, .body.id = TABLE},
        {ORR_DO_REMOVE, .body.id = BOTTOM},
        set_command(TABLE, cube_at((v3){0, 0.4, 0}), ORR_SET_POSITION),
        set_command(TABLE, lift, ORR_SET_MOTION | ORR_SET_VELOCITY),
        set_command(TABLE, (orr_body_def){0}, ORR_SET_MASK),
        set_command(BOTTOM, (orr_body_def){.gravity_scale = -1}, ORR_SET_GRAVITY_SCALE),
        {ORR_DO_IMPULSE, .body.id = BOTTOM, .impulse = {1, 0, 0}},
        {ORR_DO_SPAWN, .def = intruder},
        {ORR_DO_SPAWN, .def = sphere_at(0.2, (v3){0, 1.5, 0})},
        {ORR_DO_SPAWN, .def = moving(sphere_at(0.2, (v3){-2, 1.5, 0}), (v3){200, 0, 0})},
    };
    for (size_t i = 0; i < ORR_COUNT_OF(causes); i++) {
        orr_world *world = sleeping_stack();
        run_command(world, causes[i]);
        cr_expect(!state_of(world, TOP).asleep && state_of(world, BYSTANDER).asleep, "cause %zu", i);
        if (i == 3) run(world, 300);
        if (i == 3) expect_near(state_of(world, TOP).position[1], 2.55, 0.002);
        if (i == 0) run(world, 120);
        if (i == 0) expect_near(state_of(world, TOP).position[1], 1.5, 0.002);
        orr_world_destroy(world);
    }
}

Test(sleep, labels_and_triggers_wake_nothing_and_waking_fires_no_event) {
    orr_world *world = sleeping_stack();
    orr_body_def zone = fixed(cube_at((v3){0, 3, 0}));
    zone.trigger = true;
    run_command(world, (orr_command){ORR_DO_SPAWN, .def = zone});
    cr_expect_eq(count_events(world, ORR_TRIGGER_ENTER), 1);
    run_command(world, set_command(TOP, (orr_body_def){.kind = "prize"}, ORR_SET_KIND));
    cr_expect(state_of(world, TOP).asleep);
    run_command(world, (orr_command){ORR_DO_IMPULSE, .body.id = TOP, .impulse = {1, 0, 0}});
    size_t count;
    for (int tick = 0; tick < 90; tick++, run(world, 1)) {
        orr_world_events(world, &count);
        cr_assert_eq(count, 0);
    }
    cr_expect(state_of(world, TOP).asleep);
    orr_world_destroy(world);
}

Test(sleep, a_slow_drift_or_a_faint_gravity_is_not_frozen) {
    orr_world *world = new_world(0.001, true);
    orr_id id = add(world, moving(cube_at((v3){0}), (v3){0.001, 0, 0}));
    run(world, 600);
    expect_near(state_of(world, id).position[0], 0.01, 1e-6);
    expect_near(state_of(world, id).position[1], -0.05, 1e-4);
    orr_world_destroy(world);
}

Test(sleep, a_scene_may_turn_it_off) {
    orr_world *world = new_world(GRAVITY, false);
    add_ground(world);
    orr_id id = add(world, cube_at((v3){0, 0.5, 0}));
    run(world, 120);
    cr_expect_not(state_of(world, id).asleep);
    orr_world_destroy(world);
}

Test(sleep, a_ball_that_spins_on_the_spot_settles_unless_it_has_no_friction) {
    orr_world *world = new_world(GRAVITY, true);
    add_ground(world);
    orr_body_def top = sphere_at(0.5, (v3){0, 0.5, 0}),
                 roller = moving(sphere_at(0.5, (v3){0, 0.5, 4}), (v3){0.1, 0, 0});
    top.angular_velocity[1] = 10;
    roller.angular_velocity[2] = -0.2F;
    orr_id rough = add(world, top), rolling = add(world, roller);
    top.friction = 0, top.position[2] = 2;
    orr_id smooth = add(world, top);
    run(world, 300);
    cr_expect(state_of(world, rough).asleep);
    expect_near(state_of(world, smooth).angular_velocity[1], 10, 1e-4);
    expect_near(state_of(world, rolling).velocity[0], 0.1, 1e-4);
    orr_world_destroy(world);
}
