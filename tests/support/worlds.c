// Making and driving a world from JSON.
#include "tests/support/worlds.h"

#include "match/answers.h"
#include "schema/packed.h"
#include "schema/schema.h"

orr_world *world_from(const char *scene) {
    orr_error error = {0};
    orr_world *world = orr_scene_open(scratch_file("scene.json", scene), &error);
    cr_assert(world, "%s", error.message);
    return world;
}

void expect_bad_scene(const char *scene, const char *message) {
    orr_error error = {0};
    cr_expect_null(orr_scene_open(scratch_file("scene.json", scene), &error), "it loads: %s", scene);
    expect_text(error.message, double_quoted(message));
}

orr_command command_from(const char *json) {
    orr_error error = {0};
    orr_command command;
    cr_assert(orr_read_command(from_json(json), &command, NULL, &(orr_reading){test_arena(), &error}), "%s",
              error.message);
    return command;
}

orr_outcome try_command(orr_world *world, const char *json) {
    orr_command command = command_from(json);
    orr_outcome outcome;
    orr_world_step(world, &command, 1, &outcome);
    return outcome;
}

orr_id step_with(orr_world *world, const char *json) {
    orr_outcome outcome = try_command(world, json);
    cr_assert_eq(outcome.error.status, ORR_OK, "%s", outcome.error.message);
    return outcome.id;
}

void expect_bad_command(orr_world *world, const char *json, const char *message) {
    orr_outcome outcome = try_command(world, json);
    expect_text(outcome.error.message, double_quoted(message));
}

const orr_value *answer_to(orr_world *world, const char *query, const orr_audience *audience) {
    orr_error error = {0};
    orr_query_def def;
    cr_assert(orr_read_struct(&orr_query_table, from_json(query), &def, &(orr_reading){test_arena(), &error}),
              "%s", error.message);
    orr_buffer out = {0};
    orr_answer_query(world, &def, audience, &(orr_writer){.encoding = &orr_packed, .out = &out});
    orr_bytes packed = keep_bytes(&out);
    return orr_unpack(&packed, test_arena(), NULL);
}

orr_world *saved_and_restored(const orr_world *world) {
    orr_error error = {0};
    orr_buffer saved = {0};
    orr_world *restored = orr_world_create();
    orr_world_save(world, ORR_SAVE_ALL, &saved);
    cr_assert(orr_world_restore(restored, keep_bytes(&saved), &error), "%s", error.message);
    return restored;
}
