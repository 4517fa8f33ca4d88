// Tidying and sharing: they change where things are in memory, and nothing else.
#include "chaos.h"
#include "match/world.h"
#include "tests/support/pins.h"

#define NUMBER_COLUMNS(X) X(uint32_t, number)

typedef ORR_TABLE(NUMBER_COLUMNS) numbers;

static void exchange_numbers(void *table, uint32_t a, uint32_t b) {
    ORR_EXCHANGE_ROWS((numbers *)table, NUMBER_COLUMNS, a, b);
}

Test(tidying, an_arrangement_moves_each_object_to_its_new_slot_and_closes_the_gaps) {
    dice rng = {1};
    orr_arrangement order = {0};
    for (int round = 0; round < 200; round++) {
        numbers table = {0};
        orr_table_init(&table, ORR_COLUMNS(NUMBER_COLUMNS));
        uint32_t count = roll(&rng, 40), wanted[41] = {0}, kept = 0;
        for (uint32_t i = 1; i <= count; i++) {
            orr_table_add(&table, ORR_COLUMNS(NUMBER_COLUMNS));
            table.number[i] = i;
            if (!roll(&rng, 4)) continue; // a gap
            uint32_t at = 1 + roll(&rng, ++kept);
            wanted[kept] = wanted[at];
            wanted[at] = i;
        }
        orr_begin_arrangement(&order, &table.slots);
        for (uint32_t i = 0; i <= 2 * kept; i++) orr_arrange_next(&order, wanted[i % (kept + 1)]);
        orr_carry_out(&order, &table.slots, exchange_numbers, &table);
        cr_assert_eq(table.slots.end, kept + 1);
        for (uint32_t i = 1; i <= kept; i++) {
            cr_assert_eq(table.number[i], wanted[i]);
            cr_assert_eq(order.new_slots.items[wanted[i]], i);
        }
        orr_table_free(&table, ORR_COLUMNS(NUMBER_COLUMNS));
    }
    orr_arrangement_free(&order);
}

Test(tidying, a_shelf_holds_one_row_for_each_value_in_use) {
    enum { OWNERS = 50, VALUES = 30 };
    ORR_SHELF(uint64_t) shelf = {0};
    ORR_SHELF_INIT(&shelf);
    uint32_t rows[OWNERS] = {0};
    uint64_t values[OWNERS] = {0};
    dice rng = {2};
    for (int round = 0; round < 5000; round++) {
        uint32_t owner = roll(&rng, OWNERS), in_use = 0;
        values[owner] = roll(&rng, VALUES);
        ORR_SHELVE(&shelf, &rows[owner], values[owner] ? &values[owner] : NULL);
        for (int i = 0; i < OWNERS; i++) {
            cr_assert_eq(shelf.rows[rows[i]], values[i]);
            in_use |= 1U << values[i];
        }
        cr_assert_eq(orr_slots_used(&shelf.slots), (uint32_t)__builtin_popcount(in_use >> 1));
    }
    ORR_SHELF_FREE(&shelf);
}

Test(tidying, tidying_at_every_tick_gives_the_pinned_hashes_and_events) {
    pin pinned = read_pin("chaos");
    orr_world *world = chaos_world(PINNED_CHAOS_SEED, PINNED_CHAOS_BODIES);
    uint64_t all = 0;
    for (int tick = 0; tick < pinned.ticks; tick++) {
        orr_world_tidy(world);
        chaos_step(world, PINNED_CHAOS_SEED);
        all = hash_of_run(all, world);
    }
    cr_expect_eq(all, pinned.hash);
    orr_world_destroy(world);
}

// Walkers that each chase another, in an order that has nothing to do with their places.
static orr_world *shuffled_crowd(uint32_t count) {
    orr_world *world = new_world(0, false);
    dice rng = {3};
    for (uint32_t i = 0; i < count; i++) {
        orr_body_def def = sphere_at(0.5, (v3){uniform(&rng, 0, 150), 0, uniform(&rng, 0, 150)});
        def.agent = (orr_agent_def){.move = ORR_WALK, .max_speed = 1};
        def.kind = i % 7 ? NULL : "seventh";
        def.lifetime = i % 10 ? 0 : (float)uniform(&rng, 1, 20);
        add(world, def);
    }
    for (orr_id id = 1; id <= count; id++) {
        orr_behaviour steer[] = {orr_default_behaviour(ORR_CHASE), orr_default_behaviour(ORR_AVOID)};
        steer[0].target.body.id = id % count + 1;
        cr_assert(orr_world_steer(world, id, (orr_steering){steer, 2}, NULL));
    }
    return world;
}

static double mean_step_between_slots(const orr_world *world) {
    const orr_physics *physics = &world->physics;
    double sum = 0;
    for (uint32_t agent = 1; agent < orr_agent_count(&world->ai); agent++) {
        const orr_agent_info *info = &world->ai.agents.info[agent];
        sum += glms_vec3_norm(
            orr_between(&physics->bodies.position[info[0].body], &physics->bodies.position[info[1].body]));
    }
    return sum / orr_agent_count(&world->ai);
}

Test(tidying, a_running_world_tidies_itself_and_goes_on_as_one_that_is_never_tidied) {
    enum { COUNT = 2500 };
    orr_world *world = shuffled_crowd(COUNT), *untidy = shuffled_crowd(COUNT);
    cr_assert_gt(mean_step_between_slots(world), 50);
    int after = 0;
    for (int tick = 0; tick < 900 && after < 20; tick++) {
        untidy->physics.tallies.body_disorder = untidy->physics.tallies.contact_disorder = 0;
        run(world, 1);
        run(untidy, 1);
        cr_assert_eq(orr_world_hash(world), orr_world_hash(untidy), "at tick %d", tick);
        after += mean_step_between_slots(world) < 15;
    }
    cr_expect_eq(after, 20);
    cr_expect_gt(mean_step_between_slots(untidy), 50);
    orr_id ids[2][COUNT];
    size_t count = orr_world_find_kind(world, "seventh", ids[0], COUNT);
    cr_assert_eq(count, orr_world_find_kind(untidy, "seventh", ids[1], COUNT));
    cr_expect_arr_eq(ids[0], ids[1], count * sizeof(orr_id));
    orr_world_destroy(world);
    orr_world_destroy(untidy);
}
