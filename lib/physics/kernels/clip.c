// Clipping one face against another, with no branches, and keeping the best four points.
//
// The corners of the overlap are the ends of A's edges once cut to B's face, and those corners of B's face
// that lie within A's. All twelve candidates are worked out in every lane, and the absent ones masked.
#include "physics/kernels/pair.h"

enum { CANDIDATES = 12 };

// A point on B's face, and how far A is from there along the normal.
typedef struct candidate {
    wide u, v, separation;
} candidate;

typedef struct candidates {
    candidate point[CANDIDATES];
    wmask present[CANDIDATES];
    int count;
    wide margin;
} candidates;

// One that no lane has could never be chosen, so leaving it out changes nothing.
W_INLINE void offer(candidates *all, wmask present, candidate point) {
    present &= point.separation < all->margin;
    all->point[all->count] = point;
    all->present[all->count] = present;
    all->count += w_any(present);
}

W_INLINE candidate part_way(candidate from, candidate step, wide fraction) {
    return (candidate){from.u + step.u * fraction, from.v + step.v * fraction,
                       from.separation + step.separation * fraction};
}

// Narrows [enter, leave] to where from + t * step is within `half` of zero.
W_INLINE void cut(wide from, wide step, wide half, wide *enter, wide *leave) {
    wide slowness = 1.0F / w_select(w_abs(step) < 1e-20F, w_all(1e-20F), step);
    wide first = (-half - from) * slowness, second = (half - from) * slowness;
    *enter = w_max(*enter, w_min(first, second));
    *leave = w_min(*leave, w_max(first, second));
}

static void offer_edges(candidates *all, const candidate corners[4], const wide_box_face *own) {
    // Slightly wider, so that an edge which runs exactly along the border is inside.
    wide half_u = own->half_u * 1.0001F, half_v = own->half_v * 1.0001F;
    W_UNROLL for (int i = 0; i < 4; i++) {
        candidate from = corners[i], to = corners[(i + 1) % 4];
        candidate step = {to.u - from.u, to.v - from.v, to.separation - from.separation};
        wide enter = w_all(0), leave = w_all(1);
        cut(from.u, step.u, half_u, &enter, &leave);
        cut(from.v, step.v, half_v, &enter, &leave);
        wmask crosses = enter <= leave;
        offer(all, crosses, part_way(from, step, w_keep(crosses, enter)));
        offer(all, crosses & (leave < 1.0F), part_way(from, step, w_keep(crosses, leave)));
    }
}

// Twice the signed area of the triangle.
W_INLINE wide area(candidate a, candidate b, candidate c) {
    return (b.u - a.u) * (c.v - a.v) - (b.v - a.v) * (c.u - a.u);
}

W_INLINE wmask is_within(const candidate corners[4], candidate point) {
    wide least = w_all(FLT_MAX), most = w_all(-FLT_MAX);
    W_UNROLL for (int i = 0; i < 4; i++) {
        wide side = area(corners[i], corners[(i + 1) % 4], point);
        least = w_min(least, side);
        most = w_max(most, side);
    }
    return (least >= 0.0F) | (most <= 0.0F);
}

static void offer_corners(candidates *all, const candidate *corners, const wide_box_face *own,
                          const wide_face *face, wide3 normal) {
    // A triangle seen edge-on has no inside; its edges have given all that there is.
    wide facing = w3_dot(face->normal, normal);
    wmask has_inside = w_abs(facing) > 0.01F;
    wide slope = 1.0F / w_select(has_inside, facing, w_all(1));
    wide middle = (w3_dot(own->normal, face->normal) * own->height - face->height) * slope;
    wide per_u = w3_dot(own->u, face->normal) * slope, per_v = w3_dot(own->v, face->normal) * slope;
    W_UNROLL for (int i = 0; i < 4; i++) {
        candidate point = {i & 1 ? own->half_u : -own->half_u, i & 2 ? own->half_v : -own->half_v, middle};
        point.separation = middle + (point.u * per_u + point.v * per_v);
        offer(all, face->endless ? has_inside : has_inside & is_within(corners, point), point);
    }
}

typedef struct choice {
    candidate point;
    wide score;
} choice;

W_INLINE void consider(choice *best, const candidates *all, int i, wide score) {
    wmask better = all->present[i] & (score > best->score);
    candidate point = all->point[i], old = best->point;
    *best = (choice){{w_select(better, point.u, old.u), w_select(better, point.v, old.v),
                      w_select(better, point.separation, old.separation)},
                     w_select(better, score, best->score)};
}

// The deepest point, the one farthest from it, and the two that then add most area. Gives how many.
static wide choose(const candidates *all, wide size, candidate chosen[ORR_MAX_POINTS]) {
    wide zero = w_all(0), one = w_all(1), least = 1e-4F * size * size;
    choice first = {{zero, zero, zero}, w_all(-FLT_MAX)}, second = {first.point, least}, third = second,
           fourth = second;
    // A slight tilt breaks ties, so that a resting face keeps the same points from tick to tick.
    for (int i = 0; i < all->count; i++)
        consider(&first, all, i,
                 (0.002F * all->point[i].u + 0.0013F * all->point[i].v) - all->point[i].separation);
    for (int i = 0; i < all->count; i++) {
        wide u = all->point[i].u - first.point.u, v = all->point[i].v - first.point.v;
        consider(&second, all, i, u * u + v * v);
    }
    for (int i = 0; i < all->count; i++)
        consider(&third, all, i, w_abs(area(first.point, second.point, all->point[i])));
    wide outwards = -w_sign(area(first.point, second.point, third.point));
    for (int i = 0; i < all->count; i++) {
        candidate point = all->point[i];
        wide added = w_max(outwards * area(second.point, third.point, point),
                           outwards * area(third.point, first.point, point));
        consider(&fourth, all, i, w_max(added, outwards * area(first.point, second.point, point)));
    }
    chosen[0] = first.point, chosen[1] = second.point, chosen[2] = third.point, chosen[3] = fourth.point;
    wide count = w_keep(third.score > least, one + w_keep(fourth.score > least, one));
    return w_keep(first.score > -FLT_MAX, one + w_keep(second.score > least, one + count));
}

void ORR_KERNEL(orr_clip_faces)(const wide_solid *b, const wide_face *face, wide margin,
                                wide_points *points) {
    wide3 normal = points->normal;
    wide_box_face own = w_box_face(b, w3_negate(normal));
    candidates all;
    all.count = 0;
    all.margin = margin;
    candidate corners[4] = {0}, chosen[ORR_MAX_POINTS];
    if (!face->endless) {
        // Slide each corner along the normal onto B's face. How far it goes is its separation.
        wide slope = 1.0F / w3_dot(own.normal, normal), drift_u = w3_dot(own.u, normal),
             drift_v = w3_dot(own.v, normal);
        for (int i = 0; i < 4; i++) {
            wide slide = (own.height - w3_dot(face->corner[i], own.normal)) * slope;
            corners[i] = (candidate){w3_dot(face->corner[i], own.u) + slide * drift_u,
                                     w3_dot(face->corner[i], own.v) + slide * drift_v, slide};
        }
        offer_edges(&all, corners, &own);
    }
    offer_corners(&all, corners, &own, face, normal);
    points->count = choose(&all, w_min(own.half_u, own.half_v), chosen);
    for (int i = 0; i < ORR_MAX_POINTS; i++) {
        points->at[i] =
            w3_along(w3_along(w3_scale(own.normal, own.height), own.u, chosen[i].u), own.v, chosen[i].v);
        points->separation[i] = chosen[i].separation;
    }
}
