// What the AI's tests share: worlds and commands written as JSON, with ' for ", and bodies read by name.
#pragma once

#include "tests/engine/support.h"
#include "tests/support/program.h"

#define FLOOR "{'plane': [0, 1, 0, 0]}"
#define AI_SUITE(name) TestSuite(name, .fini = strike_stage, .timeout = 120)

// The world that these functions work on. Each new one replaces the last.
extern orr_world *stage;
// The events of each type since it was set, and the tick of the latest.
extern int event_counts[ORR_EVENT_TYPE_COUNT], event_ticks[ORR_EVENT_TYPE_COUNT];

void set_scene(const char *scene);
// A scene of only these bodies.
#define set_stage(...) set_scene(text_of("{'bodies': [%s]}", text_of(__VA_ARGS__)))
void strike_stage(void);

// A ball of radius 0.5 on the floor. `agent` is its keys after a `max_speed` of 2, unless it gives that.
const char *walker(const char *name, double x, double z, const char *agent);
// A box 4 m long and 2 m wide, with a `max_speed` of 10.
const char *car(double x, double z, const char *agent);
const char *block(v3 half, v3 position);

// The outcome of one tick with one command.
orr_outcome try_order(orr_world *world, const char *command);
// The same on the stage, where it must be accepted.
#define order(...) give_order(text_of(__VA_ARGS__))
void give_order(const char *command);
void play(int ticks);
// Plays until one more of these events has come. Gives the ticks that it took, or 0 if none came in time.
int play_until(orr_event_type type, int most_ticks);

orr_body_state named(const char *name);
v3 position_of(const char *name);
v3 velocity_of(const char *name);
// In the XZ plane.
double distance_to(const char *name, double x, double z);
double distance_between(const char *a, const char *b);
