// A connection as whole messages, and their framing on TCP.
#define _GNU_SOURCE
#include "base/error.h"
#include "proto/messages.h"
#include "server/net/port.h"

#include <inttypes.h>
#include <poll.h>

bool lacks_required_tls(const net_link *self) {
    return self->port->setup.options->require_tls && !self->channel.tls && !self->local;
}

void link_open(net_link *self) {
    listener *port = self->port;
    orr_error error;
    if (lacks_required_tls(self)) {
        orr_fail(&error, ORR_FORBIDDEN, "this server takes clients only over TLS");
        link_drop(self, DROP_TLS, &error);
    } else if (port->link_count >= port->setup.options->max_clients) {
        orr_fail(&error, ORR_LIMIT, "the daemon is full; the limit is %u clients", port->link_count);
        link_drop(self, DROP_MAX_CLIENTS, &error);
    } else {
        port->link_count++;
        self->opened = true;
        self->client = port->setup.handlers->opened(port->setup.user, self);
    }
}

link_facts link_about(const net_link *self) {
    return (link_facts){.peer = self->peer.text,
                        .websocket = self->kind == KIND_WEBSOCKET,
                        .tls = self->channel.tls != NULL,
                        .local = self->local};
}

void link_admit(net_link *self) {
    self->admitted = true;
    if (self->stage == STAGE_OPEN) self->deadline_ms = UINT64_MAX;
}

void link_pause(net_link *self, bool paused) {
    if (paused == self->paused) return;
    self->paused = paused;
    self->resumed = !paused;
    listener_unsettle(self);
}

bool link_accepts_size(net_link *self, uint64_t size) {
    uint32_t limit = self->admitted ? self->port->setup.options->max_message_kib << 10U : ORR_MAX_HELLO_BYTES;
    if (size <= limit) return true;
    orr_error error;
    orr_fail(&error, ORR_LIMIT, "a frame of %" PRIu64 " bytes is over the limit of %u%s", size, limit,
             self->websocket ? "" : "; expected a 4-byte big-endian length, then msgpack");
    link_drop(self, DROP_OVERSIZED, &error);
    return false;
}

void link_deliver(net_link *self, orr_bytes payload) {
    self->port->setup.handlers->message(self->client, payload);
}

size_t frames_take(net_link *self, orr_bytes in) {
    size_t used = 0;
    while (takes_input(self) && in.size - used >= ORR_FRAME_HEADER_BYTES) {
        uint32_t size = orr_frame_size(in.data + used);
        if (!link_accepts_size(self, size) || size > in.size - used - ORR_FRAME_HEADER_BYTES) break;
        link_deliver(self, (orr_bytes){in.data + used + ORR_FRAME_HEADER_BYTES, size});
        used += ORR_FRAME_HEADER_BYTES + size;
    }
    return used;
}

void link_send(net_link *self, const piece *pieces, size_t count) {
    if (link_is_closing(self)) return;
    size_t size = 0;
    for (size_t i = 0; i < count; i++) size += pieces[i].bytes.size;
    if (self->websocket) {
        websocket_start_message(self, size);
    } else {
        uint32_t length = htonl((uint32_t)size);
        connection_queue(self, (piece){{(const uint8_t *)&length, sizeof length}});
    }
    for (size_t i = 0; i < count; i++) outbox_add(&self->outbox, pieces[i]);
    self->largest_message = ORR_MAX(self->largest_message, size);
    backlog_bound(self);
}

void link_send_frames(net_link *self, orr_bytes frames) {
    for (size_t at = 0; at < frames.size;) {
        piece message = {{frames.data + at + ORR_FRAME_HEADER_BYTES, orr_frame_size(frames.data + at)}};
        link_send(self, &message, 1);
        at += ORR_FRAME_HEADER_BYTES + message.bytes.size;
    }
}

void link_flush(net_link *self) {
    connection_write(self);
}

static void close_with(net_link *self, close_code code) {
    if (self->websocket && !link_is_closing(self)) websocket_send_close(self, code);
    connection_end(self);
}

void link_close(net_link *self) {
    close_with(self, self->port->closing ? CLOSE_GOING_AWAY : CLOSE_NORMAL);
}

static void refuse_with(net_link *self, close_code code, const orr_error *error) {
    orr_buffer frame = {0};
    orr_frame_error(&frame, ORR_NO_SEQ, error);
    link_send_frames(self, orr_buffer_bytes(&frame));
    orr_buffer_free(&frame);
    close_with(self, code);
}

void link_refuse(net_link *self, const orr_error *error) {
    refuse_with(self, CLOSE_POLICY, error);
}

void link_drop(net_link *self, drop_reason reason, const orr_error *error) {
    count_drop(reason, self->peer.text);
    close_code code = reason == DROP_MALFORMED ? CLOSE_PROTOCOL_ERROR : CLOSE_POLICY;
    refuse_with(self, reason == DROP_OVERSIZED ? CLOSE_TOO_BIG : code, error);
}

bool link_is_closing(const net_link *self) {
    return self->stage != STAGE_OPEN;
}

bool link_has_hung_up(const net_link *self) {
    return poll(&(struct pollfd){self->channel.socket, POLLRDHUP}, 1, 0) > 0;
}
