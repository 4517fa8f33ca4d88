// Seeded worlds of agents whose every number is at or near an end of its range.
#include "stage.h"

AI_SUITE(extremes);

enum { SEEDS = 40 };

#define ANY(rng, ...)                                                                                        \
    ((const double[]){__VA_ARGS__})[roll(rng, ORR_COUNT_OF(((const double[]){__VA_ARGS__})))]

static v3 any_place(dice *rng) {
    return random_v3(rng, ANY(rng, 0, 1e-6, 3, 3, 30, 99000));
}

static orr_behaviour any_behaviour(dice *rng, orr_behaviour_type type, uint32_t bodies) {
    static const double path[][3] = {{0, 0, 0}, {0, 0, 0}, {1e5, -1e5, 1e5}};
    static const orr_pattern_move moves[] = {{{1000, 0, 0}, 0.001F}, {{0, -1000, 0}, 1e6F}};
    orr_behaviour made = orr_default_behaviour(type);
    made.weight = (float)ANY(rng, 0, 1, 1, 1000);
    made.speed = (float)ANY(rng, 0, 0, 0.001, 1000);
    made.range = (float)ANY(rng, 0, 0.001, 1e5);
    made.k = (float)ANY(rng, 0, 0.1, 1000);
    made.turn_rate = (float)ANY(rng, 0, 100);
    made.horizon = (float)ANY(rng, 0.1, 10);
    made.priority = (float)ANY(rng, 0.001, 1000);
    made.loop = roll(rng, 2);
    made.path = (orr_waypoints){path, 1 + roll(rng, 3)};
    made.moves = (orr_pattern){moves, 2};
    made.target.body.id = roll(rng, 2) * roll(rng, bodies + 1);
    PUT(made.target.point, any_place(rng));
    PUT(made.other.point, any_place(rng));
    PUT(made.offset, any_place(rng));
    PUT(made.velocity, random_v3(rng, ANY(rng, 0, 500)));
    return made;
}

static void add_any_agent(dice *rng, uint32_t bodies) {
    orr_behaviour steer[3];
    orr_behaviour_type first = roll(rng, ORR_AVOID);
    steer[0] = any_behaviour(rng, first, bodies);
    steer[1] = any_behaviour(rng, (first + 1 + roll(rng, ORR_AVOID - 1)) % ORR_AVOID, bodies);
    steer[2] = any_behaviour(rng, ORR_AVOID, bodies);
    double size = ANY(rng, 1e-4, 0.5, 0.5, 0.5, 300);
    orr_body_def def = sphere_at(1, any_place(rng));
    orr_part part = {random_shape(rng, size, 2 * size), .position = {(float)size}, .rotation = {0, 0, 0, 1}};
    def.shape =
        roll(rng, 4) ? part.shape : (orr_shape){.type = ORR_COMPOUND, .parts = &part, .part_count = 1};
    if (!roll(rng, 4)) random_rotation(rng, def.rotation);
    def.agent = (orr_agent_def){ORR_WALK + roll(rng, 3),
                                (float)ANY(rng, 0, 2, 2, 1000),
                                (float)ANY(rng, 0, 0.001, 1e6),
                                {steer, 2 + roll(rng, 2)},
                                roll(rng, 2)};
    if (def.agent.move == ORR_CAR) def.agent.turn_radius = (float)ANY(rng, 0, 0.01, 1e4);
    if (def.agent.move == ORR_WALK) def.agent.step_height = (float)ANY(rng, 0, 0.001, 100);
    add(stage, def);
}

// Restoring checks every number, so it also shows that none has left its range or stopped being finite.
Test(extremes, they_stay_finite_and_restore_exactly) {
    orr_world *twin = orr_world_create();
    orr_buffer saved = {0};
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        dice rng = {seed};
        set_scene(text_of("{'tick_rate': %g, 'bodies': [" FLOOR ", %s]}", ANY(&rng, 10, 60, 60, 1000),
                          block((v3){1, 2, 3}, (v3){2, 0, 0})));
        for (uint32_t bodies = 2; bodies < 14; bodies++) add_any_agent(&rng, bodies);
        for (int leg = 0; leg < 4; leg++) {
            orr_error error;
            saved.size = 0;
            orr_world_save(stage, ORR_SAVE_ALL, &saved);
            cr_assert(orr_world_restore(twin, orr_buffer_bytes(&saved), &error), "seed %d: %s", (int)seed,
                      error.message);
            run(stage, 12);
            run(twin, 12);
            cr_assert_eq(orr_world_hash(twin), orr_world_hash(stage), "seed %d", (int)seed);
        }
    }
    orr_buffer_free(&saved);
    orr_world_destroy(twin);
}
