// Shelves: rows that many objects have alike, kept once and named by number.
//
// A row on a shelf never changes. To change its own, an object copies it, edits the copy and shelves that.
// Rows are compared as bytes, so their type has no padding. Row 0 is all zeros, and is nobody's.
#pragma once

#include "base/index.h"
#include "base/table.h"

typedef struct orr_shelf_note {
    uint32_t hash, users;
} orr_shelf_note;

#define ORR_SHELF(type)                                                                                      \
    struct {                                                                                                 \
        orr_slots slots;                                                                                     \
        type *rows; /* NOLINT(*-parentheses) */                                                              \
        orr_shelf_note *notes;                                                                               \
        orr_index index;                                                                                     \
    }

// These take a pointer to the shelf. Shelving may move its rows.
#define ORR_SHELF_INIT(shelf) orr_shelf_init(shelf, sizeof *(shelf)->rows)
#define ORR_SHELF_COPY(to, from) orr_shelf_copy(to, from, sizeof *(to)->rows)
#define ORR_SHELF_FREE(shelf) orr_shelf_free(shelf, sizeof *(shelf)->rows)
// Gives up the row that `*number` names, if any, and makes it name one like `*row`, or 0 for NULL.
#define ORR_SHELVE(shelf, number, row) orr_shelve(shelf, sizeof *(shelf)->rows, number, row)

void orr_shelf_init(void *shelf, size_t row_size);
void orr_shelf_copy(void *to, const void *from, size_t row_size);
void orr_shelf_free(void *shelf, size_t row_size);
void orr_shelve(void *shelf, size_t row_size, uint32_t *number, const void *row);
