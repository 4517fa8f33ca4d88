// A car: from its three controls to its body's velocity. Contacts tip it onto ramps and stop it at walls.
#include "ai/locomotion.h"

static const float default_max_brake = 12, reverse_share = 0.5F;
static const float rolling_drag = 0.5F, air_drag = 0.05F; // m/s^2, and 1/s
static const float scraping = 6;                          // m/s^2, on its side or roof
static const float upright_cosine = 0.5F;

float orr_max_brake(const orr_ai *ai, uint32_t agent) {
    return orr_or(orr_limits_of(ai, agent)->tuning.max_brake, default_max_brake);
}

static float towards_zero(float value, float by) {
    return w_sign(value) * w_positive(w_abs(value) - by);
}

// The pedals' figures are net, so drag and the slope act only so far as the car coasts, and not at rest.
static float next_speed(const orr_ai *ai, uint32_t agent, float speed, float slope_accel) {
    const orr_limits *limits = orr_limits_of(ai, agent);
    const float *controls = ai->agents.movement[agent].car.controls;
    float dt = ai->physics->settings.dt, throttle = controls[1], brake = controls[2];
    float next = speed > 1e-3F ? w_positive(speed - orr_max_brake(ai, agent) * brake * dt)
                               : speed - limits->max_accel * brake * dt;
    next += limits->max_accel * throttle * dt;
    float coasting = w_positive(1 - throttle - brake) * dt;
    if (w_abs(speed) > 0.1F) next += slope_accel * coasting;
    next = towards_zero(next, (rolling_drag + air_drag * w_abs(speed)) * coasting);
    // Only a push takes it past its top speed, and then it slows as if braking.
    float pushed = towards_zero(speed, orr_max_brake(ai, agent) * dt);
    return w_clamp(next, w_min(-reverse_share * limits->max_speed, pushed), w_max(limits->max_speed, pushed));
}

// Its contacts have no friction, which the wheels stand in for.
static void scrape(orr_velocity *velocity, orr_footing footing, float dt) {
    vec3s slip = glms_vec3_sub(velocity->linear, footing.velocity);
    slip = orr_along(slip, footing.normal, -glms_vec3_dot(slip, footing.normal));
    velocity->linear =
        orr_along(velocity->linear, orr_unit(slip), -w_min(glms_vec3_norm(slip), scraping * dt));
    float spin = glms_vec3_dot(velocity->angular, footing.normal);
    velocity->angular =
        orr_along(velocity->angular, footing.normal, towards_zero(spin, scraping * dt) - spin);
}

void orr_move_car(orr_ai *ai, uint32_t agent, orr_footing footing) {
    orr_physics *physics = ai->physics;
    orr_agent_info *info = &ai->agents.info[agent];
    orr_velocity *velocity = &physics->bodies.velocity[info->body];
    float dt = physics->settings.dt;
    vec3s forward = orr_forward_of(physics, info->body);
    vec3s up = orr_rotate(physics->bodies.rotation[info->body].quaternion, (vec3s){{0, 1, 0}});
    vec3s right = glms_vec3_cross(forward, up), own = glms_vec3_sub(velocity->linear, footing.velocity);
    // It moves along the chord of its turn, which is half a tick's turning off its heading.
    float spin = glms_vec3_dot(velocity->angular, up), lag = w_clamp(spin * dt / 2, -0.25F, 0.25F);
    float speed = glms_vec3_dot(own, forward) * w_sqrt(1 + lag * lag);
    info->grounded = footing.ground && glms_vec3_dot(up, footing.normal) > upright_cosine;
    if (!info->driven) orr_set_controls(ai, agent, speed);
    if (!info->grounded) {
        if (footing.ground) scrape(velocity, footing, dt);
        return;
    }
    speed =
        next_speed(ai, agent, speed, glms_vec3_dot(physics->bodies.pull[info->body].acceleration, forward));
    float turning = ai->agents.movement[agent].car.controls[0] * speed / orr_turn_radius(ai, agent);
    turning = w_clamp(turning, -(float)ORR_MAX_SPIN, (float)ORR_MAX_SPIN);
    vec3s way = orr_unit(orr_along(forward, right, w_clamp(turning * dt / 2, -0.25F, 0.25F)));
    velocity->linear = orr_along(orr_along(footing.velocity, up, glms_vec3_dot(own, up)), way, speed);
    float total = glms_vec3_norm(velocity->linear);
    if (total > ORR_FASTEST_GAIT)
        velocity->linear = glms_vec3_scale(velocity->linear, ORR_FASTEST_GAIT / total);
    velocity->angular = orr_along(velocity->angular, up, -turning - spin);
    orr_press_onto(physics, info->body, footing.normal);
}
