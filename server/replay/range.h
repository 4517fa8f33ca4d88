// The ticks of a recording that a command line asks for.
#pragma once

#include "formats/recording/outline.h"
#include "server/command_line.h"

typedef struct tick_range {
    uint64_t from, to; // both are in it
    bool has_to;
} tick_range;

// The group for --from and --to.
extern const flag range_flags[];

// Fills in what was not given, and narrows the range to the recording. Refuses one that has no tick of it, or
// that reaches damage.
bool range_settle(tick_range *range, const orr_outline *outline, orr_error *error);
// The ticks of a segment that are in the range, from the one that it starts from. False if there are none.
bool range_in_segment(const tick_range *range, const orr_segment *segment, uint64_t *from, uint64_t *to);
// Says on stderr that the recording is truncated, if it is.
void mention_truncation(const orr_outline *outline);
