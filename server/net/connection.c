// One socket's life: telling what it speaks, reading, writing, waiting and closing.
#include "base/error.h"
#include "proto/messages.h"
#include "server/net/metrics.h"
#include "server/net/port.h"

#include <errno.h>
#include <netinet/tcp.h>
#include <unistd.h>

enum {
    KEPT_INBOX_BYTES = 8 << 10,
    MAX_VECTORS = 256,
    FINISH_WITHIN_MS = 1000,
    PING_AFTER_MS = 25000, // proxies drop a WebSocket that is silent for a minute, and some sooner
    TLS_HANDSHAKE_BYTE = 0x16,
};

METRIC(sent_bytes, COUNTER, "orrery_sent_bytes_total", "Bytes written to connections, before TLS.");
METRIC(received_bytes, COUNTER, "orrery_received_bytes_total", "Bytes read from connections, after TLS.");

void connection_kill(net_link *self) {
    listener_unsettle(self);
    self->stage = STAGE_DEAD;
    outbox_free(&self->outbox);
}

void connection_end(net_link *self) {
    if (self->stage != STAGE_OPEN) return;
    self->stage = STAGE_FINISHING;
    self->awaits_drain = false;
    self->deadline_ms = now_ms_of(self) + FINISH_WITHIN_MS;
    listener_unsettle(self);
}

void connection_await_hello(net_link *self) {
    self->deadline_ms = now_ms_of(self) + (uint64_t)(1000 * self->port->setup.options->hello_timeout_s);
}

void connection_queue(net_link *self, piece added) {
    outbox_add(&self->outbox, added);
    listener_unsettle(self);
}

void connection_write(net_link *self) {
    while (self->outbox.size > 0 && !self->blocked && self->stage != STAGE_DEAD) {
        struct iovec vectors[MAX_VECTORS];
        ssize_t count =
            channel_write(&self->channel, vectors, outbox_peek(&self->outbox, vectors, MAX_VECTORS));
        if (count == CHANNEL_ENDED) connection_kill(self);
        self->blocked = count == CHANNEL_WAIT;
        if (count <= 0) break;
        outbox_drop(&self->outbox, (size_t)count);
        metric_add(&sent_bytes, 0, count);
        self->unchecked_bytes += (size_t)count;
        self->spoke_ms = now_ms_of(self);
        if (self->kind == KIND_HTTP && self->stage == STAGE_OPEN) connection_await_hello(self);
    }
    if (self->outbox.size == 0) self->largest_message = 0;
    if (self->blocked) backlog_bound_total(self->port);
}

// An HTTP method is in capitals, and the length of a frame starts with a zero.
static void tell_kind(net_link *self, uint8_t first) {
    self->kind = first >= 'A' && first <= 'Z' ? KIND_HTTP : KIND_FRAMES;
    if (self->kind == KIND_FRAMES) link_open(self);
}

static size_t take(net_link *self, orr_bytes in) {
    if (self->kind == KIND_UNKNOWN && in.size > 0) tell_kind(self, in.data[0]);
    size_t used = self->kind == KIND_HTTP ? http_take(self, in) : 0;
    if (self->kind == KIND_WEBSOCKET)
        return used + websocket_take(self, (orr_bytes){in.data + used, in.size - used});
    return self->kind == KIND_FRAMES ? frames_take(self, in) : used;
}

// Input is copied only if it has to wait: for the rest of its message, or for a pause to end.
static void take_input(net_link *self, size_t just_read) {
    orr_buffer *inbox = &self->inbox;
    const uint8_t *fresh = self->port->just_read;
    if (inbox->size == 0) {
        size_t used = take(self, (orr_bytes){fresh, just_read});
        if (used < just_read) orr_buffer_append(inbox, fresh + used, just_read - used);
        return;
    }
    orr_buffer_append(inbox, fresh, just_read);
    size_t used = take(self, orr_buffer_bytes(inbox));
    inbox->size -= used;
    if (used) memmove(inbox->data, inbox->data + used, inbox->size);
    if (inbox->size > KEPT_INBOX_BYTES || inbox->capacity <= 4 * KEPT_INBOX_BYTES) return;
    inbox->capacity = inbox->size;
    inbox->data = orr_resize(inbox->data, inbox->size, inbox->capacity);
}

// Looks at the first byte without taking it. Returns whether there is anything to read.
static bool start_tls_if_asked(net_link *self) {
    uint8_t first = 0;
    ssize_t count = recv(self->channel.socket, &first, 1, MSG_PEEK);
    if (count < 0 && errno == EAGAIN) return false;
    if (first != TLS_HANDSHAKE_BYTE) return true;
    if (self->port->identity && channel_start_tls(&self->channel, self->port->identity)) return true;
    static const uint8_t handshake_failure[] = {0x15, 3, 3, 0, 2, 2, 40};
    connection_queue(self, (piece){{handshake_failure, sizeof handshake_failure}});
    count_drop(DROP_TLS, self->peer.text);
    connection_end(self);
    return false;
}

// Whether anything came.
static bool read_once(net_link *self) {
    bool lingering = self->stage == STAGE_LINGERING, unknown = self->kind == KIND_UNKNOWN && !lingering;
    if (unknown && !self->channel.tls && !start_tls_if_asked(self)) return false;
    ssize_t count = channel_read(&self->channel, self->port->just_read, READ_BYTES);
    if (count == CHANNEL_ENDED) {
        if (unknown && self->channel.tls) count_drop(DROP_TLS, self->peer.text);
        connection_write(self);
        // A peer that has ended TLS properly may be waiting for the same.
        if (self->channel.tls && self->outbox.size == 0) channel_end(&self->channel);
        connection_kill(self);
    } else if (count > 0 && !lingering) {
        metric_add(&received_bytes, 0, count);
        take_input(self, (size_t)count);
    }
    return count > 0;
}

static void write_on(net_link *self) {
    self->blocked = false;
    connection_write(self);
    if (!self->awaits_drain || self->outbox.size > 0 || self->stage != STAGE_OPEN) return;
    if (self->opened && channel_unsent(&self->channel) > 0) return;
    self->awaits_drain = false;
    const link_handlers *handlers = self->port->setup.handlers;
    if (!self->opened)
        http_go_on(self);
    else if (handlers->drained)
        handlers->drained(self->client);
}

static bool reads(const net_link *self) {
    return takes_input(self) || self->stage == STAGE_LINGERING;
}

static void on_poll(uv_poll_t *poll, int status, int events) {
    net_link *self = poll->data;
    listener_unsettle(self);
    if (status < 0) {
        // The peer has reset the connection, but what it sent before that still counts. libuv has
        // stopped the poll, so all of that is read now.
        while (takes_input(self) && read_once(self)) continue;
        connection_kill(self);
        return;
    }
    if (events & UV_WRITABLE) write_on(self);
    if (reads(self) && ((events & UV_READABLE) || self->channel.read_needs_room)) read_once(self);
}

static void watch(net_link *self) {
    bool for_none = self->awaits_drain && self->opened && self->outbox.size == 0;
    if (for_none != self->polls_for_none)
        setsockopt(self->channel.socket, IPPROTO_TCP, TCP_NOTSENT_LOWAT,
                   &(int){for_none ? 1 : KERNEL_UNSENT_BYTES}, sizeof(int));
    self->polls_for_none = for_none;
    bool writes = self->blocked || self->awaits_drain || (reads(self) && self->channel.read_needs_room);
    int events = (reads(self) ? UV_READABLE : 0) | (writes ? UV_WRITABLE : 0);
    if (events != self->polled_for) uv_poll_start(&self->poll, events, on_poll);
    self->polled_for = events;
}

static void on_closed(uv_handle_t *handle) {
    net_link *self = handle->data;
    if (self->opened) self->port->setup.handlers->closed(self->client);
    channel_close(&self->channel);
    if (self->file_left) close(self->file);
    websocket_free(self->websocket);
    orr_buffer_free(&self->inbox);
    outbox_free(&self->outbox);
    listener_forget(self);
    orr_free(self);
}

static void say_last_word(net_link *self) {
    self->blocked = !channel_end(&self->channel);
    if (self->blocked) return;
    // A daemon that is stopping waits only where the protocol has the peer answer.
    bool waits = !self->port->closing || self->kind == KIND_WEBSOCKET || channel_unsent(&self->channel) > 0;
    self->stage = waits ? STAGE_LINGERING : STAGE_DEAD;
}

void connection_settle(net_link *self) {
    while (self->resumed && takes_input(self)) {
        self->resumed = false;
        take_input(self, 0);
    }
    connection_write(self);
    if (self->stage == STAGE_FINISHING && self->outbox.size == 0) say_last_word(self);
    // A dead one stays marked, so that nothing can put it back in the list.
    self->unsettled = self->stage == STAGE_DEAD;
    if (self->stage == STAGE_DEAD)
        uv_close((uv_handle_t *)&self->poll, on_closed);
    else
        watch(self);
}

static void expire(net_link *self) {
    if (self->stage != STAGE_OPEN || self->kind == KIND_HTTP) {
        connection_kill(self);
    } else if (self->kind == KIND_UNKNOWN && self->channel.tls) {
        count_drop(DROP_NO_HELLO, self->peer.text);
        connection_kill(self);
    } else {
        orr_error error;
        orr_fail(&error, ORR_PROTOCOL_ERROR, "no \"hello\" came within %g seconds",
                 self->port->setup.options->hello_timeout_s);
        link_drop(self, DROP_NO_HELLO, &error);
    }
}

void connection_keep_time(net_link *self, uint64_t stalled_ms) {
    if (self->deadline_ms != UINT64_MAX) self->deadline_ms += stalled_ms;
    uint64_t now_ms = now_ms_of(self);
    if (now_ms >= self->deadline_ms)
        expire(self);
    else if (self->websocket && self->stage == STAGE_OPEN && self->outbox.size == 0 &&
             now_ms - self->spoke_ms >= PING_AFTER_MS)
        websocket_send_ping(self);
}

net_link *connection_create(listener *port, int socket, const endpoint *peer) {
    net_link *self = orr_alloc(sizeof *self);
    if (uv_poll_init(port->poll.loop, &self->poll, socket) != 0) {
        orr_free(self);
        return NULL;
    }
    self->poll.data = self;
    self->port = port;
    self->outbox.tally = &port->backlog_bytes;
    self->channel.socket = socket;
    self->peer = endpoint_show(peer);
    self->loopback = self->local = endpoint_is_loopback(peer);
    connection_await_hello(self);
    watch(self);
    return self;
}
