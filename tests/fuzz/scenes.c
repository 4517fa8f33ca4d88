// Fuzz targets for scenes and for command files.
#include "tests/fuzz/fuzz.h"

#include "formats/json.h"
#include "formats/script.h"
#include "proto/codec.h"
#include "schema/schema.h"

// A bundle that is handed in never reads the disk, whatever paths the input has.
static bool take_scene(orr_bytes input) {
    orr_bundle bundle = {0};
    orr_bundle_add(&bundle, "scene.json", input);
    add_yard_files(&bundle);
    orr_scene scene;
    orr_error error = {0};
    orr_world *world =
        orr_scene_load_with(&bundle, &(orr_scene_options){.model_encoding = &orr_msgpack}, &scene, &error);
    if (world) exercise(world);
    orr_world_destroy(world);
    orr_scene_free(&scene);
    orr_bundle_free(&bundle);
    return world || refused(&error);
}

// As it is written, and on one line, which is how the mutator reads JSON.
static void plant_scene(const char *path, seed_sink *plant) {
    plant(project_file(path));
    orr_buffer packed = {0}, line = {0};
    orr_error error;
    REQUIRE_OK(orr_value_from_json((const char *)project_file(path).data, &packed, &error) &&
                   orr_value_to_json(orr_buffer_bytes(&packed), &line, &error),
               error);
    plant(orr_buffer_bytes(&line));
    orr_buffer_free(&packed);
    orr_buffer_free(&line);
}

static void sow_scenes(seed_sink *plant) {
    plant_scene(YARD "yard.json", plant);
    plant(text_bytes(
        "{\"materials\": {\"a\": {\"base\": \"dot.png\"}}, \"bodies\": [{\"mesh\": \"ramp.obj\"}]}"));
    plant_scene("examples/scenes/guards.json", plant);
    plant_scene("examples/scenes/potential.json", plant);
    plant(text_bytes(
        "{\"bodies\": [{\"plane\": [0, 1, 0, 0]}, {\"box\": [1, 1, 1], \"position\": [0, 1, 0]},]}"));
    plant(
        text_bytes("{\"rules\": \"arm.txt\", \"bodies\": [{\"sphere\": 1, \"agent\": {\"max_speed\": 1}}]}"));
}

static const char *const json_words[] = {
    "/*",   "*/",           "//",       "\\u0000",  "\\ud83d\\ude00", "1e999",    "-0.0",
    "null", "\xef\xbb\xbf", "\xff\xfe", "\xfe\xff", "\r\n",           "\xc2\xa0", NULL};

const fuzz_target scene_target = {"scene", take_scene, sow_scenes, FORM_JSON_LINES, json_words};

static void write_command(const orr_command *command, orr_buffer *out) {
    orr_writer writer = {.encoding = &orr_msgpack, .out = out};
    orr_open_map(&writer);
    orr_write_command_entries(command, &writer);
    orr_close(&writer);
}

// A recording has to give back each command that was applied.
static void require_round_trip(const orr_command *command) {
    orr_arena arena = {0};
    orr_error error;
    orr_reading reading = {&arena, &error};
    orr_buffer first = {0}, second = {0};
    REQUIRE_OK(orr_check_command(command, &error), error);
    write_command(command, &first);
    orr_bytes written = orr_buffer_bytes(&first);
    const orr_value *map = orr_msgpack_read(&written, &reading);
    orr_command again;
    REQUIRE_OK(map && orr_read_command(map, &again, NULL, &reading), error);
    write_command(&again, &second);
    REQUIRE(same_bytes(orr_buffer_bytes(&first), orr_buffer_bytes(&second)));
    orr_buffer_free(&first);
    orr_buffer_free(&second);
    orr_arena_free(&arena);
}

static void apply_script(orr_script *script, orr_world *world) {
    enum { MOST_TICKS = 4 };
    for (int steps = 0; steps < MOST_TICKS && script->taken < script->lines.count; steps++) {
        orr_script_advance(script, script->lines.items[script->taken].tick);
        orr_outcome *outcomes = orr_alloc(script->commands.count * sizeof *outcomes);
        orr_world_step(world, script->commands.items, script->commands.count, outcomes);
        for (uint32_t i = 0; i < script->commands.count; i++) {
            require_round_trip(&script->commands.items[i]);
            if (outcomes[i].error.status == ORR_OK) continue;
            orr_script_blame(script, i, &outcomes[i].error);
            refused(&outcomes[i].error);
        }
        orr_free(outcomes);
    }
    exercise(world);
}

static bool take_commands(orr_bytes input) {
    orr_script script;
    orr_error error = {0};
    bool good = orr_script_open(&script, memory_file(0, input), &error);
    if (good) apply_script(&script, yard_at(0));
    orr_script_free(&script);
    return good || refused(&error);
}

static void sow_commands(seed_sink *plant) {
    orr_bytes all = project_file(YARD "commands.jsonl");
    plant(all);
    for (const char *line = (const char *)all.data; *line; line += strcspn(line, "\n") + 1)
        plant((orr_bytes){(const uint8_t *)line, strcspn(line, "\n")});
}

const fuzz_target commands_target = {"commands", take_commands, sow_commands, FORM_JSON_LINES, json_words};
