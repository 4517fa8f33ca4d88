// Looking closely at a world: a body's whole definition, overlays, and how two worlds differ.
#pragma once

#include "orrery/player.h"
#include "schema/writer.h"

// A body's definition as it is now, with its lists and strings in the arena. False if there is no such body.
// A rig has its bones in `shape.parts`, in metres and in their present poses: set the type of the shape to
// ORR_COMPOUND to write it as one. `lifetime` is what is left of it.
bool orr_world_describe(const orr_world *world, orr_id id, orr_arena *arena, orr_body_def *def);

// A body's `visible_to` alone. The list goes in the arena.
orr_names orr_world_visible_to(const orr_world *world, orr_id id, orr_arena *arena);

enum { ORR_MAX_OVERLAY_ITEMS = 4096 };

typedef enum orr_overlay {
    ORR_OVERLAY_CONTACTS,
    ORR_OVERLAY_SLEEPERS,
    ORR_OVERLAY_AGENTS,
    ORR_OVERLAY_GRID,
    ORR_OVERLAY_COUNT,
} orr_overlay;

// Ends with NULL.
extern const char *const orr_overlay_names[ORR_OVERLAY_COUNT + 1];

// Writes one value, as proto/README.md has it, without what is hidden from the audience.
void orr_write_overlay(const orr_world *world, orr_overlay overlay, const orr_audience *audience,
                       orr_writer *writer);

typedef struct orr_difference {
    orr_id body;      // 0 for a field of the world
    const char *name; // the body's, or NULL
    // A path such as "position", "props.health" or "agent.steer[0].target"; "exists" for a body that one
    // lacks.
    const char *field;
    const orr_value *values[2]; // never NULL: what one lacks is null
} orr_difference;

// Finds the first thing that differs: the world's own fields, then each body's in id order, then the planner
// and the contacts. False if nothing does. All that it gives is in the arena.
bool orr_worlds_differ(const orr_world *a, const orr_world *b, orr_arena *arena, orr_difference *difference);
