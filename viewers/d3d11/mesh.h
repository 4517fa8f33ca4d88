// Triangles: the unit shapes of viewers/README.md, and the meshes that a server sends.
#pragma once

#include "base/memory.h"
#include "schema/value.h"

typedef struct mesh_vertex {
    float position[3], normal[3], uv[2];
    float end; // of a capsule: 1 in the upper half and -1 in the lower
} mesh_vertex;

// A run of indices that share a material.
typedef struct mesh_group {
    const char *material; // or NULL
    uint32_t first, count;
    bool projected; // its coordinates are positions, in the mesh's own unit, and not shares of a map
} mesh_group;

// Each function below fills one that is {0}.
typedef struct mesh {
    ORR_ARRAY(mesh_vertex) vertices;
    orr_indices indices;
    ORR_ARRAY(mesh_group) groups;
    float least[3], most[3]; // of a box, or of a server's mesh
    orr_arena names;
} mesh;

// From -1 to 1 on each axis, with each face's coordinates from 0 to 1.
void mesh_box(mesh *box);
// Of radius 1. A capsule's halves still touch: each vertex moves along Y by its `end`.
void mesh_sphere(mesh *sphere, uint32_t slices);
void mesh_capsule(mesh *capsule, uint32_t slices);
// The square from -1 to 1 in X and Z, facing up, with (x, z) for coordinates.
void mesh_plane(mesh *plane);

// Reads a mesh asset. A refused one is left empty.
bool mesh_read(mesh *read, orr_bytes asset, orr_error *error);
void mesh_free(mesh *freed);
