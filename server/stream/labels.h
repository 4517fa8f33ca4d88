// Making the labels of frames, each once, and remembering them from one frame to the next.
//
// Labels lie in a store that only grows, and that frames hold. Once most of it may be out of date, the labels
// in use are copied to a new one, and the old goes with its last frame.
#pragma once

#include "server/stream/frame.h"

// Copies into an arena, which add what they take to `bytes`. Nothing gives nothing.
const char *keep_text(orr_arena *arena, const char *text, size_t *bytes);
orr_bytes keep_data(orr_arena *arena, orr_bytes data, size_t *bytes);
orr_names keep_names(orr_arena *arena, orr_names names, size_t *bytes);

uint64_t hash_of_text(const char *text);

// What is remembered of a body. The versions are the caller's, to tell when the label is out of date.
typedef struct known_body {
    orr_id id;
    uint64_t def_version, details_version;
    const frame_label *label; // NULL if the body is new
} known_body;

// Starts as {0}.
typedef struct labeller {
    struct label_store *store, *old_store; // the second only during a move
    size_t budget_bytes;
    ORR_ARRAY(known_body) known; // in id order
    uint32_t read, written;      // of those: the list is rewritten in place for each frame
    orr_buffer text;
    orr_arena scratch;
} labeller;

void labeller_free(labeller *self);

// Gives a new frame, with room for so many rows. Then call labeller_next for each of its bodies, in id order.
frame *labeller_begin(labeller *self, uint32_t rows);
void labeller_end(labeller *self);
void labeller_move(labeller *self, known_body *body);

// A live world's new ids are its highest. A track's may not be, and then those after them are forgotten.
static inline known_body *labeller_next(labeller *self, orr_id id) {
    while (self->read < self->known.count && self->known.items[self->read].id < id) self->read++;
    bool known = self->read < self->known.count && self->known.items[self->read].id == id;
    if (self->written == self->known.count) ORR_RESIZE(&self->known, (size_t)self->written + 1);
    known_body *body = &self->known.items[self->written];
    if (!known)
        *body = (known_body){.id = id};
    else if (self->read != self->written)
        *body = self->known.items[self->read];
    self->written++;
    self->read = ORR_MAX(self->read + known, self->written);
    if (known && self->old_store) labeller_move(self, body);
    return body;
}

// For labelling bodies ahead of the first frame, in id order. NULL if it has got past this one.
known_body *labeller_ahead(labeller *self, orr_id id);

// These last as long as the frame that is being made.
const frame_def *labeller_def(labeller *self, const orr_body_def *def);
// Reads all but `details`.
const frame_label *labeller_label(labeller *self, const frame_label *wanted);

// Frees a frame that has only its rows left, or keeps it for the next, and lets go of its store, which may be
// NULL.
void label_store_take_back(struct label_store *store, frame *dying);
