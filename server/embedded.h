// Files that are built into the program. make/embed.mk makes the lists.
#pragma once

#include <stddef.h>

// A list of these ends with a NULL name.
typedef struct embedded_file {
    const char *name;  // with its folders, as "maze/walls.map"
    const char *bytes; // and then a zero byte
    size_t size;
} embedded_file;

// NULL if the list has none of that name.
const embedded_file *embedded_find(const embedded_file *files, const char *name);
