// Building the unit shapes, and checking a server's meshes.
#include "viewers/d3d11/mesh.h"

#include "base/error.h"
#include "base/geometry.h"
#include "proto/codec.h"

#include <math.h>

// Joins a lattice of vertices, stored row by row from `first`, with two triangles to a cell.
static void join_lattice(mesh *shape, uint32_t first, uint32_t columns, uint32_t rows) {
    for (uint32_t row = 0; row + 1 < rows; row++)
        for (uint32_t column = 0; column + 1 < columns; column++) {
            uint32_t above = first + row * columns + column, below = above + columns;
            uint32_t corners[] = {above, below, below + 1, above, below + 1, above + 1};
            for (int i = 0; i < 6; i++) *ORR_APPEND(&shape->indices) = corners[i];
        }
}

static void make_one_group(mesh *shape) {
    *ORR_APPEND(&shape->groups) = (mesh_group){.count = shape->indices.count};
}

void mesh_box(mesh *box) {
    static const struct {
        float normal[3], u[3], v[3];
    } faces[] = {
        {{1, 0, 0}, {0, 0, -1}, {0, -1, 0}}, {{-1, 0, 0}, {0, 0, 1}, {0, -1, 0}},
        {{0, 1, 0}, {1, 0, 0}, {0, 0, 1}},   {{0, -1, 0}, {1, 0, 0}, {0, 0, -1}},
        {{0, 0, 1}, {1, 0, 0}, {0, -1, 0}},  {{0, 0, -1}, {-1, 0, 0}, {0, -1, 0}},
    };
    for (uint32_t face = 0; face < ORR_COUNT_OF(faces); face++) {
        for (unsigned corner = 0; corner < 4; corner++) {
            mesh_vertex vertex = {.uv = {corner & 1U, corner >> 1U}};
            for (int i = 0; i < 3; i++) {
                vertex.normal[i] = faces[face].normal[i];
                vertex.position[i] = vertex.normal[i] + (2 * vertex.uv[0] - 1) * faces[face].u[i] +
                                     (2 * vertex.uv[1] - 1) * faces[face].v[i];
            }
            *ORR_APPEND(&box->vertices) = vertex;
        }
        join_lattice(box, 4 * face, 2, 2);
    }
    for (int i = 0; i < 3; i++) box->least[i] = -(box->most[i] = 1);
    make_one_group(box);
}

// `down` is the share of the way from the top pole to the bottom one.
static void add_ring(mesh *shape, uint32_t slices, double down, double v, float end) {
    for (uint32_t i = 0; i <= slices; i++) {
        double u = (double)i / slices, a = 2 * GLM_PI * (u - 0.5), b = GLM_PI * down;
        float x = sin(b) * cos(a), y = cos(b), z = -sin(b) * sin(a);
        *ORR_APPEND(&shape->vertices) = (mesh_vertex){{x, y, z}, {x, y, z}, {u, v}, end};
    }
}

void mesh_sphere(mesh *sphere, uint32_t slices) {
    uint32_t stacks = slices / 2;
    for (uint32_t j = 0; j <= stacks; j++)
        add_ring(sphere, slices, (double)j / stacks, (double)j / stacks, 0);
    join_lattice(sphere, 0, slices + 1, stacks + 1);
    make_one_group(sphere);
}

void mesh_capsule(mesh *capsule, uint32_t slices) {
    uint32_t stacks = slices / 2;
    for (uint32_t ring = 0; ring <= stacks + 1; ring++) {
        bool lower = ring > stacks / 2;
        double down = (double)(ring - lower) / stacks;
        add_ring(capsule, slices, down, down / 1.5 + lower / 3.0, lower ? -1 : 1);
    }
    join_lattice(capsule, 0, slices + 1, stacks + 2);
    make_one_group(capsule);
}

// The cells grow away from the eye. Across one huge triangle, near coordinates would lose their precision.
void mesh_plane(mesh *plane) {
    static const float lines[] = {-1, -1e-1F, -1e-2F, -1e-3F, 1e-3F, 1e-2F, 1e-1F, 1};
    enum { LINES = ORR_COUNT_OF(lines) };
    for (int row = 0; row < LINES; row++)
        for (int column = 0; column < LINES; column++) {
            float x = lines[column], z = lines[row];
            *ORR_APPEND(&plane->vertices) = (mesh_vertex){{x, 0, z}, {0, 1, 0}, {x, z}};
        }
    join_lattice(plane, 0, LINES, LINES);
    make_one_group(plane);
}

enum { ASSET_VERTEX_BYTES = offsetof(mesh_vertex, end), TRIANGLE_BYTES = 3 * sizeof(uint32_t) };

static bool is_table(const orr_value *value, size_t row_bytes) {
    return value && value->type == ORR_BYTES && value->count % row_bytes == 0;
}

static bool read_vertices(mesh *read, const orr_value *table, orr_error *error) {
    ORR_RESIZE(&read->vertices, table->count / ASSET_VERTEX_BYTES);
    for (uint32_t n = 0; n < read->vertices.count; n++) {
        float numbers[ASSET_VERTEX_BYTES / sizeof(float)];
        memcpy(numbers, table->data + (size_t)n * sizeof numbers, sizeof numbers);
        for (size_t i = 0; i < ORR_COUNT_OF(numbers); i++)
            if (!isfinite(numbers[i])) return orr_fail(error, ORR_INVALID, "vertex %u is not finite", n);
        memcpy(memset(&read->vertices.items[n], 0, sizeof(mesh_vertex)), numbers, sizeof numbers);
        for (int i = 0; i < 3; i++) {
            read->least[i] = n ? fminf(read->least[i], numbers[i]) : numbers[i];
            read->most[i] = n ? fmaxf(read->most[i], numbers[i]) : numbers[i];
        }
    }
    return true;
}

static bool read_indices(mesh *read, const orr_value *table, orr_error *error) {
    ORR_RESIZE(&read->indices, table->count / sizeof(uint32_t));
    orr_copy(read->indices.items, table->data, table->count);
    for (uint32_t i = 0; i < read->indices.count; i++)
        if (read->indices.items[i] >= read->vertices.count)
            return orr_fail(error, ORR_INVALID, "a triangle names vertex %u of %u", read->indices.items[i],
                            read->vertices.count);
    return true;
}

// Gives a triangle three vertices of its own, with coordinates from the axis that it most faces.
static void project_triangle(mesh *read, uint32_t *indices) {
    mesh_vertex corners[3];
    for (int i = 0; i < 3; i++) corners[i] = read->vertices.items[indices[i]];
    vec3s first = orr_vec3(corners[0].position);
    vec3s facing = glms_vec3_abs(glms_vec3_cross(glms_vec3_sub(orr_vec3(corners[1].position), first),
                                                 glms_vec3_sub(orr_vec3(corners[2].position), first)));
    bool flat = facing.y >= facing.x && facing.y >= facing.z;
    for (int i = 0; i < 3; i++) {
        const float *at = corners[i].position;
        corners[i].uv[0] = !flat && facing.x >= facing.z ? at[2] : at[0];
        corners[i].uv[1] = flat ? at[2] : -at[1];
        indices[i] = read->vertices.count;
        *ORR_APPEND(&read->vertices) = corners[i];
    }
}

static bool is_triangle_start(const orr_value *value, uint32_t most) {
    return value && value->type == ORR_NUMBER && value->number >= 0 && value->number <= most &&
           fmod(value->number, 3) == 0;
}

// Groups that overlapped could ask for any amount of work, so together they may not outnumber the indices.
static bool read_groups(mesh *read, const orr_value *groups, orr_error *error) {
    uint32_t unclaimed = read->indices.count;
    for (const orr_value *item = groups->first; item; item = item->next) {
        const orr_value *first = orr_value_get(item, "first"), *count = orr_value_get(item, "count");
        const orr_value *material = orr_value_get(item, "material"), *uv = orr_value_get(item, "uv");
        if (!is_triangle_start(count, unclaimed) ||
            !is_triangle_start(first, read->indices.count - (uint32_t)count->number))
            return orr_fail(error, ORR_INVALID, "a group is not a run of the triangles");
        mesh_group group = {
            .material = orr_arena_string(&read->names,
                                         material && material->type == ORR_STRING ? material->text : NULL),
            .first = (uint32_t)first->number,
            .count = (uint32_t)count->number,
            .projected = uv && uv->type == ORR_BOOL && !uv->boolean,
        };
        unclaimed -= group.count;
        for (uint32_t i = 0; group.projected && i < group.count; i += 3)
            project_triangle(read, &read->indices.items[group.first + i]);
        if (group.count) *ORR_APPEND(&read->groups) = group;
    }
    return true;
}

static bool read_tables(mesh *read, const orr_value *map, orr_error *error) {
    const orr_value *vertices = orr_value_get(map, "vertices"), *indices = orr_value_get(map, "indices");
    const orr_value *groups = orr_value_get(map, "groups");
    if (!is_table(vertices, ASSET_VERTEX_BYTES) || !is_table(indices, TRIANGLE_BYTES) || !groups ||
        groups->type != ORR_LIST)
        return orr_fail(error, ORR_INVALID, "this is not a mesh; expected vertices, indices and groups");
    return read_vertices(read, vertices, error) && read_indices(read, indices, error) &&
           read_groups(read, groups, error);
}

bool mesh_read(mesh *read, orr_bytes asset, orr_error *error) {
    orr_arena scratch = {0};
    const orr_value *map = orr_msgpack_read(&asset, &(orr_reading){&scratch, error});
    bool good = map && read_tables(read, map, error);
    orr_arena_free(&scratch);
    if (!good) mesh_free(read);
    return good;
}

void mesh_free(mesh *freed) {
    ORR_RELEASE_ARRAY(&freed->vertices);
    ORR_RELEASE_ARRAY(&freed->indices);
    ORR_RELEASE_ARRAY(&freed->groups);
    orr_arena_free(&freed->names);
    *freed = (mesh){0};
}
