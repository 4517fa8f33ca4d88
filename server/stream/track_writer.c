// Writing frames as the entries of a track.
#include "server/stream/layout.h"
#include "server/stream/track.h"

struct track_writer {
    layout blocks;
    holdings held;
    uint64_t last_version, props_hash;
    pieces parts;
    bool started;
};

track_writer *track_writer_create(void) {
    track_writer *self = orr_alloc(sizeof *self);
    self->blocks = (layout){.type = FOR_TRACK, .last_version = &self->last_version};
    return self;
}

void track_writer_destroy(track_writer *self) {
    if (!self) return;
    layout_free(&self->blocks);
    orr_free(self->held.items);
    orr_free(self->parts.items);
    orr_free(self);
}

void track_write(track_writer *self, const frame *next, bool whole, orr_buffer *out) {
    whole |= !self->started;
    self->started = true;
    orr_writer writer;
    letter entry = {0};
    letter_open(&entry, &writer);
    orr_write_number(letter_key(&entry, "tick"), (double)next->tick);
    if (whole) {
        orr_write_bool(letter_key(&entry, "whole"), true);
        orr_write_number(letter_key(&entry, "version"), ORR_PACKED_VERSION);
        orr_write_number(letter_key(&entry, "tick_rate"), next->tick_rate);
        orr_write_floats(letter_key(&entry, "gravity"), next->gravity, 3);
        self->held.count = 0;
    }
    uint64_t props_hash = frame_props_hash(next);
    if (props_hash != (whole ? 0 : self->props_hash))
        orr_write_bytes(letter_key(&entry, "props"), next->props);
    self->props_hash = props_hash;
    if (next->ended) orr_write_bytes(letter_key(&entry, "result"), next->result);
    layout_deal(&self->blocks, next);
    layout_write(&self->blocks, &(view){0}, &self->held, &entry);
    letter_pieces(&entry, &self->parts);
    for (uint32_t i = 0; i < self->parts.count; i++)
        orr_buffer_append(out, self->parts.items[i].bytes.data, self->parts.items[i].bytes.size);
    letter_free(&entry);
}
