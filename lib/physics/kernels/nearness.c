// Measuring a list of pairs for a query.
#include "physics/kernels/pair.h"
#include "physics/query.h"

void ORR_KERNEL(orr_measure_pairs)(const orr_physics *physics, orr_pair_kind kind, const orr_solid *probe,
                                   float range, orr_surroundings *found) {
    const orr_pairs *list = &found->pairs[kind];
    for (uint32_t at = 0; at < list->count; at += ORR_LANES) {
        const orr_pair *pairs[ORR_LANES];
        ORR_EACH_LANE(lane) pairs[lane] = &list->items[ORR_MIN(at + lane, list->count - 1)];
        wide_pair pair;
        wide_gap gap;
        pair.kind = kind;
        ORR_KERNEL(orr_load_pairs)(physics, pairs, probe, &pair);
        ORR_KERNEL(orr_measure)(&pair, &gap);
        ORR_EACH_BIT(lane, w_batch_bits(at, list->count) & w_bits(gap.distance < range)) {
            vec3s away = {{w_lane(gap.axis.x, lane), w_lane(gap.axis.y, lane), w_lane(gap.axis.z, lane)}};
            *ORR_APPEND(&found->near) =
                (orr_nearness){.pair = *pairs[lane], .gap = w_lane(gap.distance, lane), .away = away};
        }
    }
}
