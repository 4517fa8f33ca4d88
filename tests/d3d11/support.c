// Making assets.
#include "tests/d3d11/support.h"

#include "proto/codec.h"
#include "viewers/d3d11/image.h"

orr_bytes triangle_asset(const char *groups, uint32_t last_index) {
    static const float vertices[3][8] = {
        {0, 0, 0, 0, 0, 1, 0, 1}, {4, 0, 0, 0, 0, 1, 1, 1}, {0, 2, 0, 0, 0, 1, 0, 0}};
    uint32_t indices[] = {0, 1, last_index};
    orr_buffer out = {0};
    orr_writer writer = {.encoding = &orr_msgpack, .out = &out};
    orr_open_map(&writer);
    orr_write_bytes(orr_key(&writer, "vertices"), (orr_bytes){(const uint8_t *)vertices, sizeof vertices});
    orr_write_bytes(orr_key(&writer, "indices"), (orr_bytes){(const uint8_t *)indices, sizeof indices});
    orr_write_value(orr_key(&writer, "groups"), from_json(groups));
    orr_close(&writer);
    return keep_bytes(&out);
}

orr_bytes small_png(void) {
    uint8_t texels[6][4] = {{0}, {40}, {80}, {120}, {160}, {200}};
    orr_buffer out = {0};
    image_write_png((image_level){texels[0], 3, 2}, &out);
    return keep_bytes(&out);
}
