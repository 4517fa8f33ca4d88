// The world as an owner: ids, lookups, commands, event pairing, saved bytes and memory.
#include "chaos.h"

#include "base/hash.h"

#include <stdio.h>

// The linker sends the engine's one allocating call through here.
static size_t allocations;
void *__real_aligned_alloc(size_t alignment, size_t size);
void *__wrap_aligned_alloc(size_t alignment, size_t size);

void *__wrap_aligned_alloc(size_t alignment, size_t size) {
    __atomic_fetch_add(&allocations, 1, __ATOMIC_RELAXED);
    return __real_aligned_alloc(alignment, size);
}

void *__real_realloc(void *block, size_t size);
void *__wrap_realloc(void *block, size_t size);

void *__wrap_realloc(void *block, size_t size) {
    __atomic_fetch_add(&allocations, 1, __ATOMIC_RELAXED);
    return __real_realloc(block, size);
}

static orr_bytes packed(orr_buffer *buffer, const char *json) {
    buffer->size = 0;
    cr_assert(orr_value_from_json(json, buffer, NULL));
    return orr_buffer_bytes(buffer);
}

static void expect_json(orr_bytes value, const char *wanted) {
    orr_buffer json = {0};
    cr_assert(orr_value_to_json(value, &json, NULL));
    cr_expect_str_eq((const char *)json.data, wanted);
    orr_buffer_free(&json);
}

Test(world, commands_see_each_other_and_ids_never_come_back) {
    orr_world *world = new_world(0, true);
    orr_body_def missile = sphere_at(0.1, (v3){0});
    missile.name = "missile";
    const orr_command commands[] = {{ORR_DO_SPAWN, .def = missile},          {ORR_DO_SPAWN, .def = missile},
                                    {ORR_DO_REMOVE, .body.name = "missile"}, {ORR_DO_SPAWN, .def = missile},
                                    {ORR_DO_IMPULSE, .body.id = 1},          {ORR_DO_STEER, .body.id = 2}};
    const orr_status wanted[] = {ORR_OK, ORR_CONFLICT, ORR_OK, ORR_OK, ORR_NOT_FOUND, ORR_CONFLICT};
    orr_outcome outcomes[6];
    orr_world_step(world, commands, 6, outcomes);
    for (int i = 0; i < 6; i++)
        cr_expect_eq(outcomes[i].error.status, wanted[i], "%d: %s", i, outcomes[i].error.message);
    cr_expect(outcomes[0].id == 1 && outcomes[3].id == 2 && orr_world_find(world, "missile") == 2);
    cr_expect(count_events(world, ORR_SPAWNED) == 2 && count_events(world, ORR_REMOVED) == 1);
    orr_world_destroy(world);
}

Test(world, a_refused_command_changes_nothing) {
    orr_world *world = new_world(0, true);
    orr_body_def plane = fixed(cube_at((v3){0, -9, 0})),
                 change = moving(cube_at((v3){5, 0, 0}), (v3){NAN, 0, 0}), lost = cube_at((v3){5, 0, 0});
    plane.shape = (orr_shape){ORR_PLANE, .plane = {0, 1, 0, 0}};
    orr_behaviour chase = orr_default_behaviour(ORR_SEEK);
    chase.target.body.name = "nobody";
    lost.agent = (orr_agent_def){ORR_WALK, 1, .steer = {&chase, 1}};
    orr_id ball = add(world, sphere_at(0.5, (v3){0})), floor = add(world, plane);
    run(world, 60);
    const orr_command commands[] = {set_command(ball, change, ORR_SET_POSITION | ORR_SET_VELOCITY),
                                    set_command(ball, lost, ORR_SET_POSITION | ORR_SET_AGENT),
                                    set_command(floor, change, ORR_SET_POSITION | ORR_SET_MOTION),
                                    {ORR_DO_IMPULSE, .body.id = floor},
                                    {ORR_DO_IMPULSE, .body.id = ball, .impulse = {INFINITY}},
                                    {ORR_DO_SPAWN, .def = lost},
                                    {ORR_DO_REMOVE},
                                    {ORR_COMMAND_TYPE_COUNT}};
    uint64_t hash = orr_world_hash(world);
    for (size_t i = 0; i < ORR_COUNT_OF(commands); i++) {
        orr_outcome outcome;
        orr_world_step(world, &commands[i], 1, &outcome);
        cr_expect(outcome.error.status != ORR_OK && orr_world_hash(world) == hash &&
                      state_of(world, ball).asleep,
                  "command %zu", i);
    }
    cr_expect_eq(add(world, cube_at((v3){9, 0, 0})), 3);
    orr_world_destroy(world);
}

Test(world, props_merge_and_are_hashed_and_an_end_is_final) {
    orr_world *world = new_world(0, true);
    orr_buffer value = {0};
    orr_id id = add(world, fixed(cube_at((v3){0})));
    for (orr_id owner = 0; owner <= id; owner++) {
        uint64_t bare = orr_world_hash(world);
        run_command(world, (orr_command){ORR_DO_PROPS, .body.id = owner,
                                         .props = packed(&value, "{\"b\": 1, \"a\": 2}")});
        run_command(world, (orr_command){ORR_DO_PROPS, .body.id = owner,
                                         .props = packed(&value, "{\"b\": null, \"c\": [3]}")});
        expect_json(owner ? state_of(world, id).props : orr_world_props(world), "{\"a\":2,\"c\":[3]}");
        cr_expect_neq(orr_world_hash(world), bare);
    }
    run_command(world, (orr_command){ORR_DO_EMIT, .name = "goal", .data = packed(&value, "7")});
    expect_json(orr_world_events(world, &(size_t){0})->data, "7");
    run_command(world, (orr_command){ORR_DO_END, .result = packed(&value, "\"draw\"")});
    orr_outcome outcome;
    orr_bytes result = {0};
    orr_world_step(world, &(orr_command){ORR_DO_REMOVE, .body.id = id}, 1, &outcome);
    cr_expect(outcome.error.status == ORR_ENDED && orr_world_tick(world) == 6 &&
              orr_world_ended(world, &result));
    expect_json(result, "\"draw\"");
    orr_buffer_free(&value);
    orr_world_destroy(world);
}

typedef struct open_pair {
    orr_id a, b;
    bool trigger;
} open_pair;

typedef ORR_ARRAY(open_pair) open_pairs;

// Unnamed parts look alike from outside, so one pair of bodies may be open several times.
static void follow(open_pairs *open, const orr_event *event) {
    open_pair pair = {event->a, event->b, event->type >= ORR_TRIGGER_ENTER};
    bool ends = event->type == ORR_CONTACT_END || event->type == ORR_TRIGGER_EXIT;
    if (event->type == ORR_CONTACT_BEGIN || event->type == ORR_TRIGGER_ENTER) *ORR_APPEND(open) = pair;
    for (uint32_t i = 0; i < open->count; i++) {
        open_pair other = open->items[i];
        if (event->type == ORR_REMOVED && (other.a == pair.a || other.b == pair.a))
            cr_assert_fail("removed while touching");
        if (!ends || other.a != pair.a || other.b != pair.b || other.trigger != pair.trigger) continue;
        open->items[i] = open->items[--open->count];
        return;
    }
    if (ends) cr_assert_fail("an end with no begin");
}

static void expect_kinds_found(const orr_world *world) {
    orr_id ids[200];
    size_t count = orr_world_find_kind(world, "tail", ids, 200), next = 0;
    orr_body_state body;
    for (size_t at = 0; orr_world_next(world, &at, &body);)
        if (body.kind && strcmp(body.kind, "tail") == 0) cr_assert(next < count && ids[next++] == body.id);
    cr_assert_eq(next, count);
}

Test(world, through_random_commands_events_pair_up_and_lookups_hold) {
    for (uint64_t seed = 10; seed < 16; seed++) {
        orr_world *world = chaos_world(seed, 80);
        open_pairs open = {0};
        orr_command removals[1000];
        for (size_t i = 0; i < 1000; i++) removals[i] = (orr_command){ORR_DO_REMOVE, .body.id = i + 1};
        for (int tick = 0; tick <= 400; tick++) {
            if (tick % 50 == 0) expect_kinds_found(world);
            if (tick == 400) cr_expect_gt(open.count, 50);
            tick < 400 ? chaos_step(world, seed) : orr_world_step(world, removals, 1000, NULL);
            size_t count;
            const orr_event *events = orr_world_events(world, &count);
            for (size_t i = 0; i < count; i++) follow(&open, &events[i]);
        }
        orr_world *empty = new_world(GRAVITY, true);
        cr_expect(open.count == 0 && orr_world_counts(world).contacts == 0 &&
                  orr_world_hash(world) == orr_world_hash(empty));
        ORR_RELEASE_ARRAY(&open);
        orr_world_destroy(world);
        orr_world_destroy(empty);
    }
}

static void mend_checksum(orr_buffer *saved) {
    size_t size = saved->size - sizeof(uint64_t);
    memcpy(saved->data + size, &(uint64_t){orr_hash_bytes(saved->data, size, 0)}, sizeof(uint64_t));
}

Test(world, damaged_bytes_are_refused_or_make_a_world_that_runs) {
    orr_world *source = chaos_world(4, 20), *world = new_world(0, true);
    run(source, 80);
    orr_buffer saved = {0};
    orr_error error;
    orr_world_save(source, ORR_SAVE_WITHOUT_MESHES, &saved);
    cr_expect(!orr_world_restore(world, orr_buffer_bytes(&saved), &error) &&
              strstr(error.message, "terrain"));
    orr_world_copy(world, source);
    dice rng = {1};
    int refused = 0;
    for (int trial = 0; trial < 400; trial++) {
        size_t at = roll(&rng, (uint32_t)(saved.size - sizeof(uint64_t)));
        uint8_t flip = (uint8_t)(1U << roll(&rng, 8));
        uint64_t before = orr_world_hash(world);
        saved.data[at] ^= flip;
        cr_assert_not(orr_world_restore(world, orr_buffer_bytes(&saved), NULL));
        // With the checksum put right, only the checks of the contents are left.
        mend_checksum(&saved);
        if (orr_world_restore(world, orr_buffer_bytes(&saved), NULL))
            run(world, 2);
        else
            refused += orr_world_hash(world) == before;
        saved.data[at] ^= flip;
        mend_checksum(&saved);
    }
    cr_expect_gt(refused, 100);
    orr_buffer_free(&saved);
    orr_world_destroy(source);
    orr_world_destroy(world);
}

Test(world, a_steady_churn_of_spawns_and_removals_stops_allocating) {
    enum { EACH_TICK = 20, LIFE = 30 };
    orr_world *world = new_world(GRAVITY, true);
    add_ground(world);
    dice rng = {1};
    size_t settled = 0;
    for (int tick = 0; tick < 1500; tick++) {
        orr_command commands[2 * EACH_TICK];
        char names[EACH_TICK][32];
        for (int i = 0; i < EACH_TICK; i++) {
            snprintf(names[i], sizeof names[i], "crate %d", 100000 + tick * EACH_TICK + i);
            commands[i] =
                (orr_command){ORR_DO_SPAWN, .def = cube_at(v3_add(random_v3(&rng, 15), (v3){0, 15.5, 0}, 1))};
            commands[i].def.name = names[i], commands[i].def.kind = "crate";
            commands[EACH_TICK + i] =
                (orr_command){ORR_DO_REMOVE, .body.id = (orr_id)(2 + (tick - LIFE) * EACH_TICK + i)};
        }
        orr_world_step(world, commands, tick < LIFE ? EACH_TICK : 2 * EACH_TICK, NULL);
        if (tick == 500) settled = allocations;
    }
    cr_expect(settled > 0 && allocations == settled, "%zu more", allocations - settled);
    cr_expect_eq(orr_world_counts(world).bodies, 1 + LIFE * EACH_TICK);
    orr_world_destroy(world);
}
