// An event is for those who may see both its bodies at the end of its tick, or when they were removed.
#include "server/stream/sight.h"

#include "formats/snapshot.h"
#include "match/inspect.h"

#include <stdlib.h>

orr_names audience_of(orr_names visible_to, const char *owner, orr_arena *arena) {
    if (!visible_to.count || !owner) return visible_to;
    const char **names = orr_arena_alloc(arena, (visible_to.count + 1) * sizeof *names);
    memcpy(names, visible_to.names, visible_to.count * sizeof *names);
    names[visible_to.count] = owner;
    return (orr_names){names, visible_to.count + 1};
}

static int compare_bodies(const void *left, const void *right) {
    return ORR_COMPARE((*(const orr_event *const *)left)->a, (*(const orr_event *const *)right)->a);
}

event_sight event_sight_of(const orr_world *world) {
    event_sight self = {.world = world};
    size_t count = 0;
    const orr_event *events = orr_world_events(world, &count);
    for (size_t i = 0; i < count; i++)
        if (events[i].type == ORR_REMOVED && events[i].to.count) *ORR_APPEND(&self.removed) = &events[i];
    ORR_SORT(&self.removed, compare_bodies);
    self.hides = self.removed.count || orr_world_hidden_count(world);
    return self;
}

void event_sight_free(event_sight *self) {
    orr_free(self->removed.items);
    orr_arena_free(&self->arena);
}

static orr_names body_audience(event_sight *self, orr_id id) {
    const orr_event *wanted = &(orr_event){.a = id}, **removed = NULL;
    if (self->removed.count)
        removed = bsearch(&wanted, self->removed.items, self->removed.count, sizeof wanted, compare_bodies);
    if (removed) return (*removed)->to;
    orr_names visible_to = orr_world_visible_to(self->world, id, &self->arena);
    orr_body_state body = {0};
    if (visible_to.count) orr_world_body(self->world, id, &body);
    return audience_of(visible_to, body.owner, &self->arena);
}

void event_audiences(event_sight *self, const orr_event *event, orr_names audiences[2]) {
    orr_arena_reset(&self->arena);
    audiences[0] = self->hides && event->a ? body_audience(self, event->a) : (orr_names){0};
    audiences[1] = self->hides && event->b ? body_audience(self, event->b) : (orr_names){0};
}

bool sees_event(const orr_audience *audience, const orr_event *event, const orr_names audiences[2]) {
    return !audience ||
           (orr_audience_is_among(audience, event->to) && orr_audience_is_among(audience, audiences[0]) &&
            orr_audience_is_among(audience, audiences[1]));
}

size_t write_visible_events(const orr_world *world, const orr_audience *audience, orr_writer *writer) {
    if (!audience) return orr_write_events(world, writer);
    size_t count = 0, written = 0;
    const orr_event *events = orr_world_events(world, &count);
    event_sight sight = event_sight_of(world);
    for (size_t i = 0; i < count; i++) {
        orr_names audiences[2];
        event_audiences(&sight, &events[i], audiences);
        if (!sees_event(audience, &events[i], audiences)) continue;
        orr_write_event(&events[i], writer);
        written++;
    }
    event_sight_free(&sight);
    return written;
}
