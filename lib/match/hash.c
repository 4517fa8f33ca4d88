// The state hash: a wrapping sum of one hash for each body, so that only those that moved are hashed again.
#include "base/hash.h"
#include "match/world.h"

enum { HASH_GRAIN = 1024 };

// Updates the body's hash, and gives by how much that changes the sum.
static inline uint64_t rehash(const orr_world *world, uint32_t slot) {
    const orr_physics *physics = &world->physics;
    const orr_velocity *velocity = &physics->bodies.velocity[slot];
    struct {
        orr_point position;
        versors rotation;
        orr_velocity velocity;
    } state = {physics->bodies.position[slot], physics->bodies.rotation[slot].quaternion, *velocity};
    _Static_assert(sizeof state == 80, "padding would be hashed");
    orr_digest *digest = &world->bodies.digest[slot];
    uint32_t agent = orr_agent_of(&world->ai, slot);
    uint64_t old = digest->hash;
    digest->hash =
        orr_hash_bytes(&state, sizeof state, digest->salt + (agent ? orr_hash_agent(&world->ai, agent) : 0));
    return digest->hash - old;
}

void orr_rehash_one(orr_world *world, uint32_t slot) {
    world->now.bodies_hash += rehash(world, slot);
}

typedef struct job {
    orr_world *world;
    const uint32_t *slots;
} job;

static void rehash_range(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    (void)worker;
    const job *work = context;
    uint64_t change = 0;
    for (uint32_t at = begin; at < end; at++) change += rehash(work->world, work->slots[at]);
    __atomic_fetch_add(&work->world->now.bodies_hash, change, __ATOMIC_RELAXED);
}

void orr_rehash(orr_world *world, const orr_indices *slots) {
    orr_run(&world->host, rehash_range, &(job){world, slots->items}, slots->count, HASH_GRAIN);
}

// Random numbers are drawn from the seed, an id and the tick, so the seed is all of their state.
uint64_t orr_world_hash(const orr_world *world) {
    orr_bytes props = orr_world_props(world), result;
    bool ended = orr_world_ended(world, &result);
    uint64_t own = orr_hash_bytes(props.data, props.size, orr_mix(world->now.settings.seed));
    return world->now.bodies_hash + (ended ? orr_hash_bytes(result.data, result.size, own) : own);
}
