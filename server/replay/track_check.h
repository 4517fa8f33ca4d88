// For `verify`: finds that a track can be decoded, and shows the match that the simulation gives.
#pragma once

#include "orrery/world.h"
#include "server/replay/footage.h"

typedef struct track_check {
    orr_outline outline;
    bool opened;
    uint32_t segment; // that is being read
    strand frames;
    orr_event_list events;
    orr_arena arena;
} track_check;

// A file that cannot be opened is for the caller to refuse.
void track_check_open(track_check *self, const char *path);
// Call it with worlds in the order of the file.
void track_check_compare(track_check *self, uint64_t segment_offset, const orr_world *world);
// Reads the rest of the track, and gives the first fault.
bool track_check_finish(track_check *self, orr_error *error);
void track_check_close(track_check *self);

// Whether two poses are the same within `tolerances` times what a track may be off by.
bool is_near_position(const double a[3], const double b[3], double tolerances);
bool is_near_rotation(const float a[4], const float b[4], double tolerances);
