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

static bool get_ready(orr_world *world, const orr_probe *probes, size_t count, orr_error *error) {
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
} sieve;

static bool passes(const void *user, uint32_t shape) {
    const orr_world *world = ((const sieve *)user)->world;
    const orr_filter *filter = ((const sieve *)user)->filter;
    const orr_shape_tag *tag = &world->physics.shapes.tag[shape];
    if (!(tag->layer & ~filter->skip_layers) || orr_id_in_order(tag->order) == filter->ignore) return false;
    if (tag->flags & ORR_SHAPE_TRIGGER && !filter->triggers) return false;
    if (!filter->kind) return true;
    const char *kind = orr_text(world, world->bodies.labels[tag->body].kind);
    return kind && strcmp(kind, filter->kind) == 0;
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
} casts;

static void cast_range(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    (void)worker;
    const casts *batch = context;
    for (uint32_t i = begin; i < end; i++) {
        sieve user = {batch->world, &batch->probes[i].filter};
        orr_query query = query_of(&batch->probes[i], &user);
        orr_first_hit first = orr_cast_first(&batch->world->physics, &query);
        orr_hit *hit = &batch->hits[i];
        *hit = (orr_hit){.body = orr_id_of_shape(batch->world, first.shape),
                         .part = orr_part_name(batch->world, first.shape),
                         .fraction = first.shape ? first.when : 1};
        orr_put_point(hit->point, first.point);
        orr_put_vec3(hit->normal, first.normal);
    }
}

bool orr_world_cast(orr_world *world, const orr_probe *probes, size_t count, orr_hit *hits,
                    orr_error *error) {
    ORR_EXACT_FLOATS;
    if (!get_ready(world, probes, count, error)) return false;
    orr_run(&world->host, cast_range, &(casts){world, probes, hits}, (uint32_t)count, CAST_GRAIN);
    return true;
}

bool orr_world_overlap(orr_world *world, const orr_probe *probes, size_t count, const orr_overlap **found,
                       size_t *found_count, orr_error *error) {
    ORR_EXACT_FLOATS;
    if (!get_ready(world, probes, count, error)) return false;
    world->overlaps.count = 0;
    for (uint32_t probe = 0; probe < count; probe++) {
        sieve user = {world, &probes[probe].filter};
        orr_query query = query_of(&probes[probe], &user);
        orr_look_around(&world->physics, &query, 0, &world->surroundings);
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
