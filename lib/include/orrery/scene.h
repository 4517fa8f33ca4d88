// Reading scene files, and converting the packed values of props, emits and results.
#pragma once

#include "orrery/world.h"

// A new world from a scene file (docs/scenes.md) and the meshes that it names.
ORR_API orr_world *orr_scene_open(const char *path, orr_error *error);

// Appends the packed form of a JSON text to `out`.
ORR_API bool orr_value_from_json(const char *json, orr_buffer *out, orr_error *error);
// Appends a packed value to `out` as JSON, with a terminator that `size` does not count.
ORR_API bool orr_value_to_json(orr_bytes packed, orr_buffer *out, orr_error *error);
