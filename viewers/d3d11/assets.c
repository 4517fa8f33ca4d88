// Keeping meshes and images, and putting a server's together from their pieces.
#include "viewers/d3d11/assets.h"

#include "base/error.h"
#include "base/hash.h"
#include "proto/c/orrery/client.h"
#include "schema/text.h"

enum { FINEST_SLICES = 32, LARGEST_ASSET_BYTES = 1 << 30 };

void assets_open(assets *store) {
    *store = (assets){.edition = 1, .revision = 1};
    for (int i = 0; i < BUILT_IN_MESHES; i++) *ORR_APPEND(&store->meshes) = (mesh){0};
    mesh_box(&store->meshes.items[BOX_MESH]);
    mesh_plane(&store->meshes.items[PLANE_MESH]);
    for (unsigned i = 0; i < CAPSULE_MESH - SPHERE_MESH; i++) {
        mesh_sphere(&store->meshes.items[SPHERE_MESH + i], FINEST_SLICES >> i);
        mesh_capsule(&store->meshes.items[CAPSULE_MESH + i], FINEST_SLICES >> i);
    }
    for (default_map map = 0; map < DEFAULT_MAP_COUNT; map++)
        *ORR_APPEND(&store->images) = image_default(map);
}

void assets_close(assets *store) {
    for (uint32_t i = 0; i < store->meshes.count; i++) mesh_free(&store->meshes.items[i]);
    for (uint32_t i = 0; i < store->images.count; i++) image_free(&store->images.items[i]);
    ORR_RELEASE_ARRAY(&store->meshes);
    ORR_RELEASE_ARRAY(&store->images);
    ORR_RELEASE_ARRAY(&store->wanted);
    orr_buffer_free(&store->download);
    orr_index_free(&store->by_name);
    orr_arena_free(&store->names);
}

uint32_t assets_want(assets *store, const char *name, bool is_mesh) {
    uint32_t hash = (uint32_t)orr_hash_bytes(name, strlen(name), is_mesh);
    for (uint32_t probes = 0, slot; (slot = orr_index_next(&store->by_name, hash, &probes));) {
        const asset *known = &store->wanted.items[slot - 1];
        if (known->is_mesh == is_mesh && strcmp(known->name, name) == 0) return known->index;
    }
    *ORR_APPEND(&store->wanted) = (asset){orr_arena_string(&store->names, name), is_mesh, ORR_NONE};
    orr_index_add(&store->by_name, hash, store->wanted.count);
    return ORR_NONE;
}

void assets_refresh(assets *store) {
    store->fetched_count = 0;
    store->download.size = 0;
}

const char *assets_next(const assets *store, size_t *offset) {
    *offset = store->download.size;
    return store->fetched_count < store->wanted.count ? store->wanted.items[store->fetched_count].name : NULL;
}

static bool install_mesh(assets *store, asset *due, orr_bytes file, orr_error *error) {
    mesh read = {0};
    if (!mesh_read(&read, file, error)) return false;
    if (due->index == ORR_NONE) {
        due->index = store->meshes.count;
        *ORR_APPEND(&store->meshes) = (mesh){0};
    }
    mesh_free(&store->meshes.items[due->index]);
    store->meshes.items[due->index] = read;
    return true;
}

static bool install_image(assets *store, asset *due, orr_bytes file, orr_error *error) {
    image read;
    if (!image_read(&read, file, error)) return false;
    if (due->index == ORR_NONE) {
        due->index = store->images.count;
        *ORR_APPEND(&store->images) = (image){0};
    }
    image_free(&store->images.items[due->index]);
    store->images.items[due->index] = read;
    return true;
}

static bool install(assets *store, asset *due, orr_error *error) {
    orr_bytes file = orr_buffer_bytes(&store->download);
    uint64_t hash = orr_hash_bytes(file.data, file.size, 0);
    bool replaces = due->index != ORR_NONE;
    if (replaces && hash == due->hash) return true;
    if (!(due->is_mesh ? install_mesh : install_image)(store, due, file, error)) return false;
    due->hash = hash;
    store->edition += replaces;
    store->revision++;
    return true;
}

static bool add_piece(assets *store, const orr_value *answer, orr_error *error) {
    const orr_value *data = orr_value_get(answer, "data");
    const char *refusal = orr_text_at(answer, "message");
    double size = orr_number_at(answer, "size", -1);
    if (refusal) return orr_fail(error, ORR_NOT_FOUND, "%s", refusal);
    if (size > LARGEST_ASSET_BYTES) return orr_fail(error, ORR_LIMIT, "it is larger than 1 GiB");
    if (!data || data->type != ORR_BYTES || !data->count ||
        (double)(store->download.size + data->count) > size)
        return orr_fail(error, ORR_INVALID, "the server's pieces do not add up to its size");
    orr_buffer_append(&store->download, data->data, data->count);
    return true;
}

bool assets_receive(assets *store, const orr_value *answer, orr_error *error) {
    asset *due = &store->wanted.items[store->fetched_count];
    orr_error fault = {0};
    bool good = add_piece(store, answer, &fault);
    if (good && (double)store->download.size < orr_number_at(answer, "size", 0)) return true;
    good = good && install(store, due, &fault);
    orr_buffer_free(&store->download);
    store->fetched_count++;
    return good ||
           orr_fail(error, fault.status, "Cannot load %s: %s", orr_quote(due->name).text, fault.message);
}
