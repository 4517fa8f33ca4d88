// Where a match's recordings go in place of a folder, when that is across a network: its tapes take bytes at
// once, and it says later how many are safe. Any thread may use one, and none of this waits.
#pragma once

#include "formats/recording/tape.h"

#include <stdatomic.h>

typedef struct vault {
    // For the match's next episode. The vault lasts for as long as the tape is open.
    orr_tape *(*open_tape)(struct vault *self);
    // Whether the match must stand still, since what it records could not be kept.
    bool (*must_wait)(struct vault *self);
    _Atomic uint64_t taken_bytes, safe_bytes; // of all its tapes
    atomic_bool lost;                         // no more will ever be safe
} vault;
