// Shelves: a table of rows, with an index by their contents and a count of each one's users.
#include "base/shelf.h"

#include "base/hash.h"

typedef ORR_SHELF(uint8_t) any_shelf;

#define COLUMNS(row_size) ((const size_t[]){row_size, sizeof(orr_shelf_note), 0})

void orr_shelf_init(void *shelf, size_t row_size) {
    orr_table_init(shelf, COLUMNS(row_size));
}

void orr_shelf_copy(void *to, const void *from, size_t row_size) {
    orr_table_copy(to, from, COLUMNS(row_size));
    orr_index_copy(&((any_shelf *)to)->index, &((const any_shelf *)from)->index);
}

void orr_shelf_free(void *shelf, size_t row_size) {
    orr_table_free(shelf, COLUMNS(row_size));
    orr_index_free(&((any_shelf *)shelf)->index);
}

static uint32_t find_or_add(any_shelf *shelf, size_t row_size, const void *row) {
    uint32_t hash = (uint32_t)orr_hash_bytes(row, row_size, 0), probes = 0, number;
    while ((number = orr_index_next(&shelf->index, hash, &probes)))
        if (memcmp(&shelf->rows[number * row_size], row, row_size) == 0) return number;
    number = orr_table_add(shelf, COLUMNS(row_size));
    memcpy(&shelf->rows[number * row_size], row, row_size);
    shelf->notes[number].hash = hash;
    orr_index_add(&shelf->index, hash, number);
    return number;
}

void orr_shelve(void *shelf, size_t row_size, uint32_t *number, const void *row) {
    any_shelf *self = shelf;
    uint32_t old = *number;
    if (old && row && memcmp(&self->rows[old * row_size], row, row_size) == 0) return;
    if (old && --self->notes[old].users == 0) {
        orr_index_remove(&self->index, self->notes[old].hash, old);
        orr_table_remove(self, old);
    }
    *number = row ? find_or_add(self, row_size, row) : 0;
    if (row) self->notes[*number].users++;
}
