// Finding the bodies of one kind, or of one owner. Each group is a list, and an index holds its first body.
#include "match/world.h"

// A member has a row of labels of its own.
static orr_membership *membership(const orr_world *world, uint32_t slot, orr_grouping by) {
    return &world->labels.rows[world->bodies.labels[slot]].groups[by];
}

static uint32_t first_of(const orr_world *world, orr_grouping by, const char *label) {
    uint32_t hash = orr_hash_label(label), probes = 0, slot;
    while ((slot = orr_index_next(&world->groups[by], hash, &probes)))
        if (strcmp(orr_group_of(world, slot, by), label) == 0) break;
    return slot;
}

static void leave(orr_world *world, uint32_t slot, orr_grouping by) {
    orr_membership own = *membership(world, slot, by);
    if (own.next) membership(world, own.next, by)->previous = own.previous;
    if (own.previous) {
        membership(world, own.previous, by)->next = own.next;
        return;
    }
    uint32_t hash = orr_hash_label(orr_group_of(world, slot, by));
    orr_index_remove(&world->groups[by], hash, slot);
    if (own.next) orr_index_add(&world->groups[by], hash, own.next);
}

void orr_set_group(orr_world *world, uint32_t slot, orr_grouping by, const char *label) {
    if (!label && !membership(world, slot, by)->label) return;
    orr_membership *own = &orr_own_labels(world, slot)->groups[by];
    if (own->label) leave(world, slot, by);
    orr_heap_set_string(&world->heap, &own->label, label);
    own->previous = own->next = 0;
    if (!label) return;
    label = orr_group_of(world, slot, by);
    uint32_t first = first_of(world, by, label);
    own->previous = first;
    own->next = membership(world, first, by)->next;
    if (own->next) membership(world, own->next, by)->previous = slot;
    if (first)
        membership(world, first, by)->next = slot;
    else
        orr_index_add(&world->groups[by], orr_hash_label(label), slot);
}

static int compare_ids(const void *left, const void *right) {
    return ORR_COMPARE(*(const orr_id *)left, *(const orr_id *)right);
}

static size_t find_members(const orr_world *world, orr_grouping by, const char *label, orr_id *ids,
                           size_t capacity) {
    uint32_t first = label ? first_of(world, by, label) : 0;
    size_t count = 0;
    for (uint32_t slot = first; slot; slot = membership(world, slot, by)->next) count++;
    if (count == 0 || capacity == 0) return count;
    orr_id *all = count <= capacity ? ids : orr_alloc(count * sizeof *all), *next = all;
    for (uint32_t slot = first; slot; slot = membership(world, slot, by)->next)
        *next++ = world->physics.bodies.body[slot].id;
    orr_sort(all, count, sizeof *all, compare_ids);
    if (all == ids) return count;
    memcpy(ids, all, capacity * sizeof *ids);
    orr_free(all);
    return count;
}

size_t orr_world_find_kind(const orr_world *world, const char *kind, orr_id *ids, size_t capacity) {
    return find_members(world, ORR_BY_KIND, kind, ids, capacity);
}

size_t orr_world_find_owned(const orr_world *world, const char *owner, orr_id *ids, size_t capacity) {
    return find_members(world, ORR_BY_OWNER, owner, ids, capacity);
}
