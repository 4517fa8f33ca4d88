// OBJ files.
#include "formats/obj.h"
#include "tests/support/values.h"

#include <math.h>

static orr_obj mesh;
static orr_error error;

static void free_mesh(void) {
    orr_obj_free(&mesh);
}

TestSuite(obj, .fini = free_mesh);

static bool read_obj(const char *text) {
    free_mesh();
    orr_source source = {.name = "mesh.obj"};
    orr_buffer_append(&source.bytes, text, strlen(text));
    bool good = orr_obj_read(&source, &mesh, &error);
    orr_buffer_free(&source.bytes);
    return good;
}

static const char *listed(const orr_indices *indices) {
    const char *text = "";
    for (uint32_t i = 0; i < indices->count; i++)
        text = text_of("%s%s%d", text, i ? " " : "", (int)indices->items[i]);
    return text;
}

// Of triangles in the XY plane, each of which must be wound the way that `sign` says.
static double area_of_triangles(double sign) {
    double total = 0;
    for (uint32_t i = 0; i < mesh.corner_positions.count; i += 3) {
        const uint32_t *corners = &mesh.corner_positions.items[i];
        const float *all = mesh.positions.items, *a = all + 3 * corners[0], *b = all + 3 * corners[1],
                    *c = all + 3 * corners[2];
        double area =
            sign * (((double)b[0] - a[0]) * (c[1] - a[1]) - ((double)b[1] - a[1]) * (c[0] - a[0])) / 2;
        if (area <= 0) cr_assert_fail("triangle %u is flipped", i / 3);
        total += area;
    }
    return total;
}

#define SQUARE "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\n"

Test(obj, keeps_what_a_modelling_tool_exports) {
    cr_assert(
        read_obj("\xef\xbb\xbf# Exported\r\nmtllib a b.mtl\r\no Plane\r\n"
                 "v 0 0 0 1 0.5 0.5\r\nv\t+1. 0 0 # colour above\r\n  v 1e0 \\\r\n 1 -0\r\nv .0 1 0\r\n\r\n"
                 "vt 0.25\r\nvt 0.5 0.75 0\r\nvn 0 0 1\r\nvn -1.#IND00 nan -nan\r\ns off\r\nl 1 2\r\n"
                 "usemtl Material #25 \r\nf 1/1/1 2/2/1 3/2/2 4/1/1\r\nusemtl b\r\nf -4//1 -3//-1 -1\r\nf "
                 "1/2 2/ 3//"),
        "%s", error.message);
    cr_expect_str_eq(listed(&mesh.corner_positions), "0 1 2 0 2 3 0 1 3 0 1 2");
    cr_expect_str_eq(listed(&mesh.corner_uvs), "0 1 1 0 1 0 -1 -1 -1 1 -1 -1");
    cr_expect_str_eq(listed(&mesh.corner_normals), "0 0 1 0 1 0 0 1 -1 -1 -1 -1");
    cr_expect(mesh.positions.count == 12 && mesh.positions.items[7] == 1);
    cr_expect(mesh.uvs.count == 4 && mesh.uvs.items[1] == 0 && mesh.uvs.items[3] == 0.75F);
    cr_expect_str_eq(mesh.materials.items[0].name, "Material #25");
    cr_expect_eq(mesh.materials.items[1].first_triangle, 2);
}

Test(obj, faces_with_no_area_are_dropped) {
    cr_assert(read_obj(SQUARE "v 2 0 0\nf 1 1 2\nf 1 2 5\nf 1 1 1 1\nf 1 2 2 3\n"));
    cr_expect_eq(mesh.corner_positions.count, 3);
    cr_expect_eq(area_of_triangles(1), 0.5);
}

Test(obj, a_face_with_a_hole_or_straight_corners_is_covered_exactly) {
    cr_assert(read_obj(
        "v 0 0 0\nv 4 0 0\nv 4 4 0\nv 0 4 0\nv 1 1 0\nv 1 3 0\nv 3 3 0\nv 3 1 0\nf 1 2 3 4 1 5 6 7 8 5\n"));
    cr_expect_eq(area_of_triangles(1), 12);
    cr_assert(read_obj(
        "v 0 0 0\nv 1 0 0\nv 2 0 0\nv 2 1 0\nv 1 1 0\nv 1 2 0\nv 0 2 0\nv 0 1 0\nf 1 2 3 4 5 6 7 8\n"));
    cr_expect_eq(area_of_triangles(1), 3);
}

Test(obj, concave_faces_are_covered_exactly_in_either_winding) {
    uint64_t seed = 1;
    for (int round = 0; round < 200; round++) {
        int count = 4 + round % 40;
        double sign = round % 3 ? 1 : -1, x[44], y[44], shoelace = 0;
        const char *text = "", *face = "f";
        for (int i = 0; i < count; i++) {
            double radius = 100 + (double)(seeded_bits(&seed) % 900), angle = sign * 2 * M_PI * i / count;
            x[i] = rint(radius * cos(angle));
            y[i] = rint(radius * sin(angle));
            text = text_of("%sv %g %g 7\n", text, x[i], y[i]);
            face = text_of("%s %d", face, i + 1);
        }
        for (int i = 0; i < count; i++)
            shoelace += (x[i] * y[(i + 1) % count] - y[i] * x[(i + 1) % count]) / 2;
        cr_assert(read_obj(text_of("%s%s", text, face)));
        cr_assert_eq(area_of_triangles(sign), fabs(shoelace), "round %d", round);
    }
}

Test(obj, a_broken_mesh_is_refused_with_its_line) {
    const char *const cases[][2] = {
        {SQUARE "f 1 2 5", "mesh.obj:5:7: the corner \"5\" names no vertex"},
        {SQUARE "f 0 1 2", "5:3: the corner \"0\""},
        {SQUARE "f 1 2 -5", "names no vertex"},
        {SQUARE "f 1 2 18446744073709551617", "names no vertex"},
        {SQUARE "f 1/1 2/1 3/1", "names no texture coordinate"},
        {SQUARE "f 1 2 3.5", "found \"3.5\""},
        {SQUARE "f 1 2", "at least three corners"},
        {"v 0 0\nv 1 1 1", "1:6: the line ends here"},
        {"\nv 0,5 0 0", "2:3: found \"0,5\""},
        {"v 0 nan 0", "found \"nan\""},
        {"v 0 1e39 0", "found \"1e39\""},
        {"solid cube\n", "expected an OBJ statement"},
        {SQUARE, "no surface"},
        {text_of(SQUARE "f%s", repeated(" 1", 4097)), "the limit is 4096"},
    };
    for (size_t i = 0; i < ORR_COUNT_OF(cases); i++) {
        cr_expect_not(read_obj(cases[i][0]), "case %zu", i);
        expect_text(error.message, cases[i][1]);
    }
}
