// Taking frames of a live world. It is all that the thread which steps does for viewers or for a track.
//
// A capture copies poses. Definitions are written out only when they have changed, and frames share them.
#pragma once

#include "orrery/world.h"
#include "server/stream/frame.h"

// For one world, and one thread at a time. Its frames may outlive it.
typedef struct camera camera;

camera *camera_create(void);
// NULL is allowed.
void camera_destroy(camera *self);

// Keeps the last tick's events for the next frame: those whose bit, 1 << type, is in `types`.
void camera_note_events(camera *self, const orr_world *world, uint32_t types);
// The first capture is many times the dearest, since it writes out every definition. This does about `bodies`
// of those ahead of it, so that it can be spread over ticks. True once none are left.
bool camera_warm_up(camera *self, const orr_world *world, size_t bodies);
// The caller releases it.
frame *camera_capture(camera *self, const orr_world *world);
// A frame of the events alone if they have come to take more than so many bytes, or else NULL.
frame *camera_shed_events(camera *self, size_t bytes);
