// A layout: one way of dealing bodies into blocks, with each block's encoder and its latest updates.
//
// A block is encoded only when a reader asks for it, and then once for all of them.
#pragma once

#include "base/index.h"
#include "server/stream/letter.h"
#include "server/stream/view.h"

typedef enum layout_type {
    BY_ID,     // and by audience. No body changes block by moving, which suits those who want them all
    BY_PLACE,  // and by audience
    FOR_TRACK, // by id alone, with the definitions as they are recorded
} layout_type;

// Start from {.type = ..., .last_version = ...}.
typedef struct layout {
    layout_type type;
    uint64_t *last_version; // shared by all the layouts that one reader may go between
    const frame *now;
    uint64_t deals;
    ORR_ARRAY(struct block *) blocks; // by number, with NULL for none
    ORR_ARRAY(struct block *) roster; // the same, and during a deal the new ones, as `by_key` counts them
    orr_index by_key;
    orr_buffer update;
} layout;

void layout_free(layout *self);
// The frame must last until the next is dealt.
void layout_deal(layout *self, const frame *now);

typedef struct held_version {
    uint32_t number;
    uint64_t version;
} held_version;

// The blocks that one reader has, in order of number. Starts as {0}.
typedef ORR_ARRAY(held_version) holdings;

// Writes the entry "blocks": all that takes a reader from what it holds to what it should see of the frame.
void layout_write(layout *self, const view *seen, holdings *held, letter *to);
