// Turning a mesh's corners into shared vertices, and its triangles into one group for each material.
#include "formats/model.h"

#include "base/geometry.h"
#include "base/hash.h"
#include "base/index.h"

typedef struct vertex {
    float position[3], normal[3], uv[2];
} vertex;

// Triangles that are next to each other in the file, and are drawn alike.
typedef struct run {
    const char *material; // "" for none
    bool has_uv;
    uint32_t first, count;
} run;

typedef struct builder {
    const orr_obj *mesh;
    ORR_ARRAY(run) runs;
    ORR_ARRAY(vertex) vertices;
    orr_index known; // of vertices, plus one
    orr_indices indices;
} builder;

static uint32_t index_at(const orr_indices *corners, size_t corner) {
    return corners->count ? corners->items[corner] : ORR_NONE;
}

static int compare_looks(const run *a, const run *b) {
    int order = strcmp(a->material, b->material);
    return order ? order : ORR_COMPARE(a->has_uv, b->has_uv);
}

static int compare_runs(const void *left, const void *right) {
    const run *a = left, *b = right;
    int order = compare_looks(a, b);
    return order ? order : ORR_COMPARE(a->first, b->first);
}

static void find_runs(builder *self) {
    const orr_obj *mesh = self->mesh;
    run next = {.material = ""};
    for (uint32_t named = 0; next.first < mesh->corner_positions.count / 3; next.first++) {
        for (; named < mesh->materials.count && mesh->materials.items[named].first_triangle <= next.first;
             named++)
            next.material = mesh->materials.items[named].name;
        next.has_uv = true;
        for (size_t i = 0; i < 3; i++)
            next.has_uv &= index_at(&mesh->corner_uvs, 3 * (size_t)next.first + i) != ORR_NONE;
        if (!self->runs.count || compare_looks(&self->runs.items[self->runs.count - 1], &next))
            *ORR_APPEND(&self->runs) = next;
        self->runs.items[self->runs.count - 1].count++;
    }
    ORR_SORT(&self->runs, compare_runs);
}

static void add_vertex(builder *self, const vertex *corner) {
    uint32_t hash = (uint32_t)orr_hash_bytes(corner, sizeof *corner, 0), probes = 0, place;
    while ((place = orr_index_next(&self->known, hash, &probes)))
        if (memcmp((const void *)&self->vertices.items[place - 1], (const void *)corner, sizeof *corner) == 0)
            break;
    if (!place) {
        *ORR_APPEND(&self->vertices) = *corner;
        place = self->vertices.count;
        orr_index_add(&self->known, hash, place);
    }
    *ORR_APPEND(&self->indices) = place - 1;
}

// Zero if it has no direction. The file's unit may be anything, so no square may overflow or vanish.
static vec3s unit(vec3s v) {
    float longest = glms_vec3_max(glms_vec3_abs(v));
    return longest > 0 ? glms_vec3_normalize(glms_vec3_divs(v, longest)) : (vec3s){0};
}

static void add_triangle(builder *self, size_t triangle, bool has_uv) {
    const orr_obj *mesh = self->mesh;
    vec3s at[3];
    for (size_t i = 0; i < 3; i++)
        at[i] = orr_vec3(&mesh->positions.items[3 * (size_t)mesh->corner_positions.items[3 * triangle + i]]);
    vec3s face = unit(glms_vec3_cross(glms_vec3_sub(at[1], at[0]), glms_vec3_sub(at[2], at[0])));
    for (size_t i = 0; i < 3; i++) {
        size_t normal = index_at(&mesh->corner_normals, 3 * triangle + i);
        vec3s own = normal == ORR_NONE ? (vec3s){0} : unit(orr_vec3(&mesh->normals.items[3 * normal]));
        vertex corner = {0};
        orr_put_vec3(corner.position, at[i]);
        orr_put_vec3(corner.normal, glms_vec3_eq(own, 0) ? face : own);
        if (has_uv) {
            // An OBJ counts from the bottom row of an image, and viewers from the top one.
            const float *uv = &mesh->uvs.items[2 * (size_t)mesh->corner_uvs.items[3 * triangle + i]];
            corner.uv[0] = uv[0];
            corner.uv[1] = 1 - uv[1];
        }
        add_vertex(self, &corner);
    }
}

static void write_groups(builder *self, orr_writer *writer) {
    const run *runs = self->runs.items;
    for (uint32_t at = 0; at < self->runs.count;) {
        const run *group = &runs[at];
        uint32_t first = self->indices.count;
        for (; at < self->runs.count && compare_looks(group, &runs[at]) == 0; at++)
            for (uint32_t i = 0; i < runs[at].count; i++)
                add_triangle(self, runs[at].first + i, group->has_uv);
        orr_open_map(writer);
        if (*group->material) orr_write_string(orr_key(writer, "material"), group->material);
        orr_write_number(orr_key(writer, "first"), first);
        orr_write_number(orr_key(writer, "count"), self->indices.count - first);
        orr_write_bool(orr_key(writer, "uv"), group->has_uv);
        orr_close(writer);
    }
}

void orr_write_model(const orr_obj *mesh, orr_writer *writer) {
    builder self = {.mesh = mesh};
    find_runs(&self);
    orr_open_map(writer);
    orr_open_list(orr_key(writer, "groups"));
    write_groups(&self, writer);
    orr_close(writer);
    orr_write_bytes(orr_key(writer, "vertices"),
                    (orr_bytes){(const uint8_t *)self.vertices.items, self.vertices.count * sizeof(vertex)});
    orr_write_bytes(orr_key(writer, "indices"),
                    (orr_bytes){(const uint8_t *)self.indices.items, self.indices.count * sizeof(uint32_t)});
    orr_close(writer);
    ORR_RELEASE_ARRAY(&self.runs);
    ORR_RELEASE_ARRAY(&self.vertices);
    ORR_RELEASE_ARRAY(&self.indices);
    orr_index_free(&self.known);
}
