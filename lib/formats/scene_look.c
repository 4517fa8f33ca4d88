// A scene's look: its images, the names of its materials, and the assets that viewers are handed.
#include "base/error.h"
#include "formats/image.h"
#include "formats/loader.h"
#include "formats/model.h"
#include "match/world.h"
#include "schema/text.h"

#include <stdlib.h>

static void note_material(orr_loader *self, const orr_value *name) {
    if (!name || name->type != ORR_STRING) return;
    uint32_t hash = orr_hash_label(name->text), probes = 0, place;
    while ((place = orr_index_next(&self->materials_by_name, hash, &probes)))
        if (strcmp(self->materials_used.items[place - 1].name, name->text) == 0) return;
    *ORR_APPEND(&self->materials_used) =
        (orr_mention){orr_arena_string(&self->scene->arena, name->text), name->offset};
    orr_index_add(&self->materials_by_name, hash, self->materials_used.count);
}

void orr_note_materials(orr_loader *self, const orr_value *body) {
    const orr_value *parts = orr_value_get(body, "shapes"), *bones = orr_value_get(body, "bone_materials");
    note_material(self, orr_value_get(body, "material"));
    for (const orr_value *part = parts ? parts->first : NULL; part; part = part->next)
        note_material(self, orr_value_get(part, "material"));
    for (const orr_value *bone = bones && bones->count ? bones->first : NULL; bone; bone = bone->next)
        note_material(self, bone);
}

// A scene with no `materials` may call its bodies' materials what it likes.
static bool check_names(const orr_loader *self, orr_reading *reading) {
    const orr_materials *known = &self->scene->look.materials;
    for (uint32_t i = 0; known->count && i < self->materials_used.count; i++) {
        const orr_mention *used = &self->materials_used.items[i];
        if (orr_find_material(known, used->name)) continue;
        orr_guess guess = {.wrong = used->name};
        for (uint32_t k = 0; k < known->count; k++) orr_guess_offer(&guess, known->items[k].name);
        return orr_refuse(reading, used->offset, ORR_NOT_FOUND,
                          "there is no material %s; the nearest name is %s", orr_quote(used->name).text,
                          orr_quote(guess.nearest).text);
    }
    return true;
}

static orr_buffer *add_asset(orr_scene *scene, const char *name, bool is_image) {
    orr_asset *asset = ORR_APPEND(&scene->assets);
    *asset = (orr_asset){orr_arena_string(&scene->arena, name), is_image};
    return &asset->bytes;
}

bool orr_load_image(orr_loader *self, const orr_value *name, orr_reading *reading) {
    orr_bundle_file *file = orr_bundle_find(self->bundle, name->text);
    if (file && file->uses & ORR_AS_IMAGE) return true;
    // Only the author's own files are decoded here, and only once. Those of a recording are a stranger's.
    bool from_disk = file && !file->bytes.data && file->path;
    orr_source source = {0};
    bool good = orr_read_named_file(self, name, &source, reading) &&
                (orr_check_image(orr_buffer_bytes(&source.bytes), from_disk, reading->error) ||
                 orr_blame_file(source.name, reading->error));
    if (good && file) file->uses |= ORR_AS_IMAGE;
    if (good && self->options->model_encoding)
        *add_asset(self->scene, name->text, true) = source.bytes;
    else
        orr_buffer_free(&source.bytes);
    return good;
}

static bool load_images(orr_loader *self, const orr_value *materials, orr_reading *reading) {
    for (const orr_value *material = materials ? materials->first : NULL; material; material = material->next)
        for (const orr_value *key = material->type == ORR_MAP ? material->first : NULL; key; key = key->next)
            if (key->type == ORR_STRING && !orr_load_image(self, key, reading)) return false;
    return true;
}

static void add_model(orr_loader *self, const char *name, const orr_obj *obj) {
    orr_writer writer = {.encoding = self->options->model_encoding,
                         .out = add_asset(self->scene, name, false)};
    orr_write_model(obj, &writer);
}

static void add_walls(orr_loader *self) {
    const orr_physics *physics = &self->world->physics;
    uint32_t index = orr_find_mesh(physics, ORR_MAP_MESH);
    if (index == ORR_NONE) return;
    const orr_mesh_def *walls = &physics->meshes.items[index]->def;
    add_model(self, ORR_MAP_MESH,
              &(orr_obj){.positions = {(float *)walls->vertices, 3 * walls->vertex_count},
                         .corner_positions = {(uint32_t *)walls->triangles, 3 * walls->triangle_count}});
}

static int compare_assets(const void *left, const void *right) {
    return strcmp(((const orr_asset *)left)->name, ((const orr_asset *)right)->name);
}

bool orr_finish_look(orr_loader *self, const orr_value *materials, orr_reading *reading) {
    if (!load_images(self, materials, reading)) return false;
    orr_merge_libraries(self);
    if (materials && !check_names(self, reading)) return false;
    if (!self->options->model_encoding) return true;
    for (uint32_t i = 0; i < self->models.count; i++)
        add_model(self, self->models.items[i].name, &self->models.items[i].obj);
    add_walls(self);
    ORR_SORT(&self->scene->assets, compare_assets);
    return true;
}

void orr_free_look_notes(orr_loader *self) {
    for (uint32_t i = 0; i < self->models.count; i++) orr_obj_free(&self->models.items[i].obj);
    ORR_RELEASE_ARRAY(&self->models);
    ORR_RELEASE_ARRAY(&self->materials_used);
    orr_index_free(&self->materials_by_name);
}

const orr_asset *orr_scene_asset(const orr_scene *scene, const char *name) {
    if (!scene->assets.count) return NULL;
    return bsearch(&(orr_asset){.name = name}, scene->assets.items, scene->assets.count, sizeof(orr_asset),
                   compare_assets);
}
