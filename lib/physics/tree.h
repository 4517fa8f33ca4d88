// A bounding-box tree with eight children to a node, packed level by level with no pointers.
//
// It is built once by median splits, then refitted as things move. Node i of a level holds the boxes of
// nodes 8i to 8i + 7 of the level below; the lowest level's nodes, the leaves, hold the items' own boxes.
// The nodes just above the leaves are twigs; a tree that is not empty has at least one.
// Its shape decides only how fast a search is, never what the search finds.
#pragma once

#include "base/geometry.h"
#include "orrery/host.h"

enum { ORR_FANOUT = 8, ORR_TREE_LEVELS = 11 };

typedef struct orr_bounds {
    vec3s low;
    float unused;
    vec3s high;
    float also_unused;
} orr_bounds;

// Farther than anything can be, and still safe to add and multiply.
#define ORR_FAR 1e7F
#define ORR_EMPTY_BOUNDS ((orr_bounds){.low = {{1e30F, 1e30F, 1e30F}}, .high = {{-1e30F, -1e30F, -1e30F}}})

typedef struct orr_node {
    float low[3][ORR_FANOUT], high[3][ORR_FANOUT];
} orr_node;

// Starts as {0}.
typedef struct orr_tree {
    ORR_ARRAY(orr_node) nodes;
    orr_indices items; // eight for each leaf; 0 is a hole
    uint32_t levels;
    uint32_t level_start[ORR_TREE_LEVELS + 1];
} orr_tree;

typedef struct orr_tree_entry {
    float centre[3];
    uint32_t item;
} orr_tree_entry;

typedef ORR_ARRAY(orr_tree_entry) orr_tree_entries;

// Puts each eight entries that are near each other together, and likewise each eight of those groups.
void orr_sort_entries(orr_tree_entry *entries, uint32_t count);

typedef struct orr_range {
    uint32_t first, count;
} orr_range;

// The same in instalments, on the host's threads. Fill in the entries, start it, and advance it until it says
// that it is done. `effort` is in splits of one entry; the whole job takes about log2(count) for each entry.
typedef struct orr_sorter {
    orr_tree_entries entries;
    ORR_ARRAY(orr_range) unsorted, short_ranges;
} orr_sorter;

void orr_sorter_start(orr_sorter *sorter);
bool orr_sorter_advance(orr_sorter *sorter, const orr_host *host, uint64_t effort);
void orr_sorter_cancel(orr_sorter *sorter);
void orr_sorter_free(orr_sorter *sorter);

// Lays out a tree for sorted entries. Follow it by filling every leaf, then fitting the branches.
void orr_tree_build(orr_tree *tree, const orr_tree_entries *entries);
void orr_tree_set(orr_tree *tree, uint32_t place, const orr_bounds *bounds);
// From this level up; the leaves are level 0.
void orr_tree_fit_branches(orr_tree *tree, uint32_t level);
// The sum of a sample of the leaves' sizes, which grows as moving items make the tree slower.
float orr_tree_sprawl(const orr_tree *tree);
void orr_tree_copy(orr_tree *to, const orr_tree *from);
void orr_tree_free(orr_tree *tree);

static inline uint32_t orr_tree_leaves(const orr_tree *tree) {
    return tree->items.count / ORR_FANOUT;
}

static inline uint32_t orr_tree_twigs(const orr_tree *tree) {
    return (orr_tree_leaves(tree) + ORR_FANOUT - 1) / ORR_FANOUT;
}

static inline void orr_node_set(orr_node *node, uint32_t child, const orr_bounds *bounds) {
    W_UNROLL for (int axis = 0; axis < 3; axis++) {
        node->low[axis][child] = bounds->low.raw[axis];
        node->high[axis][child] = bounds->high.raw[axis];
    }
}

static inline orr_bounds orr_node_bounds(const orr_node *node) {
    orr_bounds all = {0};
    W_UNROLL for (int axis = 0; axis < 3; axis++) {
        float low = node->low[axis][0], high = node->high[axis][0];
        W_UNROLL for (int child = 1; child < ORR_FANOUT; child++) {
            low = ORR_MIN(node->low[axis][child], low);
            high = ORR_MAX(node->high[axis][child], high);
        }
        all.low.raw[axis] = low;
        all.high.raw[axis] = high;
    }
    return all;
}

// A box that moves in a straight line, or stays where it is.
typedef struct orr_search {
    orr_point centre;
    vec3s half, travel;
    // The fraction of the travel that still matters. `visit` may lower it to skip what lies farther on.
    float *limit;
    void (*visit)(void *context, uint32_t item);
    void *context;
} orr_search;

// Visits each item whose box the search may meet.
void orr_tree_search(const orr_tree *tree, const orr_search *search);
