// One TCP connection: frames in, frames out, and a bound on what it can hold in either direction.
#pragma once

#include "proto/messages.h"
#include "server/daemon/parcel.h"

#include <uv.h>

typedef struct connection connection;

typedef struct connection_handlers {
    void (*frame)(connection *from, orr_bytes payload);
    void (*ready)(connection *which);  // has become true of it
    void (*closed)(connection *which); // the last call: its memory may go
} connection_handlers;

// Starts zeroed.
struct connection {
    uv_tcp_t socket;
    uv_shutdown_t shutdown;
    const connection_handlers *handlers;
    uint32_t frame_limit;
    orr_buffer partial; // a frame that has not all arrived
    orr_buffer backlog; // small frames that wait for the write in hand, to go out together
    uint32_t writes, snapshot_writes;
    size_t unsent_bytes, largest_write;
    bool finishing, lingers;
    uint64_t deadline_ms; // once it is finishing
};

// If this fails, it is already closing.
bool connection_accept(connection *self, uv_stream_t *listener, const connection_handlers *handlers);
bool connection_is_loopback(const connection *self);

// Append whole frames to `backlog`, and then flush.
void connection_flush(connection *self);
void connection_send_error(connection *self, uint64_t seq, const orr_error *error);
void connection_send_snapshot(connection *self, parcel *snapshot, const orr_event_run *events);

// Whether it is open and has no snapshot still on its way out.
static inline bool connection_is_ready(const connection *self) {
    return !self->finishing && self->snapshot_writes == 0;
}

// Each stops taking frames, and closes once what was sent has gone. The first sends an error before that.
void connection_refuse(connection *self, const orr_error *error);
void connection_finish(connection *self);
// Call this now and then. It closes a connection that is taking too long to finish.
void connection_sweep(connection *self);
