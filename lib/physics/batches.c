// Sorting a lot's contacts into the batches that the solver works on.
#include "physics/contacts.h"
#include "physics/kernels/constraint.h"
#include "physics/lots.h"

enum { GRAIN = 2048 };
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
static void plan_uncoloured(const orr_physics *physics, orr_lot *lot) {
    const orr_indices *contacts = &lot->left_over;
    lot->ranking.count = 0;
    for (uint32_t i = 0; i < contacts->count; i++)
        orr_rank(physics, &lot->ranking, &physics->contacts.contact[contacts->items[i]].pair,
                 contacts->items[i]);
    orr_sort_ranking(&lot->ranking);
    begin_batches(&lot->uncoloured, ORR_SIMD_SCALAR);
    for (uint32_t i = 0; i < lot->ranking.count; i++) {
        uint32_t slot = lot->ranking.items[i].item;
        uint32_t lane = add_lanes(&lot->uncoloured, 1);
        add_batch(&lot->uncoloured, lane, physics->contacts.contact[slot].points, false);
        lot->uncoloured.contacts.items[lane] = slot;
    }
    end_batches(&lot->uncoloured);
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

// A counting sort, which keeps the order of the contacts and so of the world.
typedef struct bucket_sort {
    const orr_physics *physics;
    orr_lot *lot;
    const uint32_t *contacts;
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
            int bucket = bucket_of(physics, &physics->contacts.contact[sort->contacts[at]]);
            sort->lot->buckets.items[at] = (uint16_t)bucket;
            sizes[bucket]++;
            colours |= UINT64_C(1) << bucket / IN_A_COLOUR;
        }
        sort->colours[share] = (uint32_t)colours;
    }
}

static void fill_buckets(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    (void)worker;
    bucket_sort *sort = context;
    orr_lot *lot = sort->lot;
    for (uint32_t share = begin; share < end; share++) {
        uint32_t *next = sort->next[share], last = orr_share_start(sort->shares, share + 1);
        for (uint32_t at = orr_share_start(sort->shares, share); at < last; at++) {
            uint16_t bucket = lot->buckets.items[at];
            orr_indices *list = bucket == UNCOLOURED ? &lot->left_over : &lot->coloured.contacts;
            if (bucket != UNSOLVED) list->items[next[bucket]++] = sort->contacts[at];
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
    orr_batches *batches = &sort->lot->coloured;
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

void orr_plan_batches(const orr_physics *physics, orr_lot *lot, const orr_indices *contacts,
                      const orr_host *host) {
    bucket_sort sort;
    sort.physics = physics, sort.lot = lot, sort.contacts = contacts->items;
    sort.shares = orr_deal(host, contacts->count, GRAIN);
    ORR_RESERVE(&lot->buckets, contacts->count);
    orr_run(host, choose_buckets, &sort, sort.shares.count, 1);
    lot->colours_used = 0;
    for (uint32_t share = 0; share < sort.shares.count; share++) lot->colours_used |= sort.colours[share];
    begin_batches(&lot->coloured, host->simd);
    ORR_EACH_BIT(colour, lot->colours_used) {
        lot->group_starts[colour][0] = lot->coloured.list.count;
        for (uint32_t hard = 0; hard < 2; hard++) {
            add_group(&sort, colour * IN_A_COLOUR + hard * FORMS);
            lot->group_starts[colour][hard + 1] = lot->coloured.list.count;
        }
    }
    end_batches(&lot->coloured);
    uint32_t uncoloured = lay_out_bucket(&sort, UNCOLOURED, 0);
    ORR_RESIZE(&lot->left_over, uncoloured);
    orr_run(host, fill_buckets, &sort, sort.shares.count, 1);
    plan_uncoloured(physics, lot);
}
