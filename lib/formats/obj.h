// Wavefront OBJ meshes, as modelling tools export them.
#pragma once

#include "base/arena.h"
#include "base/memory.h"
#include "formats/source.h"
#include "orrery/body.h"

// The material of the triangles from here up to the next run.
typedef struct orr_material_run {
    const char *name;
    uint32_t first_triangle;
} orr_material_run;

// Starts as {0}.
typedef struct orr_obj {
    ORR_ARRAY(float) positions, normals; // x, y, z
    ORR_ARRAY(float) uvs;                // u, v
    // Three indices a triangle in each. A corner with no texture coordinate or normal has ORR_NONE.
    orr_indices corner_positions, corner_uvs, corner_normals;
    ORR_ARRAY(orr_material_run) materials;
    ORR_ARRAY(const char *) libraries; // of materials
    orr_arena names;
} orr_obj;

// Decodes the source in place. Free the mesh whether or not this succeeds.
bool orr_obj_read(orr_source *source, orr_obj *mesh, orr_error *error);
void orr_obj_free(orr_obj *mesh);
// Keeps only the names.
void orr_obj_free_geometry(orr_obj *mesh);

static inline orr_mesh_def orr_obj_mesh_def(const orr_obj *mesh) {
    return (orr_mesh_def){mesh->positions.items, mesh->positions.count / 3, mesh->corner_positions.items,
                          mesh->corner_positions.count / 3};
}
