// What the viewer says over the picture: the tick, the rates, and whatever is wrong.
#pragma once

#include "viewers/d3d11/controls.h"

// Starts as {0}.
typedef struct caption {
    char headline[512]; // the start of it, for the window's title
    char text[4096];    // all of it

    // Rates, over the last second or so.
    double counted_from_s;
    uint64_t frames, snapshots_before, bytes_before;
    double frames_per_s, snapshots_per_s, bytes_per_s;
} caption;

// Call it once a frame.
void caption_count_frame(caption *words, const orr_client_state *state, double now_s);
void caption_write(caption *words, viewer *app, const controls *keys, uint32_t draw_calls, bool on_warp);
