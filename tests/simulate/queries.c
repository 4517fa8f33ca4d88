// Random casts and overlaps, now and in the past. Each answer must be finite and pass its own filter.
#include "audit.h"

#include "base/hash.h"

#include <inttypes.h>

enum { PROBES = 40 }; // more than one worker takes

static orr_probe random_probe(dice *rng, v3 middle, double reach) {
    static const orr_audience audience = {"ann", "blues"};
    double scale = roll(rng, 10) ? 1 : roll(rng, 2) ? 0.001 : 1000;
    orr_shape shape = random_shape(rng, 0.2 * scale, 2 * scale);
    orr_probe probe = {.type = roll(rng, 3), .radius = shape.radius};
    PUT(probe.half_extents, V3(shape.half_extents));
    random_rotation(rng, probe.rotation);
    PUT(probe.origin, v3_add(middle, random_v3(rng, reach), 1));
    if (roll(rng, 10)) PUT(probe.travel, random_v3(rng, 2 * reach * scale));
    probe.filter.skip_layers = roll(rng, 4) ? 0 : 1;
    probe.filter.ignore = roll(rng, 4);
    probe.filter.kind = roll(rng, 4) ? NULL : "red";
    probe.filter.triggers = roll(rng, 2);
    probe.filter.seen_by = roll(rng, 3) ? NULL : &audience;
    return probe;
}

static uint64_t fold_body(const orr_world *world, const orr_filter *filter, orr_id id, const char *part,
                          uint64_t hash) {
    orr_body_state body;
    insist(orr_world_body(world, id, &body) && id != filter->ignore &&
               orr_world_shows(world, id, filter->seen_by) &&
               (!filter->kind || (body.kind && strcmp(body.kind, filter->kind) == 0)),
           world, "a query met body %" PRIu64 ", which is gone or filtered out", id);
    return orr_hash_bytes(part, part ? strlen(part) : 0, hash + id);
}

static uint64_t fold_casts(orr_world *world, const orr_probe *probes, double ticks_ago, census *seen) {
    orr_hit hits[PROBES];
    orr_error error;
    double tick = (double)orr_world_tick(world) - ticks_ago;
    insist(ticks_ago ? orr_world_cast_at(world, tick, probes, PROBES, hits, &error)
                     : orr_world_cast(world, probes, PROBES, hits, &error),
           world, "%s", error.message);
    uint64_t hash = 0;
    for (const orr_hit *hit = hits; hit < hits + PROBES; hit++) {
        if (!hit->body) continue;
        struct {
            v3 point, normal;
            double fraction;
        } place = {V3(hit->point), V3(hit->normal), hit->fraction};
        insist(hit->fraction >= 0 && hit->fraction <= 1 && isfinite(v3_length(place.point)) &&
                   fabs(v3_length(place.normal) - 1) < 0.01,
               world, "a cast met body %" PRIu64 " at %g, with a normal of length %g", hit->body,
               hit->fraction, v3_length(place.normal));
        hash = fold_body(world, &probes[hit - hits].filter, hit->body, hit->part, hash);
        hash = orr_hash_bytes(&place, sizeof place, hash);
        seen->features[ticks_ago && orr_world_settings(world).history ? SAW_HITS_IN_THE_PAST
                                                                      : SAW_CAST_HITS]++;
    }
    return hash;
}

static uint64_t fold_overlaps(orr_world *world, const orr_probe *probes, double ticks_ago, census *seen) {
    const orr_overlap *found;
    size_t count;
    orr_error error;
    double tick = (double)orr_world_tick(world) - ticks_ago;
    insist(ticks_ago ? orr_world_overlap_at(world, tick, probes, PROBES, &found, &count, &error)
                     : orr_world_overlap(world, probes, PROBES, &found, &count, &error),
           world, "%s", error.message);
    uint64_t hash = 0;
    for (size_t i = 0; i < count; i++)
        hash = fold_body(world, &probes[found[i].probe].filter, found[i].body, found[i].part,
                         hash + found[i].probe);
    seen->features[SAW_OVERLAPS] += count;
    return hash;
}

static uint64_t fold_penetrations(orr_world *world, census *seen) {
    size_t count;
    uint64_t hash = 0;
    const orr_penetration *pair = orr_world_penetrations(world, &count);
    seen->features[SAW_PENETRATIONS] += count;
    for (; count--; pair++) {
        insist(pair->a < pair->b && isfinite(pair->depth + v3_length(V3(pair->normal))), world,
               "bodies %" PRIu64 " and %" PRIu64 " overlap by %g", pair->a, pair->b, pair->depth);
        hash = orr_hash_bytes(&pair->depth, sizeof pair->depth, orr_mix(hash + pair->a) + pair->b);
    }
    return hash;
}

uint64_t audit_queries(orr_world *world, dice rng, v3 middle, double reach, census *seen) {
    orr_probe probes[PROBES];
    for (int i = 0; i < PROBES; i++) probes[i] = random_probe(&rng, middle, reach);
    double ticks_ago = roll(&rng, 2) ? 0 : uniform(&rng, -1, 8);
    uint64_t hash = fold_casts(world, probes, ticks_ago, seen);
    hash = hash * 31 + fold_overlaps(world, probes, ticks_ago, seen);
    return roll(&rng, 4) ? hash : hash * 31 + fold_penetrations(world, seen);
}
