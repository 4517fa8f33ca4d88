// What the keys and the mouse do.
#pragma once

#include "viewers/d3d11/driver.h"

// Letters (in upper case), digits, space, comma and full stop are themselves.
enum {
    KEY_LEFT = 1,
    KEY_RIGHT,
    KEY_UP,
    KEY_DOWN,
    KEY_HOME,
    KEY_END,
    KEY_TAB,
    KEY_SHIFT,
    KEY_PLUS,
    KEY_MINUS,
    KEY_HELP,
    KEY_COUNT = 128,
};

// Starts as {0}.
typedef struct controls {
    bool held[KEY_COUNT];
    bool shows_help;
    bool has_found_own_body;
    driver driver;
} controls;

// The lines of help for this kind of match and seat.
const char *controls_help(const viewer *app);

// These act on the world as it was last drawn. A key that repeats goes down again.
void controls_key(controls *keys, viewer *app, int key, bool down);
void controls_release_all(controls *keys);
// Moves the camera and drives, by the keys that are held.
void controls_advance(controls *keys, viewer *app, double elapsed_s);

// In heights of the picture, to the right and downwards.
void controls_drag(viewer *app, bool pans, double right, double down);
void controls_wheel(viewer *app, double notches);
// Each from -1 to 1, to the right and upwards.
void controls_click(viewer *app, double x, double y);
