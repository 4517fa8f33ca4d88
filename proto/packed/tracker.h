// Choosing the corrections that keep a row close to the truth. No decoder depends on how that is done.
#pragma once

#include "proto/packed/encoder.h"
#include "proto/packed/motion.h"

// A row as the decoders hold it, and what the encoder remembers of the truth.
typedef struct orr_tracked_row {
    orr_packed_row row;
    double position[3];
    float rotation[4];
    float moved[3]; // in the last step, in the row's units
    uint64_t def_hash, details_hash;
} orr_tracked_row;

typedef struct orr_pace {
    orr_stride stride;
    orr_precision precision;
    float seconds; // that the span lasts
} orr_pace;

// Puts the row where the sample is, with its rates.
void orr_place_row(orr_tracked_row *tracked, const orr_sample *truth, const orr_pace *pace);
// Steps the row to within the precision of the sample, and gives the corrections that do so.
void orr_track_row(orr_tracked_row *tracked, const orr_sample *truth, const orr_pace *pace,
                   orr_correction *move, orr_correction *turn);
