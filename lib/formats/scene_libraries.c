// The material libraries of a scene's models. Exporters name them, and their images, whether or not anyone
// kept those. So one that cannot be read is no error: it leaves the default look, and a note.
#include "formats/loader.h"
#include "formats/mtl.h"
#include "match/world.h"
#include "schema/text.h"

#include <stdio.h>

// The scene's name for a material of a library, as the latest model to use it has it.
typedef struct adoption {
    uint32_t model; // plus one
    const char *name;
} adoption;

// A library or an image. Many models may name one, and it is read only once.
typedef struct tried_file {
    const char *name;
    bool is_image, good;
    orr_material_list materials; // sorted by name
    adoption *adoptions;         // one for each
} tried_file;

typedef struct merger {
    orr_loader *loader;
    ORR_ARRAY(tried_file *) tried;
    orr_index tried_by_name; // of those, plus one
    orr_material_list added;
    orr_arena arena;
} merger;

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

// If it cannot be read, the bundle is left without it.
static void read_file(orr_loader *loader, const char *owner, const orr_value *name, tried_file *file) {
    uint32_t known = loader->bundle->files.count;
    orr_error error;
    orr_reading reading = {.error = &error};
    orr_source library = {0};
    file->good = file->is_image ? orr_load_image(loader, name, &reading)
                                : orr_read_named_file(loader, name, &library, &reading) &&
                                      orr_mtl_read(&library, &loader->scene->arena, &file->materials, &error);
    orr_buffer_free(&library.bytes);
    if (file->good) return;
    if (loader->bundle->files.count > known) orr_bundle_drop_last(loader->bundle);
    orr_note(&(orr_source){owner, .notes = &loader->scene->notes}, NULL, "its %s is left out: %s",
             file->is_image ? "image" : "material library", error.message);
}

static tried_file *try_file(merger *self, const char *owner, const char *path, bool is_image) {
    orr_value name = name_beside(owner, path, &self->loader->scene->arena);
    uint32_t hash = orr_hash_label(name.text), probes = 0, place;
    while ((place = orr_index_next(&self->tried_by_name, hash, &probes))) {
        tried_file *known = self->tried.items[place - 1];
        if (known->is_image == is_image && strcmp(known->name, name.text) == 0) return known;
    }
    tried_file *file = orr_arena_copy(&self->arena, &(tried_file){name.text, is_image}, sizeof *file);
    *ORR_APPEND(&self->tried) = file;
    orr_index_add(&self->tried_by_name, hash, self->tried.count);
    read_file(self->loader, owner, &name, file);
    for (uint32_t i = 0; i < file->materials.count; i++) {
        orr_paint *base = &file->materials.items[i].base;
        const tried_file *image = base->image ? try_file(self, file->name, base->image, true) : NULL;
        base->image = image && image->good ? image->name : NULL;
    }
    orr_sort_materials(file->materials.items, file->materials.count);
    file->adoptions = orr_arena_alloc(&self->arena, file->materials.count * sizeof *file->adoptions);
    return file;
}

// The scene's own material of a name wins. Two models may each have a "Material", so the later one's name
// gets that model's number.
static const char *adopt(const orr_loader *loader, uint32_t model, orr_material material,
                         orr_material_list *added) {
    if (!*material.name || orr_find_material(&loader->scene->look.materials, material.name) ||
        loader->scene->look.materials.count + added->count >= ORR_MAX_MATERIALS)
        return material.name;
    const char *plain = material.name;
    for (uint32_t i = 0, tries = 0; i < added->count; i++) {
        if (strcmp(added->items[i].name, material.name) != 0) continue;
        char name[ORR_MAX_NAME_BYTES + 1];
        snprintf(name, sizeof name, "%u:%.200s", model + ++tries, plain);
        name[orr_utf8_span(name, strlen(name))] = '\0';
        material.name = orr_arena_string(&loader->scene->arena, name);
    }
    *ORR_APPEND(added) = material;
    return material.name;
}

static void note_unknown(orr_scene *scene, const orr_named_obj *model, tried_file *const *libraries,
                         const char *name) {
    if (scene->notes.count == ORR_MAX_NOTES || orr_find_material(&scene->look.materials, name)) return;
    orr_guess guess = {.wrong = name};
    for (uint32_t i = 0; i < model->obj.libraries.count; i++)
        for (uint32_t k = 0; k < libraries[i]->materials.count; k++)
            orr_guess_offer(&guess, libraries[i]->materials.items[k].name);
    if (guess.nearest)
        orr_note(&(orr_source){model->name, .notes = &scene->notes}, NULL,
                 "its libraries have no material %s; the nearest name is %s", orr_quote(name).text,
                 orr_quote(guess.nearest).text);
}

// The scene's name for a material that a model uses. The first of its libraries to have one wins.
static const char *resolve(merger *self, uint32_t index, tried_file *const *libraries, const char *name) {
    const orr_named_obj *model = &self->loader->models.items[index];
    for (uint32_t i = 0; i < model->obj.libraries.count; i++) {
        const orr_material_list *own = &libraries[i]->materials;
        const orr_material *material = orr_find_material(&(orr_materials){own->items, own->count}, name);
        if (!material) continue;
        adoption *adopted = &libraries[i]->adoptions[material - own->items];
        if (adopted->model != index + 1)
            *adopted = (adoption){index + 1, adopt(self->loader, index, *material, &self->added)};
        return adopted->name;
    }
    note_unknown(self->loader->scene, model, libraries, name);
    return name;
}

static void merge_model(merger *self, uint32_t index) {
    const orr_named_obj *model = &self->loader->models.items[index];
    const orr_obj *obj = &model->obj;
    tried_file **libraries = orr_arena_alloc(&self->arena, obj->libraries.count * sizeof(tried_file *));
    for (uint32_t i = 0; i < obj->libraries.count; i++)
        libraries[i] = try_file(self, model->name, obj->libraries.items[i], false);
    for (uint32_t i = 0; i < obj->materials.count; i++)
        obj->materials.items[i].name = resolve(self, index, libraries, obj->materials.items[i].name);
}

void orr_merge_libraries(orr_loader *self) {
    merger merging = {self};
    for (uint32_t i = 0; i < self->models.count; i++) merge_model(&merging, i);
    orr_materials *materials = &self->scene->look.materials;
    orr_material_list *all = &merging.added;
    for (uint32_t i = 0; i < materials->count; i++) *ORR_APPEND(all) = materials->items[i];
    orr_sort_materials(all->items, all->count);
    *materials = (orr_materials){
        orr_arena_copy(&self->scene->arena, all->items, all->count * sizeof *all->items), all->count};
    ORR_RELEASE_ARRAY(all);
    for (uint32_t i = 0; i < merging.tried.count; i++) ORR_RELEASE_ARRAY(&merging.tried.items[i]->materials);
    ORR_RELEASE_ARRAY(&merging.tried);
    orr_index_free(&merging.tried_by_name);
    orr_arena_free(&merging.arena);
}
