// What the engine's tests share: short ways to build and read a world, and seeded random numbers.
#pragma once

#include "base/memory.h"
#include "orrery.h"

#include <criterion/criterion.h>
#include <math.h>

#define GRAVITY 9.81
#define PI 3.14159265358979323846

typedef struct v3 {
    double x, y, z;
} v3;

#define V3(array) ((v3){(array)[0], (array)[1], (array)[2]})
#define PUT(array, ...)                                                                                      \
    do {                                                                                                     \
        v3 put_value = __VA_ARGS__;                                                                          \
        (array)[0] = put_value.x, (array)[1] = put_value.y, (array)[2] = put_value.z;                        \
    } while (0)

v3 v3_add(v3 a, v3 b, double factor);
v3 v3_cross(v3 a, v3 b);
double v3_dot(v3 a, v3 b);
double v3_length(v3 a);
v3 v3_rotate(const float rotation[4], v3 a);

#define expect_near(value, wanted, tolerance)                                                                \
    do {                                                                                                     \
        double near_value = (value), near_wanted = (wanted);                                                 \
        cr_expect(fabs(near_value - near_wanted) <= (tolerance), "%s is %.7g, wanted %.7g", #value,          \
                  near_value, near_wanted);                                                                  \
    } while (0)

// Ends the test, or the program, unless all is good.
void require(bool good, const char *complaint);

typedef struct dice {
    uint64_t state;
} dice;

uint32_t roll(dice *rng, uint32_t sides);
double uniform(dice *rng, double low, double high);
v3 random_v3(dice *rng, double reach);
void random_rotation(dice *rng, float rotation[4]);
// A sphere, capsule or box, with each measure from `least` to `most`.
orr_shape random_shape(dice *rng, double least, double most);

orr_world *new_world(double gravity, bool sleep);
orr_body_def sphere_at(double radius, v3 position);
orr_body_def box_at(v3 half, v3 position);
orr_body_def cube_at(v3 position);
orr_body_def capsule_at(double radius, double half_length, v3 position);
orr_body_def fixed(orr_body_def def);
orr_body_def moving(orr_body_def def, v3 velocity);
orr_part part_at(orr_body_def def, const char *name);
orr_body_def compound_at(const orr_part *parts, uint32_t count, v3 position);

orr_id add(orr_world *world, orr_body_def def);
// A static box whose top is y = 0.
orr_id add_ground(orr_world *world);
// A static square mesh of `cells` by `cells` quads round the origin, whose heights `height` gives, or is
// flat.
orr_id add_terrain(orr_world *world, uint32_t cells, double cell_size, double (*height)(double x, double z));

void run(orr_world *world, int ticks);
// One tick with one command, which must be accepted.
orr_id run_command(orr_world *world, orr_command command);
orr_command set_command(orr_id id, orr_body_def def, uint64_t keys);
orr_body_state state_of(const orr_world *world, orr_id id);
double speed_of(const orr_world *world, orr_id id);
int count_events(const orr_world *world, orr_event_type type);
// Steps, and adds up the events of each type.
void run_counting(orr_world *world, int ticks, int counts[ORR_EVENT_TYPE_COUNT]);

// A host that cuts work into its smallest pieces and does them last to first, as seven workers.
orr_host scrambling_host(orr_simd simd);
