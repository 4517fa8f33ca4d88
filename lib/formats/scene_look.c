// A scene's look: its images, its models' material libraries, and the assets that viewers are handed.
#include "base/error.h"
#include "formats/image.h"
#include "formats/loader.h"
#include "formats/model.h"
#include "match/world.h"
#include "schema/text.h"

#include <stdio.h>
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

static bool load_image(orr_loader *self, const orr_value *name, orr_reading *reading) {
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
            if (key->type == ORR_STRING && !load_image(self, key, reading)) return false;
    return true;
}

// Material libraries. Exporters name them, and their images, whether or not anyone kept those. So one that
// cannot be read is no error: it leaves the default look, and a note.

// The scene's name for a file that the file `owner` names. An absolute path is of the artist's own machine.
static orr_value name_beside(const char *owner, const char *path, orr_arena *arena) {
    size_t folder = strlen(owner),
           start = path[0] == '/' || path[0] == '\\' || strchr(path, ':') ? strlen(path) : 0;
    while (folder > 0 && !strchr("/\\", owner[folder - 1])) folder--;
    while (start > 0 && !strchr("/\\:", path[start - 1])) start--;
    char name[ORR_MAX_NAME_BYTES + 1];
    snprintf(name, sizeof name, "%.*s%s", (int)folder, owner, path + start);
    name[orr_utf8_span(name, strlen(name))] = '\0';
    return (orr_value){ORR_STRING, .text = orr_arena_string(arena, name)};
}

// Reads a library into `found`, or else an image. If it cannot be read, the bundle is left without it.
static bool try_file(orr_loader *self, const char *owner, const orr_value *name, orr_material_list *found) {
    uint32_t known = self->bundle->files.count;
    orr_error error;
    orr_reading reading = {.error = &error};
    orr_source library = {0};
    bool good = found ? orr_read_named_file(self, name, &library, &reading) &&
                            orr_mtl_read(&library, &self->scene->arena, found, &error)
                      : load_image(self, name, &reading);
    orr_buffer_free(&library.bytes);
    if (good) return true;
    if (self->bundle->files.count > known) orr_bundle_drop_last(self->bundle);
    orr_note(&(orr_source){owner, .notes = &self->scene->notes}, NULL, "its %s is left out: %s",
             found ? "material library" : "image", error.message);
    return false;
}

static void read_libraries(orr_loader *self, const orr_named_obj *model, orr_material_list *found) {
    orr_arena *arena = &self->scene->arena;
    for (uint32_t i = 0; i < model->obj.libraries.count; i++) {
        orr_value name = name_beside(model->name, model->obj.libraries.items[i], arena);
        uint32_t first = found->count;
        try_file(self, model->name, &name, found);
        for (uint32_t k = first; k < found->count; k++) {
            orr_paint *base = &found->items[k].base;
            if (!base->image) continue;
            orr_value image = name_beside(name.text, base->image, arena);
            base->image = try_file(self, name.text, &image, NULL) ? image.text : NULL;
        }
    }
    orr_sort_materials(found->items, found->count);
}

static void note_unknown(const orr_loader *self, const char *model, const char *name,
                         const orr_material_list *own) {
    orr_scene *scene = self->scene;
    if (!own->count || scene->notes.count == ORR_MAX_NOTES || orr_find_material(&scene->look.materials, name))
        return;
    orr_guess guess = {.wrong = name};
    for (uint32_t i = 0; i < own->count; i++) orr_guess_offer(&guess, own->items[i].name);
    orr_note(&(orr_source){model, .notes = &scene->notes}, NULL,
             "its libraries have no material %s; the nearest name is %s", orr_quote(name).text,
             orr_quote(guess.nearest).text);
}

// The scene's own material of a name wins. Two models may each have a "Material", so the later one's name
// gets that model's number.
static const char *adopt(const orr_loader *self, uint32_t model, orr_material material,
                         orr_material_list *added) {
    if (!*material.name || orr_find_material(&self->scene->look.materials, material.name) ||
        self->scene->look.materials.count + added->count >= ORR_MAX_MATERIALS)
        return material.name;
    const char *plain = material.name;
    for (uint32_t i = 0, tries = 0; i < added->count; i++) {
        if (strcmp(added->items[i].name, material.name) != 0) continue;
        char name[ORR_MAX_NAME_BYTES + 1];
        snprintf(name, sizeof name, "%u:%.200s", model + ++tries, plain);
        name[orr_utf8_span(name, strlen(name))] = '\0';
        material.name = orr_arena_string(&self->scene->arena, name);
    }
    *ORR_APPEND(added) = material;
    return material.name;
}

static void merge_library(orr_loader *self, uint32_t model, orr_material_list *added) {
    orr_obj *obj = &self->models.items[model].obj;
    orr_material_list own = {0};
    read_libraries(self, &self->models.items[model], &own);
    const char **names = orr_arena_alloc(&obj->names, own.count * sizeof *names);
    for (uint32_t i = 0; i < obj->materials.count; i++) {
        const char **used = &obj->materials.items[i].name;
        const orr_material *material = orr_find_material(&(orr_materials){own.items, own.count}, *used);
        if (!material) {
            note_unknown(self, self->models.items[model].name, *used, &own);
            continue;
        }
        const char **name = &names[material - own.items];
        if (!*name) *name = adopt(self, model, *material, added);
        *used = *name;
    }
    ORR_RELEASE_ARRAY(&own);
}

static void merge_libraries(orr_loader *self) {
    orr_materials *materials = &self->scene->look.materials;
    orr_material_list all = {0};
    for (uint32_t i = 0; i < self->models.count; i++) merge_library(self, i, &all);
    for (uint32_t i = 0; i < materials->count; i++) *ORR_APPEND(&all) = materials->items[i];
    orr_sort_materials(all.items, all.count);
    *materials = (orr_materials){
        orr_arena_copy(&self->scene->arena, all.items, all.count * sizeof *all.items), all.count};
    ORR_RELEASE_ARRAY(&all);
}

// Assets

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
    merge_libraries(self);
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
