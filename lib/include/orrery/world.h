// A world: making one, filling it, stepping it and reading it.
//
// Worlds share no mutable state, so different threads may use different worlds; one world is for one
// thread at a time. Running out of memory ends the process.
#pragma once

#include "orrery/command.h"
#include "orrery/event.h"
#include "orrery/host.h"

typedef struct orr_world orr_world;

#define ORR_MAX_HISTORY 1000 // ticks

// Start from orr_default_settings(). Each field is the scene key of the same name.
typedef struct orr_settings {
    double tick_rate;
    float gravity[3];
    bool sleep;
    bool events; // contact and trigger events
    uint64_t seed;
    uint32_t history; // how many ticks back a query may look
} orr_settings;

ORR_API orr_settings orr_default_settings(void);

// An empty world at tick 0, with the default settings and an all-zero host.
ORR_API orr_world *orr_world_create(void);
ORR_API void orr_world_destroy(orr_world *world);

// Only at tick 0.
ORR_API bool orr_world_configure(orr_world *world, const orr_settings *settings, orr_error *error);
ORR_API orr_settings orr_world_settings(const orr_world *world);

// At any time between ticks. The world keeps the host's pointers.
ORR_API bool orr_world_set_host(orr_world *world, const orr_host *host, orr_error *error);

// These build a world as a scene file does: at once, and with no event.
ORR_API bool orr_world_add_mesh(orr_world *world, const char *name, const orr_mesh_def *mesh,
                                orr_error *error);
ORR_API orr_id orr_world_add(orr_world *world, const orr_body_def *def, orr_error *error);
ORR_API bool orr_world_steer(orr_world *world, orr_id agent, orr_steering steer, orr_error *error);
// Replaces an agent's definition, so that its targets can be bodies that were added after it.
ORR_API bool orr_world_set_agent(orr_world *world, orr_id agent, const orr_agent_def *def, orr_error *error);
// Adds a map's walls as one static body, unless it has none, and keeps `go_to` within its edges. Only once.
ORR_API bool orr_world_add_map(orr_world *world, const orr_map_def *map, orr_error *error);

// Puts what is near in the world near in memory, which makes ticks quicker and changes no result. A world
// does so by itself from time to time; call this after adding many bodies, as loading a scene does.
ORR_API void orr_world_tidy(orr_world *world);

// One tick: applies the commands in order, then simulates. `outcomes` is NULL or has room for one a
// command. Once a match has ended, a step refuses every command and the tick stays where it is.
ORR_API void orr_world_step(orr_world *world, const orr_command *commands, size_t count,
                            orr_outcome *outcomes);

ORR_API uint64_t orr_world_tick(const orr_world *world);
ORR_API uint64_t orr_world_hash(const orr_world *world);

// Pointers that the rest return hold until the world next changes.

// The last tick's events, in a fixed order.
ORR_API const orr_event *orr_world_events(const orr_world *world, size_t *count);
ORR_API orr_bytes orr_world_props(const orr_world *world);
// Whether an `end` command was applied, and its result. `result` may be NULL.
ORR_API bool orr_world_ended(const orr_world *world, orr_bytes *result);

typedef struct orr_counts {
    uint32_t bodies, shapes, awake_bodies, agents, contacts;
    uint64_t dropped_overlaps; // between bodies piled on one spot, in the last tick
} orr_counts;

ORR_API orr_counts orr_world_counts(const orr_world *world);

// False if there is no such body.
ORR_API bool orr_world_body(const orr_world *world, orr_id id, orr_body_state *state);
// Visits the bodies in id order: for (size_t at = 0; orr_world_next(world, &at, &state);) ...
ORR_API bool orr_world_next(const orr_world *world, size_t *cursor, orr_body_state *state);
// The body of this name, or 0.
ORR_API orr_id orr_world_find(const orr_world *world, const char *name);
// Returns how many bodies are of this kind, and stores the first `capacity` of them in id order.
ORR_API size_t orr_world_find_kind(const orr_world *world, const char *kind, orr_id *ids, size_t capacity);
