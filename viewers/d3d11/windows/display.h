// Showing the viewer in a window, frame after frame, whatever becomes of the device.
#pragma once

#include "viewers/d3d11/caption.h"
#include "viewers/d3d11/windows/renderer.h"

// Start from {.window = ..., .app = ...}.
typedef struct display {
    HWND window;
    viewer *app;
    controls keys;
    caption words;
    renderer renderer;
    double drawn_at_s, caption_due_s;
    uint32_t failures; // in a row
    orr_error error;   // the last of them
} display;

// Receives, moves and draws. False once neither the GPU nor WARP can draw any more.
bool display_frame(display *shown);
// The next frame makes a new one.
void display_drop_device(display *shown);
