// What the AI's tests share.
#include "stage.h"

#include "schema/schema.h"

orr_world *stage;
int event_counts[ORR_EVENT_TYPE_COUNT], event_ticks[ORR_EVENT_TYPE_COUNT];

void set_scene(const char *scene) {
    orr_error error;
    orr_world_destroy(stage);
    stage = orr_scene_open(scratch_file("stage.json", scene), &error);
    cr_assert(stage, "%s", error.message);
    memset(event_counts, 0, sizeof event_counts);
    memset(event_ticks, 0, sizeof event_ticks);
}

void strike_stage(void) {
    orr_world_destroy(stage);
    remove_scratch_folder();
}

const char *walker(const char *name, double x, double z, const char *agent) {
    return text_of("{'name': '%s', 'sphere': 0.5, 'position': [%.17g, 0.5, %.17g], 'agent': {%s%s}}", name, x,
                   z, strstr(agent, "max_speed") ? "" : "'max_speed': 2, ", agent);
}

const char *car(double x, double z, const char *agent) {
    return text_of("{'name': 'car', 'box': [2, 0.5, 1], 'position': [%g, 0.5, %g], 'agent': {'move': 'car', "
                   "'max_speed': 10, %s}}",
                   x, z, agent);
}

const char *block(v3 half, v3 position) {
    return text_of("{'box': [%g, %g, %g], 'motion': 'static', 'position': [%g, %g, %g]}", half.x, half.y,
                   half.z, position.x, position.y, position.z);
}

static void count_tick(void) {
    size_t count;
    const orr_event *events = orr_world_events(stage, &count);
    for (size_t i = 0; i < count; i++) {
        event_counts[events[i].type]++;
        event_ticks[events[i].type] = (int)events[i].tick;
    }
}

orr_outcome try_order(orr_world *world, const char *command) {
    orr_command read;
    orr_outcome outcome = {0};
    if (orr_read_command(from_json(command), &read, NULL, &(orr_reading){test_arena(), &outcome.error, 0}))
        orr_world_step(world, &read, 1, &outcome);
    return outcome;
}

void give_order(const char *command) {
    orr_outcome outcome = try_order(stage, command);
    cr_assert_eq(outcome.error.status, ORR_OK, "%s", outcome.error.message);
    count_tick();
}

void play(int ticks) {
    for (int tick = 0; tick < ticks; tick++) {
        orr_world_step(stage, NULL, 0, NULL);
        count_tick();
    }
}

int play_until(orr_event_type type, int most_ticks) {
    for (int ticks = 1, before = event_counts[type]; ticks <= most_ticks; ticks++) {
        play(1);
        if (event_counts[type] > before) return ticks;
    }
    return 0;
}

orr_body_state named(const char *name) {
    orr_body_state state;
    if (!orr_world_body(stage, orr_world_find(stage, name), &state)) cr_assert_fail("there is no %s", name);
    return state;
}

v3 position_of(const char *name) {
    orr_body_state state = named(name);
    return V3(state.position);
}

v3 velocity_of(const char *name) {
    orr_body_state state = named(name);
    return V3(state.velocity);
}

double distance_to(const char *name, double x, double z) {
    return hypot(position_of(name).x - x, position_of(name).z - z);
}

double distance_between(const char *a, const char *b) {
    return v3_length(v3_add(position_of(a), position_of(b), -1));
}
