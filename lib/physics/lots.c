// Finding the movers, and dealing their islands into lots.
#include "physics/lots.h"

#include "base/filter.h"
#include "physics/contacts.h"

enum { GRAIN = 2048, MOST_DEALT = 2048, CONTACTS_IN_A_LOT = 96, ISLANDS_IN_A_LOT = 3 };

static bool is_mover(void *context, uint32_t slot) {
    const orr_physics *physics = context;
    // In a thin world, this spares most of the second column.
    const orr_body *body = &physics->bodies.body[physics->bodies.first_edge[slot] ? slot : 0];
    return (body->solid_contacts > 0) & (body->motion == ORR_DYNAMIC);
}

ORR_FILTER_TASK(keep_movers, is_mover)

static void make_room_for_movers(orr_workspace *work) {
    uint32_t count = work->movers.count;
    ORR_RESERVE(&work->strained, count);
    ORR_RESERVE(&work->response, count);
    work->response.items[0] = (orr_response){0};
    __typeof__(work->velocity) *changes[] = {&work->velocity, &work->earlier_velocity, &work->displacement};
    for (size_t i = 0; i < ORR_COUNT_OF(changes); i++) {
        ORR_RESERVE(changes[i], count);
        changes[i]->items[0] = (orr_change){0};
    }
}

// Up to the mover with this number.
static void add_lot(orr_workspace *work, uint32_t last) {
    if (work->lot_count == work->lots.count) *ORR_APPEND(&work->lots) = (orr_lot){0};
    orr_lot *lot = &work->lots.items[work->lot_count];
    lot->movers_before = work->lot_count++ ? lot[-1].movers_before + lot[-1].movers : 0;
    lot->movers = last - lot->movers_before;
}

// Lists the island of a mover, and gives its weight in contacts; but stops once that is more than `most`. A
// body's `mover` marks it as listed, until it is numbered.
static uint32_t list_island(orr_physics *physics, uint32_t first, uint32_t most, orr_indices *listed) {
    uint32_t weight = 0, next = listed->count;
    physics->bodies.mover[first] = 1;
    for (listed->items[listed->count++] = first; next < listed->count && weight <= most; next++) {
        const orr_body *body = &physics->bodies.body[listed->items[next]];
        weight += body->solid_contacts;
        if (body->solid_contacts == body->fixed_contacts) continue;
        ORR_EACH_CONTACT(edge, physics, listed->items[next]) {
            const orr_contact *contact = &physics->contacts.contact[edge / 2];
            uint32_t other = contact->body[1 - edge % 2];
            if (contact->flags & ORR_CONTACT_SENSOR || physics->bodies.mover[other] ||
                physics->bodies.body[other].motion != ORR_DYNAMIC)
                continue;
            physics->bodies.mover[other] = 1;
            listed->items[listed->count++] = other;
        }
    }
    return weight;
}

// False if there is too little to deal, or an island is too large for the lots to come out even.
static bool deal_islands(orr_physics *physics) {
    orr_workspace *work = physics->work;
    orr_indices *movers = &work->movers, *listed = &work->list;
    uint32_t total = 0;
    for (uint32_t i = 1; i < movers->count; i++)
        total += physics->bodies.body[movers->items[i]].solid_contacts;
    uint32_t lots = ORR_MIN(physics->host->workers, total / CONTACTS_IN_A_LOT), dealt = 0;
    if (lots < 2) return false;
    uint32_t most = total / lots / ISLANDS_IN_A_LOT;
    listed->count = 0;
    ORR_RESERVE(listed, physics->bodies.slots.end);
    listed->items[listed->count++] = 0;
    for (uint32_t i = 1; i < movers->count; i++) {
        if (physics->bodies.mover[movers->items[i]]) continue;
        uint32_t weight = list_island(physics, movers->items[i], most, listed);
        if (weight > most) return false;
        dealt += weight;
        if ((uint64_t)dealt * lots >= (uint64_t)total * (work->lot_count + 1))
            add_lot(work, listed->count - 1);
    }
    ORR_ASSIGN(movers, listed);
    return true;
}

void orr_deal_lots(orr_physics *physics) {
    orr_workspace *work = physics->work;
    orr_run_filter(physics->host, keep_movers, physics, &physics->awake_bodies, &work->movers);
    memmove(work->movers.items + 1, work->movers.items, work->movers.count++ * sizeof(uint32_t));
    work->movers.items[0] = work->lot_count = 0;
    make_room_for_movers(work);
    if (physics->host->workers > 1 && work->movers.count <= MOST_DEALT && deal_islands(physics)) return;
    work->lot_count = 0;
    if (work->movers.count > 1) add_lot(work, work->movers.count - 1);
}

static bool is_lighter_in_lopsided_contact(const orr_physics *physics, uint32_t slot) {
    float own = orr_traits_of(physics, slot)->inertia.inverse_mass;
    ORR_EACH_CONTACT(edge, physics, slot) {
        const orr_contact *contact = &physics->contacts.contact[edge / 2];
        if (orr_is_solved(contact) && contact->flags & ORR_CONTACT_LOPSIDED &&
            own > orr_traits_of(physics, contact->body[1 - edge % 2])->inertia.inverse_mass)
            return true;
    }
    return false;
}

typedef struct numbering {
    const orr_physics *physics;
    uint32_t first;
} numbering;

static void number_movers(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    (void)worker;
    const numbering *job = context;
    const orr_physics *physics = job->physics;
    for (uint32_t mover = job->first + begin; mover < job->first + end; mover++) {
        uint32_t slot = physics->work->movers.items[mover];
        const orr_body *body = &physics->bodies.body[slot];
        physics->bodies.mover[slot] = mover;
        physics->work->strained.items[mover] = physics->tallies.lopsided_contacts &&
                                               body->solid_contacts > body->fixed_contacts &&
                                               is_lighter_in_lopsided_contact(physics, slot);
    }
}

const orr_indices *orr_open_lot(const orr_physics *physics, orr_lot *lot, const orr_host *host) {
    orr_run(host, number_movers, &(numbering){physics, lot->movers_before + 1}, lot->movers, GRAIN);
    if (physics->work->lot_count == 1) return &physics->awake_contacts;
    lot->contacts.count = 0;
    for (uint32_t i = 1; i <= lot->movers; i++) {
        ORR_EACH_CONTACT(edge, physics, physics->work->movers.items[lot->movers_before + i]) {
            const orr_contact *contact = &physics->contacts.contact[edge / 2];
            if (orr_is_solved(contact) && (edge % 2 || !physics->bodies.mover[contact->body[1]]))
                *ORR_APPEND(&lot->contacts) = edge / 2;
        }
    }
    return &lot->contacts;
}

static void free_batches(orr_batches *batches) {
    orr_free(batches->list.items);
    orr_free(batches->contacts.items);
    orr_free(batches->constraints.items);
}

void orr_lot_free(orr_lot *lot) {
    void *arrays[] = {lot->contacts.items, lot->buckets.items, lot->left_over.items, lot->ranking.items};
    for (size_t i = 0; i < ORR_COUNT_OF(arrays); i++) orr_free(arrays[i]);
    free_batches(&lot->coloured);
    free_batches(&lot->uncoloured);
}
