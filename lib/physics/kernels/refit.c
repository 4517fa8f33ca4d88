// Refitting a tree's leaves and twigs to the shapes' bounds.
#define ORR_AT_MOST_8_LANES
#include "physics/broad.h"

enum { LEAVES_AHEAD = 3 };

static void fit_leaf(const orr_bounds *bounds, const uint32_t *shapes, orr_node *leaf, orr_node *twig,
                     uint32_t child) {
    for (uint32_t first = 0; first < ORR_FANOUT; first += ORR_LANES) {
        wide3 low = W_GATHER(bounds, low, &shapes[first]).v, high = W_GATHER(bounds, high, &shapes[first]).v;
        wide lows[3] = {low.x, low.y, low.z}, highs[3] = {high.x, high.y, high.z};
        W_UNROLL for (int axis = 0; axis < 3; axis++) {
            w_store(&leaf->low[axis][first], lows[axis]);
            w_store(&leaf->high[axis][first], highs[axis]);
        }
    }
    orr_bounds all = orr_node_bounds(leaf);
    orr_node_set(twig, child, &all);
}

void ORR_KERNEL(orr_refit_kernel)(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    (void)worker;
    const orr_tree_job *job = context;
    const orr_bounds *bounds = job->physics->shapes.bounds;
    orr_tree *tree = &job->physics->trees[job->tier];
    for (uint32_t leaf = begin * ORR_FANOUT; leaf < end * ORR_FANOUT; leaf++) {
        orr_node *twig = &tree->nodes.items[tree->level_start[1] + leaf / ORR_FANOUT];
        if (leaf >= orr_tree_leaves(tree)) {
            orr_node_set(twig, leaf % ORR_FANOUT, &ORR_EMPTY_BOUNDS);
            continue;
        }
        const uint32_t *shapes = &tree->items.items[(size_t)leaf * ORR_FANOUT];
        if (leaf + LEAVES_AHEAD < orr_tree_leaves(tree))
            for (uint32_t i = 0; i < ORR_FANOUT; i++)
                __builtin_prefetch(&bounds[shapes[LEAVES_AHEAD * ORR_FANOUT + i]]);
        fit_leaf(bounds, shapes, &tree->nodes.items[leaf], twig, leaf % ORR_FANOUT);
    }
}
