// Taking only the frames that someone is due, and keeping events and seats for them.
#include "server/stream/shutter.h"

#include <math.h>
#include <stdlib.h>

enum {
    MAX_HELD_EVENT_BYTES = 1 << 20,
    // Copying so many takes about a tenth of the stepping thread's time. A match with more at rest gets fewer
    // frames.
    MAX_RESTING_A_SECOND = 4000000,
    // Labelled in each tick before the first frame, with one more for each that is awake and so slows the
    // tick.
    WARM_UP_BODIES = 8192,
};

void shutter_init(shutter *self) {
    *self = (shutter){0};
    if (uv_mutex_init(&self->lock) != 0) abort();
}

void shutter_free(shutter *self) {
    uv_mutex_destroy(&self->lock);
    orr_free(self->wanted.rates.items);
    camera_destroy(self->camera);
    for (uint32_t i = 0; i < self->seats.count; i++) orr_free((char *)self->seats.items[i].player);
    orr_free(self->seats.items);
}

void shutter_set_demand(shutter *self, const demand *wanted) {
    uv_mutex_lock(&self->lock);
    ORR_ASSIGN(&self->wanted.rates, &wanted->rates);
    self->wanted.every_tick = wanted->every_tick;
    self->wanted.event_types = wanted->event_types;
    uv_mutex_unlock(&self->lock);
    self->watched = wanted->rates.count > 0;
}

void shutter_set_seq(shutter *self, const char *player, uint64_t seq) {
    uint32_t at = 0;
    for (uint32_t end = self->seats.count; at < end;) {
        uint32_t middle = at + (end - at) / 2;
        if (strcmp(self->seats.items[middle].player, player) < 0)
            at = middle + 1;
        else
            end = middle;
    }
    if (at == self->seats.count || strcmp(self->seats.items[at].player, player) != 0) {
        ORR_RESIZE(&self->seats, (size_t)self->seats.count + 1);
        frame_seat *seat = &self->seats.items[at];
        memmove(seat + 1, seat, (self->seats.count - 1 - at) * sizeof *seat);
        seat->player = memcpy(orr_alloc(strlen(player) + 1), player, strlen(player) + 1);
    }
    frame_seat *seat = &self->seats.items[at];
    seat->seq = seq;
    if (seq) return;
    orr_free((char *)seat->player);
    memmove(seat, seat + 1, (--self->seats.count - at) * sizeof *seat);
}

bool is_due(double rate, double tick_rate, uint64_t from, uint64_t to) {
    if (rate >= tick_rate) return from != to;
    return floor((double)from * rate / tick_rate) != floor((double)to * rate / tick_rate);
}

// Also gives the types of event that are wanted.
static bool is_anyone_due(shutter *self, const orr_world *world, uint32_t *event_types) {
    uint64_t tick = orr_world_tick(world);
    double tick_rate = orr_world_settings(world).tick_rate;
    uv_mutex_lock(&self->lock);
    bool due = self->hurried || self->wanted.every_tick;
    *event_types = self->wanted.event_types;
    for (uint32_t i = 0; i < self->wanted.rates.count && !due; i++)
        due = is_due(self->wanted.rates.items[i], tick_rate, self->last_tick, tick);
    uv_mutex_unlock(&self->lock);
    return due;
}

// Whether the stepping thread can spare the time for a frame.
static bool is_affordable(shutter *self, const orr_world *world) {
    orr_counts counts = orr_world_counts(world);
    double seconds = (double)(orr_world_tick(world) - self->last_tick) / orr_world_settings(world).tick_rate;
    // What is awake costs more to step than to copy.
    uint32_t resting = counts.bodies - counts.awake_bodies;
    return resting <= seconds * MAX_RESTING_A_SECOND &&
           camera_warm_up(self->camera, world, WARM_UP_BODIES + (size_t)counts.awake_bodies);
}

static frame *take_frame(shutter *self, const orr_world *world, bool urgent) {
    self->hurried = false;
    frame *taken = camera_capture(self->camera, world);
    taken->urgent = urgent || taken->ended;
    taken->restarts = self->restarts;
    self->restarts = false;
    self->last_tick = taken->tick;
    ORR_ASSIGN(&taken->seats, &self->seats);
    for (uint32_t i = 0; i < taken->seats.count; i++)
        taken->seats.items[i].player = orr_arena_string(&taken->arena, taken->seats.items[i].player);
    return taken;
}

frame *shutter_capture(shutter *self, const orr_world *world, feed_occasion occasion) {
    bool watched = self->watched;
    if (occasion == FEED_NEW_WORLD || !watched) {
        camera_destroy(self->camera);
        self->camera = NULL;
    }
    self->restarts |= occasion == FEED_NEW_WORLD;
    if (!watched) return NULL;
    uint32_t event_types = 0;
    bool due = is_anyone_due(self, world, &event_types), ticked = occasion == FEED_TICKED;
    if (!self->camera) self->camera = camera_create();
    if (!ticked && occasion != FEED_STEPPED) return take_frame(self, world, true);
    camera_note_events(self->camera, world, event_types);
    if (ticked && ((due && is_affordable(self, world)) || orr_world_ended(world, NULL)))
        return take_frame(self, world, false);
    frame *shed = camera_shed_events(self->camera, MAX_HELD_EVENT_BYTES);
    if (!shed) return NULL;
    shed->restarts = self->restarts;
    self->restarts = false;
    return shed;
}
