// The viewer without its window: the connection, the scene and the camera.
#pragma once

#include "viewers/d3d11/options.h"
#include "viewers/d3d11/scenery.h"

typedef enum camera_mode { ORBIT_CAMERA, FLY_CAMERA, FOLLOW_CAMERA } camera_mode;

typedef struct viewer {
    viewer_options options;
    orr_client *client;
    const orr_client_state *state;

    scenery scene;
    uint64_t look_seq, asset_seq, answer_seq; // of the request that is out, or 0
    uint64_t look_epoch;
    bool needs_look;
    double ask_at_s;                    // after a refusal for asking too fast
    char match[ORR_MAX_NAME_BYTES + 1]; // that the camera was set up for

    camera view;
    camera_mode mode;
    orr_id followed;
    bool needs_framing, has_scenes_camera;
    orr_client_view world; // as it was last drawn
    double aspect;

    orr_error notice; // the last thing that went wrong without ending the connection
    double noticed_at_s;
    char announcement[256]; // a game's last message, or its result
    double announced_at_s;
} viewer;

// It must then stay where it is.
bool viewer_open(viewer *opened, const viewer_options *options, orr_error *error);
void viewer_close(viewer *closed);

// Deals with what has come, waiting up to `wait_s` for the first of it. The world is then empty until it is
// drawn.
void viewer_receive(viewer *app, double wait_s);
const picture *viewer_draw(viewer *app, orr_client_view world, double aspect);
// Whether the look is here, and every asset that the last picture needed.
bool viewer_is_loaded(const viewer *app);

// Waits for the tick of the options, with all its assets, and draws it. A live match may have gone past it.
const picture *viewer_draw_still(viewer *app, orr_error *error);

// Shows it in the caption for a while.
void viewer_notify(viewer *app, const orr_error *error);
// Sends a request with at most one key.
uint64_t viewer_ask(viewer *app, const char *type, const char *key, double number);
