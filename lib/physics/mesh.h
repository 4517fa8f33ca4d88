// A triangle mesh with its own tree. It never changes, so copies of a world share it.
#pragma once

#include "orrery/body.h"
#include "physics/tree.h"

typedef struct orr_mesh {
    char *name;
    orr_mesh_def def; // as given, in memory of its own
    uint64_t hash;
    orr_bounds bounds;
    orr_tree tree; // an item is a triangle plus one; triangles with no area are left out
    uint32_t references;
} orr_mesh;

// Checks the mesh, and gives it with one reference.
orr_mesh *orr_mesh_create(const char *name, const orr_mesh_def *def, orr_error *error);
void orr_mesh_retain(orr_mesh *mesh);
void orr_mesh_release(orr_mesh *mesh);

// A whole row may be read from here.
static inline const float *orr_mesh_vertex(const orr_mesh *mesh, uint32_t triangle, int corner) {
    return &mesh->def.vertices[3 * (size_t)mesh->def.triangles[3 * (size_t)triangle + (size_t)corner]];
}

static inline vec3s orr_mesh_corner(const orr_mesh *mesh, uint32_t triangle, int corner) {
    return orr_vec3(orr_mesh_vertex(mesh, triangle, corner));
}
