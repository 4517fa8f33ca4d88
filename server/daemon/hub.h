// The network thread's view of a match: its clients, and what each is owed.
//
// clients.c takes their messages and answers them. broadcast.c sends them snapshots and events.
#pragma once

#include "server/daemon/connection.h"
#include "server/daemon/ticker.h"

typedef enum remote_access { NO_REMOTE, REMOTE_VIEWER, REMOTE_ADMIN } remote_access;

typedef struct serve_options {
    const char *listen, *record;
    remote_access remote;
    uint32_t max_clients;
    simulation_options simulation;
    bool lockstep, json;
} serve_options;

// Commands and steps that have not been answered yet.
typedef struct workload {
    size_t messages, steps, bytes;
} workload;

// A place in the stream of all the events that were ever logged.
typedef struct event_cursor {
    uint64_t byte, count;
} event_cursor;

typedef struct client {
    connection link; // first, so that a handler can cast it
    struct hub *hub;
    uint32_t index; // in the hub's list, until it is closed
    char name[32];  // its commands' author
    uint64_t hello_deadline_ms;
    bool welcomed, closed;
    orr_role role;
    workload unanswered; // a closed client is freed once there are none
    double rate;
    uint64_t due_tick; // of its next snapshot
    event_cursor next_event;
    uint64_t events_lost;
} client;

typedef struct hub {
    const serve_options *given;
    const char *match;
    double tick_rate;
    uint32_t max_clients;
    ticker *ticker;
    scribe *recorder; // or NULL

    ORR_ARRAY(client *) clients;
    uint64_t clients_ever;
    uint32_t audience; // those that have been welcomed
    workload unanswered;
    parcel_queue unwritten; // answers that wait for their tick to be recorded
    orr_arena arena;        // of one message

    parcel *latest;       // snapshot, or NULL
    orr_buffer event_log; // msgpack maps that some client has not been sent
    event_cursor log_end;
} hub;

void hub_accept(hub *self, uv_stream_t *listener);
// Deals with all that the ticker and the scribe have done since the last call.
void hub_deliver(hub *self);
// Call this a few times a second. It drops those that have run out of time.
void hub_sweep(hub *self);
void hub_dismiss_all(hub *self);
void hub_free(hub *self);

void broadcast_join(client *joiner);
// Sends the client a snapshot if one is due and to hand, or else asks the ticker for the next.
void broadcast_offer(client *ready);
// Each takes the parcel.
void broadcast_events(hub *self, parcel *events);
void broadcast_snapshot(hub *self, parcel *snapshot);
