// Contacts and triggers: what is reported, and that every begin has one end.
#include "support.h"

static const orr_event *only_event(const orr_world *world, orr_event_type type) {
    size_t count;
    const orr_event *events = orr_world_events(world, &count);
    cr_assert_eq(count_events(world, type), 1);
    while (events->type != type) events++;
    return events;
}

static const orr_event *run_until(orr_world *world, orr_event_type type) {
    for (int tick = 0; tick < 600 && (!tick || !count_events(world, type)); tick++) run(world, 1);
    return only_event(world, type);
}

static orr_body_def trigger(orr_body_def def) {
    def.trigger = true;
    return fixed(def);
}

Test(events, a_contact_carries_its_point_normal_impulse_and_parts) {
    const orr_part parts[] = {part_at(cube_at((v3){0, 2, 0}), "head"), part_at(cube_at((v3){0}), "belly")};
    orr_world *world = new_world(0, true);
    orr_body_def ball = moving(sphere_at(0.1, (v3){-20, 2.2, 0.3}), (v3){250, 0, 0});
    ball.mass = 2, ball.restitution = 0.5F;
    orr_id shot = add(world, ball), dummy = add(world, fixed(compound_at(parts, 2, (v3){0})));
    const orr_event *hit = run_until(world, ORR_CONTACT_BEGIN);
    cr_expect(hit->a == shot && hit->b == dummy && hit->tick == 5);
    cr_expect_null(hit->part_a);
    cr_expect_str_eq(hit->part_b, "head");
    expect_near(v3_length(v3_add(V3(hit->point), (v3){-0.5, 2.2, 0.3}, -1)), 0, 0.005);
    expect_near(hit->normal[0], 1, 1e-6);
    expect_near(hit->impulse, 2 * 250 * 1.5, 1);
    cr_expect_str_eq(run_until(world, ORR_CONTACT_END)->part_b, "head");
    orr_world_destroy(world);
}

Test(events, a_contact_begins_at_overlap_and_ends_past_five_millimetres) {
    orr_world *world = new_world(0, false);
    add(world, fixed(cube_at((v3){0})));
    orr_id id = add(world, cube_at((v3){1.003, 0, 0}));
    const struct {
        double x;
        int begins, ends;
    } steps[] = {{1.003, 0, 0}, {0.9999, 1, 0}, {1.004, 0, 0}, {1.006, 0, 1}, {1.004, 0, 0}};
    for (size_t i = 0; i < ORR_COUNT_OF(steps); i++) {
        run_command(world,
                    set_command(id, cube_at((v3){steps[i].x, 0, 0}), ORR_SET_POSITION | ORR_SET_VELOCITY));
        cr_expect(count_events(world, ORR_CONTACT_BEGIN) == steps[i].begins &&
                      count_events(world, ORR_CONTACT_END) == steps[i].ends,
                  "at %g", steps[i].x);
    }
    orr_world_destroy(world);
}

Test(events, leaving_a_trigger_in_any_way_gives_exactly_one_exit) {
    for (int way = 0; way < 12; way++) {
        orr_world *world = new_world(GRAVITY, true);
        add_ground(world);
        orr_id body = add(world, cube_at((v3){0, 0.5, 0})),
               zone = add(world, trigger(box_at((v3){2, 2, 2}, (v3){0, 2.1, 0})));
        int before[ORR_EVENT_TYPE_COUNT] = {0}, after[ORR_EVENT_TYPE_COUNT] = {0};
        run_counting(world, way < 6 ? 5 : 120, before);
        cr_expect(before[ORR_TRIGGER_ENTER] == 1 && before[ORR_TRIGGER_EXIT] == 0 &&
                  state_of(world, body).asleep == (way >= 6));
        orr_body_def away = cube_at((v3){50, 9, 0});
        away.events = false;
        const orr_command ways[] = {{ORR_DO_REMOVE, .body.id = body},
                                    {ORR_DO_REMOVE, .body.id = zone},
                                    set_command(body, away, ORR_SET_POSITION),
                                    set_command(zone, away, ORR_SET_POSITION),
                                    set_command(zone, away, ORR_SET_EVENTS),
                                    set_command(zone, away, ORR_SET_TRIGGER | ORR_SET_POSITION)};
        run_command(world, ways[way % 6]);
        const orr_event *exit = only_event(world, ORR_TRIGGER_EXIT);
        cr_expect(exit->a == zone && exit->b == body);
        if (way % 6 < 2) cr_expect_lt(exit, only_event(world, ORR_REMOVED));
        run_counting(world, 30, after);
        cr_expect(after[ORR_TRIGGER_ENTER] == 0 && after[ORR_TRIGGER_EXIT] == 0, "way %d", way);
        orr_world_destroy(world);
    }
}

Test(events, a_trigger_is_swept_but_not_through_a_wall_or_by_a_teleport) {
    orr_world *world = new_world(0, true);
    orr_id before = add(world, trigger(box_at((v3){0.01, 1, 1}, (v3){2, 0, 0})));
    add(world, fixed(box_at((v3){0.05, 1, 1}, (v3){4, 0, 0})));
    add(world, trigger(box_at((v3){0.01, 1, 1}, (v3){5, 0, 0})));
    orr_id bullet = add(world, moving(sphere_at(0.05, (v3){0}), (v3){600, 0, 0}));
    run(world, 1);
    cr_expect_eq(only_event(world, ORR_TRIGGER_ENTER)->a, before);
    cr_expect_lt(only_event(world, ORR_TRIGGER_ENTER), only_event(world, ORR_TRIGGER_EXIT));
    run_command(world, set_command(bullet, cube_at((v3){9, 0, 0}), ORR_SET_POSITION | ORR_SET_VELOCITY));
    cr_expect_eq(count_events(world, ORR_TRIGGER_ENTER), 0);
    cr_expect_eq(state_of(world, bullet).teleported_at, 2);
    orr_world_destroy(world);
}

Test(events, a_body_that_is_knocked_through_a_trigger_sets_it_off) {
    orr_world *world = new_world(0, true);
    add(world, trigger(box_at((v3){0.01, 1, 1}, (v3){2, 1.4, 0})));
    orr_id target = add(world, box_at((v3){0.1, 0.6, 0.1}, (v3){0}));
    run(world, 60);
    orr_body_def shot = moving(box_at((v3){0.2, 0.3, 0.2}, (v3){-0.5, 0, 0}), (v3){400, 0, 0});
    shot.density = 1e5F;
    run_command(world, (orr_command){ORR_DO_SPAWN, .def = shot});
    cr_expect_eq(only_event(world, ORR_TRIGGER_ENTER)->b, target);
    orr_world_destroy(world);
}

Test(events, kinematic_bodies_set_off_triggers_and_report_each_other_without_pushing) {
    orr_world *world = new_world(GRAVITY, true);
    orr_body_def mover = moving(cube_at((v3){0}), (v3){3, 0, 0}), idle = cube_at((v3){3, 0.2, 0});
    mover.motion = idle.motion = ORR_KINEMATIC;
    orr_id a = add(world, mover), b = add(world, idle);
    add(world, trigger(sphere_at(0.5, (v3){6, 0, 0})));
    int events[ORR_EVENT_TYPE_COUNT] = {0};
    run_counting(world, 180, events);
    for (orr_event_type type = ORR_CONTACT_BEGIN; type <= ORR_TRIGGER_EXIT; type++)
        cr_expect_eq(events[type], 1);
    expect_near(state_of(world, a).position[0], 9, 1e-5);
    cr_expect_eq(state_of(world, b).position[0], 3);
    orr_world_destroy(world);
}

Test(events, turning_events_off_silences_them_and_changes_no_motion) {
    uint64_t hashes[3];
    for (int way = 0; way < 3; way++) {
        orr_world *world = orr_world_create();
        orr_settings settings = orr_default_settings();
        settings.events = way != 1;
        orr_world_configure(world, &settings, NULL);
        add_ground(world);
        add(world, trigger(cube_at((v3){0, 1, 0})));
        orr_body_def ball = sphere_at(0.5, (v3){0, 3, 0});
        ball.events = way != 2, ball.restitution = 0.5F;
        add(world, ball);
        int events[ORR_EVENT_TYPE_COUNT] = {0};
        run_counting(world, 90, events);
        cr_expect_eq(events[ORR_CONTACT_BEGIN] > 0, way == 0);
        cr_expect_eq(events[ORR_TRIGGER_ENTER] > 0, way == 0);
        hashes[way] = orr_world_hash(world);
        orr_world_destroy(world);
    }
    cr_expect(hashes[0] == hashes[1] && hashes[0] == hashes[2]);
}

Test(events, a_body_goes_when_its_time_is_up_or_it_leaves_the_world) {
    orr_world *world = new_world(0, true);
    orr_body_def spark = sphere_at(0.1, (v3){0});
    spark.lifetime = 1;
    orr_id first = add(world, spark),
           runaway = add(world, moving(sphere_at(1, (v3){0, -99900, 0}), (v3){0, -900, 0}));
    cr_expect_eq(run_until(world, ORR_REMOVED)->a, runaway);
    cr_expect_eq(orr_world_tick(world), 7);
    spark.position[0] = 5;
    orr_id second = run_command(world, (orr_command){ORR_DO_SPAWN, .def = spark});
    cr_expect(run_until(world, ORR_REMOVED)->a == first && orr_world_tick(world) == 60);
    cr_expect(run_until(world, ORR_REMOVED)->a == second && orr_world_tick(world) == 67);
    orr_world_destroy(world);
}
