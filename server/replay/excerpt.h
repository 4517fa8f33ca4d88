// Copying a range of a recording's ticks into a recording of their own.
#pragma once

#include "formats/recording/scribe.h"
#include "server/replay/playback.h"
#include "server/replay/range.h"

// The range must be settled. Where another simulation version made its first tick, no exact state can be had
// for that, so `from` moves back to the saved state before it.
bool excerpt_write(playback *source, tick_range *range, orr_scribe *out, orr_error *error);
