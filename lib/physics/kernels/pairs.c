// Finding the pairs whose bounds overlap: twig against twig, then leaf against leaf, eight boxes at a time.
#include "physics/kernels/boxes.h"

enum { HELD_OVERLAPS = 1024 };

typedef struct finder {
    orr_physics *physics;
    orr_tree_job *job;
    orr_pairs *lists; // this worker's, by kind
    bool given_up;
    uint32_t overlap_count;
    uint32_t overlaps[HELD_OVERLAPS][2];
} finder;

W_INLINE wide_box box_of_child(const orr_node *node, uint32_t child) {
    wide_box box;
    W_UNROLL for (int axis = 0; axis < 3; axis++) {
        box.low[axis] = w_all(node->low[axis][child]);
        box.high[axis] = w_all(node->high[axis][child]);
    }
    return box;
}

static void classify_overlaps(finder *found) {
    const orr_shape_tag *tags = found->physics->shapes.tag;
    uint32_t dynamic = 0;
    for (uint32_t i = 0; i < found->overlap_count; i++) {
        orr_pair pair = {{found->overlaps[i][0], found->overlaps[i][1]}, 0};
        orr_pair_kind kind = orr_classify_pair(found->physics, &pair);
        if (kind == ORR_PAIR_KIND_COUNT) continue;
        dynamic += kind < ORR_SENSOR_PAIR &&
                   tags[pair.shape[0]].flags & tags[pair.shape[1]].flags & ORR_SHAPE_DYNAMIC;
        if (tags[pair.shape[0]].type == ORR_MESH)
            ORR_KERNEL(orr_pair_triangles)(found->physics, kind, pair, &found->lists[kind]);
        else
            *ORR_APPEND(&found->lists[kind]) = pair;
    }
    found->overlap_count = 0;
    found->given_up = orr_claim(&found->job->pairs, dynamic) + dynamic > found->job->most_pairs;
}

// A bit 8 * i + j for each child i of `own` that overlaps child j of `other`. Only children that reach into
// `other_box` are tried. Within one node, j >= i.
W_INLINE uint64_t meet(const orr_node *own, const orr_node *other, const wide_box *other_box) {
    uint64_t met = 0;
    ORR_EACH_BIT(child, overlapping(own, other_box)) {
        wide_box box = box_of_child(own, child);
        met |= (uint64_t)overlapping(other, &box) << child * ORR_FANOUT;
    }
    return own == other ? met & UINT64_C(0x80c0e0f0f8fcfeff) : met;
}

typedef struct twig {
    const orr_node *node, *leaves;
    const uint32_t *shapes;
} twig;

static twig twig_of(const orr_tree *tree, uint32_t index) {
    size_t leaf = (size_t)index * ORR_FANOUT;
    return (twig){&tree->nodes.items[tree->level_start[1] + index], &tree->nodes.items[leaf],
                  &tree->items.items[leaf * ORR_FANOUT]};
}

static void meet_twigs(finder *found, twig own, twig other, const wide_box *other_box) {
    const orr_shape_tag *tags = found->physics->shapes.tag;
    for (uint64_t leaves = meet(own.node, other.node, other_box); leaves; leaves &= leaves - 1) {
        size_t i = (size_t)__builtin_ctzll(leaves) / ORR_FANOUT,
               j = (size_t)__builtin_ctzll(leaves) % ORR_FANOUT;
        wide_box box = box_of_child(other.node, (uint32_t)j);
        uint64_t met = meet(&own.leaves[i], &other.leaves[j], &box);
        if (&own.leaves[i] == &other.leaves[j]) met &= ~UINT64_C(0x8040201008040201);
        if (found->overlap_count > HELD_OVERLAPS - ORR_FANOUT * ORR_FANOUT) classify_overlaps(found);
        for (; met; met &= met - 1) {
            uint32_t bit = (uint32_t)__builtin_ctzll(met), *overlap = found->overlaps[found->overlap_count++];
            overlap[0] = own.shapes[i * ORR_FANOUT + bit / ORR_FANOUT];
            overlap[1] = other.shapes[j * ORR_FANOUT + bit % ORR_FANOUT];
            __builtin_prefetch(&tags[overlap[0]]);
            __builtin_prefetch(&tags[overlap[1]]);
        }
    }
}

static wide_box box_of_node(const orr_node *node) {
    orr_bounds all = orr_node_bounds(node);
    return (wide_box){{w_all(all.low.x), w_all(all.low.y), w_all(all.low.z)},
                      {w_all(all.high.x), w_all(all.high.y), w_all(all.high.z)}};
}

typedef struct seeker {
    finder *found;
    twig own;
    wide_box box;
    const orr_tree *tree;
    uint32_t first; // the earliest twig of that tree to meet
} seeker;

static void descend(const seeker *from, uint32_t level, uint32_t index) {
    const orr_node *node = &from->tree->nodes.items[from->tree->level_start[level] + index];
    uint32_t eldest = index * ORR_FANOUT, earliest = from->first >> 3 * (level - 2);
    ORR_EACH_BIT(child, overlapping(node, &from->box) & ~0U << (ORR_MAX(earliest, eldest) - eldest)) {
        if (from->found->given_up) return;
        if (level > 2) {
            descend(from, level - 1, eldest + child);
            continue;
        }
        wide_box other = box_of_child(node, child);
        meet_twigs(from->found, from->own, twig_of(from->tree, eldest + child), &other);
    }
}

// Each twig meets itself, the later twigs of its tree, and the trees of earlier tiers: every pair once.
void ORR_KERNEL(orr_pairs_kernel)(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    orr_tree_job *job = context;
    const orr_tree *trees = job->physics->trees;
    finder found;
    found.physics = job->physics;
    found.job = job;
    found.given_up = false;
    found.overlap_count = 0;
    found.lists = worker ? job->physics->work->finds.items[worker - 1].pairs : job->physics->work->pairs;
    for (uint32_t index = begin; index < end && !found.given_up; index++) {
        seeker from = {.found = &found, .own = twig_of(&trees[job->tier], index)};
        from.box = box_of_node(from.own.node);
        for (orr_tier tier = ORR_RESTING; tier <= job->tier; tier++) {
            from.tree = &trees[tier];
            from.first = tier == job->tier ? index : 0;
            if (from.tree->levels > 2) descend(&from, from.tree->levels - 1, 0);
            if (from.tree->levels == 2) meet_twigs(&found, from.own, twig_of(from.tree, 0), &from.box);
        }
    }
    classify_overlaps(&found);
}
