// Steering a batch of agents. The nth goals of all of them become velocities together, and are blended.
#include "ai/aims.h"

static const float longest_chase_lead = 3, longest_evade_lead = 1; // seconds
static const float still_distance = 1e-5F;

typedef struct wide_aims {
    wide4 offset; // and the stand-off
    wide4 motion; // and the weight
    wide4 push;   // and the speed
    wmask stops, leads, retreats, keeps_up;
} wide_aims;

typedef struct batch {
    uint32_t agents[ORR_LANES], count;
    const orr_goal *next[ORR_LANES], *end[ORR_LANES];
    wide max_speed, max_accel;
    wmask by_priority;
} batch;

// Takes each lane's next goal. False once no lane has one.
static bool take_aims(orr_ai *ai, batch *lanes, orr_surroundings *around, wide_aims *out) {
    uint32_t busy = 0, order[ORR_LANES];
    for (uint32_t lane = 0; lane < lanes->count; lane++) {
        while (lanes->next[lane] != lanes->end[lane] && lanes->next[lane]->type == ORR_AVOID)
            lanes->next[lane]++;
        busy |= (uint32_t)(lanes->next[lane] != lanes->end[lane]) << lane;
    }
    if (!busy) return false;
    orr_aim aims[ORR_LANES];
    ORR_EACH_LANE(lane) aims[order[lane] = lane] = (orr_aim){0};
    ORR_EACH_BIT(lane, busy) orr_take_aim(ai, lanes->agents[lane], lanes->next[lane]++, around, &aims[lane]);
    wide4 flags = W_GATHER(aims, stops, order);
    *out = (wide_aims){W_GATHER(aims, offset, order),
                       W_GATHER(aims, motion, order),
                       W_GATHER(aims, push, order),
                       flags.v.x > 0.0F,
                       flags.v.y > 0.0F,
                       flags.v.z > 0.0F,
                       flags.w > 0.0F};
    return true;
}

// Where the point will be. A chaser takes the time of the meeting, were both to keep their velocities. An
// evader takes the soonest that they could meet, so that the point never passes through it.
static wide3 look_ahead(const wide_aims *aims) {
    wide3 offset = aims->offset.v, motion = aims->motion.v;
    wide distance = w3_length(offset), speed = aims->push.w, square = w3_dot(motion, motion);
    wide receding = w3_dot(motion, offset) * w_inverse(distance);
    wide closing = w_sqrt(w_positive(speed * speed - (square - receding * receding))) - receding;
    wide chase = w_min(distance / w_max(closing, w_all(1e-6F)), w_all(longest_chase_lead));
    wide evade = w_min(distance * w_inverse(speed + w_sqrt(square)), w_all(longest_evade_lead));
    return w3_select(aims->leads, w3_along(offset, motion, w_select(aims->retreats, evade, chase)), offset);
}

// The velocity, and the distance to the point if it is going to one.
static wide4 velocity_for(const wide_aims *aims, wide max_accel, float dt) {
    wide3 offset = w_any(aims->leads) ? look_ahead(aims) : aims->offset.v;
    wide distance = w3_length(offset), top_speed = aims->push.w;
    wide3 towards = w3_unit_or(offset, distance, w3_keep(aims->retreats, w3_all(-1, 0, 0)));
    // No behaviour steps past its target, and the last step goes straight onto it.
    wide left = distance - aims->offset.w;
    left = w_keep(left > still_distance, left);
    wide speed = w_min(top_speed, left * (1 / dt));
    wmask bends = (speed == top_speed) & (w3_dot(aims->push.v, aims->push.v) > 0.0F);
    if (w_any(bends)) towards = w3_select(bends, w3_unit(w3_add(towards, aims->push.v)), towards);
    speed = w_select(aims->stops, w_min(speed, w_stopping_speed(left, max_accel, dt)), speed);
    wide3 velocity = w3_scale(towards, w_select(aims->retreats, -top_speed, speed));
    velocity = w3_select(aims->keeps_up, w3_limit(w3_add(velocity, aims->motion.v), top_speed), velocity);
    wmask open_ended = aims->retreats | (aims->keeps_up & (w3_dot(aims->motion.v, aims->motion.v) > 0.0F));
    return (wide4){velocity, w_select(open_ended, w_all(ORR_FAR), distance)};
}

// By priority, each behaviour gets only the speed that those before it have left. The reach is that of the
// behaviour that asks for most.
static wide4 blend(orr_ai *ai, batch *lanes, orr_surroundings *around) {
    wide4 sum = {w3_zero(), w_all(0)};
    wide spare = lanes->max_speed, most = w_all(0);
    for (wide_aims aims; take_aims(ai, lanes, around, &aims);) {
        wide4 wanted = velocity_for(&aims, lanes->max_accel, ai->physics->settings.dt);
        wide3 share = w3_scale(wanted.v, aims.motion.w);
        share = w3_select(lanes->by_priority, w3_limit(share, spare), share);
        wide size = w3_length(share);
        sum = (wide4){w3_add(sum.v, share), w_select(size > most, wanted.w, sum.w)};
        most = w_max(most, size);
        spare = w_positive(spare - size);
    }
    return (wide4){w3_limit(sum.v, lanes->max_speed), sum.w};
}

void ORR_KERNEL(orr_steering_kernel)(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    orr_ai *ai = context;
    for (uint32_t at = begin; at < end; at += ORR_LANES) {
        batch lanes;
        float blends[ORR_LANES];
        lanes.count = ORR_MIN(end - at, (uint32_t)ORR_LANES);
        if (ai->census.goals[ORR_AVOID])
            w_next_batch(ai->steerers.items, at, end, lanes.agents);
        else
            w_next_batch(NULL, at + 1, end + 1, lanes.agents);
        ORR_EACH_LANE(lane) {
            uint32_t agent = lanes.agents[lane], count;
            lanes.next[lane] = orr_goals_of(ai, agent, &count);
            lanes.end[lane] = count ? lanes.next[lane] + count : NULL;
            blends[lane] = ai->agents.info[agent].blend;
            ai->wishes.items[agent] = (orr_wish){0};
        }
        uint32_t limit_rows[ORR_LANES];
        w_limits_of(ai, lanes.agents, limit_rows);
        wide4 limits = W_GATHER(ai->limits.rows, max_speed, limit_rows);
        lanes.max_speed = limits.v.x;
        lanes.max_accel = limits.v.y;
        lanes.by_priority = w_load(blends) == (float)ORR_BY_PRIORITY;
        orr_row rows[ORR_LANES];
        w_to_rows(blend(ai, &lanes, &ai->surroundings.items[worker]), rows);
        ORR_EACH_BIT(lane, w_batch_bits(at, end))
            *(orr_loose_row *)&ai->wishes.items[lanes.agents[lane]] = rows[lane];
    }
}
