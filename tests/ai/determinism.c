// One hash for agents at every SIMD level and split of the work, and across copies and saved states.
#include "stage.h"

#include <inttypes.h>

AI_SUITE(ai_determinism);

enum { MENAGERIE_TICKS = 150 };

// A change to any of these is a new simulation version. A failure prints the row to put here.
static const struct {
    const char *scene;
    int ticks;
    uint64_t hash;
} pins[] = {
    {"potential", 600, 0xf3a1a76fde727e76},
    {"flock", 300, 0xc4b8989d59a317a8},
    {"maze", 600, 0x2c677031db0335d7},
    {"guards", 1200, 0xa2a4c2e5b147357a},
    {"menagerie", MENAGERIE_TICKS, 0x7fd3a083caba20b5},
};

// Every behaviour and way of moving, in a maze, with enough bound for one place to share a field.
static void set_menagerie(void) {
    const char *lists[] = {
        "{'do': 'go_to', 'target': [46.5, 0, 30.5]}, {'do': 'avoid'}",
        "{'do': 'go_to', 'target': '7'}",
        ("{'do': 'wander'}, {'do': 'separate'}, {'do': 'align'}, {'do': 'cohere', 'range': "
         "9}, {'do': 'avoid', 'priority': 3}"),
        "{'do': 'potential', 'target': [2, 0, 2], 'range': 3}, {'do': 'jump'}",
        ("{'do': 'chase', 'target': '9'}, {'do': 'evade', 'target': '11', 'range': 6}, "
         "{'do': 'face', 'target': '2'}"),
        ("{'do': 'follow', 'target': '1', 'offset': [1, 0, 1]}, {'do': 'interpose', "
         "'target': '3', 'other': '4'}, {'do': 'hide', 'target': '5', 'range': 5}"),
        ("{'do': 'pattern', 'moves': [{'velocity': [2, 1, 0], 'seconds': 0.3}, {'seconds': "
         "0.2}]}, {'do': 'follow_path', 'path': [[6, 0, 6], [9, 0, 2]]}")};
    const char *moves[] = {"walk", "walk", "fly", "walk", "car"};
    const char *bodies = FLOOR ", {'kind': 'crate', 'box': [0.4, 0.1, 0.4], 'position': [3.5, 0.1, 3.5]}";
    for (int i = 0; i < 56; i++) {
        const char *steer = text_of("'steer': [%s]", lists[i < 36 ? i % 7 : 0]);
        if (i % 4 == 1)
            steer =
                text_of("'states': [{'name': 'a', %s, 'transitions': [{'on': 'sight', 'kind': 'crate', "
                        "'range': 9, 'seconds': 0.2, 'to': 'b'}, {'on': 'timer', 'seconds': 1, 'to': 'b'}]},"
                        "{'name': 'b', 'steer': [{'do': 'flee', 'target': '@noticed'}], 'transitions': "
                        "[{'on': 'timer', 'seconds': 0.3, 'to': 'a'}]}]",
                        steer);
        bodies = text_of("%s, %s", bodies,
                         walker(text_of("%d", i), 2.5 + 4 * (i % 8), 2.5 + 4 * (i >> 3),
                                text_of("'move': '%s', %s", moves[i < 36 ? i % 5 : 0], steer)));
    }
    scratch_bytes("maze.map", file_bytes("examples/scenes/maze/maze.map"));
    set_scene(text_of("{'map': 'maze.map', 'bodies': [%s]}", bodies));
}

// Gives the hash, mixed with the events.
static uint64_t step_menagerie(orr_world *world) {
    static const char *const script[MENAGERIE_TICKS] = {
        [20] = "{'do': 'remove', 'body': '9'}",
        [21] = ("{'do': 'set', 'body': 2, 'agent': {'max_speed': 1, 'steer': [{'do': 'go_to', 'target': "
                "'30'}, {'do': 'avoid'}]}}"),
        [40] = ("{'do': 'spawn', 'def': {'name': 'door', 'box': [1, 1, 1], 'motion': 'static', 'position': "
                "[38.5, 1, 18.5]}}"),
        [41] = "{'do': 'drive', 'body': '4', 'controls': [0.5, 1, 0]}",
        [60] = "{'do': 'steer', 'body': '5', 'steer': [{'do': 'velocity', 'velocity': [1, 0, 1]}]}",
        [70] = "{'do': 'impulse', 'body': '0', 'impulse': [500, 1500, 0]}",
        [90] = "{'do': 'steer', 'body': '5', 'steer': []}",
        [99] = "{'do': 'remove', 'body': 'door'}",
    };
    const char *command = script[orr_world_tick(world)];
    if (command)
        cr_assert_eq(try_order(world, command).error.status, ORR_OK);
    else
        orr_world_step(world, NULL, 0, NULL);
    size_t count;
    const orr_event *events = orr_world_events(world, &count);
    uint64_t hash = orr_world_hash(world);
    while (count--) hash = hash * 31 + events[count].a * ORR_EVENT_TYPE_COUNT + events[count].type;
    return hash;
}

static uint64_t play_pinned(size_t row, orr_host host) {
    bool menagerie = strcmp(pins[row].scene, "menagerie") == 0;
    if (menagerie) {
        set_menagerie();
    } else {
        orr_world_destroy(stage);
        stage = orr_scene_open(text_of("examples/scenes/%s%s.json",
                                       strcmp(pins[row].scene, "maze") == 0 ? "maze/" : "", pins[row].scene),
                               NULL);
    }
    cr_assert(stage && orr_world_set_host(stage, &host, NULL));
    for (int tick = 0; tick < pins[row].ticks; tick++) menagerie ? (void)step_menagerie(stage) : play(1);
    return orr_world_hash(stage);
}

Test(ai_determinism, hashes_are_pinned_at_every_level_and_split) {
    for (size_t row = 0; row < ORR_COUNT_OF(pins); row++) {
        uint64_t hash = play_pinned(row, (orr_host){0});
        cr_expect_eq(hash, pins[row].hash, "{\"%s\", %d, 0x%016" PRIx64 "},", pins[row].scene,
                     pins[row].ticks, hash);
        for (orr_simd level = ORR_SIMD_SCALAR; level < ORR_SIMD_COUNT; level++)
            if (orr_simd_available(level))
                cr_expect_eq(play_pinned(row, scrambling_host(level)), hash, "%s at %s", pins[row].scene,
                             orr_simd_name(level));
    }
}

Test(ai_determinism, a_world_that_is_restored_or_copied_at_every_tick_goes_the_same_way) {
    set_menagerie();
    orr_world *restored = orr_world_create(), *copies[] = {orr_world_create(), orr_world_create()};
    orr_world_copy(restored, stage);
    orr_world_copy(copies[0], stage);
    orr_buffer saved = {0};
    for (int tick = 0; tick < MENAGERIE_TICKS; tick++) {
        orr_error error;
        saved.size = 0;
        orr_world_save(restored, ORR_SAVE_WITHOUT_MESHES, &saved);
        cr_assert(orr_world_restore(restored, orr_buffer_bytes(&saved), &error), "%s", error.message);
        cr_assert_eq(orr_world_hash(restored), orr_world_hash(stage), "restored at tick %d", tick);
        orr_world_copy(copies[!(tick % 2)], copies[tick % 2]);
        uint64_t hash = step_menagerie(stage);
        cr_assert_eq(step_menagerie(restored), hash, "restored, after tick %d", tick);
        cr_assert_eq(step_menagerie(copies[!(tick % 2)]), hash, "copied, after tick %d", tick);
    }
    orr_buffer_free(&saved);
    orr_world_destroy(restored);
    for (int i = 0; i < 2; i++) orr_world_destroy(copies[i]);
}

Test(ai_determinism, fields_that_a_behaviour_does_not_read_change_no_hash) {
    uint64_t hashes[2];
    for (int littered = 0; littered < 2; littered++) {
        set_stage("%s", walker("a", 0, 0, ""));
        orr_behaviour wander = orr_default_behaviour(ORR_WANDER);
        if (littered) wander.range = wander.k = NAN, wander.target.body.id = 99, wander.path.count = 7;
        cr_assert(orr_world_steer(stage, 1, (orr_steering){&wander, 1}, NULL));
        play(5);
        hashes[littered] = orr_world_hash(stage);
    }
    cr_expect_eq(hashes[0], hashes[1]);
}
