// A scene's text and every file that it names.
#include "formats/bundle.h"

#include "formats/folder.h"

#include <search.h>

static int compare_names(const void *a, const void *b) {
    return strcmp(((const orr_bundle_file *)a)->name, ((const orr_bundle_file *)b)->name);
}

static orr_bundle_file *add_file(orr_bundle *bundle, const char *name) {
    orr_bundle_file *file = orr_arena_alloc(&bundle->arena, sizeof *file);
    file->name = orr_arena_string(&bundle->arena, name);
    if (bundle->files.count > 0) tsearch(file, &bundle->by_name, compare_names);
    *ORR_APPEND(&bundle->files) = file;
    return file;
}

void orr_bundle_open(orr_bundle *bundle, const char *scene_path) {
    const char *slash = strrchr(scene_path, '/');
    add_file(bundle, slash ? slash + 1 : scene_path)->path = orr_arena_string(&bundle->arena, scene_path);
}

void orr_bundle_open_within(orr_bundle *bundle, const char *root, const char *scene_path) {
    bundle->root = orr_arena_string(&bundle->arena, root);
    orr_bundle_open(bundle, scene_path);
}

void orr_bundle_drop_last(orr_bundle *bundle) {
    orr_bundle_file *file = bundle->files.items[--bundle->files.count];
    if (bundle->files.count > 0) tdelete(file, &bundle->by_name, compare_names);
    orr_buffer_free(&file->bytes);
}

void orr_bundle_add(orr_bundle *bundle, const char *name, orr_bytes bytes) {
    orr_buffer_append(&add_file(bundle, name)->bytes, bytes.data, bytes.size);
}

void orr_bundle_free(orr_bundle *bundle) {
    while (bundle->files.count > 0) orr_bundle_drop_last(bundle);
    ORR_RELEASE_ARRAY(&bundle->files);
    orr_arena_free(&bundle->arena);
}

// A name is relative to the scene's folder. A scene written on Windows may have backslashes in it.
static const char *path_of(orr_bundle *bundle, const char *name) {
    const orr_bundle_file *scene = bundle->files.items[0];
    size_t folder = name[0] == '/' ? 0 : strlen(scene->path) - strlen(scene->name), length = strlen(name);
    char *path = orr_arena_alloc(&bundle->arena, folder + length + 1);
    orr_copy(path, scene->path, folder);
    for (size_t i = 0; i < length; i++) path[folder + i] = (char)(name[i] == '\\' ? '/' : name[i]);
    return path;
}

orr_bundle_file *orr_bundle_find(orr_bundle *bundle, const char *name) {
    orr_bundle_file *const *known = tfind(&(orr_bundle_file){.name = name}, &bundle->by_name, compare_names);
    if (known) return *known;
    if (!bundle->files.items[0]->path) return NULL;
    orr_bundle_file *file = add_file(bundle, name);
    file->path = path_of(bundle, name);
    return file;
}

bool orr_bundle_read(const orr_bundle *bundle, orr_bundle_file *file, orr_source *source, orr_error *error) {
    *source = (orr_source){.name = file->path ? file->path : file->name};
    if (file->path && !file->bytes.data) {
        orr_buffer *bytes = bundle->keep ? &file->bytes : &source->bytes;
        if (!(bundle->root ? orr_read_file_within(bundle->root, file->path, bytes, error)
                           : orr_read_file(file->path, bytes, error))) {
            orr_buffer_free(bytes);
            return false;
        }
    }
    if (file->bytes.data) orr_buffer_append(&source->bytes, file->bytes.data, file->bytes.size);
    return true;
}
