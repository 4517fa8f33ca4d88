// A grid of open and blocked nodes, as rows of bits.
#include "ai/grid.h"

// A word read from any byte has this many good bits, whichever bit of that byte it starts at.
enum { SCAN_BITS = 56 };

// Where a node is among the rows along a straight direction.
typedef struct place {
    size_t row, row_bytes;
    uint32_t bit;
} place;

static place place_of(const orr_grid *grid, orr_spot spot, uint32_t quarter) {
    int32_t length = quarter % 2 ? grid->height : grid->width, along = quarter % 2 ? spot.z : spot.x;
    size_t row_bytes = orr_row_bytes(length);
    return (place){(size_t)((quarter % 2 ? spot.x : spot.z) + 1) * row_bytes, row_bytes,
                   (uint32_t)(quarter < 2 ? along : length - 1 - along) + 8};
}

void orr_grid_reset(orr_grid *grid, int32_t width, int32_t height) {
    grid->width = width;
    grid->height = height;
    for (uint32_t quarter = 0; quarter < 4; quarter++) {
        size_t length = (size_t)(quarter % 2 ? height : width), rows = (size_t)(quarter % 2 ? width : height);
        size_t row_bytes = orr_row_bytes((int32_t)length);
        grid->bits[quarter].count = 0;
        ORR_RESIZE(&grid->bits[quarter], (rows + 2) * row_bytes);
        uint8_t *bytes = memset(grid->bits[quarter].items, 0, (rows + 2) * row_bytes);
        for (size_t row = 1; row <= rows; row++) {
            memset(bytes + row * row_bytes + 1, UINT8_MAX, length / 8);
            bytes[row * row_bytes + 1 + length / 8] = (uint8_t)((1U << length % 8) - 1);
        }
    }
}

void orr_grid_block(orr_grid *grid, orr_spot spot) {
    for (uint32_t quarter = 0; quarter < 4; quarter++) {
        place at = place_of(grid, spot, quarter);
        grid->bits[quarter].items[at.row + at.bit / 8] &= (uint8_t) ~(1U << at.bit % 8);
    }
}

void orr_grid_copy(orr_grid *to, const orr_grid *from) {
    to->width = from->width;
    to->height = from->height;
    for (int quarter = 0; quarter < 4; quarter++) ORR_ASSIGN(&to->bits[quarter], &from->bits[quarter]);
}

void orr_grid_free(orr_grid *grid) {
    for (int quarter = 0; quarter < 4; quarter++) ORR_RELEASE_ARRAY(&grid->bits[quarter]);
}

static uint64_t word_at(const uint8_t *row, uint32_t bit) {
    uint64_t word;
    memcpy(&word, row + bit / 8, sizeof word);
    return word >> bit % 8;
}

int32_t orr_grid_scan(const orr_grid *grid, orr_spot from, uint32_t direction) {
    place at = place_of(grid, from, direction / 2);
    const uint8_t *row = grid->bits[direction / 2].items + at.row;
    for (uint32_t bit = at.bit;; bit += SCAN_BITS - 1) {
        uint64_t own = word_at(row, bit), left = word_at(row - at.row_bytes, bit),
                 right = word_at(row + at.row_bytes, bit);
        uint64_t stops =
            (~own | (left & ~(left << 1)) | (right & ~(right << 1))) & ((UINT64_C(1) << SCAN_BITS) - 2);
        if (!stops) continue;
        int first = __builtin_ctzll(stops), steps = (int)(bit - at.bit) + first;
        return own >> first & 1 ? steps : -steps;
    }
}

uint32_t orr_onward_steps(const orr_grid *grid, orr_spot spot, uint32_t arriving) {
    // The neighbours that are open, three times over so that shifting turns them.
    uint32_t open = 0;
    _Pragma("GCC unroll 8") for (uint32_t direction = 0; direction < ORR_DIRECTIONS; direction++) open |=
        (uint32_t)orr_is_open(grid, orr_step(spot, direction, 1)) << direction;
    open *= 0x10101;
    uint32_t possible = open & (0x5555 | (open >> 1 & open >> 7)), wanted = 0x10;
    if (arriving == ORR_FROM_NOWHERE) return possible & 0xff;
    // From here on, bit 4 is straight ahead. A side is worth turning to if a wall has just ended there.
    uint32_t around = open >> (arriving + 4) % ORR_DIRECTIONS;
    if (arriving % 2) wanted = 0x38;
    if (!(arriving % 2) && !(around & 0x02)) wanted |= 0x0c;
    if (!(arriving % 2) && !(around & 0x80)) wanted |= 0x60;
    return wanted * 0x10101 >> (12 - arriving) & possible & 0xff;
}
