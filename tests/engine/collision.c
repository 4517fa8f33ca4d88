// The broad and narrow phases against brute force.
#include "oracle.h"

#include "match/world.h"
#include "physics/workspace.h"

Test(collision, unit_cubes_a_centimetre_deep_have_that_depth_along_x) {
    orr_world *world = new_world(0, true);
    add(world, cube_at((v3){0}));
    add(world, cube_at((v3){0.99, 0, 0}));
    size_t count;
    const orr_penetration *found = orr_world_penetrations(world, &count);
    cr_assert_eq(count, 1);
    expect_near(found->depth, 0.01, 1e-6);
    cr_expect(found->normal[0] == 1 && found->normal[1] == 0 && found->normal[2] == 0);
    orr_world_destroy(world);
}

// Every third is a mesh of one triangle. Some are lined up exactly, since that is where axes degenerate.
static hull add_random(orr_world *world, dice *rng, bool triangle, bool aligned) {
    orr_body_def def = cube_at(random_v3(rng, 0.8));
    def.shape = random_shape(rng, 0.1, 0.9);
    if (!aligned) random_rotation(rng, def.rotation);
    hull made = hull_of(&def.shape, V3(def.position), def.rotation);
    if (triangle) {
        float corners[9];
        made = (hull){.count = 3};
        def.scale = 0.5F;
        for (size_t i = 0; i < 3; i++) {
            PUT(&corners[3 * i], random_v3(rng, 3));
            made.corners[i] =
                v3_add(V3(def.position), v3_rotate(def.rotation, V3(&corners[3 * i])), def.scale);
        }
        orr_world_add_mesh(world, "one", &(orr_mesh_def){corners, 3, (const uint32_t[]){0, 1, 2}, 1}, NULL);
        def.shape = (orr_shape){ORR_MESH, .mesh = "one"};
        def.motion = ORR_STATIC;
    }
    add(world, def);
    return made;
}

Test(collision, every_kind_of_pair_has_the_exact_depth_along_its_normal) {
    int overlapping = 0;
    for (uint64_t seed = 0; seed < 6000; seed++) {
        dice rng = {seed};
        orr_world *world = new_world(0, true);
        hull a = add_random(world, &rng, seed % 3 == 0, seed % 5 == 0),
             b = add_random(world, &rng, false, seed % 5 == 0);
        size_t count;
        const orr_penetration *found = orr_world_penetrations(world, &count);
        double gap = exact_gap(&a, &b);
        if (fabs(gap) > 1e-4 && count != (gap < 0))
            cr_expect_fail("seed %d: gap %g, %zu found", (int)seed, gap, count);
        if (count &&
            (fabs(found->depth + gap) > 1e-3 || fabs(overlap_along(&a, &b, V3(found->normal)) + gap) > 2e-3))
            cr_expect_fail("seed %d: depth %g, %g along its normal, least %g", (int)seed, found->depth,
                           overlap_along(&a, &b, V3(found->normal)), -gap);
        overlapping += (int)count;
        orr_world_destroy(world);
    }
    cr_expect(overlapping > 2000 && overlapping < 5000);
}

static bool bounds_overlap(const orr_bounds *a, const orr_bounds *b) {
    for (int axis = 0; axis < 3; axis++)
        if (a->low.raw[axis] > b->high.raw[axis] || b->low.raw[axis] > a->high.raw[axis]) return false;
    return true;
}

static uint64_t pair_checksum(uint32_t a, uint32_t b) {
    dice hash = {(uint64_t)ORR_MIN(a, b) << 32 | ORR_MAX(a, b)};
    return 1 + ((uint64_t)roll(&hash, UINT32_MAX) << 24);
}

static uint64_t pairs_by_brute_force(const orr_physics *physics) {
    uint64_t sum = 0;
    const orr_body *bodies = physics->bodies.body;
    for (uint32_t i = 1; i < physics->bodies.slots.end; i++) {
        for (uint32_t j = 1; j < i && bodies[i].id; j++) {
            uint32_t a = physics->bodies.first_shape[i], b = physics->bodies.first_shape[j];
            bool matters = (bodies[i].awake_at || bodies[j].awake_at) &&
                           (bodies[i].motion != ORR_STATIC || bodies[j].motion != ORR_STATIC);
            if (b && matters && bounds_overlap(&physics->shapes.bounds[a], &physics->shapes.bounds[b]))
                sum += pair_checksum(a, b);
        }
    }
    return sum;
}

static orr_body_def any_size(dice *rng, double reach) {
    double size = pow(10, uniform(rng, -2, roll(rng, 20) ? 0 : 1.3));
    orr_body_def def = cube_at(v3_add(random_v3(rng, reach), (v3){50000, 0, 0}, roll(rng, 2)));
    def.shape = random_shape(rng, size / 2, size);
    def.motion = roll(rng, 4) ? ORR_DYNAMIC : ORR_STATIC;
    def.damping[0] = def.damping[1] = 5;
    return moving(def, random_v3(rng, roll(rng, 3) ? 0 : 20));
}

static uint64_t pairs_found(orr_physics *physics) {
    orr_find_pairs(physics);
    uint64_t sum = 0;
    for (int kind = 0; kind < ORR_PAIR_KIND_COUNT; kind++) {
        const orr_pairs *pairs = &physics->work->pairs[kind];
        for (uint32_t i = 0; i < pairs->count; i++)
            sum += pair_checksum(pairs->items[i].shape[0], pairs->items[i].shape[1]);
    }
    return sum;
}

// Gives on how many ticks the next moving tree was being sorted.
static int churn_and_compare(orr_simd simd, uint32_t bodies, double reach, int every) {
    dice rng = {simd};
    orr_world *world = new_world(0, true);
    orr_host host = scrambling_host(simd);
    int sorting = 0;
    for (uint32_t i = 0; i < bodies; i++) add(world, any_size(&rng, reach));
    for (int tick = 0; tick < 150 && orr_world_set_host(world, &host, NULL); tick++) {
        for (uint32_t i = 0; i < 1 + bodies / 100; i++) {
            orr_command commands[] = {{ORR_DO_SPAWN, .def = any_size(&rng, reach)}, {ORR_DO_REMOVE}, {0}};
            commands[1].body.id = 1 + roll(&rng, bodies);
            commands[2] = set_command(commands[1].body.id / 2 + 1, any_size(&rng, reach),
                                      ORR_SET_POSITION | ORR_SET_VELOCITY);
            orr_apply_commands(world, commands, 3, NULL);
        }
        sorting += world->physics.work->next_moving.entries.count > 0;
        uint64_t sum = tick % every ? 1 : pairs_found(&world->physics);
        cr_assert(sum && (tick % every || sum == pairs_by_brute_force(&world->physics)), "%s, tick %d",
                  orr_simd_name(simd), tick);
        run(world, 1);
    }
    orr_world_destroy(world);
    return sorting;
}

Test(collision, the_broad_phase_finds_every_pair_once_through_spawns_sleep_and_teleports) {
    for (orr_simd simd = ORR_SIMD_SCALAR; simd < ORR_SIMD_COUNT; simd++) churn_and_compare(simd, 400, 9, 1);
}

Test(collision, a_tree_that_is_sorted_over_several_ticks_misses_nothing) {
    cr_expect_gt(churn_and_compare(ORR_SIMD_BEST, 6000, 40, 30), 5);
}

Test(collision, a_pile_up_costs_few_contacts_stays_on_the_ground_and_comes_apart) {
    enum { COUNT = 400 };
    uint64_t hashes[2];
    for (int way = 0; way < 2; way++) {
        orr_world *world = new_world(GRAVITY, true);
        orr_host host = way ? scrambling_host(ORR_SIMD_BEST) : (orr_host){0};
        orr_world_set_host(world, &host, NULL);
        add_ground(world);
        for (int i = 0; i < COUNT; i++)
            add(world, i % 2 ? cube_at((v3){0.2, 1.2, 0.2}) : sphere_at(0.5, (v3){0.2, 1.2, 0.2}));
        run(world, 1);
        cr_expect_eq(orr_world_counts(world).contacts, COUNT - 1);
        cr_expect_eq(orr_world_counts(world).dropped_overlaps, COUNT * (COUNT - 1) / 2 - (COUNT - 1));
        run(world, 400);
        for (orr_id id = 2; id < COUNT + 2; id++) cr_assert_gt(state_of(world, id).position[1], 0.3);
        cr_expect_eq(orr_world_counts(world).dropped_overlaps, 0);
        hashes[way] = orr_world_hash(world);
        orr_world_destroy(world);
    }
    cr_expect_eq(hashes[0], hashes[1]);
}

Test(collision, a_broken_mesh_is_refused_by_its_cause) {
    float corners[] = {0, 0, 0, 1, 0, 0, 0, 0, 1, NAN, 0, 0};
    const struct {
        orr_mesh_def def;
        const char *cause;
    } cases[] = {{{corners, 3, (const uint32_t[]){0, 1, 3}, 1}, "vertex 3"},
                 {{corners, 4, (const uint32_t[]){0, 1, 2}, 1}, "vertex 3"},
                 {{corners, 3, (const uint32_t[]){0, 1, 1}, 1}, "area"},
                 {{corners, 3, NULL, 0}, "no triangles"}};
    orr_world *world = orr_world_create();
    for (size_t i = 0; i < ORR_COUNT_OF(cases); i++) {
        orr_error error;
        cr_assert_not(orr_world_add_mesh(world, "level", &cases[i].def, &error));
        cr_expect(strstr(error.message, cases[i].cause), "%s", error.message);
    }
    orr_world_destroy(world);
}
