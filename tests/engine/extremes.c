// Worlds in which each value is the least or the most that a scene allows.
#include "support.h"

static float either(dice *rng, double least, double most) {
    return (float)(roll(rng, 2) ? least : most);
}

static orr_body_def extreme_body(dice *rng) {
    const double sizes[] = {ORR_MIN_SIZE, 1, ORR_MAX_DISTANCE}, size = sizes[roll(rng, 3)];
    orr_body_def def = moving(cube_at(random_v3(rng, size / 2)), random_v3(rng, either(rng, 0, 570)));
    def.shape = random_shape(rng, size, size);
    def.shape.half_extents[0] = (float)sizes[roll(rng, 3)];
    random_rotation(rng, def.rotation);
    PUT(def.angular_velocity, random_v3(rng, either(rng, 0, 570)));
    PUT(def.force, random_v3(rng, either(rng, 0, 1e9)));
    PUT(def.torque, random_v3(rng, either(rng, 0, 1e9)));
    def.density = either(rng, 0.01, 1e6);
    def.mass = (const float[]){0, 1e-6F, 1e12F}[roll(rng, 3)];
    def.restitution = either(rng, 0, 1);
    def.friction = either(rng, 0, 100);
    def.motion = roll(rng, 4) ? ORR_DYNAMIC : ORR_KINEMATIC;
    return def;
}

// Its targets are the first body, or a far point.
static orr_behaviour extreme_behaviour(dice *rng) {
    static const double corners[][3] = {{0}, {ORR_MAX_DISTANCE, 0, -ORR_MAX_DISTANCE}};
    static const orr_pattern_move dash = {{ORR_MAX_SPEED}, 0.001F};
    orr_behaviour wish = orr_default_behaviour(roll(rng, ORR_BEHAVIOUR_TYPE_COUNT));
    wish.weight = either(rng, 1, 1000);
    wish.target.body.id = wish.other.body.id = 1;
    if (roll(rng, 2) && wish.type != ORR_FOLLOW)
        wish.target = (orr_target){.point = {either(rng, 0, ORR_MAX_DISTANCE)}};
    wish.range = either(rng, 0.001, ORR_MAX_DISTANCE);
    wish.k = either(rng, 0, 1000);
    wish.escape = roll(rng, 2);
    wish.turn_rate = either(rng, 0, 100);
    wish.horizon = either(rng, 0.1, 10);
    wish.priority = either(rng, 0.001, 1000);
    wish.offset[0] = either(rng, 0, ORR_MAX_DISTANCE);
    wish.velocity[0] = either(rng, 0, ORR_MAX_SPEED);
    wish.path = (orr_waypoints){corners, ORR_COUNT_OF(corners)};
    wish.moves = (orr_pattern){&dash, 1};
    return wish;
}

static orr_agent_def extreme_agent(dice *rng) {
    orr_agent_def def = {ORR_WALK + roll(rng, 3)};
    def.max_speed = either(rng, 0.001, ORR_MAX_SPEED);
    def.max_accel = either(rng, 0.001, 1e6);
    if (def.move != ORR_CAR) def.turn_rate = either(rng, 0.001, ORR_MAX_SPIN);
    if (def.move != ORR_FLY) def.max_slope = either(rng, 0.01, 1.4);
    if (def.move == ORR_WALK) def.step_height = either(rng, 0.001, 100);
    if (def.move == ORR_WALK) def.jump_speed = either(rng, 0.001, 100);
    if (def.move == ORR_CAR) def.max_brake = either(rng, 0.001, 1e6);
    if (def.move == ORR_CAR) def.turn_radius = either(rng, 0.01, 10000);
    return def;
}

static orr_world *extreme_world(dice *rng, bool with_agents) {
    orr_world *world = orr_world_create();
    orr_settings settings = orr_default_settings();
    settings.tick_rate = (const float[]){1, 60, 1000}[roll(rng, 3)];
    cr_assert(orr_world_configure(world, &settings, NULL));
    for (int i = 0; i < 8; i++) {
        orr_body_def def = extreme_body(rng);
        orr_behaviour wishes[2];
        if (with_agents && i % 2) {
            for (size_t each = 0; each < ORR_COUNT_OF(wishes); each++) wishes[each] = extreme_behaviour(rng);
            def.motion = ORR_DYNAMIC;
            def.agent = extreme_agent(rng);
            def.agent.steer = (orr_steering){wishes, wishes[0].type == wishes[1].type ? 1 : 2};
        }
        add(world, def);
    }
    return world;
}

// A restore checks every number of the state against its range.
static void expect_sound(uint64_t seed, bool with_agents) {
    orr_world *world = extreme_world(&(dice){seed}, with_agents);
    orr_error error = {0};
    bool sound = true;
    for (int tick = 0; tick < 20 && sound; tick++) {
        run(world, 1);
        size_t count;
        const orr_event *events = orr_world_events(world, &count);
        for (size_t i = 0; i < count; i++)
            sound &= isfinite(events[i].impulse + v3_length(V3(events[i].point)));
        orr_buffer saved = {0};
        orr_world_save(world, ORR_SAVE_ALL, &saved);
        sound &= orr_world_restore(world, orr_buffer_bytes(&saved), &error);
        orr_buffer_free(&saved);
    }
    cr_expect(sound, "seed %d: %s", (int)seed, *error.message ? error.message : "an event is not finite");
    orr_world_destroy(world);
}

Test(extremes, bodies_leave_a_state_that_is_finite_and_restores) {
    for (uint64_t seed = 0; seed < 500; seed++) expect_sound(seed, false);
    expect_sound(10946, false); // two giants meet with over 10^30 N s
}

// The rim moves at 20,000 km/s. An agent's own motion, pushes and footing may each reach the speed limit.
Test(extremes, a_giant_turntable_does_not_fling_an_agent_out_of_the_world) {
    const orr_move moves[] = {ORR_WALK, ORR_CAR};
    for (size_t i = 0; i < ORR_COUNT_OF(moves); i++) {
        orr_world *world = new_world(GRAVITY, false);
        orr_body_def table = box_at((v3){5e4, 1, 5e4}, (v3){0, -1, 0}), rider = cube_at((v3){2e4, 0.5, 0});
        table.motion = ORR_KINEMATIC;
        table.angular_velocity[1] = ORR_MAX_SPIN;
        rider.agent = (orr_agent_def){moves[i], .max_speed = 1};
        add(world, table);
        orr_id id = add(world, rider);
        run(world, 3);
        orr_body_state state;
        cr_assert(orr_world_body(world, id, &state), "move %d", moves[i]);
        double gone = v3_length(v3_add(V3(state.position), V3(rider.position), -1));
        cr_expect(gone > 1 && gone < 4 * ORR_MAX_SPEED * 3 / 60, "move %d went %g m", moves[i], gone);
        orr_world_destroy(world);
    }
}

Test(extremes, agents_leave_a_state_that_is_finite_and_restores) {
    for (uint64_t seed = 0; seed < 200; seed++) expect_sound(seed, true);
}
