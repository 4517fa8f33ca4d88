// Making and driving a world from JSON, as a scene and a client would. The JSON has ' for ".
#pragma once

#include "orrery.h"
#include "tests/support/program.h"

// From the scratch file "scene.json". It must load.
orr_world *world_from(const char *scene);
// It must not load, and must say this.
void expect_bad_scene(const char *scene, const char *message);

orr_command command_from(const char *json);
// One tick with this command, and its outcome.
orr_outcome try_command(orr_world *world, const char *json);
// The same, but it must be accepted.
orr_id step_with(orr_world *world, const char *json);
void expect_bad_command(orr_world *world, const char *json, const char *message);

// A query's result.
const orr_value *answer_to(orr_world *world, const char *query, const orr_audience *audience);
// A copy of the world by way of its saved bytes.
orr_world *saved_and_restored(const orr_world *world);
