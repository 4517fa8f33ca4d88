// A letter: one msgpack map for one reader, made of its own bytes and of long runs that it shares with
// others.
#pragma once

#include "schema/writer.h"
#include "server/net/blob.h"

// An empty blob: the same one if nobody else holds it any more, since a small match's snapshots would
// otherwise cost more to allocate than to write. NULL is allowed.
blob *blob_recycle(blob *used);

typedef struct enclosure {
    size_t at; // in the letter's own bytes
    piece shared;
} enclosure;

// Starts as {0}, and can be written again and again.
typedef struct letter {
    blob *own;
    ORR_ARRAY(enclosure) enclosures;
    orr_writer *writer;
} letter;

// The writer is only lent, for as long as the letter is being written.
void letter_open(letter *self, orr_writer *writer);
// Lets go of what it shares, and of its own bytes unless they are few enough to keep the room for.
void letter_clear(letter *self);
void letter_free(letter *self);

// Starts an entry, of which there may be 15. Write one value next.
orr_writer *letter_key(letter *self, const char *key);

// An entry whose value is a list, to be filled through the writer and with letter_enclose.
typedef struct letter_list {
    size_t key_at, items_at;
    size_t count; // which the caller keeps
} letter_list;

letter_list letter_open_list(letter *self, const char *key);
void letter_close_list(letter *self, const letter_list *list, bool even_if_empty);
// Adds bytes of a blob, which must be whole msgpack values.
void letter_enclose(letter *self, blob *from, size_t begin, size_t end);

typedef ORR_ARRAY(piece) pieces;

// Fills the array with its bytes, in order.
void letter_pieces(const letter *self, pieces *out);

// Values that are written once, of which each reader takes some. Starts as {0}.
typedef struct anthology {
    blob *text;
    ORR_ARRAY(size_t) ends;
} anthology;

void anthology_free(anthology *self);
// Adds values [first, end) to the list.
void letter_quote(letter *self, letter_list *list, const anthology *from, uint32_t first, uint32_t end);
