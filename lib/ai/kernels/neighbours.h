// Finding the nearest neighbours of a batch of the crowd's members.
//
// Up to eight members that follow each other in a strip form a group, whatever the lane count. The group
// shares one window of candidates, and each lane keeps its nearest in a sorting network of mins and maxes. A
// key is the squared distance with the candidate's number in its lowest bits, which also breaks ties.
#pragma once

#define ORR_AT_MOST_8_LANES
#include "ai/layers.h"

enum {
    GROUP_SIZE = 8,
    GROUP_COLUMNS = 16 * ORR_COLUMNS_IN_A_WIDTH, // a group ends sooner if it would be longer than this
    CANDIDATES = 2048,                           // at most; only a heap of agents on one spot has more
};

typedef struct window {
    uint32_t candidates[CANDIDATES], count;
    // Where the last group's window lay in each nearby strip. The next is close by.
    uint32_t begins[2 * ORR_STRIPS_EACH_WAY + 1], ends[2 * ORR_STRIPS_EACH_WAY + 1];
} window;

typedef struct neighbours {
    wide4 place;   // and the radius
    wide4 outlook; // the last row of the member
    wide keys[ORR_NEIGHBOURS];
    uint32_t own[ORR_LANES];
    const uint32_t *candidates;
    uint32_t own_lanes; // a bit for each lane that is no repeat, and wants neighbours
} neighbours;

typedef void neighbours_visit(orr_ai *ai, const neighbours *found, uint32_t worker);

// Within the outlook.
W_INLINE wmask has_nth_neighbour(const neighbours *found, int nth) {
    return found->keys[nth] < found->outlook.v.x * found->outlook.v.x;
}

// A lane that has none gets some member, which is harmless to read.
W_INLINE void find_nth_neighbour(const neighbours *found, int nth, uint32_t members[ORR_LANES]) {
    uint32_t keys[ORR_LANES];
    memcpy(keys, &found->keys[nth], sizeof keys);
    ORR_EACH_LANE(lane) members[lane] = found->candidates[keys[lane] % CANDIDATES];
}

// Moves a place in a strip to the first member whose column is at least this one.
W_INLINE uint32_t seek_column(const orr_crowd *crowd, uint32_t strip, uint32_t at, uint32_t column) {
    uint32_t first = crowd->strip_starts.items[strip], end = crowd->strip_starts.items[strip + 1];
    at = ORR_MAX(at, first);
    while (at > first && crowd->entries.items[at - 1].column >= column) at--;
    while (at < end && crowd->entries.items[at].column < column) at++;
    return at;
}

// False if no member of the group wants neighbours.
static bool open_window(const orr_crowd *crowd, uint32_t strip, uint32_t begin, uint32_t end, window *view) {
    float outlook = 0, left = ORR_FAR, right = 0;
    for (uint32_t at = begin; at < end; at++) {
        outlook = ORR_MAX(outlook, crowd->members.items[at].outlook);
        left = ORR_MIN(left, crowd->members.items[at].position.x);
        right = ORR_MAX(right, crowd->members.items[at].position.x);
    }
    if (outlook == 0) return false;
    uint32_t each_way = orr_strips_within(crowd, outlook);
    uint32_t first_column = orr_column_at(crowd, left - outlook),
             last_column = orr_column_at(crowd, right + outlook);
    uint32_t most = CANDIDATES / (2 * each_way + 1),
             last = ORR_MIN(strip + each_way, orr_strip_count(crowd) - 1);
    view->count = 0;
    for (uint32_t other = strip - ORR_MIN(strip, each_way); other <= last; other++) {
        uint32_t row = other + ORR_STRIPS_EACH_WAY - strip;
        uint32_t from = view->begins[row] = seek_column(crowd, other, view->begins[row], first_column);
        uint32_t to = view->ends[row] = seek_column(crowd, other, view->ends[row], last_column + 1);
        if (to - from > most) {
            uint32_t middle = other == strip ? begin : from + (to - from) / 2;
            from = ORR_MIN(middle - ORR_MIN(middle - from, most / 2), to - most);
            to = from + most;
        }
        while (from < to) view->candidates[view->count++] = from++;
    }
    return true;
}

W_INLINE void keep_nearest(const orr_crowd *crowd, const window *view, neighbours *found) {
    const wide none = w_from_bits(w_as_bits(w_all(1e30F)) & -CANDIDATES);
    wmask own = w_load_whole(found->own);
    wide keys[ORR_NEIGHBOURS];
    W_UNROLL for (int nth = 0; nth < ORR_NEIGHBOURS; nth++) keys[nth] = none;
    for (uint32_t i = 0; i < view->count; i++) {
        vec3s at = crowd->members.items[view->candidates[i]].position;
        wide3 apart = w3_sub(w3_all(at.x, at.y, at.z), found->place.v);
        wide key = w_from_bits((w_as_bits(w3_dot(apart, apart)) & -CANDIDATES) | (int32_t)i);
        key = w_select(own == (int32_t)view->candidates[i], none, key);
        W_UNROLL for (int nth = ORR_NEIGHBOURS - 1; nth > 0; nth--) keys[nth] =
            w_min(keys[nth], w_max(keys[nth - 1], key));
        keys[0] = w_min(keys[0], key);
    }
    memcpy(found->keys, keys, sizeof keys);
}

W_INLINE void visit_strip(orr_ai *ai, uint32_t strip, uint32_t worker, neighbours_visit *visit) {
    const orr_crowd *crowd = &ai->crowd;
    uint32_t strip_end = crowd->strip_starts.items[strip + 1], end = crowd->strip_starts.items[strip];
    if (end == strip_end || !(crowd->wanted.items[strip] & ORR_STRIP_LOOKS)) return;
    window view;
    memset(view.begins, 0, sizeof view.begins);
    memset(view.ends, 0, sizeof view.ends);
    for (uint32_t begin = end; begin < strip_end; begin = end) {
        end = ORR_MIN(begin + GROUP_SIZE, strip_end);
        while (crowd->entries.items[end - 1].column > crowd->entries.items[begin].column + GROUP_COLUMNS)
            end--;
        if (!open_window(crowd, strip, begin, end, &view)) continue;
        for (uint32_t at = begin; at < end; at += ORR_LANES) {
            neighbours found;
            found.candidates = view.candidates;
            w_next_batch(NULL, at, end, found.own);
            found.place = W_GATHER(crowd->members.items, position, found.own);
            found.outlook = W_GATHER(crowd->members.items, outlook, found.own);
            found.own_lanes = w_batch_bits(at, end) & w_bits(found.outlook.v.x > 0.0F);
            if (!found.own_lanes) continue;
            keep_nearest(crowd, &view, &found);
            visit(ai, &found, worker);
        }
    }
}
