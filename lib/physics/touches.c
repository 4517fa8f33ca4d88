// Reporting when shapes begin and end touching. Every begin gets exactly one end.
//
// A tick reports all its begins and then all its ends, each in the fixed order. So a body that rolls from one
// triangle of a mesh to the next never stops touching the mesh.
#include "base/filter.h"
#include "physics/contacts.h"
#include "physics/physics.h"

enum { LASTING_FLAGS = ORR_CONTACT_TOUCHING | ORR_CONTACT_SENSOR | ORR_CONTACT_LOPSIDED | ORR_CONTACT_SEEN };

static bool is_reported(const orr_physics *physics, const orr_contact *contact) {
    const orr_shape_tag *tags = physics->shapes.tag;
    return physics->settings.events &&
           tags[contact->pair.shape[0]].flags & tags[contact->pair.shape[1]].flags & ORR_SHAPE_EVENTS;
}

static bool touches_another_triangle(const orr_physics *physics, uint32_t slot) {
    const orr_contact *own = &physics->contacts.contact[slot];
    if (physics->shapes.tag[own->pair.shape[0]].type != ORR_MESH) return false;
    ORR_EACH_CONTACT(edge, physics, own->body[1]) {
        const orr_contact *other = &physics->contacts.contact[edge / 2];
        if (other != own && other->flags & ORR_CONTACT_TOUCHING &&
            memcmp(other->pair.shape, own->pair.shape, sizeof own->pair.shape) == 0)
            return true;
    }
    return false;
}

// The middle of the points that are about as deep as the deepest.
static orr_point meeting_point(const orr_physics *physics, uint32_t slot) {
    const orr_contact *contact = &physics->contacts.contact[slot];
    const orr_manifold *manifold = &physics->contacts.manifold[slot];
    vec3s sum = manifold->point[0].at;
    float count = 1;
    for (int i = 1; i < contact->points; i++) {
        if (manifold->point[i].separation > manifold->point[0].separation + ORR_PARTING_GAP) continue;
        sum = glms_vec3_add(sum, manifold->point[i].at);
        count++;
    }
    vec3s velocity = physics->bodies.velocity[contact->body[1]].linear;
    return orr_shifted(&physics->bodies.position[contact->body[1]],
                       orr_along(glms_vec3_divs(sum, count), velocity, contact->when * physics->settings.dt));
}

static void set_touching(orr_physics *physics, uint32_t slot, bool touching) {
    orr_contact *contact = &physics->contacts.contact[slot];
    contact->flags =
        (uint8_t)((contact->flags & ~ORR_CONTACT_TOUCHING) | (touching ? ORR_CONTACT_TOUCHING : 0));
    if (!is_reported(physics, contact) || touches_another_triangle(physics, slot)) return;
    const orr_shape_tag *a = &physics->shapes.tag[contact->pair.shape[0]],
                        *b = &physics->shapes.tag[contact->pair.shape[1]];
    int first =
        (a->flags ^ b->flags) & ORR_SHAPE_TRIGGER ? !!(b->flags & ORR_SHAPE_TRIGGER) : b->order < a->order;
    orr_touch touch = {.begins = touching,
                       .trigger = (a->flags | b->flags) & ORR_SHAPE_TRIGGER,
                       .shape = {contact->pair.shape[first], contact->pair.shape[!first]}};
    if (touching && !touch.trigger) {
        vec3s normal = physics->contacts.manifold[slot].normal;
        touch.point = meeting_point(physics, slot);
        touch.normal = orr_along((vec3s){0}, normal, first ? -1 : 1);
        touch.impulse = contact->impulse;
    }
    physics->on_touch(physics->user, &touch);
}

static void set_all_touching(orr_physics *physics, orr_ranking *contacts, bool touching) {
    orr_sort_ranking(contacts);
    for (uint32_t i = 0; i < contacts->count; i++) set_touching(physics, contacts->items[i].item, touching);
}

// A snag is not solved, so it starts afresh if it ever is again; and its manifold says whether it has parted.
static bool settle_muted(orr_physics *physics, uint32_t slot) {
    orr_manifold *manifold = &physics->contacts.manifold[slot];
    manifold->friction_impulse = (vec3s){0};
    manifold->twist_impulse = 0;
    memset(manifold->normal_impulse, 0, sizeof manifold->normal_impulse);
    return manifold->point[0].separation > ORR_PARTING_GAP;
}

// Most contacts go on as they were. Their tick's flags are cleared here, and the others' once they are read.
static bool has_news(void *context, uint32_t slot) {
    orr_contact *contact = &((orr_physics *)context)->contacts.contact[slot];
    int state = contact->flags & (ORR_CONTACT_SEEN | ORR_CONTACT_TOUCHING | ORR_CONTACT_MUTED);
    int change = contact->flags & ORR_CONTACT_TOUCHING ? ORR_CONTACT_PARTED : ORR_CONTACT_MET;
    bool news = ((state & ~ORR_CONTACT_TOUCHING) != ORR_CONTACT_SEEN) | !!(contact->flags & change);
    contact->flags &= news ? UINT8_MAX : LASTING_FLAGS;
    return news;
}

ORR_FILTER_TASK(keep_news, has_news)

void orr_report_touches(orr_physics *physics) {
    orr_workspace *work = physics->work;
    orr_ranking *begins = &work->ranking, *ends = &work->second_ranking;
    orr_indices *news = &work->list;
    begins->count = ends->count = 0;
    orr_run_filter(physics->host, keep_news, physics, &physics->awake_contacts, news);
    for (uint32_t i = 0; i < news->count; i++) {
        uint32_t slot = news->items[i];
        orr_contact *contact = &physics->contacts.contact[slot];
        uint8_t flags = contact->flags;
        contact->flags &= LASTING_FLAGS;
        bool was = flags & ORR_CONTACT_TOUCHING, met = flags & ORR_CONTACT_MET,
             gone = !(flags & ORR_CONTACT_SEEN);
        bool parted =
            gone || flags & ORR_CONTACT_PARTED || (flags & ORR_CONTACT_MUTED && settle_muted(physics, slot));
        if (gone) orr_prefetch_pair(physics, &contact->pair);
        if (!is_reported(physics, contact)) {
            set_touching(physics, slot, (was || met) && !parted);
            continue;
        }
        if (met && !was) orr_rank(physics, begins, &contact->pair, slot);
        if (parted && (was || met)) orr_rank(physics, ends, &contact->pair, slot);
    }
    set_all_touching(physics, begins, true);
    set_all_touching(physics, ends, false);
    for (uint32_t i = 0; i < news->count; i++)
        if (!(physics->contacts.contact[news->items[i]].flags & ORR_CONTACT_SEEN))
            orr_remove_contact(physics, news->items[i]);
}

void orr_end_contacts_of(orr_physics *physics, uint32_t body) {
    orr_ranking *ends = &physics->work->ranking;
    ends->count = 0;
    ORR_EACH_CONTACT(edge, physics, body) {
        const orr_contact *contact = &physics->contacts.contact[edge / 2];
        if (contact->flags & ORR_CONTACT_TOUCHING) orr_rank(physics, ends, &contact->pair, edge / 2);
    }
    set_all_touching(physics, ends, false);
    while (physics->bodies.first_edge[body])
        orr_remove_contact(physics, physics->bodies.first_edge[body] / 2);
}
