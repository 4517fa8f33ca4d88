// msgpack to and from values, for the wire and for recordings.
#pragma once

#include "schema/writer.h"

// A number takes the shortest form that holds it exactly: an integer, a float32 or a float64.
extern const orr_encoding orr_msgpack;

// Reads one value and advances `in`, or returns NULL. Raw bytes in the tree point into the input.
const orr_value *orr_msgpack_read(orr_bytes *in, orr_reading *reading);
// The same for a message from the server, which puts maps and lists of its own around a game's deepest value.
const orr_value *orr_msgpack_read_reply(orr_bytes *in, orr_reading *reading);

// Starts a list whose `count` items the caller already has as msgpack.
void orr_msgpack_list_header(orr_buffer *out, size_t count);
