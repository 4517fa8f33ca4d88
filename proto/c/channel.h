// Frames over a socket: those that wait to leave, and those that have come.
#pragma once

#include "proto/c/socket.h"
#include "schema/writer.h"

enum { ORR_LENGTH_BYTES = 4 };

// Starts as {0}.
typedef struct orr_channel {
    orr_socket socket;
    orr_buffer in, out;
    size_t taken, sent; // from the start of each
} orr_channel;

// Empties `frame`, and opens a message of this type in it.
void orr_begin_outgoing(orr_writer *writer, orr_buffer *frame, const char *type);
orr_bytes orr_end_outgoing(orr_writer *writer);

void orr_channel_send(orr_channel *channel, orr_bytes frame);
// Writes and reads what it can without waiting. Gives the bytes that came, or -1 when the connection is over.
ptrdiff_t orr_channel_exchange(orr_channel *channel, orr_error *error);
void orr_channel_wait(const orr_channel *channel, double wait_s);

// The size that the next frame claims, or 0 if that has not come.
size_t orr_channel_next_size(const orr_channel *channel);
// Takes the next frame's payload, if all of it has come. It lasts until the next exchange.
bool orr_channel_take(orr_channel *channel, orr_bytes *payload);

// Closes the socket and drops what is waiting, but for the bytes of the payload that was last taken.
void orr_channel_hang_up(orr_channel *channel);
void orr_channel_free(orr_channel *channel);
