// Sorting the contacts into the batches that the solver works on.
#include "physics/contacts.h"
#include "physics/kernels/constraint.h"

enum { SPARE_MOVERS = 2 };

static void add_mover(orr_physics *physics, uint32_t body) {
    if (physics->bodies.mover[body] || physics->bodies.body[body].motion != ORR_DYNAMIC) return;
    orr_indices *movers = &physics->work->movers;
    physics->bodies.mover[body] = movers->count;
    movers->items[movers->count++] = body;
}

static void begin_batches(orr_batches *batches, orr_simd simd) {
    batches->simd = simd;
    batches->list.count = batches->contacts.count = 0;
}

// Adds batches for `count` contacts, and gives the first of their lanes.
static uint32_t add_batches(orr_batches *batches, uint32_t count, uint8_t points) {
    uint32_t lanes = orr_simd_lanes(batches->simd), first = batches->contacts.count;
    for (uint32_t done = 0; done < count; done += lanes) {
        const orr_batch *last = batches->list.count ? &batches->list.items[batches->list.count - 1] : NULL;
        uint32_t offset = last ? last->offset + orr_constraint_size(last->points) : 0;
        *ORR_APPEND(&batches->list) = (orr_batch){.offset = offset, .points = points};
    }
    ORR_RESIZE(&batches->contacts, (size_t)batches->list.count * lanes);
    for (uint32_t lane = first + count; lane < batches->contacts.count; lane++)
        batches->contacts.items[lane] = 0;
    return first;
}

static void end_batches(orr_batches *batches) {
    if (!batches->list.count) return;
    orr_batch last = batches->list.items[batches->list.count - 1];
    ORR_RESERVE(&batches->constraints,
                (size_t)(last.offset + orr_constraint_size(last.points)) * orr_simd_lanes(batches->simd));
}

// A body with more contacts than there are colours has the rest solved one by one, in the fixed order.
static void plan_uncoloured(orr_physics *physics) {
    orr_workspace *work = physics->work;
    orr_sort_ranking(&work->ranking);
    begin_batches(&work->uncoloured, ORR_SIMD_SCALAR);
    for (uint32_t i = 0; i < work->ranking.count; i++) {
        uint32_t slot = work->ranking.items[i].item;
        uint32_t lane = add_batches(&work->uncoloured, 1, physics->contacts.contact[slot].points);
        work->uncoloured.contacts.items[lane] = slot;
    }
    end_batches(&work->uncoloured);
}

static void make_room_for_movers(orr_workspace *work) {
    uint32_t count = work->movers.count;
    ORR_RESERVE(&work->response, count);
    work->response.items[0] = (orr_response){0};
    __typeof__(work->velocity) *changes[] = {&work->velocity, &work->earlier_velocity, &work->displacement};
    for (size_t i = 0; i < ORR_COUNT_OF(changes); i++) {
        ORR_RESERVE(changes[i], count + SPARE_MOVERS);
        changes[i]->items[0] = (orr_change){0};
        memset(&changes[i]->items[count], 0, SPARE_MOVERS * sizeof(orr_change));
    }
}

// Rounds of solving spread an impulse only slowly through an impact on several contacts at once, or through
// a light body that a heavy one presses. Those contacts are hard, and get more rounds.
static bool is_hard(const orr_physics *physics, const orr_contact *contact, bool any_strained) {
    if (!any_strained && !(contact->flags & ORR_CONTACT_IMPACT)) return false;
    bool hard = false;
    for (int side = 0; side < 2; side++) {
        uint32_t colours = physics->bodies.body[contact->body[side]].colours;
        bool shared = colours & (colours - 1);
        hard |= shared && (contact->flags & ORR_CONTACT_IMPACT ||
                           physics->work->strained.items[physics->bodies.mover[contact->body[side]]]);
    }
    return hard;
}

// Gives whether any is strained.
static bool find_movers(orr_physics *physics) {
    orr_workspace *work = physics->work;
    bool any_strained = false;
    work->movers.count = 0;
    ORR_RESERVE(&work->movers, physics->awake_bodies.count + 1);
    ORR_RESERVE(&work->strained, physics->awake_bodies.count + 1);
    memset(work->strained.items, 0, physics->awake_bodies.count + 1);
    work->movers.items[work->movers.count++] = 0;
    for (uint32_t i = 0; i < physics->awake_contacts.count; i++) {
        const orr_contact *contact = &physics->contacts.contact[physics->awake_contacts.items[i]];
        if (!orr_is_solved(contact)) continue;
        add_mover(physics, contact->body[0]);
        add_mover(physics, contact->body[1]);
        if (!(contact->flags & ORR_CONTACT_LOPSIDED)) continue;
        const orr_inertia *inertia = physics->bodies.inertia;
        uint32_t lighter =
            contact->body[inertia[contact->body[1]].inverse_mass > inertia[contact->body[0]].inverse_mass];
        work->strained.items[physics->bodies.mover[lighter]] = any_strained = true;
    }
    return any_strained;
}

// A counting sort by colour, then hardness, then number of points.
void orr_plan_batches(orr_physics *physics) {
    enum { BUCKETS = 2 * ORR_COLOURS * ORR_MAX_POINTS };
    orr_workspace *work = physics->work;
    const orr_indices *awake = &physics->awake_contacts;
    bool any_strained = find_movers(physics);
    uint32_t next[BUCKETS + 1] = {0};
    work->ranking.count = 0;
    ORR_RESERVE(&work->buckets, awake->count);
    for (uint32_t i = 0; i < awake->count; i++) {
        const orr_contact *contact = &physics->contacts.contact[awake->items[i]];
        int bucket = BUCKETS;
        if (orr_is_solved(contact) && contact->colour == ORR_UNCOLOURED)
            orr_rank(physics, &work->ranking, &contact->pair, awake->items[i]);
        else if (orr_is_solved(contact))
            bucket = (2 * contact->colour + is_hard(physics, contact, any_strained)) * ORR_MAX_POINTS +
                     contact->points - 1;
        work->buckets.items[i] = (uint16_t)bucket;
        next[bucket]++;
    }
    begin_batches(&work->coloured, physics->host->simd);
    for (int bucket = 0; bucket < BUCKETS; bucket++) {
        if (next[bucket])
            next[bucket] = add_batches(&work->coloured, next[bucket], (uint8_t)(bucket % ORR_MAX_POINTS + 1));
        work->group_start[bucket / ORR_MAX_POINTS + 1] = work->coloured.list.count;
    }
    end_batches(&work->coloured);
    for (uint32_t i = 0; i < awake->count; i++)
        if (work->buckets.items[i] < BUCKETS)
            work->coloured.contacts.items[next[work->buckets.items[i]]++] = awake->items[i];
    plan_uncoloured(physics);
    make_room_for_movers(work);
}
