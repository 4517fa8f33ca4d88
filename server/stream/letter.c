// Putting letters together.
#include "server/stream/letter.h"

#include "proto/codec.h"

enum {
    EMPTY_MAP = 0x80, // and its count is added
    LONGEST_LIST_HEADER = 5,
    MOST_KEPT_BYTES = 4096,
    LEAST_SHARED_BYTES = 512, // less is quicker to copy
};

blob *blob_recycle(blob *used) {
    if (used && atomic_load_explicit(&used->holders, memory_order_acquire) == 1) {
        used->bytes.size = 0;
        return used;
    }
    blob_release(used);
    return blob_create();
}

void letter_open(letter *self, orr_writer *writer) {
    self->own = blob_recycle(self->own);
    self->writer = writer;
    writer->encoding = &orr_msgpack;
    writer->out = &self->own->bytes;
    writer->depth = 0;
    *orr_buffer_extend(writer->out, 1) = EMPTY_MAP;
}

void letter_clear(letter *self) {
    for (uint32_t i = 0; i < self->enclosures.count; i++)
        blob_release(self->enclosures.items[i].shared.owner);
    ORR_RELEASE_ARRAY(&self->enclosures);
    if (!self->own || self->own->bytes.capacity <= MOST_KEPT_BYTES) return;
    blob_release(self->own);
    self->own = NULL;
}

void letter_free(letter *self) {
    letter_clear(self);
    blob_release(self->own);
    *self = (letter){0};
}

orr_writer *letter_key(letter *self, const char *key) {
    self->own->bytes.data[0]++;
    return orr_key(self->writer, key);
}

letter_list letter_open_list(letter *self, const char *key) {
    size_t key_at = self->own->bytes.size;
    letter_key(self, key);
    return (letter_list){key_at, self->own->bytes.size, 0};
}

// The header is written at the end, and then the items make way for it.
void letter_close_list(letter *self, const letter_list *list, bool even_if_empty) {
    orr_buffer *own = &self->own->bytes;
    if (!list->count && !even_if_empty) {
        own->size = list->key_at;
        own->data[0]--;
        return;
    }
    size_t end = own->size;
    orr_msgpack_list_header(own, list->count);
    uint8_t header[LONGEST_LIST_HEADER], *items = own->data + list->items_at;
    size_t size = own->size - end;
    memcpy(header, own->data + end, size);
    memmove(items + size, items, end - list->items_at);
    memcpy(items, header, size);
    for (uint32_t i = self->enclosures.count; i-- > 0 && self->enclosures.items[i].at >= list->items_at;)
        self->enclosures.items[i].at += size;
}

void letter_enclose(letter *self, blob *from, size_t begin, size_t end) {
    orr_bytes bytes = {from->bytes.data + begin, end - begin};
    if (bytes.size < LEAST_SHARED_BYTES)
        orr_buffer_append(&self->own->bytes, bytes.data, bytes.size);
    else
        *ORR_APPEND(&self->enclosures) = (enclosure){self->own->bytes.size, {bytes, blob_hold(from)}};
}

void letter_pieces(const letter *self, pieces *out) {
    const orr_buffer *own = &self->own->bytes;
    size_t done = 0;
    out->count = 0;
    for (uint32_t i = 0; i <= self->enclosures.count; i++) {
        const enclosure *next = i < self->enclosures.count ? &self->enclosures.items[i] : NULL;
        size_t end = next ? next->at : own->size;
        if (end > done) *ORR_APPEND(out) = (piece){{own->data + done, end - done}, self->own};
        if (next) *ORR_APPEND(out) = next->shared;
        done = end;
    }
}

void anthology_free(anthology *self) {
    blob_release(self->text);
    orr_free(self->ends.items);
    *self = (anthology){0};
}

void letter_quote(letter *self, letter_list *list, const anthology *from, uint32_t first, uint32_t end) {
    if (first == end) return;
    letter_enclose(self, from->text, first ? from->ends.items[first - 1] : 0, from->ends.items[end - 1]);
    list->count += end - first;
}
