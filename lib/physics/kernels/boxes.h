// Testing one box against the eight of a tree's node.
#pragma once

#define ORR_AT_MOST_8_LANES
#include "physics/broad.h"
#include "physics/workspace.h"

typedef struct wide_box {
    wide low[3], high[3];
} wide_box;

// A bit for each child of the node that the box overlaps.
W_INLINE uint32_t overlapping(const orr_node *node, const wide_box *box) {
    uint32_t bits = 0;
    W_UNROLL for (uint32_t first = 0; first < ORR_FANOUT; first += ORR_LANES) {
        wmask met =
            (w_load(&node->low[0][first]) <= box->high[0]) & (w_load(&node->high[0][first]) >= box->low[0]);
        W_UNROLL for (int axis = 1; axis < 3; axis++) met &=
            (w_load(&node->low[axis][first]) <= box->high[axis]) &
            (w_load(&node->high[axis][first]) >= box->low[axis]);
        bits |= w_bits(met) << first;
    }
    return bits;
}

// Adds the pair to the list once for each triangle of A, a mesh, that B may meet.
void ORR_KERNEL(orr_pair_triangles)(const orr_physics *physics, orr_pair_kind kind, orr_pair pair,
                                    orr_pairs *list);
