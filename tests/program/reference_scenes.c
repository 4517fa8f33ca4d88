// The benchmarks' pyramid, pile and gas at full size, on the program's own threads.
#include "server/pool.h"
#include "tests/engine/chaos.h"
#include "tests/support/pins.h"
#include "tests/support/program.h"

#include <inttypes.h>
#include <spawn.h>

extern char **environ;

TestSuite(reference_scenes, .fini = remove_scratch_folder);

static orr_world *open_reference(const char *name) {
    const char *path = scratch_path("scene.json");
    const char *const *command = ARGUMENTS("python3", "bench/make_scene.py", name, "--out", path);
    pid_t maker;
    cr_assert_eq(posix_spawnp(&maker, command[0], NULL, NULL, (char *const *)command, environ), 0);
    cr_assert_eq(wait_for_program(maker), 0);
    orr_error error = {0};
    orr_world *world = orr_scene_open(path, &error);
    cr_assert(world, "%s", error.message);
    return world;
}

static void expect_pin(const orr_world *start, pin pinned, orr_simd simd, uint32_t threads) {
    pool *workers = pool_create(threads, NULL);
    orr_host host = pool_host(workers, simd);
    orr_world *world = orr_world_create();
    cr_assert(orr_world_set_host(world, &host, NULL));
    orr_world_copy(world, start);
    uint64_t hash = 0;
    int touches = 0;
    for (int tick = 0; tick < pinned.ticks; tick++) {
        run(world, 1);
        hash = hash_of_run(hash, world);
        touches += count_events(world, ORR_CONTACT_BEGIN);
    }
    cr_expect_eq(hash, pinned.hash, "%s on %u threads gave %016" PRIx64, orr_simd_name(simd), threads, hash);
    cr_expect_gt(touches, 1000, "only %d contacts began, which is too few to test the solver", touches);
    orr_world_destroy(world);
    pool_destroy(workers);
}

static void expect_one_hash(const char *name) {
    orr_world *start = open_reference(name);
    pin pinned = read_pin(name);
    for (orr_simd simd = ORR_SIMD_SCALAR; simd < ORR_SIMD_COUNT; simd++)
        if (orr_simd_available(simd)) expect_pin(start, pinned, simd, 1);
    expect_pin(start, pinned, orr_simd_best(), 2);
    expect_pin(start, pinned, orr_simd_best(), 5);
    orr_world_destroy(start);
}

Test(reference_scenes, pyramid_gives_its_pinned_hash_at_every_level_and_thread_count) {
    expect_one_hash("pyramid");
}

Test(reference_scenes, pile_gives_its_pinned_hash_at_every_level_and_thread_count) {
    expect_one_hash("pile");
}

Test(reference_scenes, gas_gives_its_pinned_hash_at_every_level_and_thread_count) {
    expect_one_hash("gas");
}
