// Checks that the state is finite and within its limits, and that events pair up and agree with it.
#define _GNU_SOURCE
#include "audit.h"

#include "base/hash.h"
#include "orrery/poses.h"

#include <inttypes.h>
#include <search.h>
#include <stdarg.h>
#include <unistd.h>

#define ROUNDING 1.001

void breach(const orr_world *world, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "tick %" PRIu64 ": ", world ? orr_world_tick(world) : 0);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    _exit(1);
}

static void admit(audit *self, orr_id id) {
    while (self->bodies.count <= id) *ORR_APPEND(&self->bodies) = (audited_body){0};
    self->bodies.items[id].alive = true;
}

audit audit_open(const orr_world *world, census *seen) {
    audit self = {.seen = seen};
    orr_body_state body;
    for (size_t at = 0; orr_world_next(world, &at, &body);) admit(&self, body.id);
    return self;
}

void audit_close(audit *self) {
    ORR_RELEASE_ARRAY(&self->bodies);
    tdestroy(self->touches, free);
}

static bool is_alive(const audit *self, orr_id id) {
    return id < self->bodies.count && self->bodies.items[id].alive;
}

static int compare_text(const void *a, const void *b) {
    return strcmp(a, b);
}

static void pair_up(audit *self, const orr_world *world, const orr_event *event) {
    bool begins = event->type == ORR_CONTACT_BEGIN || event->type == ORR_TRIGGER_ENTER;
    bool solid = event->type == ORR_CONTACT_BEGIN || event->type == ORR_CONTACT_END;
    char pair[128];
    snprintf(pair, sizeof pair, "%s of %" PRIu64 " %s and %" PRIu64 " %s", solid ? "contact" : "overlap",
             event->a, event->part_a ? event->part_a : "", event->b, event->part_b ? event->part_b : "");
    insist(solid ? event->a < event->b : event->a != event->b, world, "the %s is out of order", pair);
    char **open = tfind(pair, &self->touches, compare_text), *kept = open ? *open : NULL;
    insist(begins == !open, world, "the %s %s", pair, begins ? "begins twice" : "ends, and had not begun");
    if (begins)
        tsearch(strdup(pair), &self->touches, compare_text);
    else
        tdelete(pair, &self->touches, compare_text);
    free(kept);
    self->bodies.items[event->a].touches += begins ? 1 : -1;
    self->bodies.items[event->b].touches += begins ? 1 : -1;
    self->seen->features[SAW_EVENTS_OF_PARTS] += event->part_a || event->part_b;
}

static void check_event(audit *self, const orr_world *world, const orr_event *event) {
    const char *name = orr_event_name(event->type);
    self->seen->events[event->type]++, self->seen->features[SAW_EVENTS]++;
    insist(event->tick == orr_world_tick(world), world, "%s is dated %" PRIu64, name, event->tick);
    if (event->type == ORR_EMIT) return;
    if (event->type == ORR_SPAWNED) {
        insist(event->a >= self->bodies.count, world, "id %" PRIu64 " is used again", event->a);
        admit(self, event->a);
    }
    insist(is_alive(self, event->a) && (!event->b || is_alive(self, event->b)), world,
           "%s of %" PRIu64 " and %" PRIu64 " names a body that is gone", name, event->a, event->b);
    if (event->type == ORR_CONTACT_BEGIN || event->type == ORR_HIT)
        insist(isfinite(v3_length(V3(event->point)) + event->impulse + event->speed) && event->impulse >= 0 &&
                   fabs(v3_length(V3(event->normal)) - 1) < 0.01,
               world, "%s of %" PRIu64 " and %" PRIu64 " has x %g, impulse %g and a normal of length %g",
               name, event->a, event->b, event->point[0], event->impulse, v3_length(V3(event->normal)));
    if (event->type <= ORR_TRIGGER_EXIT) pair_up(self, world, event);
    if (event->type != ORR_REMOVED) return;
    audited_body *body = &self->bodies.items[event->a];
    insist(!body->touches, world, "body %" PRIu64 " is removed with %u touches open", event->a,
           body->touches);
    body->alive = false;
}

static bool is_unit(const float rotation[4]) {
    return fabs(v3_dot(V3(rotation), V3(rotation)) + rotation[3] * rotation[3] - 1) < ROUNDING - 1;
}

static void check_body(const orr_world *world, const orr_body_state *body) {
    double speed = v3_length(V3(body->velocity)), spin = v3_length(V3(body->angular_velocity));
    insist(isfinite(v3_length(V3(body->position))) && is_unit(body->rotation), world,
           "body %" PRIu64 " is at %g %g %g, with a rotation whose w is %g", body->id, body->position[0],
           body->position[1], body->position[2], body->rotation[3]);
    insist(speed <= ORR_MAX_SPEED * ROUNDING && spin <= ORR_MAX_SPIN * ROUNDING, world,
           "body %" PRIu64 " has speed %g and spin %g", body->id, speed, spin);
    insist(!body->asleep || (speed == 0 && spin == 0 && !body->agent.move), world,
           "body %" PRIu64 " sleeps, and moves or is an agent", body->id);
    insist(isfinite(body->agent.heading + body->animation_seconds) &&
               v3_length(V3(body->agent.controls)) < sqrt(3) * ROUNDING,
           world, "body %" PRIu64 " has a heading, controls or animation time out of range", body->id);
    orr_part_pose bones[8];
    size_t count = orr_world_bones(world, body->id, bones, ORR_COUNT_OF(bones));
    for (size_t i = 0; i < ORR_MIN(count, ORR_COUNT_OF(bones)); i++)
        insist(isfinite(v3_length(V3(bones[i].position))) && is_unit(bones[i].rotation), world,
               "part %zu of body %" PRIu64 " has no proper pose", i, body->id);
}

static void count_body(audit *self, const orr_body_state *body) {
    uint64_t *features = self->seen->features, *state = &self->bodies.items[body->id].state, before = *state;
    *state = body->agent.state ? orr_hash_bytes(body->agent.state, strlen(body->agent.state), 0) : 0;
    features[SAW_CHANGED_STATES] += before && *state && before != *state;
    features[SAW_SLEEPERS] += body->asleep;
    features[SAW_GROUNDED_WALKERS] += body->agent.move == ORR_WALK && body->agent.grounded;
    features[SAW_GROUNDED_CARS] += body->agent.move == ORR_CAR && body->agent.grounded;
    features[SAW_FLIERS] += body->agent.move == ORR_FLY;
    features[SAW_PLAYING_RIGS] += body->animation != NULL;
}

void audit_tick(audit *self, const orr_world *world) {
    size_t count;
    const orr_event *events = orr_world_events(world, &count);
    for (size_t i = 0; i < count; i++) check_event(self, world, &events[i]);
    uint32_t alive = 0, present = 0;
    for (uint32_t id = 0; id < self->bodies.count; id++) alive += self->bodies.items[id].alive;
    orr_body_state body;
    for (size_t at = 0; orr_world_next(world, &at, &body); present++) {
        insist(is_alive(self, body.id), world, "body %" PRIu64 " is there, against its events", body.id);
        check_body(world, &body);
        count_body(self, &body);
    }
    orr_counts counts = orr_world_counts(world);
    insist(alive == present && alive == counts.bodies, world,
           "events leave %u bodies, but %u are listed and %u counted", alive, present, counts.bodies);
    self->seen->features[SAW_HIDDEN_BODIES] += orr_world_hidden_count(world);
    self->seen->features[SAW_DROPPED_OVERLAPS] += counts.dropped_overlaps;
}
