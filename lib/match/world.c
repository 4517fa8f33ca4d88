// Making, configuring, copying and freeing a world, and reading it as a whole.
#include "match/world.h"

#include "base/error.h"
#include "schema/schema.h"
#include "schema/text.h"

orr_world *orr_world_create(void) {
    orr_world *world = orr_alloc(sizeof *world);
    orr_settings settings = orr_default_settings();
    world->now.next_id = 1;
    orr_physics_init(&world->physics, &world->host, orr_add_touch, world);
    orr_ai_init(&world->ai, &world->physics, orr_directory_of(world));
    orr_table_init(&world->bodies, ORR_COLUMNS(ORR_LABEL_COLUMNS));
    orr_table_init(&world->labels, ORR_COLUMNS(ORR_LABEL_ROWS));
    world->labels.rows[0].props_revision = 1;
    orr_world_set_host(world, &(orr_host){0}, NULL);
    orr_world_configure(world, &settings, NULL);
    return world;
}

void orr_world_copy(orr_world *to, const orr_world *from) {
    if (to == from) return;
    to->now = from->now;
    orr_physics_copy(&to->physics, &from->physics);
    orr_ai_copy(&to->ai, &from->ai);
    orr_table_copy(&to->bodies, &from->bodies, ORR_COLUMNS(ORR_LABEL_COLUMNS));
    orr_table_copy(&to->labels, &from->labels, ORR_COLUMNS(ORR_LABEL_ROWS));
    ORR_ASSIGN(&to->roster, &from->roster);
    ORR_ASSIGN(&to->mortals, &from->mortals);
    orr_index_copy(&to->names, &from->names);
    for (int by = 0; by < ORR_GROUPINGS; by++) orr_index_copy(&to->groups[by], &from->groups[by]);
    orr_stage_copy(&to->stage, &from->stage);
    orr_history_copy(&to->history, &from->history);
    orr_heap_copy(&to->heap, &from->heap);
    to->events.count = 0;
}

void orr_world_destroy(orr_world *world) {
    if (!world) return;
    orr_physics_free(&world->physics);
    orr_ai_free(&world->ai);
    orr_table_free(&world->bodies, ORR_COLUMNS(ORR_LABEL_COLUMNS));
    orr_table_free(&world->labels, ORR_COLUMNS(ORR_LABEL_ROWS));
    orr_index_free(&world->names);
    for (int by = 0; by < ORR_GROUPINGS; by++) orr_index_free(&world->groups[by]);
    orr_stage_free(&world->stage);
    orr_history_free(&world->history);
    orr_heap_free(&world->heap);
    orr_arena_free(&world->event_arenas[0]);
    orr_arena_free(&world->event_arenas[1]);
    orr_arena_free(&world->scratch);
    orr_buffer_free(&world->buffer);
    orr_surroundings_free(&world->surroundings);
    void *blocks[] = {world->roster.items,
                      world->mortals.items,
                      world->events.items,
                      world->doomed.items,
                      world->overlaps.items,
                      world->penetrations.items,
                      world};
    for (size_t i = 0; i < ORR_COUNT_OF(blocks); i++) orr_free(blocks[i]);
}

void orr_sweep_heaps(orr_world *world) {
    orr_heap_sweep(&world->heap);
    orr_heap_sweep(&world->ai.heap);
}

bool orr_world_configure(orr_world *world, const orr_settings *settings, orr_error *error) {
    ORR_EXACT_FLOATS;
    if (world->now.tick)
        return orr_fail(error, ORR_CONFLICT, "the world has been stepped; settings are fixed after tick 0");
    if (!orr_check_settings(settings, error)) return false;
    world->now.settings = *settings;
    orr_physics_configure(&world->physics, settings);
    return true;
}

bool orr_world_set_host(orr_world *world, const orr_host *host, orr_error *error) {
    if (!orr_simd_available(host->simd))
        return orr_fail(error, ORR_UNSUPPORTED, "this CPU cannot run %s; the widest level that it has is %s",
                        orr_simd_name(host->simd), orr_simd_name(orr_simd_best()));
    if (host->workers > ORR_MAX_WORKERS)
        return orr_fail(error, ORR_LIMIT, "%u workers are too many; expected at most %d", host->workers,
                        ORR_MAX_WORKERS);
    world->host = *host;
    if (host->simd == ORR_SIMD_BEST) world->host.simd = orr_simd_best();
    if (!host->parallel_for || !host->workers) world->host.workers = 1;
    return true;
}

bool orr_world_add_mesh(orr_world *world, const char *name, const orr_mesh_def *mesh, orr_error *error) {
    ORR_EXACT_FLOATS;
    orr_body_def user = orr_default_body();
    user.shape = (orr_shape){.type = ORR_MESH, .mesh = name};
    user.motion = ORR_STATIC;
    if (!orr_check_body(&user, error)) return false;
    if (orr_find_mesh(&world->physics, name) != ORR_NONE)
        return orr_fail(error, ORR_CONFLICT, "there is already a mesh named %s", orr_quote(name).text);
    orr_mesh *made = orr_mesh_create(name, mesh, error);
    if (made) orr_adopt_mesh(&world->physics, made);
    return made != NULL;
}

orr_settings orr_world_settings(const orr_world *world) {
    return world->now.settings;
}

uint64_t orr_world_tick(const orr_world *world) {
    return world->now.tick;
}

orr_bytes orr_world_props(const orr_world *world) {
    return orr_heap_bytes(&world->heap, world->now.props);
}

bool orr_world_ended(const orr_world *world, orr_bytes *result) {
    if (result) *result = orr_heap_bytes(&world->heap, world->now.result);
    return world->now.ended;
}

orr_counts orr_world_counts(const orr_world *world) {
    const orr_physics *physics = &world->physics;
    return (orr_counts){.bodies = orr_slots_used(&physics->bodies.slots),
                        .shapes = orr_slots_used(&physics->shapes.slots),
                        .awake_bodies = physics->awake_bodies.count,
                        .agents = orr_agent_count(&world->ai),
                        .contacts = orr_slots_used(&physics->contacts.slots),
                        .dropped_overlaps = physics->tallies.dropped_overlaps};
}
