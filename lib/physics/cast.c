// One pair at a time: the kernels' geometry, for code that cannot batch.
#include "physics/cast.h"

#include "physics/kernels/pair.h"
#include "physics/shapes.h"

static const float tolerance = 2e-5F;

static wide3 widen(vec3s v, float sign) {
    return (wide3){v.x * sign, v.y * sign, v.z * sign};
}

static vec3s narrow(wide3 v, float sign) {
    return (vec3s){{v.x * sign, v.y * sign, v.z * sign}};
}

// The middle of the deepest points, from B's centre.
static wide3 meeting_point(const wide_pair *pair, const wide_gap *gap) {
    wide_points points;
    orr_find_points_scalar(pair, gap, gap->distance + 0.001F, true, &points);
    wide3 sum = points.at[0];
    for (int i = 1; i < (int)points.count; i++) sum = w3_add(sum, points.at[i]);
    return w3_scale(sum, 1 / w_max(points.count, 1));
}

orr_meeting orr_cast_one(const orr_physics *physics, const orr_cast *cast) {
    orr_shape_type still = physics->shapes.tag[cast->shape].type;
    orr_shape_type moving = cast->moving ? physics->shapes.tag[cast->moving].type : cast->loose->type;
    bool swapped = moving > still;
    float sign = swapped ? -1 : 1;
    orr_pair shapes = {{swapped ? cast->moving : cast->shape, swapped ? cast->shape : cast->moving},
                       cast->feature};
    wide_pair pair;
    pair.kind = orr_pair_kind_of(ORR_MAX(still, moving), ORR_MIN(still, moving));
    orr_load_pairs_scalar(physics, &(const orr_pair *){&shapes}, cast->moving ? NULL : &cast->loose->solid,
                          &pair);
    pair.offset = w3_add(pair.offset, widen(cast->head_start, sign));
    wide_approach approach = {.travel = widen(cast->travel, sign), .tolerance = tolerance};
    orr_approach_scalar(&pair, &approach);

    orr_meeting meeting = {
        approach.hit, approach.when, approach.gap.distance, narrow(approach.gap.axis, sign), {{0}}};
    if (!meeting.hit) return meeting;
    // The approach stops just short. One more step lands on a flat face exactly.
    if (meeting.distance > 0) meeting.when = w_min(meeting.when + meeting.distance / approach.closing, 1);
    // A ray is a sphere with no radius, so at a triangle's rim its axis may point anywhere.
    if (pair.kind == ORR_TRIANGLE_SPHERE && pair.b.radius == 0)
        meeting.normal = narrow(pair.normal, -w_sign(w3_dot(pair.normal, approach.travel)));
    if (!cast->wants_point) return meeting;
    wide3 point = meeting_point(&pair, &approach.gap);
    meeting.point = narrow(swapped ? w3_add(point, pair.offset) : point, 1);
    return meeting;
}

typedef struct triangle_visit {
    void (*visit)(void *context, uint32_t shape, uint32_t feature);
    void *context;
    uint32_t shape;
} triangle_visit;

static void visit_triangle(void *context, uint32_t item) {
    const triangle_visit *outer = context;
    outer->visit(outer->context, outer->shape, item - 1);
}

void orr_each_feature(const orr_physics *physics, uint32_t shape, const orr_search *search,
                      void (*visit)(void *context, uint32_t shape, uint32_t feature)) {
    if (physics->shapes.tag[shape].type != ORR_MESH) {
        visit(search->context, shape, 0);
        return;
    }
    orr_search inner = *search;
    inner.visit = visit_triangle;
    inner.context = &(triangle_visit){visit, search->context, shape};
    orr_search_mesh(physics, shape, &inner);
}

vec3s orr_solid_half(const orr_solid *solid) {
    return glms_vec3_adds(orr_turned_half(solid->rotation, solid->half), solid->radius);
}
