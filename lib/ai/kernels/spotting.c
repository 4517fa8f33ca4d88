// The two passes over every agent that come before a crowd is sorted. The first notes where each one is and
// whether this is its tick to glance at its neighbours, and the second puts it in a strip and a column.
#include "ai/glances.h"
#include "base/filter.h"

static const float longest_counted = 1000; // so that a run of lengths in millimetres adds up within 32 bits

typedef struct wide_extent {
    wide3 low, high;
    wide lowest_knees, widest, shortest, farthest, aloof;
    wmask radius_sum_mm, outlook_sum_mm, lookers;
} wide_extent;

typedef struct batch {
    uint32_t agents[ORR_LANES], at, own_lanes;
    wide3 position;
    wide4 limits, more_limits; // their first two rows
} batch;

static wide gather_step_heights(const orr_ai *ai, const batch *lanes) {
    float heights[ORR_LANES];
    ORR_EACH_LANE(lane) heights[lane] = orr_step_height(ai, lanes->agents[lane]);
    return w_load(heights);
}

W_INLINE wmask in_millimetres(wmask counts, wide length) {
    return w_truncate(w_keep(counts, 1000.0F * w_min(length, w_all(longest_counted))));
}

// `outlook` is without the other agent's radius.
W_INLINE void measure(const orr_ai *ai, const batch *lanes, wide outlook, wide_extent *all) {
    wmask own = w_lanes_in(lanes->own_lanes), looks = own & (outlook > 0.0F);
    wide radius = lanes->limits.v.z, half_height = lanes->more_limits.v.x;
    all->low = w3_min(all->low, lanes->position);
    all->high = w3_max(all->high, lanes->position);
    all->widest = w_max(all->widest, radius);
    all->shortest = w_min(all->shortest, half_height);
    all->farthest = w_max(all->farthest, outlook);
    all->aloof = w_max(all->aloof, lanes->more_limits.w);
    all->radius_sum_mm += in_millimetres(own, radius + 0.001F);
    all->outlook_sum_mm += in_millimetres(looks, ai->crowd.flocking ? outlook : outlook + radius);
    all->lookers += looks & 1;
    if (!ai->census.static_bodies) return;
    wide knees = lanes->position.y - half_height + gather_step_heights(ai, lanes);
    all->lowest_knees = w_min(all->lowest_knees, knees);
}

static void add_to_extent(const wide_extent *part, orr_crowd_extent *all) {
    ORR_EACH_LANE(lane) {
        orr_crowd_extent one = {
            {{w_lane(part->low.x, lane), w_lane(part->low.y, lane), w_lane(part->low.z, lane)}},
            {{w_lane(part->high.x, lane), w_lane(part->high.y, lane), w_lane(part->high.z, lane)}},
            .lowest_knees = w_lane(part->lowest_knees, lane),
            .widest = w_lane(part->widest, lane),
            .shortest = w_lane(part->shortest, lane),
            .farthest = w_lane(part->farthest, lane),
            .aloof = w_lane(part->aloof, lane) > 0,
            .radius_sum_mm = w_whole_lane(part->radius_sum_mm, lane),
            .outlook_sum_mm = w_whole_lane(part->outlook_sum_mm, lane),
            .lookers = w_whole_lane(part->lookers, lane)};
        orr_join_extents(all, &one);
    }
}

// Neighbours glance in the same tick, so that their search is shared: the bands of the world take turns. The
// age catches an agent that keeps crossing from one band to another. Gives what each agent goes by.
W_INLINE wide take_turns(orr_ai *ai, const batch *lanes, wmask avoids) {
    float period = (float)ai->crowd.period;
    wide turn = w_round(lanes->position.z * (1 / ORR_GLANCING_BAND)) + (float)ai->crowd.turn;
    wide4 glance = W_GATHER(ai->agents.glance, impatience, lanes->agents);
    glance.v.z = w_keep(avoids, glance.v.z + 1.0F);
    glance.w = w_keep((turn != period * w_round(turn * (1 / period))) & (glance.v.z <= period), glance.w);
    W_SCATTER(ai->agents.glance, impatience, lanes->agents, glance);
    return glance.w;
}

// Gives a bit for each lane whose agent must steer in this tick.
W_INLINE uint32_t spot(orr_ai *ai, batch *lanes, wide_extent *all) {
    const orr_crowd *crowd = &ai->crowd;
    orr_row rows[ORR_LANES];
    ORR_EACH_LANE(lane)
        rows[lane] = orr_row_between(&(orr_point){0}, orr_position_of(ai, lanes->agents[lane]));
    lanes->position = w_from_rows(rows).v;
    uint32_t limits[ORR_LANES];
    w_limits_of(ai, lanes->agents, limits);
    lanes->limits = W_GATHER(ai->limits.rows, max_speed, limits);
    lanes->more_limits = W_GATHER(ai->limits.rows, half_height, limits);
    wide horizon = lanes->more_limits.v.y, outlook, finding = w_all(ORR_WARY);
    if (crowd->flocking) {
        float ranges[ORR_LANES];
        ORR_EACH_LANE(lane) ranges[lane] = orr_limits_of(ai, lanes->agents[lane])->flock_range;
        outlook = w_load(ranges);
    } else {
        outlook = w_keep(horizon > 0.0F, w_outlook(lanes->limits.v.z, lanes->limits.v.x, horizon));
        finding = take_turns(ai, lanes, horizon > 0.0F);
    }
    measure(ai, lanes, outlook, all);
    w_store(&crowd->xs.items[lanes->at], lanes->position.x);
    w_store(&crowd->zs.items[lanes->at], lanes->position.z);
    w_store(&crowd->outlooks.items[lanes->at], w_keep(finding == (float)ORR_WARY, outlook));
    return lanes->own_lanes & w_bits(finding != (float)ORR_COASTING);
}

static void spot_run(orr_ai *ai, uint32_t begin, uint32_t end, uint32_t worker) {
    wide far = w_all(ORR_FAR);
    wide_extent all = {{far, far, far}, {-far, -far, -far}, .lowest_knees = far, .shortest = far};
    uint32_t steerers[ORR_FILTER_RUN], count = 0;
    for (uint32_t at = begin; at < end; at += ORR_LANES) {
        batch lanes;
        lanes.at = at;
        lanes.own_lanes = w_batch_bits(at, end);
        w_next_batch(NULL, at, end, lanes.agents);
        uint32_t steers = spot(ai, &lanes, &all);
        ORR_EACH_LANE(lane) {
            steerers[count] = lanes.agents[lane];
            count += steers >> lane & 1;
        }
    }
    add_to_extent(&all, &ai->crowd.extents.items[worker]);
    memcpy(&ai->steerers.items[begin - 1], steerers, count * sizeof *steerers);
    orr_picked(&ai->steerers, begin - 1, count);
}

void ORR_KERNEL(orr_spotting_kernel)(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    for (uint32_t at = begin; at < end; at += ORR_FILTER_RUN)
        spot_run(context, at + 1, ORR_MIN(at + ORR_FILTER_RUN, end) + 1, worker);
}

static void count_share(const orr_ai *ai, uint32_t share) {
    const orr_crowd *crowd = &ai->crowd;
    uint32_t *tallies = &crowd->tallies.items[(size_t)share * orr_strip_count(crowd)];
    uint32_t end = orr_share_start(crowd->shares, share + 1) + 1;
    for (uint32_t at = orr_share_start(crowd->shares, share) + 1; at < end; at += ORR_LANES) {
        wmask columns = w_column_at(crowd, w_load(&crowd->xs.items[at]) - (float)crowd->corner.x);
        wmask strips = w_strip_at(crowd, w_load(&crowd->zs.items[at]) - (float)crowd->corner.z);
        uint32_t *cells = &crowd->cells.items[at];
        w_store((float *)cells, w_from_bits(columns | strips << ORR_COLUMN_BITS));
        for (uint32_t lane = 0; lane < ORR_MIN(end - at, (uint32_t)ORR_LANES); lane++)
            tallies[cells[lane] >> ORR_COLUMN_BITS]++;
        ORR_EACH_BIT(lane, w_bits(w_load(&crowd->outlooks.items[at]) > 0.0F) & w_batch_bits(at, end)) {
            uint32_t *wanted = &crowd->wanted.items[cells[lane] >> ORR_COLUMN_BITS];
            if (!__atomic_load_n(wanted, __ATOMIC_RELAXED))
                __atomic_store_n(wanted, ORR_STRIP_LOOKS, __ATOMIC_RELAXED);
        }
    }
}

void ORR_KERNEL(orr_entries_kernel)(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    (void)worker;
    for (uint32_t share = begin; share < end; share++) count_share(context, share);
}
