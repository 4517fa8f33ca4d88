// Walking: setting a batch of bodies' velocities in the XZ plane. Gravity and contacts do the rest.
#include "ai/layers.h"

// Pushes die away at this rate, in 1/s, so a shove of v m/s carries a walker about v / 4 metres.
static const float push_decay = 4;
static const float faintest_push = 1e-4F;

W_INLINE wide3 flat(wide x, wide z) {
    return (wide3){x, w_all(0), z};
}

static void walk(const orr_ai *ai, const uint32_t *agents, const uint32_t *bodies) {
    const orr_physics *physics = ai->physics;
    float dt = physics->settings.dt;
    wide4 velocity = W_GATHER(physics->bodies.velocity, linear, bodies);
    wide4 gait = W_GATHER(ai->agents.gait, walk, agents), given = W_GATHER(ai->agents.gait, given, agents);
    wide3 own = flat(gait.v.x, gait.v.y), push = flat(gait.v.z, gait.w);

    // What only stopped the walk is no push: a walker that leans on a wall is not thrown back from it.
    wide3 shove = flat(velocity.v.x - given.v.x, velocity.v.z - given.v.y);
    wide size = w3_length(shove);
    wide3 direction = w3_unit_or(shove, size, w3_zero());
    wide blocked = w_clamp(-w3_dot(own, direction), w_all(0), size);
    own = w3_along(own, direction, blocked);
    push = w3_scale(w3_along(push, direction, size - blocked), w_all(1 / (1 + push_decay * dt)));
    push = w3_keep(w3_dot(push, push) > faintest_push * faintest_push, push);

    wide3 wish = W_GATHER(ai->agents.wish, velocity, agents).v, change = w3_sub(wish, own);
    wide most = W_GATHER(ai->agents.limits, max_speed, agents).v.y * dt;
    own = w3_select(w3_dot(change, change) > most * most, w3_add(own, w3_limit(change, most)), wish);

    wide3 sum = w3_add(w3_add(own, push), W_GATHER(ai->agents.wish, ground, agents).v);
    W_SCATTER(ai->agents.gait, walk, agents, (wide4){{own.x, own.z, push.x}, push.z});
    W_SCATTER(ai->agents.gait, given, agents, (wide4){{sum.x, sum.z, w_all(0)}, w_all(0)});
    W_SCATTER(physics->bodies.velocity, linear, bodies, (wide4){{sum.x, velocity.v.y, sum.z}, velocity.w});
}

void ORR_KERNEL(orr_walking_kernel)(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    (void)worker;
    const orr_ai *ai = context;
    for (uint32_t at = begin; at < end; at += ORR_LANES) {
        uint32_t agents[ORR_LANES], bodies[ORR_LANES];
        w_next_batch(ai->list.items, at, end, agents);
        ORR_EACH_LANE(lane) bodies[lane] = ai->agents.info[agents[lane]].body;
        walk(ai, agents, bodies);
    }
}
