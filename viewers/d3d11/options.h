// The viewer's command line.
#pragma once

#include "proto/c/orrery/client.h"
#include "viewers/d3d11/camera.h"

typedef struct viewer_options {
    orr_client_options client;
    const char *screenshot; // or NULL
    uint64_t tick;
    camera view;
    uint32_t width, height;
    bool has_tick, has_view, full_screen, warp, help, version;
} viewer_options;

extern const char viewer_usage[];

// `arguments` follow the program's name, and end with NULL. The options point into them.
bool viewer_read_options(const char *const *arguments, viewer_options *options, orr_error *error);
