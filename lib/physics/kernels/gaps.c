// The gap between two shapes, for each kind of pair: nearest points for the round ones, and separating axes
// for the rest.
#include "physics/kernels/pair.h"

enum { BISECTIONS = 18 };

// Two edges closer to parallel than this (the square of the sine) give no axis worth its rounding error.
static const float parallel = 1e-5F;

typedef struct axis_gap {
    wide distance;
    wide3 axis;
} axis_gap;

W_INLINE void keep_wider(axis_gap *best, wmask allowed, wide distance, wide3 axis) {
    wmask wider = allowed & (distance > best->distance);
    *best = (axis_gap){w_select(wider, distance, best->distance), w3_select(wider, axis, best->axis)};
}

W_INLINE wmask every_lane(void) {
    return w_all(0) == 0.0F;
}

W_INLINE axis_gap gap_along(wide3 between, wide3 otherwise) {
    wide length = w3_length(between);
    return (axis_gap){length, w3_unit_or(between, length, otherwise)};
}

// From A to a point, which is measured from A's centre

W_INLINE axis_gap from_segment(const wide_pair *pair, wide3 point) {
    wide along = w_clamp(w3_dot(point, pair->a.axes.y), -pair->a.half.y, pair->a.half.y);
    return gap_along(w3_along(point, pair->a.axes.y, -along), pair->a.axes.x);
}

static axis_gap from_box(const wide_pair *pair, wide3 point) {
    wide3 local = w_into_frame(&pair->a.axes, point), beyond = w3_sub(w3_abs(local), pair->a.half);
    // From inside, the way out is the nearest face; up, if that is as near as any.
    wide nearest = w_max(beyond.y, w_max(beyond.x, beyond.z)), one = w_all(1);
    wmask y = beyond.y == nearest, x = w_not(y) & (beyond.x == nearest);
    axis_gap outside = gap_along(w3_max(beyond, w3_zero()),
                                 (wide3){w_keep(x, one), w_keep(y, one), w_keep(w_not(x | y), one)});
    return (axis_gap){outside.distance + w_min(nearest, w_all(0)),
                      w_out_of_frame(&pair->a.axes, w3_mul(outside.axis, w3_sign(local)))};
}

// What is the same for every point that is measured against a triangle.
typedef struct wide_edges {
    wide3 along[3];
    wide inverse_square[3];
} wide_edges;

W_INLINE wide_edges edges_of(const wide_pair *pair) {
    wide_edges edges;
    W_UNROLL for (int i = 0; i < 3; i++) {
        edges.along[i] = w3_sub(pair->corner[(i + 1) % 3], pair->corner[i]);
        edges.inverse_square[i] = w_inverse(w3_dot(edges.along[i], edges.along[i]));
    }
    return edges;
}

W_INLINE axis_gap from_triangle(const wide_pair *pair, const wide_edges *edges, wide3 point) {
    wmask over_face = every_lane();
    wide3 between = w3_zero();
    wide least = w_all(FLT_MAX);
    W_UNROLL for (int i = 0; i < 3; i++) {
        wide3 edge = edges->along[i], from = w3_sub(point, pair->corner[i]);
        over_face &= w3_dot(w3_cross(edge, from), pair->normal) >= 0.0F;
        from =
            w3_along(from, edge, -w_clamp(w3_dot(from, edge) * edges->inverse_square[i], w_all(0), w_all(1)));
        wide square = w3_dot(from, from);
        between = w3_select(square < least, from, between);
        least = w_min(square, least);
    }
    wide height = w3_dot(w3_sub(point, pair->corner[0]), pair->normal);
    wide3 up = w3_scale(pair->normal, w_sign(height));
    axis_gap edge = gap_along(between, up);
    return (axis_gap){w_select(over_face, w_abs(height), edge.distance), w3_select(over_face, up, edge.axis)};
}

static axis_gap triangle_to_point(const wide_pair *pair) {
    wide_edges edges = edges_of(pair);
    return from_triangle(pair, &edges, pair->offset);
}

// One axis of a separating-axis test, for any unit axis and either sign of it

static axis_gap box_shadow(const wide_pair *pair, wide3 axis) {
    wide along = w3_dot(pair->offset, axis);
    return (axis_gap){w_abs(along) - w_reach(&pair->a, axis) - w_reach(&pair->b, axis),
                      w3_scale(axis, w_sign(along))};
}

W_INLINE axis_gap triangle_shadow(const wide_pair *pair, wide3 axis) {
    wide to[3];
    W_UNROLL for (int i = 0; i < 3; i++) to[i] = w3_dot(w3_sub(pair->offset, pair->corner[i]), axis);
    wide ahead = w_min(to[0], w_min(to[1], to[2])), behind = -w_max(to[0], w_max(to[1], to[2]));
    return (axis_gap){w_max(ahead, behind) - w_reach(&pair->b, axis), w3_scale(axis, w_sign(ahead - behind))};
}

typedef axis_gap shadow_function(const wide_pair *pair, wide3 axis);

W_INLINE void try_axis(const wide_pair *pair, shadow_function *shadow, wide3 axis, axis_gap *best) {
    axis_gap gap = shadow(pair, axis);
    keep_wider(best, every_lane(), gap.distance, gap.axis);
}

// The axis across two unit edges.
W_INLINE void try_edges(const wide_pair *pair, shadow_function *shadow, wide3 a, wide3 b, axis_gap *best) {
    wide3 across = w3_cross(a, b);
    axis_gap gap = shadow(pair, w3_unit(across));
    keep_wider(best, w3_dot(across, across) > parallel, gap.distance, gap.axis);
}

W_INLINE wide3 triangle_edge(const wide_pair *pair, int i) {
    return w3_unit(w3_sub(pair->corner[(i + 1) % 3], pair->corner[i]));
}

// B is a capsule

// Where along B's segment it comes nearest to another, which runs along the unit `a`. `offset` is from that
// one's middle.
W_INLINE wide nearest_to_segment(const wide_pair *pair, wide3 offset, wide3 a, wide half_length) {
    wide3 b = pair->b.axes.y, across = w3_cross(a, b);
    wide cosine = w3_dot(a, b), on_a = w3_dot(offset, a), on_b = w3_dot(offset, b),
         sine_squared = w3_dot(across, across);
    wide along_a = w_keep(sine_squared > 1e-10F, (on_a - cosine * on_b) * w_inverse(sine_squared));
    return w_clamp(cosine * w_clamp(along_a, -half_length, half_length) - on_b, -pair->b.half.y,
                   pair->b.half.y);
}

static axis_gap between_segments(const wide_pair *pair, wide *along) {
    wide3 across = w3_cross(pair->a.axes.y, pair->b.axes.y);
    wide sine_squared = w3_dot(across, across);
    *along = nearest_to_segment(pair, pair->offset, pair->a.axes.y, pair->a.half.y);
    axis_gap gap = from_segment(pair, w3_along(pair->offset, pair->b.axes.y, *along));
    // Segments that cross leave only rounding error to point along.
    wmask crossing = gap.distance < 1e-5F * (pair->a.half.y + pair->b.half.y);
    gap.axis =
        w3_select(crossing, w3_select(sine_squared > parallel, w3_unit(across), pair->a.axes.x), gap.axis);
    return gap;
}

// The distance to a box is convex along the segment, so its slope says which half is nearer.
static axis_gap box_to_segment(const wide_pair *pair, wide *along) {
    wide step = pair->b.half.y;
    axis_gap gap = from_box(pair, pair->offset);
    *along = w_all(0);
    for (int i = 0; i < BISECTIONS; i++) {
        step = step * 0.5F;
        *along = *along - step * w_sign(w3_dot(gap.axis, pair->b.axes.y));
        gap = from_box(pair, w3_along(pair->offset, pair->b.axes.y, *along));
    }
    wmask pierces = gap.distance <= 4.0F * step;
    if (!w_any(pierces)) return gap;
    const wide3 axes[3] = {pair->a.axes.y, pair->a.axes.x, pair->a.axes.z};
    axis_gap deep = {w_all(-FLT_MAX), gap.axis};
    for (int i = 0; i < 3; i++) try_axis(pair, box_shadow, axes[i], &deep);
    for (int i = 0; i < 3; i++) try_edges(pair, box_shadow, axes[i], pair->b.axes.y, &deep);
    return (axis_gap){w_select(pierces, deep.distance, gap.distance),
                      w3_select(pierces, deep.axis, gap.axis)};
}

// The segment is nearest where it is nearest to the triangle's plane, or else to one of its edges.
static axis_gap triangle_to_segment(const wide_pair *pair, wide *along) {
    wide half = pair->b.half.y, rise = w3_dot(pair->b.axes.y, pair->normal);
    wide height = w3_dot(w3_sub(pair->offset, pair->corner[0]), pair->normal);
    *along = w_clamp(-height * w_sign(rise) / w_max(w_abs(rise), w_all(1e-12F)), -half, half);
    wide_edges edges = edges_of(pair);
    axis_gap gap = from_triangle(pair, &edges, w3_along(pair->offset, pair->b.axes.y, *along));
    for (int i = 0; i < 3; i++) {
        wide3 edge = edges.along[i];
        wide length = w3_length(edge);
        wide3 from_middle = w3_sub(pair->offset, w3_along(pair->corner[i], edge, w_all(0.5F)));
        wide place = nearest_to_segment(pair, from_middle, w3_scale(edge, w_inverse(length)), 0.5F * length);
        axis_gap there = from_triangle(pair, &edges, w3_along(pair->offset, pair->b.axes.y, place));
        wmask nearer = there.distance < gap.distance;
        *along = w_select(nearer, place, *along);
        gap = (axis_gap){w_select(nearer, there.distance, gap.distance),
                         w3_select(nearer, there.axis, gap.axis)};
    }
    wmask pierces = gap.distance <= 1e-5F * (half + w3_length(w3_sub(pair->offset, pair->corner[0])));
    if (!w_any(pierces)) return gap;
    axis_gap deep = triangle_shadow(pair, pair->normal);
    for (int i = 0; i < 3; i++)
        try_edges(pair, triangle_shadow, triangle_edge(pair, i), pair->b.axes.y, &deep);
    return (axis_gap){w_select(pierces, deep.distance, gap.distance),
                      w3_select(pierces, deep.axis, gap.axis)};
}

// B is a box

// A face of B must be better than A's best by this much, so that two resting faces do not take turns.
static const float face_preference = 0.0005F;

W_INLINE axis_gap preferred_face(axis_gap of_a, axis_gap of_b) {
    wmask b = of_b.distance > of_a.distance + face_preference;
    return (axis_gap){w_select(b, of_b.distance, of_a.distance), w3_select(b, of_b.axis, of_a.axis)};
}

// The 15 axes, in A's frame, where A's own axes are trivial and each edge axis has a zero in it.
static axis_gap between_boxes(const wide_pair *pair, axis_gap *face) {
    const wide_axes *frame = &pair->a.axes;
    wide3 offset = w_into_frame(frame, pair->offset), ha = pair->a.half;
    wide3 b[3] = {w_into_frame(frame, pair->b.axes.x), w_into_frame(frame, pair->b.axes.y),
                  w_into_frame(frame, pair->b.axes.z)};
    wide3 size[3] = {w3_abs(b[0]), w3_abs(b[1]), w3_abs(b[2])};
    wide hb[3] = {pair->b.half.x, pair->b.half.y, pair->b.half.z}, zero = w_all(0);

    wide3 apart = w3_sub(w3_sub(w3_abs(offset), ha),
                         w3_along(w3_along(w3_scale(size[0], hb[0]), size[1], hb[1]), size[2], hb[2]));
    axis_gap of_a = {apart.y, w3_all(0, 1, 0)}, of_b = {w_all(-FLT_MAX), b[0]};
    keep_wider(&of_a, every_lane(), apart.x, w3_all(1, 0, 0));
    keep_wider(&of_a, every_lane(), apart.z, w3_all(0, 0, 1));
    W_UNROLL for (int j = 0; j < 3; j++)
        keep_wider(&of_b, every_lane(), w_abs(w3_dot(offset, b[j])) - hb[j] - w3_dot(size[j], ha), b[j]);
    *face = preferred_face(of_a, of_b);

    axis_gap best = of_a;
    keep_wider(&best, every_lane(), of_b.distance, of_b.axis);
    W_UNROLL for (int j = 0; j < 3; j++) {
        int k = (j + 1) % 3, l = (j + 2) % 3;
        wide3 e = b[j], s = size[j], moment = w3_abs(w3_cross(e, offset)), square = w3_mul(e, e);
        wide3 reach_b = w3_along(w3_scale(size[l], hb[k]), size[k], hb[l]);
        wide3 across[3] = {{zero, -e.z, e.y}, {e.z, zero, -e.x}, {-e.y, e.x, zero}};
        wide squares[3] = {square.y + square.z, square.z + square.x, square.x + square.y};
        wide gaps[3] = {moment.x - (ha.y * s.z + ha.z * s.y) - reach_b.x,
                        moment.y - (ha.z * s.x + ha.x * s.z) - reach_b.y,
                        moment.z - (ha.x * s.y + ha.y * s.x) - reach_b.z};
        W_UNROLL for (int i = 0; i < 3; i++) {
            wide scale = 1.0F / w_sqrt(w_max(squares[i], w_all(parallel)));
            keep_wider(&best, squares[i] > parallel, gaps[i] * scale, w3_scale(across[i], scale));
        }
    }
    face->axis = w_out_of_frame(frame, w3_scale(face->axis, w_sign(w3_dot(face->axis, offset))));
    best.axis = w_out_of_frame(frame, w3_scale(best.axis, w_sign(w3_dot(best.axis, offset))));
    return best;
}

// The 13 axes.
static axis_gap triangle_to_box(const wide_pair *pair, axis_gap *face) {
    const wide3 axes[3] = {pair->b.axes.x, pair->b.axes.y, pair->b.axes.z};
    axis_gap best = triangle_shadow(pair, pair->normal), of_b = {w_all(-FLT_MAX), axes[0]};
    for (int j = 0; j < 3; j++) try_axis(pair, triangle_shadow, axes[j], &of_b);
    *face = preferred_face(best, of_b);
    keep_wider(&best, every_lane(), of_b.distance, of_b.axis);
    for (int i = 0; i < 3; i++) {
        wide3 edge = triangle_edge(pair, i);
        W_UNROLL for (int j = 0; j < 3; j++) try_edges(pair, triangle_shadow, edge, axes[j], &best);
    }
    return best;
}

void ORR_KERNEL(orr_measure)(const wide_pair *pair, wide_gap *gap) {
    axis_gap core, face = {0};
    wide along = w_all(0);
    switch (pair->kind) {
    case ORR_SPHERE_SPHERE: core = gap_along(pair->offset, w3_all(0, 1, 0)); break;
    case ORR_CAPSULE_SPHERE: core = from_segment(pair, pair->offset); break;
    case ORR_CAPSULE_CAPSULE: core = between_segments(pair, &along); break;
    case ORR_BOX_SPHERE: core = from_box(pair, pair->offset); break;
    case ORR_BOX_CAPSULE: core = box_to_segment(pair, &along); break;
    case ORR_BOX_BOX: core = between_boxes(pair, &face); break;
    case ORR_TRIANGLE_SPHERE: core = triangle_to_point(pair); break;
    case ORR_TRIANGLE_CAPSULE: core = triangle_to_segment(pair, &along); break;
    case ORR_TRIANGLE_BOX: core = triangle_to_box(pair, &face); break;
    case ORR_PLANE_SPHERE: core = (axis_gap){w3_dot(pair->offset, pair->normal), pair->normal}; break;
    default:
        core = face =
            (axis_gap){w3_dot(pair->offset, pair->normal) - w_reach(&pair->b, pair->normal), pair->normal};
    }
    *gap = (wide_gap){core.distance - (pair->a.radius + pair->b.radius), core.axis, face.distance, face.axis,
                      along};
}
