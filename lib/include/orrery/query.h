// Asking a world what is where. Queries change no result of a later tick.
#pragma once

#include "orrery/player.h"

// All zero meets every solid body.
typedef struct orr_filter {
    uint32_t skip_layers;        // pass through bodies that have no other layer than these
    orr_id ignore;               // and through this body
    const char *kind;            // meet only this kind, unless NULL
    bool triggers;               // meet triggers too
    const orr_audience *seen_by; // pass through what is hidden from it, unless NULL
} orr_filter;

typedef enum orr_probe_type { ORR_PROBE_RAY, ORR_PROBE_SPHERE, ORR_PROBE_BOX } orr_probe_type;

// A point, sphere or box at `origin`. A cast moves it by `travel`; an overlap leaves it there.
typedef struct orr_probe {
    orr_probe_type type;
    float radius;          // sphere
    float half_extents[3]; // box
    float rotation[4];     // box; all zero is no rotation
    double origin[3];
    float travel[3];
    orr_filter filter;
} orr_probe;

typedef struct orr_hit {
    orr_id body;      // 0 for a miss
    const char *part; // its name, or NULL; holds until the world next changes
    float fraction;   // of the travel; 0 if the probe starts inside
    double point[3];
    float normal[3]; // out of the body
} orr_hit;

// The first thing in each probe's way; of equals, the lowest id. A batch runs on the host's threads.
ORR_API bool orr_world_cast(orr_world *world, const orr_probe *probes, size_t count, orr_hit *hits,
                            orr_error *error);

typedef struct orr_overlap {
    uint32_t probe; // its index in the batch
    orr_id body;
    const char *part;
} orr_overlap;

// Every shape that each probe overlaps, ordered by probe, id and part. The array holds until the next
// query, or until the world changes.
ORR_API bool orr_world_overlap(orr_world *world, const orr_probe *probes, size_t count,
                               const orr_overlap **found, size_t *found_count, orr_error *error);

// Lag compensation: the same two, with every body and bone where it was at `tick`, which may have a fraction.
// A tick further back than the settings' `history` counts as the oldest that is kept, and a later one as now.
// A body goes back no further than its last teleport. One that has been spawned since, or removed, is not
// met.
ORR_API bool orr_world_cast_at(orr_world *world, double tick, const orr_probe *probes, size_t count,
                               orr_hit *hits, orr_error *error);
ORR_API bool orr_world_overlap_at(orr_world *world, double tick, const orr_probe *probes, size_t count,
                                  const orr_overlap **found, size_t *found_count, orr_error *error);

typedef struct orr_penetration {
    orr_id a, b; // a < b
    const char *part_a, *part_b;
    float depth;
    float normal[3]; // from a to b
} orr_penetration;

// Every pair of shapes that overlaps now, static pairs aside, in id order. It holds as long as the above.
ORR_API const orr_penetration *orr_world_penetrations(orr_world *world, size_t *count);
