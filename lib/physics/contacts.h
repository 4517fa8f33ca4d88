// Contacts: the pairs that are near enough to matter, kept from tick to tick.
#pragma once

#include "physics/workspace.h"

static inline uint32_t orr_hash_pair(const orr_pair *pair) {
    uint64_t key =
        ((uint64_t)pair->shape[0] << 32 | pair->shape[1]) * UINT64_C(0x9e3779b97f4a7c15) + pair->feature;
    return (uint32_t)((key ^ key >> 32) * UINT64_C(0xd6e8feb86659fd93) >> 32);
}

// The pair's contact, or 0.
static inline uint32_t orr_find_contact(const orr_physics *physics, const orr_pair *pair) {
    uint32_t hash = orr_hash_pair(pair), probes = 0, slot;
    while ((slot = orr_index_next(&physics->contact_index, hash, &probes)))
        if (memcmp(&physics->contacts.contact[slot].pair, pair, sizeof *pair) == 0) break;
    return slot;
}

// Asks for what adding or removing the pair's contact will read. Those loops are serial and mostly wait.
static inline void orr_prefetch_pair(const orr_physics *physics, const orr_pair *pair) {
    orr_index_prefetch(&physics->contact_index, orr_hash_pair(pair));
    for (int side = 0; side < 2; side++)
        __builtin_prefetch(&physics->bodies.body[physics->shapes.tag[pair->shape[side]].body]);
}

static inline bool orr_is_solved(const orr_contact *contact) {
    return (contact->flags & (ORR_CONTACT_SEEN | ORR_CONTACT_SENSOR | ORR_CONTACT_MUTED)) == ORR_CONTACT_SEEN;
}

// Adds an awake, uncoloured contact with this pair and these points and flags.
uint32_t orr_add_contact(orr_physics *physics, const orr_contact *given, const orr_manifold *manifold);
void orr_remove_contact(orr_physics *physics, uint32_t slot);
// The colours that a contact may not take.
uint32_t orr_colours_in_use(const orr_physics *physics, uint32_t slot);
void orr_set_colour(orr_physics *physics, uint32_t slot, uint8_t colour);
void orr_mix_materials(orr_physics *physics, uint32_t slot);

// ranking.c. Adds `item` under the pair's key. Sorting the ranking then gives the one order that results may
// depend on.
void orr_rank(const orr_physics *physics, orr_ranking *ranking, const orr_pair *pair, uint32_t item);
void orr_sort_ranking(orr_ranking *ranking);
bool orr_comes_before(const orr_physics *physics, const orr_pair *one, const orr_pair *other);

// Leaves out of the solver the contacts that would catch a body on a seam.
void orr_mute_snags(orr_physics *physics);
// Reports the end of all that the body touches, and removes its contacts.
void orr_end_contacts_of(orr_physics *physics, uint32_t body);

typedef struct orr_narrow_job {
    orr_physics *physics;
    size_t pairs;
    uint32_t slices;
} orr_narrow_job;

// Works on a range of slices. Each has its share of every kind of pair, and so is one part of the world.
ORR_DECLARE_KERNEL(orr_task_kernel, orr_narrow_kernel);
