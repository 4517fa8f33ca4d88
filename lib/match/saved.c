// A world as bytes. docs/recordings.md gives the layout.
//
// Bodies are saved as their definitions, and restored through the same checks and code as a scene's. So any
// later release can read them, and no bytes can make a world that a scene could not.
#include "physics/saved.h"

#include "base/error.h"
#include "match/saved.h"
#include "schema/text.h"

enum { FORMAT = 1 };

static const uint8_t magic[8] = "ORRSTATE";

typedef struct world_record {
    uint64_t format, simulation, tick, next_id, meshes, bodies, rigs, animations, history;
    orr_bytes props, result;
    bool ended;
} world_record;

typedef struct mesh_record {
    const char *name;
    uint64_t hash;
    orr_bytes vertices, triangles;
} mesh_record;

// What a body has beyond its definition.
typedef struct body_record {
    uint64_t id, teleported_at;
    double expires_at;
    double centre[3]; // of a compound's mass, since its origin does not give that back to the bit
    float still_seconds;
    bool rests;
} body_record;

typedef struct solver_record {
    orr_bytes contacts;
} solver_record;

#define WHOLE(owner, member)                                                                                 \
    { ORR_FIELD(#member, orr_whole, owner, member), ORR_RANGE(0, (double)ORR_MAX_ID + 2) }
#define MEMBER(owner, member, type) ORR_FIELD(#member, type, owner, member)

static const orr_field world_fields[] = {
    WHOLE(world_record, format),
    WHOLE(world_record, simulation),
    WHOLE(world_record, tick),
    WHOLE(world_record, next_id),
    WHOLE(world_record, meshes),
    WHOLE(world_record, bodies),
    WHOLE(world_record, rigs),
    WHOLE(world_record, animations),
    WHOLE(world_record, history),
    {MEMBER(world_record, props, orr_any_map)},
    {MEMBER(world_record, result, orr_any)},
    {MEMBER(world_record, ended, orr_bools)},
};
static const orr_field mesh_fields[] = {
    {MEMBER(mesh_record, name, orr_label), .required = ORR_ALWAYS},
    {MEMBER(mesh_record, hash, orr_hash)},
    {MEMBER(mesh_record, vertices, orr_blob)},
    {MEMBER(mesh_record, triangles, orr_blob)},
};
static const orr_field body_fields[] = {
    WHOLE(body_record, id),
    WHOLE(body_record, teleported_at),
    {MEMBER(body_record, expires_at, orr_doubles), ORR_RANGE(0, 1e17)},
    {MEMBER(body_record, centre, orr_doubles), ORR_WITHIN(4 * ORR_MAX_DISTANCE)},
    {MEMBER(body_record, still_seconds, orr_floats), ORR_RANGE(0, 1000)},
    {MEMBER(body_record, rests, orr_bools)},
};
static const orr_field solver_fields[] = {{MEMBER(solver_record, contacts, orr_blob)}};

static const orr_table world_table = {"a saved world", ORR_ROWS(world_record, world_fields),
                                      .skips_unknown_keys = true};
static const orr_table mesh_table = {"a saved mesh", ORR_ROWS(mesh_record, mesh_fields),
                                     .skips_unknown_keys = true};
static const orr_table body_table = {"a saved body", ORR_ROWS(body_record, body_fields),
                                     .skips_unknown_keys = true};
static const orr_table solver_table = {"a saved solver", ORR_ROWS(solver_record, solver_fields),
                                       .skips_unknown_keys = true};

// Saving

static void save_mesh(const orr_mesh *mesh, orr_save_options options, orr_buffer *out) {
    mesh_record record = {.name = mesh->name, .hash = mesh->hash};
    if (options != ORR_SAVE_WITHOUT_MESHES) {
        record.vertices =
            (orr_bytes){(const uint8_t *)mesh->def.vertices, mesh->def.vertex_count * sizeof(float[3])};
        record.triangles =
            (orr_bytes){(const uint8_t *)mesh->def.triangles, mesh->def.triangle_count * sizeof(uint32_t[3])};
    }
    orr_pack_struct(&mesh_table, &record, out);
}

void orr_save_definition(const orr_world *world, uint32_t slot, orr_arena *arena, orr_buffer *out) {
    orr_body_def def;
    orr_describe_body(world, slot, arena, &def);
    orr_pack_body(&def, out);
}

void orr_save_progress(const orr_world *world, uint32_t slot, orr_arena *arena, orr_buffer *out) {
    (void)arena;
    const orr_physics *physics = &world->physics;
    body_record record = {.id = physics->bodies.body[slot].id,
                          .teleported_at = orr_labels_of(world, slot)->teleported_at,
                          .expires_at = orr_expiry_of(world, slot),
                          .still_seconds = physics->bodies.extent[slot].still_seconds,
                          .rests = !physics->bodies.body[slot].awake_at};
    if (orr_traits_of(physics, slot)->compound) orr_put_point(record.centre, physics->bodies.position[slot]);
    orr_pack_struct(&body_table, &record, out);
}

void orr_save_mind(const orr_world *world, uint32_t slot, orr_arena *arena, orr_buffer *out) {
    (void)arena;
    uint32_t agent = orr_agent_of(&world->ai, slot);
    if (agent) orr_save_agent(&world->ai, agent, out);
}

void orr_save_plans(const orr_world *world, uint32_t slot, orr_arena *arena, orr_buffer *out) {
    (void)slot, (void)arena;
    orr_save_planner(&world->ai, out);
}

void orr_save_solver(const orr_world *world, uint32_t slot, orr_arena *arena, orr_buffer *out) {
    (void)slot, (void)arena;
    orr_buffer contacts = {0};
    orr_save_contacts(&world->physics, &contacts);
    orr_pack_struct(&solver_table, &(solver_record){orr_buffer_bytes(&contacts)}, out);
    orr_buffer_free(&contacts);
}

static void save_bodies(const orr_world *world, orr_buffer *out) {
    orr_arena arena = {0};
    for (uint32_t i = 0; i < world->roster.count; i++) {
        uint32_t slot = world->roster.items[i].slot;
        if (!slot) continue;
        orr_arena_reset(&arena);
        orr_save_definition(world, slot, &arena, out);
        orr_save_progress(world, slot, &arena, out);
        orr_save_actor(world, slot, &arena, out);
        orr_save_mind(world, slot, &arena, out);
    }
    orr_arena_free(&arena);
}

void orr_world_save(const orr_world *world, orr_save_options options, orr_buffer *out) {
    ORR_EXACT_FLOATS;
    const orr_physics *physics = &world->physics;
    size_t start = out->size;
    world_record record = {FORMAT,
                           ORR_SIMULATION_VERSION,
                           world->now.tick,
                           world->now.next_id,
                           physics->meshes.count,
                           orr_slots_used(&physics->bodies.slots),
                           world->stage.clips[ORR_RIG_CLIP].list.count,
                           world->stage.clips[ORR_ANIMATION_CLIP].list.count,
                           world->history.kept,
                           .props = orr_world_props(world)};
    record.ended = orr_world_ended(world, &record.result);
    orr_buffer_append(out, magic, sizeof magic);
    orr_pack_struct(&world_table, &record, out);
    orr_pack_settings(&world->now.settings, out);
    for (uint32_t i = 0; i < physics->meshes.count; i++) save_mesh(physics->meshes.items[i], options, out);
    for (int type = 0; type < ORR_CLIP_TYPES; type++) orr_save_clips(&world->stage.clips[type], options, out);
    save_bodies(world, out);
    orr_save_plans(world, 0, NULL, out);
    orr_save_solver(world, 0, NULL, out);
    orr_save_history(world, out);
    uint64_t checksum = orr_hash_bytes(out->data + start, out->size - start, 0);
    orr_buffer_append(out, &checksum, sizeof checksum);
}

// Restoring, into a new world that replaces the caller's only if all goes well

static bool restore_mesh(orr_restoring *state) {
    mesh_record record;
    orr_arena_reset(&state->arena);
    if (!orr_unpack_struct(&mesh_table, &state->in, &state->arena, &record, state->error)) return false;
    uint32_t index = orr_find_mesh(&state->old->physics, record.name);
    orr_mesh *known = index == ORR_NONE ? NULL : state->old->physics.meshes.items[index];
    if (known && known->hash == record.hash &&
        orr_find_mesh(&state->world->physics, record.name) == ORR_NONE) {
        orr_mesh_retain(known);
        orr_adopt_mesh(&state->world->physics, known);
        return true;
    }
    if (!record.triangles.size)
        return orr_fail(state->error, ORR_NOT_FOUND,
                        "it was saved without the mesh %s, and this world lacks that mesh",
                        orr_quote(record.name).text);
    orr_mesh_def def = {orr_arena_copy(&state->arena, record.vertices.data, record.vertices.size),
                        (uint32_t)(record.vertices.size / sizeof(float[3])),
                        orr_arena_copy(&state->arena, record.triangles.data, record.triangles.size),
                        (uint32_t)(record.triangles.size / sizeof(uint32_t[3]))};
    return orr_world_add_mesh(state->world, record.name, &def, state->error);
}

static bool restore_body(orr_restoring *state) {
    orr_world *world = state->world;
    orr_body_def def;
    body_record record;
    orr_arena_reset(&state->arena);
    if (!orr_unpack_body(&state->in, &state->arena, &def, state->error) ||
        !orr_unpack_struct(&body_table, &state->in, &state->arena, &record, state->error))
        return false;
    if (record.id < world->now.next_id) return orr_fail(state->error, ORR_INVALID, "its ids do not count up");
    orr_arena_reset(&world->scratch);
    if (!orr_resolve_agent(world, &def.agent, true, state->error)) return false;
    uint32_t slot = orr_place_body(world, record.id, &def, state->error),
             agent = orr_agent_of(&world->ai, slot);
    if (!slot) return false;
    // Steering turns a car even about an axis that is locked against all else.
    if (def.agent.move == ORR_CAR)
        world->physics.bodies.velocity[slot].angular = orr_vec3(def.angular_velocity);
    if (orr_traits_of(&world->physics, slot)->compound)
        world->physics.bodies.position[slot] = orr_point_at(record.centre);
    world->physics.bodies.extent[slot].still_seconds = record.still_seconds;
    if (record.teleported_at) orr_own_labels(world, slot)->teleported_at = record.teleported_at;
    orr_set_expiry(world, slot, record.expires_at);
    if (record.rests && !agent) *ORR_APPEND(&state->resting) = slot;
    return orr_restore_actor(state, slot) &&
           (!agent || orr_restore_agent(&world->ai, agent, &state->in, &state->arena, state->error));
}

static bool restore_header(orr_restoring *state, world_record *record) {
    orr_world *world = state->world;
    orr_settings settings;
    if (!orr_unpack_struct(&world_table, &state->in, &state->arena, record, state->error)) return false;
    if (record->format != FORMAT)
        return orr_fail(state->error, ORR_UNSUPPORTED, "it has format %llu; this release reads format %d",
                        (unsigned long long)record->format, FORMAT);
    orr_heap_set(&world->heap, &world->now.props, record->props.data, record->props.size);
    orr_heap_set(&world->heap, &world->now.result, record->result.data, record->result.size);
    if (!orr_unpack_settings(&state->in, &state->arena, &settings, state->error) ||
        !orr_world_configure(world, &settings, state->error))
        return false;
    world->now.tick = record->tick;
    world->now.ended = record->ended;
    return true;
}

static bool restore_all(orr_restoring *state) {
    orr_world *world = state->world;
    world_record record;
    solver_record solver;
    if (!restore_header(state, &record)) return false;
    for (uint64_t i = 0; i < record.meshes; i++)
        if (!restore_mesh(state)) return false;
    if (!orr_restore_clips(state, ORR_RIG_CLIP, record.rigs) ||
        !orr_restore_clips(state, ORR_ANIMATION_CLIP, record.animations))
        return false;
    for (uint64_t i = 0; i < record.bodies; i++)
        if (!restore_body(state)) return false;
    if (record.next_id < world->now.next_id)
        return orr_fail(state->error, ORR_INVALID, "its next id has been used");
    world->now.next_id = record.next_id;
    bool same_version = record.simulation == ORR_SIMULATION_VERSION;
    if (!orr_restore_planner(&world->ai, &state->in, &state->arena, same_version, state->error)) return false;
    if (!orr_unpack_struct(&solver_table, &state->in, &state->arena, &solver, state->error)) return false;
    // Another version's contacts mean nothing here. Everything stays awake, and finds its own.
    if (same_version && !orr_restore_contacts(&world->physics, solver.contacts, &state->resting,
                                              world->ai.directory.slot_of, state->error))
        return false;
    for (uint32_t i = 0; i < world->roster.count; i++) orr_rehash_one(world, world->roster.items[i].slot);
    return orr_restore_history(state, record.history);
}

bool orr_world_restore(orr_world *world, orr_bytes saved, orr_error *error) {
    ORR_EXACT_FLOATS;
    uint64_t checksum;
    if (saved.size < sizeof magic + sizeof checksum || memcmp(saved.data, magic, sizeof magic) != 0)
        return orr_fail(error, ORR_INVALID,
                        "this is not a saved state; expected the bytes of orr_world_save");
    saved.size -= sizeof checksum;
    memcpy(&checksum, saved.data + saved.size, sizeof checksum);
    if (checksum != orr_hash_bytes(saved.data, saved.size, 0))
        return orr_fail(error, ORR_INVALID, "the saved state is damaged or cut short: its checksum is wrong");
    orr_error cause;
    orr_restoring state = {
        orr_world_create(), world, {saved.data + sizeof magic, saved.size - sizeof magic}, .error = &cause};
    bool restored =
        restore_all(&state) || orr_fail(error, cause.status, "the saved state is refused: %s", cause.message);
    if (restored) orr_world_copy(world, state.world);
    orr_world_destroy(state.world);
    orr_arena_free(&state.arena);
    ORR_RELEASE_ARRAY(&state.resting);
    return restored;
}
