// The packed form: how the engine holds, hashes and saves values. docs/recordings.md specifies its bytes.
//
// A record, such as a saved body, is written through an orr_writer and keeps its key order and the sign
// of zero. The game's own values (props, data, a result) are canonical: equal values have equal bytes.
#pragma once

#include "schema/writer.h"

extern const orr_encoding orr_packed;

// Reads one value and advances `in`, or returns NULL. Raw bytes in the tree point into the input.
const orr_value *orr_unpack(orr_bytes *in, orr_arena *arena, orr_error *error);

// Appends a value with sorted keys and no negative zero. Refuses a repeated key and a number that is not
// finite, and then leaves `out` as it was.
bool orr_pack_canonical(const orr_value *value, orr_buffer *out, orr_reading *reading);

// Reads bytes that must be exactly one canonical value, or returns NULL.
const orr_value *orr_unpack_canonical(orr_bytes packed, orr_arena *arena, orr_error *error);

// Writes a canonical value, already checked, in the writer's encoding. No bytes give null.
void orr_write_packed(orr_writer *writer, orr_bytes packed);
