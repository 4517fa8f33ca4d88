// What the engine's tests share. It calls nothing of Criterion, so that the driver of `make determinism` can
// link it on any CPU.
#include "support.h"

#include "base/hash.h"

#include <stdio.h>
#include <stdlib.h>

void require(bool good, const char *complaint) {
    if (good) return;
    fprintf(stderr, "%s\n", complaint);
    abort();
}

v3 v3_add(v3 a, v3 b, double factor) {
    return (v3){a.x + b.x * factor, a.y + b.y * factor, a.z + b.z * factor};
}

v3 v3_cross(v3 a, v3 b) {
    return (v3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

double v3_dot(v3 a, v3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

double v3_length(v3 a) {
    return sqrt(v3_dot(a, a));
}

v3 v3_rotate(const float rotation[4], v3 a) {
    v3 across = v3_cross(V3(rotation), a);
    return v3_add(v3_add(a, across, 2.0 * rotation[3]), v3_cross(V3(rotation), across), 2);
}

uint32_t roll(dice *rng, uint32_t sides) {
    rng->state = orr_mix(rng->state + 1);
    return (uint32_t)(rng->state % sides);
}

double uniform(dice *rng, double low, double high) {
    return low + (high - low) * roll(rng, 1U << 30) / (1U << 30);
}

// One statement for each draw: C leaves the order of an initialiser's parts open.
v3 random_v3(dice *rng, double reach) {
    double x = uniform(rng, -reach, reach);
    double y = uniform(rng, -reach, reach);
    return (v3){x, y, uniform(rng, -reach, reach)};
}

void random_rotation(dice *rng, float rotation[4]) {
    v3 axis = random_v3(rng, 1);
    double w = uniform(rng, -1, 1), length = sqrt(v3_dot(axis, axis) + w * w);
    PUT(rotation, v3_add((v3){0}, axis, 1 / length));
    rotation[3] = (float)(w / length);
}

orr_shape random_shape(dice *rng, double least, double most) {
    orr_shape shape = {.type = roll(rng, 3)};
    for (int axis = 0; axis < 3; axis++) shape.half_extents[axis] = (float)uniform(rng, least, most);
    shape.radius = shape.half_extents[0];
    shape.half_length = shape.type == ORR_CAPSULE ? shape.half_extents[1] : 0;
    return shape;
}

orr_world *new_world(double gravity, bool sleep) {
    orr_world *world = orr_world_create();
    orr_settings settings = orr_default_settings();
    settings.gravity[1] = (float)-gravity;
    settings.sleep = sleep;
    orr_error error;
    require(orr_world_configure(world, &settings, &error), error.message);
    return world;
}

static orr_body_def shape_at(orr_shape shape, v3 position) {
    orr_body_def def = orr_default_body();
    def.shape = shape;
    PUT(def.position, position);
    return def;
}

orr_body_def sphere_at(double radius, v3 position) {
    return shape_at((orr_shape){ORR_SPHERE, .radius = (float)radius}, position);
}

orr_body_def box_at(v3 half, v3 position) {
    return shape_at((orr_shape){ORR_BOX, .half_extents = {(float)half.x, (float)half.y, (float)half.z}},
                    position);
}

orr_body_def cube_at(v3 position) {
    return box_at((v3){0.5, 0.5, 0.5}, position);
}

orr_body_def capsule_at(double radius, double half_length, v3 position) {
    return shape_at((orr_shape){ORR_CAPSULE, .radius = (float)radius, .half_length = (float)half_length},
                    position);
}

orr_body_def compound_at(const orr_part *parts, uint32_t count, v3 position) {
    return shape_at((orr_shape){ORR_COMPOUND, .parts = parts, .part_count = count}, position);
}

orr_body_def fixed(orr_body_def def) {
    def.motion = ORR_STATIC;
    return def;
}

orr_body_def moving(orr_body_def def, v3 velocity) {
    PUT(def.velocity, velocity);
    return def;
}

orr_part part_at(orr_body_def def, const char *name) {
    orr_part part = {.shape = def.shape, .name = name};
    PUT(part.position, V3(def.position));
    memcpy(part.rotation, def.rotation, sizeof part.rotation);
    return part;
}

orr_id add(orr_world *world, orr_body_def def) {
    orr_error error = {0};
    orr_id id = orr_world_add(world, &def, &error);
    require(id != 0, error.message);
    return id;
}

orr_id add_ground(orr_world *world) {
    return add(world, fixed(box_at((v3){200, 1, 200}, (v3){0, -1, 0})));
}

orr_id add_terrain(orr_world *world, uint32_t cells, double cell_size, double (*height)(double x, double z)) {
    uint32_t side = cells + 1;
    float *vertices = orr_alloc(sizeof(float[3]) * side * side);
    uint32_t *triangles = orr_alloc(sizeof(uint32_t[6]) * cells * cells), *next = triangles;
    for (uint32_t i = 0; i < side * side; i++) {
        uint32_t column = i % side, row = i / side;
        double x = (column - cells / 2.0) * cell_size, z = (row - cells / 2.0) * cell_size;
        PUT(&vertices[3 * i], (v3){x, height ? height(x, z) : 0, z});
        if (column == cells || row == cells) continue;
        memcpy(next, (uint32_t[]){i, i + side, i + 1, i + 1, i + side, i + side + 1}, sizeof(uint32_t[6]));
        next += 6;
    }
    orr_mesh_def mesh = {vertices, side * side, triangles, 2 * cells * cells};
    orr_error error;
    require(orr_world_add_mesh(world, "terrain", &mesh, &error), error.message);
    orr_free(vertices);
    orr_free(triangles);
    return add(world, fixed(shape_at((orr_shape){ORR_MESH, .mesh = "terrain"}, (v3){0})));
}

void run(orr_world *world, int ticks) {
    while (ticks--) orr_world_step(world, NULL, 0, NULL);
}

orr_id run_command(orr_world *world, orr_command command) {
    orr_outcome outcome;
    orr_world_step(world, &command, 1, &outcome);
    require(outcome.error.status == ORR_OK, outcome.error.message);
    return outcome.id;
}

orr_command set_command(orr_id id, orr_body_def def, uint64_t keys) {
    return (orr_command){ORR_DO_SET, .body.id = id, .def = def, .keys = keys};
}

orr_body_state state_of(const orr_world *world, orr_id id) {
    orr_body_state state = {0};
    require(orr_world_body(world, id, &state), "a body that the test reads is gone");
    return state;
}

double speed_of(const orr_world *world, orr_id id) {
    orr_body_state state = state_of(world, id);
    return v3_length(V3(state.velocity));
}

int count_events(const orr_world *world, orr_event_type type) {
    size_t count;
    const orr_event *events = orr_world_events(world, &count);
    int found = 0;
    for (size_t i = 0; i < count; i++) found += events[i].type == type;
    return found;
}

void run_counting(orr_world *world, int ticks, int counts[ORR_EVENT_TYPE_COUNT]) {
    while (ticks--) {
        run(world, 1);
        for (orr_event_type type = 0; type < ORR_EVENT_TYPE_COUNT; type++)
            counts[type] += count_events(world, type);
    }
}

static void scramble(void *user, orr_task task, void *context, uint32_t count, uint32_t grain) {
    (void)user;
    for (uint32_t piece = (count + grain - 1) / grain; piece-- > 0;)
        task(context, piece * grain, ORR_MIN(count, (piece + 1) * grain), piece % 7);
}

orr_host scrambling_host(orr_simd simd) {
    return (orr_host){.simd = simd, .parallel_for = scramble, .workers = 7};
}
