// The searches over grids, and `go_to`.
#include "ai/grid.h"
#include "stage.h"

AI_SUITE(planning);

enum { WIDTH = 75, HEIGHT = 23 };

// Bellman and Ford's method, with nothing in common with the engine's.
static void relax_all(const bool open[HEIGHT][WIDTH], orr_spot source, double lengths[HEIGHT][WIDTH]) {
    for (int cell = 0; cell < WIDTH * HEIGHT; cell++) lengths[cell / WIDTH][cell % WIDTH] = INFINITY;
    lengths[source.z][source.x] = 0;
    for (bool changed = true; changed;) {
        changed = false;
        for (int move = 0; move < WIDTH * HEIGHT * 9; move++) {
            int x = move / 9 % WIDTH, z = move / 9 / WIDTH, to_x = x + move % 3 - 1,
                to_z = z + move / 3 % 3 - 1;
            if (to_x < 0 || to_x >= WIDTH || to_z < 0 || to_z >= HEIGHT || !open[to_z][to_x] ||
                !open[z][to_x] || !open[to_z][x])
                continue;
            double length = lengths[z][x] + (to_x != x && to_z != z ? M_SQRT2 : 1);
            if (length < lengths[to_z][to_x] - 1e-9) lengths[to_z][to_x] = length, changed = true;
        }
    }
}

static double flooded_length(const orr_flood *flood, const orr_grid *grid, orr_spot from) {
    if (!orr_has_flooded(flood, grid, from)) return INFINITY;
    double length = 0;
    for (orr_spot next; !orr_is_same_spot(next = orr_next_corner(flood, grid, from), from); from = next)
        length += hypot(next.x - from.x, next.z - from.z);
    return length;
}

Test(planning, both_searches_find_the_shortest_paths_on_random_grids) {
    dice rng = {9};
    orr_grid grid = {0};
    orr_flood flood = {0};
    orr_jump_search search = {0};
    for (uint32_t clutter = 0; clutter < 45; clutter += 3) {
        bool open[HEIGHT][WIDTH];
        double lengths[HEIGHT][WIDTH];
        orr_spot source = {(int32_t)roll(&rng, WIDTH), (int32_t)roll(&rng, HEIGHT)};
        orr_grid_reset(&grid, WIDTH, HEIGHT);
        for (int cell = 0; cell < WIDTH * HEIGHT; cell++) {
            orr_spot spot = {cell % WIDTH, cell / WIDTH};
            open[spot.z][spot.x] = roll(&rng, 100) >= clutter || orr_is_same_spot(spot, source);
            if (!open[spot.z][spot.x]) orr_grid_block(&grid, spot);
        }
        relax_all(open, source, lengths);
        orr_begin_flood(&flood, &grid, source);
        while (!orr_advance_flood(&flood, &grid, flood.work + 50)) continue;
        for (int cell = 0; cell < WIDTH * HEIGHT; cell += 7) {
            orr_spot spot = {cell % WIDTH, cell / WIDTH};
            if (!open[spot.z][spot.x]) continue;
            orr_begin_search(&search, source, spot);
            while (!orr_advance_search(&search, &grid, search.work + 50)) continue;
            double wanted = lengths[spot.z][spot.x],
                   found = search.found ? orr_found_length(&search) : INFINITY,
                   flooded = flooded_length(&flood, &grid, spot);
            cr_assert(isinf(wanted) ? isinf(found) && isinf(flooded)
                                    : fabs(found - wanted) < 1e-6 && fabs(flooded - wanted) < 0.02,
                      "%g and %g for %g", found, flooded, wanted);
        }
    }
    orr_grid_free(&grid);
    orr_flood_free(&flood);
    orr_search_free(&search);
}

static const char *going_to(const char *target) {
    return text_of("'steer': [{'do': 'go_to', 'target': %s}]", target);
}

static void set_map(const char *rows, int width, const char *bodies) {
    scratch_file("stage.map", text_of("type octile\nheight %zu\nwidth %d\nmap\n%s",
                                      strlen(rows) / (size_t)(width + 1), width, rows));
    set_scene(text_of("{'map': 'stage.map', 'bodies': [" FLOOR ", %s]}", bodies));
}

Test(planning, a_way_round_a_wall_is_at_any_angle_and_nearly_the_shortest) {
    const char *walls[] = {
        block((v3){0.05, 1, 4}, (v3){10, 1, 0}),
        "{'capsule': [0.5, 3.5], 'motion': 'static', 'position': [10, 0.5, 0], 'rotation': [1, 0, 0, 1]}"};
    for (size_t i = 0; i < ORR_COUNT_OF(walls); i++) {
        set_stage(FLOOR ", %s, %s", walls[i], walker("a", 0, 0, going_to("[20, 0, 0]")));
        expect_near(play_until(ORR_ARRIVED, 900) / 30.0, 2 * hypot(10, 4.5), 0.4); // eight-way, it is 23.7
    }
}

Test(planning, it_takes_only_the_gaps_that_it_fits_through) {
    const char *rows =
        "............\n............\n............\n@@.@@@@@..@@\n............\n............\n............\n";
    const double radii[] = {0.2, 0.5, 0.95, 1.1};
    for (size_t i = 0; i < ORR_COUNT_OF(radii); i++) {
        set_map(
            rows, 12,
            text_of("{'name': 'a', 'sphere': %g, 'position': [2.5, %g, 1.5], 'agent': {'max_speed': 2, %s}}",
                    radii[i], radii[i], going_to("[2.5, 0, 5.5]")));
        double farthest = 0;
        for (int tick = 0; tick < 700; tick++) play(1), farthest = fmax(farthest, position_of("a").x);
        cr_expect(event_counts[ORR_ARRIVED] == (i < 3) && event_counts[ORR_UNREACHABLE] == (i == 3),
                  "radius %g", radii[i]);
        cr_expect_eq(farthest > 8, i == 2, "radius %g", radii[i]);
    }
}

Test(planning, it_keeps_within_a_map_and_cuts_no_corners) {
    set_map("..@..\n...@.\n...@.\n", 5, walker("a", 0.5, 1.5, going_to("[4.5, 0, 1.5]")));
    cr_expect(play_until(ORR_UNREACHABLE, 10));
    play(60);
    cr_expect(event_counts[ORR_UNREACHABLE] == 1 && distance_to("a", 0.5, 1.5) < 1e-3);
}

Test(planning, a_target_in_or_against_a_wall_is_unreachable_and_a_solid_body_is_not) {
    const char *targets[] = {"[10, 0, 0]", "[8.8, 0, 0]", "[8.5, 0, 0]", "'chest'"};
    for (size_t i = 0; i < ORR_COUNT_OF(targets); i++) {
        set_stage(FLOOR
                  ", {'name': 'chest', 'box': [1, 1, 1], 'motion': 'static', 'position': [10, 1, 0]}, %s, %s",
                  block((v3){0.5, 1, 2}, (v3){4, 1, 0}), walker("a", 0, 0, going_to(targets[i])));
        play(700);
        cr_expect(event_counts[ORR_ARRIVED] == (i > 1) && event_counts[ORR_UNREACHABLE] == (i <= 1), "%s",
                  targets[i]);
    }
}

Test(planning, it_plans_again_when_a_door_shuts_or_opens) {
    const char *shut = "{'do': 'spawn', 'def': {'name': '%s', 'box': [1, 1, 0.5], 'motion': 'static', "
                       "'position': [%g, 1, 3.5]}}";
    set_map("............\n............\n............\n@@..@@@@..@@\n............\n............\n", 12,
            walker("a", 0.5, 0.5, going_to("[0.5, 0, 5.5]")));
    play(30);
    order(shut, "near", 3.0);
    play(150);
    cr_expect_gt(position_of("a").x, 5);
    order(shut, "far", 9.0);
    cr_expect(play_until(ORR_UNREACHABLE, 10));
    order("{'do': 'remove', 'body': 'near'}");
    cr_expect(play_until(ORR_ARRIVED, 400));
}

Test(planning, it_plans_again_when_it_is_moved_or_its_target_moves) {
    set_stage(FLOOR ", %s, %s, %s", block((v3){0.5, 1, 5}, (v3){5, 1, 0}), walker("a", 0, 0, going_to("'b'")),
              walker("b", 10, 0, ""));
    play(300);
    order("{'do': 'set', 'body': 'a', 'position': [3, 0.5, 0]}");
    play(300);
    order("{'do': 'set', 'body': 'b', 'position': [3, 0.5, 0]}");
    cr_expect(play_until(ORR_ARRIVED, 600) && distance_between("a", "b") < 1.11);
}

Test(planning, it_takes_a_ramp_that_leads_to_its_target) {
    set_stage(FLOOR ", {'box': [8, 0.5, 4], 'motion': 'static', 'position': [10, 1.5, 0], 'rotation': [0, 0, "
                    "0.1305, 0.9914]}, %s",
              walker("a", 0, 0, going_to("[16, 4, 0]")));
    expect_near(play_until(ORR_ARRIVED, 900), 478, 10);
}

Test(planning, a_flier_goes_over_what_a_walker_goes_round) {
    set_stage(FLOOR ", %s, {'name': 'a', 'sphere': 0.5, 'position': [0, 3, 0], 'agent': {'move': 'fly', "
                    "'max_speed': 2, %s}}",
              block((v3){0.5, 1, 9}, (v3){5, 1, 0}), going_to("[10, 3, 0]"));
    expect_near(play_until(ORR_ARRIVED, 900), 298, 2);
}

// Ghosts in a comb, where every way is long.
static void set_comb(int agents, bool one_goal) {
    enum { SIDE = 96 };
    const char *rows = "";
    for (int row = 0; row < SIDE; row++)
        rows = text_of(row % 8 == 3   ? "%s%s@@..\n"
                       : row % 8 == 7 ? "%s..%s@@\n"
                                      : "%s%s....\n",
                       rows, repeated(row % 4 == 3 ? "@" : ".", SIDE - 4));
    set_map(rows, SIDE, "");
    for (int i = 0; i < agents; i++) {
        orr_behaviour go_to = orr_default_behaviour(ORR_GO_TO);
        PUT(go_to.target.point, (v3){one_goal ? 9.5 : 1 + 0.2 * i, 0, 93.5});
        orr_body_def def = sphere_at(0.4, (v3){1 + 0.2 * i, 0.4, 1.5});
        def.layer = 2, def.mask = 1;
        def.agent = (orr_agent_def){ORR_WALK, 30, .steer = {&go_to, 1}};
        add(stage, def);
    }
}

static int ticks_until_all_move(int agents) {
    for (int moving = 0; moving < agents && orr_world_tick(stage) < 500;) {
        play(1);
        for (moving = 0; moving < agents && speed_of(stage, (orr_id)moving + 3) > 1;) moving++;
    }
    return (int)orr_world_tick(stage);
}

Test(planning, work_is_spread_over_ticks_and_one_goal_s_is_shared) {
    set_comb(300, false);
    int separately = ticks_until_all_move(300);
    set_comb(300, true);
    int together = ticks_until_all_move(300);
    cr_expect(together > 3 && together < separately && separately < 500, "%d and %d ticks", together,
              separately);
    set_comb(20, true);
    play(5000);
    cr_expect_eq(event_counts[ORR_ARRIVED], 20);
}
