// Who may see a body or an event.
#pragma once

#include "base/memory.h"
#include "orrery/player.h"
#include "schema/writer.h"

// The names that are sent a body: its `visible_to`, and its owner too unless that is everyone anyway.
orr_names audience_of(orr_names visible_to, const char *owner, orr_arena *arena);

// The last tick of a world, for finding who may see its events.
typedef struct event_sight {
    const orr_world *world;
    bool hides;                           // some body, or did until this tick
    ORR_ARRAY(const orr_event *) removed; // of hidden bodies, in id order
    orr_arena arena;
} event_sight;

event_sight event_sight_of(const orr_world *world);
void event_sight_free(event_sight *self);
// Of its two bodies. They last until the next call.
void event_audiences(event_sight *self, const orr_event *event, orr_names audiences[2]);

// NULL sees all.
bool sees_event(const orr_audience *audience, const orr_event *event, const orr_names audiences[2]);
// Writes those of the last tick that the audience may see, and returns how many.
size_t write_visible_events(const orr_world *world, const orr_audience *audience, orr_writer *writer);
