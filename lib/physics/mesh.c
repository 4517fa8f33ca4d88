// Checking a triangle mesh and building its tree.
#include "physics/mesh.h"

#include "base/error.h"
#include "base/hash.h"

// In the file's own units. A body's scale must still bring the mesh within the world.
static const float farthest_vertex = 1e9F;

static bool check(const orr_mesh_def *def, orr_error *error) {
    if (!def->vertices || !def->triangles || !def->triangle_count)
        return orr_fail(error, ORR_INVALID, "the mesh has no triangles; expected at least one");
    if (def->triangle_count > ORR_MAX_TRIANGLES || def->vertex_count > 3 * ORR_MAX_TRIANGLES)
        return orr_fail(error, ORR_LIMIT, "the mesh is too large; expected at most %d triangles",
                        ORR_MAX_TRIANGLES);
    for (uint32_t i = 0; i < 3 * def->vertex_count; i++)
        if (!(w_abs(def->vertices[i]) <= farthest_vertex))
            return orr_fail(error, ORR_INVALID, "vertex %u has the coordinate %g; expected one within %g",
                            i / 3, (double)def->vertices[i], (double)farthest_vertex);
    for (uint32_t i = 0; i < 3 * def->triangle_count; i++)
        if (def->triangles[i] >= def->vertex_count)
            return orr_fail(error, ORR_INVALID, "triangle %u uses vertex %u; expected one below %u", i / 3,
                            def->triangles[i], def->vertex_count);
    return true;
}

// A sliver's normal is mostly rounding error, and its neighbours cover its edges anyway.
static bool has_area(const orr_mesh *mesh, uint32_t triangle) {
    vec3s first = orr_mesh_corner(mesh, triangle, 0);
    vec3s u = glms_vec3_sub(orr_mesh_corner(mesh, triangle, 1), first);
    vec3s v = glms_vec3_sub(orr_mesh_corner(mesh, triangle, 2), first);
    float longest = w_max(glms_vec3_norm(u), glms_vec3_norm(v));
    if (longest < 1e-12F) return false;
    return glms_vec3_norm(glms_vec3_cross(glms_vec3_divs(u, longest), glms_vec3_divs(v, longest))) > 1e-6F;
}

static orr_bounds triangle_bounds(const orr_mesh *mesh, uint32_t triangle) {
    orr_bounds bounds = ORR_EMPTY_BOUNDS;
    for (int corner = 0; corner < 3; corner++) {
        bounds.low = glms_vec3_minv(bounds.low, orr_mesh_corner(mesh, triangle, corner));
        bounds.high = glms_vec3_maxv(bounds.high, orr_mesh_corner(mesh, triangle, corner));
    }
    return bounds;
}

static void build_tree(orr_mesh *mesh) {
    orr_tree_entries entries = {0};
    for (uint32_t triangle = 0; triangle < mesh->def.triangle_count; triangle++) {
        if (!has_area(mesh, triangle)) continue;
        orr_bounds bounds = triangle_bounds(mesh, triangle);
        vec3s centre = glms_vec3_center(bounds.low, bounds.high);
        *ORR_APPEND(&entries) = (orr_tree_entry){{centre.x, centre.y, centre.z}, triangle + 1};
    }
    orr_tree *tree = &mesh->tree;
    orr_sort_entries(entries.items, entries.count);
    orr_tree_build(tree, &entries);
    ORR_RELEASE_ARRAY(&entries);
    for (uint32_t place = 0; place < tree->items.count; place++) {
        uint32_t item = tree->items.items[place];
        orr_bounds bounds = item ? triangle_bounds(mesh, item - 1) : ORR_EMPTY_BOUNDS;
        orr_tree_set(tree, place, &bounds);
    }
    orr_tree_fit_branches(tree, 1);
}

static void *duplicate(const void *data, size_t size, uint64_t *hash) {
    *hash = orr_hash_bytes(data, size, *hash);
    return memcpy(orr_alloc(size + sizeof(float)), data, size);
}

orr_mesh *orr_mesh_create(const char *name, const orr_mesh_def *def, orr_error *error) {
    if (!check(def, error)) return NULL;
    orr_mesh *mesh = orr_alloc(sizeof *mesh);
    mesh->references = 1;
    mesh->def = *def;
    mesh->name = duplicate(name, strlen(name) + 1, &mesh->hash);
    mesh->def.vertices = duplicate(def->vertices, def->vertex_count * sizeof(float[3]), &mesh->hash);
    mesh->def.triangles = duplicate(def->triangles, def->triangle_count * sizeof(uint32_t[3]), &mesh->hash);
    build_tree(mesh);
    if (!mesh->tree.levels) {
        orr_mesh_release(mesh);
        orr_fail(error, ORR_INVALID,
                 "every triangle of the mesh is a point or a line; expected some with area");
        return NULL;
    }
    mesh->bounds = orr_node_bounds(&mesh->tree.nodes.items[mesh->tree.nodes.count - 1]);
    return mesh;
}

void orr_mesh_retain(orr_mesh *mesh) {
    __atomic_fetch_add(&mesh->references, 1, __ATOMIC_RELAXED);
}

void orr_mesh_release(orr_mesh *mesh) {
    if (__atomic_sub_fetch(&mesh->references, 1, __ATOMIC_ACQ_REL)) return;
    orr_free(mesh->name);
    orr_free((void *)mesh->def.vertices);
    orr_free((void *)mesh->def.triangles);
    orr_tree_free(&mesh->tree);
    orr_free(mesh);
}
