// The public queries: checking probes, filtering, and putting ids and names to what the physics finds.
#include "base/error.h"
#include "match/world.h"

enum { CAST_GRAIN = 32 };

static bool are_within(const float *numbers, size_t count, double least, double most) {
    for (size_t i = 0; i < count; i++)
        if (!(numbers[i] >= (float)least && numbers[i] <= most)) return false;
    return true;
}

// The field that is wrong, or NULL.
static const char *fault_in(const orr_probe *probe) {
    const double far = ORR_MAX_DISTANCE;
    if ((unsigned)probe->type > ORR_PROBE_BOX) return "type";
    if (probe->type == ORR_PROBE_SPHERE && !are_within(&probe->radius, 1, 0, far)) return "radius";
    if (probe->type == ORR_PROBE_BOX && !are_within(probe->half_extents, 3, ORR_MIN_SIZE, far))
        return "half_extents";
    if (probe->type == ORR_PROBE_BOX && !are_within(probe->rotation, 4, -far, far)) return "rotation";
    for (int axis = 0; axis < 3; axis++)
        if (!(__builtin_fabs(probe->origin[axis]) <= far)) return "origin";
    return are_within(probe->travel, 3, -2 * far, 2 * far) ? NULL : "travel";
}

static bool get_ready(orr_world *world, double tick, const orr_probe *probes, size_t count,
                      orr_error *error) {
    if (__builtin_isnan(tick)) return orr_fail(error, ORR_INVALID, "the tick is not a number");
    if (count > UINT32_MAX / 2)
        return orr_fail(error, ORR_LIMIT, "too many probes; expected at most %u", UINT32_MAX / 2);
    for (size_t i = 0; i < count; i++)
        if (fault_in(&probes[i]))
            return orr_fail(error, ORR_INVALID, "probe %zu has a `%s` that is out of range or not finite", i,
                            fault_in(&probes[i]));
    orr_refresh_trees(&world->physics);
    return true;
}

typedef struct sieve {
    const orr_world *world;
    const orr_filter *filter;
    const orr_history *past; // NULL for the present
} sieve;

static bool is_wanted(const sieve *self, uint32_t shape) {
    const orr_world *world = self->world;
    const orr_filter *filter = self->filter;
    const orr_shape_tag *tag = &world->physics.shapes.tag[shape];
    if (!(tag->layer & ~filter->skip_layers) || orr_id_in_order(tag->order) == filter->ignore) return false;
    if (tag->flags & ORR_SHAPE_TRIGGER && !filter->triggers) return false;
    if (self->past && orr_id_in_order(tag->order) >= self->past->next_id) return false;
    if (filter->seen_by && !orr_is_shown(world, tag->body, filter->seen_by)) return false;
    if (!filter->kind) return true;
    const char *kind = orr_group_of(world, tag->body, ORR_BY_KIND);
    return kind && strcmp(kind, filter->kind) == 0;
}

// The trees answer for the shapes that are where they were.
static bool passes(const void *user, uint32_t shape) {
    const sieve *self = user;
    return !(self->past && orr_is_rewound(self->past, shape)) && is_wanted(self, shape);
}

// The others are tried one by one.
static orr_meeting meet_rewound(const orr_query *query, vec3s travel, const orr_rewound *rewound) {
    const sieve *user = query->user;
    const orr_physics *physics = &user->world->physics;
    const orr_solid *probe = &query->probe.solid;
    vec3s start = orr_between(&rewound->placement.centre, &probe->centre);
    float sizes = physics->shapes.tag[rewound->shape].size + glms_vec3_norm(probe->half) + probe->radius;
    float rounding = 1e-3F + 1e-5F * glms_vec3_norm(start);
    if (orr_nearest_approach(start, travel) > sizes + rounding || !is_wanted(user, rewound->shape))
        return (orr_meeting){0};
    return orr_cast_elsewhere(physics, rewound->shape, &rewound->placement, &query->probe, travel);
}

static void cast_at_rewound(const orr_query *query, orr_first_hit *first) {
    const sieve *user = query->user;
    const orr_shape_tag *tags = user->world->physics.shapes.tag;
    for (uint32_t i = 0; i < user->past->rewound.count; i++) {
        uint32_t shape = user->past->rewound.items[i].shape;
        orr_meeting meeting = meet_rewound(query, query->travel, &user->past->rewound.items[i]);
        bool sooner = !first->shape || meeting.when < first->when ||
                      (meeting.when == first->when && tags[shape].order < tags[first->shape].order);
        if (!meeting.hit || !sooner) continue;
        vec3s offset = orr_along(meeting.point, query->travel, meeting.when);
        *first = (orr_first_hit){shape, meeting.when, orr_shifted(&query->probe.solid.centre, offset),
                                 meeting.normal};
    }
}

static int compare_nearness(const void *left, const void *right) {
    return ORR_COMPARE(((const orr_nearness *)left)->order[0], ((const orr_nearness *)right)->order[0]);
}

static void look_at_rewound(const orr_query *query, orr_surroundings *found) {
    const sieve *user = query->user;
    for (uint32_t i = 0; i < user->past->rewound.count; i++) {
        uint32_t shape = user->past->rewound.items[i].shape;
        if (meet_rewound(query, (vec3s){0}, &user->past->rewound.items[i]).distance < 0)
            *ORR_APPEND(&found->near) =
                (orr_nearness){{user->world->physics.shapes.tag[shape].order}, {{shape}}};
    }
    ORR_SORT(&found->near, compare_nearness);
}

static orr_query query_of(const orr_probe *probe, const sieve *user) {
    orr_loose_solid loose = {ORR_SPHERE, {.centre = orr_point_at(probe->origin), .rotation = {{0, 0, 0, 1}}}};
    const float *q = probe->rotation;
    if (probe->type == ORR_PROBE_SPHERE) loose.solid.radius = probe->radius;
    if (probe->type == ORR_PROBE_BOX) {
        loose.type = ORR_BOX;
        loose.solid.half = orr_vec3(probe->half_extents);
        if (q[0] != 0 || q[1] != 0 || q[2] != 0 || q[3] != 0) loose.solid.rotation = orr_unit_rotation(q);
    }
    return (orr_query){loose, orr_vec3(probe->travel), passes, user};
}

typedef struct casts {
    const orr_world *world;
    const orr_probe *probes;
    orr_hit *hits;
    const orr_history *past;
} casts;

static void cast_range(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    (void)worker;
    const casts *batch = context;
    for (uint32_t i = begin; i < end; i++) {
        sieve user = {batch->world, &batch->probes[i].filter, batch->past};
        orr_query query = query_of(&batch->probes[i], &user);
        orr_first_hit first = orr_cast_first(&batch->world->physics, &query);
        if (batch->past) cast_at_rewound(&query, &first);
        orr_hit *hit = &batch->hits[i];
        *hit = (orr_hit){.body = orr_id_of_shape(batch->world, first.shape),
                         .part = orr_part_name(batch->world, first.shape),
                         .fraction = first.shape ? first.when : 1};
        orr_put_point(hit->point, first.point);
        orr_put_vec3(hit->normal, first.normal);
    }
}

bool orr_world_cast_at(orr_world *world, double tick, const orr_probe *probes, size_t count, orr_hit *hits,
                       orr_error *error) {
    ORR_EXACT_FLOATS;
    if (!get_ready(world, tick, probes, count, error)) return false;
    const orr_history *past = orr_rewind(world, tick) ? &world->history : NULL;
    orr_run(&world->host, cast_range, &(casts){world, probes, hits, past}, (uint32_t)count, CAST_GRAIN);
    return true;
}

bool orr_world_cast(orr_world *world, const orr_probe *probes, size_t count, orr_hit *hits,
                    orr_error *error) {
    return orr_world_cast_at(world, (double)world->now.tick, probes, count, hits, error);
}

bool orr_world_overlap_at(orr_world *world, double tick, const orr_probe *probes, size_t count,
                          const orr_overlap **found, size_t *found_count, orr_error *error) {
    ORR_EXACT_FLOATS;
    if (!get_ready(world, tick, probes, count, error)) return false;
    const orr_history *past = orr_rewind(world, tick) ? &world->history : NULL;
    world->overlaps.count = 0;
    for (uint32_t probe = 0; probe < count; probe++) {
        sieve user = {world, &probes[probe].filter, past};
        orr_query query = query_of(&probes[probe], &user);
        orr_look_around(&world->physics, &query, 0, &world->surroundings);
        if (past) look_at_rewound(&query, &world->surroundings);
        for (uint32_t i = 0, last = 0; i < world->surroundings.near.count; i++) {
            uint32_t shape = world->surroundings.near.items[i].pair.shape[0];
            if (shape != last)
                *ORR_APPEND(&world->overlaps) =
                    (orr_overlap){probe, orr_id_of_shape(world, shape), orr_part_name(world, shape)};
            last = shape;
        }
    }
    *found = world->overlaps.items;
    *found_count = world->overlaps.count;
    return true;
}

bool orr_world_overlap(orr_world *world, const orr_probe *probes, size_t count, const orr_overlap **found,
                       size_t *found_count, orr_error *error) {
    return orr_world_overlap_at(world, (double)world->now.tick, probes, count, found, found_count, error);
}

const orr_penetration *orr_world_penetrations(orr_world *world, size_t *count) {
    ORR_EXACT_FLOATS;
    orr_refresh_trees(&world->physics);
    orr_find_overlaps(&world->physics, &world->surroundings);
    world->penetrations.count = 0;
    for (uint32_t i = 0; i < world->surroundings.near.count; i++) {
        const orr_nearness *near = &world->surroundings.near.items[i];
        uint32_t a = near->pair.shape[0], b = near->pair.shape[1];
        *ORR_APPEND(&world->penetrations) = (orr_penetration){orr_id_of_shape(world, a),
                                                              orr_id_of_shape(world, b),
                                                              orr_part_name(world, a),
                                                              orr_part_name(world, b),
                                                              -near->gap,
                                                              {near->away.x, near->away.y, near->away.z}};
    }
    *count = world->penetrations.count;
    return world->penetrations.items;
}
