// A car's driver: from the velocity that steering wishes for to steer, throttle and brake.
#include "ai/locomotion.h"
#include "base/wide_angles.h"

static const float steering_gain = 3;  // full lock for this many radians off, inverted
static const float side_slack = 0.15F; // a point this far to one side of its path counts as on it
static const float stuck_speed = 0.1F, seconds_to_be_stuck = 1, seconds_to_pull_away = 1.5F;

// The point that the car heads for, in its own frame.
typedef struct bearing {
    float ahead, right, angle;
} bearing;

static bearing bearing_of(const orr_ai *ai, uint32_t agent) {
    const orr_wish *wish = &ai->wishes.items[agent];
    vec3s forward = orr_unit(orr_flat(orr_forward_of(ai->physics, ai->agents.info[agent].body)));
    vec3s way = orr_unit(wish->velocity);
    float ahead = glms_vec3_dot(way, forward), right = forward.x * way.z - forward.z * way.x;
    return (bearing){ahead * wish->reach, right * wish->reach, w_atan2(right, ahead)};
}

// The share of full lock whose circle passes through the point. Past 1, it lies inside the turning circle.
static float lock_through(bearing to, float turn_radius) {
    float right = w_positive(w_abs(to.right) - side_slack);
    return 2 * right * turn_radius * w_inverse(to.ahead * to.ahead + right * right);
}

// The pedals that reach a speed in one tick, if they can.
static void work_pedals(const orr_ai *ai, uint32_t agent, float speed, float wanted, float *controls) {
    float dt = ai->physics->settings.dt, accel = orr_limits_of(ai, agent)->max_accel;
    if (speed > 1e-3F) wanted = w_positive(wanted);
    controls[1] = w_clamp((wanted - speed) / (accel * dt), 0, 1);
    controls[2] = w_clamp((speed - wanted) / ((speed > 1e-3F ? orr_max_brake(ai, agent) : accel) * dt), 0, 1);
    if (wanted == 0 && w_abs(speed) <= 1e-3F) controls[1] = controls[2] = 0;
}

// A car that cannot go the way that it wants goes the other way for a while. Gives the way, 1 or -1.
static float get_free(orr_car *car, float way, float speed, float dt) {
    if (car->freeing_seconds != 0) {
        way = w_sign(car->freeing_seconds);
        car->freeing_seconds = way * w_positive(w_abs(car->freeing_seconds) - dt) + 0.0F;
        return way;
    }
    car->stuck_seconds = w_abs(speed) < stuck_speed ? car->stuck_seconds + dt : 0;
    if (car->stuck_seconds >= seconds_to_be_stuck)
        *car = (orr_car){.freeing_seconds = -way * seconds_to_pull_away};
    return way;
}

// Forwards, it turns hard until it faces the point. A point inside the turning circle cannot be reached so,
// and it first backs away on the opposite lock. A point close behind is simply backed up to.
static void drive_to(orr_ai *ai, uint32_t agent, float speed, float wanted) {
    orr_car *car = &ai->agents.movement[agent].car;
    bearing to = bearing_of(ai, agent);
    float radius = orr_turn_radius(ai, agent), lock = lock_through(to, radius), side = w_sign(to.angle);
    bool reversing = speed < -1e-3F;
    bool backs_up = to.ahead < 0 && lock <= 1 && ai->wishes.items[agent].reach < 2 * radius;
    bool makes_room = !backs_up && lock > (reversing ? 0.8F : 1);
    float way = backs_up || makes_room ? -1 : 1;
    if (ai->agents.info[agent].grounded && wanted > 2 * stuck_speed)
        way = get_free(car, way, speed, ai->physics->settings.dt);
    float steer = w_min(w_max(steering_gain * w_abs(to.angle), lock), 1) * side;
    if (backs_up)
        steer = w_min(w_max(steering_gain * (ORR_PI - w_abs(to.angle)), lock), 1) * side;
    else if (reversing || (way < 0 && speed <= 1e-3F))
        steer = makes_room || car->freeing_seconds < 0 ? -side : -steer;
    car->controls[0] = steer;
    // Slowly while it makes room, so as not to go much farther than it must.
    work_pedals(ai, agent, speed, way * (way < 0 && !backs_up ? w_min(wanted, radius / 2) : wanted),
                car->controls);
}

void orr_set_controls(orr_ai *ai, uint32_t agent, float speed) {
    orr_car *car = &ai->agents.movement[agent].car;
    uint32_t uses = ai->agents.info[agent].uses;
    float wanted = glms_vec3_norm(ai->wishes.items[agent].velocity);
    if (!uses || wanted == 0) {
        *car = (orr_car){0};
        if (uses) work_pedals(ai, agent, speed, 0, car->controls);
    } else if (uses == ORR_BIT(ORR_SEEK)) {
        *car = (orr_car){.controls = {bearing_of(ai, agent).angle / ORR_PI, 1, 0}};
    } else {
        drive_to(ai, agent, speed, wanted);
    }
}
