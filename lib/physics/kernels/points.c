// Contact points: one for a sphere, up to two for a capsule, and up to four for a box.
#include "physics/kernels/pair.h"

// A capsule lies flat on what it touches when the normals agree this well (the cosine of about 5 degrees).
static const float flat_cosine = 0.996F;

static void sphere_point(const wide_pair *pair, const wide_gap *gap, wide margin, wide_points *points) {
    points->normal = gap->axis;
    points->count = w_keep(gap->distance < margin, w_all(1));
    points->at[0] = w3_scale(gap->axis, -pair->b.radius);
    points->separation[0] = gap->distance;
}

// B is a capsule

// The flat part of A that the capsule is over, and the stretch of the capsule's segment that is over it.
typedef struct bed {
    wide3 normal;
    wide height; // of B's centre above it
    wide enter, leave;
} bed;

// Keeps the stretch where dot(point, outwards) <= limit, for points from A's centre.
W_INLINE void bound_bed(const wide_pair *pair, bed *under, wide3 outwards, wide limit) {
    wide rate = w3_dot(pair->b.axes.y, outwards), room = limit - w3_dot(pair->offset, outwards);
    wide border = room / w_select(w_abs(rate) < 1e-12F, w_all(1e-12F), rate);
    wmask backwards = rate <= -1e-12F;
    under->enter = w_select(backwards, w_max(under->enter, border), under->enter);
    under->leave = w_select(backwards, under->leave, w_min(under->leave, border));
}

W_INLINE void bound_bed_both_ways(const wide_pair *pair, bed *under, wide3 axis, wide half) {
    bound_bed(pair, under, axis, half);
    bound_bed(pair, under, w3_negate(axis), half);
}

static bed find_bed(const wide_pair *pair, wide3 axis) {
    bed under = {axis, w3_dot(pair->offset, axis), -pair->b.half.y, pair->b.half.y};
    if (pair->kind == ORR_CAPSULE_CAPSULE) {
        // Only a capsule that lies alongside offers a line to rest on.
        wide3 along = pair->a.axes.y;
        wide3 side = w3_unit(w3_along(axis, along, -w3_dot(axis, along)));
        under.normal = w3_keep(w_abs(w3_dot(along, pair->b.axes.y)) > flat_cosine, side);
        under.height = w3_dot(pair->offset, under.normal) - pair->a.radius;
        bound_bed_both_ways(pair, &under, along, pair->a.half.y);
    } else if (pair->kind == ORR_BOX_CAPSULE) {
        wide_box_face face = w_box_face(&pair->a, axis);
        under.normal = face.normal;
        under.height = w3_dot(pair->offset, face.normal) - face.height;
        bound_bed_both_ways(pair, &under, face.u, face.half_u);
        bound_bed_both_ways(pair, &under, face.v, face.half_v);
    } else if (pair->kind == ORR_TRIANGLE_CAPSULE) {
        under.normal = w3_scale(pair->normal, w_sign(w3_dot(pair->normal, axis)));
        under.height = w3_dot(w3_sub(pair->offset, pair->corner[0]), under.normal);
        for (int i = 0; i < 3; i++) {
            wide3 outwards =
                w3_unit(w3_cross(w3_sub(pair->corner[(i + 1) % 3], pair->corner[i]), pair->normal));
            bound_bed(pair, &under, outwards, w3_dot(pair->corner[i], outwards));
        }
    }
    return under;
}

static void capsule_points(const wide_pair *pair, const wide_gap *gap, wide margin, wide_points *points) {
    bed under = find_bed(pair, gap->axis);
    wide rise = w3_dot(pair->b.axes.y, under.normal), one = w_all(1);
    wide low = w_select(rise < 0.0F, under.leave, under.enter),
         high = w_select(rise < 0.0F, under.enter, under.leave);
    wmask flat = (w3_dot(under.normal, gap->axis) > flat_cosine) & (under.enter <= under.leave);
    low = w_keep(flat, low), high = w_keep(flat, high);
    wide lowest = under.height + rise * low - pair->b.radius;
    flat &= lowest < gap->distance + 0.01F * pair->b.radius;
    // One that is sunk in at a slant is deepest at its end, wherever it crosses the surface.
    wide tilt = w3_dot(gap->axis, pair->b.axes.y);
    low = w_select(flat, low, w_select(w_abs(tilt) > 0.1F, -w_sign(tilt) * pair->b.half.y, gap->along));

    points->normal = w3_select(flat, under.normal, gap->axis);
    wide3 skin = w3_scale(points->normal, -pair->b.radius);
    points->at[0] = w3_along(skin, pair->b.axes.y, low);
    points->at[1] = w3_along(skin, pair->b.axes.y, high);
    points->separation[0] = w_select(flat, lowest, gap->distance);
    points->separation[1] = under.height + rise * high - pair->b.radius;
    wmask second = flat & (w_abs(high - low) > 0.02F * pair->b.radius) & (points->separation[1] < margin);
    points->count = w_keep(gap->distance < margin, one + w_keep(second, one));
}

// B is a box

static wide_face face_of_a(const wide_pair *pair, wide3 normal) {
    wide_face face = {.normal = pair->normal, .endless = pair->kind == ORR_PLANE_BOX};
    if (pair->kind == ORR_BOX_BOX) {
        wide_box_face own = w_box_face(&pair->a, normal);
        wide3 middle = w3_sub(w3_scale(own.normal, own.height), pair->offset);
        wide3 u = w3_scale(own.u, own.half_u), v = w3_scale(own.v, own.half_v), ahead = w3_add(middle, u),
              behind = w3_sub(middle, u);
        return (wide_face){{w3_add(ahead, v), w3_add(behind, v), w3_sub(behind, v), w3_sub(ahead, v)},
                           own.normal,
                           own.height - w3_dot(pair->offset, own.normal),
                           false};
    }
    if (!face.endless)
        for (int i = 0; i < 4; i++) face.corner[i] = w3_sub(pair->corner[i % 3], pair->offset);
    face.height = w3_dot(face.endless ? w3_negate(pair->offset) : face.corner[0], face.normal);
    return face;
}

static void box_points(const wide_pair *pair, const wide_gap *gap, wide margin, wmask must_touch,
                       wide_points *points) {
    wmask edges = gap->distance > gap->face_distance + (0.001F + 0.02F * w_abs(gap->distance));
    points->normal = w3_select(edges, gap->axis, gap->face_axis);
    wide_face face = face_of_a(pair, points->normal);
    ORR_KERNEL(orr_clip_faces)(&pair->b, &face, margin, points);

    // Boxes that meet corner to corner have faces that do not overlap. B's leading corner stands in.
    wmask bare = must_touch & (points->count == 0.0F);
    if (!w_any(bare)) return;
    wide3 towards = w3_sign(w_into_frame(&pair->b.axes, w3_negate(points->normal)));
    points->at[0] =
        w3_select(bare, w_out_of_frame(&pair->b.axes, w3_mul(towards, pair->b.half)), points->at[0]);
    points->separation[0] = w_select(bare, gap->distance, points->separation[0]);
    points->count = w_select(bare, w_all(1), points->count);
}

void ORR_KERNEL(orr_find_points)(const wide_pair *pair, const wide_gap *gap, wide margin, wmask must_touch,
                                 wide_points *points) {
    if (orr_has_one_point(pair->kind)) {
        sphere_point(pair, gap, margin, points);
    } else if (pair->kind == ORR_BOX_BOX || pair->kind == ORR_PLANE_BOX || pair->kind == ORR_TRIANGLE_BOX) {
        box_points(pair, gap, margin, must_touch, points);
    } else {
        capsule_points(pair, gap, margin, points);
        for (int i = 2; i < ORR_MAX_POINTS; i++) points->at[i] = w3_zero(), points->separation[i] = w_all(0);
    }
}
