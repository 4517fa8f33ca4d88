// The maps that the shader samples, each with its mipmaps, and pictures as PNG.
#pragma once

#include "orrery/common.h"

// What every Direct3D 10 device can hold.
enum { LARGEST_IMAGE_SIDE = 8192, MOST_IMAGE_LEVELS = 14 };

// Rows from the top, of four bytes to a texel: red, green, blue and alpha.
typedef struct image_level {
    uint8_t *texels;
    uint32_t width, height;
} image_level;

typedef struct image {
    image_level levels[MOST_IMAGE_LEVELS]; // down to one texel
    uint32_t level_count;
    bool translucent;
} image;

typedef enum default_map {
    FLAT_BASE,
    ROUND_BASE,
    AGENT_BASE,
    FLAT_DARK,
    ROUND_DARK,
    ANY_DETAIL,
    WHITE, // in place of a map that is a constant
    DEFAULT_MAP_COUNT,
} default_map;

image image_default(default_map map);
// Reads a PNG or a JPEG.
bool image_read(image *read, orr_bytes file, orr_error *error);
void image_free(image *freed);

// Appends a PNG of the level's colours, without its alpha.
void image_write_png(image_level level, orr_buffer *out);
