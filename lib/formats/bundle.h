// A scene's text and every file that it names, whether they come from disk or from a recording.
#pragma once

#include "base/arena.h"
#include "base/memory.h"
#include "formats/source.h"

typedef struct orr_bundle_file {
    const char *name; // as the scene writes it
    const char *path; // where it is on disk, or NULL if it was handed in
    orr_buffer bytes;
    bool loaded; // as a mesh or a model: it has been checked
    bool solid;  // the world has it as a mesh
} orr_bundle_file;

// Starts as {0}, or with `keep` set.
typedef struct orr_bundle {
    bool keep;                          // hold on to each file's bytes, so that they can be recorded
    ORR_ARRAY(orr_bundle_file *) files; // the scene comes first
    void *by_name;                      // all but the scene, as a tsearch tree
    orr_arena arena;
} orr_bundle;

// The scene is either on disk, with its files beside it, or handed in first and followed by all of them.
void orr_bundle_open(orr_bundle *bundle, const char *scene_path);
void orr_bundle_add(orr_bundle *bundle, const char *name, orr_bytes bytes);
void orr_bundle_free(orr_bundle *bundle);

// The file that the scene calls `name`, or NULL if the bundle was handed in without it.
orr_bundle_file *orr_bundle_find(orr_bundle *bundle, const char *name);
// Gives the caller its own copy of the bytes, to decode and to free.
bool orr_bundle_read(const orr_bundle *bundle, orr_bundle_file *file, orr_source *source, orr_error *error);
