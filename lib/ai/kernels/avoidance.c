// Avoidance: bending a batch of agents' wishes round their neighbours and the barriers near them.
//
// Each neighbour allows a half-space of velocities. The wish is pushed into one after another, a few times
// over, which is quicker than the exact linear program and gives way more gracefully in a jam. An agent that
// is held up grows impatient and veers to its right, which is what breaks symmetric deadlocks.
#include "ai/kernels/neighbours.h"

#include "ai/clearance.h"

enum { SWEEPS = 2 };
// An agent is in a throng if it has so many neighbours within so many radii, and no obstacle near.
enum { THRONG = 4, THRONG_RADII = 5 };

// Rates are in 1/s. These trade the time that a crowd takes to cross against how much it jitters.
static const float parting_rate = 10,
                   parting_rate_in_a_throng = 1.4F; // at which two that are too close move apart
static const float easing_rate = 3.6F;              // at which an agent in company takes up its wish
static const float homing_rate = 1.15F;             // at which it then closes on its goal
static const float fretting_rate = 1.7F, calming_rate = 0.28F;
// In a throng it makes this share of the change that is asked of it. All change at once, and would overshoot.
static const float compliance_in_a_throng = 0.63F;
static const float veering_impatience = 0.005F, shouldering_impatience = 0.7F;
static const float veer_for_impatience = 3.3F, sharpest_veer = 1; // tangents of its angle
// Nearer its goal than so many radii, it veers less. Other agents make way in time, and a barrier does not.
static const float radii_to_veer_in = 280, radii_to_veer_in_by_a_barrier = 11;

typedef struct wide_agents {
    wide4 wish;     // and the impatience
    wide4 velocity; // and the priority
    wide4 identity; // these two are the rows of its identity, in a mixed crowd
    wide4 errand;
    wide rate; // 1 / its horizon
    wmask in_throng;
    wide seconds, ease, holding, most_change; // see orr_glancer
} wide_agents;

W_INLINE wide3 keep_within(wide3 velocity, wide4 limit) {
    return w3_along(velocity, limit.v, w_positive(limit.w - w3_dot(velocity, limit.v)));
}

// In which lanes the other member is in the way. Only a flier can get out of it by going up or down.
W_INLINE wmask sift(const orr_crowd *crowd, const wide_agents *own, const uint32_t *others,
                    wide_encounter *meeting) {
    wide4 other = W_GATHER(crowd->identities.items, half_height, others);
    wide lift = own->errand.v.x;
    wmask level = (w_abs(meeting->offset.y) < own->identity.v.x + other.v.x) | (lift > 0.0F);
    wmask solid = ((w_as_bits(own->identity.v.z) & w_as_bits(other.w)) != 0) &
                  ((w_as_bits(own->identity.w) & w_as_bits(other.v.z)) != 0);
    meeting->offset.y *= lift;
    meeting->velocity.y *= lift;
    return level & solid & (w_as_bits(other.v.y) != w_as_bits(own->errand.v.y));
}

// The half-space that a neighbour allows. In a lane with none it is all zero, and allows anything.
W_INLINE wide4 limit_from(const orr_crowd *crowd, const neighbours *found, const wide_agents *own,
                          const uint32_t *others, wmask there) {
    wide4 place = W_GATHER(crowd->members.items, position, others),
          velocity = W_GATHER(crowd->members.items, velocity, others);
    wide_encounter meeting = {
        .offset = w3_sub(place.v, found->place.v),
        .velocity = w3_sub(own->velocity.v, velocity.v),
        .radius = (found->place.w + place.w) * (1 + ORR_PERSONAL_SPACE),
        .rate = own->rate,
        .parting_rate = w_select(own->in_throng, w_all(parting_rate_in_a_throng), w_all(parting_rate)),
        .side = w_select(w_load_whole(others) > w_load_whole(found->own), w_all(1), w_all(-1))};
    if (crowd->mixed)
        there &= sift(crowd, own, others, &meeting);
    else
        meeting.offset.y = w_all(0);
    // One that stands in the way and will not move is, in the end, shouldered aside.
    wmask idle = (velocity.w == 0.0F) & (w3_dot(velocity.v, velocity.v) < 0.01F);
    there &= w_not(idle & (own->wish.w > shouldering_impatience));
    wide4 out = w_way_out(&meeting);
    wide least = w3_dot(own->velocity.v, out.v) + w_share(own->velocity.w, velocity.w) * out.w;
    return (wide4){w3_keep(there, out.v), w_keep(there, least)};
}

// Gives how many of the limits any lane uses, and a bit for each lane that may be near something.
static int read_barriers(const orr_ai *ai, const neighbours *found, uint32_t worker,
                         wide4 limits[ORR_BARRIERS], uint32_t *near_lanes) {
    orr_row rows[ORR_BARRIERS][ORR_LANES] = {0};
    uint32_t most = 0;
    ORR_EACH_BIT(lane, found->own_lanes) {
        orr_barrier barriers[ORR_BARRIERS];
        bool near = false;
        uint32_t count =
            orr_find_barriers(ai, found->own[lane], &ai->surroundings.items[worker], barriers, &near);
        *near_lanes |= (uint32_t)near << lane;
        for (uint32_t i = 0; i < count; i++) memcpy(&rows[i][lane], &barriers[i], sizeof *barriers);
        most = ORR_MAX(most, count);
    }
    for (uint32_t i = 0; i < most; i++) limits[i] = w_from_rows(rows[i]);
    return (int)most;
}

W_INLINE wide3 veered_wish(const neighbours *found, const wide_agents *own, wmask by_barrier) {
    wide3 wish = own->wish.v, right = {-wish.z, w_all(0), wish.x};
    wide radii = w_select(by_barrier, w_all(radii_to_veer_in_by_a_barrier), w_all(radii_to_veer_in));
    wide veer = veer_for_impatience * w_positive(own->wish.w - veering_impatience) *
                w_min(found->outlook.w * w_inverse(radii * found->place.w), w_all(1));
    veer = w_min(veer, w_all(sharpest_veer));
    return w3_scale(w3_along(wish, right, veer), 1.0F / w_sqrt(1.0F + veer * veer));
}

// The velocity that is this share of the way from the agent's own to another.
W_INLINE wide3 part_way(const wide_agents *own, wide3 velocity, wide share) {
    return w3_along(own->velocity.v, w3_sub(velocity, own->velocity.v), share);
}

// Where the search starts in company, so as not to jitter.
W_INLINE wide3 eased_wish(const neighbours *found, const wide_agents *own) {
    wide cut = w_min(w_all(1), found->outlook.w * homing_rate * w_inverse(w3_length(own->wish.v)));
    return part_way(own, w3_scale(own->wish.v, cut), w_min(own->seconds * easing_rate, w_all(1)));
}

// Impatience follows the share of headway that is lost along the veered wish. Were the veering itself counted
// as a loss, an agent could circle for ever.
W_INLINE wide next_impatience(const wide_agents *own, wide3 velocity) {
    wide square = w3_dot(own->wish.v, own->wish.v);
    wide lost = w_clamp((square - w3_dot(velocity, own->wish.v)) * w_inverse(square), w_all(0), w_all(1));
    wide rate = w_select(lost > own->wish.w, w_all(fretting_rate), w_all(calming_rate));
    wide next = own->wish.w + (lost - own->wish.w) * w_min(own->seconds * rate, w_all(1));
    return w_keep(next > 1e-4F, next);
}

W_INLINE wide finding_of(const wide_agents *own, wide3 velocity, wmask in_company, wmask wary) {
    // One that holds the velocity that it has must get the new one in this tick.
    wide3 change = w3_sub(velocity, own->velocity.v);
    wary |= (own->holding == (float)ORR_WARY) |
            (in_company & (w3_dot(change, change) > own->most_change * own->most_change));
    return w_select(wary, w_all(ORR_WARY), w_select(in_company, own->holding, w_all(ORR_ALONE)));
}

W_INLINE void answer(const orr_ai *ai, const neighbours *found, wide3 velocity, wide4 glance) {
    orr_row wishes[ORR_LANES], glances[ORR_LANES];
    w_to_rows((wide4){velocity, found->outlook.w}, wishes);
    w_to_rows(glance, glances);
    ORR_EACH_BIT(lane, found->own_lanes) {
        uint32_t agent = orr_agent_in_crowd(ai, found->own[lane]);
        *(orr_loose_row *)&ai->wishes.items[agent] = wishes[lane];
        *(orr_loose_row *)&ai->agents.glance[agent] = glances[lane];
    }
}

// Zero in a lane that does not glance. It also asks for the memory that the answers will go to.
W_INLINE wide4 read_glancers(const orr_ai *ai, const neighbours *found) {
    orr_row rows[ORR_LANES] = {0};
    ORR_EACH_BIT(lane, found->own_lanes) {
        uint32_t agent = orr_agent_in_crowd(ai, found->own[lane]);
        rows[lane] = *(const orr_loose_row *)&ai->crowd.glancers.items[found->own[lane]];
        __builtin_prefetch(&ai->wishes.items[agent], 1);
        __builtin_prefetch(&ai->agents.glance[agent], 1);
    }
    return w_from_rows(rows);
}

static void avoid(orr_ai *ai, const neighbours *found, uint32_t worker) {
    const orr_crowd *crowd = &ai->crowd;
    wide4 glancer = read_glancers(ai, found);
    wide_agents own = {W_GATHER(crowd->members.items, wish, found->own),
                       W_GATHER(crowd->members.items, velocity, found->own),
                       .rate = w_inverse(found->outlook.v.y),
                       .seconds = glancer.v.x,
                       .ease = glancer.v.y,
                       .holding = glancer.v.z,
                       .most_change = glancer.w};
    if (crowd->mixed) {
        own.identity = W_GATHER(crowd->identities.items, half_height, found->own);
        own.errand = W_GATHER(crowd->identities.items, lift, found->own);
    }
    wide4 limits[ORR_NEIGHBOURS], barriers[ORR_BARRIERS];
    wmask in_company = w_all(0) > 0.0F, by_barrier = in_company;
    uint32_t near_lanes = 0;
    int count = 0,
        barrier_count = crowd->has_obstacles ? read_barriers(ai, found, worker, barriers, &near_lanes) : 0;
    wide close = (float)THRONG_RADII * found->place.w;
    own.in_throng = (found->keys[THRONG - 1] < close * close) & w_not(w_lanes_in(near_lanes));
    if (barrier_count) by_barrier = w3_dot(barriers[0].v, barriers[0].v) > 0.0F;
    for (int nth = 0; nth < ORR_NEIGHBOURS; nth++) count += w_any(has_nth_neighbour(found, nth));
    // Apart, so that each gather finds its indices long since stored.
    uint32_t others[ORR_NEIGHBOURS][ORR_LANES];
    for (int nth = 0; nth < count; nth++) find_nth_neighbour(found, nth, others[nth]);
    for (int nth = 0; nth < count; nth++) {
        limits[nth] = limit_from(crowd, found, &own, others[nth], has_nth_neighbour(found, nth));
        in_company |= w3_dot(limits[nth].v, limits[nth].v) > 0.0F;
    }
    // The nearest neighbours come later and so count for more, and barriers have the last word.
    own.wish.v = veered_wish(found, &own, by_barrier);
    wide3 velocity = w3_select(in_company, eased_wish(found, &own), own.wish.v);
    for (int sweep = 0; sweep < SWEEPS; sweep++) {
        for (int nth = count; nth--;) velocity = keep_within(velocity, limits[nth]);
        velocity = w3_limit(velocity, found->outlook.v.z);
        if (sweep == SWEEPS - 1)
            velocity = w3_select(in_company & own.in_throng,
                                 part_way(&own, velocity, w_all(compliance_in_a_throng)), velocity);
        for (int i = 0; i < 2 * barrier_count; i++)
            velocity = keep_within(velocity, barriers[i % barrier_count]);
    }
    // Adding zero makes a negative zero plain, as a limit that was skipped for a whole batch would have.
    velocity = w3_add(w3_limit(velocity, found->outlook.v.z), w3_zero());
    wide impatience = next_impatience(&own, velocity);
    wmask wary = w_lanes_in(near_lanes) | (w_not(in_company) & (impatience > veering_impatience));
    answer(ai, found, velocity,
           (wide4){{impatience, own.ease, w_all(0)}, finding_of(&own, velocity, in_company, wary)});
}

void ORR_KERNEL(orr_avoidance_kernel)(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    for (uint32_t strip = begin; strip < end; strip++) visit_strip(context, strip, worker, avoid);
}
