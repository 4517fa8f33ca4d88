// The broad phase: which shapes' bounds overlap.
#pragma once

#include "physics/layout.h"

void orr_file_shape(orr_physics *physics, uint32_t shape);
void orr_unfile_shape(orr_physics *physics, uint32_t shape);
// For a shape that has woken. It stays where searches find it until the trees are next brought up to date.
void orr_stir_shape(orr_physics *physics, uint32_t shape);

// Places every awake shape and brings the trees up to date, unless nothing has changed since last time.
void orr_refresh_trees(orr_physics *physics);
// The same, but it builds them afresh, and leaves the fresh one empty.
void orr_rebuild_trees(orr_physics *physics);
// A search for all that a shape may meet on its expected path.
orr_search orr_search_along(const orr_physics *physics, uint32_t shape, void (*visit)(void *, uint32_t),
                            void *context);
// Visits the shapes of all the trees.
void orr_search_shapes(const orr_physics *physics, const orr_search *search);

static inline bool orr_shapes_can_meet(const orr_shape_tag *a, const orr_shape_tag *b) {
    return !(a->flags & b->flags & ORR_SHAPE_STATIC) && a->body != b->body && a->layer & b->mask &&
           b->layer & a->mask;
}

// The list that a pair belongs in, or ORR_PAIR_KIND_COUNT if the two never meet. It also puts A first.
static inline orr_pair_kind orr_classify_pair(const orr_physics *physics, orr_pair *pair) {
    const orr_shape_tag *a = &physics->shapes.tag[pair->shape[0]], *b = &physics->shapes.tag[pair->shape[1]];
    int either = a->flags | b->flags, both = a->flags & b->flags;
    if (!(either & ORR_SHAPE_AWAKE) || !orr_shapes_can_meet(a, b)) return ORR_PAIR_KIND_COUNT;
    int larger = ORR_COMPARE(b->size, a->size);
    bool swap = 4 * ORR_COMPARE(b->type, a->type) + 2 * larger + (b->order < a->order) > 0;
    *pair = (orr_pair){{pair->shape[swap], pair->shape[!swap]}, 0};
    if (either & ORR_SHAPE_DYNAMIC && !(either & ORR_SHAPE_TRIGGER))
        return orr_pair_kind_of(ORR_MAX(a->type, b->type), ORR_MIN(a->type, b->type));
    return both & ORR_SHAPE_EVENTS && physics->settings.events ? ORR_SENSOR_PAIR : ORR_PAIR_KIND_COUNT;
}

// Adds a pair that the search of the trees did not find; for a mesh, with each triangle that `search` may
// meet.
void orr_add_late_pair(const orr_physics *physics, orr_pair_kind kind, orr_pair pair,
                       const orr_search *search);

// Takes the shapes of pile-ups out of the trees until those are next refitted; then adds their pairs.
void orr_hide_pileups(orr_physics *physics);
void orr_pair_pileups(orr_physics *physics);

typedef struct orr_tree_job {
    orr_physics *physics;
    orr_tier tier;
    uint32_t pairs, most_pairs; // of dynamic shapes; the search gives up once there are too many
} orr_tree_job;

// Both work on a range of that tier's twigs.
ORR_DECLARE_KERNEL(orr_task_kernel, orr_refit_kernel);
ORR_DECLARE_KERNEL(orr_task_kernel, orr_pairs_kernel);
