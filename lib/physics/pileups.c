// Pile-ups: many bodies on one spot, where meeting every pair would cost the square of their number.
//
// Nothing here runs until a tick has more pairs than any heap of bodies that merely touch. Space is then cut
// into cells no wider than a shape is thick, so that shapes which share a cell overlap deeply. Where more
// than two do, each meets only the next in id order, and what is fixed, asleep or much larger. The rest of
// its overlaps are dropped for this tick, and the pile comes apart from its ends.
#include "base/hash.h"
#include "physics/broad.h"
#include "physics/contacts.h"
#include "physics/shapes.h"

enum { MOST_IN_A_CELL = 2, BUSY = ORR_SHAPE_AWAKE | ORR_SHAPE_DYNAMIC };

static const float much_larger = 4;

static uint64_t cell_of(const orr_solid *solid) {
    double width = 1 << 17;
    while (width > orr_solid_thickness(solid)) width /= 2;
    // The shift makes every coordinate positive, so that converting it rounds down.
    const double shift = 8 * ORR_MAX_DISTANCE;
    int64_t cell[] = {(int64_t)((solid->centre.x + shift) / width),
                      (int64_t)((solid->centre.y + shift) / width),
                      (int64_t)((solid->centre.z + shift) / width), (int64_t)(shift / width)};
    return orr_hash_bytes(cell, sizeof cell, 0);
}

void orr_hide_pileups(orr_physics *physics) {
    orr_ranking *shapes = &physics->work->piled;
    shapes->count = 0;
    for (uint32_t i = 0; i < physics->awake_bodies.count; i++) {
        ORR_EACH_SHAPE(shape, physics, physics->awake_bodies.items[i]) {
            const orr_shape_tag *tag = &physics->shapes.tag[shape];
            if ((tag->flags & (BUSY | ORR_SHAPE_TRIGGER)) == BUSY)
                *ORR_APPEND(shapes) =
                    (orr_ranked){cell_of(&physics->shapes.solid[shape]), tag->order, 0, shape};
        }
    }
    orr_sort_ranking(shapes);
    uint32_t kept = 0;
    for (uint32_t first = 0, end = 0; first < shapes->count; first = end) {
        while (end < shapes->count && shapes->items[end].first == shapes->items[first].first) end++;
        uint64_t count = end - first;
        if (count <= MOST_IN_A_CELL) continue;
        physics->tallies.dropped_overlaps += (count - 1) * (count - 2) / 2;
        for (uint32_t at = first; at < end; at++) {
            orr_home home = physics->shapes.home[shapes->items[at].item];
            orr_tree_set(&physics->trees[home.tier], home.place, &ORR_EMPTY_BOUNDS);
            shapes->items[kept++] = shapes->items[at];
        }
    }
    shapes->count = kept;
    for (int tier = ORR_MOVING; tier <= ORR_FRESH; tier++) orr_tree_fit_branches(&physics->trees[tier], 1);
}

typedef struct pairing {
    orr_physics *physics;
    uint32_t shape;
    orr_search search;
} pairing;

static void add_pair(const pairing *own, uint32_t other) {
    orr_pair pair = {{own->shape, other}, 0};
    orr_pair_kind kind = orr_classify_pair(own->physics, &pair);
    if (kind != ORR_PAIR_KIND_COUNT) orr_add_late_pair(own->physics, kind, pair, &own->search);
}

static void add_unless_alike(void *context, uint32_t other) {
    pairing *own = context;
    const orr_shape_tag *tags = own->physics->shapes.tag;
    if ((tags[other].flags & (BUSY | ORR_SHAPE_TRIGGER)) != BUSY ||
        tags[other].size > much_larger * tags[own->shape].size)
        add_pair(own, other);
}

void orr_pair_pileups(orr_physics *physics) {
    const orr_ranking *shapes = &physics->work->piled;
    for (uint32_t at = 0; at < shapes->count; at++) {
        pairing own = {.physics = physics, .shape = shapes->items[at].item};
        own.search = orr_search_along(physics, own.shape, add_unless_alike, &own);
        orr_search_shapes(physics, &own.search);
        if (at + 1 < shapes->count && shapes->items[at + 1].first == shapes->items[at].first)
            add_pair(&own, shapes->items[at + 1].item);
    }
}
