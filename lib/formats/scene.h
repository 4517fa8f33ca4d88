// Making a world from a scene. docs/scenes.md describes the file.
#pragma once

#include "formats/bundle.h"
#include "orrery/scene.h"
#include "schema/look.h"

// Between them they have the keys of a scene's top map. Ends with NULL.
extern const orr_table *const orr_scene_tables[];

// All zero loads the scene as it is written.
typedef struct orr_scene_options {
    bool has_seed;
    uint64_t seed;
    orr_bytes params; // a packed map, laid over the scene's
    // Assets are kept only if this says how to write the models among them.
    const orr_encoding *model_encoding;
} orr_scene_options;

// What viewers are handed. An image is its PNG or JPEG file. A model is a map: `vertices` (binary: x, y, z,
// the normal and u, v, as little-endian float32), `indices` (binary: uint32, three a triangle), and `groups`:
// a list of {`material`?, `first`, `count`, `uv`}, which count indices.
typedef struct orr_asset {
    const char *name; // as a material, or a body's `mesh` or `model`, has it. A map's walls are "<map>"
    bool is_image;
    orr_buffer bytes;
} orr_asset;

// All that a scene has besides its world. It does not change, and needs neither the bundle nor the world.
typedef struct orr_scene {
    orr_look look;               // with the materials of the models' own libraries
    const char *rules;           // the script's name, or NULL
    orr_source script;           // decoded to UTF-8. Its name is for messages
    orr_bytes params;            // a packed map, or empty
    ORR_ARRAY(orr_asset) assets; // sorted by name
    orr_notes notes;
    orr_arena arena;
} orr_scene;

// The bundle gains the files that the scene names. One that keeps them loads again without touching the disk.
// `options` may be NULL. So may `scene`, and then the script is not read. Free the scene whether or not this
// succeeds.
orr_world *orr_scene_load_with(orr_bundle *bundle, const orr_scene_options *options, orr_scene *scene,
                               orr_error *error);
orr_world *orr_scene_load(orr_bundle *bundle, orr_error *error);
void orr_scene_free(orr_scene *scene);

// Or NULL. The scene's own text and its script are no assets.
const orr_asset *orr_scene_asset(const orr_scene *scene, const char *name);
