// Loading a batch of pairs, and sweeping it to its time of impact.
#include "physics/kernels/pair.h"
#include "physics/shapes.h"

enum { MOST_STEPS = 24 };

W_INLINE void load_solids(const orr_solid *const *solids, bool turns, wide_solid *out) {
    orr_row rows[ORR_LANES];
    ORR_EACH_LANE(lane) rows[lane] = *(const orr_loose_row *)&solids[lane]->half;
    wide4 size = w_from_rows(rows);
    out->half = size.v;
    out->radius = size.w;
    if (!turns) return;
    ORR_EACH_LANE(lane) rows[lane] = *(const orr_loose_row *)&solids[lane]->rotation;
    out->axes = w_axes_of(w_from_rows(rows));
}

// The plane's centre is the point on it that is nearest to B.
static void load_planes(const orr_solid *const *planes, const orr_solid *const *others, wide_pair *out) {
    out->normal = w_out_of_frame(&out->a.axes, out->a.half);
    float heights[ORR_LANES];
    for (uint32_t lane = 0; lane < ORR_LANES; lane++) {
        const orr_point *from = &planes[lane]->centre, *to = &others[lane]->centre;
        heights[lane] = (float)((to->x - from->x) * w_lane(out->normal.x, lane) +
                                (to->y - from->y) * w_lane(out->normal.y, lane) +
                                (to->z - from->z) * w_lane(out->normal.z, lane));
    }
    out->offset = w3_scale(out->normal, w_load(heights));
}

static void load_triangles(const orr_physics *physics, const orr_pair *const *pairs,
                           const orr_solid *const *meshes, const orr_solid *const *others, wide_pair *out) {
    orr_row corners[3][ORR_LANES], most[ORR_LANES], rest[ORR_LANES];
    float scales[ORR_LANES], scale = 1;
    const orr_mesh *mesh = orr_mesh_of(physics, pairs[0]->shape[0], &scale);
    ORR_EACH_LANE(lane) {
        if (lane && meshes[lane] != meshes[lane - 1])
            mesh = orr_mesh_of(physics, pairs[lane]->shape[0], &scale);
        scales[lane] = scale;
        W_UNROLL for (int i = 0; i < 3; i++) corners[i][lane] =
            *(const orr_loose_row *)orr_mesh_vertex(mesh, pairs[lane]->feature, i);
        orr_long_vector centre = orr_long_between(&others[lane]->centre, &meshes[lane]->centre);
        most[lane] = centre.most, rest[lane] = centre.rest;
    }
    wide3 centre = w_from_rows(most).v, remainder = w_from_rows(rest).v;
    for (int i = 0; i < 3; i++) {
        wide3 turned = w_out_of_frame(&out->a.axes, w3_scale(w_from_rows(corners[i]).v, w_load(scales)));
        out->corner[i] = w3_add(w3_add(turned, centre), remainder);
    }
    wide3 area = w3_cross(w3_sub(out->corner[1], out->corner[0]), w3_sub(out->corner[2], out->corner[0]));
    out->normal = w3_unit_or(area, w3_length(area), w3_all(0, 1, 0));
    out->offset = w3_zero();
}

void ORR_KERNEL(orr_load_pairs)(const orr_physics *physics, const orr_pair *const pairs[ORR_LANES],
                                const orr_solid *probe, wide_pair *out) {
    const orr_solid *a[ORR_LANES], *b[ORR_LANES];
    ORR_EACH_LANE(lane) {
        a[lane] = &physics->shapes.solid[pairs[lane]->shape[0]];
        b[lane] = &physics->shapes.solid[pairs[lane]->shape[1]];
    }
    for (uint32_t lane = 0; probe && lane < ORR_LANES; lane++) {
        if (!pairs[lane]->shape[0]) a[lane] = probe;
        if (!pairs[lane]->shape[1]) b[lane] = probe;
    }
    load_solids(a, out->kind != ORR_SPHERE_SPHERE, &out->a);
    load_solids(b, !orr_has_one_point(out->kind), &out->b);
    if (out->kind >= ORR_TRIANGLE_SPHERE) {
        load_triangles(physics, pairs, a, b, out);
    } else if (out->kind >= ORR_PLANE_SPHERE) {
        load_planes(a, b, out);
    } else {
        orr_row rows[ORR_LANES];
        ORR_EACH_LANE(lane) rows[lane] = orr_row_between(&a[lane]->centre, &b[lane]->centre);
        out->offset = w_from_rows(rows).v;
    }
}

// Along a straight line the gap is a convex function, so Newton's steps from the near side never pass the
// impact. A lane that has stopped is measured again from the same inputs, which gives it the same bits.
void ORR_KERNEL(orr_approach)(wide_pair *pair, wide_approach *approach) {
    wide3 start = pair->offset;
    wide when = w_all(0), rounding = 4e-7F * w3_length(approach->travel);
    for (int step = 0;; step++) {
        ORR_KERNEL(orr_measure)(pair, &approach->gap);
        wide slack = approach->gap.distance - approach->target,
             tolerance = approach->tolerance + rounding * when;
        wide closing = -w3_dot(approach->travel, approach->gap.axis);
        wmask reaches = closing * (1.0F - when) > slack, moves = reaches & (slack > tolerance);
        if (step == MOST_STEPS || !w_any(moves)) {
            approach->when = when;
            approach->closing = closing;
            approach->hit = reaches | (slack < 0.0F);
            return;
        }
        when = w_select(moves, when + (slack - 0.5F * tolerance) * w_inverse(w_positive(closing)), when);
        pair->offset = w3_select(moves, w3_along(start, approach->travel, when), pair->offset);
    }
}
