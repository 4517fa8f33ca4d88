// Keeping a block's rows, and reading them in metres.
#include "proto/packed/block.h"

#include <math.h>

void orr_block_free(orr_block *block) {
    for (uint32_t i = 0; i < block->defs.count; i++) orr_buffer_free(&block->defs.items[i].bytes);
    for (uint32_t i = 0; i < block->rows.count; i++) orr_free(block->rows.items[i].details);
    ORR_RELEASE_ARRAY(&block->defs);
    ORR_RELEASE_ARRAY(&block->rows);
}

orr_packed_row orr_new_row(orr_id id, uint16_t part) {
    return (orr_packed_row){.id = id, .part = part, .rotation = {0, 0, 0, ORR_ROTATION_LENGTH}};
}

void orr_set_details(orr_packed_row *row, orr_bytes details) {
    orr_free(row->details);
    row->details =
        details.size ? memcpy(orr_resize(NULL, 0, details.size), details.data, details.size) : NULL;
    row->details_size = (uint32_t)details.size;
}

void orr_strike_row(orr_packed_row *row) {
    orr_set_details(row, (orr_bytes){0});
    row->id = 0;
}

static const orr_packed_row *row_at(const void *items, size_t index, size_t item_size) {
    return (const orr_packed_row *)((const char *)items + index * item_size);
}

uint32_t orr_merge_rows(void *items, uint32_t count, const void *arrivals, uint32_t arrival_count,
                        size_t item_size) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count; i++) {
        const orr_packed_row *row = row_at(items, i, item_size);
        if (row->id && kept != i) memcpy((char *)items + kept * item_size, row, item_size);
        kept += row->id != 0;
    }
    // From the back, so that nothing is overwritten before it has moved.
    for (uint32_t old = kept, waiting = arrival_count; waiting > 0;) {
        const orr_packed_row *last = row_at(arrivals, waiting - 1, item_size);
        if (old && orr_compare_rows(last->id, last->part, row_at(items, old - 1, item_size)) < 0)
            last = row_at(items, --old, item_size);
        else
            waiting--;
        memcpy((char *)items + (old + waiting) * item_size, last, item_size);
    }
    return kept + arrival_count;
}

void orr_row_pose(const orr_packed_row *row, double position[3], float rotation[4]) {
    double squared = 0;
    for (int i = 0; i < 4; i++) squared += (double)row->rotation[i] * row->rotation[i];
    double scale = 1 / sqrt(squared);
    for (int i = 0; i < 4; i++) rotation[i] = (float)(row->rotation[i] * scale);
    for (int axis = 0; axis < 3; axis++) position[axis] = row->position[axis] / ORR_UNITS_PER_METRE;
}

void orr_row_rates(const orr_block *block, const orr_packed_row *row, float velocity[3],
                   float angular_velocity[3]) {
    double squared = 0;
    for (int axis = 0; axis < 3; axis++) squared += (double)row->spin[axis] * row->spin[axis];
    double length = sqrt(squared), per_tick = 1.0 / block->span;
    double radians_per_unit = length > 0 ? 4 * atan(length / ORR_UNITS_PER_SPIN) / length : 0;
    for (int axis = 0; axis < 3; axis++) {
        velocity[axis] = (float)(row->velocity[axis] / ORR_UNITS_PER_METRE * per_tick);
        angular_velocity[axis] = (float)(row->spin[axis] * radians_per_unit * per_tick);
    }
}
