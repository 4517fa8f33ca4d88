// Steps one world and prints the hash of the run. It needs only the engine, so it builds for any CPU.
//
// usage: driver                                       lists the SIMD levels that this CPU has, then the best
//        driver WORLD TICKS LEVEL THREADS [restore]   WORLD is `chaos`, or a file that freeze wrote
#include "crew.h"
#include "tests/engine/chaos.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static void list_levels(void) {
    for (orr_simd simd = ORR_SIMD_SCALAR; simd < ORR_SIMD_COUNT; simd++)
        if (orr_simd_available(simd)) printf("%s ", orr_simd_name(simd));
    puts(orr_simd_name(orr_simd_best()));
}

static orr_simd level_named(const char *name) {
    orr_simd simd = 0;
    while (simd < ORR_SIMD_COUNT && strcmp(orr_simd_name(simd), name) != 0) simd++;
    return simd;
}

// Frees the bytes.
static orr_world *thaw(orr_buffer *saved) {
    orr_world *world = orr_world_create();
    orr_error error;
    require(orr_world_restore(world, orr_buffer_bytes(saved), &error), error.message);
    orr_buffer_free(saved);
    return world;
}

static orr_world *read_world(const char *path) {
    FILE *file = fopen(path, "rb");
    require(file != NULL, "cannot open the world");
    orr_buffer saved = {0};
    char piece[4096];
    for (size_t size; (size = fread(piece, 1, sizeof piece, file));) orr_buffer_append(&saved, piece, size);
    fclose(file);
    return thaw(&saved);
}

// Only the bytes pass from the old world to the new, so nothing that saving forgets can survive.
static orr_world *reborn(orr_world *old) {
    orr_buffer saved = {0};
    orr_world_save(old, ORR_SAVE_ALL, &saved);
    orr_world_destroy(old);
    return thaw(&saved);
}

int main(int count, char **arguments) {
    if (count == 1) return list_levels(), 0;
    bool restoring = count == 6 && strcmp(arguments[5], "restore") == 0;
    require(count == 5 || restoring, "usage: driver [WORLD TICKS LEVEL THREADS [restore]]");
    bool chaos = strcmp(arguments[1], "chaos") == 0;
    orr_world *world = chaos ? chaos_world(PINNED_CHAOS_SEED, PINNED_CHAOS_BODIES) : read_world(arguments[1]);
    orr_host host = crew_host(level_named(arguments[3]), (uint32_t)strtoul(arguments[4], NULL, 10));
    uint64_t hash = 0;
    for (long ticks = strtol(arguments[2], NULL, 10); ticks > 0; ticks--) {
        if (restoring) world = reborn(world);
        orr_error error;
        require(orr_world_set_host(world, &host, &error), error.message);
        if (chaos)
            chaos_step(world, PINNED_CHAOS_SEED);
        else
            run(world, 1);
        hash = hash_of_run(hash, world);
    }
    printf("%016" PRIx64 "\n", hash);
    orr_world_destroy(world);
}
