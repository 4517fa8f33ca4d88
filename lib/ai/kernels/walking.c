// Walking and flying: setting a batch of bodies' velocities, and turning them to face their way. A walker's
// velocity is set only in the XZ plane.
#include "ai/locomotion.h"

// Pushes die away at this rate, in 1/s, so a shove of v m/s carries an agent about v / 4 metres.
static const float push_decay = 4;
static const float faintest_push = 1e-4F;
static const float turning_speed = 0.1F; // share of its top speed below which it keeps its heading

typedef struct batch {
    uint32_t agents[ORR_LANES], bodies[ORR_LANES], count;
} batch;

// By the tangent of half the angle, which is what a quaternion holds and needs no trigonometry.
static void turn(const orr_ai *ai, const batch *lanes, wide3 way, wide most) {
    const orr_physics *physics = ai->physics;
    wide4 rotation = W_GATHER(physics->bodies.rotation, quaternion, lanes->bodies);
    wide3 forward = w_axes_of(rotation).x;
    wide sine = forward.x * way.z - forward.z * way.x, cosine = forward.x * way.x + forward.z * way.z;
    wide length = w_sqrt(sine * sine + cosine * cosine);
    wide half = w_min(w_abs(sine) / w_max(length + cosine, w_all(1e-30F)), most);
    half = w_select(cosine < -0.999F * length, most, half);
    wmask turns = half > 1e-5F;
    if (!w_any(turns)) return;
    wide4 turned = w_compose((wide4){{w_all(0), -half * w_sign(sine), w_all(0)}, w_all(1)}, rotation);
    wide scale = 1.0F / w_sqrt(w3_dot(turned.v, turned.v) + turned.w * turned.w);
    W_SCATTER(physics->bodies.rotation, quaternion, lanes->bodies,
              (wide4){w3_select(turns, w3_scale(turned.v, scale), rotation.v),
                      w_select(turns, turned.w * scale, rotation.w)});
}

static void walk(const orr_ai *ai, batch *lanes) {
    const orr_physics *physics = ai->physics;
    const uint32_t *agents = lanes->agents, *bodies = lanes->bodies;
    float dt = physics->settings.dt, moves[ORR_LANES];
    w_next_batch(agents, 0, lanes->count, lanes->agents);
    ORR_EACH_LANE(lane) {
        lanes->bodies[lane] = ai->agents.info[agents[lane]].body;
        moves[lane] = ai->agents.info[agents[lane]].move;
    }
    wmask flies = w_load(moves) == (float)ORR_FLY;
    wide4 velocity = W_GATHER(physics->bodies.velocity, linear, bodies);
    wide4 own = W_GATHER(ai->agents.movement, gait.walk, agents),
          push = W_GATHER(ai->agents.movement, gait.push, agents);
    uint32_t limit_rows[ORR_LANES];
    w_limits_of(ai, agents, limit_rows);
    wide4 limits = W_GATHER(ai->limits.rows, max_speed, limit_rows);

    // What only stopped the walk is no push: a walker that leans on a wall is not thrown back from it.
    wide3 shove = w3_sub(velocity.v, W_GATHER(ai->agents.movement, gait.given, agents).v);
    shove.y = w_keep(flies, shove.y);
    wide size = w3_length(shove);
    wide3 direction = w3_scale(shove, w_inverse(size));
    wide blocked = w_clamp(-w3_dot(own.v, direction), w_all(0), size);
    own.v = w3_along(own.v, direction, blocked);
    push.v = w3_scale(w3_along(push.v, direction, size - blocked), w_all(1 / (1 + push_decay * dt)));
    push.v = w3_keep(w3_dot(push.v, push.v) > faintest_push * faintest_push, push.v);

    // One that is coasting has no wish, and reads the empty one of agent 0.
    wide4 glance = W_GATHER(ai->agents.glance, impatience, agents);
    wide stance = w_keep(glance.v.z > 0.0F, glance.w);
    uint32_t wishers[ORR_LANES];
    w_store((float *)wishers, w_keep(stance != (float)ORR_COASTING, w_from_bits(w_load_whole(agents))));
    wide3 wish =
        w3_select(stance >= (float)ORR_HOLDING, own.v, W_GATHER(ai->wishes.items, velocity, wishers).v);
    wide3 change = w3_sub(wish, own.v);
    wide most = limits.v.y * dt;
    own.v = w3_select(w3_dot(change, change) > most * most, w3_add(own.v, w3_limit(change, most)), wish);

    wide3 sum = w3_add(w3_add(own.v, push.v), (wide3){own.w, w_all(0), push.w});
    sum = w3_limit(sum, w_all(ORR_FASTEST_GAIT));
    W_SCATTER(ai->agents.movement, gait.walk, agents, own);
    W_SCATTER(ai->agents.movement, gait.push, agents, push);
    W_SCATTER(ai->agents.movement, gait.given, agents, (wide4){sum, w_all(0)});
    velocity.v = (wide3){sum.x, w_select(flies, sum.y, velocity.v.y), sum.z};
    W_SCATTER(physics->bodies.velocity, linear, bodies, velocity);

    wide3 facing = W_GATHER(ai->wishes.items, facing, wishers).v;
    wide least = turning_speed * limits.v.x;
    wide3 way = w3_keep(own.v.x * own.v.x + own.v.z * own.v.z > least * least, own.v);
    way = w3_select((facing.x != 0.0F) | (facing.y != 0.0F), (wide3){facing.x, w_all(0), facing.y}, way);
    turn(ai, lanes, way, limits.w * (dt / 2));
}

void ORR_KERNEL(orr_walking_kernel)(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    (void)worker;
    const orr_ai *ai = context;
    batch lanes = {0};
    for (uint32_t agent = begin + 1; agent <= end; agent++) {
        if (ai->agents.info[agent].move != ORR_CAR) lanes.agents[lanes.count++] = agent;
        if (lanes.count == ORR_LANES || (lanes.count && agent == end)) {
            walk(ai, &lanes);
            lanes.count = 0;
        }
    }
}
