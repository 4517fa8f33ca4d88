// All the meshes and images there are to draw with: the built-in ones, and the server's as they arrive.
#pragma once

#include "base/index.h"
#include "viewers/d3d11/image.h"
#include "viewers/d3d11/mesh.h"

// The built-in meshes. Each round shape is there three times, each with half the slices of the one before.
enum {
    BOX_MESH,
    PLANE_MESH,
    SPHERE_MESH,
    CAPSULE_MESH = SPHERE_MESH + 3,
    BUILT_IN_MESHES = CAPSULE_MESH + 3
};

typedef struct asset {
    const char *name;
    bool is_mesh;
    uint32_t index; // among the meshes or the images, or ORR_NONE
    uint64_t hash;  // of the file that is there
} asset;

typedef struct assets {
    ORR_ARRAY(mesh) meshes;
    ORR_ARRAY(image) images; // first each default_map
    uint64_t edition;        // rises when one is replaced
    uint64_t revision;       // and this also when one is added

    // They are fetched one at a time, in the order that they were first wanted.
    ORR_ARRAY(asset) wanted;
    uint32_t fetched_count;
    orr_buffer download;
    orr_index by_name;
    orr_arena names;
} assets;

void assets_open(assets *store);
void assets_close(assets *store);

// Its index, or ORR_NONE while it has not come or if it is bad.
uint32_t assets_want(assets *store, const char *name, bool is_mesh);
// Fetches them all again, and keeps each until it turns out to have changed.
void assets_refresh(assets *store);

// The one to ask the server for, from `offset`, or NULL if all are here.
const char *assets_next(const assets *store, size_t *offset);
// Takes the `ack` or the `error` that answers that. False if the asset is given up on.
bool assets_receive(assets *store, const orr_value *answer, orr_error *error);
