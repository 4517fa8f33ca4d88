// What every fuzz target asks of the product.
#include "tests/fuzz/fuzz.h"

#include "formats/snapshot.h"
#include "orrery/state.h"
#include "proto/codec.h"
#include "schema/text.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

const fuzz_target *const fuzz_targets[] = {&scene_target, &commands_target,  &rig_target,    &obj_target,
                                           &map_target,   &recording_target, &state_target,  &frames_target,
                                           &http_target,  &token_target,     &packed_target, &rules_target,
                                           NULL};

FILE *fuzz_log;

void fail_check(const char *file, int line, const char *check, const char *reason) {
    FILE *log = fuzz_log ? fuzz_log : stderr;
    fprintf(log, "%s:%d: this does not hold: %s\n%s\n", file, line, check, reason);
    fflush(log);
    abort();
}

void require_showable(const orr_error *error) {
    const char *text = error->message;
    for (size_t left = strlen(text), step; left > 0; text += step, left -= step) {
        step = orr_utf8_step(text, left);
        REQUIRE_OK(step > 0 && !orr_is_control(text, step), *error);
    }
}

bool refused(const orr_error *error) {
    REQUIRE_OK(error->status != ORR_OK && *error->message, *error);
    require_showable(error);
    return false;
}

bool same_bytes(orr_bytes a, orr_bytes b) {
    return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}

static void require_finite(const orr_world *world) {
    orr_body_state body;
    for (size_t at = 0; orr_world_next(world, &at, &body);)
        for (int i = 0; i < 3; i++)
            REQUIRE(isfinite(body.position[i] + body.rotation[i] + body.rotation[3] + body.velocity[i] +
                             body.angular_velocity[i]));
}

static void write_snapshot(const orr_world *world, orr_buffer *out) {
    orr_writer writer = {.encoding = &orr_msgpack, .out = out};
    orr_open_map(&writer);
    orr_write_snapshot_entries(world, &writer);
    orr_close(&writer);
    orr_write_events(world, &writer);
}

void exercise(orr_world *world) {
    orr_world_step(world, NULL, 0, NULL);
    if (orr_world_tick(world) > ORR_MAX_ID) return; // past the last tick that a state can name
    orr_buffer saved = {0}, shown[2] = {0};
    orr_world_save(world, ORR_SAVE_ALL, &saved);
    orr_world *both[] = {world, orr_world_create()};
    orr_error error;
    REQUIRE_OK(orr_world_restore(both[1], orr_buffer_bytes(&saved), &error), error);
    for (int i = 0; i < 2; i++) {
        orr_world_step(both[i], NULL, 0, NULL);
        require_finite(both[i]);
        write_snapshot(both[i], &shown[i]);
    }
    REQUIRE(same_bytes(orr_buffer_bytes(&shown[0]), orr_buffer_bytes(&shown[1])));
    orr_world_destroy(both[1]);
    orr_buffer_free(&saved);
    for (int i = 0; i < 2; i++) orr_buffer_free(&shown[i]);
}
