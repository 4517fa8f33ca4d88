// A recording's track: frames to packed snapshots with the full view, and back.
//
// proto/packed.md specifies its entries. They have no events and no hash. Each object is for one thread at a
// time.
#pragma once

#include "server/stream/frame.h"

typedef struct track_writer track_writer;

track_writer *track_writer_create(void);
// NULL is allowed.
void track_writer_destroy(track_writer *self);
// Appends an entry. Reading can start at one that is `whole`, as the first always is.
void track_write(track_writer *self, const frame *next, bool whole, orr_buffer *out);

typedef struct track_reader track_reader;

track_reader *track_reader_create(void);
// NULL is allowed.
void track_reader_destroy(track_reader *self);
// Takes one entry, which it does not trust, and advances `in`. After a refusal it needs a whole one.
bool track_read(track_reader *self, orr_bytes *in, orr_error *error);
// Of the last entry.
uint64_t track_tick(const track_reader *self);
// A new frame of the last entry, for the caller to change and to release, or NULL if a definition is
// malformed. It costs more than reading does, so ask only for those that will be shown.
frame *track_frame(track_reader *self, orr_error *error);
