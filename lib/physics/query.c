// Casts, overlaps and distances.
#include "physics/query.h"

typedef struct casting {
    const orr_physics *physics;
    const orr_query *query;
    orr_search search;
    float limit;
    orr_cast best;
    float best_when;
} casting;

static bool comes_before(const orr_physics *physics, const orr_cast *a, const orr_cast *b) {
    if (a->shape == b->shape) return a->feature < b->feature;
    return physics->shapes.tag[a->shape].order < physics->shapes.tag[b->shape].order;
}

static void cast_at_feature(void *context, uint32_t shape, uint32_t feature) {
    casting *state = context;
    orr_cast cast = {
        .shape = shape, .feature = feature, .loose = &state->query->probe, .travel = state->query->travel};
    orr_meeting meeting = orr_cast_one(state->physics, &cast);
    if (!meeting.hit || meeting.when > state->best_when) return;
    if (meeting.when == state->best_when && state->best.shape &&
        !comes_before(state->physics, &cast, &state->best))
        return;
    state->best = cast;
    state->best_when = meeting.when;
    // With some slack, so that rounding in the tree never decides between two equal hits.
    state->limit = meeting.when + 1e-4F;
}

static void cast_at_shape(void *context, uint32_t shape) {
    casting *state = context;
    if (state->query->accepts(state->query->user, shape))
        orr_each_feature(state->physics, shape, &state->search, cast_at_feature);
}

orr_first_hit orr_cast_first(const orr_physics *physics, const orr_query *query) {
    const orr_solid *probe = &query->probe.solid;
    casting state = {.physics = physics, .query = query, .limit = 1, .best_when = 1};
    state.search = (orr_search){probe->centre, orr_solid_half(probe), query->travel,
                                &state.limit,  cast_at_shape,         &state};
    orr_search_shapes(physics, &state.search);
    if (!state.best.shape) return (orr_first_hit){0};
    state.best.wants_point = true;
    orr_meeting meeting = orr_cast_one(physics, &state.best);
    orr_point point = orr_shifted(&probe->centre, orr_along(meeting.point, query->travel, meeting.when));
    return (orr_first_hit){state.best.shape, meeting.when, point, meeting.normal};
}

typedef struct gathering {
    const orr_physics *physics;
    const orr_query *query; // or NULL, when gathering for a shape of the world
    uint32_t shape;
    orr_search search;
    orr_surroundings *found;
} gathering;

static void gather_feature(void *context, uint32_t shape, uint32_t feature) {
    const gathering *state = context;
    const orr_shape_tag *tags = state->physics->shapes.tag;
    orr_shape_type theirs = tags[shape].type,
                   own = state->query ? state->query->probe.type : tags[state->shape].type;
    orr_pair pair = own > theirs ? (orr_pair){{state->shape, shape}, feature}
                                 : (orr_pair){{shape, state->shape}, feature};
    *ORR_APPEND(&state->found->pairs[orr_pair_kind_of(ORR_MAX(own, theirs), ORR_MIN(own, theirs))]) = pair;
}

static int compare_nearness(const void *left, const void *right) {
    const orr_nearness *a = left, *b = right;
    return 4 * ORR_COMPARE(a->order[0], b->order[0]) + 2 * ORR_COMPARE(a->order[1], b->order[1]) +
           ORR_COMPARE(a->pair.feature, b->pair.feature);
}

// Measures what was gathered, and puts each pair and then the whole list in order. A probe comes last.
static void measure(const orr_physics *physics, const orr_solid *probe, float range,
                    orr_surroundings *found) {
    found->near.count = 0;
    for (orr_pair_kind kind = 0; kind < ORR_SENSOR_PAIR; kind++) {
        ORR_AT_LEVEL(physics->host->simd, orr_measure_pairs)(physics, kind, probe, range, found);
        found->pairs[kind].count = 0;
    }
    for (uint32_t i = 0; i < found->near.count; i++) {
        orr_nearness *near = &found->near.items[i];
        const uint32_t *shape = near->pair.shape;
        uint64_t order[2];
        for (int side = 0; side < 2; side++)
            order[side] = shape[side] ? physics->shapes.tag[shape[side]].order : UINT64_MAX;
        bool swap = order[1] < order[0];
        *near = (orr_nearness){{order[swap], order[!swap]},
                               {{shape[swap], shape[!swap]}, near->pair.feature},
                               near->gap,
                               orr_along((vec3s){0}, near->away, swap ? -1 : 1)};
    }
    ORR_SORT(&found->near, compare_nearness);
}

static void gather_accepted(void *context, uint32_t shape) {
    const gathering *state = context;
    if (state->query->accepts(state->query->user, shape))
        orr_each_feature(state->physics, shape, &state->search, gather_feature);
}

void orr_look_around(const orr_physics *physics, const orr_query *query, float range,
                     orr_surroundings *found) {
    const orr_solid *probe = &query->probe.solid;
    gathering state = {.physics = physics, .query = query, .found = found};
    state.search = (orr_search){.centre = probe->centre,
                                .half = glms_vec3_adds(orr_solid_half(probe), range),
                                .visit = gather_accepted,
                                .context = &state};
    orr_search_shapes(physics, &state.search);
    measure(physics, probe, range, found);
}

// Only shapes that are not static search, so of two that both do, the later one takes the pair.
static void gather_other(void *context, uint32_t shape) {
    const gathering *state = context;
    const orr_shape_tag *own = &state->physics->shapes.tag[state->shape],
                        *other = &state->physics->shapes.tag[shape];
    if (!orr_shapes_can_meet(own, other) || (!(other->flags & ORR_SHAPE_STATIC) && other->order > own->order))
        return;
    orr_each_feature(state->physics, shape, &state->search, gather_feature);
}

void orr_find_overlaps(const orr_physics *physics, orr_surroundings *found) {
    for (uint32_t body = 1; body < physics->bodies.slots.end; body++) {
        if (physics->bodies.body[body].motion == ORR_STATIC) continue;
        ORR_EACH_SHAPE(shape, physics, body) {
            const orr_solid *solid = &physics->shapes.solid[shape];
            gathering state = {.physics = physics, .shape = shape, .found = found};
            state.search = (orr_search){.centre = solid->centre,
                                        .half = orr_solid_half(solid),
                                        .visit = gather_other,
                                        .context = &state};
            orr_search_shapes(physics, &state.search);
        }
    }
    measure(physics, NULL, 0, found);
    orr_nearness *near = found->near.items;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < found->near.count; i++) {
        bool same = kept && memcmp(near[kept - 1].order, near[i].order, sizeof near->order) == 0;
        kept += !same;
        if (!same || near[i].gap < near[kept - 1].gap) near[kept - 1] = near[i];
    }
    found->near.count = kept;
}

void orr_surroundings_free(orr_surroundings *found) {
    ORR_RELEASE_ARRAY(&found->near);
    for (int kind = 0; kind < ORR_SENSOR_PAIR; kind++) ORR_RELEASE_ARRAY(&found->pairs[kind]);
}
