// From bodies to batches.
#include "viewers/d3d11/scenery.h"

#include "tests/d3d11/support.h"

static scenery scene;
static orr_client_view world;
static const camera ahead = {{0, 0, 0}, 0, 0, 10}; // its eye is at z = 10

static void open_scene(void) {
    scenery_open(&scene);
}

static void close_scene(void) {
    scenery_close(&scene);
    mock_world(NULL);
}

TestSuite(d3d11_scenery, .init = open_scene, .fini = close_scene);

static const picture *draw_from(const camera *view, const mock_row *rows) {
    world = mock_world(rows);
    return scenery_draw(&scene, world, view, 1);
}

static void set_look(const char *json) {
    orr_error error = {0};
    cr_assert(scenery_set_look(&scene, from_json(json), &error), "%s", error.message);
}

// The nth that has instances, or NULL.
static const batch *nth_batch(const picture *frame, int n) {
    for (uint32_t i = 0; i < frame->batches.count; i++)
        if (frame->batches.items[i].instances.count && n-- == 0) return &frame->batches.items[i];
    return NULL;
}

static void deliver(const char *name, orr_bytes file) {
    size_t offset = 0;
    for (size_t half = 0; half < 2; half++) {
        cr_assert_str_eq(assets_next(&scene.store, &offset), name);
        orr_bytes rest = {file.data + offset, half ? file.size - offset : file.size / 2};
        cr_assert(assets_receive(&scene.store,
                                 with_bytes(text_of("{'size': %zu}", file.size), "data", rest, false), NULL));
    }
}

Test(d3d11_scenery, batches_do_not_grow_with_bodies_their_sizes_or_their_colours) {
    set_look("{'materials': {'red': [1, 0, 0], 'blue': [0, 0, 1]}}");
    enum { COUNT = 900 };
    mock_row *rows = orr_arena_alloc(test_arena(), (COUNT + 1) * sizeof *rows);
    const char *forms[] = {"{'sphere': %d}", "{'box': [%d, 1, 2], 'material': 'red'}",
                           "{'box': [1, %d, 2], 'material': 'blue'}"};
    for (int i = 0; i < COUNT; i++) rows[i] = (mock_row){i + 1, text_of(forms[i % 3], i + 1), {i}};
    const picture *frame = draw_from(&ahead, rows);
    cr_expect_eq(nth_batch(frame, 0)->instances.count, COUNT / 3);
    cr_expect_eq(nth_batch(frame, 1)->instances.count, 2 * COUNT / 3);
    cr_expect_null(nth_batch(frame, 2));
}

Test(d3d11_scenery, a_body_far_out_keeps_its_precision_beside_the_eye) {
    camera view = {{99000.001, 0, 0}, 0, 0, 1};
    const instance *drawn =
        nth_batch(draw_from(&view, ROWS({1, "{'sphere': 1}", {99000}})), 0)->instances.items;
    cr_expect_float_eq(drawn->position[0], -0.001, 1e-7);
}

Test(d3d11_scenery, parts_are_posed_in_their_bodys_frame_and_a_row_overrides_the_definition) {
    const char *rig =
        "{'shapes': [{'sphere': 1, 'position': [2, 0, 0]}, {'sphere': 1, 'position': [5, 0, 0]}]}";
    const picture *frame = draw_from(
        &ahead, ROWS({1, rig, {0, 1, 10}, {0, 0, M_SQRT1_2, M_SQRT1_2}}, {1, NULL, {0, 3, 0}, .part = 2}));
    const instance *parts = nth_batch(frame, 0)->instances.items;
    cr_expect(orr_vec3_near(orr_vec3(parts[0].position), (vec3s){{0, 3, 0}}));
    cr_expect(orr_vec3_near(orr_vec3(parts[1].position), (vec3s){{-3, 1, 0}}));
}

Test(d3d11_scenery, constants_fold_into_the_colour_and_alpha_chooses_the_layer) {
    set_look("{'materials': {'clay': {'base': [0.8, 0.4, 0.2, 0.5], 'dark': 0.5, 'ambient': 2}}}");
    const batch *drawn =
        nth_batch(draw_from(&ahead, ROWS({1, "{'box': [3, 1, 0.1], 'material': 'clay'}"})), 0);
    cr_expect(drawn->key.layer == TRANSLUCENT_LAYER && drawn->key.maps[DETAIL_MAP] == WHITE &&
              drawn->key.ambient[1] == 2);
    cr_expect_float_eq(drawn->instances.items->colour[0], 0.8 * 0.5 * 0.5, 1e-6);
    cr_expect_eq(drawn->instances.items->colour[3], 0.5);
    cr_expect(orr_vec3_near(orr_vec3(drawn->instances.items->repeats), (vec3s){{3, 1, 1}}));
    cr_expect_null(nth_batch(draw_from(&ahead, ROWS({1, "{'sphere': 1, 'trigger': true}"})), 0));
}

Test(d3d11_scenery, shadows_fall_along_the_light_onto_the_first_level_plane) {
    set_look("{'light': {'direction': [1, -2, 0]}}");
    const picture *frame =
        draw_from(&ahead, ROWS({1, "{'plane': [1, 0, 0, 9]}"}, {2, "{'plane': [0, 2, 0, 6]}"}));
    cr_expect(frame->has_shadows && nth_batch(frame, 0)->key.layer == PLANE_LAYER &&
              nth_batch(frame, 1)->key.layer == GROUND_LAYER);
    cr_expect(orr_vec3_near(orr_transform_point(frame->flatten, (vec3s){{0, 1, 5}}), (vec3s){{2, -3, 5}}));
    set_look("{'light': {'shadows': false}}");
    cr_expect_not(draw_from(&ahead, ROWS({1, "{'plane': [0, 1, 0, 1]}"}))->has_shadows);
}

Test(d3d11_scenery, a_model_replaces_the_shape_once_it_has_come_and_again_when_it_changes) {
    set_look("{'materials': {'oak': {'base': 'oak.png'}}}");
    const mock_row *rows = ROWS({1, "{'sphere': 1, 'model': 'tree.obj', 'scale': 3}"});
    cr_expect_eq(nth_batch(draw_from(&ahead, rows), 0)->key.mesh, SPHERE_MESH);
    deliver("tree.obj", triangle_asset("[{'first': 0, 'count': 3, 'material': 'oak'}]", 2));
    draw_from(&ahead, rows);
    deliver("oak.png", small_png());
    const picture *frame = draw_from(&ahead, rows);
    batch_key key = nth_batch(frame, 0)->key;
    cr_expect(key.two_sided && frame->meshes[key.mesh].indices.count == 3 &&
              frame->images[key.maps[BASE_MAP]].levels[0].width == 3);
    cr_expect_eq(scenery_framing(&scene, world, &ahead, 1).target[0], 6);

    uint64_t edition = frame->edition;
    assets_refresh(&scene.store);
    deliver("tree.obj", triangle_asset("[{'first': 0, 'count': 3}]", 2));
    deliver("oak.png", small_png());
    frame = draw_from(&ahead, rows);
    cr_expect_eq(frame->edition, edition + 1);
    cr_expect_eq(nth_batch(frame, 0)->key.maps[BASE_MAP], FLAT_BASE);
}

Test(d3d11_scenery, a_bad_asset_or_look_is_reported_and_the_rest_is_still_drawn) {
    const mock_row *rows = ROWS({1, "{'sphere': 1, 'model': 'a.obj'}"});
    draw_from(&ahead, rows);
    orr_error error = {0};
    cr_expect_not(
        assets_receive(&scene.store, with_bytes("{'size': 1}", "data", BYTES("ab"), false), &error));
    expect_text(error.message, "Cannot load \"a.obj\"");
    cr_expect_null(assets_next(&scene.store, &(size_t){0}));
    cr_expect_not(scenery_set_look(&scene, from_json("{'light': {'direction': [0, 0, 0]}}"), &error));
    expect_text(error.message, "direction");
    cr_expect_eq(nth_batch(draw_from(&ahead, rows), 0)->key.mesh, SPHERE_MESH);
}

Test(d3d11_scenery, picking_takes_the_nearest_body_that_can_move) {
    draw_from(&ahead, ROWS({1, "{'sphere': 1}"}, {2, "{'box': [1, 0.1, 1]}", {0, 0, 3}},
                           {3, "{'sphere': 1, 'motion': 'static'}", {0, 0, 6}}));
    cr_expect_eq(scenery_pick(&scene, world, &ahead, (vec3s){{0, 0, -1}}), 2);
    cr_expect_eq(scenery_pick(&scene, world, &ahead, (vec3s){{0, 0.05F, -1}}), 1);
    cr_expect_eq(scenery_pick(&scene, world, &ahead, (vec3s){{0, 0, 1}}), 0);
}
