// Decoding the `blocks` of packed snapshots. It trusts nothing in them, and needs only lib/base.
//
//     orr_decoder_begin(&decoder, whole);
//     for each of the snapshot's blocks: if (!orr_decoder_apply(&decoder, update, &error)) give up;
//     orr_decoder_list(&decoder, &rows);
#pragma once

#include "proto/packed/block.h"

// Starts as {0}.
typedef struct orr_decoder {
    ORR_ARRAY(struct orr_held_block *) blocks; // by number, with NULL for none
    ORR_ARRAY(orr_packed_row) arrivals;        // during an update
    uint64_t snapshots, last_serial;
    size_t row_count, def_count;
    bool broken; // it has refused an update, and waits for a whole snapshot
} orr_decoder;

void orr_decoder_free(orr_decoder *decoder);

// Starts a snapshot. One that is `whole` forgets all that came before.
void orr_decoder_begin(orr_decoder *decoder, bool whole);
// After a refusal it holds nothing, and refuses all until a whole snapshot.
bool orr_decoder_apply(orr_decoder *decoder, orr_bytes update, orr_error *error);

typedef struct orr_listed_row {
    const orr_packed_row *row;
    const orr_block *block;
    const orr_def *def; // NULL for a part
} orr_listed_row;

typedef ORR_ARRAY(orr_listed_row) orr_row_list;

// Fills the list with every row, in order of id and then of part. They last until the decoder next changes.
// Of rows that a faulty server has repeated, or of parts with no body, it lists one and none.
void orr_decoder_list(const orr_decoder *decoder, orr_row_list *list);
