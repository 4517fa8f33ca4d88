// How a definition is drawn: the meshes, maps and colours that viewers/README.md gives its shapes.
#pragma once

#include "proto/c/orrery/client.h"
#include "schema/look.h"
#include "viewers/d3d11/assets.h"
#include "viewers/d3d11/picture.h"

// One instance of one mesh's group.
typedef struct piece {
    batch_key key;
    uint32_t batch; // that has this key
    instance drawn; // posed in its body's frame
    uint32_t part;  // as in orr_posed
    bool tinted_by_id;
} piece;

// Starts as {0}.
typedef struct outfit {
    ORR_ARRAY(piece) pieces; // in order of part
    bool is_plane;
    // Its extent in its body's frame: a sphere about the origin, or if `radius` is 0 a box.
    float radius, least[3], most[3];
} outfit;

typedef struct wardrobe {
    const orr_look *look;
    assets *store;       // which is asked for what is missing
    uint32_t coarseness; // of round shapes, from 0 to 2
} wardrobe;

// Replaces its pieces, and leaves their batches to the caller. Until a model has come, the shapes stand in.
void outfit_make(outfit *made, const orr_definition *definition, const wardrobe *from);

vec4s palette_colour(uint64_t number);
