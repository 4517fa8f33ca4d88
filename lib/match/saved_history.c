// The history as records of a saved state, so that a query into the past gives the same after a restore.
#include "base/error.h"
#include "match/saved.h"

typedef struct saved_shape {
    uint64_t order;
    double centre[3];
    float rotation[4];
} saved_shape;

_Static_assert(sizeof(saved_shape) == 48, "docs/library.md gives the layout");

typedef struct tick_record {
    orr_id next_id;
    orr_bytes shapes;
} tick_record;

static const orr_field fields[] = {
    {ORR_FIELD("next_id", orr_whole, tick_record, next_id), ORR_RANGE(0, (double)ORR_MAX_ID + 2)},
    {ORR_FIELD("shapes", orr_blob, tick_record, shapes)},
};

static const orr_table table = {"a saved tick", ORR_ROWS(tick_record, fields), .skips_unknown_keys = true};

static int compare_shapes(const void *left, const void *right) {
    return ORR_COMPARE(((const saved_shape *)left)->order, ((const saved_shape *)right)->order);
}

void orr_save_history(const orr_world *world, orr_buffer *out) {
    ORR_ARRAY(saved_shape) shapes = {0};
    for (uint64_t tick = world->now.tick - world->history.kept; tick < world->now.tick; tick++) {
        const orr_past_tick *entry = &world->history.ring.items[tick % world->now.settings.history];
        shapes.count = 0;
        for (uint32_t i = 0; i < entry->shapes.count; i++) {
            const orr_past_shape *past = &entry->shapes.items[i];
            if (!orr_is_still_there(&world->physics, past)) continue;
            saved_shape *saved = ORR_APPEND(&shapes);
            saved->order = past->order;
            orr_put_point(saved->centre, past->placement.centre);
            memcpy(saved->rotation, past->placement.rotation.raw, sizeof saved->rotation);
        }
        ORR_SORT(&shapes, compare_shapes);
        orr_bytes bytes = {(const uint8_t *)shapes.items, shapes.count * sizeof *shapes.items};
        orr_pack_struct(&table, &(tick_record){entry->next_id, bytes}, out);
    }
    ORR_RELEASE_ARRAY(&shapes);
}

static bool restore_shape(const orr_world *world, const saved_shape *saved, orr_past_shape *past) {
    const orr_physics *physics = &world->physics;
    *past = (orr_past_shape){saved->order, .placement.centre = orr_point_at(saved->centre)};
    memcpy(past->placement.rotation.raw, saved->rotation, sizeof saved->rotation);
    ORR_EACH_SHAPE(shape, physics, orr_slot_of(world, orr_id_in_order(saved->order))) {
        if (physics->shapes.tag[shape].order == saved->order) past->shape = shape;
    }
    for (int axis = 0; axis < 3; axis++)
        if (!(__builtin_fabs(saved->centre[axis]) <= 10 * ORR_MAX_DISTANCE)) return false;
    return past->shape && physics->shapes.tag[past->shape].type < ORR_PLANE &&
           orr_is_unit_rotation(saved->rotation);
}

static bool restore_tick(orr_restoring *state, orr_past_tick *entry) {
    tick_record record;
    orr_arena_reset(&state->arena);
    if (!orr_unpack_struct(&table, &state->in, &state->arena, &record, state->error)) return false;
    entry->next_id = record.next_id;
    for (size_t at = 0; at + sizeof(saved_shape) <= record.shapes.size; at += sizeof(saved_shape)) {
        saved_shape saved;
        memcpy(&saved, record.shapes.data + at, sizeof saved);
        if (!restore_shape(state->world, &saved, ORR_APPEND(&entry->shapes)))
            return orr_fail(state->error, ORR_INVALID, "its history does not fit the bodies");
    }
    return true;
}

bool orr_restore_history(orr_restoring *state, uint64_t count) {
    orr_world *world = state->world;
    if (count > world->now.settings.history || count > world->now.tick)
        return orr_fail(state->error, ORR_INVALID, "its history is longer than it can be");
    world->history.kept = (uint32_t)count;
    for (uint64_t tick = world->now.tick - count; tick < world->now.tick; tick++)
        if (!restore_tick(state, orr_past_tick_of(world, tick))) return false;
    return true;
}
