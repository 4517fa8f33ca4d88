// Turning a player's wishes into requests: inputs for a game's rules, or else commands for its own body.
#pragma once

#include "viewers/d3d11/viewer.h"

enum { BUTTON_COUNT = 4 };

// Each axis is -1, 0 or 1, as seen from the camera. The first button also jumps or brakes.
typedef struct intent {
    int right, forward, up;
    bool buttons[BUTTON_COUNT];
} intent;

// Starts as {0}.
typedef struct driver {
    intent sent;
    double sent_yaw, sent_at_s;
    uint64_t sent_in_join, sent_in_epoch;
    orr_id sent_for;
} driver;

// The player's first body in the world that was last drawn, an agent if it has one; or NULL.
const orr_posed *driver_body(const viewer *app);
// Sends the wish, if the server does not hold it already. `own` is that body.
void driver_steer(driver *hands, viewer *app, const orr_posed *own, intent wish);
