// Looking closely at a world: poses in bulk, definitions, overlays, and how two worlds differ.
#include "match/inspect.h"
#include "schema/packed.h"
#include "tests/engine/support.h"
#include "tests/support/worlds.h"

PROGRAM_SUITE(inspection);

// A walker has to go round the end of a wall.
static orr_world *yard(void) {
    return world_from(
        "{'bodies': [{'plane': [0, 1, 0, 0]},"
        "{'name': 'crate', 'box': [0.5, 0.5, 0.5], 'position': [-9, 0.5, 0], 'visible_to': 'ann', "
        "'lifetime': 100},"
        "{'box': [0.5, 1, 4], 'position': [5, 1, 1], 'motion': 'static'},"
        "{'sphere': 0.5, 'position': [0, 0.5, 0], 'agent': {'max_speed': 1, 'steer': [{'do': 'go_to', "
        "'target': [10, 0.5, 0]}]}},"
        "{'shapes': [{'sphere': 1, 'position': [3, 0, 0], 'material': 'oak'}, {'sphere': 1, 'name': 'knob'}],"
        "'position': [0, 500, 0], 'angular_velocity': [1, 2, 3]}]}");
}

static orr_pose pose_of(const orr_world *world, orr_id id) {
    orr_pose pose;
    for (size_t at = 0; orr_world_poses(world, &at, &pose, 1);)
        if (pose.id == id) return pose;
    return (orr_pose){0};
}

Test(inspection, poses_in_bulk_are_those_of_each_body) {
    orr_world *world = yard();
    run(world, 60);
    static const uint32_t flags[] = {
        0, ORR_POSE_STATIC, ORR_POSE_ASLEEP | ORR_POSE_HIDDEN, ORR_POSE_STATIC, ORR_POSE_GROUNDED, 0};
    for (orr_id id = 1; id <= 5; id++) {
        orr_pose pose = pose_of(world, id);
        orr_body_state body = state_of(world, id);
        cr_expect_arr_eq(pose.position, body.position, sizeof pose.position);
        cr_expect_arr_eq(pose.rotation, body.rotation, sizeof pose.rotation);
        cr_expect_arr_eq(pose.angular_velocity, body.angular_velocity, sizeof pose.angular_velocity);
        cr_expect_eq(pose.flags, flags[id], "body %d", (int)id);
    }
    orr_world_destroy(world);
}

Test(inspection, a_revision_changes_only_with_what_it_covers) {
    orr_world *world = yard();
    const struct {
        const char *keys;
        bool definition, props;
    } cases[] = {{"'do': 'set', 'material': 'oak'", true, false},
                 {"'do': 'set', 'visible_to': null", true, false},
                 {"'do': 'props', 'props': {'a': 1}", false, true},
                 {"'do': 'set', 'props': null", false, true},
                 {"'do': 'set', 'velocity': [0, 3, 0]", false, false}};
    for (size_t i = 0; i < ORR_COUNT_OF(cases); i++) {
        orr_pose before = pose_of(world, 2);
        step_with(world, text_of("{'body': 2, %s}", cases[i].keys));
        cr_expect_eq(pose_of(world, 2).definition_revision != before.definition_revision, cases[i].definition,
                     "%s", cases[i].keys);
        cr_expect_eq(pose_of(world, 2).props_revision != before.props_revision, cases[i].props, "%s",
                     cases[i].keys);
    }
    orr_world_destroy(world);
}

Test(inspection, a_definition_comes_back_as_it_is_now) {
    orr_world *world = yard();
    run(world, 60);
    orr_body_def def;
    cr_assert(orr_world_describe(world, 2, test_arena(), &def));
    expect_near(def.lifetime, 99, 1e-9);
    cr_expect_str_eq(def.visible_to.names[0], "ann");
    cr_assert(orr_world_describe(world, 5, test_arena(), &def));
    cr_expect_str_eq(def.shape.parts[0].material, "oak");
    cr_expect_str_eq(def.shape.parts[1].name, "knob");
    cr_expect(!def.shape.parts[0].name && !def.shape.parts[1].material);
    cr_expect_not(orr_world_describe(world, 6, test_arena(), &def));
    orr_world_destroy(world);
}

static const orr_value *overlay(const orr_world *world, orr_overlay which, const orr_audience *audience) {
    orr_buffer out = {0};
    orr_write_overlay(world, which, audience, &(orr_writer){.encoding = &orr_packed, .out = &out});
    orr_bytes packed = keep_bytes(&out);
    return orr_unpack(&packed, test_arena(), NULL);
}

Test(inspection, overlays_show_contacts_and_sleepers_but_not_hidden_ones) {
    orr_world *world = yard();
    run(world, 60);
    const orr_value *contacts = overlay(world, ORR_OVERLAY_CONTACTS, NULL);
    cr_assert_eq(contacts->count, 6 * (4 + 1));
    for (int i = 0; i < 4; i++) {
        expect_near(fabs(number_at(contacts, text_of("%d", 6 * i)) + 9), 0.5, 0.01);
        expect_near(number_at(contacts, text_of("%d", 6 * i + 1)), 0, 0.01);
        expect_near(number_at(contacts, text_of("%d", 6 * i + 4)), 1, 1e-5);
    }
    cr_expect_eq(overlay(world, ORR_OVERLAY_CONTACTS, &(orr_audience){"bob"})->count, 6);
    cr_expect_str_eq(as_json(overlay(world, ORR_OVERLAY_SLEEPERS, NULL)), "[2]");
    cr_expect_str_eq(as_json(overlay(world, ORR_OVERLAY_SLEEPERS, &(orr_audience){"bob"})), "[]");
    orr_world_destroy(world);
}

static bool is_blocked(const orr_value *grid, double x, double z) {
    double cell = number_at(grid, "cell");
    size_t at = (size_t)((z - number_at(grid, "origin.2")) / cell) * (size_t)number_at(grid, "columns") +
                (size_t)((x - number_at(grid, "origin.0")) / cell);
    cr_assert_lt(at / 8, value_at(grid, "blocked")->count);
    return value_at(grid, "blocked")->data[at / 8] >> at % 8 & 1;
}

Test(inspection, overlays_show_an_agents_way_and_the_grid_that_it_keeps_to) {
    orr_world *world = yard();
    cr_expect_eq(overlay(world, ORR_OVERLAY_GRID, NULL)->type, ORR_NULL);
    run(world, 20);
    const orr_value *agent = overlay(world, ORR_OVERLAY_AGENTS, NULL)->first,
                    *grid = overlay(world, ORR_OVERLAY_GRID, NULL);
    expect_json(agent, "target", "[10,0.5,0]");
    expect_json(agent, text_of("path.%u", value_at(agent, "path")->count - 1), "[10,0.5,0]");
    cr_expect_lt(number_at(agent, "path.0.2"), -3);
    cr_expect(is_blocked(grid, 4.3, 0) && is_blocked(grid, 5, -3.2));
    cr_expect_not(is_blocked(grid, number_at(agent, "path.0.0"), number_at(agent, "path.0.2")));
    step_with(world, "{'do': 'steer', 'body': 4, 'steer': [{'do': 'chase', 'target': 'crate'}]}");
    expect_near(number_at(overlay(world, ORR_OVERLAY_AGENTS, NULL), "0.target.0"), -9, 1e-3);
    cr_expect_str_eq(as_json(overlay(world, ORR_OVERLAY_AGENTS, &(orr_audience){"bob"})), "[{'id':4}]");
    orr_world_destroy(world);
}

Test(inspection, the_first_difference_is_named_with_both_values) {
    const char *cases[][2] = {
        {"'do': 'emit', 'name': 'nothing'", "none"},
        {"'do': 'props', 'props': {'score': {'ann': 2}}", "0 props null {'score':{'ann':2}}"},
        {"'do': 'set', 'body': 3, 'friction': 0.25", "3 friction 0.5 0.25"},
        {"'do': 'set', 'body': 3, 'position': [5, 1, 50]", "3 position [5,1,1] [5,1,50]"},
        {"'do': 'set', 'body': 2, 'lifetime': 5", "2 expires_at 100 5"},
        {"'do': 'set', 'body': 3, 'hurt': true", "3 hurt [] true"},
        {"'do': 'remove', 'body': 2", "2 exists true false"},
        {"'do': 'spawn', 'def': {'sphere': 1, 'position': [0, 90, 0]}", "6 exists false true"},
        {"'do': 'spawn', 'def': {'sphere': 1, 'position': [0, 90, 0], 'lifetime': 0.001}", "0 next_id 6 7"},
    };
    for (size_t i = 0; i < ORR_COUNT_OF(cases); i++) {
        orr_world *a = yard(), *b = yard();
        run(a, 1);
        step_with(b, text_of("{%s}", cases[i][0]));
        orr_difference found;
        const char *said = !orr_worlds_differ(a, b, test_arena(), &found)
                               ? "none"
                               : text_of("%d %s %s %s", (int)found.body, found.field,
                                         as_json(found.values[0]), as_json(found.values[1]));
        cr_expect_str_eq(said, cases[i][1], "%s: %s", cases[i][0], said);
        orr_world_destroy(a);
        orr_world_destroy(b);
    }
}

Test(inspection, a_setting_that_differs_is_shown_even_at_its_default) {
    orr_world *a = world_from("{}"), *b = world_from("{'tick_rate': 30}");
    orr_difference found;
    cr_assert(orr_worlds_differ(a, b, test_arena(), &found));
    cr_expect_str_eq(found.field, "tick_rate");
    cr_expect(found.values[0]->number == 60 && found.values[1]->number == 30);
    orr_world_destroy(a);
    orr_world_destroy(b);
}
