// The scenes that are built into the program.
#include "server/built_in.h"

#include "server/embedded.h"

#include <stdio.h>

extern const embedded_file built_in_scenes[];

// The length of the scene's name if this file is a scene, or else 0.
static int scene_name_length(const embedded_file *file) {
    const char *slash = strchr(file->name, '/'), *own_name = slash ? slash + 1 : file->name;
    size_t length = strcspn(file->name, "/.");
    bool is_scene = strncmp(own_name, file->name, length) == 0 && strcmp(own_name + length, ".json") == 0;
    return is_scene ? (int)length : 0;
}

static orr_bytes bytes_of(const embedded_file *file) {
    return (orr_bytes){(const uint8_t *)file->bytes, file->size};
}

bool built_in_open(const char *name, orr_bundle *bundle) {
    size_t length = strlen(name);
    const embedded_file *scene = built_in_scenes;
    while (scene->name &&
           (strncmp(scene->name, name, length) != 0 || scene_name_length(scene) != (int)length))
        scene++;
    if (!scene->name || length == 0) return false;
    orr_bundle_add(bundle, name, bytes_of(scene));
    for (const embedded_file *file = built_in_scenes; file->name; file++)
        if (file != scene && strncmp(file->name, name, length) == 0 && file->name[length] == '/')
            orr_bundle_add(bundle, file->name + length + 1, bytes_of(file));
    return true;
}

orr_bytes built_in_file(const char *name) {
    const embedded_file *file = embedded_find(built_in_scenes, name);
    return file ? bytes_of(file) : (orr_bytes){0};
}

bool built_in_name(size_t index, char name[64]) {
    for (const embedded_file *file = built_in_scenes; file->name; file++) {
        if (!scene_name_length(file) || index-- > 0) continue;
        snprintf(name, 64, "%.*s", scene_name_length(file), file->name);
        return true;
    }
    return false;
}

void print_scene_notes(void) {
    printf("SCENE is a JSON file, or the name of a built-in scene:");
    char name[64];
    for (size_t i = 0; built_in_name(i, name); i++) printf(" %s", name);
    printf("\n");
}
