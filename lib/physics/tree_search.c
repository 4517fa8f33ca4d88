// Searching the bounding-box tree with one box, still or moving.
#include "physics/tree.h"

// The search in the tree's floats, grown by more than their rounding.
typedef struct probe {
    const orr_tree *tree;
    const orr_search *search;
    vec3s low, high;
    vec3s slowness; // 1 / travel
} probe;

static orr_row pick(orr_row_mask mask, orr_row yes, orr_row no) {
    return (orr_row)(((orr_row_mask)yes & mask) | ((orr_row_mask)no & ~mask));
}

// Stores the fraction of the travel at which the search enters each of four children; above 1 for a miss.
static void enter_four(const probe *seeker, const orr_node *node, int first, float entries[4]) {
    orr_row enter = {0, 0, 0, 0}, leave = {1, 1, 1, 1};
    orr_row_mask missed = {0};
    for (int axis = 0; axis < 3; axis++) {
        orr_row to_low = *(const orr_loose_row *)&node->low[axis][first] - seeker->high.raw[axis];
        orr_row to_high = *(const orr_loose_row *)&node->high[axis][first] - seeker->low.raw[axis];
        float slowness = seeker->slowness.raw[axis];
        if (slowness == 0) {
            missed |= (to_low > 0) | (to_high < 0);
            continue;
        }
        orr_row in = (slowness > 0 ? to_low : to_high) * slowness,
                out = (slowness > 0 ? to_high : to_low) * slowness;
        enter = pick(in > enter, in, enter);
        leave = pick(out < leave, out, leave);
    }
    *(orr_loose_row *)entries = pick(missed | (enter > leave), (orr_row){2, 2, 2, 2}, enter);
}

// A bit for each child that a search which stays where it is overlaps.
static uint32_t overlapping(const probe *seeker, const orr_node *node) {
    orr_row_mask bits = {0};
    W_UNROLL for (int first = 0; first < ORR_FANOUT; first += 4) {
        orr_row_mask met = (orr_row_mask){1, 2, 4, 8} << first;
        W_UNROLL for (int axis = 0; axis < 3; axis++) met &=
            (*(const orr_loose_row *)&node->low[axis][first] <= seeker->high.raw[axis]) &
            (*(const orr_loose_row *)&node->high[axis][first] >= seeker->low.raw[axis]);
        bits |= met;
    }
    return (uint32_t)(bits[0] | bits[1] | bits[2] | bits[3]);
}

static void descend_in_place(const probe *seeker, uint32_t level, uint32_t index) {
    const orr_tree *tree = seeker->tree;
    ORR_EACH_BIT(child, overlapping(seeker, &tree->nodes.items[tree->level_start[level] + index])) {
        if (level > 0)
            descend_in_place(seeker, level - 1, index * ORR_FANOUT + child);
        else
            seeker->search->visit(seeker->search->context, tree->items.items[index * ORR_FANOUT + child]);
    }
}

static void descend(const probe *seeker, uint32_t level, uint32_t index) {
    const orr_tree *tree = seeker->tree;
    const orr_search *search = seeker->search;
    float entries[ORR_FANOUT];
    for (int first = 0; first < ORR_FANOUT; first += 4)
        enter_four(seeker, &tree->nodes.items[tree->level_start[level] + index], first, &entries[first]);
    uint32_t met = 0;
    for (uint32_t child = 0; child < ORR_FANOUT; child++) met |= (uint32_t)(entries[child] <= 1) << child;
    while (met) {
        // Nearest first, so that an early hit prunes the rest.
        uint32_t next = (uint32_t)__builtin_ctz(met);
        if (search->limit)
            ORR_EACH_BIT(child, met) next = entries[child] < entries[next] ? child : next;
        if (search->limit && entries[next] > *search->limit) return;
        met &= ~(1U << next);
        if (level > 0)
            descend(seeker, level - 1, index * ORR_FANOUT + next);
        else
            search->visit(search->context, tree->items.items[index * ORR_FANOUT + next]);
    }
}

void orr_tree_search(const orr_tree *tree, const orr_search *search) {
    if (!tree->levels) return;
    probe seeker = {.tree = tree, .search = search};
    vec3s centre = orr_between(&(orr_point){0}, &search->centre);
    float length = glms_vec3_norm(search->travel);
    // A tampered contact can fling a body so far, or to no number at all, that it would meet the holes.
    if (!(length + glms_vec3_norm(centre) + glms_vec3_norm(search->half) < 1e18F)) return;
    // A short move is quicker to treat as the box round all of it.
    bool in_place = length <= glms_vec3_min(search->half);
    for (int axis = 0; axis < 3; axis++) {
        float travel = search->travel.raw[axis], half = search->half.raw[axis], grown = in_place ? travel : 0;
        half += 1e-4F + 1e-6F * (w_abs(centre.raw[axis]) + half + length);
        seeker.low.raw[axis] = centre.raw[axis] - half + ORR_MIN(grown, 0);
        seeker.high.raw[axis] = centre.raw[axis] + half + ORR_MAX(grown, 0);
        if (!in_place && w_abs(travel) >= 1e-6F) seeker.slowness.raw[axis] = 1 / travel;
    }
    (in_place ? descend_in_place : descend)(&seeker, tree->levels - 1, 0);
}
