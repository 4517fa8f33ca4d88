// Making, copying and freeing the physics as a whole.
#include "physics/physics.h"

#include "base/hash.h"
#include "physics/lots.h"
#include "physics/mass.h"

// The solver sub-steps at least this often whatever the tick rate, so that contacts feel the same.
enum { SUBSTEP_HZ = 240, FEWEST_SUBSTEPS = 2 };

// Every table and array of the state. Copying and freeing both work from these two lists.
#define STATE_TABLES(X)                                                                                      \
    X(bodies, ORR_BODY_COLUMNS)                                                                              \
    X(shapes, ORR_SHAPE_COLUMNS) X(contacts, ORR_CONTACT_COLUMNS) X(mounts, ORR_MOUNT_COLUMNS)
#define STATE_ARRAYS(X) X(awake_bodies) X(awake_contacts) X(arrivals) X(meshes)

void orr_physics_init(orr_physics *physics, const orr_host *host, void (*on_touch)(void *, const orr_touch *),
                      void *user) {
    physics->host = host;
    physics->on_touch = on_touch;
    physics->user = user;
    physics->work = orr_alloc(sizeof *physics->work);
#define INIT(name, COLUMNS) orr_table_init(&physics->name, ORR_COLUMNS(COLUMNS));
    STATE_TABLES(INIT)
    ORR_SHELF_INIT(&physics->traits);
    physics->mounts.rows[0].rotation.w = 1;
    // Shape 0 fills the holes in the trees.
    physics->shapes.bounds[0] = ORR_EMPTY_BOUNDS;
}

void orr_physics_configure(orr_physics *physics, const orr_settings *settings) {
    uint32_t substeps = FEWEST_SUBSTEPS;
    while (substeps * settings->tick_rate < SUBSTEP_HZ) substeps++;
    physics->settings = (orr_physics_settings){.dt = (float)(1 / settings->tick_rate),
                                               .substeps = substeps,
                                               .gravity = orr_vec3(settings->gravity),
                                               .sleep = settings->sleep,
                                               .events = settings->events};
    for (uint32_t i = 0; i < physics->awake_bodies.count; i++)
        orr_update_pull(physics, physics->awake_bodies.items[i]);
    physics->tallies.placed = false;
}

static void release_meshes(orr_physics *physics) {
    while (physics->meshes.count) orr_mesh_release(physics->meshes.items[--physics->meshes.count]);
}

void orr_physics_copy(orr_physics *to, const orr_physics *from) {
    release_meshes(to);
    to->settings = from->settings;
    to->tallies = from->tallies;
#define COPY_TABLE(name, COLUMNS) orr_table_copy(&to->name, &from->name, ORR_COLUMNS(COLUMNS));
#define COPY_ARRAY(name) ORR_ASSIGN(&to->name, &from->name);
    STATE_TABLES(COPY_TABLE)
    STATE_ARRAYS(COPY_ARRAY)
    ORR_SHELF_COPY(&to->traits, &from->traits);
    orr_index_copy(&to->mesh_index, &from->mesh_index);
    orr_index_copy(&to->contact_index, &from->contact_index);
    for (int tier = 0; tier < ORR_TIER_END; tier++) orr_tree_copy(&to->trees[tier], &from->trees[tier]);
    for (uint32_t i = 0; i < to->meshes.count; i++) orr_mesh_retain(to->meshes.items[i]);
}

static void free_workspace(orr_workspace *work) {
    void *arrays[] = {work->new_contacts.items,   work->sensed.items,   work->ranking.items,
                      work->second_ranking.items, work->piled.items,    work->surveys.items,
                      work->list.items,           work->strays.items,   work->deflected.items,
                      work->movers.items,         work->velocity.items, work->earlier_velocity.items,
                      work->displacement.items,   work->response.items, work->strained.items};
    for (size_t i = 0; i < ORR_COUNT_OF(arrays); i++) orr_free(arrays[i]);
    for (int kind = 0; kind < ORR_PAIR_KIND_COUNT; kind++) orr_free(work->pairs[kind].items);
    for (uint32_t i = 0; i < work->finds.count; i++)
        for (int kind = 0; kind < ORR_PAIR_KIND_COUNT; kind++)
            orr_free(work->finds.items[i].pairs[kind].items);
    orr_free(work->finds.items);
    orr_sorter_free(&work->sorter);
    orr_sorter_free(&work->next_moving);
    orr_arrangement_free(&work->arrangement);
    for (uint32_t i = 0; i < work->lots.count; i++) orr_lot_free(&work->lots.items[i]);
    orr_free(work->lots.items);
    orr_free(work);
}

void orr_physics_free(orr_physics *physics) {
    release_meshes(physics);
#define FREE_TABLE(name, COLUMNS) orr_table_free(&physics->name, ORR_COLUMNS(COLUMNS));
#define FREE_ARRAY(name) ORR_RELEASE_ARRAY(&physics->name);
    STATE_TABLES(FREE_TABLE)
    STATE_ARRAYS(FREE_ARRAY)
    ORR_SHELF_FREE(&physics->traits);
    orr_index_free(&physics->mesh_index);
    orr_index_free(&physics->contact_index);
    for (int tier = 0; tier < ORR_TIER_END; tier++) orr_tree_free(&physics->trees[tier]);
    free_workspace(physics->work);
}

void orr_adopt_mesh(orr_physics *physics, orr_mesh *mesh) {
    *ORR_APPEND(&physics->meshes) = mesh;
    orr_index_add(&physics->mesh_index, orr_hash_label(mesh->name), physics->meshes.count);
}

uint32_t orr_find_mesh(const orr_physics *physics, const char *name) {
    uint32_t hash = orr_hash_label(name), probes = 0, number;
    while ((number = orr_index_next(&physics->mesh_index, hash, &probes)))
        if (strcmp(physics->meshes.items[number - 1]->name, name) == 0) return number - 1;
    return ORR_NONE;
}
