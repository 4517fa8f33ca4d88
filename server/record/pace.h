// A recording's PACE chunks, which say whether its match was paused, so that it resumes as it was left.
#pragma once

#include "formats/recording/outline.h"
#include "formats/recording/scribe.h"

enum { PACE_CHUNK = ORR_CHUNK_TYPE('P', 'A', 'C', 'E') };

// Add one at each pause and resume, and after each saved state of a match that is paused.
void pace_add(orr_scribe *scribe, uint64_t tick, bool paused);
// At the end of the recording.
bool pace_is_paused(orr_outline *outline);
