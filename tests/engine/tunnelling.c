// Nothing passes through anything, however fast; and nothing that should miss is stopped.
#include "support.h"

static orr_body_def projectile(dice *rng, orr_part parts[2]) {
    orr_body_def def = cube_at(random_v3(rng, 1));
    def.shape = random_shape(rng, 0.03, 0.4);
    if (roll(rng, 2)) {
        for (int i = 0; i < 2; i++) {
            parts[i] = part_at(cube_at(random_v3(rng, 0.5)), NULL);
            parts[i].shape = random_shape(rng, 0.05, 0.3);
        }
        def.shape = (orr_shape){ORR_COMPOUND, .parts = parts, .part_count = 2};
    }
    random_rotation(rng, def.rotation);
    PUT(def.angular_velocity, random_v3(rng, roll(rng, 2) * 30.0));
    def.restitution = (float)roll(rng, 3) / 2;
    return def;
}

// A wall 0.1 thick, or a mesh with no thickness, across the X axis at x = 20.
static orr_id add_wall(orr_world *world, int kind) {
    orr_body_def wall = box_at((v3){0.05, 2000, 2000}, (v3){20, 0, 0});
    if (kind == 3) {
        const float corners[] = {20, -2e3F, -2e3F, 20, 2e3F, -2e3F, 20, 2e3F, 2e3F, 20, -2e3F, 2e3F};
        orr_world_add_mesh(world, "wall",
                           &(orr_mesh_def){corners, 4, (const uint32_t[]){0, 1, 2, 0, 2, 3}, 2}, NULL);
        wall = cube_at((v3){0});
        wall.shape = (orr_shape){ORR_MESH, .mesh = "wall"};
    }
    wall.motion = kind == 1 ? ORR_KINEMATIC : kind == 2 ? ORR_DYNAMIC : ORR_STATIC;
    if (kind == 1 || kind == 2) wall.velocity[0] = -100;
    return add(world, wall);
}

Test(tunnelling, no_shape_passes_a_thin_wall_that_stands_or_moves) {
    for (uint64_t seed = 0; seed < 1200; seed++) {
        dice rng = {seed};
        orr_part parts[2];
        orr_world *world = new_world(0, true);
        orr_id wall = add_wall(world, (int)(seed % 4));
        orr_body_def def = projectile(&rng, parts);
        v3 sideways = random_v3(&rng, 100);
        orr_id id = add(world, moving(def, (v3){uniform(&rng, 150, 900), sideways.y, sideways.z}));
        run(world, 40);
        double wall_x = seed % 4 == 3 ? 20 : state_of(world, wall).position[0];
        orr_body_state end = state_of(world, id);
        for (uint32_t i = 0; i < ORR_MAX(def.shape.part_count, 1U); i++) {
            double x =
                end.position[0] + (def.shape.parts ? v3_rotate(end.rotation, V3(parts[i].position)).x : 0);
            if (x > wall_x) cr_expect_fail("seed %d: part %u is %g past the wall", (int)seed, i, x - wall_x);
        }
        orr_world_destroy(world);
    }
}

Test(tunnelling, a_two_box_compound_at_500_never_passes) {
    const orr_part parts[] = {part_at(box_at((v3){0.25, 0.25, 0.25}, (v3){0, 0.5, 0}), NULL),
                              part_at(box_at((v3){0.25, 0.25, 0.25}, (v3){0.3, -0.5, 0}), NULL)};
    for (int start = 0; start < 50; start++) {
        orr_world *world = new_world(0, true);
        add_wall(world, 0);
        orr_id id = add(world, moving(compound_at(parts, 2, (v3){start * 0.173, 0, 0}), (v3){500, 0, 0}));
        double farthest = 0;
        for (int tick = 0; tick < 60; tick++) {
            run(world, 1);
            farthest = fmax(farthest, state_of(world, id).position[0]);
        }
        cr_expect(farthest < 20 && farthest > 19, "from %d it got to %g", start, farthest);
        orr_world_destroy(world);
    }
}

Test(tunnelling, a_fast_hit_still_bounces) {
    for (int shape = 0; shape < 2; shape++) {
        orr_world *world = new_world(0, true);
        add_wall(world, 0);
        orr_body_def def = moving(shape ? cube_at((v3){0}) : sphere_at(0.05, (v3){0}), (v3){500, 0, 0});
        def.restitution = 0.5F;
        orr_id id = add(world, def);
        run(world, 10);
        expect_near(state_of(world, id).velocity[0], -250, 2.5);
        orr_world_destroy(world);
    }
}

Test(tunnelling, two_bullets_meet_head_on) {
    orr_world *world = new_world(0, true);
    orr_body_def def = sphere_at(0.02, (v3){0});
    def.restitution = 1;
    orr_id a = add(world, moving(def, (v3){700, 0, 0}));
    def.position[0] = 33;
    orr_id b = add(world, moving(def, (v3){-300, 0, 0}));
    run(world, 5);
    expect_near(state_of(world, a).velocity[0], -300, 0.1);
    expect_near(state_of(world, b).velocity[0], 700, 0.1);
    orr_world_destroy(world);
}

Test(tunnelling, a_sleeper_that_is_shot_at_a_wall_stays_on_its_side) {
    for (uint64_t seed = 0; seed < 100; seed++) {
        dice rng = {seed};
        orr_world *world = new_world(0, true);
        add_wall(world, seed % 2 ? 0 : 3);
        orr_body_def target = cube_at((v3){uniform(&rng, 17, 19.5), 0, 0}),
                     shot = moving(sphere_at(0.3, (v3){uniform(&rng, 0, 8), 0, 0}), (v3){500, 0, 0});
        target.shape = random_shape(&rng, 0.1, 0.3);
        shot.density = 10000;
        orr_id id = add(world, target);
        run(world, 60);
        cr_assert(state_of(world, id).asleep);
        orr_id bullet = run_command(world, (orr_command){ORR_DO_SPAWN, .def = shot});
        run(world, 30);
        cr_expect(state_of(world, id).position[0] < 20 && state_of(world, bullet).position[0] < 20, "seed %d",
                  (int)seed);
        orr_world_destroy(world);
    }
}

Test(tunnelling, a_near_miss_is_not_deflected) {
    const double speeds[] = {2, 10, 50, 400};
    for (int i = 0; i < 16; i++) {
        orr_world *world = new_world(0, true);
        add(world, fixed(i & 4 ? cube_at((v3){5, 1.005, 0}) : sphere_at(0.5, (v3){5, 1.005, 0})));
        orr_id id =
            add(world, moving(i & 8 ? cube_at((v3){0}) : sphere_at(0.5, (v3){0}), (v3){speeds[i % 4], 0, 0}));
        run(world, 240);
        expect_near(state_of(world, id).velocity[0], speeds[i % 4], 1e-4);
        expect_near(state_of(world, id).velocity[1], 0, 1e-4);
        orr_world_destroy(world);
    }
}
