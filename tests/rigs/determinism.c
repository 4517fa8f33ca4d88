// Rigs give the same bits on every host, and after a copy or a restore.
#include "base/hash.h"
#include "match/inspect.h"
#include "tests/rigs/support.h"

PROGRAM_SUITE(rig_determinism);

static orr_world *brawl(void) {
    write_boxer("a.txt", (v3){0.4, 0, 0}, 0);
    write_boxer("b.txt", (v3){1.2, 0.3, 0.2}, 1);
    write_boxer("c.txt", (v3){0, 0.1, -1}, -2);
    return world_from(
        "{'history': 5, 'preload': {'rigs': 'a.txt'}, 'bodies': [{'plane': [0, 1, 0, 0]}], 'animations': {"
        "'0': {'frames': ['a.txt', 'b.txt', 'c.txt'], 'seconds': 0.3, 'loop': true, 'swings': [{'hit': "
        "'fist', 'until': 0.2}]},"
        "'1': {'frames': ['c.txt', 'b.txt'], 'seconds': 0.2, 'then': '0', 'blend': 0.1, 'swings': [{'hit': "
        "true, 'until': 0.2}]},"
        "'2': {'frames': ['b.txt', 'a.txt'], 'seconds': 0.1}}}");
}

// Some name a body that has gone, or ask what it cannot do.
static const char *random_command(dice *rng, int spawned) {
    static const char *const sorts[] = {
        "'motion': 'kinematic'", "'animation': '0'",
        "'agent': {'max_speed': 2, 'steer': [{'do': 'seek', 'target': [0, 0, 0]}]}"};
    static const char *const changes[] = {"'hit': 'fist'",
                                          "'hit': null",
                                          "'hurt': 'trunk'",
                                          "'mass': 30",
                                          "'animation': '1'",
                                          "'velocity': [0, 1, 0]",
                                          "'motion': 'static'",
                                          "'motion': 'dynamic'",
                                          "'props': {'n': 1}",
                                          "'position': [0, 1, 0]",
                                          "'agent': {'max_speed': 1}",
                                          "'bone_materials': {'fist': 'red'}"};
    int body = spawned + 1 - (int)roll(rng, (uint32_t)ORR_MAX(ORR_MIN(spawned, 10), 1));
    v3 at = random_v3(rng, 1.5);
    switch (spawned < 6 ? 0 : roll(rng, 12)) {
    case 0:
        return text_of(
            "{'do': 'spawn', 'def': {'rig': 'a.txt', 'hurt': true, 'position': [%g, 0.5, %g], %s}}", at.x,
            at.z, sorts[roll(rng, 3)]);
    case 1: return text_of("{'do': 'remove', 'body': %d}", body);
    case 2:
    case 3:
        return text_of(
            "{'do': 'pose', 'body': %d, 'blend': %g, 'bones': [{'name': 'fist', 'position': [%g, 0, %g]}]}",
            body, roll(rng, 2) * 0.2, at.x, at.z);
    case 4:
    case 5:
    case 6:
        return text_of("{'do': 'play', 'body': %d, 'animation': '%u', 'speed': %g, 'blend': %g}", body,
                       roll(rng, 3), uniform(rng, 0.3, 3), roll(rng, 2) * 0.1);
    default: return text_of("{'do': 'set', 'body': %d, %s}", body, changes[roll(rng, ORR_COUNT_OF(changes))]);
    }
}

static uint64_t hash_of_events(const orr_world *world) {
    size_t count;
    const orr_event *events = orr_world_events(world, &count);
    uint64_t hash = 0;
    for (size_t i = 0; i < count; i++) {
        hash = orr_hash_bytes(events[i].point, sizeof events[i].point,
                              hash + events[i].type + 16 * events[i].a + 4096 * events[i].b);
        hash = orr_hash_bytes(&events[i].speed, sizeof events[i].speed, hash);
    }
    return hash;
}

Test(rig_determinism, a_brawl_goes_the_same_on_any_host_and_through_copies_and_restores) {
    dice rng = {5};
    orr_world *plain = brawl(), *other = brawl(), *spare = orr_world_create();
    int spawned = 0, hits = 0;
    for (int tick = 0; tick < 900; tick++) {
        const char *command = tick % 3 ? "{'do': 'emit', 'name': 'nothing'}" : random_command(&rng, spawned);
        spawned += try_command(plain, command).id != 0;
        try_command(other, command);
        hits += count_events(plain, ORR_HIT);
        orr_difference difference = {0};
        cr_assert_not(orr_worlds_differ(plain, other, test_arena(), &difference), "tick %d, body %d: %s",
                      tick, (int)difference.body, difference.field);
        cr_assert_eq(orr_world_hash(plain), orr_world_hash(other), "tick %d", tick);
        cr_assert_eq(hash_of_events(plain), hash_of_events(other), "tick %d", tick);
        if (tick % 7) continue;
        orr_world_copy(spare, other);
        orr_world_destroy(other);
        other = saved_and_restored(spare);
        orr_host host = scrambling_host(tick % 2 ? ORR_SIMD_SCALAR : ORR_SIMD_BEST);
        cr_assert(orr_world_set_host(other, &host, NULL));
    }
    cr_expect_gt(hits, 100);
    orr_world_destroy(plain);
    orr_world_destroy(other);
    orr_world_destroy(spare);
}

Test(rig_determinism, the_hash_covers_what_a_rig_is_doing) {
    static const char *const deeds[] = {"'do': 'emit', 'name': 'nothing'",
                                        "'do': 'play', 'body': 2, 'animation': '0'",
                                        "'do': 'play', 'body': 2, 'animation': '1'",
                                        "'do': 'play', 'body': 2, 'animation': '1', 'speed': 2",
                                        "'do': 'pose', 'body': 2, 'bones': [{'name': 'fist'}]",
                                        "'do': 'set', 'body': 2, 'hit': 'fist'",
                                        "'do': 'set', 'body': 2, 'hurt': 'fist'"};
    uint64_t hashes[ORR_COUNT_OF(deeds)];
    for (size_t i = 0; i < ORR_COUNT_OF(deeds); i++) {
        orr_world *world = brawl();
        step_with(world, "{'do': 'spawn', 'def': {'rig': 'a.txt', 'motion': 'kinematic'}}");
        step_with(world, text_of("{%s}", deeds[i]));
        hashes[i] = orr_world_hash(world);
        for (size_t earlier = 0; earlier < i; earlier++)
            cr_expect_neq(hashes[earlier], hashes[i], "%s", deeds[i]);
        orr_world_destroy(world);
    }
}

// Each is either refused, or makes a world that can be stepped and asked.
Test(rig_determinism, a_tampered_state_does_no_harm) {
    dice rng = {9};
    orr_world *world = brawl(), *victim = brawl();
    for (int tick = 0, spawned = 0; tick < 30; tick++)
        spawned += try_command(world, random_command(&rng, spawned)).id != 0;
    orr_buffer saved = {0};
    int refused = 0;
    for (int trial = 0; trial < 600; trial++) {
        saved.size = 0;
        orr_world_save(world, trial % 2 ? ORR_SAVE_ALL : ORR_SAVE_WITHOUT_MESHES, &saved);
        size_t end = saved.size - sizeof(uint64_t);
        if (trial > 1) saved.data[roll(&rng, (uint32_t)end)] = (uint8_t)roll(&rng, 256);
        memcpy(saved.data + end, &(uint64_t){orr_hash_bytes(saved.data, end, 0)}, sizeof(uint64_t));
        bool restored = orr_world_restore(victim, orr_buffer_bytes(&saved), NULL);
        cr_assert(trial > 1 || (restored && orr_world_hash(victim) == orr_world_hash(world)));
        refused += !restored;
        answer_to(victim, "{'fan': {'rays': 4, 'range': 9}, 'origin': [0, 0.5, 0], 'seen': 27.5}", NULL);
        run(victim, 2);
    }
    cr_expect_gt(refused, 50);
    orr_buffer_free(&saved);
    orr_world_destroy(world);
    orr_world_destroy(victim);
}
