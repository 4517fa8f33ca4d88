// State machines, and the refusal of bad agents.
#include "stage.h"

AI_SUITE(tasks);

#define expect_state(wanted) cr_expect_str_eq(named("a").agent.state, wanted)

// It walks east until the transition fires, and then seeks what it noticed.
static void set_watcher(const char *transition, const char *others) {
    const char *agent = text_of("'states': [{'name': 'watch', 'steer': [{'do': 'arrive', 'target': [8, 0, "
                                "0]}], 'transitions': [{%s, 'to': 'act'}]},"
                                "{'name': 'act', 'steer': [{'do': 'seek', 'target': '@noticed'}]}]",
                                transition);
    set_stage(FLOOR ", %s, %s", walker("a", 0, 0, agent), others);
}

static const char *prey(double x, double z) {
    return text_of("{'kind': 'prey', 'sphere': 0.5, 'motion': 'static', 'position': [%g, 0.5, %g]}", x, z);
}

// 0 if it does not.
static int ticks_to_act(void) {
    for (int tick = 1; tick <= 400; tick++) {
        play(1);
        if (strcmp(named("a").agent.state, "act") == 0) return tick;
    }
    return 0;
}

Test(tasks, each_condition_fires_when_it_should) {
    const char *wall = text_of("%s, %s", prey(3, 4), block((v3){4, 1, 0.1}, (v3){-1, 1, 2}));
    const struct {
        const char *transition, *others;
        int tick;
    } cases[] = {
        {"'on': 'timer', 'seconds': 1.5", "", 90},
        {"'on': 'near', 'kind': 'prey', 'range': 3", prey(10, 0), 181},
        {"'on': 'near', 'kind': 'prey', 'range': 3, 'seconds': 0.5", prey(10, 0), 210},
        {"'on': 'near', 'kind': 'wolf', 'range': 30", prey(10, 0), 0},
        {"'on': 'far', 'kind': 'prey', 'range': 3", prey(-2, 0), 61},
        {"'on': 'sight', 'kind': 'prey', 'range': 9", prey(-2, 0), 1},
        {"'on': 'sight', 'kind': 'prey', 'range': 9, 'cone': 3", prey(-2, 0), 0},
        {"'on': 'sight', 'kind': 'prey', 'range': 9", wall, 91},
        {"'on': 'no_sight', 'kind': 'prey', 'range': 9, 'cone': 1.5708", prey(6, 4), 61},
        {"'on': 'contact', 'kind': 'prey'", prey(5, 0), 121},
        {"'on': 'contact'", prey(5, 0), 121},
        {"'on': 'contact', 'kind': 'zone'",
         "{'kind': 'zone', 'box': [1, 1, 1], 'motion': 'static', 'trigger': true, 'position': [4.5, 1, 0]}",
         91},
        {"'on': 'arrived'", "", 239},
        {"'on': 'unreachable'", "", 0},
    };
    for (size_t i = 0; i < ORR_COUNT_OF(cases); i++) {
        set_watcher(cases[i].transition, cases[i].others);
        int tick = ticks_to_act();
        cr_expect(abs(tick - cases[i].tick) <= (cases[i].tick > 1 && i), "%s fired at %d",
                  cases[i].transition, tick);
    }
}

Test(tasks, it_notices_the_nearest_that_it_can_see) {
    set_watcher("'on': 'sight', 'kind': 'prey', 'range': 20",
                text_of("%s, %s, %s, %s", prey(-9, 0), prey(0, 3), prey(0, -6),
                        block((v3){2, 1, 0.1}, (v3){0, 1, 2})));
    play(300);
    expect_near(distance_to("a", 0, -6), 1, 0.02);
}

Test(tasks, a_steering_list_overrides_the_states_until_it_is_emptied) {
    set_watcher("'on': 'timer', 'seconds': 1", "");
    order("{'do': 'steer', 'body': 'a', 'steer': [{'do': 'velocity', 'velocity': [0, 0, 1]}]}");
    play(119);
    expect_state("watch");
    expect_near(distance_to("a", 0, 2), 0, 1e-3);
    order("{'do': 'steer', 'body': 'a', 'steer': []}");
    cr_expect_eq(ticks_to_act(), 59);
}

Test(tasks, setting_the_same_states_keeps_their_progress_and_state_picks_one) {
    const char *set = "{'do': 'set', 'body': 'a', 'agent': {'max_speed': 3, %s 'states': [{'name': 'watch', "
                      "'transitions': [{'on': 'timer', 'seconds': 1, 'to': 'act'}]}, {'name': 'act'}]}}";
    set_stage(FLOOR ", %s", walker("a", 0, 0, ""));
    for (int tick = 0; tick < 61; tick++) order(set, "");
    expect_state("act");
    order(set, "'state': 'watch',");
    expect_state("watch");
    order("{'do': 'set', 'body': 'a', 'agent': null}");
    cr_expect(named("a").agent.move == ORR_NO_AGENT && !named("a").agent.state &&
              !orr_world_counts(stage).agents);
}

Test(tasks, the_built_in_guards_patrol_chase_and_go_back) {
    stage = orr_scene_open("examples/scenes/guards.json", NULL);
    cr_assert(stage);
    const char *story[] = {"patrol", "chase", "return", "patrol"};
    size_t told = 0;
    for (int tick = 0; tick < 3600 && told < ORR_COUNT_OF(story); tick++) {
        play(1);
        told += strcmp(named("south").agent.state, story[told]) == 0;
    }
    cr_expect_eq(told, ORR_COUNT_OF(story));
}

Test(tasks, a_bad_behaviour_or_state_is_refused_with_its_line_and_the_nearest_name) {
    const char *cases[][2] = {
        {"'steer': [\n{'do': 'folow_path'}]",
         ":2:8: 'do' is 'folow_path'; expected a known word, such as 'follow_path'"},
        {"'steer': [\n{'do': 'flee', 'target': 1, 'rnage': 2}]",
         ":2:29: unknown key 'rnage' in a behaviour; the nearest known one is 'range'"},
        {"'steer': [\n{'do': 'follow_path', 'path': []}]", ":2:31: 'path' has 0 points"},
        {"'steer':\n[{'do': 'avoid'}, {'do': 'avoid'}]", ":2:1: 'steer' has 'avoid' twice"},
        {"'states': [{'name': 'x', 'steer': [\n{'do': 'seek', 'target': 'gaurd'}]}]",
         ":2:26: there is no body named 'gaurd'; the nearest name is 'guard'"},
        {"'states': [{'name': 'patrol', 'transitions': [{'on': 'arrived', 'to': 'patrol'},\n{'on': "
         "'arrived', 'to': 'petrol'}]}]",
         ":2:25: 'to' is 'petrol', which is no state; the nearest one is 'patrol'"},
        {"'states': [{'name': 'x', 'transitions': [\n{'on': 'sigth', 'to': 'x'}]}]",
         ":2:8: 'on' is 'sigth'; expected a known word, such as 'sight'"},
        {"'states': [{'name': 'x', 'transitions': [\n{'on': 'timer', 'to': 'x'}]}]",
         ":2:1: 'seconds' is missing"},
        {"'states': [{'name': 'x'},\n{'name': 'x'}]", ":2:10: there is already a state named 'x'"},
        {"'states': [{'name': 'idle'}],\n'state': 'idel'",
         ":2:10: 'state' is 'idel', which is no state; the nearest one is 'idle'"},
        {"\n'turn_radius': 3", ":2:16: the key 'turn_radius' does not go with 'move': 'walk'"},
    };
    for (size_t i = 0; i < ORR_COUNT_OF(cases); i++) {
        orr_error error;
        cr_expect_null(orr_scene_open(
            scratch_file("bad.json", text_of("{'bodies': [%s]}", walker("guard", 0, 0, cases[i][0]))),
            &error));
        expect_text(error.message, double_quoted(cases[i][1]));
    }
}
