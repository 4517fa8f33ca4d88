// The marks on a recording's timeline.
#pragma once

#include "formats/recording/outline.h"

enum { DEFAULT_MARKS = 500, MAX_MARKS = 10000 };

// Writes a list of those from one tick to another, merged until there are no more than `limit`.
bool marks_write(const orr_outline *outline, uint64_t from, uint64_t to, uint32_t limit, orr_writer *writer,
                 orr_error *error);
