// Separation, alignment and cohesion, after Craig Reynolds, over each agent's nearest neighbours.
#include "ai/kernels/neighbours.h"

enum { SEPARATE, ALIGN, COHERE, URGES };

static void read_ranges(const orr_ai *ai, const neighbours *found, wide ranges[URGES]) {
    float lanes[URGES][ORR_LANES] = {0};
    ORR_EACH_BIT(lane, found->own_lanes) {
        uint32_t count;
        const orr_goal *goals = orr_goals_of(ai, orr_agent_in_crowd(ai, found->own[lane]), &count);
        for (const orr_goal *goal = goals; count--; goal++) {
            if (!(ORR_BIT(goal->type) & ORR_FLOCKING)) continue;
            float *range = &lanes[goal->type - ORR_SEPARATE][lane];
            *range = ORR_MAX(*range, orr_flock_range(goal));
        }
    }
    for (int urge = 0; urge < URGES; urge++) ranges[urge] = w_load(lanes[urge]);
}

static void survey(orr_ai *ai, const neighbours *found, uint32_t worker) {
    (void)worker;
    const orr_member *members = ai->crowd.members.items;
    wide ranges[URGES], seen = w_all(0);
    wide3 sums[URGES] = {w3_zero(), w3_zero(), w3_zero()};
    read_ranges(ai, found, ranges);
    for (int nth = 0; nth < ORR_NEIGHBOURS; nth++) {
        uint32_t others[ORR_LANES];
        wmask there = has_nth_neighbour(found, nth);
        if (!w_any(there)) break;
        find_nth_neighbour(found, nth, others);
        wide3 offset = w3_sub(W_GATHER(members, position, others).v, found->place.v);
        wide distance = w3_length(offset);
        // Two on one spot part along X, each its own way.
        wide side = w_select(w_load_whole(others) > w_load_whole(found->own), w_all(1), w_all(-1));
        wide3 towards = w3_unit_or(offset, distance, (wide3){side, w_all(0), w_all(0)});
        wide crowding =
            w_keep(there & (distance < ranges[SEPARATE]), 1.0F - distance * w_inverse(ranges[SEPARATE]));
        sums[SEPARATE] = w3_along(sums[SEPARATE], towards, -crowding);
        wide3 velocity = W_GATHER(members, velocity, others).v;
        sums[ALIGN] = w3_add(sums[ALIGN], w3_keep(there & (distance < ranges[ALIGN]), velocity));
        wmask draws = there & (distance < ranges[COHERE]);
        sums[COHERE] = w3_add(sums[COHERE], w3_keep(draws, offset));
        seen += w_keep(draws, w_all(1));
    }
    wide3 urges[URGES] = {w3_limit(sums[SEPARATE], w_all(1)), w3_unit(sums[ALIGN]),
                          w3_scale(sums[COHERE], w_inverse(seen * ranges[COHERE]))};
    for (int urge = 0; urge < URGES; urge++) {
        orr_row rows[ORR_LANES];
        w_to_rows((wide4){urges[urge], w_all(0)}, rows);
        ORR_EACH_BIT(lane, found->own_lanes) {
            orr_flock *flock = &ai->flocks.items[orr_agent_in_crowd(ai, found->own[lane])];
            *(orr_loose_row *)&flock->urges[urge] = rows[lane];
        }
    }
}

void ORR_KERNEL(orr_flocking_kernel)(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    for (uint32_t strip = begin; strip < end; strip++) visit_strip(context, strip, worker, survey);
}
