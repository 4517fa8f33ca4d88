// Finding bodies by id and by name, and reading them.
#include "base/error.h"
#include "match/world.h"
#include "schema/text.h"

// Where the id is in the roster, or would be.
static uint32_t place_of(const orr_world *world, orr_id id) {
    uint32_t low = 0, high = world->roster.count;
    // Until bodies are removed, ids and places count up together.
    if (id - 1 < high && world->roster.items[id - 1].id == id) return (uint32_t)(id - 1);
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (world->roster.items[middle].id < id)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

uint32_t orr_slot_of(const orr_world *world, orr_id id) {
    uint32_t at = place_of(world, id);
    return at < world->roster.count && world->roster.items[at].id == id ? world->roster.items[at].slot : 0;
}

void orr_enrol(orr_world *world, orr_id id, uint32_t slot) {
    *ORR_APPEND(&world->roster) = (orr_roster_entry){id, slot};
}

// Gaps are closed once they outnumber the bodies, which keeps a removal's cost constant on average.
void orr_strike_off(orr_world *world, uint32_t slot) {
    orr_roster_entry *entries = world->roster.items;
    entries[place_of(world, world->physics.bodies.body[slot].id)].slot = 0;
    if (world->roster.count <= 2 * orr_slots_used(&world->physics.bodies.slots)) return;
    uint32_t kept = 0;
    for (uint32_t at = 0; at < world->roster.count; at++)
        if (entries[at].slot) entries[kept++] = entries[at];
    world->roster.count = kept;
}

uint32_t orr_slot_named(const orr_world *world, const char *name) {
    uint32_t hash = orr_hash_label(name), probes = 0, slot;
    while ((slot = orr_index_next(&world->names, hash, &probes)))
        if (strcmp(orr_text(world, orr_labels_of(world, slot)->name), name) == 0) break;
    return slot;
}

uint32_t orr_resolve(const orr_world *world, orr_body_ref ref, orr_error *error) {
    uint32_t slot = ref.name ? orr_slot_named(world, ref.name) : orr_slot_of(world, ref.id);
    if (slot) return slot;
    if (ref.name)
        return orr_fail(error, ORR_NOT_FOUND, "there is no body named %s", orr_quote(ref.name).text);
    return orr_fail(error, ORR_NOT_FOUND,
                    ref.id < world->now.next_id ? "body %llu has been removed" : "there is no body %llu",
                    (unsigned long long)ref.id);
}

void orr_set_name(orr_world *world, uint32_t slot, const char *name) {
    if (!name && !orr_labels_of(world, slot)->name) return;
    orr_heap_ref *own = &orr_own_labels(world, slot)->name;
    if (*own) orr_index_remove(&world->names, orr_hash_label(orr_text(world, *own)), slot);
    orr_heap_set_string(&world->heap, own, name);
    if (name) orr_index_add(&world->names, orr_hash_label(name), slot);
}

orr_id orr_world_find(const orr_world *world, const char *name) {
    return name ? world->physics.bodies.body[orr_slot_named(world, name)].id : 0;
}

static bool read_body(const orr_world *world, uint32_t slot, orr_body_state *state) {
    if (!slot) return false;
    ORR_EXACT_FLOATS;
    const orr_physics *physics = &world->physics;
    const orr_body_labels *labels = orr_labels_of(world, slot);
    const orr_body *body = &physics->bodies.body[slot];
    *state = (orr_body_state){.id = body->id,
                              .name = orr_text(world, labels->name),
                              .kind = orr_group_of(world, slot, ORR_BY_KIND),
                              .owner = orr_group_of(world, slot, ORR_BY_OWNER),
                              .props = orr_heap_bytes(&world->heap, labels->props),
                              .teleported_at = labels->teleported_at,
                              .asleep = body->motion == ORR_DYNAMIC && !body->awake_at,
                              .agent = orr_read_agent(&world->ai, orr_agent_of(&world->ai, slot))};
    const orr_actor *actor = orr_actor_of(world, slot);
    if (actor) {
        state->animation = orr_animation_name(world, actor);
        state->animation_seconds = actor->playback.seconds;
        state->bone_count = orr_bone_count(world, actor);
    }
    orr_put_point(state->position, orr_body_origin(physics, slot));
    memcpy(state->rotation, physics->bodies.rotation[slot].quaternion.raw, sizeof state->rotation);
    orr_put_vec3(state->velocity, physics->bodies.velocity[slot].linear);
    orr_put_vec3(state->angular_velocity, physics->bodies.velocity[slot].angular);
    return true;
}

bool orr_world_body(const orr_world *world, orr_id id, orr_body_state *state) {
    return read_body(world, orr_slot_of(world, id), state);
}

bool orr_world_next(const orr_world *world, size_t *cursor, orr_body_state *state) {
    while (*cursor < world->roster.count)
        if (read_body(world, world->roster.items[(*cursor)++].slot, state)) return true;
    return false;
}
