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

static uint32_t batches_for(const orr_batches *batches, uint32_t count) {
    uint32_t lanes = orr_simd_lanes(batches->simd);
    return (count + lanes - 1) / lanes;
}

// Adds lanes for `count` contacts, as many as fill whole batches, and gives the first.
static uint32_t add_lanes(orr_batches *batches, uint32_t count) {
    uint32_t first = batches->contacts.count;
    uint32_t end = first + batches_for(batches, count) * orr_simd_lanes(batches->simd);
    ORR_RESIZE(&batches->contacts, end);
    for (uint32_t lane = first + count; lane < end; lane++) batches->contacts.items[lane] = 0;
    return first;
}

static void add_batch(orr_batches *batches, uint32_t first_lane, uint8_t points, bool one_sided) {
    *ORR_APPEND(&batches->list) = (orr_batch){batches->size, first_lane, points, one_sided};
    batches->size += orr_constraint_size(points);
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
        uint32_t lane = add_lanes(&work->uncoloured, 1);
        add_batch(&work->uncoloured, lane, physics->contacts.contact[slot].points, false);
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
    const orr_physics *physics = context;
    // In a thin world, this spares most of the second column.
    const orr_body *body = &physics->bodies.body[physics->bodies.first_edge[slot] ? slot : 0];
    return (body->solid_contacts > 0) & (body->motion == ORR_DYNAMIC);
}

ORR_FILTER_TASK(keep_movers, is_mover)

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
    orr_run_filter(physics->host, keep_movers, physics, &physics->awake_bodies, &work->movers);
    memmove(work->movers.items + 1, work->movers.items, work->movers.count++ * sizeof(uint32_t));
    work->movers.items[0] = 0;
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

// A counting sort, which keeps the order of the awake contacts and so of the world.
typedef struct bucket_sort {
    const orr_physics *physics;
    orr_shares shares;
    uint32_t colours[ORR_MOST_SHARES];       // a bit for each that a share has
    uint32_t next[ORR_MOST_SHARES][BUCKETS]; // first each bucket's size, then its next free lane
} bucket_sort;

static void choose_buckets(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    (void)worker;
    bucket_sort *sort = context;
    const orr_physics *physics = sort->physics;
    for (uint32_t share = begin; share < end; share++) {
        uint32_t *sizes = memset(sort->next[share], 0, sizeof *sort->next);
        uint32_t last = orr_share_start(sort->shares, share + 1);
        uint64_t colours = 0; // and the one that the last two buckets count as
        for (uint32_t at = orr_share_start(sort->shares, share); at < last; at++) {
            int bucket = bucket_of(physics, &physics->contacts.contact[physics->awake_contacts.items[at]]);
            physics->work->buckets.items[at] = (uint16_t)bucket;
            sizes[bucket]++;
            colours |= UINT64_C(1) << bucket / IN_A_COLOUR;
        }
        sort->colours[share] = (uint32_t)colours;
    }
}

static void fill_buckets(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    (void)worker;
    bucket_sort *sort = context;
    orr_workspace *work = sort->physics->work;
    for (uint32_t share = begin; share < end; share++) {
        uint32_t *next = sort->next[share], last = orr_share_start(sort->shares, share + 1);
        for (uint32_t at = orr_share_start(sort->shares, share); at < last; at++) {
            uint16_t bucket = work->buckets.items[at];
            orr_indices *list = bucket == UNCOLOURED ? &work->list : &work->coloured.contacts;
            if (bucket != UNSOLVED) list->items[next[bucket]++] = sort->physics->awake_contacts.items[at];
        }
    }
}

// Turns a bucket's sizes into where each share's contacts start, and gives their sum.
static uint32_t lay_out_bucket(bucket_sort *sort, uint32_t bucket, uint32_t first) {
    uint32_t count = 0;
    for (uint32_t share = 0; share < sort->shares.count; share++) {
        uint32_t size = sort->next[share][bucket];
        sort->next[share][bucket] = first + count;
        count += size;
    }
    return count;
}

// The batches of one colour and hardness. Each worker's part of them has a part of every form, and so keeps
// to the same bodies whatever the colour.
static void add_group(bucket_sort *sort, uint32_t first_bucket) {
    orr_batches *batches = &sort->physics->work->coloured;
    uint32_t firsts[FORMS], counts[FORMS], forms = 0, lanes = orr_simd_lanes(batches->simd);
    for (uint32_t form = 0; form < FORMS; form++) {
        uint32_t size = lay_out_bucket(sort, first_bucket + form, batches->contacts.count);
        if (!size) continue;
        forms |= 1U << form;
        firsts[form] = add_lanes(batches, size);
        counts[form] = batches_for(batches, size);
    }
    for (uint32_t part = 0, parts = sort->shares.count; part < parts; part++)
        ORR_EACH_BIT(form, forms)
            for (uint32_t i = counts[form] * part / parts; i < counts[form] * (part + 1) / parts; i++)
                add_batch(batches, firsts[form] + i * lanes, form % ORR_MAX_POINTS + 1,
                          form >= ORR_MAX_POINTS);
}

void orr_plan_batches(orr_physics *physics) {
    orr_workspace *work = physics->work;
    find_movers(physics);
    bucket_sort sort;
    sort.physics = physics;
    sort.shares = orr_deal(physics->host, physics->awake_contacts.count, GRAIN);
    ORR_RESERVE(&work->buckets, physics->awake_contacts.count);
    orr_run(physics->host, choose_buckets, &sort, sort.shares.count, 1);
    work->colours_used = 0;
    for (uint32_t share = 0; share < sort.shares.count; share++) work->colours_used |= sort.colours[share];
    begin_batches(&work->coloured, physics->host->simd);
    ORR_EACH_BIT(colour, work->colours_used) {
        work->group_starts[colour][0] = work->coloured.list.count;
        for (uint32_t hard = 0; hard < 2; hard++) {
            add_group(&sort, colour * IN_A_COLOUR + hard * FORMS);
            work->group_starts[colour][hard + 1] = work->coloured.list.count;
        }
    }
    end_batches(&work->coloured);
    uint32_t uncoloured = lay_out_bucket(&sort, UNCOLOURED, 0);
    ORR_RESIZE(&work->list, uncoloured);
    orr_run(physics->host, fill_buckets, &sort, sort.shares.count, 1);
    plan_uncoloured(physics, &work->list);
}
