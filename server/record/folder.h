// A folder of recordings: naming a new one, listing them, and keeping the folder within its caps.
#pragma once

#include "base/memory.h"
#include "formats/recording/records.h"

// Makes the folder if need be, and finds that files can be made in it.
bool folder_prepare(const char *folder, orr_error *error);
// A new file, named for the match and the time of the segment that it will start with.
orr_tape *folder_create_recording(const char *folder, const orr_record *segment, orr_error *error);
// A new file survives a power cut only once its folder does.
void folder_sync(const char *folder);

typedef struct folder_file {
    const char *path, *name;
    uint64_t bytes;
    double modified_s; // since 1970
} folder_file;

// Starts as {0}.
typedef struct folder_listing {
    ORR_ARRAY(folder_file) files;
    orr_arena arena;
} folder_listing;

// The plain files named NAME.orr, by name. Links are left out, so nothing outside the folder is reached.
bool folder_list(const char *folder, folder_listing *listing, orr_error *error);
// The path of a file that would be listed, in the arena, or NULL.
const char *folder_find(const char *folder, const char *name, orr_arena *arena);
void folder_listing_free(folder_listing *listing);

typedef struct folder_caps {
    double bytes, seconds; // 0 is no cap
    bool spares_unfinished;
} folder_caps;

// Deletes the oldest recordings until the caps are met, but none that is being written. It stops after a few,
// and then gives false.
bool folder_prune(const char *folder, const folder_caps *caps);
