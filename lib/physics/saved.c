// Saving and restoring contacts. A record is a header, then the manifold's floats as far as it has points.
#include "physics/saved.h"

#include "base/error.h"
#include "physics/broad.h"
#include "physics/contacts.h"
#include "physics/physics.h"

typedef struct __attribute__((packed)) header {
    uint64_t order[2]; // of A and B
    uint32_t feature;
    uint8_t points, colour, touching;
} header;

// A sensor has no points here: nothing later reads its manifold.
static size_t manifold_size(uint8_t points) {
    return points ? offsetof(orr_manifold, point) + points * sizeof(((orr_manifold *)0)->point[0]) : 0;
}

void orr_save_contacts(const orr_physics *physics, orr_buffer *out) {
    orr_ranking all = {0};
    for (uint32_t body = 1; body < physics->bodies.slots.end; body++)
        ORR_EACH_CONTACT(edge, physics, body)
            if (edge % 2) orr_rank(physics, &all, &physics->contacts.contact[edge / 2].pair, edge / 2);
    orr_sort_ranking(&all);
    for (uint32_t i = 0; i < all.count; i++) {
        const orr_contact *contact = &physics->contacts.contact[all.items[i].item];
        const orr_shape_tag *tags = physics->shapes.tag;
        header head = {{tags[contact->pair.shape[0]].order, tags[contact->pair.shape[1]].order},
                       contact->pair.feature,
                       contact->flags & ORR_CONTACT_SENSOR ? 0 : contact->points,
                       contact->colour,
                       contact->flags & ORR_CONTACT_TOUCHING};
        orr_buffer_append(out, &head, sizeof head);
        orr_buffer_append(out, &physics->contacts.manifold[all.items[i].item], manifold_size(head.points));
    }
    ORR_RELEASE_ARRAY(&all);
}

static uint32_t shape_of(const orr_physics *physics, uint32_t body, uint64_t order) {
    ORR_EACH_SHAPE(shape, physics, body)
        if (physics->shapes.tag[shape].order == order) return shape;
    return 0;
}

// Whether the world could have made this contact.
static bool is_possible(const orr_physics *physics, const header *head, const orr_pair *pair) {
    orr_pair sorted = *pair;
    orr_pair_kind kind =
        pair->shape[0] && pair->shape[1] ? orr_classify_pair(physics, &sorted) : ORR_PAIR_KIND_COUNT;
    if (kind == ORR_PAIR_KIND_COUNT || sorted.shape[0] != pair->shape[0] || orr_find_contact(physics, pair))
        return false;
    bool mesh = physics->shapes.tag[pair->shape[0]].type == ORR_MESH;
    uint32_t features =
        mesh ? physics->meshes.items[orr_mount_of(physics, pair->shape[0])->mesh]->def.triangle_count : 1;
    if (pair->feature >= features || head->colour > ORR_UNCOLOURED) return false;
    return kind == ORR_SENSOR_PAIR ? !head->points && head->colour == ORR_UNCOLOURED : head->points > 0;
}

// Well over the impulse of the heaviest compound, at the speed of its spinning tip.
static const float largest_number = 1e35F;

static bool is_sane(const orr_manifold *manifold, uint8_t points) {
    float numbers[sizeof *manifold / sizeof(float)];
    memcpy(numbers, manifold, sizeof numbers);
    for (size_t i = 0; i < ORR_COUNT_OF(numbers); i++)
        if (!(w_abs(numbers[i]) <= largest_number)) return false;
    for (int i = 0; i < ORR_MAX_POINTS; i++)
        if (manifold->normal_impulse[i] < 0 || !(glms_vec3_norm(manifold->point[i].at) < ORR_FAR))
            return false;
    return !points || (w_abs(glms_vec3_norm(manifold->normal) - 1) < 0.01F &&
                       glms_vec3_norm(manifold->offset) < ORR_FAR);
}

static bool take(orr_bytes *in, void *out, size_t size) {
    if (in->size < size) return false;
    memcpy(out, in->data, size);
    *in = (orr_bytes){in->data + size, in->size - size};
    return true;
}

static bool restore_one(orr_physics *physics, orr_bytes *in, uint32_t (*slot_of)(const void *, orr_id)) {
    header head;
    orr_manifold manifold = {0};
    if (!take(in, &head, sizeof head) || head.points > ORR_MAX_POINTS ||
        !take(in, &manifold, manifold_size(head.points)))
        return false;
    orr_contact contact = {.pair.feature = head.feature, .points = head.points, .flags = ORR_CONTACT_SEEN};
    contact.flags |= (head.touching ? ORR_CONTACT_TOUCHING : 0) | (head.points ? 0 : ORR_CONTACT_SENSOR);
    for (int side = 0; side < 2; side++)
        contact.pair.shape[side] =
            shape_of(physics, slot_of(physics->user, orr_id_in_order(head.order[side])), head.order[side]);
    if (!is_possible(physics, &head, &contact.pair) || !is_sane(&manifold, head.points)) return false;
    uint32_t slot = orr_add_contact(physics, &contact, &manifold);
    if ((uint64_t)orr_colours_in_use(physics, slot) >> head.colour & 1) return false;
    orr_set_colour(physics, slot, head.colour);
    return true;
}

static bool is_half_asleep(const orr_physics *physics, const orr_contact *contact) {
    for (int side = 0; side < 2; side++) {
        const orr_body *body = &physics->bodies.body[contact->body[side]];
        if (body->motion == ORR_DYNAMIC && !body->awake_at) return !(contact->flags & ORR_CONTACT_SENSOR);
    }
    return false;
}

bool orr_restore_contacts(orr_physics *physics, orr_bytes saved, const orr_indices *resting,
                          uint32_t (*slot_of)(const void *user, orr_id id), orr_error *error) {
    for (uint32_t count = 1; saved.size; count++)
        if (!restore_one(physics, &saved, slot_of))
            return orr_fail(error, ORR_INVALID, "contact %u does not fit the bodies", count);
    orr_put_to_rest(physics, resting);
    for (uint32_t i = 0; i < physics->awake_contacts.count; i++)
        if (is_half_asleep(physics, &physics->contacts.contact[physics->awake_contacts.items[i]]))
            return orr_fail(error, ORR_INVALID, "a sleeping body has a contact with one that is awake");
    return true;
}
