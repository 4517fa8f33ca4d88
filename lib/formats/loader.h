// What the files that load a scene share: scene.c reads its keys and bodies, and the others what those name.
#pragma once

#include "base/index.h"
#include "formats/obj.h"
#include "formats/scene.h"

// The bits of a bundle file's `uses`.
enum { ORR_AS_MODEL = 1 << 0, ORR_AS_MESH = 1 << 1, ORR_AS_IMAGE = 1 << 2, ORR_AS_RIG = 1 << 3 };

typedef struct orr_named_obj {
    const char *name;
    orr_obj obj; // with no geometry, unless assets are kept
} orr_named_obj;

// A name, and where the scene's text first has it.
typedef struct orr_mention {
    const char *name;
    uint32_t offset;
} orr_mention;

typedef struct orr_loader {
    orr_bundle *bundle;
    const orr_scene_options *options;
    orr_scene *scene;
    orr_world *world;
    bool blamed; // the error is in another file, and already says where
    ORR_ARRAY(orr_named_obj) models;
    ORR_ARRAY(orr_mention) materials_used;
    orr_index materials_by_name; // of those, plus one
} orr_loader;

// scene_files.c. Each takes the string that names the file, and reads a file only once for each use.
bool orr_read_named_file(orr_loader *self, const orr_value *name, orr_source *source, orr_reading *reading);
bool orr_load_map(orr_loader *self, const orr_value *name, orr_reading *reading);
bool orr_load_model(orr_loader *self, const orr_value *name, orr_reading *reading);
bool orr_load_mesh(orr_loader *self, const orr_value *name, orr_reading *reading);
bool orr_load_rig(orr_loader *self, const orr_value *name, orr_reading *reading);

typedef struct orr_preload_keys {
    orr_names meshes, models, rigs;
} orr_preload_keys;

extern const orr_table orr_preload_table;
// A const orr_value *, which is a map from names to animations that are yet to be read.
extern const orr_field_type orr_unread_animations;

// These take the value of the scene's key, once its table has read it, or NULL.
bool orr_preload(orr_loader *self, const orr_value *preload, orr_reading *reading);
bool orr_load_animations(orr_loader *self, const orr_value *animations, orr_reading *reading);

// scene_look.c
// Notes the materials that a body's map names.
void orr_note_materials(orr_loader *self, const orr_value *body);
bool orr_load_image(orr_loader *self, const orr_value *name, orr_reading *reading);
// Once all else is read: loads images and material libraries, checks the names, and makes the assets.
bool orr_finish_look(orr_loader *self, const orr_value *materials, orr_reading *reading);
void orr_free_look_notes(orr_loader *self);

// scene_libraries.c: adds the materials that the models use to the scene's.
void orr_merge_libraries(orr_loader *self);
