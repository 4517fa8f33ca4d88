// Framing and buffering.
#include "proto/c/channel.h"

#include "base/memory.h"
#include "proto/codec.h"

// Room follows the bytes that really come, and never a frame's claim.
enum { LEAST_ROOM_BYTES = 64 << 10 };

void orr_begin_outgoing(orr_writer *writer, orr_buffer *frame, const char *type) {
    *writer = (orr_writer){.encoding = &orr_msgpack, .out = frame};
    frame->size = 0;
    orr_buffer_extend(frame, ORR_LENGTH_BYTES);
    orr_open_map(writer);
    orr_write_string(orr_key(writer, "type"), type);
}

orr_bytes orr_end_outgoing(orr_writer *writer) {
    while (writer->depth) orr_close(writer);
    size_t size = writer->out->size - ORR_LENGTH_BYTES;
    for (int i = ORR_LENGTH_BYTES - 1; i >= 0; i--, size >>= 8U) writer->out->data[i] = (uint8_t)size;
    return orr_buffer_bytes(writer->out);
}

// Moves the rest to the front once that costs less than what was used up.
static void compact(orr_buffer *buffer, size_t *used) {
    if (!*used || *used < buffer->size - *used) return;
    buffer->size -= *used;
    memmove(buffer->data, buffer->data + *used, buffer->size);
    *used = 0;
}

// A write's failure is left for the read to find, so that a server's last words are still heard.
static void flush(orr_channel *channel) {
    if (!channel->socket.connected || channel->sent == channel->out.size) return;
    orr_bytes unsent = {channel->out.data + channel->sent, channel->out.size - channel->sent};
    ptrdiff_t sent = orr_socket_write(&channel->socket, unsent, NULL);
    channel->sent += sent < 0 ? unsent.size : (size_t)sent;
    compact(&channel->out, &channel->sent);
}

void orr_channel_send(orr_channel *channel, orr_bytes frame) {
    orr_buffer_append(&channel->out, frame.data, frame.size);
    flush(channel);
}

ptrdiff_t orr_channel_exchange(orr_channel *channel, orr_error *error) {
    if (!channel->socket.connected && !orr_socket_finish_dial(&channel->socket, error)) return -1;
    if (!channel->socket.connected) return 0;
    flush(channel);
    orr_buffer *in = &channel->in;
    compact(in, &channel->taken);
    orr_buffer_extend(in, LEAST_ROOM_BYTES);
    in->size -= LEAST_ROOM_BYTES;
    ptrdiff_t got = orr_socket_read(&channel->socket, in->data + in->size, in->capacity - in->size, error);
    if (got > 0) in->size += (size_t)got;
    return got;
}

void orr_channel_wait(const orr_channel *channel, double wait_s) {
    orr_socket_wait(&channel->socket, channel->sent < channel->out.size, wait_s);
}

size_t orr_channel_next_size(const orr_channel *channel) {
    if (channel->in.size - channel->taken < ORR_LENGTH_BYTES) return 0;
    size_t size = 0;
    for (size_t i = 0; i < ORR_LENGTH_BYTES; i++) size = size << 8U | channel->in.data[channel->taken + i];
    return size;
}

bool orr_channel_take(orr_channel *channel, orr_bytes *payload) {
    size_t size = orr_channel_next_size(channel);
    if (channel->in.size - channel->taken < ORR_LENGTH_BYTES + size) return false;
    *payload = (orr_bytes){channel->in.data + channel->taken + ORR_LENGTH_BYTES, size};
    channel->taken += ORR_LENGTH_BYTES + size;
    return true;
}

void orr_channel_hang_up(orr_channel *channel) {
    orr_socket_close(&channel->socket);
    channel->in.size = channel->out.size = channel->taken = channel->sent = 0;
}

void orr_channel_free(orr_channel *channel) {
    orr_channel_hang_up(channel);
    orr_buffer_free(&channel->in);
    orr_buffer_free(&channel->out);
}
