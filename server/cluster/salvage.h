// Bringing a match back from its stream.
#pragma once

#include "server/cluster/stream.h"
#include "server/record/restore.h"

// As of a claim. It reads only the scene, the last saved state and what follows that, however long the match
// has run. Free the match whether or not this succeeds.
bool salvage(restored_match *match, const bus *through, const char *stream, const slice *claim,
             const restore_options *options, orr_error *error);
