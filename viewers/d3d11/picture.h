// One frame, as plain data: all that a renderer needs, with the eye at the origin.
#pragma once

#include "base/index.h"
#include "viewers/d3d11/camera.h"
#include "viewers/d3d11/image.h"
#include "viewers/d3d11/mesh.h"

// A vertex goes to position + rotation * (its position * size + its end * half_length along Y).
// Its coordinates are multiplied by uv_scale, and on a box's face by the repeats along that face.
typedef struct instance {
    float rotation[4];
    float position[3], half_length;
    float size[3], uv_scale;
    float colour[4];
    float repeats[3];
} instance;

// In the order that they are drawn. The shadows of the solid ones fall on the ground.
typedef enum layer { GROUND_LAYER, PLANE_LAYER, SOLID_LAYER, TRANSLUCENT_LAYER } layer;

enum { BASE_MAP, DARK_MAP, DETAIL_MAP, MAP_COUNT };

// What the instances of one draw call share. It is compared and hashed as bytes.
typedef struct batch_key {
    layer layer;
    uint32_t mesh, group;
    uint32_t two_sided;
    uint32_t maps[MAP_COUNT];
    float ambient[3];
} batch_key;

typedef struct batch {
    batch_key key;
    ORR_ARRAY(instance) instances;
} batch;

// Starts as {0}.
typedef struct picture {
    mat4s to_clip;
    camera_axes lens;
    float light_direction[3], diffuse[3];
    bool has_shadows;
    mat4s flatten; // onto the ground, along the light

    // Batches name these by index. None changes until the edition does, so a renderer may keep copies.
    const mesh *meshes;
    const image *images;
    uint64_t edition;

    ORR_ARRAY(batch) batches; // some may be empty
    orr_index by_key;
} picture;

// Empties the batches, and forgets them too if the edition is another.
void picture_clear(picture *frame, uint64_t edition);
// The index of the batch with this key, which holds for the edition.
uint32_t picture_batch(picture *frame, const batch_key *key);
void picture_free(picture *frame);
