// Sorting the contacts into the batches that the solver works on.
#include "base/filter.h"
#include "physics/contacts.h"
#include "physics/kernels/constraint.h"

enum { GRAIN = 2048, SPARE_MOVERS = 2 };
enum {
    FORMS = 2 * ORR_MAX_POINTS,
    IN_A_COLOUR = 2 * FORMS,
    UNCOLOURED = ORR_COLOURS * IN_A_COLOUR,
    UNSOLVED,
    BUCKETS
};

static void begin_batches(orr_batches *batches, orr_simd simd) {
    batches->simd = simd;
    batches->list.count = batches->contacts.count = batches->size = 0;
}

// Adds batches for `count` contacts, and gives the first of their lanes.
static uint32_t add_batches(orr_batches *batches, uint32_t count, uint8_t points, bool one_sided) {
    uint32_t lanes = orr_simd_lanes(batches->simd), first = batches->contacts.count;
    for (uint32_t done = 0; done < count; done += lanes) {
        *ORR_APPEND(&batches->list) =
            (orr_batch){.offset = batches->size, .points = points, .one_sided = one_sided};
        batches->size += orr_constraint_size(points);
    }
    ORR_RESIZE(&batches->contacts, (size_t)batches->list.count * lanes);
    for (uint32_t lane = first + count; lane < batches->contacts.count; lane++)
        batches->contacts.items[lane] = 0;
    return first;
}

static void end_batches(orr_batches *batches) {
    ORR_RESERVE(&batches->constraints, (size_t)batches->size * orr_simd_lanes(batches->simd));
}

// A body with more contacts than there are colours has the rest solved one by one, in the fixed order.
static void plan_uncoloured(orr_physics *physics, const orr_indices *contacts) {
    orr_workspace *work = physics->work;
    work->ranking.count = 0;
    for (uint32_t i = 0; i < contacts->count; i++)
        orr_rank(physics, &work->ranking, &physics->contacts.contact[contacts->items[i]].pair,
                 contacts->items[i]);
    orr_sort_ranking(&work->ranking);
    begin_batches(&work->uncoloured, ORR_SIMD_SCALAR);
    for (uint32_t i = 0; i < work->ranking.count; i++) {
        uint32_t slot = work->ranking.items[i].item;
        uint32_t lane = add_batches(&work->uncoloured, 1, physics->contacts.contact[slot].points, false);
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

static bool is_mover(void *context, uint32_t slot) {
    const orr_body *body = &((const orr_physics *)context)->bodies.body[slot];
    return (body->solid_contacts > 0) & (body->motion == ORR_DYNAMIC);
}

ORR_FILTER_TASK(keep_movers, is_mover)

static bool is_lighter_in_lopsided_contact(const orr_physics *physics, uint32_t slot) {
    const orr_inertia *inertia = physics->bodies.inertia;
    ORR_EACH_CONTACT(edge, physics, slot) {
        const orr_contact *contact = &physics->contacts.contact[edge / 2];
        if (orr_is_solved(contact) && contact->flags & ORR_CONTACT_LOPSIDED &&
            inertia[slot].inverse_mass > inertia[contact->body[1 - edge % 2]].inverse_mass)
            return true;
    }
    return false;
}

static void number_movers(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    (void)worker;
    const orr_physics *physics = context;
    for (uint32_t mover = begin; mover < end; mover++) {
        uint32_t slot = physics->work->movers.items[mover];
        physics->bodies.mover[slot] = mover;
        physics->work->strained.items[mover] =
            physics->tallies.lopsided_contacts && is_lighter_in_lopsided_contact(physics, slot);
    }
}

static void find_movers(orr_physics *physics) {
    orr_workspace *work = physics->work;
    work->movers.count = 0;
    *ORR_APPEND(&work->movers) = 0;
    orr_run_filter(physics->host, keep_movers, physics, &physics->awake_bodies, &work->movers);
    ORR_RESERVE(&work->strained, work->movers.count);
    orr_run(physics->host, number_movers, physics, work->movers.count, GRAIN);
    make_room_for_movers(work);
}

// Rounds of solving spread an impulse only slowly through an impact on several contacts at once, or through
// a light body that a heavy one presses. Those contacts are hard, and get more rounds.
static bool is_hard(const orr_physics *physics, const orr_contact *contact) {
    if (!physics->tallies.lopsided_contacts && !(contact->flags & ORR_CONTACT_IMPACT)) return false;
    for (int side = 0; side < 2; side++) {
        uint32_t mover = physics->bodies.mover[contact->body[side]];
        bool shared = mover && physics->bodies.body[contact->body[side]].solid_contacts > 1;
        if (shared && (contact->flags & ORR_CONTACT_IMPACT || physics->work->strained.items[mover]))
            return true;
    }
    return false;
}

// By colour, then hardness, then sides, then number of points.
static int bucket_of(const orr_physics *physics, const orr_contact *contact) {
    if (!orr_is_solved(contact)) return UNSOLVED;
    if (contact->colour == ORR_UNCOLOURED) return UNCOLOURED;
    bool one_sided = !physics->bodies.mover[contact->body[0]];
    return (2 * contact->colour + is_hard(physics, contact)) * FORMS + one_sided * ORR_MAX_POINTS +
           contact->points - 1;
}

// A counting sort in two passes. Each range counts on its own, and then claims its share of every bucket.
typedef struct bucket_sort {
    const orr_physics *physics;
    uint32_t next[BUCKETS]; // first each bucket's size, then its next free lane
} bucket_sort;

static void count_range(bucket_sort *sort, uint32_t begin, uint32_t end, uint32_t claimed[BUCKETS]) {
    memset(claimed, 0, BUCKETS * sizeof *claimed);
    uint64_t colours = 0; // and the one that the last two buckets count as
    for (uint32_t at = begin; at < end; at++) {
        uint16_t bucket = sort->physics->work->buckets.items[at];
        claimed[bucket]++;
        colours |= UINT64_C(1) << bucket / IN_A_COLOUR;
    }
    __atomic_fetch_or(&sort->physics->work->colours_used, (uint32_t)colours, __ATOMIC_RELAXED);
    ORR_EACH_BIT(colour, (uint32_t)colours)
        for (uint32_t bucket = colour * IN_A_COLOUR; bucket < (colour + 1) * IN_A_COLOUR; bucket++)
            if (claimed[bucket]) claimed[bucket] = orr_claim(&sort->next[bucket], claimed[bucket]);
    claimed[UNCOLOURED] = orr_claim(&sort->next[UNCOLOURED], claimed[UNCOLOURED]);
}

static void choose_buckets(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    (void)worker;
    const orr_physics *physics = ((const bucket_sort *)context)->physics;
    for (uint32_t at = begin; at < end; at++)
        physics->work->buckets.items[at] =
            (uint16_t)bucket_of(physics, &physics->contacts.contact[physics->awake_contacts.items[at]]);
    count_range(context, begin, end, (uint32_t[BUCKETS]){0});
}

static void fill_buckets(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    (void)worker;
    const orr_physics *physics = ((const bucket_sort *)context)->physics;
    uint32_t next[BUCKETS];
    count_range(context, begin, end, next);
    for (uint32_t at = begin; at < end; at++) {
        uint16_t bucket = physics->work->buckets.items[at];
        orr_indices *list = bucket == UNCOLOURED ? &physics->work->list : &physics->work->coloured.contacts;
        if (bucket != UNSOLVED) list->items[next[bucket]++] = physics->awake_contacts.items[at];
    }
}

// Turns the sizes of its buckets into their first lanes.
static void add_colour(orr_workspace *work, uint32_t colour, uint32_t buckets[IN_A_COLOUR]) {
    for (int bucket = 0; bucket < IN_A_COLOUR; bucket++) {
        if (bucket % FORMS == 0) work->group_starts[colour][bucket / FORMS] = work->coloured.list.count;
        if (!buckets[bucket]) continue;
        buckets[bucket] =
            add_batches(&work->coloured, buckets[bucket], (uint8_t)(bucket % ORR_MAX_POINTS + 1),
                        bucket % FORMS >= ORR_MAX_POINTS);
    }
    work->group_starts[colour][2] = work->coloured.list.count;
}

void orr_plan_batches(orr_physics *physics) {
    orr_workspace *work = physics->work;
    find_movers(physics);
    bucket_sort sort = {physics};
    work->colours_used = 0;
    ORR_RESERVE(&work->buckets, physics->awake_contacts.count);
    orr_run(physics->host, choose_buckets, &sort, physics->awake_contacts.count, GRAIN);
    begin_batches(&work->coloured, physics->host->simd);
    ORR_EACH_BIT(colour, work->colours_used)
        add_colour(work, colour, &sort.next[(size_t)colour * IN_A_COLOUR]);
    end_batches(&work->coloured);
    ORR_RESIZE(&work->list, sort.next[UNCOLOURED]);
    sort.next[UNCOLOURED] = 0;
    orr_run(physics->host, fill_buckets, &sort, physics->awake_contacts.count, GRAIN);
    plan_uncoloured(physics, &work->list);
}
