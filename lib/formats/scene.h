// Making a world from a scene. docs/scenes.md describes the file.
#pragma once

#include "formats/bundle.h"
#include "orrery/scene.h"

// Once for each bundle, which gains the files that the scene names.
orr_world *orr_scene_load(orr_bundle *bundle, orr_error *error);
