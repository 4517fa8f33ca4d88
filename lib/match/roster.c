// Finding bodies by id, name and kind, and reading them.
#include "base/error.h"
#include "base/hash.h"
#include "match/world.h"

// Where the id is in the roster, or would be.
static uint32_t place_of(const orr_world *world, orr_id id) {
    uint32_t low = 0, high = world->roster.count;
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

static uint32_t hash_text(const char *text) {
    return (uint32_t)orr_hash_bytes(text, strlen(text), 0);
}

static uint32_t look_up(const orr_world *world, const orr_index *index, const char *text) {
    uint32_t hash = hash_text(text), probes = 0, slot;
    while ((slot = orr_index_next(index, hash, &probes))) {
        const orr_body_labels *labels = &world->bodies.labels[slot];
        if (strcmp(orr_text(world, index == &world->names ? labels->name : labels->kind), text) == 0) break;
    }
    return slot;
}

uint32_t orr_slot_named(const orr_world *world, const char *name) {
    return look_up(world, &world->names, name);
}

uint32_t orr_resolve(const orr_world *world, orr_body_ref ref, orr_error *error) {
    uint32_t slot = ref.name ? orr_slot_named(world, ref.name) : orr_slot_of(world, ref.id);
    if (slot) return slot;
    if (ref.name) return orr_fail(error, ORR_NOT_FOUND, "there is no body named \"%s\"", ref.name);
    return orr_fail(error, ORR_NOT_FOUND,
                    ref.id < world->now.next_id ? "body %llu has been removed" : "there is no body %llu",
                    (unsigned long long)ref.id);
}

void orr_set_name(orr_world *world, uint32_t slot, const char *name) {
    orr_heap_ref *own = &world->bodies.labels[slot].name;
    if (*own) orr_index_remove(&world->names, hash_text(orr_text(world, *own)), slot);
    orr_heap_set_string(&world->heap, own, name);
    if (name) orr_index_add(&world->names, hash_text(name), slot);
}

// The bodies of a kind form a list, and the index holds its first.
static void leave_kind(orr_world *world, uint32_t slot) {
    orr_body_labels *labels = world->bodies.labels;
    uint32_t next = labels[slot].next_of_kind, previous = labels[slot].previous_of_kind;
    if (next) labels[next].previous_of_kind = previous;
    if (previous) {
        labels[previous].next_of_kind = next;
        return;
    }
    uint32_t hash = hash_text(orr_text(world, labels[slot].kind));
    orr_index_remove(&world->kinds, hash, slot);
    if (next) orr_index_add(&world->kinds, hash, next);
}

void orr_set_kind(orr_world *world, uint32_t slot, const char *kind) {
    orr_body_labels *labels = world->bodies.labels;
    if (labels[slot].kind) leave_kind(world, slot);
    orr_heap_set_string(&world->heap, &labels[slot].kind, kind);
    if (!kind) return;
    uint32_t first = look_up(world, &world->kinds, kind), next = labels[first].next_of_kind;
    labels[slot].previous_of_kind = first;
    labels[slot].next_of_kind = next;
    if (next) labels[next].previous_of_kind = slot;
    if (first)
        labels[first].next_of_kind = slot;
    else
        orr_index_add(&world->kinds, hash_text(kind), slot);
}

orr_id orr_world_find(const orr_world *world, const char *name) {
    return name ? world->physics.bodies.body[orr_slot_named(world, name)].id : 0;
}

static int compare_ids(const void *left, const void *right) {
    return ORR_COMPARE(*(const orr_id *)left, *(const orr_id *)right);
}

size_t orr_world_find_kind(const orr_world *world, const char *kind, orr_id *ids, size_t capacity) {
    ORR_ARRAY(orr_id) all = {0};
    for (uint32_t slot = kind ? look_up(world, &world->kinds, kind) : 0; slot;
         slot = world->bodies.labels[slot].next_of_kind)
        *ORR_APPEND(&all) = world->physics.bodies.body[slot].id;
    ORR_SORT(&all, compare_ids);
    orr_copy(ids, all.items, ORR_MIN(capacity, (size_t)all.count) * sizeof *ids);
    orr_free(all.items);
    return all.count;
}

static bool read_body(const orr_world *world, uint32_t slot, orr_body_state *state) {
    if (!slot) return false;
    ORR_EXACT_FLOATS;
    const orr_physics *physics = &world->physics;
    const orr_body_labels *labels = &world->bodies.labels[slot];
    const orr_body *body = &physics->bodies.body[slot];
    *state = (orr_body_state){.id = body->id,
                              .name = orr_text(world, labels->name),
                              .kind = orr_text(world, labels->kind),
                              .props = orr_heap_bytes(&world->heap, labels->props),
                              .teleported_at = labels->teleported_at,
                              .asleep = body->motion == ORR_DYNAMIC && !body->awake_at,
                              .agent = orr_read_agent(&world->ai, orr_agent_of(&world->ai, slot))};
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
