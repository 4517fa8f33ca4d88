// A seeded world that uses every feature of the physics. No libm goes into it, so its hashes can be pinned.
#include "chaos.h"

#include "base/hash.h"

static orr_body_def random_body(dice *rng, orr_part parts[3]) {
    static const char *const names[] = {"head", NULL, "tail"};
    orr_body_def def = cube_at(v3_add(random_v3(rng, 5), (v3){0, 6, 0}, 1));
    def.shape = random_shape(rng, 0.15, 0.6);
    if (!roll(rng, 5)) {
        for (int i = 0; i < 3; i++) {
            parts[i] = part_at(cube_at(random_v3(rng, 0.6)), names[i]);
            parts[i].shape = random_shape(rng, 0.15, 0.4);
            random_rotation(rng, parts[i].rotation);
        }
        def.shape = (orr_shape){ORR_COMPOUND, .parts = parts, .part_count = 3};
    }
    random_rotation(rng, def.rotation);
    PUT(def.velocity, random_v3(rng, roll(rng, 12) ? 2 : 200));
    PUT(def.angular_velocity, random_v3(rng, 3));
    def.motion = roll(rng, 6) ? ORR_DYNAMIC : ORR_KINEMATIC + roll(rng, 2);
    def.density = roll(rng, 10) ? 1000 : 50000;
    def.restitution = roll(rng, 4) ? 0 : 0.7F;
    def.damping[0] = def.damping[1] = (float)roll(rng, 4);
    def.trigger = !roll(rng, 12);
    def.events = roll(rng, 10);
    def.layer = 1 + roll(rng, 3);
    def.mask = roll(rng, 10) ? UINT32_MAX : 1;
    def.lock_rotation[roll(rng, 3)] = true;
    if (roll(rng, 6)) memset(def.lock_rotation, 0, sizeof def.lock_rotation);
    def.torque[1] = roll(rng, 20) ? 0 : 50;
    def.force[0] = roll(rng, 20) ? 0 : 300;
    def.lifetime = roll(rng, 10) ? 0 : 1.5;
    def.kind = names[roll(rng, 3)];
    return def;
}

static double dish(double x, double z) {
    return 0.01 * (x * x + z * z);
}

orr_world *chaos_world(uint64_t seed, int bodies) {
    dice rng = {seed};
    orr_world *world = new_world(GRAVITY, true);
    add_terrain(world, 16, 1.5, dish);
    orr_body_def plane = fixed(cube_at((v3){0}));
    plane.shape = (orr_shape){ORR_PLANE, .plane = {0.01F, 1, 0, 1}};
    add(world, plane);
    // A tray with more loads than there are colours, and far from the rest, so that it gets to sleep.
    add(world, box_at((v3){4, 0.2, 4}, (v3){0, -0.79, 40}));
    for (int x = 0; x < 6; x++)
        for (int z = 0; z < 6; z++) add(world, cube_at((v3){1.2 * x - 3, -0.05, 1.2 * z + 37}));
    for (int i = 0; i < bodies; i++) add(world, random_body(&rng, (orr_part[3]){0}));
    return world;
}

void chaos_step(orr_world *world, uint64_t seed) {
    enum { SCENERY = 38 };
    static const uint64_t keys[] = {ORR_SET_POSITION,
                                    ORR_SET_VELOCITY | ORR_SET_ROTATION,
                                    ORR_SET_MOTION,
                                    ORR_SET_TRIGGER,
                                    ORR_SET_EVENTS,
                                    ORR_SET_LAYER | ORR_SET_MASK,
                                    ORR_SET_DENSITY | ORR_SET_RESTITUTION,
                                    ORR_SET_KIND | ORR_SET_LIFETIME};
    uint64_t tick = orr_world_tick(world);
    dice rng = {seed << 32 | tick};
    orr_command commands[CHAOS_COMMANDS];
    orr_part parts[CHAOS_COMMANDS][3];
    size_t count = tick % 120 < 50 ? roll(&rng, CHAOS_COMMANDS + 1) : 0;
    for (size_t i = 0; i < count; i++) {
        commands[i] = (orr_command){.type = roll(&rng, ORR_DO_IMPULSE + 1), .off_centre = true};
        commands[i].body.id = SCENERY + 1 + roll(&rng, orr_world_counts(world).bodies);
        commands[i].def = random_body(&rng, parts[i]);
        commands[i].keys = keys[roll(&rng, ORR_COUNT_OF(keys))];
        PUT(commands[i].impulse, random_v3(&rng, 500));
    }
    orr_world_step(world, commands, count, NULL);
}

uint64_t hash_with_events(const orr_world *world) {
    uint64_t hash = orr_world_hash(world);
    size_t count;
    const orr_event *event = orr_world_events(world, &count);
    for (; count--; event++) {
        double fields[] = {(double)event->tick,
                           event->type,
                           (double)event->a,
                           (double)event->b,
                           event->part_a ? *event->part_a : 0,
                           event->part_b ? *event->part_b : 0,
                           event->point[0],
                           event->point[1],
                           event->point[2],
                           event->normal[0],
                           event->normal[1],
                           event->normal[2],
                           event->impulse};
        hash = orr_hash_bytes(fields, sizeof fields, hash);
    }
    return hash;
}

uint64_t hash_of_run(uint64_t so_far, const orr_world *world) {
    return so_far * 31 + hash_with_events(world);
}
