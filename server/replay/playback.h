// A recording as frames, at any tick, from the best source that it has. For one thread at a time.
#pragma once

#include "formats/recording/rerun.h"
#include "server/replay/footage.h"
#include "server/stream/camera.h"

typedef enum playback_source {
    FROM_SIMULATION, // bit for bit
    FROM_TRACK,
    FROM_STATES, // all that is left of another simulation version's recording that has no track
} playback_source;

// Start from {.wants_exact = ...}, perhaps with the next two, and then open its outline. It must not move.
typedef struct playback {
    bool wants_exact;
    const orr_world *scene; // which stays the caller's; with NULL it loads its own if it needs one
    orr_host host;
    orr_outline outline;

    orr_world *own_scene, *bookmark;
    bool has_bookmark;
    orr_rerun rerun;
    camera *lens; // or NULL, once the world has jumped
    footage track;
    orr_cursor hashes;
    uint64_t hashed_tick, hash; // the last that was read
    frame *latest;              // from the track
} playback;

playback_source playback_source_at(const playback *self, uint64_t tick);

// Does what is slow on the way to a tick, until it has `arrived` or the deadline has passed (by uv_hrtime).
// A frame that follows on from that tick is then quick.
bool playback_approach(playback *self, uint32_t segment, uint64_t tick, uint64_t deadline_ns, bool *arrived,
                       orr_error *error);
// The frame of a tick that the recording has, with the events of its segment from after `after`. Or NULL.
frame *playback_frame(playback *self, uint64_t tick, uint64_t after, orr_error *error);
// The last tick up to this one whose poses the source really has. Between those, a frame is an estimate.
bool playback_last_sample(playback *self, uint64_t tick, uint64_t *sampled, orr_error *error);
// The recorded hash of a tick.
bool playback_hash(playback *self, uint64_t tick, uint64_t *hash, orr_error *error);
// Brings `rerun` to a tick of a segment. If this release cannot simulate that, it stops at the saved state.
bool playback_rerun(playback *self, uint32_t segment, uint64_t tick, orr_error *error);

// Takes in what has been written since.
void playback_refresh(playback *self);
void playback_close(playback *self);
