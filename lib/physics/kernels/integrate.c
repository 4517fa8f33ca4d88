// Integration: moving every awake body through the tick, with whatever the solver added.
#include "physics/motion.h"
#include "physics/sleep.h"

static const float tremble_factor = 2;
static const float patch_drag = 4; // in 1/s, at a friction of 1

typedef struct wide_change {
    wide3 linear, angular;
} wide_change;

W_INLINE wide_change gather_change(const orr_change *changes, const uint32_t *movers) {
    return (wide_change){W_GATHER(changes, linear, movers).v, W_GATHER(changes, angular, movers).v};
}

static void turn(orr_physics *physics, const uint32_t *bodies, wide3 by) {
    wmask turns = w3_dot(by, by) > 0.0F;
    if (!w_any(turns)) return;
    wide4 rotation = W_GATHER(physics->bodies.rotation, quaternion, bodies);
    wide4 turned = w_compose(w_turn_by(by), rotation);
    wide scale = w_inverse(w_sqrt(w3_dot(turned.v, turned.v) + turned.w * turned.w));
    rotation = (wide4){w3_select(turns, w3_scale(turned.v, scale), rotation.v),
                       w_select(turns, turned.w * scale, rotation.w)};
    W_SCATTER(physics->bodies.rotation, quaternion, bodies, rotation);
}

static void move(orr_physics *physics, const uint32_t *bodies, uint32_t own_lanes, wide3 by) {
    orr_row rows[ORR_LANES];
    w_to_rows((wide4){by, w_all(0)}, rows);
    ORR_EACH_BIT(lane, own_lanes) {
        orr_point *position = &physics->bodies.position[bodies[lane]];
        physics->bodies.mover[bodies[lane]] = 0;
        orr_point_shift(position, position, rows[lane]);
        if (orr_is_in_world(position)) continue;
        orr_indices *strays = &physics->work->strays;
        strays->items[orr_claim(&strays->count, 1)] = bodies[lane];
    }
}

// A ball touches at one point, so nothing would ever stop it spinning on the spot, and it would keep its
// whole island awake. This stands in for the friction of the small patch that a real one rests on.
static void calm_balls(orr_physics *physics, const uint32_t *bodies, wmask idle_balls) {
    if (!w_any(idle_balls)) return;
    float frictions[ORR_LANES];
    ORR_EACH_LANE(lane) frictions[lane] = orr_traits_of(physics, bodies[lane])->friction;
    wide friction = w_load(frictions);
    wide4 angular = W_GATHER(physics->bodies.velocity, angular, bodies);
    wide drag = w_keep(idle_balls, friction * (patch_drag * physics->settings.dt));
    W_SCATTER(physics->bodies.velocity, angular, bodies,
              (wide4){w3_scale(angular.v, 1.0F / (1.0F + drag)), angular.w});
}

// How far the surface goes. Turning counts for less the rounder a body is, since it then disturbs less.
W_INLINE wide stir(wide_change change, wide4 extent) {
    return w3_length(change.linear) + w3_length(change.angular) * (extent.v.x - 0.75F * extent.v.y);
}

// A body that touches nothing is still only if it has no motion at all: a slow drift must go on. Contacts
// move a body without giving it speed; that may be a tremble under load, so more of it is allowed.
static void count_stillness(orr_physics *physics, const uint32_t *bodies, wide_change velocity,
                            wide_change motion, wmask touches) {
    float dt = physics->settings.dt;
    wide4 extent = W_GATHER(physics->bodies.extent, reach, bodies);
    wide allowed = w_keep(touches, w_all(ORR_STILL_SPEED));
    wmask still =
        (stir(velocity, extent) <= allowed) & (stir(motion, extent) <= allowed * (tremble_factor * dt));
    extent.v.z = w_keep(still, w_min(extent.v.z + dt, w_all(60)));
    W_SCATTER(physics->bodies.extent, reach, bodies, extent);
    calm_balls(physics, bodies, (w3_length(velocity.linear) < allowed) & (extent.v.x == extent.v.y));
}

// The limit is a little slack, so that a speed given right at it is left alone.
W_INLINE wide4 next_velocity(wide4 old, wide3 change, wide dt, float most) {
    wide3 damped = w3_scale(w3_add(old.v, change), 1.0F / (1.0F + old.w * dt));
    return (wide4){w3_limit(damped, w_all(most * 1.000001F)), old.w};
}

void ORR_KERNEL(orr_integrate_kernel)(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    (void)worker;
    orr_physics *physics = context;
    const orr_workspace *work = physics->work;
    wide dt = w_all(physics->settings.dt), fall = w_all(orr_fall_factor(&physics->settings));
    for (uint32_t at = begin; at < end; at += ORR_LANES) {
        uint32_t bodies[ORR_LANES], movers[ORR_LANES];
        float solved[ORR_LANES];
        w_next_batch(physics->awake_bodies.items, at, end, bodies);
        ORR_EACH_LANE(lane)
            solved[lane] = (float)(int32_t)(movers[lane] = physics->bodies.mover[bodies[lane]]);
        wmask touches = w_load(solved) > 0.0F;
        wide3 pull = W_GATHER(physics->bodies.pull, acceleration, bodies).v;
        wide_change faster = {0}, motion = {0};
        if (w_any(touches)) {
            faster = gather_change(work->velocity.items, movers);
            motion = gather_change(work->displacement.items, movers);
        }
        faster.linear = w3_select(touches, faster.linear, w3_scale(pull, dt));
        motion.linear = w3_select(touches, motion.linear, w3_scale(pull, fall));

        wide4 linear = W_GATHER(physics->bodies.velocity, linear, bodies);
        wide4 angular = W_GATHER(physics->bodies.velocity, angular, bodies);
        motion =
            (wide_change){w3_along(motion.linear, linear.v, dt), w3_along(motion.angular, angular.v, dt)};
        linear = next_velocity(linear, faster.linear, dt, ORR_MAX_SPEED);
        W_SCATTER(physics->bodies.velocity, linear, bodies, linear);
        // Most walkers never spin. All-zero bits would stay as they are.
        if (w_any(touches |
                  ((w_as_bits(angular.v.x) | w_as_bits(angular.v.y) | w_as_bits(angular.v.z)) != 0))) {
            angular = next_velocity(angular, faster.angular, dt, ORR_MAX_SPIN);
            W_SCATTER(physics->bodies.velocity, angular, bodies, angular);
            turn(physics, bodies, motion.angular);
        }
        move(physics, bodies, w_batch_bits(at, end), motion.linear);
        if (physics->settings.sleep)
            count_stillness(physics, bodies, (wide_change){linear.v, angular.v}, motion, touches);
    }
}
