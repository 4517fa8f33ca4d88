// Decoding snapshots, and interpolating between two of them.
#include "proto/c/timeline.h"

#include "base/error.h"
#include "proto/codec.h"

#include <math.h>
#include <stdlib.h>

// In all snapshots together, but three are always held.
enum { MOST_ROWS_HELD = 1 << 22 };

static void drop_oldest(orr_timeline *timeline) {
    orr_held_snapshot dropped = timeline->held[0];
    memmove(timeline->held, timeline->held + 1, --timeline->count * sizeof dropped);
    timeline->held[timeline->count] = dropped;
}

static bool is_full(const orr_timeline *timeline) {
    return timeline->count == ORR_SNAPSHOTS_HELD ||
           (timeline->count > 2 && (size_t)timeline->count * timeline->rows.count > MOST_ROWS_HELD);
}

static bool decode(orr_timeline *timeline, const orr_value *snapshot, orr_error *error) {
    const orr_value *blocks = orr_value_get(snapshot, "blocks");
    if (!blocks || blocks->type != ORR_LIST)
        return orr_fail(error, ORR_INVALID, "a snapshot has no list of blocks");
    orr_decoder_begin(&timeline->decoder, orr_is_true_at(snapshot, "whole"));
    for (const orr_value *block = blocks->first; block; block = block->next) {
        if (block->type != ORR_BYTES) return orr_fail(error, ORR_INVALID, "a snapshot's block is not binary");
        if (!orr_decoder_apply(&timeline->decoder, (orr_bytes){block->data, block->count}, error))
            return false;
    }
    orr_decoder_list(&timeline->decoder, &timeline->rows);
    return true;
}

static bool hold_rows(orr_timeline *timeline, orr_held_snapshot *held, orr_error *error) {
    held->items.count = held->body_count = 0;
    ORR_RESIZE(&held->items, timeline->rows.count);
    for (uint32_t i = 0; i < timeline->rows.count; i++) {
        const orr_listed_row *listed = &timeline->rows.items[i];
        const orr_packed_row *row = listed->row;
        orr_posed *posed = &held->items.items[i];
        *posed = (orr_posed){row->id, .teleported_at = row->teleported_at, .part = row->part,
                             .asleep = row->asleep};
        orr_row_pose(row, posed->position, posed->rotation);
        if (!listed->def) continue;
        held->body_count++;
        posed->definition = orr_definitions_use(&timeline->definitions, listed->def, held->number, error);
        if (!posed->definition) return false;
    }
    return true;
}

bool orr_timeline_add(orr_timeline *timeline, const orr_value *snapshot, orr_error *error) {
    const orr_value *props = orr_value_get(snapshot, "props");
    bool whole = orr_is_true_at(snapshot, "whole");
    if (whole || props) timeline->props.size = 0;
    if (props) orr_write_value(&(orr_writer){.encoding = &orr_msgpack, .out = &timeline->props}, props);

    double tick = orr_number_at(snapshot, "tick", 0);
    if (whole) timeline->count = 0;
    if (timeline->count && timeline->held[timeline->count - 1].tick == tick) timeline->count--;
    while (is_full(timeline)) drop_oldest(timeline);
    orr_held_snapshot *held = &timeline->held[timeline->count++];
    held->tick = tick;
    held->number = ++timeline->added;
    bool good = decode(timeline, snapshot, error) && hold_rows(timeline, held, error);
    if (!good) timeline->count = timeline->rows.count = 0;
    orr_definitions_forget_before(&timeline->definitions, good ? timeline->held[0].number : UINT64_MAX);
    return good;
}

void orr_timeline_free(orr_timeline *timeline) {
    orr_decoder_free(&timeline->decoder);
    ORR_RELEASE_ARRAY(&timeline->rows);
    orr_definitions_free(&timeline->definitions);
    for (int i = 0; i < ORR_SNAPSHOTS_HELD; i++) ORR_RELEASE_ARRAY(&timeline->held[i].items);
    ORR_RELEASE_ARRAY(&timeline->between.items);
    orr_buffer_free(&timeline->props);
    orr_arena_free(&timeline->props_arena);
    orr_arena_free(&timeline->details_arena);
    *timeline = (orr_timeline){0};
}

// How far `tick` is on the way from the oldest snapshot to the next, whichever way play is going.
static double progress(const orr_timeline *timeline, double tick) {
    return (tick - timeline->held[0].tick) / (timeline->held[1].tick - timeline->held[0].tick);
}

void orr_timeline_advance(orr_timeline *timeline, double tick) {
    while (timeline->count > 1 &&
           (progress(timeline, tick) >= 1 || tick == timeline->held[timeline->count - 1].tick))
        drop_oldest(timeline);
}

static orr_client_view view_of(const orr_held_snapshot *held) {
    return (orr_client_view){held->tick, held->items.items, held->items.count, held->body_count};
}

static int compare_posed(const void *left, const void *right) {
    const orr_posed *a = left, *b = right;
    return a->id != b->id ? ORR_COMPARE(a->id, b->id) : ORR_COMPARE(a->part, b->part);
}

// A rotation goes the shorter way, along the chord, and is then brought back to unit length.
static void blend(orr_posed *from, const orr_posed *to, double share) {
    for (int i = 0; i < 3; i++) from->position[i] += (to->position[i] - from->position[i]) * share;
    float agreement = 0, squared = 0;
    for (int i = 0; i < 4; i++) agreement += from->rotation[i] * to->rotation[i];
    float kept = (float)(1 - share), taken = copysignf((float)share, agreement);
    for (int i = 0; i < 4; i++) {
        from->rotation[i] = from->rotation[i] * kept + to->rotation[i] * taken;
        squared += from->rotation[i] * from->rotation[i];
    }
    for (int i = 0; i < 4; i++) from->rotation[i] /= sqrtf(squared);
}

// The bodies are those of the earlier snapshot. One that is gone from the later, or was teleported, stays
// put.
orr_client_view orr_timeline_at(orr_timeline *timeline, double tick) {
    orr_timeline_advance(timeline, tick);
    double share = timeline->count > 1 ? progress(timeline, tick) : 0;
    if (share <= 0) return timeline->count ? view_of(&timeline->held[0]) : (orr_client_view){0};
    const orr_held_snapshot *later = &timeline->held[1];
    orr_held_snapshot *between = &timeline->between;
    ORR_ASSIGN(&between->items, &timeline->held[0].items);
    between->tick = tick;
    between->body_count = timeline->held[0].body_count;
    for (uint32_t i = 0, j = 0; i < between->items.count && j < later->items.count;) {
        orr_posed *from = &between->items.items[i];
        const orr_posed *to = &later->items.items[j];
        int order = compare_posed(from, to);
        if (order == 0 && from->teleported_at == to->teleported_at) blend(from, to, share);
        i += order <= 0;
        j += order >= 0;
    }
    return view_of(between);
}

orr_client_view orr_timeline_newest(const orr_timeline *timeline) {
    return timeline->count ? view_of(&timeline->held[timeline->count - 1]) : (orr_client_view){0};
}

const orr_posed *orr_view_find(orr_client_view view, orr_id id) {
    return view.count ? bsearch(&(orr_posed){id}, view.items, view.count, sizeof(orr_posed), compare_posed)
                      : NULL;
}

static const orr_value *read_map(orr_bytes bytes, orr_arena *arena) {
    orr_arena_reset(arena);
    const orr_value *map = orr_msgpack_read(&bytes, &(orr_reading){arena});
    return map && map->type == ORR_MAP ? map : NULL;
}

const orr_value *orr_timeline_props(orr_timeline *timeline) {
    return read_map(orr_buffer_bytes(&timeline->props), &timeline->props_arena);
}

const orr_value *orr_timeline_details(orr_timeline *timeline, orr_id id) {
    orr_client_view newest = orr_timeline_newest(timeline);
    const orr_posed *body = orr_view_find(newest, id);
    if (!body) return NULL;
    const orr_packed_row *row = timeline->rows.items[body - newest.items].row;
    return read_map((orr_bytes){row->details, row->details_size}, &timeline->details_arena);
}
