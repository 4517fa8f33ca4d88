// What a scene has besides its world: its look, its assets, its script and its params.
#include "formats/scene.h"
#include "schema/packed.h"
#include "tests/support/worlds.h"

#include <sys/stat.h>
#include <unistd.h>

#pragma GCC diagnostic ignored "-Wunused-function"
#ifndef __clang_analyzer__
#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STB_IMAGE_WRITE_STATIC
#endif
#include <stb/stb_image_write.h>

static orr_bundle bundle;
static orr_scene scene;

static void clean_up(void) {
    orr_scene_free(&scene);
    orr_bundle_free(&bundle);
    remove_scratch_folder();
}

TestSuite(look, .fini = clean_up, .timeout = 120);

static const uint8_t pixels[8193 * 3] = {255};

// One grey block of 8 by 8: a table of quanta, the frame, two Huffman tables of one code each, and the scan.
#define EIGHT(bytes) bytes bytes bytes bytes bytes bytes bytes bytes
#define ONE_CODE "\1" EIGHT("\0\0")
#define GREY_JPEG                                                                                            \
    "\xff\xd8\xff\xdb\0\x43\0" EIGHT(EIGHT("\1")) "\xff\xc0\0\x0b\x08\0\x08\0\x08\1\1\x11\0"                 \
                                                  "\xff\xc4\0\x26\0" ONE_CODE "\x10" ONE_CODE                \
                                                  "\xff\xda\0\x08\1\1\0\0\x3f\0\x3f\xff\xd9"

static uint64_t reload(orr_scene_options options) {
    orr_error error = {0};
    orr_scene_free(&scene);
    options.model_encoding = &orr_packed;
    orr_world *world = orr_scene_load_with(&bundle, &options, &scene, &error);
    cr_assert(world, "%s", error.message);
    uint64_t hash = orr_world_hash(world);
    orr_world_destroy(world);
    return hash;
}

static uint64_t load(const char *text) {
    orr_bundle_free(&bundle);
    bundle = (orr_bundle){.keep = true};
    orr_bundle_open(&bundle, scratch_file("scene.json", text));
    return reload((orr_scene_options){0});
}

static const orr_value *unpacked(orr_bytes packed) {
    return orr_unpack(&packed, test_arena(), NULL);
}

static const orr_value *look(void) {
    orr_buffer out = {0};
    orr_writer writer = {.encoding = &orr_packed, .out = &out};
    orr_open_map(&writer);
    orr_write_look_entries(&scene.look, &writer);
    orr_close(&writer);
    return unpacked(keep_bytes(&out));
}

static const orr_value *model(const char *name) {
    const orr_asset *asset = orr_scene_asset(&scene, name);
    cr_assert(asset && !asset->is_image, "%s", name);
    return unpacked(orr_buffer_bytes(&asset->bytes));
}

Test(look, viewers_get_the_whole_light_and_only_what_a_material_has) {
    stbi_write_png(scratch_path("a.png"), 4, 4, 3, pixels, 0);
    scratch_bytes("b.jpg", BYTES(GREY_JPEG));
    load("{'bodies': [{'sphere': 1, 'material': 'wall'}], 'light': {'diffuse': 1, 'direction': [0, -2, 0]}, "
         "'materials': {"
         "'wall': {'base': 'a.png', 'dark': 0.5, 'detail': 'b.jpg', 'ambient': 0, 'tile': 4}, 'glass': [0, "
         "0.5, 1, 0.25], 'bare': {}}}");
    expect_json(look(), "light.diffuse", "[1,1,1]");
    cr_expect_float_eq(number_at(look(), "light.ambient.2"), 0.3, 1e-6);
    expect_json(
        look(), "materials",
        "{'bare':{},'glass':{'color':[0,0.5,1,0.25]},"
        "'wall':{'base':'a.png','dark':[0.5,0.5,0.5,1],'detail':'b.jpg','ambient':[0,0,0],'tile':4}}");
    orr_bytes file = file_bytes(scratch_path("a.png"));
    const orr_asset *image = orr_scene_asset(&scene, "a.png");
    cr_assert(image && image->is_image && image->bytes.size == file.size);
    cr_expect_arr_eq(image->bytes.data, file.data, file.size);
    cr_expect_null(orr_scene_asset(&scene, "scene.json"));
}

Test(look, a_fault_in_it_says_where_it_is) {
    stbi_write_png(scratch_path("wide.png"), 8193, 1, 3, pixels, 0);
    stbi_write_png(scratch_path("whole.png"), 64, 32, 3, pixels, 0);
    stbi_write_bmp(scratch_path("a.bmp"), 4, 4, 3, pixels);
    orr_bytes whole = file_bytes(scratch_path("whole.png"));
    scratch_bytes("cut.png", (orr_bytes){whole.data, whole.size - 30});
    memcpy((uint8_t *)whole.data + whole.size - 8, "\x1b[2\xff", 4); // the type of its last chunk
    scratch_bytes("odd.png", whole);
    const char *cases[][2] = {
        {"'materials': {'a': {'base': 'odd.png'}}", "cut short (\\x1b[2\\xff PNG chunk not known)"},
        {"'materials': {'a': {'base': 'absent.png'}}", "scene.json:1:30: "},
        {"'materials': {'a': {'base': 'a.bmp'}}", "a.bmp: this is no image that viewers can read"},
        {"'materials': {'a': {'dark': 'cut.png'}}", "cut.png: the image is damaged or cut short"},
        {"'materials': {'a': {'dark': 'wide.png'}}", "the image is 8193 by 1"},
        {"'materials': {'a': [255, 0, 0]}", "'a' is a list of 3; expected a colour"},
        {"'materials': {'a': {'colour': 1}}", "the nearest known one is 'color'"},
        {"'materials': {'a': 1, 'b': 1, 'a': 0}", "1:32: the material 'a' is given twice"},
        {"'light': {'direction': [0, 0, 0]}", "'direction' has length 0"},
        {"'bodies': [{'shapes': [{'sphere': 1, 'material': 'Stell'}]}], 'materials': {'steel': 1, 'oak': 0}",
         "1:51: there is no material 'Stell'; the nearest name is 'steel'"},
        {"'preload': {'models': ['absent.obj']}", "absent.obj: cannot read it"},
    };
    for (size_t i = 0; i < ORR_COUNT_OF(cases); i++)
        expect_bad_scene(text_of("{%s}", cases[i][0]), cases[i][1]);
    load("{'bodies': [{'sphere': 1, 'material': 'anything, while the scene names none'}]}");
}

Test(look, a_model_comes_as_shared_vertices_in_a_group_for_each_material) {
    scratch_file("m.obj", "v 0 0 0\nv 2 0 0\nv 2 2 0\nv 0 2 0\nvt 0.5 0.25\nvn 0 3 0\nusemtl oak\nf 1 2 3\n"
                          "usemtl ash\nf 1/1/1 2/1/1 3/1/1\nusemtl oak\nf 1 3 4\n");
    load("{'bodies': [{'sphere': 1, 'model': 'm.obj'}, {'mesh': 'm.obj'}]}");
    cr_expect_eq(scene.assets.count, 1);
    expect_json(model("m.obj"), "groups",
                "[{'material':'ash','first':0,'count':3,'uv':true},{'material':'oak','first':3,'count':6,'uv'"
                ":false}]");
    const orr_value *vertices = value_at(model("m.obj"), "vertices"),
                    *indices = value_at(model("m.obj"), "indices");
    const float wanted[7][8] = {{0, 0, 0, 0, 1, 0, 0.5F, 0.75F},
                                {2, 0, 0, 0, 1, 0, 0.5F, 0.75F},
                                {2, 2, 0, 0, 1, 0, 0.5F, 0.75F},
                                {0, 0, 0, 0, 0, 1},
                                {2, 0, 0, 0, 0, 1},
                                {2, 2, 0, 0, 0, 1},
                                {0, 2, 0, 0, 0, 1}};
    const uint32_t corners[] = {0, 1, 2, 3, 4, 5, 3, 5, 6};
    cr_assert(vertices->count == sizeof wanted && indices->count == sizeof corners);
    cr_expect_arr_eq(vertices->data, wanted, sizeof wanted);
    cr_expect_arr_eq(indices->data, corners, sizeof corners);
}

Test(look, a_maps_walls_are_a_model) {
    scratch_file("a.map", "type octile\nheight 1\nwidth 1\nmap\n@\n");
    load("{'map': 'a.map'}");
    expect_json(model("<map>"), "groups", "[{'first':0,'count':30,'uv':false}]");
}

Test(look, material_libraries_fill_in_what_the_scene_does_not_say) {
    const char *faces = "v 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl Material\nf 1 2 3\nusemtl own\nf 1 2 3\n";
    mkdir(scratch_path("art"), 0700);
    stbi_write_png(scratch_path("art/oak wood.png"), 4, 4, 3, pixels, 0);
    scratch_file("art/a.obj", text_of("mtllib gone.mtl my lib.MTL\r\n%s", faces));
    scratch_file("art/my lib.MTL",
                 "# Blender\r\nnewmtl Material\r\nNs 96\r\n\tKd 0.5 0.25 1\r\nd 0.5\r\n"
                 "map_Kd -s 2 2 1 -clamp on C:\\Users\\art\\oak wood.png\r\nnewmtl own\r\nKd 1 1 1\r\n");
    scratch_file("b.obj", text_of("mtllib b.mtl\n%s", faces));
    scratch_file("b.mtl", "newmtl Material\nKd 0.75\nmap_Kd gone.png\nnewmtl unused");
    load("{'preload': {'models': ['art/a.obj', 'b.obj']}, 'materials': {'own': 0}}");
    expect_json(look(), "materials",
                "{'2:Material':{'color':[0.75,0.75,0.75,1]},"
                "'Material':{'color':[0.5,0.25,1,0.5],'base':'art/oak wood.png'},'own':{'color':[0,0,0,1]}}");
    expect_json(model("b.obj"), "groups.0.material", "'2:Material'");
    cr_expect(orr_scene_asset(&scene, "art/oak wood.png"));
    cr_expect_eq(bundle.files.count, 6, "what could not be read is not recorded");
}

Test(look, models_may_share_a_library_and_what_is_missing_is_noted_once) {
    scratch_file("lib.mtl", "newmtl oak\nKd 1 0 0\nmap_Kd gone.png\nnewmtl ash\nKd 0 1 0\nmap_Kd gone.png\n");
    const char *model = "mtllib gone.mtl lib.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl %s\nf 1 2 3\n";
    scratch_file("a.obj", text_of(model, "oak"));
    scratch_file("b.obj", text_of(model, "ash"));
    load("{'preload': {'models': ['a.obj', 'b.obj']}}");
    expect_json(look(), "materials", "{'ash':{'color':[0,1,0,1]},'oak':{'color':[1,0,0,1]}}");
    cr_assert_eq(scene.notes.count, 2);
    expect_text(scene.notes.items[0].message, "a.obj: note: its material library is left out: ");
    expect_text(scene.notes.items[1].message, "gone.png: cannot read it");
}

Test(look, a_kept_bundle_loads_again_with_another_seed_and_params_and_no_disk) {
    const char *text =
        "{'rules': 'a.lua', 'seed': %d, 'params': {'laps': 3, 'fog': true}, 'bodies': [{'mesh': 'm.obj'}]}";
    scratch_file("m.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3");
    scratch_bytes("a.lua", BYTES("\xef\xbb\xbfreturn"));
    uint64_t seeded = load(text_of(text, 9));
    cr_expect_neq(load(text_of(text, 1)), seeded);
    cr_assert(unlink(scratch_path("a.lua")) == 0 && unlink(scratch_path("m.obj")) == 0);
    orr_buffer params = {0};
    cr_assert(orr_value_from_json("{\"laps\": 5, \"fog\": null, \"cars\": 2}", &params, NULL));
    cr_expect_eq(reload((orr_scene_options){true, 9, keep_bytes(&params)}), seeded);
    cr_expect_str_eq(as_json(unpacked(scene.params)), "{'cars':2,'laps':5}");
    cr_expect_str_eq(orr_source_text(&scene.script), "return");
    cr_expect_null(orr_scene_asset(&scene, "a.lua"));
}
