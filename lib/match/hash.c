// The state hash: a wrapping sum of one hash for each body, so that only those that moved are hashed again.
#include "base/hash.h"
#include "match/world.h"

enum { HASH_GRAIN = 1024 };

// Where each part of a body's state starts among the keys, counted in words.
enum { POSITION = 0, ROTATION = 4, VELOCITY = 6, MOVEMENT = 10, GLANCE = 16, STANDING = 18 };

W_INLINE uint64_t fold_agent(const orr_ai *ai, uint32_t agent) {
    const orr_agent_info *info = &ai->agents.info[agent];
    uint64_t standing[] = {info->goals_hash, (uint64_t)(2 * info->grounded + info->driven) << 32 |
                                                 (uint32_t)info->arrived << 16 | info->unreachable};
    uint64_t sum = ORR_FOLD(ai->agents.movement[agent], MOVEMENT) +
                   ORR_FOLD(ai->agents.glance[agent], GLANCE) + ORR_FOLD(standing, STANDING);
    return info->uses & ORR_DETAILED || info->machine ? sum + orr_hash_progress(ai, agent) : sum;
}

// Updates the body's hash, and gives by how much that changes the sum.
W_INLINE uint64_t rehash(const orr_world *world, uint32_t slot) {
    const orr_physics *physics = &world->physics;
    uint64_t sum = ORR_FOLD(physics->bodies.position[slot], POSITION) +
                   ORR_FOLD(physics->bodies.rotation[slot], ROTATION) +
                   ORR_FOLD(physics->bodies.velocity[slot], VELOCITY);
    uint32_t agent = orr_agent_of(&world->ai, slot);
    if (agent) sum += fold_agent(&world->ai, agent);
    orr_digest *digest = &world->bodies.digest[slot];
    uint64_t old = digest->hash;
    digest->hash = orr_scramble(sum + digest->salt);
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
