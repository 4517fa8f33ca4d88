// Generating, decoding and minifying maps.
#include "viewers/d3d11/image.h"

#include "base/error.h"
#include "base/memory.h"

#include <limits.h>

// stb declares functions that these settings leave out.
#pragma GCC diagnostic ignored "-Wunused-function"
#ifndef __clang_analyzer__
#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_STATIC
#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STB_IMAGE_WRITE_STATIC
#endif
#define STBI_ONLY_PNG
#define STBI_ONLY_JPEG
#define STBI_NO_STDIO
#define STBI_NO_LINEAR
#define STBI_NO_THREAD_LOCALS
#define STBI_WRITE_NO_STDIO
#include <stb/stb_image.h>
#include <stb/stb_image_write.h>

enum { DEFAULT_SIDE = 128, LAST = DEFAULT_SIDE - 1 };

static size_t texel_count(image_level level) {
    return (size_t)level.width * level.height;
}

static image_level blank_level(uint32_t width, uint32_t height) {
    return (image_level){orr_alloc((size_t)width * height * 4), width, height};
}

static const uint8_t *texel_at(image_level level, uint32_t x, uint32_t y) {
    return level.texels +
           4 * ((size_t)ORR_MIN(y, level.height - 1) * level.width + ORR_MIN(x, level.width - 1));
}

static image_level halved(image_level from) {
    image_level to = blank_level(ORR_MAX(from.width / 2, 1), ORR_MAX(from.height / 2, 1));
    uint8_t *out = to.texels;
    for (uint32_t y = 0; y < 2 * to.height; y += 2)
        for (uint32_t x = 0; x < 2 * to.width; x += 2) {
            const uint8_t *a = texel_at(from, x, y), *b = texel_at(from, x + 1, y);
            const uint8_t *c = texel_at(from, x, y + 1), *d = texel_at(from, x + 1, y + 1);
            for (int i = 0; i < 4; i++) *out++ = (uint8_t)((a[i] + b[i] + c[i] + d[i] + 2) / 4);
        }
    return to;
}

// Takes the level's memory.
static image with_mipmaps(image_level level) {
    image made = {.levels = {level}, .level_count = 1};
    for (size_t i = 0; i < texel_count(level); i++) made.translucent |= level.texels[4 * i + 3] < UINT8_MAX;
    while (texel_count(level) > 1) made.levels[made.level_count++] = level = halved(level);
    return made;
}

static uint32_t default_grey(default_map map, uint32_t x, uint32_t y) {
    uint32_t margin = ORR_MIN(ORR_MIN(x, y), LAST - ORR_MAX(x, y)), n = (DEFAULT_SIDE * y + x + 1) * 40503;
    switch (map) {
    case FLAT_BASE: return (x / 64 ^ y / 64) & 1U ? 236 : 255;
    case ROUND_BASE: return (x / 32 ^ y / 64) & 1U ? 190 : 255;
    case AGENT_BASE: return x >= 48 && x < 80 && y >= 28 && y < 50 ? 60 : 255;
    case FLAT_DARK: return ORR_MIN(255, 205 + 17 * margin);
    case ROUND_DARK: return 255 - y * y / 400;
    case ANY_DETAIL: return 124 + (n * n * 2654435761U >> 29U);
    default: return 255;
    }
}

image image_default(default_map map) {
    image_level level = blank_level(DEFAULT_SIDE, DEFAULT_SIDE);
    for (uint32_t i = 0; i < DEFAULT_SIDE * DEFAULT_SIDE; i++) {
        uint8_t grey = (uint8_t)default_grey(map, i % DEFAULT_SIDE, i / DEFAULT_SIDE);
        memcpy(level.texels + 4 * i, (uint8_t[]){grey, grey, grey, UINT8_MAX}, 4);
    }
    return with_mipmaps(level);
}

bool image_read(image *read, orr_bytes file, orr_error *error) {
    int width = 0, height = 0, channels = 0;
    if (!file.size || file.size > INT_MAX ||
        !stbi_info_from_memory(file.data, (int)file.size, &width, &height, &channels))
        return orr_fail(error, ORR_INVALID, "this is not an image; expected a PNG or a JPEG");
    if (width > LARGEST_IMAGE_SIDE || height > LARGEST_IMAGE_SIDE)
        return orr_fail(error, ORR_LIMIT, "the image is %d by %d; the limit is %d a side", width, height,
                        LARGEST_IMAGE_SIDE);
    uint8_t *texels = stbi_load_from_memory(file.data, (int)file.size, &width, &height, &channels, 4);
    if (!texels) return orr_fail(error, ORR_INVALID, "the image is damaged");
    image_level level = blank_level((uint32_t)width, (uint32_t)height);
    memcpy(level.texels, texels, 4 * texel_count(level));
    stbi_image_free(texels);
    *read = with_mipmaps(level);
    return true;
}

void image_free(image *freed) {
    for (uint32_t i = 0; i < freed->level_count; i++) orr_free(freed->levels[i].texels);
    *freed = (image){0};
}

static void append_to(void *out, void *data, int size) {
    orr_buffer_append(out, data, (size_t)size);
}

void image_write_png(image_level level, orr_buffer *out) {
    uint8_t *colours = orr_alloc(3 * texel_count(level));
    for (size_t i = 0; i < texel_count(level); i++) memcpy(colours + 3 * i, level.texels + 4 * i, 3);
    stbi_write_png_to_func(append_to, out, (int)level.width, (int)level.height, 3, colours, 0);
    orr_free(colours);
}
