// Fuzz targets for the files that a scene names: rigs, meshes with their materials, and maps with their
// problems. Where there are two files, an input has both, with a line of dashes between them.
#define _GNU_SOURCE
#include "tests/fuzz/fuzz.h"

#include "base/hash.h"
#include "proto/codec.h"

static const char DIVIDER[] = "----\n";

static void divide(orr_bytes input, orr_bytes parts[2]) {
    const uint8_t *at = input.size ? memmem(input.data, input.size, DIVIDER, strlen(DIVIDER)) : NULL;
    parts[0] = (orr_bytes){input.data, at ? (size_t)(at - input.data) : input.size};
    parts[1] =
        at ? (orr_bytes){at + strlen(DIVIDER), input.size - parts[0].size - strlen(DIVIDER)} : (orr_bytes){0};
}

static void plant_both(const char *first, const char *second, seed_sink *plant) {
    orr_buffer both = {0};
    orr_buffer_append(&both, project_file(first).data, project_file(first).size);
    orr_buffer_append(&both, DIVIDER, strlen(DIVIDER));
    orr_buffer_append(&both, project_file(second).data, project_file(second).size);
    plant(orr_buffer_bytes(&both));
    orr_buffer_free(&both);
}

// A scene, and its names for the two parts of an input.
typedef struct setting {
    const char *scene, *names[2];
} setting;

// A hash of all that was read, or 0 if it is refused.
static uint64_t load(const setting *within, const orr_bytes parts[2], bool steps) {
    orr_bundle bundle = {0};
    orr_bundle_add(&bundle, "scene.json", text_bytes(within->scene));
    for (int i = 0; i < 2 && within->names[i]; i++) orr_bundle_add(&bundle, within->names[i], parts[i]);
    add_yard_files(&bundle);
    orr_scene scene;
    orr_error error = {0};
    orr_world *world =
        orr_scene_load_with(&bundle, &(orr_scene_options){.model_encoding = &orr_msgpack}, &scene, &error);
    uint64_t hash = world ? orr_world_hash(world) : refused(&error);
    for (uint32_t i = 0; i < scene.notes.count; i++) require_showable(&scene.notes.items[i]);
    orr_buffer look = {0};
    orr_writer writer = {.encoding = &orr_msgpack, .out = &look};
    orr_open_map(&writer);
    if (world) orr_write_look_entries(&scene.look, &writer);
    orr_close(&writer);
    for (uint32_t i = 0; i < scene.assets.count; i++)
        orr_buffer_append(&look, scene.assets.items[i].bytes.data, scene.assets.items[i].bytes.size);
    orr_bytes written = orr_buffer_bytes(&look);
    REQUIRE_OK(orr_msgpack_read(&written, &(orr_reading){&scene.arena, &error}), error);
    if (world) hash = orr_hash_bytes(look.data, look.size, hash) | 1U;
    if (world && steps) exercise(world);
    orr_buffer_free(&look);
    orr_world_destroy(world);
    orr_scene_free(&scene);
    orr_bundle_free(&bundle);
    return hash;
}

// As Notepad saves "Unicode". False unless it is plain ASCII.
static bool save_as_windows(orr_bytes text, orr_buffer *out) {
    orr_buffer_append(out, "\xff\xfe", 2);
    for (const uint8_t *at = text.data; at < text.data + text.size; at++) {
        if (*at == '\n') orr_buffer_append(out, "\r", 2);
        orr_buffer_append(out, (uint8_t[]){*at, 0}, 2);
        if (*at > '~' || (*at < ' ' && *at != '\n' && *at != '\t')) return false;
    }
    return true;
}

static bool take_within(const setting *within, orr_bytes input) {
    orr_bytes parts[2];
    divide(input, parts);
    uint64_t hash = load(within, parts, true);
    orr_buffer saved[2] = {0};
    if (input.size && save_as_windows(parts[0], &saved[0]) &&
        (!parts[1].size || save_as_windows(parts[1], &saved[1])))
        REQUIRE(load(within, (orr_bytes[]){orr_buffer_bytes(&saved[0]), orr_buffer_bytes(&saved[1])},
                     false) == hash);
    for (int i = 0; i < 2; i++) orr_buffer_free(&saved[i]);
    return hash != 0;
}

static bool take_rig(orr_bytes input) {
    static const setting within = {
        "{\"animations\": {\"a\": {\"frames\": [\"rig.txt\", \"rig.txt\"], \"seconds\": 1}}, \"bodies\": ["
        "{\"rig\": \"rig.txt\", \"scale\": 0.1, \"animation\": \"a\", \"hit\": true},"
        "{\"sphere\": 0.1, \"hurt\": true}]}",
        {"rig.txt"}};
    return take_within(&within, input);
}

static void sow_rigs(seed_sink *plant) {
    plant(project_file(YARD "arm.txt"));
    plant(project_file(YARD "bent.txt"));
    plant(project_file("examples/scenes/fighter/poses/kick2.txt"));
    plant(text_bytes("t\xeate\r1,1,1\r0,0,0\r0,1,0\r0,0,1\r1,0,0\r\x1a"));
}

#define ODD_TEXT                                                                                             \
    "\xef\xbb\xbf", "\xff\xfe", "\xfe\xff", "\r\n", "\xc2\xa0", "1e9", "1e-45", "100000", "0.0001"

const fuzz_target rig_target = {"rig", take_rig, sow_rigs, FORM_BYTES,
                                (const char *const[]){ODD_TEXT, "\"\n\"", "0.70711", "e+005", NULL}};

static bool take_obj(orr_bytes input) {
    static const setting within = {"{\"bodies\": [{\"mesh\": \"ramp.obj\"}, {\"box\": [0.5, 0.5, 0.5]}]}",
                                   {"ramp.obj", "ramp.mtl"}};
    return take_within(&within, input);
}

static void sow_objs(seed_sink *plant) {
    plant_both(YARD "ramp.obj", YARD "ramp.mtl", plant);
    plant(project_file("examples/scenes/shooter/ship.obj"));
}

const fuzz_target obj_target = {"obj", take_obj, sow_objs, FORM_BYTES,
                                (const char *const[]){ODD_TEXT, "\nv ", "\nf ", "\nvt ", "\nvn ", "\nusemtl ",
                                                      "\nnewmtl ", "\nmtllib ramp.mtl", "\nsurf ", "\nTr ",
                                                      "nan", "-1.#IND", "\\\n", " 1 2 3", NULL}};

static bool take_map(orr_bytes input) {
    static const setting within = {
        "{\"map\": \"yard.map\", \"bodies\": [{\"sphere\": 0.3, \"position\": [0.5, 0.3, 1.5], \"agent\": "
        "{\"max_speed\": 2, \"steer\": [{\"do\": \"go_to\", \"target\": [6.5, 0, 1.5]}]}}]}",
        {"yard.map"}};
    orr_bytes parts[2];
    divide(input, parts);
    bool good = take_within(&within, parts[0]);
    return good &&
           (!parts[1].size || RUN_TOOL("path", memory_file(0, parts[0]), memory_file(1, parts[1])) == 0);
}

static void sow_maps(seed_sink *plant) {
    plant_both(YARD "yard.map", YARD "yard.scen", plant);
    plant(project_file("examples/scenes/maze/maze.map"));
    plant(text_bytes("width 1\nheight 1\nmap\n.\n----\nversion 1.0\n0 a 1 1 0 0 0 0 0\n"));
}

const fuzz_target map_target = {"map", take_map, sow_maps, FORM_BYTES,
                                (const char *const[]){ODD_TEXT, "4294967295", "4096", "........\n", NULL}};
