// Laying out and refitting the bounding-box tree.
#include "physics/tree.h"

void orr_tree_build(orr_tree *tree, const orr_tree_entries *entries) {
    uint32_t leaves = (entries->count + ORR_FANOUT - 1) / ORR_FANOUT, nodes = 0;
    tree->items.count = tree->nodes.count = tree->levels = 0;
    ORR_RESIZE(&tree->items, (size_t)leaves * ORR_FANOUT);
    for (uint32_t i = 0; i < tree->items.count; i++)
        tree->items.items[i] = i < entries->count ? entries->items[i].item : 0;
    for (uint32_t width = leaves; width > 0; width = (width + ORR_FANOUT - 1) / ORR_FANOUT) {
        tree->level_start[tree->levels++] = nodes;
        nodes += width;
        if (width == 1 && tree->levels > 1) break;
    }
    tree->level_start[tree->levels] = nodes;
    ORR_RESIZE(&tree->nodes, nodes);
}

void orr_tree_set(orr_tree *tree, uint32_t place, const orr_bounds *bounds) {
    orr_node_set(&tree->nodes.items[place / ORR_FANOUT], place % ORR_FANOUT, bounds);
}

void orr_tree_fit_branches(orr_tree *tree, uint32_t level) {
    for (; level < tree->levels; level++) {
        const uint32_t *start = &tree->level_start[level];
        const orr_node *children = &tree->nodes.items[start[-1]];
        uint32_t child_count = start[0] - start[-1];
        for (uint32_t child = 0; child < (start[1] - start[0]) * ORR_FANOUT; child++) {
            orr_bounds bounds = child < child_count ? orr_node_bounds(&children[child]) : ORR_EMPTY_BOUNDS;
            orr_node_set(&tree->nodes.items[start[0] + child / ORR_FANOUT], child % ORR_FANOUT, &bounds);
        }
    }
}

float orr_tree_sprawl(const orr_tree *tree) {
    enum { SAMPLES = 512 };
    float sum = 0;
    for (uint32_t leaf = 0; leaf < orr_tree_leaves(tree); leaf += orr_tree_leaves(tree) / SAMPLES | 1) {
        const orr_node *twig = &tree->nodes.items[tree->level_start[1] + leaf / ORR_FANOUT];
        for (int axis = 0; axis < 3; axis++)
            sum += w_positive(twig->high[axis][leaf % ORR_FANOUT] - twig->low[axis][leaf % ORR_FANOUT]);
    }
    return sum;
}

void orr_tree_copy(orr_tree *to, const orr_tree *from) {
    ORR_ASSIGN(&to->nodes, &from->nodes);
    ORR_ASSIGN(&to->items, &from->items);
    to->levels = from->levels;
    memcpy(to->level_start, from->level_start, sizeof to->level_start);
}

void orr_tree_free(orr_tree *tree) {
    ORR_RELEASE_ARRAY(&tree->nodes);
    ORR_RELEASE_ARRAY(&tree->items);
}
