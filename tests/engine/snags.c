// Bodies cross the seams of a surface as if it were one piece, and still meet real edges.
#include "support.h"

typedef enum surface { TWO_BOXES, TILES, COMPOUND, MESH, FINE_MESH, SURFACES } surface;

static void add_surface(orr_world *world, surface kind) {
    if (kind >= MESH) {
        add_terrain(world, kind == MESH ? 40 : 160, kind == MESH ? 1 : 0.25, NULL);
        return;
    }
    orr_part parts[20];
    int count = kind == TWO_BOXES ? 2 : 20;
    double width = 20.0 / count;
    for (int i = 0; i < count; i++) {
        orr_body_def piece = fixed(box_at((v3){width / 2, 0.5, 20}, (v3){(i + 0.5) * width - 10, -0.5, 0}));
        parts[i] = part_at(piece, NULL);
        if (kind != COMPOUND) add(world, piece);
    }
    if (kind == COMPOUND) add(world, fixed(compound_at(parts, 20, (v3){0})));
}

static orr_body_def slider(int shape, v3 at) {
    orr_body_def defs[] = {sphere_at(0.1, at), box_at((v3){0.3, 0.1, 0.2}, at),
                           box_at((v3){0.9, 0.1, 0.7}, at), capsule_at(0.1, 0.4, at),
                           capsule_at(0.1, 0.4, at)};
    defs[2].rotation[1] = 0.3F;
    defs[3].rotation[2] = 1; // lying along the way
    defs[4].rotation[0] = 1; // lying across it
    return defs[shape];
}

Test(snags, a_frictionless_body_crosses_every_seam_level_and_unslowed) {
    for (int n = 0; n < SURFACES * 5 * 4; n++) {
        int shape = n / SURFACES % 5, run_number = n / SURFACES / 5;
        orr_world *world = new_world(GRAVITY, true);
        add_surface(world, n % SURFACES);
        v3 velocity = {run_number == 3 ? 40 : 5, 0, run_number % 2 * 1.7};
        orr_body_def def =
            moving(slider(shape, (v3){-4 + 0.0371 * run_number, 0.1, 0.013 * run_number}), velocity);
        def.friction = 0;
        orr_id id = add(world, def);
        double worst = 0;
        for (int tick = 0; tick < (run_number == 3 ? 15 : 100); tick++) {
            run(world, 1);
            orr_body_state now = state_of(world, id);
            worst = fmax(worst, v3_length(v3_add(V3(now.velocity), velocity, -1)));
        }
        cr_expect_lt(worst, 0.01, "surface %d, shape %d, run %d: off by %g m/s", n % SURFACES, shape,
                     run_number, worst);
        orr_world_destroy(world);
    }
}

Test(snags, friction_is_the_same_as_on_one_surface) {
    for (surface kind = 0; kind < SURFACES; kind++) {
        orr_world *world = new_world(GRAVITY, true);
        add_surface(world, kind);
        orr_id ball = add(world, moving(slider(0, (v3){-4, 0.1, 3}), (v3){7, 0, 0}));
        orr_id box = add(world, moving(slider(1, (v3){-4, 0.1, 0}), (v3){8, 0, 0}));
        run(world, 120);
        expect_near(state_of(world, ball).velocity[0], 5, 0.02);
        expect_near(state_of(world, box).position[0], -4 + 64 / (2 * 0.5 * GRAVITY), 0.1);
        orr_world_destroy(world);
    }
}

Test(snags, rolling_over_a_mesh_is_one_contact_from_begin_to_end) {
    orr_world *world = new_world(GRAVITY, true);
    add_surface(world, MESH);
    add(world, moving(sphere_at(0.3, (v3){10, 0.3, 0.2}), (v3){7, 0, 1}));
    int events[ORR_EVENT_TYPE_COUNT] = {0};
    run_counting(world, 100, events);
    cr_expect(events[ORR_CONTACT_BEGIN] == 1 && events[ORR_CONTACT_END] == 0);
    run_counting(world, 100, events); // off the edge
    cr_expect(events[ORR_CONTACT_BEGIN] == 1 && events[ORR_CONTACT_END] == 1);
    orr_world_destroy(world);
}

Test(snags, a_real_step_still_stops_a_box) {
    orr_world *world = new_world(GRAVITY, true);
    add_ground(world);
    add(world, fixed(box_at((v3){1, 0.01, 5}, (v3){3, 0.01, 0})));
    orr_body_def def = moving(slider(2, (v3){0, 0.1, 0}), (v3){1, 0, 0});
    def.friction = 0, def.rotation[1] = 0;
    orr_id id = add(world, def);
    run(world, 200);
    expect_near(state_of(world, id).position[0], 1.1, 0.05);
    orr_world_destroy(world);
}

static double bowl(double x, double z) {
    return 0.02 * (x * x + z * z);
}

Test(snags, nothing_sinks_into_a_curved_mesh) {
    dice rng = {5};
    orr_world *world = new_world(GRAVITY, true);
    add_terrain(world, 40, 0.8, bowl);
    for (int i = 0; i < 40; i++) {
        orr_body_def def = cube_at((v3){9 * cos(i * PI / 20), 3, 9 * sin(i * PI / 20)});
        def.shape = random_shape(&rng, 0.15, 0.35);
        def.friction = 0.02F;
        random_rotation(&rng, def.rotation);
        add(world, def);
    }
    double deepest = 0;
    for (int tick = 0; tick < 400; tick++) {
        run(world, 1);
        size_t count;
        const orr_penetration *overlaps = orr_world_penetrations(world, &count);
        for (size_t i = 0; i < count; i++)
            deepest = fmax(deepest, overlaps[i].a == 1 ? overlaps[i].depth : 0);
    }
    expect_near(deepest, 0, 0.04);
    orr_world_destroy(world);
}
