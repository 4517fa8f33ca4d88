// The fuzz target for saved worlds. An input is a state's records, and gets its checksum here.
#include "tests/fuzz/fuzz.h"

#include "orrery/state.h"

static bool take_state(orr_bytes input) {
    orr_buffer state = {0};
    seal_state(input, &state);
    orr_world *world = yard_at(0);
    uint64_t hash = orr_world_hash(world);
    orr_error error = {0};
    bool good = orr_world_restore(world, orr_buffer_bytes(&state), &error);
    orr_buffer_free(&state);
    if (good) exercise(world);
    REQUIRE(good || orr_world_hash(world) == hash);
    return good || refused(&error);
}

static void plant_state(const orr_world *world, orr_save_options options, seed_sink *plant) {
    orr_buffer state = {0};
    orr_bytes records;
    orr_world_save(world, options, &state);
    REQUIRE(unseal_state(orr_buffer_bytes(&state), &records));
    plant(records);
    orr_buffer_free(&state);
}

static void sow_states(seed_sink *plant) {
    for (uint64_t tick = 0; tick < 7; tick++)
        plant_state(yard_at(tick), tick % 2 ? ORR_SAVE_WITHOUT_MESHES : ORR_SAVE_ALL, plant);
    // By then the crate sleeps.
    orr_world *later = yard_at(0);
    for (int tick = 0; tick < 40; tick++) orr_world_step(later, NULL, 0, NULL);
    plant_state(later, ORR_SAVE_WITHOUT_MESHES, plant);
}

const fuzz_target state_target = {"state", take_state, sow_states, FORM_PACKED};
