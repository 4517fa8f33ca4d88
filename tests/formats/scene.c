// Scene files.
#include "orrery/scene.h"
#include "tests/support/program.h"

#include <sys/stat.h>

PROGRAM_SUITE(scene_file);

static orr_world *open_scene(const char *path) {
    orr_error error = {0};
    orr_world *world = orr_scene_open(path, &error);
    cr_assert(world, "%s", error.message);
    return world;
}

static uint64_t hash_after(const char *path, int ticks) {
    orr_world *world = open_scene(path);
    for (int i = 0; i < ticks; i++) orr_world_step(world, NULL, 0, NULL);
    uint64_t hash = orr_world_hash(world);
    orr_world_destroy(world);
    return hash;
}

static orr_body_state body_after(const char *scene, orr_id id, int ticks) {
    orr_world *world = open_scene(scratch_file("scene.json", scene));
    for (int i = 0; i < ticks; i++) orr_world_step(world, NULL, 0, NULL);
    orr_body_state state;
    cr_assert(orr_world_body(world, id, &state));
    orr_world_destroy(world);
    return state;
}

Test(scene_file, its_own_keys_may_come_after_the_bodies) {
    const char *keys = "'gravity': [1, 0, 0], 'tick_rate': 10, 'seed': 5",
               *bodies = "'bodies': [{'sphere': 1, 'lifetime': 0.5}, {'sphere': 1, 'position': [0, 5, 0]}]";
    const char *before = scratch_file("a.json", text_of("{%s, %s}", keys, bodies)),
               *after = text_of("{%s, %s}", bodies, keys);
    cr_expect_eq(hash_after(before, 10), hash_after(scratch_file("b.json", after), 10));
    cr_expect_float_eq(body_after(after, 2, 10).velocity[0], 1, 1e-4);
}

Test(scene_file, a_target_may_be_a_later_body) {
    const char *const targets[] = {"'flag'", "2"};
    for (size_t i = 0; i < ORR_COUNT_OF(targets); i++) {
        const char *scene = text_of("{'gravity': [0, 0, 0], 'bodies': [{'sphere': 0.5, 'agent': "
                                    "{'max_speed': 2, 'steer': [{'do': 'seek', 'target': %s}]}},"
                                    "{'name': 'flag', 'sphere': 0.5, 'position': [0, 0, 50]}]}",
                                    targets[i]);
        cr_expect_float_eq(body_after(scene, 1, 60).position[2], 2, 0.05);
    }
}

Test(scene_file, a_mesh_is_found_beside_the_scene_and_shared) {
    mkdir(scratch_path("meshes"), 0700);
    scratch_file("meshes/floor.obj", "v -1 0 -1\nv -1 0 1\nv 1 0 1\nv 1 0 -1\nf 1 2 3 4\n");
    const char *scene =
        "{'bodies': [{'sphere': 0.5, 'position': [20, 3, 0], 'model': 'meshes/floor.obj'}, {'mesh': "
        "'meshes\\\\floor.obj'},"
        "{'mesh': 'meshes/floor.obj'}, {'mesh': 'meshes/floor.obj', 'position': [15, 1, 0], 'scale': 10}]}";
    cr_expect_float_eq(body_after(scene, 1, 120).position[1], 1.5, 0.02);
}

static orr_bytes widened(const uint32_t *units, size_t unit_bytes, bool big_endian) {
    orr_buffer out = {0};
    for (; *units; units++)
        for (size_t i = 0; i < unit_bytes; i++)
            *orr_buffer_extend(&out, 1) = (uint8_t)(*units >> 8 * (big_endian ? unit_bytes - 1 - i : i));
    return keep_bytes(&out);
}

Test(scene_file, it_may_be_saved_as_utf16_or_utf32) {
    const uint32_t *text =
        U"\ufeff{\"bodies\":\r\n[{\"sphere\": 1, \"name\": \"\u00e9\u20ac\xd83c\xdfb2\"}]}\r\n";
    for (unsigned form = 0; form < 8; form++) {
        orr_world *world =
            open_scene(scratch_bytes("wide.json", widened(text + form % 2, form & 2U ? 4 : 2, form & 4U)));
        cr_expect_eq(orr_world_find(world, "\u00e9\u20ac\U0001f3b2"), 1);
        orr_world_destroy(world);
    }
}

Test(scene_file, a_fault_is_named_with_its_line_and_column) {
    scratch_file("broken.obj", "v 0 0 0\nf 1 2 3\n");
    const char *const cases[][2] = {
        {"{'sphere': 1, 'postion': [0, 0, 0]}",
         "scene.json:2:15: unknown key 'postion' in a body; the nearest known one is 'position'"},
        {"{'sphere': -1}", "2:12: 'sphere' is -1; expected a number from 0.0001 to 100000"},
        {"{'box': [1, 1]}", "2:9: 'box' is a list of 2; expected a list of 3 numbers"},
        {"{'box': [1, '1', 1]}", "2:13: 'box' holds '1'"},
        {"{'sphere': 1, 'position': [0, 1e999, 0]}", "2:31: 'position' holds inf"},
        {"{'sphere': 1, 'rotation': [0, 0, 0, 0]}", "2:27: 'rotation' has length 0"},
        {"{'sphere': 1, 'sphere': 2}", "2:15: the key 'sphere' is given twice"},
        {"{'sphere': 1, 'box': [1, 1, 1]}", "both 'sphere' and 'box'"},
        {"{'name': 'ghost'}", "2:1: a body has no shape"},
        {"7", "2:1: a body is 7"},
        {"{'capsule': [0, 1]}", "2:13: 'capsule' has radius 0"},
        {"{'plane': [0, 0, 0, 1]}", "2:11: 'plane' has no normal"},
        {"{'plane': [0, 1, 0, 0], 'motion': 'dynamic'}", "2:35: a plane cannot move"},
        {"{'shapes': []}", "'shapes' has 0 items"},
        {"{'shapes': [{'sphere': 1},\n{'plane': [0, 1, 0, 0]}]}", "3:2: unknown key 'plane' in a part"},
        {"{'sphere': 1, 'motion': 'Statik'}", "such as 'static'"},
        {"{'sphere': 1, 'agent': {}}", "2:24: 'max_speed' is missing"},
        {"{'sphere': 1, 'motion': 'static', 'agent': {'max_speed': 1}}", "an agent moves itself"},
        {"{'sphere': 1, 'agent': {'max_speed': 1, 'move': 'cart'}}", "such as 'car'"},
        {"{'rig': 'fighter.txt'}", "fighter.txt: cannot read it"},
        {"{'sphere': 1, 'name': 'a'},\n{'sphere': 1, 'name': 'a'}", "scene.json:3:23: "},
        {"{'sphere': 1, 'agent': {'max_speed': 1, 'steer':\n[{'do': 'seek', 'target': [0, 0, 0]},\n{'do': "
         "'seek', 'target': 'nobody'}]}}",
         "scene.json:4:26: "},
        {"{'mesh': 'absent.obj'}", "absent.obj: cannot read it"},
        {"{'mesh': 'broken.obj'}", "broken.obj:2:5: "},
        {"], 'bodies': [", "'bodies' is given twice"},
        {"], 'gravty': [", "nearest known one is 'gravity'"},
        {"], 'rules': [", "'rules' is a list of 0; expected a string"},
    };
    for (size_t i = 0; i < ORR_COUNT_OF(cases); i++) {
        orr_error error = {0};
        cr_expect_null(
            orr_scene_open(scratch_file("scene.json", text_of("{'bodies': [\n%s]}", cases[i][0])), &error),
            "case %zu", i);
        expect_text(error.message, double_quoted(cases[i][1]));
    }
}

Test(scene_file, a_later_format_is_named_before_its_unknown_keys) {
    orr_error error = {0};
    cr_expect_null(
        orr_scene_open(scratch_file("scene.json", "{'format': 2, 'bodies': [{'torus': 1}]}"), &error));
    cr_expect_eq(error.status, ORR_UNSUPPORTED);
    expect_text(error.message, "needs a later release");
}

Test(scene_file, its_props_are_the_worlds_from_the_start) {
    orr_world *world =
        open_scene(scratch_file("scene.json", "{'bodies': [{'sphere': 1}], 'props': {'b': [1], 'a': 'x'}}"));
    orr_buffer json = {0};
    cr_assert(orr_value_to_json(orr_world_props(world), &json, NULL));
    cr_expect_str_eq((const char *)keep_bytes(&json).data, double_quoted("{'a':'x','b':[1]}"));
    orr_world_destroy(world);
}
