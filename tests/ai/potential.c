// The potential function, and the way out of its traps.
#include "stage.h"

AI_SUITE(potential);

static const char *ball(double x, double z, double radius, const char *motion) {
    return text_of(", {'sphere': %g, 'motion': '%s', 'position': [%g, 0.25, %g]}", radius, motion, x, z);
}

static void set_field(const char *agent, const char *escape, const char *obstacles) {
    set_scene(text_of(
        "{'gravity': [0, 0, 0], 'bodies': [{'name': 'a', 'sphere': 0.25, 'position': [0, 0.25, 0], 'agent': "
        "{%s, 'steer': [{'do': 'potential', 'target': [10, 0.25, 0], 'escape': %s}]}}%s]}",
        agent, escape, obstacles));
}

static const char *u_trap(const char *motion) {
    const char *trap = "";
    for (int i = -4; i <= 4; i++) trap = text_of("%s%s", trap, ball(6, i / 2.0, 0.4, motion));
    for (int i = 16; i < 24; i++)
        trap = text_of("%s%s", trap, ball((i >> 1) / 2.0, i % 2 ? 2 : -2, 0.4, motion));
    return trap;
}

Test(potential, it_follows_the_formula_step_for_step) {
    set_field("'max_speed': 3", "false",
              text_of("%s, {'name': 'b', 'sphere': 0.5, 'motion': 'kinematic', 'position': [8, 0.25, 5], "
                      "'velocity': [0, 0, -1]}",
                      ball(5, 0.3, 1, "static")));
    v3 at = {0}, goal = {10, 0, 0};
    for (int tick = 0; v3_length(v3_add(goal, at, -1)) > 0.05; tick++) {
        v3 centres[] = {{5, 0, 0.3}, {8, 0, 5 - tick / 60.0}}, way = v3_add(goal, at, -1);
        way = v3_add((v3){0}, way, 1 / v3_length(way));
        for (int i = 0; i < 2; i++) {
            v3 away = v3_add(at, centres[i], -1);
            way = v3_add(way, away, 0.1 / pow(v3_length(away) - (i ? 0.75 : 1.25), 2) / v3_length(away));
        }
        at = v3_add(at, way, 0.05 / v3_length(way));
        play(1);
        cr_assert_lt(distance_to("a", at.x, at.z), 1e-3, "at tick %d", tick);
    }
    cr_expect_eq(play_until(ORR_ARRIVED, 9), 1);
}

Test(potential, the_published_walk_takes_218_steps) {
    set_field("'max_speed': 3", "false", ball(5, 0.3, 1, "static"));
    expect_near(play_until(ORR_ARRIVED, 300), 218, 1);
}

Test(potential, it_escapes_each_trap_that_holds_the_plain_formula) {
    const char *traps[] = {
        ball(5, 0, 1, "static"),    ball(5, 0, 1, "dynamic"),
        u_trap("static"),           u_trap("kinematic"),
        ball(11.4, 0, 1, "static"), text_of(", %s", block((v3){0.2, 1, 6}, (v3){5, 0, 0}))};
    const char *agents[] = {"'max_speed': 3", "'max_speed': 3, 'max_accel': 6", "'max_speed': 50",
                            "'max_speed': 3, 'move': 'fly'"};
    for (size_t i = 0; i < ORR_COUNT_OF(traps); i++) {
        set_field(agents[0], "false", traps[i]);
        cr_expect_not(play_until(ORR_ARRIVED, 600), "trap %zu", i);
        for (size_t k = 0; k < ORR_COUNT_OF(agents); k++) {
            set_field(agents[k], "true", traps[i]);
            cr_expect(play_until(ORR_ARRIVED, 2000) && !event_counts[ORR_UNREACHABLE], "trap %zu, %s", i,
                      agents[k]);
        }
    }
}

Test(potential, it_gives_up_on_a_target_that_is_walled_off) {
    const char *around_goal = "", *around_agent = "";
    for (int i = 0; i < 20; i++) {
        around_goal = text_of("%s%s", around_goal,
                              ball(10 + 2 * cos(i * PI / 10), 2 * sin(i * PI / 10), 0.4, "static"));
        around_agent =
            text_of("%s%s", around_agent, ball(2 * cos(i * PI / 10), 2 * sin(i * PI / 10), 0.4, "static"));
    }
    const char *walls[] = {around_goal, around_agent, ball(10, 0, 1, "static")};
    for (size_t i = 0; i < ORR_COUNT_OF(walls); i++) {
        set_field("'max_speed': 3", "true", walls[i]);
        play(1500);
        cr_expect(event_counts[ORR_UNREACHABLE] == 1 && !event_counts[ORR_ARRIVED], "walls %zu", i);
        cr_expect_eq(v3_length(velocity_of("a")), 0);
    }
}
