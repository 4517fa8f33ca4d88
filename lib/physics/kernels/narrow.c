// The narrow phase: turning a batch of pairs into manifolds, in their contacts or in new ones.
//
// A pair is first swept to where it would hit in this tick, and the manifold taken there is traced back to
// the start of the tick. The solver then lets the gap close and no more. So nothing tunnels, however fast,
// and nothing that would have missed is stopped.
#include "physics/contacts.h"
#include "physics/kernels/pair.h"
#include "physics/workspace.h"

enum { CACHED_PAIRS = 8192 };

static const float impact_speed = 2;

typedef struct batch {
    orr_physics *physics;
    bool far_flung; // the world is too large for the cache, so it pays to ask for memory ahead
    const orr_pair *pairs[ORR_LANES];
    uint32_t a[ORR_LANES], b[ORR_LANES];
    orr_manifold *manifolds[ORR_LANES];
    orr_manifold spare; // for lanes with no contact
} batch;

W_INLINE wide4 gather(const batch *lanes, size_t offset) {
    orr_row rows[ORR_LANES];
    ORR_EACH_LANE(lane) rows[lane] = *(const orr_loose_row *)((const char *)lanes->manifolds[lane] + offset);
    return w_from_rows(rows);
}

W_INLINE void scatter(const batch *lanes, size_t offset, wide4 value) {
    orr_row rows[ORR_LANES];
    w_to_rows(value, rows);
    ORR_EACH_LANE(lane) *(orr_loose_row *)((char *)lanes->manifolds[lane] + offset) = rows[lane];
}

// Leaves the row's fourth number as it is.
W_INLINE void scatter_vector(const batch *lanes, size_t offset, wide3 value) {
    orr_row rows[ORR_LANES];
    w_to_rows((wide4){value, value.z}, rows);
    ORR_EACH_LANE(lane) memcpy((char *)lanes->manifolds[lane] + offset, &rows[lane], sizeof(vec3s));
}

W_INLINE size_t point_offset(int point) {
    return offsetof(orr_manifold, point) + (size_t)point * sizeof(orr_row);
}

static void find_homes(batch *lanes, uint32_t touching, uint32_t impacts, const wide_points *points,
                       wide when) {
    orr_physics *physics = lanes->physics;
    ORR_EACH_LANE(lane) lanes->manifolds[lane] = &lanes->spare;
    ORR_EACH_BIT(lane, touching) {
        uint32_t slot = orr_find_contact(physics, lanes->pairs[lane]);
        orr_contact *contact = &physics->contacts.contact[slot];
        lanes->manifolds[lane] = &physics->contacts.manifold[slot];
        if (!slot) {
            orr_new_contact *made =
                &physics->work->new_contacts.items[orr_claim(&physics->work->new_contacts.count, 1)];
            *made = (orr_new_contact){.contact.pair = *lanes->pairs[lane]};
            contact = &made->contact;
            lanes->manifolds[lane] = &made->manifold;
        }
        __builtin_prefetch(lanes->manifolds[lane]->point, 1);
        contact->flags |= (uint8_t)(ORR_CONTACT_SEEN | (impacts >> lane & 1) * ORR_CONTACT_IMPACT);
        contact->points = (uint8_t)w_lane(points->count, lane);
        contact->when = w_lane(when, lane);
    }
}

// Each old point hands its impulse to the nearest new one. The total is kept, and points need no names.
static void carry_impulses(const batch *lanes, const wide_points *points) {
    wide4 old = gather(lanes, offsetof(orr_manifold, normal_impulse));
    wide impulses[ORR_MAX_POINTS] = {old.v.x, old.v.y, old.v.z, old.w}, carried[ORR_MAX_POINTS] = {0};
    for (int from = 0; from < ORR_MAX_POINTS; from++) {
        if (!w_any(impulses[from] > 0.0F)) continue;
        wide3 at = gather(lanes, point_offset(from)).v;
        wide least = w_all(FLT_MAX), nearest = w_all(0);
        W_UNROLL for (int to = 0; to < ORR_MAX_POINTS; to++) {
            wide3 apart = w3_sub(points->at[to], at);
            wmask nearer = (points->count > (float)to) & (w3_dot(apart, apart) < least);
            least = w_select(nearer, w3_dot(apart, apart), least);
            nearest = w_select(nearer, w_all((float)to), nearest);
        }
        W_UNROLL for (int to = 0; to < ORR_MAX_POINTS; to++) carried[to] +=
            w_keep(nearest == (float)to, impulses[from]);
    }
    scatter(lanes, offsetof(orr_manifold, normal_impulse),
            (wide4){{carried[0], carried[1], carried[2]}, carried[3]});
}

// From A's centre to B's at the time of impact. The pair's own offset is no use if A is a plane or triangle.
static wide3 centre_offset(const batch *lanes, const wide_pair *pair, const wide_approach *approach) {
    if (pair->kind < ORR_PLANE_SPHERE) return pair->offset;
    const orr_solid *solids = lanes->physics->shapes.solid;
    orr_row rows[ORR_LANES];
    ORR_EACH_LANE(lane)
        rows[lane] = orr_row_between(&solids[lanes->a[lane]].centre, &solids[lanes->b[lane]].centre);
    return w3_along(w_from_rows(rows).v, approach->travel, approach->when);
}

static void collide(batch *lanes, orr_pair_kind kind, uint32_t own_lanes) {
    const orr_sweep *sweeps = lanes->physics->shapes.sweep;
    wide4 travel_a = W_GATHER(sweeps, travel, lanes->a), travel_b = W_GATHER(sweeps, travel, lanes->b);
    wide4 lever_a = W_GATHER(sweeps, lever, lanes->a), lever_b = W_GATHER(sweeps, lever, lanes->b);
    wide skin = lever_a.w + lever_b.w, swing = travel_a.w + travel_b.w, margin = skin + swing;
    wide_pair pair;
    wide_approach approach;
    pair.kind = kind;
    float horizon = orr_horizon(&lanes->physics->settings);
    approach.travel = w3_scale(w3_sub(travel_b.v, travel_a.v), w_all(horizon));
    approach.target = swing;
    approach.tolerance = 0.25F * skin;
    ORR_KERNEL(orr_load_pairs)(lanes->physics, lanes->pairs, NULL, &pair);
    ORR_KERNEL(orr_approach)(&pair, &approach);
    uint32_t near = own_lanes & w_bits((approach.gap.distance < margin) | approach.hit);
    if (!near) return;
    ORR_EACH_BIT(lane, lanes->far_flung ? near : 0)
        orr_index_prefetch(&lanes->physics->contact_index, orr_hash_pair(lanes->pairs[lane]));

    // Once one corner has hit, the others come on at the same speed, so they are wanted from farther off.
    wide_points points;
    wmask must_touch = approach.gap.distance < w_positive(approach.closing) * (1.0F - approach.when);
    ORR_KERNEL(orr_find_points)
    (&pair, &approach.gap, margin + w_positive(approach.closing), must_touch, &points);
    wmask impact = must_touch & (approach.closing > impact_speed * horizon * lanes->physics->settings.dt);
    find_homes(lanes, near & w_bits(points.count > 0.0F), w_bits(impact), &points, approach.when * horizon);

    int most = 1;
    while (most < ORR_MAX_POINTS && w_any(points.count > (float)most)) most++;
    for (int i = 0; i < most; i++) points.at[i] = w3_add(points.at[i], lever_b.v);
    if (!orr_has_one_point(kind)) carry_impulses(lanes, &points);
    wide closed = w_positive(-w3_dot(approach.travel, points.normal)) * approach.when;
    for (int i = 0; i < most; i++)
        scatter(lanes, point_offset(i), (wide4){points.at[i], points.separation[i] + closed});
    scatter_vector(lanes, offsetof(orr_manifold, normal), points.normal);
    scatter_vector(lanes, offsetof(orr_manifold, offset),
                   w3_add(centre_offset(lanes, &pair, &approach), w3_sub(lever_a.v, lever_b.v)));
}

W_INLINE void prefetch_shapes(const orr_physics *physics, const orr_pair *pair) {
    W_UNROLL for (int side = 0; side < 2; side++) {
        __builtin_prefetch(&physics->shapes.solid[pair->shape[side]]);
        __builtin_prefetch(&physics->shapes.sweep[pair->shape[side]]);
    }
}

static void collide_range(batch *lanes, orr_pair_kind kind, uint32_t begin, uint32_t end) {
    const orr_pair *pairs = lanes->physics->work->pairs[kind].items;
    for (uint32_t at = begin; at < end; at += ORR_LANES) {
        ORR_EACH_LANE(lane) {
            lanes->pairs[lane] = &pairs[ORR_MIN(at + lane, end - 1)];
            lanes->a[lane] = lanes->pairs[lane]->shape[0];
            lanes->b[lane] = lanes->pairs[lane]->shape[1];
        }
        for (uint32_t next = at + ORR_LANES; lanes->far_flung && next < ORR_MIN(at + 2 * ORR_LANES, end);
             next++)
            prefetch_shapes(lanes->physics, &pairs[next]);
        collide(lanes, kind, w_batch_bits(at, end));
    }
}

// Where a slice starts in a list: at a whole batch, or at its end.
static uint32_t slice_start(uint32_t count, uint32_t slice, uint32_t slices) {
    uint64_t batches = (count + ORR_LANES - 1) / ORR_LANES;
    return (uint32_t)ORR_MIN(batches * slice / slices * ORR_LANES, count);
}

void ORR_KERNEL(orr_narrow_kernel)(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    (void)worker;
    const orr_narrow_job *job = context;
    batch lanes = {job->physics, job->pairs + job->physics->shapes.slots.end > CACHED_PAIRS};
    for (orr_pair_kind kind = 0; kind < ORR_SENSOR_PAIR; kind++) {
        uint32_t count = job->physics->work->pairs[kind].count;
        if (count)
            collide_range(&lanes, kind, slice_start(count, begin, job->slices),
                          slice_start(count, end, job->slices));
    }
}
