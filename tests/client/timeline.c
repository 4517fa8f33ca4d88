// The world between two snapshots.
#include "proto/c/timeline.h"

#include "tests/client/mock.h"

#include <math.h>

static orr_timeline timeline;

static void free_timeline(void) {
    orr_timeline_free(&timeline);
}

TestSuite(client_timeline, .fini = free_timeline);

#define BALL "{'sphere': 1}"

static void add(const char *keys, const mock_row *rows) {
    orr_error error = {0};
    cr_assert(orr_timeline_add(&timeline, mock_snapshot(keys, rows), &error), "%s", error.message);
}

Test(client_timeline, poses_are_interpolated_and_rotations_take_the_short_way) {
    add("{'tick': 10, 'whole': true}", ROWS({1, BALL, {99000, 0, 0}}));
    add("{'tick': 14}", ROWS({1, BALL, {99008, 4, 0}, {0, -sin(0.5), 0, -cos(0.5)}}));
    cr_expect_float_eq(orr_timeline_at(&timeline, 11).items[0].position[0], 99002, 1e-9);
    const orr_posed *halfway = orr_timeline_at(&timeline, 12).items;
    cr_expect_float_eq(halfway->position[1], 2, 1e-9);
    cr_expect_float_eq(halfway->rotation[1], sin(0.25), 1e-4);
    cr_expect_float_eq(halfway->rotation[3], cos(0.25), 1e-4);
    cr_expect_eq(orr_timeline_at(&timeline, 20).tick, 14);
}

Test(client_timeline, nothing_slides_across_a_teleport_a_spawn_or_a_removal) {
    add("{'tick': 0, 'whole': true}", ROWS({1, BALL}, {2, "{'box': [1, 2, 3]}", {5}}, {4, BALL}));
    add("{'tick': 2}", ROWS({1, BALL, {50}, .teleported_at = 2}, {3, BALL, {7}}, {4, BALL, {2}}));
    orr_client_view between = orr_timeline_at(&timeline, 1);
    cr_expect_eq(orr_view_find(between, 1)->position[0], 0);
    cr_expect_eq(orr_view_find(between, 2)->definition->shape.half_extents[2], 3);
    cr_expect_null(orr_view_find(between, 3));
    cr_expect_eq(orr_view_find(between, 4)->position[0], 1);
    orr_client_view after = orr_timeline_at(&timeline, 2);
    cr_expect_eq(orr_view_find(after, 1)->position[0], 50);
    cr_expect_null(orr_view_find(after, 2));
    cr_expect_eq(orr_view_find(after, 3)->position[0], 7);
}

Test(client_timeline, a_whole_snapshot_cuts_and_ticks_may_fall) {
    add("{'tick': 5, 'whole': true, 'props': {'score': 1}}", ROWS({1, BALL}));
    add("{'tick': 6}", ROWS({1, BALL, .details = "{'name': 'red'}"}));
    expect_json(orr_timeline_props(&timeline), "score", "1");
    expect_json(orr_timeline_details(&timeline, 1), "name", "'red'");
    add("{'tick': 100, 'whole': true}", ROWS({1, BALL, {10}}));
    cr_expect_null(orr_timeline_props(&timeline));
    cr_expect_eq(orr_timeline_at(&timeline, 50).items[0].position[0], 10);
    add("{'tick': 96}", ROWS({1, BALL, {6}}));
    add("{'tick': 92}", ROWS({1, BALL, {-2}}));
    cr_expect_eq(orr_timeline_at(&timeline, 99).items[0].position[0], 9);
    cr_expect_eq(orr_timeline_at(&timeline, 95).items[0].position[0], 4);
}

Test(client_timeline, definitions_that_no_snapshot_uses_give_up_their_slots) {
    for (int tick = 0; tick < 200; tick++)
        add(text_of("{'tick': %d}", tick), ROWS({1, text_of("{'sphere': %d}", tick + 1)}));
    const orr_definition *newest = orr_timeline_newest(&timeline).items[0].definition;
    cr_expect_eq(newest->shape.radius, 200);
    cr_expect_leq(timeline.definitions.slots.count, ORR_SNAPSHOTS_HELD + 1);
}

Test(client_timeline, a_definition_may_have_keys_from_a_later_release_but_not_bad_values) {
    add("{'tick': 0, 'whole': true}",
        ROWS({1, "{'sphere': 1, 'glow': 3, 'agent': {'move': 'car', 'max_speed': 9}}"}));
    cr_expect_eq(orr_timeline_newest(&timeline).items[0].definition->move, ORR_CAR);
    orr_error error = {0};
    cr_expect_not(
        orr_timeline_add(&timeline, mock_snapshot("{'tick': 1}", ROWS({1, "{'sphere': -1}"})), &error));
    expect_text(error.message, "sphere");
    cr_expect_eq(orr_timeline_newest(&timeline).count, 0);
}
