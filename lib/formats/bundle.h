// A scene's text and every file that it names, whether they come from disk or from a recording.
#pragma once

#include "base/arena.h"
#include "base/memory.h"
#include "formats/source.h"

typedef struct orr_bundle_file {
    const char *name; // as the scene writes it
    const char *path; // where it is on disk, or NULL if it was handed in
    orr_buffer bytes;
    uint32_t uses; // for the loader: a bit for each way in which it has been read
} orr_bundle_file;

// Starts as {0}, or with `keep` set.
typedef struct orr_bundle {
    bool keep;        // hold on to each file's bytes, so that they can be recorded
    const char *root; // the folder that no file may be outside, and that paths start from; or NULL
    ORR_ARRAY(orr_bundle_file *) files; // the scene comes first
    void *by_name;                      // all but the scene, as a tsearch tree
    orr_arena arena;
} orr_bundle;

// The scene is either on disk, with its files beside it, or handed in first and followed by all of them.
void orr_bundle_open(orr_bundle *bundle, const char *scene_path);
// The same for a path from `root`. Reading a file is ORR_FORBIDDEN if its path is absolute, if it leads out
// of that folder by ".." or by a link, or if it is not an ordinary file.
void orr_bundle_open_within(orr_bundle *bundle, const char *root, const char *scene_path);
void orr_bundle_add(orr_bundle *bundle, const char *name, orr_bytes bytes);
void orr_bundle_free(orr_bundle *bundle);

// The file that the scene calls `name`, or NULL if the bundle was handed in without it.
orr_bundle_file *orr_bundle_find(orr_bundle *bundle, const char *name);
// Takes back the file that was last added by finding it, when it is optional and could not be read.
void orr_bundle_drop_last(orr_bundle *bundle);
// Gives the caller its own copy of the bytes, to decode and to free.
bool orr_bundle_read(const orr_bundle *bundle, orr_bundle_file *file, orr_source *source, orr_error *error);
