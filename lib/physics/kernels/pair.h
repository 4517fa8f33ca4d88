// A batch of shape pairs of one kind, and the geometry on it. Code outside the kernels uses it with one lane.
//
// Everything is along the world's axes. A sphere is a point and a capsule a segment, each with a radius.
#pragma once

#include "physics/layout.h"

typedef struct wide_solid {
    wide_axes axes;
    wide3 half;
    wide radius;
} wide_solid;

typedef struct wide_pair {
    orr_pair_kind kind;
    wide_solid a, b;
    wide3 offset; // from A's centre to B's
    // A plane or triangle has no useful centre, so it is given one near B's, and these.
    wide3 corner[3]; // from that centre
    wide3 normal;
} wide_pair;

// How far apart the pair is along `axis`, a unit vector from A to B; negative for an overlap. No axis has a
// wider gap. Between boxes that are apart it may be less than the true distance, but never more.
typedef struct wide_gap {
    wide distance;
    wide3 axis;
    // The same for the best face, if B is a box. It is steadier, so a contact prefers it.
    wide face_distance;
    wide3 face_axis;
    wide along; // where B is nearest, if it is a capsule: from its centre, along its axis
} wide_gap;

// Shape 0 of a pair stands for `probe`, a solid that is not in the world.
void ORR_KERNEL(orr_load_pairs)(const orr_physics *physics, const orr_pair *const pairs[ORR_LANES],
                                const orr_solid *probe, wide_pair *out);
void ORR_KERNEL(orr_measure)(const wide_pair *pair, wide_gap *gap);

typedef struct wide_approach {
    wide3 travel;   // of B, as A sees it
    wide target;    // the gap that counts as a hit
    wide tolerance; // and by how much it may be wider still
    // Results
    wide when;    // the fraction of the travel at which it stopped
    wide closing; // how much of the gap the whole travel would close, at that point
    wmask hit;
    wide_gap gap;
} wide_approach;

// Slides B along its travel, without turning, until it hits A or plainly never will; and leaves it there.
void ORR_KERNEL(orr_approach)(wide_pair *pair, wide_approach *approach);

typedef struct wide_points {
    wide3 normal;
    wide count;
    wide3 at[ORR_MAX_POINTS]; // on B, from its centre
    wide separation[ORR_MAX_POINTS];
} wide_points;

// The contact points that are nearer than `margin`. A lane in `must_touch` gets at least one.
void ORR_KERNEL(orr_find_points)(const wide_pair *pair, const wide_gap *gap, wide margin, wmask must_touch,
                                 wide_points *points);

// A flat four-sided face of A, from B's centre. A triangle repeats a corner.
typedef struct wide_face {
    wide3 corner[4];
    wide3 normal;
    wide height;  // of its plane, along its normal
    bool endless; // a plane: it has no corners
} wide_face;

// The points where the box B's nearest face meets `face`, looking along `points->normal`.
void ORR_KERNEL(orr_clip_faces)(const wide_solid *b, const wide_face *face, wide margin, wide_points *points);

W_INLINE bool orr_has_one_point(orr_pair_kind kind) {
    return kind == ORR_SPHERE_SPHERE || kind == ORR_CAPSULE_SPHERE || kind == ORR_BOX_SPHERE ||
           kind == ORR_PLANE_SPHERE || kind == ORR_TRIANGLE_SPHERE;
}

// Half the length of a solid's shadow on a unit axis, leaving out its radius.
W_INLINE wide w_reach(const wide_solid *solid, wide3 axis) {
    return w3_dot(w3_abs(w_into_frame(&solid->axes, axis)), solid->half);
}

// The face of a box that looks most nearly along `direction`, and the two axes that lie in it.
typedef struct wide_box_face {
    wide3 normal, u, v;
    wide height, half_u, half_v;
} wide_box_face;

W_INLINE wide_box_face w_box_face(const wide_solid *box, wide3 direction) {
    const wide_axes *axes = &box->axes;
    wide3 local = w_into_frame(axes, direction), size = w3_abs(local), half = box->half;
    wmask x = (size.x >= size.y) & (size.x >= size.z), z = w_not(x) & (size.z > size.y);
    wide sign = w_sign(w_select(x, local.x, w_select(z, local.z, local.y)));
    return (wide_box_face){.normal = w3_scale(w3_select(x, axes->x, w3_select(z, axes->z, axes->y)), sign),
                           .u = w3_select(x, axes->y, axes->x),
                           .v = w3_select(z, axes->y, axes->z),
                           .height = w_select(x, half.x, w_select(z, half.z, half.y)),
                           .half_u = w_select(x, half.y, half.x),
                           .half_v = w_select(z, half.y, half.z)};
}
