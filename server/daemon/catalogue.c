// The names of the scenes that a match can be created from.
#include "server/daemon/hub.h"

#include "schema/text.h"

#include <dirent.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { MOST_LISTED = 1024 };

static int may_be_named(const struct dirent *entry) {
    size_t size = strlen(entry->d_name);
    return entry->d_name[0] != '.' && orr_utf8_span(entry->d_name, size) == size;
}

// A scene is NAME.json, or NAME/NAME.json with its folder. Others can be named, though they are not listed.
static void write_entry(const char *folder, const char *name, orr_writer *writer) {
    const char *extension = strrchr(name, '.');
    char path[PATH_MAX];
    if (extension && strcasecmp(extension, ".json") == 0)
        orr_write_string(writer, name);
    else if (snprintf(path, sizeof path, "%s/%s/%s.json", folder, name, name) < PATH_MAX &&
             access(path, R_OK) == 0)
        orr_write_string(writer, path + strlen(folder) + 1);
}

void write_scene_names(const stage *shared, orr_writer *writer) {
    orr_open_list(writer);
    bool own_listed = !shared->own_name;
    char name[64];
    for (size_t i = 0; built_in_name(i, name); i++) {
        own_listed = own_listed || strcmp(name, shared->own_name) == 0;
        orr_write_string(writer, name);
    }
    if (!own_listed) orr_write_string(writer, shared->own_name);
    struct dirent **entries = NULL;
    int count = shared->folder ? scandir(shared->folder, &entries, may_be_named, alphasort) : 0;
    for (int i = 0; i < count; i++) {
        if (i < MOST_LISTED) write_entry(shared->folder, entries[i]->d_name, writer);
        free(entries[i]);
    }
    free(entries);
    orr_close(writer);
}
