// Rigid bodies against closed forms and conservation laws.
#include "support.h"

Test(dynamics, a_body_falls_as_gravity_and_its_scale_say) {
    orr_world *world = new_world(GRAVITY, true);
    orr_body_def light = sphere_at(0.5, (v3){5, 0, 0});
    light.gravity_scale = -0.5F;
    orr_id ball = add(world, sphere_at(0.5, (v3){0})), balloon = add(world, light);
    run(world, 120);
    expect_near(state_of(world, ball).velocity[1], -2 * GRAVITY, 1e-3);
    expect_near(state_of(world, ball).position[1], -2 * GRAVITY, 1e-3);
    expect_near(state_of(world, balloon).velocity[1], GRAVITY, 1e-3);
    orr_world_destroy(world);
}

Test(dynamics, sliding_stops_where_friction_says_in_every_direction) {
    for (int step = 0; step < 8; step++) {
        orr_world *world = new_world(GRAVITY, true);
        add_ground(world);
        v3 heading = {cos(step * 0.4), 0, sin(step * 0.4)};
        orr_id box =
            add(world, moving(box_at((v3){0.5, 0.2, 0.3}, (v3){0, 0.2, 0}), v3_add((v3){0}, heading, 5)));
        run(world, 120);
        orr_body_state end = state_of(world, box);
        expect_near(v3_dot(V3(end.position), heading), 25 / (2 * 0.5 * GRAVITY), 0.04);
        expect_near(v3_cross(V3(end.position), heading).y, 0, 0.02);
        orr_world_destroy(world);
    }
}

Test(dynamics, a_box_holds_on_a_slope_until_the_friction_angle) {
    const double slopes[] = {0.45, 0.55};
    for (int i = 0; i < 2; i++) {
        double angle = atan(slopes[i]);
        orr_world *world = new_world(GRAVITY, false);
        orr_body_def ramp = fixed(cube_at((v3){0})),
                     box = box_at((v3){0.5, 0.25, 0.5}, (v3){-0.25 * sin(angle), 0.25 * cos(angle), 0});
        ramp.shape = (orr_shape){ORR_PLANE, .plane = {(float)-slopes[i], 1, 0, 0}};
        box.rotation[2] = (float)sin(angle / 2), box.rotation[3] = (float)cos(angle / 2);
        add(world, ramp);
        orr_id id = add(world, box);
        run(world, 120);
        expect_near(speed_of(world, id), fmax(0, 2 * GRAVITY * (sin(angle) - 0.5 * cos(angle))), 0.01);
        orr_world_destroy(world);
    }
}

Test(dynamics, a_sliding_ball_ends_up_rolling_at_five_sevenths) {
    orr_world *world = new_world(GRAVITY, true);
    add_ground(world);
    orr_id ball = add(world, moving(sphere_at(0.5, (v3){0, 0.5, 0}), (v3){7, 0, 0}));
    run(world, 300);
    expect_near(state_of(world, ball).velocity[0], 5, 0.01);
    expect_near(state_of(world, ball).angular_velocity[2], -10, 0.02);
    orr_world_destroy(world);
}

Test(dynamics, damping_force_torque_and_locks_follow_their_formulas) {
    orr_world *world = new_world(0, true);
    orr_body_def damped = moving(sphere_at(0.5, (v3){0}), (v3){4, 0, 0}), driven = cube_at((v3){0, 10, 0});
    damped.damping[0] = 0.5F, damped.damping[1] = 2, damped.angular_velocity[1] = 3;
    driven.mass = 6; // a unit cube of this mass has an inertia of 1
    PUT(driven.force, (v3){0, 0, 12});
    PUT(driven.torque, (v3){3, 3, 0});
    driven.lock_rotation[0] = true;
    orr_id a = add(world, damped), b = add(world, driven);
    run(world, 60);
    expect_near(state_of(world, a).velocity[0], 4 * exp(-0.5), 0.01);
    expect_near(state_of(world, a).angular_velocity[1], 3 * exp(-2), 0.02);
    expect_near(state_of(world, b).velocity[2], 2, 1e-4);
    expect_near(state_of(world, b).angular_velocity[1], 3, 1e-4);
    cr_expect_eq(state_of(world, b).angular_velocity[0], 0);
    orr_world_destroy(world);
}

// The mass and the inertia tensor of a compound, by counting the cells of a grid that fall inside it.
static double integrate(const orr_part *parts, int count, v3 *centre, double tensor[3][3]) {
    enum { CELLS = 100 };
    const double cell = 4.0 / CELLS, mass = 1000 * cell * cell * cell;
    double total = 0, first[3] = {0}, second[3][3] = {{0}};
    for (int n = 0; n < CELLS * CELLS * CELLS * count; n++) {
        const orr_part *part = &parts[n % count];
        int at = n / count, ix = at % CELLS, iy = at / CELLS % CELLS, iz = at / CELLS / CELLS;
        double p[3] = {(ix + 0.5) * cell - 2, (iy + 0.5) * cell - 2, (iz + 0.5) * cell - 2};
        const float *q = part->rotation, *half = part->shape.half_extents;
        v3 local = v3_rotate((float[]){-q[0], -q[1], -q[2], q[3]}, v3_add(V3(p), V3(part->position), -1));
        bool inside = fabs(local.x) < half[0] && fabs(local.y) < half[1] && fabs(local.z) < half[2];
        local.y = fmax(fabs(local.y) - part->shape.half_length, 0);
        if (part->shape.type == ORR_BOX ? !inside : v3_length(local) > part->shape.radius) continue;
        total += mass;
        for (int i = 0; i < 9; i++) second[i / 3][i % 3] += mass * p[i / 3] * p[i % 3];
        for (int i = 0; i < 3; i++) first[i] += mass * p[i];
    }
    *centre = v3_add((v3){0}, V3(first), 1 / total);
    for (int i = 0; i < 9; i++)
        tensor[i / 3][i % 3] = first[i / 3] * first[i % 3] / total - second[i / 3][i % 3];
    double trace = tensor[0][0] + tensor[1][1] + tensor[2][2];
    for (int i = 0; i < 3; i++) tensor[i][i] -= trace;
    return total;
}

Test(dynamics, an_off_centre_impulse_turns_a_compound_as_its_integrated_inertia_says) {
    dice rng = {1};
    orr_part parts[] = {part_at(box_at((v3){0.7, 0.3, 0.4}, (v3){-0.8, 0.3, 0}), NULL),
                        part_at(capsule_at(0.35, 0.6, (v3){0.6, -0.5, 0.4}), NULL),
                        part_at(sphere_at(0.5, (v3){0.3, 1, -0.9}), NULL)};
    random_rotation(&rng, parts[0].rotation);
    random_rotation(&rng, parts[1].rotation);
    v3 centre, impulse = {300, -200, 500}, at = {1, 0.5, -0.2};
    double tensor[3][3], mass = integrate(parts, 3, &centre, tensor);
    orr_world *world = new_world(0, true);
    orr_id id = add(world, compound_at(parts, 3, (v3){0}));
    run_command(world, (orr_command){ORR_DO_IMPULSE, .body.id = id, .impulse = {300, -200, 500},
                                     .off_centre = true, .at = {1, 0.5, -0.2}});
    orr_body_state state = state_of(world, id);
    expect_near(state.velocity[2] * mass, 500, 2.5);
    v3 wanted = v3_cross(v3_add(at, centre, -1), impulse), spin = V3(state.angular_velocity);
    v3 momentum = {v3_dot(V3(tensor[0]), spin), v3_dot(V3(tensor[1]), spin), v3_dot(V3(tensor[2]), spin)};
    expect_near(v3_length(v3_add(momentum, wanted, -1)), 0, 0.01 * v3_length(wanted));
    orr_world_destroy(world);
}

typedef struct totals {
    v3 momentum, angular_momentum;
    double energy;
} totals;

// For cubes and spheres of half size 0.5, whose inertia is the same about every axis.
static totals add_up(const orr_world *world, const double *masses) {
    totals sum = {0};
    orr_body_state body;
    for (size_t at = 0; orr_world_next(world, &at, &body);) {
        double mass = masses[body.id], inertia = mass * (body.id % 2 ? 1.0 / 6 : 0.1);
        v3 velocity = V3(body.velocity), spin = V3(body.angular_velocity);
        sum.momentum = v3_add(sum.momentum, velocity, mass);
        sum.angular_momentum =
            v3_add(v3_add(sum.angular_momentum, v3_cross(V3(body.position), velocity), mass), spin, inertia);
        sum.energy += (mass * v3_dot(velocity, velocity) + inertia * v3_dot(spin, spin)) / 2;
    }
    return sum;
}

Test(dynamics, colliding_bodies_keep_their_momentum_and_gain_no_energy) {
    for (uint64_t seed = 1; seed <= 30; seed++) {
        dice rng = {seed};
        orr_world *world = new_world(0, false);
        double masses[28], scale = 0;
        for (int i = 1; i <= 27; i++) {
            int layer = (i - 1) / 9, row = (i - 1) / 3 % 3;
            v3 at = {2.0 * ((i - 1) % 3 - 1), 2.0 * (row - 1), 2.0 * (layer - 1)};
            orr_body_def def =
                moving(i % 2 ? cube_at(at) : sphere_at(0.5, at), v3_add(random_v3(&rng, 2), at, -1.5));
            random_rotation(&rng, def.rotation);
            masses[i] = def.mass = (float)uniform(&rng, 1, 5);
            def.restitution = (float)(seed % 3) / 2;
            def.friction = seed % 2 ? 0.5F : 0;
            scale += masses[i] * v3_length(V3(def.velocity));
            add(world, def);
        }
        totals before = add_up(world, masses);
        int events[ORR_EVENT_TYPE_COUNT] = {0};
        run_counting(world, 90, events);
        totals after = add_up(world, masses);
        cr_expect_gt(events[ORR_CONTACT_BEGIN], 20);
        expect_near(v3_length(v3_add(after.momentum, before.momentum, -1)), 0, 1e-5 * scale);
        expect_near(v3_length(v3_add(after.angular_momentum, before.angular_momentum, -1)), 0, 0.03 * scale);
        cr_expect_leq(after.energy, before.energy * 1.01, "seed %d: %g from %g", (int)seed, after.energy,
                      before.energy);
        if (seed % 6 == 2)
            cr_expect_geq(after.energy, before.energy * 0.85, "seed %d: %g from %g", (int)seed, after.energy,
                          before.energy);
        orr_world_destroy(world);
    }
}

Test(dynamics, a_perfectly_bouncy_body_never_rises_above_its_drop) {
    for (uint64_t seed = 0; seed < 60; seed++) {
        dice rng = {seed};
        orr_world *world = new_world(GRAVITY, true);
        if (seed % 4 == 3)
            add_terrain(world, 100, 2, NULL);
        else
            add_ground(world);
        double drop = uniform(&rng, 1.5, 12), highest = 0;
        orr_body_def def =
            seed % 10 == 9 ? capsule_at(0.3, 0.5, (v3){0, drop, 0}) : cube_at((v3){0, drop, 0});
        def.restitution = 1;
        if (seed >= 12) random_rotation(&rng, def.rotation);
        orr_id id = add(world, def);
        for (int tick = 0; tick < 900; tick++) {
            run(world, 1);
            if (tick > 100) highest = fmax(highest, state_of(world, id).position[1]);
        }
        cr_expect_leq(highest, drop * 1.01, "seed %d rose to %g from %g", (int)seed, highest, drop);
        // On a mesh it lands on several triangles in turn, and some of the height becomes spin.
        if (seed < 12 && seed % 4 != 3)
            cr_expect_geq(highest, drop * 0.95, "seed %d rose to only %g from %g", (int)seed, highest, drop);
        orr_world_destroy(world);
    }
}

Test(dynamics, a_heavy_cube_rests_on_a_light_one) {
    const v3 offsets[] = {{0, 1.5, 0}, {0.2, 1.5, -0.1}, {0, 1.55, 0}};
    for (size_t i = 0; i < 2 * ORR_COUNT_OF(offsets); i++) {
        orr_world *world = new_world(GRAVITY, i % 2);
        add_ground(world);
        orr_body_def heavy = cube_at(offsets[i / 2]);
        heavy.density *= 100;
        add(world, cube_at((v3){0, 0.5, 0}));
        orr_id top = add(world, heavy);
        double lowest = 2;
        for (int tick = 0; tick < 600; tick++) {
            run(world, 1);
            if (tick >= (i < 4 ? 0 : 120)) lowest = fmin(lowest, state_of(world, top).position[1]);
        }
        expect_near(lowest, 1.5, 0.02);
        expect_near(state_of(world, top).position[0], offsets[i / 2].x, 0.02);
        expect_near(speed_of(world, top), 0, 0.005);
        orr_world_destroy(world);
    }
}

Test(dynamics, a_tower_of_twenty_stands_and_comes_to_rest) {
    dice rng = {3};
    orr_world *world = new_world(GRAVITY, true);
    add_ground(world);
    orr_id top = 0;
    for (int i = 0; i < 20; i++) top = add(world, cube_at((v3){uniform(&rng, -0.02, 0.02), 0.5 + i, 0}));
    run(world, 900);
    cr_expect(state_of(world, top).asleep);
    expect_near(state_of(world, top).position[1], 19.5, 0.05);
    expect_near(hypot(state_of(world, top).position[0], state_of(world, top).position[2]), 0, 0.15);
    orr_world_destroy(world);
}

Test(dynamics, every_shape_comes_to_rest_on_every_ground) {
    for (uint64_t seed = 0; seed < 45; seed++) {
        dice rng = {seed};
        orr_world *world = new_world(GRAVITY, true);
        orr_body_def plane = fixed(cube_at((v3){0})), def = cube_at((v3){0.3, 2, 0.1});
        plane.shape = (orr_shape){ORR_PLANE, .plane = {0, 2, 0, 0}};
        seed % 3 == 0   ? add_ground(world)
        : seed % 3 == 1 ? add(world, plane)
                        : add_terrain(world, 60, 0.7, NULL);
        def.shape = random_shape(&rng, 0.2, 0.6);
        def.damping[1] = 1;
        random_rotation(&rng, def.rotation);
        orr_id id = add(world, def);
        run(world, 1200);
        orr_body_state end = state_of(world, id);
        double height = def.shape.radius, *y = &end.position[1];
        for (int axis = 0; def.shape.type == ORR_BOX && axis < 3; axis++)
            if (fabs(def.shape.half_extents[axis] - *y) < fabs(height - *y))
                height = def.shape.half_extents[axis];
        cr_expect(end.asleep && fabs(*y - height) < 0.002, "seed %d: at %g, wanted %g; speed %g", (int)seed,
                  *y, height, speed_of(world, id));
        orr_world_destroy(world);
    }
}

Test(dynamics, two_shapes_at_one_point_part_gently) {
    const orr_body_def shapes[] = {sphere_at(0.5, (v3){0}), capsule_at(0.3, 0.5, (v3){0}), cube_at((v3){0})};
    for (int pair = 0; pair < 9; pair++) {
        orr_world *world = new_world(0, true);
        orr_id a = add(world, shapes[pair / 3]), b = add(world, shapes[pair % 3]);
        size_t count;
        const orr_penetration *overlaps = orr_world_penetrations(world, &count);
        cr_assert_eq(count, 1);
        expect_near(v3_length(V3(overlaps->normal)), 1, 1e-6);
        double fastest = 0;
        for (int tick = 0; tick < 120; tick++) {
            run(world, 1);
            fastest = fmax(fastest, fmax(speed_of(world, a), speed_of(world, b)));
        }
        overlaps = orr_world_penetrations(world, &count);
        cr_expect(count == 0 || overlaps->depth < 0.002, "pair %d still overlaps", pair);
        cr_expect_lt(fastest, 1, "pair %d flew apart at %g", pair, fastest);
        orr_world_destroy(world);
    }
}

Test(dynamics, far_from_the_origin_is_like_near_it) {
    for (int ground = 0; ground < 3; ground++) {
        v3 ends[2][6];
        for (int far = 0; far < 2; far++) {
            v3 origin = {50000.0 * far, 0, -30000.0 * far};
            orr_world *world = new_world(GRAVITY, true);
            orr_body_def floor = fixed(ground ? box_at((v3){1e5, 1, 1e5}, (v3){0, -1, 0})
                                              : box_at((v3){9, 1, 9}, v3_add(origin, (v3){0, -1, 0}, 1)));
            if (ground == 2) floor.shape = (orr_shape){ORR_PLANE, .plane = {0, 1, 0, -1}};
            add(world, floor);
            for (int i = 0; i < 5; i++)
                add(world, cube_at(v3_add(origin, (v3){0.03 * i, 0.51 + 1.01 * i, 0.01 * i}, 1)));
            orr_body_def drifter = moving(sphere_at(0.5, v3_add(origin, (v3){5, 5, 0}, 1)), (v3){0.1, 0, 0});
            drifter.gravity_scale = 0;
            add(world, drifter);
            run(world, 600);
            for (int i = 0; i < 6; i++)
                ends[far][i] = v3_add(V3(state_of(world, 2 + i).position), origin, -1);
            orr_world_destroy(world);
        }
        for (int i = 0; i < 6; i++) expect_near(v3_length(v3_add(ends[0][i], ends[1][i], -1)), 0, 1e-4);
        expect_near(ends[1][4].y, 4.5, 0.01);
        expect_near(ends[1][5].x, 6, 1e-6);
    }
}

Test(dynamics, a_platform_with_more_loads_than_colours_carries_them_all) {
    orr_world *world = new_world(GRAVITY, false);
    add_ground(world);
    add(world, box_at((v3){8, 0.5, 8}, (v3){0, 0.5, 0}));
    for (int x = 0; x < 10; x++)
        for (int z = 0; z < 10; z++) add(world, cube_at((v3){1.5 * x - 6.75, 1.5, 1.5 * z - 6.75}));
    run(world, 120);
    for (orr_id id = 3; id < 103; id++) expect_near(state_of(world, id).position[1], 1.5, 0.003);
    orr_world_destroy(world);
}

Test(dynamics, layers_and_masks_must_both_agree) {
    orr_world *world = new_world(GRAVITY, true);
    orr_body_def floor = fixed(box_at((v3){9, 1, 9}, (v3){0, -1, 0}));
    floor.layer = 2, floor.mask = 1;
    add(world, floor);
    const uint32_t layers[] = {1, 4, 1}, masks[] = {2, 2, 5};
    for (int i = 0; i < 3; i++) {
        orr_body_def ball = sphere_at(0.5, (v3){2.0 * i, 0.5, 0});
        ball.layer = layers[i], ball.mask = masks[i];
        add(world, ball);
    }
    run(world, 60);
    for (orr_id i = 0; i < 3; i++) cr_expect_eq(state_of(world, 2 + i).position[1] > 0, i == 0);
    run_command(world, set_command(2, (orr_body_def){.mask = 0}, ORR_SET_MASK));
    cr_expect_eq(count_events(world, ORR_CONTACT_END), 1);
    run(world, 60);
    cr_expect_lt(state_of(world, 2).position[1], -1);
    orr_world_destroy(world);
}
