// Casts and overlaps against brute force and closed forms.
#include "oracle.h"

enum { BODIES = 60, CELLS = 4, PROBES = 120 };

static double hills(double x, double z) {
    return sin(x) * cos(z) - 4;
}

// The hulls of a world of BODIES bodies and a terrain, which is body BODIES + 1.
static int hulls_of(const orr_world *world, const orr_shape *shapes, hull *hulls) {
    int count = 0;
    for (; count < BODIES; count++) {
        orr_body_state state = state_of(world, (orr_id)count + 1);
        hulls[count] = hull_of(&shapes[count], V3(state.position), state.rotation);
    }
    for (int n = 0; n < 2 * CELLS * CELLS; n++, count++) {
        int column = n / 2 % CELLS, row = n / 2 / CELLS;
        const int offsets[3][2] = {{n % 2, n % 2}, {0, 1}, {1, 0}};
        hulls[count] = (hull){.count = 3};
        for (int i = 0; i < 3; i++) {
            double x = 3.0 * (column + offsets[i][0]) - 6, z = 3.0 * (row + offsets[i][1]) - 6;
            hulls[count].corners[i] = (v3){x, hills(x, z), z};
        }
    }
    return count;
}

static orr_probe random_probe(dice *rng) {
    orr_probe probe = {.type = roll(rng, 3)};
    PUT(probe.half_extents, v3_add((v3){0.4, 0.4, 0.4}, random_v3(rng, 0.3), 1));
    probe.radius = probe.half_extents[0];
    random_rotation(rng, probe.rotation);
    PUT(probe.origin, random_v3(rng, 6));
    PUT(probe.travel, random_v3(rng, 12));
    return probe;
}

static double gap_at(const orr_probe *probe, double fraction, const hull *other) {
    orr_shape shape = {probe->type == ORR_PROBE_BOX ? ORR_BOX : ORR_SPHERE,
                       .radius = probe->type ? probe->radius : 0};
    memcpy(shape.half_extents, probe->half_extents, sizeof shape.half_extents);
    hull own = hull_of(&shape, v3_add(V3(probe->origin), V3(probe->travel), fraction), probe->rotation);
    return exact_gap(other, &own);
}

// Marches by the exact distance, which can never step over anything.
static double first_touch(const orr_probe *probe, const hull *other, double limit) {
    double fraction = 0, gap;
    while (fraction < limit && (gap = gap_at(probe, fraction, other)) > 1e-5)
        fraction += gap / v3_length(V3(probe->travel));
    return fmin(fraction, limit);
}

static void check_cast(const orr_probe *probe, const orr_hit *hit, const hull *hulls, int count) {
    double first = 1;
    int which = -1;
    for (int i = 0; i < count; i++) {
        double fraction = first_touch(probe, &hulls[i], first);
        if (fraction < first) first = fraction, which = i;
    }
    expect_near(hit->fraction, first, 2e-4);
    cr_expect_eq(hit->body, (orr_id)ORR_MIN(which, BODIES) + 1);
    if (which < 0 || first == 0) return;
    expect_near(exact_gap(&hulls[which], &(hull){{V3(hit->point)}, 1, 0}), 0, 0.003);
    expect_near(v3_length(V3(hit->normal)), 1, 1e-5);
    cr_expect_lt(v3_dot(V3(hit->normal), V3(probe->travel)), 0);
}

Test(queries, casts_and_overlaps_agree_with_brute_force) {
    dice rng = {7};
    orr_world *world = new_world(0, true);
    orr_shape shapes[BODIES];
    for (int i = 0; i < BODIES; i++) {
        orr_body_def def = cube_at(random_v3(&rng, 5));
        def.shape = shapes[i] = random_shape(&rng, 0.2, 0.9);
        def.motion = roll(&rng, 3);
        random_rotation(&rng, def.rotation);
        add(world, moving(def, random_v3(&rng, i % 2)));
    }
    add_terrain(world, CELLS, 3, hills);
    orr_host host = scrambling_host(ORR_SIMD_BEST);
    orr_world_set_host(world, &host, NULL);
    run(world, 45);
    hull hulls[BODIES + 2 * CELLS * CELLS];
    int count = hulls_of(world, shapes, hulls);
    orr_probe probes[PROBES];
    orr_hit hits[PROBES];
    for (int i = 0; i < PROBES; i++) probes[i] = random_probe(&rng);
    const orr_overlap *found;
    size_t found_count, next = 0;
    cr_assert(orr_world_cast(world, probes, PROBES, hits, NULL) &&
              orr_world_overlap(world, probes, PROBES, &found, &found_count, NULL));
    for (uint32_t probe = 0; probe < PROBES; probe++) {
        check_cast(&probes[probe], &hits[probe], hulls, count);
        for (int i = 0; i < count; i++) {
            if (gap_at(&probes[probe], 0, &hulls[i]) >= 0) continue;
            cr_assert(next < found_count && found[next].probe == probe &&
                      found[next].body == (orr_id)ORR_MIN(i, BODIES) + 1);
            next++;
            if (i >= BODIES) break;
        }
    }
    cr_expect(next == found_count && found_count > 20);
    orr_world_destroy(world);
}

Test(queries, no_ray_slips_between_triangles_even_far_from_the_origin) {
    orr_world *world = new_world(0, true);
    orr_id level = add_terrain(world, 8, 1, NULL);
    run_command(world, set_command(level, cube_at((v3){50000, 0, 0}), ORR_SET_POSITION));
    for (int n = 0; n < 169; n++) {
        int column = n % 13, row = n / 13;
        orr_probe ray = {.origin = {50000 + column * 0.5 - 3 - 30, 100, row * 0.5 - 3},
                         .travel = {60, -200, 0}};
        orr_hit hit;
        orr_world_cast(world, &ray, 1, &hit, NULL);
        cr_assert(hit.body == level && hit.normal[1] == 1);
        expect_near(hit.fraction, 0.5, 1e-6);
    }
    orr_world_destroy(world);
}

Test(queries, filters_choose_what_is_met) {
    orr_world *world = new_world(0, true);
    const orr_part parts[] = {part_at(cube_at((v3){0, 5, 0}), "roof"), part_at(cube_at((v3){0}), "door")};
    orr_body_def defs[] = {cube_at((v3){2, 0, 0}), cube_at((v3){4, 0, 0}), cube_at((v3){6, 0, 0}),
                           compound_at(parts, 2, (v3){8, 0, 0}), cube_at((v3){0})};
    defs[0].trigger = true, defs[1].layer = 2, defs[2].layer = 6, defs[3].kind = "house";
    defs[4].shape = (orr_shape){ORR_PLANE, .plane = {-1, 0, 0, 15}}, defs[4].layer = 8;
    for (int i = 0; i < 5; i++) add(world, fixed(defs[i]));
    const orr_filter filters[] = {
        {.triggers = true}, {0}, {.ignore = 2}, {.kind = "house"}, {.skip_layers = 7}, {.skip_layers = 2},
        {.kind = "none"}};
    const orr_id wanted[] = {1, 2, 3, 4, 5, 3, 0};
    const double distances[] = {1.5, 3.5, 5.5, 7.5, 15, 5.5, 20};
    for (size_t i = 0; i < ORR_COUNT_OF(filters); i++) {
        orr_hit hit;
        orr_world_cast(world, &(orr_probe){.travel = {20, 0, 0}, .filter = filters[i]}, 1, &hit, NULL);
        cr_expect_eq(hit.body, wanted[i], "filter %zu", i);
        expect_near(hit.fraction * 20, distances[i], 1e-5);
        cr_expect(hit.body == 4 ? strcmp(hit.part, "door") == 0 : !hit.part);
    }
    orr_error error;
    cr_expect_not(orr_world_cast(world, &(orr_probe){.travel = {NAN}}, 1, &(orr_hit){0}, &error));
    cr_expect(strstr(error.message, "travel"));
    orr_world_destroy(world);
}
