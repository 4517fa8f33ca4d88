// The built-in shapes, a server's meshes, and maps.
#include "viewers/d3d11/mesh.h"

#include "base/geometry.h"
#include "tests/d3d11/support.h"
#include "viewers/d3d11/image.h"

// By the divergence theorem. It is right only if the mesh is closed and every triangle faces outwards.
static double volume_of(mesh *shape, float half_length) {
    double volume = 0;
    for (uint32_t i = 0; i < shape->indices.count; i += 3) {
        vec3s corners[3];
        for (int j = 0; j < 3; j++) {
            const mesh_vertex *vertex = &shape->vertices.items[shape->indices.items[i + j]];
            corners[j] = orr_along(orr_vec3(vertex->position), GLMS_YUP, vertex->end * half_length);
            cr_assert_gt(glms_vec3_dot(corners[j], orr_vec3(vertex->normal)), 0.99);
        }
        volume += glms_vec3_dot(corners[0], glms_vec3_cross(corners[1], corners[2])) / 6;
    }
    mesh_free(shape);
    return volume;
}

Test(d3d11_mesh, the_shapes_are_closed_face_outwards_and_have_their_volumes) {
    mesh shape = {0};
    mesh_box(&shape);
    cr_expect_float_eq(volume_of(&shape, 0), 8, 1e-5);
    mesh_sphere(&shape, 32);
    cr_expect_float_eq(volume_of(&shape, 0) / (4 * GLM_PI / 3), 0.99, 0.01);
    mesh_capsule(&shape, 32);
    cr_expect_float_eq(volume_of(&shape, 2) / (4 * GLM_PI / 3 + 4 * GLM_PI), 0.99, 0.01);
}

Test(d3d11_mesh, no_shape_mirrors_its_map) {
    mesh shapes[4] = {0};
    mesh_box(&shapes[0]);
    mesh_sphere(&shapes[1], 8);
    mesh_capsule(&shapes[2], 8);
    mesh_plane(&shapes[3]);
    for (mesh *shape = shapes; shape < shapes + 4; mesh_free(shape++))
        for (uint32_t i = 0; i < shape->indices.count; i += 3) {
            const float *a = shape->vertices.items[shape->indices.items[i]].uv;
            const float *b = shape->vertices.items[shape->indices.items[i + 1]].uv;
            const float *c = shape->vertices.items[shape->indices.items[i + 2]].uv;
            // v runs downwards, so anticlockwise has a negative area.
            cr_assert_lt((b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0]), 0);
        }
}

Test(d3d11_mesh, a_group_with_no_coordinates_takes_them_from_its_positions) {
    mesh read = {0};
    cr_assert(mesh_read(
        &read, triangle_asset("[{'first': 0, 'count': 3, 'uv': false, 'material': 'oak'}]", 2), NULL));
    cr_expect_str_eq(read.groups.items[0].material, "oak");
    cr_expect_eq(read.vertices.items[read.indices.items[1]].uv[0], 4);
    cr_expect_eq(read.vertices.items[read.indices.items[2]].uv[1], -2);
    cr_expect(read.most[0] == 4 && read.most[1] == 2 && read.least[0] == 0);
    mesh_free(&read);
}

Test(d3d11_mesh, a_mesh_that_points_outside_itself_is_refused) {
    const struct {
        orr_bytes asset;
        const char *piece;
    } cases[] = {
        {triangle_asset("[]", 3), "vertex 3 of 3"},
        {triangle_asset("[{'first': 3, 'count': 3}]", 2), "a group"},
        {triangle_asset("[{'first': -3, 'count': 3}]", 2), "a group"},
        {triangle_asset("[{'first': 0, 'count': 2}]", 2), "a group"},
        {triangle_asset("[{'first': 0, 'count': 3}, {'first': 0, 'count': 3}]", 2), "a group"},
        {triangle_asset("7", 2), "not a mesh"},
        {small_png(), ""},
    };
    for (size_t i = 0; i < ORR_COUNT_OF(cases); i++) {
        mesh read = {0};
        orr_error error = {0};
        cr_expect_not(mesh_read(&read, cases[i].asset, &error));
        expect_text(error.message, cases[i].piece);
    }
}

Test(d3d11_image, mipmaps_are_means_down_to_one_texel) {
    image read;
    cr_assert(image_read(&read, small_png(), NULL));
    cr_expect(read.level_count == 2 && read.levels[0].width == 3 && !read.translucent);
    cr_expect_eq(read.levels[0].texels[4 * 5], 200);
    cr_expect_eq(read.levels[1].texels[0], (0 + 40 + 120 + 160) / 4);
    image_free(&read);

    read = image_default(FLAT_BASE);
    cr_expect_eq(read.level_count, 8);
    cr_expect_eq(read.levels[7].texels[0], (236 + 255 + 1) / 2);
    image_free(&read);
}

Test(d3d11_image, a_damaged_or_huge_image_is_refused) {
    orr_bytes png = small_png();
    image read;
    orr_error error = {0};
    cr_expect_not(image_read(&read, (orr_bytes){png.data, png.size - 20}, &error));
    expect_text(error.message, "damaged");
    cr_expect_not(image_read(&read, BYTES("GIF89a"), &error));
    expect_text(error.message, "PNG or a JPEG");
    uint8_t *huge = orr_arena_copy(test_arena(), png.data, png.size);
    huge[18] = 0x40; // in the width
    cr_expect_not(image_read(&read, (orr_bytes){huge, png.size}, &error));
    expect_text(error.message, "the limit is 8192");
}
