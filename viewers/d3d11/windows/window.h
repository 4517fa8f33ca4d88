// The window, and its messages.
#pragma once

#include "viewers/d3d11/viewer.h"

// Returns when the user closes it, or else false.
bool window_run(viewer *app, orr_error *error);
