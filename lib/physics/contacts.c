// Keeping the contacts: adding and removing them, colouring them, and bringing them up to date each tick.
#include "physics/contacts.h"

#include "physics/physics.h"
#include "physics/sleep.h"

enum { NARROW_GRAIN = 128, MARKING_GRAIN = 4096, CONTACTS_AHEAD = 6, BURST = 4096 };

static const float lopsided_ratio = 10;

static bool is_dynamic(const orr_physics *physics, uint32_t body) {
    return physics->bodies.body[body].motion == ORR_DYNAMIC;
}

static void count_if_solid(orr_physics *physics, const orr_contact *contact, int change) {
    if (contact->flags & ORR_CONTACT_SENSOR) return;
    for (int side = 0; side < 2; side++) {
        orr_body *body = &physics->bodies.body[contact->body[side]];
        body->solid_contacts += (uint32_t)change;
        if (is_dynamic(physics, contact->body[1 - side])) continue;
        body->fixed_contacts += (uint32_t)change;
        physics->tallies.fixed_contacts += (uint32_t)change;
    }
}

static void set_lopsided(orr_physics *physics, uint32_t slot, bool lopsided) {
    uint8_t *flags = &physics->contacts.contact[slot].flags;
    physics->tallies.lopsided_contacts += (uint32_t)(lopsided - !!(*flags & ORR_CONTACT_LOPSIDED));
    *flags = (uint8_t)((*flags & ~ORR_CONTACT_LOPSIDED) | (lopsided ? ORR_CONTACT_LOPSIDED : 0));
}

uint32_t orr_add_contact(orr_physics *physics, const orr_contact *given, const orr_manifold *manifold) {
    uint32_t slot = orr_table_add(&physics->contacts, ORR_COLUMNS(ORR_CONTACT_COLUMNS));
    orr_contact *contact = &physics->contacts.contact[slot];
    orr_contact_links *links = physics->contacts.links;
    *contact = *given;
    contact->colour = ORR_UNCOLOURED;
    physics->contacts.manifold[slot] = *manifold;
    for (uint32_t side = 0; side < 2; side++) {
        contact->body[side] = physics->shapes.tag[contact->pair.shape[side]].body;
        uint32_t *first = &physics->bodies.first_edge[contact->body[side]];
        if (*first) links[*first / 2].previous[*first % 2] = 2 * slot + side;
        links[slot].next[side] = *first;
        *first = 2 * slot + side;
    }
    count_if_solid(physics, contact, 1);
    orr_mix_materials(physics, slot);
    orr_index_add(&physics->contact_index, orr_hash_pair(&contact->pair), slot);
    orr_list_contact(physics, slot);
    physics->tallies.untidy_contacts += physics->tallies.untidy_contacts < UINT32_MAX;
    return slot;
}

void orr_remove_contact(orr_physics *physics, uint32_t slot) {
    orr_contact *contact = &physics->contacts.contact[slot];
    orr_contact_links *links = physics->contacts.links;
    for (int side = 0; side < 2; side++) {
        uint32_t next = links[slot].next[side], previous = links[slot].previous[side];
        if (next) links[next / 2].previous[next % 2] = previous;
        *(previous ? &links[previous / 2].next[previous % 2]
                   : &physics->bodies.first_edge[contact->body[side]]) = next;
    }
    count_if_solid(physics, contact, -1);
    set_lopsided(physics, slot, false);
    orr_set_colour(physics, slot, ORR_UNCOLOURED);
    orr_index_remove(&physics->contact_index, orr_hash_pair(&contact->pair), slot);
    orr_unlist_contact(physics, slot);
    *contact = (orr_contact){0};
    orr_table_remove(&physics->contacts, slot);
}

void orr_mix_materials(orr_physics *physics, uint32_t slot) {
    const uint32_t *bodies = physics->contacts.contact[slot].body;
    const orr_traits *a = orr_traits_of(physics, bodies[0]), *b = orr_traits_of(physics, bodies[1]);
    physics->contacts.manifold[slot].friction = a->move || b->move ? 0 : w_sqrt(a->friction * b->friction);
    physics->contacts.manifold[slot].restitution = w_max(a->restitution, b->restitution);
    float inverse_a = a->inertia.inverse_mass, inverse_b = b->inertia.inverse_mass;
    float of_heavier = w_min(inverse_a, inverse_b);
    set_lopsided(physics, slot, of_heavier > 0 && w_max(inverse_a, inverse_b) > lopsided_ratio * of_heavier);
}

uint32_t orr_colours_in_use(const orr_physics *physics, uint32_t slot) {
    const uint32_t *bodies = physics->contacts.contact[slot].body;
    return physics->bodies.body[bodies[0]].colours | physics->bodies.body[bodies[1]].colours;
}

void orr_set_colour(orr_physics *physics, uint32_t slot, uint8_t colour) {
    orr_contact *contact = &physics->contacts.contact[slot];
    // The bit of ORR_UNCOLOURED falls off the end.
    uint32_t flipped = (uint32_t)(UINT64_C(1) << contact->colour ^ UINT64_C(1) << colour);
    for (int side = 0; side < 2; side++)
        if (is_dynamic(physics, contact->body[side]))
            physics->bodies.body[contact->body[side]].colours ^= flipped;
    contact->colour = colour;
}

// A contact with the fixed world takes the highest free colour. It is then solved last and has the last
// word, so that a crowd of bodies cannot press one through the floor.
static uint8_t free_colour(const orr_physics *physics, uint32_t slot) {
    const uint32_t *bodies = physics->contacts.contact[slot].body;
    uint32_t available = ~orr_colours_in_use(physics, slot);
    if (!available) return ORR_UNCOLOURED;
    bool fixed = !is_dynamic(physics, bodies[0]) || !is_dynamic(physics, bodies[1]);
    return (uint8_t)(fixed ? ORR_COLOURS - 1 - __builtin_clz(available) : __builtin_ctz(available));
}

static void add_new_contacts(orr_physics *physics) {
    orr_workspace *work = physics->work;
    work->ranking.count = 0;
    for (uint32_t i = 0; i < work->new_contacts.count; i++)
        orr_rank(physics, &work->ranking, &work->new_contacts.items[i].contact.pair, i);
    orr_sort_ranking(&work->ranking);
    for (uint32_t i = 0; i < work->ranking.count; i++) {
        const orr_new_contact *made = &work->new_contacts.items[work->ranking.items[i].item];
        if (i + CONTACTS_AHEAD < work->ranking.count)
            orr_prefetch_pair(
                physics,
                &work->new_contacts.items[work->ranking.items[i + CONTACTS_AHEAD].item].contact.pair);
        uint32_t slot = orr_add_contact(physics, &made->contact, &made->manifold);
        orr_set_colour(physics, slot, free_colour(physics, slot));
        // A sleeper joins this very tick, with the manifolds that it fell asleep with.
        for (int side = 0; side < 2; side++) {
            uint32_t body = physics->contacts.contact[slot].body[side];
            if (is_dynamic(physics, body) && !physics->bodies.body[body].awake_at) orr_wake(physics, body);
        }
    }
}

static void mark_unseen(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    (void)worker;
    const orr_physics *physics = context;
    for (uint32_t at = begin; at < end; at++)
        physics->contacts.contact[physics->awake_contacts.items[at]].flags &= (uint8_t)~ORR_CONTACT_SEEN;
}

void orr_update_contacts(orr_physics *physics) {
    orr_workspace *work = physics->work;
    orr_run(physics->host, mark_unseen, physics, physics->awake_contacts.count, MARKING_GRAIN);
    size_t pairs = 0;
    for (int kind = 0; kind < ORR_SENSOR_PAIR; kind++) pairs += work->pairs[kind].count;
    work->new_contacts.count = 0;
    ORR_RESERVE(&work->new_contacts, pairs);
    orr_narrow_job job = {physics, pairs, (uint32_t)(pairs / NARROW_GRAIN) + 1};
    ORR_RUN_KERNEL(physics->host, orr_narrow_kernel, &job, job.slices, 1);
    add_new_contacts(physics);
    // A scene's first tick can make all its contacts at once, and no later one needs that memory.
    if (work->new_contacts.count > ORR_MAX(BURST, pairs / 2)) ORR_RELEASE_ARRAY(&work->new_contacts);
    orr_mute_snags(physics);
}

// Of two equally flat things, the one earlier in the fixed order.
static bool is_better_footing(const orr_physics *physics, uint32_t edge, uint32_t rival) {
    const orr_contact *own = &physics->contacts.contact[edge / 2],
                      *other = &physics->contacts.contact[rival / 2];
    return orr_comes_before(physics, &own->pair, &other->pair);
}

orr_footing orr_body_footing(const orr_physics *physics, uint32_t slot, float least_y) {
    uint32_t best = 0;
    ORR_EACH_CONTACT(edge, physics, slot) {
        if ((physics->contacts.contact[edge / 2].flags & (ORR_CONTACT_TOUCHING | ORR_CONTACT_SENSOR)) !=
            ORR_CONTACT_TOUCHING)
            continue;
        float y = physics->contacts.manifold[edge / 2].normal.y * (edge % 2 ? 1.0F : -1.0F);
        if (y < least_y || (y == least_y && best && !is_better_footing(physics, edge, best))) continue;
        best = edge;
        least_y = y;
    }
    if (!best) return (orr_footing){0};
    const orr_manifold *manifold = &physics->contacts.manifold[best / 2];
    uint32_t ground = physics->contacts.contact[best / 2].body[1 - best % 2];
    const orr_velocity *velocity = &physics->bodies.velocity[ground];
    vec3s lever = best % 2 ? glms_vec3_add(manifold->point[0].at, manifold->offset) : manifold->point[0].at;
    return (orr_footing){.ground = ground,
                         .normal = best % 2 ? manifold->normal : glms_vec3_negate(manifold->normal),
                         .velocity =
                             glms_vec3_add(velocity->linear, glms_vec3_cross(velocity->angular, lever))};
}
