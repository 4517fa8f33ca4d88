// Sleep. An island is dynamic bodies joined by solid contacts; it sleeps and wakes as one.
//
// Islands are not stored. A sleeper keeps its contacts, so waking is a walk along them, and finding an island
// that may sleep is another.
#include "physics/sleep.h"

#include "physics/broad.h"
#include "physics/physics.h"
#include "physics/shapes.h"
#include "physics/workspace.h"

enum { TICKS_BETWEEN_SEARCHES = 8 };

static const float seconds_to_sleep = 0.5F;

void orr_unlist_body(orr_physics *physics, uint32_t slot) {
    uint32_t at = physics->bodies.body[slot].awake_at;
    uint32_t last = physics->awake_bodies.items[--physics->awake_bodies.count];
    physics->awake_bodies.items[at - 1] = last;
    physics->bodies.body[last].awake_at = at;
    physics->bodies.body[slot].awake_at = 0;
}

void orr_list_contact(orr_physics *physics, uint32_t contact) {
    if (physics->contacts.links[contact].awake_at) return;
    *ORR_APPEND(&physics->awake_contacts) = contact;
    physics->contacts.links[contact].awake_at = physics->awake_contacts.count;
}

void orr_unlist_contact(orr_physics *physics, uint32_t contact) {
    uint32_t at = physics->contacts.links[contact].awake_at;
    if (!at) return;
    uint32_t last = physics->awake_contacts.items[--physics->awake_contacts.count];
    physics->awake_contacts.items[at - 1] = last;
    physics->contacts.links[last].awake_at = at;
    physics->contacts.links[contact].awake_at = 0;
}

// The body at the far end of a solid contact, or 0.
static uint32_t neighbour(const orr_physics *physics, uint32_t edge) {
    const orr_contact *contact = &physics->contacts.contact[edge / 2];
    return contact->flags & ORR_CONTACT_SENSOR ? 0 : contact->body[1 - edge % 2];
}

static void wake_one(orr_physics *physics, uint32_t slot) {
    orr_body *body = &physics->bodies.body[slot];
    *ORR_APPEND(&physics->awake_bodies) = slot;
    body->awake_at = physics->awake_bodies.count;
    physics->bodies.extent[slot].still_seconds = 0;
    physics->tallies.settling |= body->motion != ORR_DYNAMIC;
    orr_tag_shapes(physics, slot);
    ORR_EACH_SHAPE(shape, physics, slot) orr_stir_shape(physics, shape);
}

void orr_wake(orr_physics *physics, uint32_t slot) {
    physics->tallies.placed = false;
    physics->bodies.extent[slot].still_seconds = 0;
    if (physics->bodies.body[slot].awake_at) return;
    // The end of the awake list is the queue of the walk.
    uint32_t next = physics->awake_bodies.count;
    wake_one(physics, slot);
    for (; next < physics->awake_bodies.count; next++) {
        ORR_EACH_CONTACT(edge, physics, physics->awake_bodies.items[next]) {
            uint32_t other = neighbour(physics, edge);
            const orr_body *body = &physics->bodies.body[other];
            orr_list_contact(physics, edge / 2);
            if (other && body->motion == ORR_DYNAMIC && !body->awake_at) wake_one(physics, other);
        }
    }
}

void orr_put_to_rest(orr_physics *physics, const orr_indices *bodies) {
    for (uint32_t i = 0; i < bodies->count; i++) {
        uint32_t slot = bodies->items[i];
        orr_velocity *velocity = &physics->bodies.velocity[slot];
        velocity->linear = velocity->angular = (vec3s){0};
        physics->bodies.extent[slot].still_seconds = 0;
        orr_unlist_body(physics, slot);
        orr_tag_shapes(physics, slot);
        ORR_EACH_CONTACT(edge, physics, slot) {
            uint32_t other = physics->contacts.contact[edge / 2].body[1 - edge % 2];
            if (physics->bodies.body[other].awake_at) continue;
            orr_unlist_contact(physics, edge / 2);
            // Its manifold is used as it is in the tick that wakes it, and a saved state has no such time.
            physics->contacts.contact[edge / 2].when = 0;
        }
    }
    orr_place_shapes(physics, bodies);
}

static bool is_motionless(const orr_velocity *velocity) {
    return glms_vec3_eq(velocity->linear, 0) && glms_vec3_eq(velocity->angular, 0);
}

static bool is_drowsy(const orr_physics *physics, uint32_t slot) {
    return physics->bodies.body[slot].motion == ORR_DYNAMIC &&
           physics->bodies.extent[slot].still_seconds >= seconds_to_sleep &&
           orr_traits_of(physics, slot)->move == ORR_NO_AGENT;
}

// Whether anything next to the body is awake and staying so.
static bool visit_neighbours(orr_physics *physics, uint32_t slot, orr_indices *island) {
    bool disturbed = false;
    ORR_EACH_CONTACT(edge, physics, slot) {
        uint32_t other = neighbour(physics, edge);
        orr_body *body = &physics->bodies.body[other];
        if (!body->awake_at || body->visited) continue;
        if (is_drowsy(physics, other)) {
            body->visited = true;
            *ORR_APPEND(island) = other;
        } else {
            disturbed |= body->motion == ORR_DYNAMIC || !is_motionless(&physics->bodies.velocity[other]);
        }
    }
    return disturbed;
}

static void find_still_islands(orr_physics *physics, orr_indices *resting) {
    const orr_indices *awake = &physics->awake_bodies;
    for (uint32_t i = 0; i < awake->count; i++) {
        uint32_t seed = awake->items[i], first = resting->count;
        if (physics->bodies.body[seed].visited || !is_drowsy(physics, seed)) continue;
        physics->bodies.body[seed].visited = true;
        *ORR_APPEND(resting) = seed;
        bool disturbed = false;
        for (uint32_t next = first; next < resting->count; next++)
            disturbed |= visit_neighbours(physics, resting->items[next], resting);
        if (disturbed) resting->count = first;
    }
    for (uint32_t i = 0; i < awake->count; i++) physics->bodies.body[awake->items[i]].visited = false;
}

// Static bodies, and kinematic ones that stand still, rest at once and whether or not sleep is on.
static void find_still_scenery(const orr_physics *physics, orr_indices *resting) {
    for (uint32_t i = 0; i < physics->awake_bodies.count; i++) {
        uint32_t slot = physics->awake_bodies.items[i];
        if (physics->bodies.body[slot].motion != ORR_DYNAMIC &&
            is_motionless(&physics->bodies.velocity[slot]))
            *ORR_APPEND(resting) = slot;
    }
}

const orr_indices *orr_settle(orr_physics *physics, uint64_t tick) {
    orr_indices *resting = &physics->work->list;
    resting->count = 0;
    ORR_RESERVE(resting, physics->awake_bodies.count);
    if (physics->tallies.settling) find_still_scenery(physics, resting);
    physics->tallies.settling = false;
    if (physics->settings.sleep && tick % TICKS_BETWEEN_SEARCHES == 0) find_still_islands(physics, resting);
    orr_put_to_rest(physics, resting);
    return resting;
}
