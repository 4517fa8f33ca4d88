// Tidying the bodies, shapes and contacts, and judging when it is worth doing.
#include "physics/tidying.h"

#include "physics/broad.h"
#include "physics/contacts.h"

// Slots this close share a page, or a run that the CPU reads ahead in. A table this small needs no order.
enum { NEAR_SLOTS = 512, SAMPLES = 64 };

// What tidying costs for each object, in ticks of that object being out of place. The first is set high, so
// that the slow ticks in which bodies are tidied are rare.
static const float cost_of_bodies = 250, cost_of_contacts = 8;

// The share of the moving tree's leaves whose first two shapes are far apart in memory.
static float scatter_of_bodies(const orr_physics *physics) {
    const orr_tree *tree = &physics->trees[ORR_MOVING];
    uint32_t tried = 0, scattered = 0;
    for (size_t leaf = 0; leaf < orr_tree_leaves(tree); leaf += orr_tree_leaves(tree) / SAMPLES | 1) {
        const uint32_t *shapes = &tree->items.items[leaf * ORR_FANOUT];
        if (!shapes[0] || !shapes[1]) continue;
        tried++;
        scattered += ORR_MAX(shapes[0], shapes[1]) - ORR_MIN(shapes[0], shapes[1]) > NEAR_SLOTS;
    }
    return (float)scattered / (float)ORR_MAX(tried, 1);
}

bool orr_bodies_need_tidying(orr_physics *physics) {
    if (physics->shapes.slots.end <= NEAR_SLOTS) return false;
    orr_tallies *tallies = &physics->tallies;
    tallies->body_disorder += scatter_of_bodies(physics) * (float)tallies->awake_shapes;
    return tallies->body_disorder > cost_of_bodies * (float)physics->shapes.slots.end;
}

bool orr_contacts_need_tidying(orr_physics *physics) {
    if (physics->contacts.slots.end <= NEAR_SLOTS) return false;
    orr_tallies *tallies = &physics->tallies;
    tallies->contact_disorder += (float)ORR_MIN(tallies->untidy_contacts, physics->awake_contacts.count);
    return tallies->contact_disorder >
           cost_of_contacts * (float)(physics->contacts.slots.end + physics->bodies.slots.end);
}

// Bodies

typedef struct exchanging {
    orr_physics *physics;
    orr_exchange *follower;
    void *context;
} exchanging;

static void exchange_bodies(void *context, uint32_t a, uint32_t b) {
    const exchanging *job = context;
    ORR_EXCHANGE_ROWS(&job->physics->bodies, ORR_BODY_COLUMNS, a, b);
    job->follower(job->context, a, b);
}

static void renumber_bodies(orr_physics *physics, const orr_arrangement *order) {
    for (uint32_t shape = 1; shape < physics->shapes.slots.end; shape++)
        orr_renumber(order, &physics->shapes.tag[shape].body);
    for (uint32_t contact = 1; contact < physics->contacts.slots.end; contact++)
        for (int side = 0; side < 2; side++)
            orr_renumber(order, &physics->contacts.contact[contact].body[side]);
    orr_indices *awake = &physics->awake_bodies;
    awake->count = 0;
    for (uint32_t body = 1; body < physics->bodies.slots.end; body++) {
        if (!physics->bodies.body[body].awake_at) continue;
        *ORR_APPEND(awake) = body;
        physics->bodies.body[body].awake_at = awake->count;
    }
}

const orr_arrangement *orr_tidy_bodies(orr_physics *physics, orr_exchange *follower, void *context) {
    orr_arrangement *order = &physics->work->arrangement;
    orr_rebuild_trees(physics);
    orr_begin_arrangement(order, &physics->bodies.slots);
    for (int tier = ORR_MOVING; tier >= ORR_RESTING; tier--) {
        const orr_indices *shapes = &physics->trees[tier].items;
        for (uint32_t i = 0; i < shapes->count; i++)
            orr_arrange_next(order, physics->shapes.tag[shapes->items[i]].body);
    }
    orr_carry_out(order, &physics->bodies.slots, exchange_bodies, &(exchanging){physics, follower, context});
    renumber_bodies(physics, order);
    physics->tallies.body_disorder = 0;
    return order;
}

// Shapes

static void exchange_shapes(void *physics, uint32_t a, uint32_t b) {
    ORR_EXCHANGE_ROWS(&((orr_physics *)physics)->shapes, ORR_SHAPE_COLUMNS, a, b);
}

// The index is by the slots of a contact's shapes.
static void renumber_pairs(orr_physics *physics, const orr_arrangement *order) {
    orr_index_clear(&physics->contact_index);
    for (uint32_t slot = 1; slot < physics->contacts.slots.end; slot++) {
        orr_pair *pair = &physics->contacts.contact[slot].pair;
        if (!pair->shape[0]) continue;
        for (int side = 0; side < 2; side++) orr_renumber(order, &pair->shape[side]);
        orr_index_add(&physics->contact_index, orr_hash_pair(pair), slot);
    }
}

const orr_arrangement *orr_tidy_shapes(orr_physics *physics) {
    orr_arrangement *order = &physics->work->arrangement;
    orr_begin_arrangement(order, &physics->shapes.slots);
    for (uint32_t body = 1; body < physics->bodies.slots.end; body++) {
        ORR_EACH_SHAPE(shape, physics, body) orr_arrange_next(order, shape);
        orr_renumber(order, &physics->bodies.first_shape[body]);
    }
    orr_carry_out(order, &physics->shapes.slots, exchange_shapes, physics);
    for (uint32_t shape = 1; shape < physics->shapes.slots.end; shape++)
        orr_renumber(order, &physics->shapes.tag[shape].next);
    for (int tier = ORR_RESTING; tier < ORR_TIER_END; tier++)
        orr_renumber_all(order, &physics->trees[tier].items);
    orr_renumber_all(order, &physics->arrivals);
    orr_sorter_cancel(&physics->work->next_moving);
    renumber_pairs(physics, order);
    return order;
}

void orr_end_tidying(orr_physics *physics) {
    orr_arrangement_free(&physics->work->arrangement);
    orr_sorter_free(&physics->work->sorter);
    if (!physics->arrivals.count) ORR_RELEASE_ARRAY(&physics->arrivals);
}

// Contacts

static void exchange_contacts(void *physics, uint32_t a, uint32_t b) {
    ORR_EXCHANGE_ROWS(&((orr_physics *)physics)->contacts, ORR_CONTACT_COLUMNS, a, b);
}

static void renumber_edge(const orr_arrangement *order, uint32_t *edge) {
    *edge = 2 * order->new_slots.items[*edge / 2] + *edge % 2;
}

// Each goes with its B, which is never the ground.
void orr_tidy_contacts(orr_physics *physics) {
    orr_arrangement *order = &physics->work->arrangement;
    orr_begin_arrangement(order, &physics->contacts.slots);
    for (uint32_t body = 1; body < physics->bodies.slots.end; body++)
        ORR_EACH_CONTACT(edge, physics, body)
            if (edge % 2) orr_arrange_next(order, edge / 2);
    orr_carry_out(order, &physics->contacts.slots, exchange_contacts, physics);
    for (uint32_t body = 1; body < physics->bodies.slots.end; body++)
        renumber_edge(order, &physics->bodies.first_edge[body]);
    physics->awake_contacts.count = 0;
    for (uint32_t slot = 1; slot < physics->contacts.slots.end; slot++) {
        orr_contact_links *links = &physics->contacts.links[slot];
        for (int side = 0; side < 2; side++) {
            renumber_edge(order, &links->next[side]);
            renumber_edge(order, &links->previous[side]);
        }
        if (!links->awake_at) continue;
        *ORR_APPEND(&physics->awake_contacts) = slot;
        links->awake_at = physics->awake_contacts.count;
    }
    for (uint32_t i = 0; i < physics->contact_index.entries.count; i++)
        orr_renumber(order, &physics->contact_index.entries.items[i].slot);
    physics->tallies.untidy_contacts = 0;
    physics->tallies.contact_disorder = 0;
}
