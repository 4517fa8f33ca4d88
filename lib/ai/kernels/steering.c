// Steering a batch of agents. The nth goals of all of them are worked out together, then added by weight.
#include "ai/layers.h"

typedef struct wide_goals {
    wide3 offset; // to the target
    wide stand_off;
    wide3 push;  // of the potential function; zero for other behaviours
    wide weight; // zero in a lane with no goal, or whose target is gone
    wmask slows; // it means to stop at the target
} wide_goals;

// False once no lane has an nth goal.
static bool load_goals(const orr_ai *ai, const uint32_t *agents, uint32_t nth, orr_surroundings *around,
                       wide_goals *out) {
    orr_row bearings[ORR_LANES] = {0}, pushes[ORR_LANES] = {0};
    float slows[ORR_LANES] = {0};
    bool any = false;
    for (uint32_t lane = 0; lane < ORR_LANES && (!lane || agents[lane] != agents[lane - 1]); lane++) {
        uint32_t count;
        const orr_goal *goals = orr_goals_of(ai, agents[lane], &count);
        orr_bearing bearing;
        any |= nth < count;
        if (nth >= count || !orr_find_target(ai, agents[lane], &goals[nth], &bearing)) continue;
        const orr_behaviour *def = &goals[nth].def;
        vec3s push = def->type == ORR_POTENTIAL ? orr_potential_push(ai, agents[lane], &goals[nth], around)
                                                : (vec3s){0};
        bearings[lane] = (orr_row){bearing.offset.x, 0, bearing.offset.z, bearing.stand_off};
        pushes[lane] = (orr_row){push.x, 0, push.z, def->weight};
        slows[lane] = def->type != ORR_SEEK;
    }
    wide4 bearing = w_from_rows(bearings), push = w_from_rows(pushes);
    *out = (wide_goals){bearing.v, bearing.w, push.v, push.w, w_load(slows) > 0.0F};
    return any;
}

// The fastest speed from which whole ticks of braking stop within the distance.
W_INLINE wide stopping_speed(wide distance, wide max_accel, float dt) {
    wide half_step = max_accel * (dt / 2), twice = 2.0F * max_accel * distance;
    return twice * w_inverse(half_step + w_sqrt(half_step * half_step + twice));
}

static wide3 pursue(const wide_goals *goals, wide4 limits, float dt) {
    wide distance = w3_length(goals->offset), max_speed = limits.v.x, max_accel = limits.v.y;
    wide3 towards = w3_unit_or(goals->offset, distance, w3_zero());
    wide left = w_positive(distance - w_keep(goals->slows, goals->stand_off));
    // No behaviour steps past its target, and the last step goes straight onto it.
    wide speed = w_min(max_speed, left * (1 / dt));
    wmask last_step = speed < max_speed;
    speed = w_select(goals->slows, w_min(speed, stopping_speed(left, max_accel, dt)), speed);
    return w3_scale(w3_select(last_step, towards, w3_unit(w3_add(towards, goals->push))), speed);
}

void ORR_KERNEL(orr_steering_kernel)(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    const orr_ai *ai = context;
    for (uint32_t at = begin; at < end; at += ORR_LANES) {
        uint32_t agents[ORR_LANES];
        w_next_batch(ai->list.items, at, end, agents);
        wide4 limits = W_GATHER(ai->agents.limits, max_speed, agents);
        wide3 wish = w3_zero();
        wide_goals goals;
        for (uint32_t nth = 0; load_goals(ai, agents, nth, &ai->surroundings.items[worker], &goals); nth++)
            wish = w3_along(wish, pursue(&goals, limits, ai->physics->settings.dt), goals.weight);
        orr_row rows[ORR_LANES];
        w_to_rows((wide4){w3_limit(wish, limits.v.x), w_all(0)}, rows);
        ORR_EACH_BIT(lane, w_batch_bits(at, end))
            *(orr_loose_row *)&ai->agents.wish[agents[lane]] = rows[lane];
    }
}
