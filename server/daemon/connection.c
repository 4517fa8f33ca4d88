// One TCP connection.
#include "server/daemon/connection.h"

#include "base/error.h"
#include "server/daemon/address.h"

enum {
    // The kernel would take megabytes for a stalled reader, who would then get stale snapshots.
    SEND_BUFFER_BYTES = 128 << 10,
    // libuv's write queue has no bound of its own. This is on top of the largest single write.
    MAX_UNSENT_BYTES = 16 << 20,
    KEPT_BUFFER_BYTES = 16 << 10,
    KEEPALIVE_SECONDS = 60,
    FINISH_WITHIN_MS = 1000,
};

typedef struct outgoing {
    uv_write_t request;
    orr_buffer own;
    parcel *snapshot; // or NULL
    size_t size;
} outgoing;

static uv_stream_t *stream_of(connection *self) {
    return (uv_stream_t *)&self->socket;
}

static void on_closed(uv_handle_t *handle) {
    connection *self = handle->data;
    orr_buffer_free(&self->partial);
    orr_buffer_free(&self->backlog);
    self->handlers->closed(self);
}

static void close_now(connection *self) {
    self->finishing = true;
    if (!uv_is_closing((uv_handle_t *)&self->socket)) uv_close((uv_handle_t *)&self->socket, on_closed);
}

static void release(connection *self, outgoing *sent) {
    self->writes--;
    self->snapshot_writes -= sent->snapshot != NULL;
    self->unsent_bytes -= sent->size;
    orr_buffer_free(&sent->own);
    parcel_release(sent->snapshot);
    orr_free(sent);
}

static void on_written(uv_write_t *request, int status) {
    connection *self = request->handle->data;
    bool was_snapshot = ((outgoing *)request)->snapshot != NULL;
    release(self, (outgoing *)request);
    if (status < 0) close_now(self);
    connection_flush(self);
    if (was_snapshot && connection_is_ready(self)) self->handlers->ready(self);
}

static bool is_overfull(const connection *self) {
    return self->unsent_bytes + self->backlog.size > MAX_UNSENT_BYTES + self->largest_write;
}

static void start_write(connection *self, outgoing *sending, const orr_bytes *pieces, unsigned count) {
    uv_buf_t buffers[ORR_SNAPSHOT_PIECES];
    for (unsigned i = 0; i < count; i++) {
        buffers[i] = (uv_buf_t){.base = (char *)pieces[i].data, .len = pieces[i].size};
        sending->size += pieces[i].size;
    }
    self->writes++;
    self->snapshot_writes += sending->snapshot != NULL;
    self->unsent_bytes += sending->size;
    self->largest_write = ORR_MAX(self->largest_write, sending->size);
    if (!is_overfull(self) && uv_write(&sending->request, stream_of(self), buffers, count, on_written) == 0)
        return;
    release(self, sending);
    close_now(self);
}

static void write_backlog(connection *self) {
    if (self->backlog.size == 0 || self->finishing) return;
    outgoing *sending = orr_alloc(sizeof *sending);
    sending->own = self->backlog;
    self->backlog = (orr_buffer){0};
    orr_bytes frames = orr_buffer_bytes(&sending->own);
    start_write(self, sending, &frames, 1);
}

void connection_flush(connection *self) {
    if (self->finishing)
        orr_buffer_free(&self->backlog);
    else if (self->writes == 0)
        write_backlog(self);
    else if (is_overfull(self))
        close_now(self);
}

void connection_send_error(connection *self, uint64_t seq, const orr_error *error) {
    orr_frame_error(&self->backlog, seq, error);
    connection_flush(self);
}

void connection_send_snapshot(connection *self, parcel *snapshot, const orr_event_run *events) {
    write_backlog(self);
    if (self->finishing) return;
    outgoing *sending = orr_alloc(sizeof *sending);
    sending->snapshot = parcel_hold(snapshot);
    orr_bytes pieces[ORR_SNAPSHOT_PIECES];
    orr_frame_snapshot(orr_buffer_bytes(&snapshot->bytes), events, &sending->own, pieces);
    start_write(self, sending, pieces, ORR_SNAPSHOT_PIECES);
}

static void on_shut_down(uv_shutdown_t *request, int status) {
    connection *self = request->handle->data;
    if (status < 0 || !self->lingers) close_now(self);
}

void connection_finish(connection *self) {
    write_backlog(self);
    if (self->finishing) return;
    self->finishing = true;
    self->deadline_ms = uv_now(self->socket.loop) + FINISH_WITHIN_MS;
    if (uv_shutdown(&self->shutdown, stream_of(self), on_shut_down) != 0) close_now(self);
}

void connection_refuse(connection *self, const orr_error *error) {
    // Closing with input unread resets the connection, which can destroy the error on its way.
    self->lingers = true;
    connection_send_error(self, ORR_NO_SEQ, error);
    connection_finish(self);
}

void connection_sweep(connection *self) {
    if (self->finishing && uv_now(self->socket.loop) >= self->deadline_ms) close_now(self);
}

static void refuse_frame(connection *self, uint32_t size) {
    orr_error error;
    orr_fail(&error, ORR_LIMIT,
             "a frame of %u bytes is over the limit of %u; expected a 4-byte big-endian length, then msgpack",
             size, self->frame_limit);
    connection_refuse(self, &error);
}

// Hands over each whole frame, and returns how many bytes that used.
static size_t take_frames(connection *self, orr_bytes in) {
    size_t used = 0;
    while (!self->finishing && in.size - used >= ORR_FRAME_HEADER_BYTES) {
        uint32_t size = orr_frame_size(in.data + used);
        if (size > self->frame_limit) refuse_frame(self, size);
        if (self->finishing || size > in.size - used - ORR_FRAME_HEADER_BYTES) break;
        self->handlers->frame(self, (orr_bytes){in.data + used + ORR_FRAME_HEADER_BYTES, size});
        used += ORR_FRAME_HEADER_BYTES + size;
    }
    return used;
}

static void lend_buffer(uv_handle_t *handle, size_t suggested, uv_buf_t *buffer) {
    static char shared[64 << 10]; // each read is dealt with before the next
    (void)handle, (void)suggested;
    *buffer = uv_buf_init(shared, sizeof shared);
}

static void on_read(uv_stream_t *stream, ssize_t count, const uv_buf_t *buffer) {
    connection *self = stream->data;
    if (count < 0) close_now(self);
    if (count <= 0 || self->finishing) return;
    orr_buffer *partial = &self->partial;
    orr_buffer_append(partial, buffer->base, (size_t)count);
    size_t used = take_frames(self, orr_buffer_bytes(partial));
    partial->size -= used;
    if (used) memmove(partial->data, partial->data + used, partial->size);
    if (partial->size == 0 && partial->capacity > KEPT_BUFFER_BYTES) orr_buffer_free(partial);
}

bool connection_accept(connection *self, uv_stream_t *listener, const connection_handlers *handlers) {
    uv_tcp_init(listener->loop, &self->socket);
    self->socket.data = self;
    self->handlers = handlers;
    self->frame_limit = ORR_MAX_HELLO_BYTES;
    if (uv_accept(listener, stream_of(self)) != 0 ||
        uv_read_start(stream_of(self), lend_buffer, on_read) != 0) {
        close_now(self);
        return false;
    }
    uv_tcp_nodelay(&self->socket, true);
    uv_tcp_keepalive(&self->socket, true, KEEPALIVE_SECONDS);
    uv_send_buffer_size((uv_handle_t *)&self->socket, &(int){SEND_BUFFER_BYTES});
    return true;
}

bool connection_is_loopback(const connection *self) {
    address peer;
    return uv_tcp_getpeername(&self->socket, &peer.any, &(int){sizeof peer}) == 0 &&
           address_is_loopback(&peer);
}
