// One result for every SIMD level, split of the work, floating-point mode and restore.
#include "chaos.h"
#include "match/world.h"
#include "physics/workspace.h"
#include "tests/support/pins.h"

#include <fenv.h>
#include <inttypes.h>

static uint64_t run_chaos(orr_host host, int ticks) {
    orr_world *world = chaos_world(PINNED_CHAOS_SEED, PINNED_CHAOS_BODIES);
    cr_assert(orr_world_set_host(world, &host, NULL));
    uint64_t all = 0;
    for (int tick = 0; tick < ticks; tick++) {
        chaos_step(world, PINNED_CHAOS_SEED);
        all = hash_of_run(all, world);
    }
    orr_world_destroy(world);
    return all;
}

Test(determinism, every_level_and_split_gives_the_pinned_hashes_and_events) {
    pin pinned = read_pin("chaos");
    for (orr_simd simd = ORR_SIMD_SCALAR; simd < ORR_SIMD_COUNT; simd++) {
        if (!orr_simd_available(simd)) continue;
        uint64_t hash = run_chaos(simd % 2 ? scrambling_host(simd) : (orr_host){simd}, pinned.ticks);
        cr_expect_eq(hash, pinned.hash, "%s gave %016" PRIx64, orr_simd_name(simd), hash);
    }
}

Test(determinism, the_callers_rounding_mode_changes_nothing_and_is_given_back) {
    orr_world *worlds[2] = {chaos_world(2, 40), chaos_world(2, 40)};
    run(worlds[0], 60);
    fesetround(FE_UPWARD);
    run(worlds[1], 60);
    volatile float tiny = 1e-10F;
    cr_expect_gt(1 + tiny, 1);
    fesetround(FE_TONEAREST);
    cr_expect_eq(orr_world_hash(worlds[0]), orr_world_hash(worlds[1]));
    orr_world_destroy(worlds[0]);
    orr_world_destroy(worlds[1]);
}

static void through_bytes(orr_world *to, const orr_world *from, orr_save_options options) {
    orr_buffer saved = {0};
    orr_error error;
    orr_world_save(from, options, &saved);
    if (!orr_world_restore(to, orr_buffer_bytes(&saved), &error)) cr_assert_fail("%s", error.message);
    orr_buffer_free(&saved);
}

Test(determinism, restoring_copying_or_querying_at_every_tick_changes_nothing) {
    for (uint64_t seed = 1; seed <= 3; seed++) {
        orr_world *plain = chaos_world(seed, 70), *restored = orr_world_create(),
                  *copies[2] = {chaos_world(seed, 70), orr_world_create()};
        through_bytes(restored, plain, ORR_SAVE_ALL);
        bool slept = false;
        for (int tick = 0; tick < 300; tick++) {
            orr_world *copy = copies[!(tick % 2)];
            through_bytes(restored, restored, ORR_SAVE_WITHOUT_MESHES);
            orr_world_copy(copy, copies[tick % 2]);
            orr_world_penetrations(copy, &(size_t){0});
            cr_assert_eq(orr_world_hash(restored), orr_world_hash(plain), "seed %d, restoring tick %d",
                         (int)seed, tick);
            chaos_step(plain, seed), chaos_step(restored, seed), chaos_step(copy, seed);
            cr_assert_eq(hash_with_events(restored), hash_with_events(plain), "seed %d, restored, tick %d",
                         (int)seed, tick);
            cr_assert_eq(hash_with_events(copy), hash_with_events(plain), "seed %d, copied, tick %d",
                         (int)seed, tick);
            slept |= state_of(plain, 3).asleep;
        }
        cr_expect(slept);
        orr_world *all[] = {plain, restored, copies[0], copies[1]};
        for (int i = 0; i < 4; i++) orr_world_destroy(all[i]);
    }
}

Test(determinism, a_struck_stack_restored_at_any_tick_goes_on_as_the_unbroken_one) {
    enum { TICKS = 420 };
    orr_world *world = new_world(GRAVITY, true), *branch = orr_world_create();
    add_ground(world);
    for (int i = 0; i < 5; i++) add(world, cube_at((v3){0, 0.5 + i, 0}));
    orr_body_def ram = moving(cube_at((v3){-7, 1.6, 0.2}), (v3){6, 0, 0});
    ram.motion = ORR_KINEMATIC;
    add(world, ram);
    uint64_t hashes[TICKS];
    orr_world_copy(branch, world);
    for (int tick = 0; tick < TICKS; tick++) run(branch, 1), hashes[tick] = hash_with_events(branch);
    for (int from = 0; from < TICKS; from++, run(world, 1)) {
        if (from == 55 || from == 400)
            cr_expect(state_of(world, 2).asleep && state_of(world, 6).asleep, "tick %d", from);
        if ((from < 50 || from > 90) && from % 20) continue;
        through_bytes(branch, world, ORR_SAVE_ALL);
        int tick = from;
        while (tick < TICKS && (run(branch, 1), hash_with_events(branch) == hashes[tick])) tick++;
        cr_expect_eq(tick, TICKS, "restored at %d, parted at %d", from, tick);
    }
    cr_expect_lt(state_of(world, 6).position[1], 2);
    orr_world_destroy(world);
    orr_world_destroy(branch);
}

// Stacks of one to three, bouncing and sliding, that now and then knock into each other.
static orr_world *scattered_stacks(void) {
    orr_world *world = new_world(GRAVITY, true);
    add_terrain(world, 30, 1, NULL);
    dice rng = {8};
    for (int stack = 0; stack < 100; stack++) {
        for (uint32_t level = 0, height = 1 + roll(&rng, 3); level < height; level++) {
            int row = stack / 10;
            orr_body_def def = cube_at((v3){2.4 * (stack % 10) - 11, 0.6 + 1.1 * level, 2.4 * row - 11});
            def.shape = random_shape(&rng, 0.2, 0.5);
            def.restitution = stack % 4 ? 0 : 0.6F;
            def.density = level == 2 ? 50000 : 1000;
            add(world, moving(def, random_v3(&rng, 0.7)));
        }
    }
    return world;
}

Test(determinism, islands_solved_in_lots_move_as_they_do_in_one) {
    orr_world *one = scattered_stacks(), *dealt = scattered_stacks();
    orr_host host = scrambling_host(ORR_SIMD_BEST);
    cr_assert(orr_world_set_host(dealt, &host, NULL));
    int ticks_in_lots = 0;
    for (int tick = 0; tick < 240; tick++) {
        run(one, 1);
        run(dealt, 1);
        cr_assert_eq(orr_world_hash(one), orr_world_hash(dealt), "at tick %d", tick);
        ticks_in_lots += dealt->physics.work->lot_count > 1;
    }
    cr_expect_gt(ticks_in_lots, 100);
    orr_world_destroy(one);
    orr_world_destroy(dealt);
}
