// Building and refitting the bounding-box tree.
#include "physics/tree.h"

#include "base/hash.h"

// Moves the entries below `limit` to the front, with no branch to mispredict, and counts them.
static uint32_t partition(orr_tree_entry *entries, uint32_t count, int axis, float limit, bool or_equal) {
    uint32_t below = 0;
    for (uint32_t i = 0; i < count; i++) {
        orr_tree_entry entry = entries[i];
        entries[i] = entries[below];
        entries[below] = entry;
        below += or_equal ? entry.centre[axis] <= limit : entry.centre[axis] < limit;
    }
    return below;
}

// Puts the `wanted` lowest entries first.
static void select_lowest(orr_tree_entry *entries, uint32_t count, uint32_t wanted, int axis) {
    while (wanted > 0 && wanted < count) {
        float pivot = entries[orr_mix(count) % count].centre[axis];
        uint32_t below = partition(entries, count, axis, pivot, false);
        if (below > wanted) {
            count = below;
            continue;
        }
        // With nothing below the pivot, step over all that equals it: a row of crates has many.
        if (below == 0) below = partition(entries, count, axis, pivot, true);
        if (below > wanted) return;
        entries += below;
        count -= below;
        wanted -= below;
    }
}

static int longest_axis(const orr_tree_entry *entries, uint32_t count) {
    enum { SAMPLES = 32 };
    vec3s low = orr_vec3(entries[0].centre), high = low;
    for (uint32_t i = 1; i < count; i += count / SAMPLES + 1) {
        low = glms_vec3_minv(low, orr_vec3(entries[i].centre));
        high = glms_vec3_maxv(high, orr_vec3(entries[i].centre));
    }
    vec3s size = glms_vec3_sub(high, low);
    if (size.x >= size.y && size.x >= size.z) return 0;
    return size.z >= size.y ? 2 : 1;
}

// Splits only between whole subtrees, so that each node covers one compact piece of space.
static void split(orr_tree_entry *entries, uint32_t count) {
    while (count > ORR_FANOUT) {
        uint32_t subtree = ORR_FANOUT;
        while ((uint64_t)subtree * ORR_FANOUT < count) subtree *= ORR_FANOUT;
        uint32_t first = (count + subtree - 1) / subtree / 2 * subtree;
        select_lowest(entries, count, first, longest_axis(entries, count));
        split(entries, first);
        entries += first;
        count -= first;
    }
}

void orr_tree_build(orr_tree *tree, orr_tree_entries *entries) {
    split(entries->items, entries->count);
    uint32_t leaves = (entries->count + ORR_FANOUT - 1) / ORR_FANOUT, nodes = 0;
    tree->items.count = tree->nodes.count = tree->levels = 0;
    ORR_RESIZE(&tree->items, (size_t)leaves * ORR_FANOUT);
    for (uint32_t i = 0; i < tree->items.count; i++)
        tree->items.items[i] = i < entries->count ? entries->items[i].item : 0;
    for (uint32_t width = leaves; width > 0; width = width > 1 ? (width + ORR_FANOUT - 1) / ORR_FANOUT : 0) {
        tree->level_start[tree->levels++] = nodes;
        nodes += width;
    }
    tree->level_start[tree->levels] = nodes;
    ORR_RESIZE(&tree->nodes, nodes);
}

static void set_child(orr_node *nodes, uint32_t child, const orr_bounds *bounds) {
    for (int axis = 0; axis < 3; axis++) {
        nodes[child / ORR_FANOUT].low[axis][child % ORR_FANOUT] = bounds->low.raw[axis];
        nodes[child / ORR_FANOUT].high[axis][child % ORR_FANOUT] = bounds->high.raw[axis];
    }
}

void orr_tree_set(orr_tree *tree, uint32_t place, const orr_bounds *bounds) {
    set_child(tree->nodes.items, place, bounds);
}

orr_bounds orr_node_bounds(const orr_node *node) {
    orr_bounds all = {0};
    for (int axis = 0; axis < 3; axis++) {
        const float *low = node->low[axis], *high = node->high[axis];
        all.low.raw[axis] = w_min(w_min(w_min(low[0], low[1]), w_min(low[2], low[3])),
                                  w_min(w_min(low[4], low[5]), w_min(low[6], low[7])));
        all.high.raw[axis] = w_max(w_max(w_max(high[0], high[1]), w_max(high[2], high[3])),
                                   w_max(w_max(high[4], high[5]), w_max(high[6], high[7])));
    }
    return all;
}

void orr_tree_fit_branches(orr_tree *tree) {
    for (uint32_t level = 1; level < tree->levels; level++) {
        const uint32_t *start = &tree->level_start[level];
        const orr_node *children = &tree->nodes.items[start[-1]];
        uint32_t child_count = start[0] - start[-1];
        for (uint32_t child = 0; child < (start[1] - start[0]) * ORR_FANOUT; child++) {
            orr_bounds bounds = child < child_count ? orr_node_bounds(&children[child]) : ORR_EMPTY_BOUNDS;
            set_child(&tree->nodes.items[start[0]], child, &bounds);
        }
    }
}

float orr_tree_sprawl(const orr_tree *tree) {
    if (tree->levels < 2) return 0;
    float sum = 0;
    for (uint32_t leaf = 0; leaf < orr_tree_leaves(tree); leaf++) {
        const orr_node *parent = &tree->nodes.items[tree->level_start[1] + leaf / ORR_FANOUT];
        for (int axis = 0; axis < 3; axis++)
            sum += w_positive(parent->high[axis][leaf % ORR_FANOUT] - parent->low[axis][leaf % ORR_FANOUT]);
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
