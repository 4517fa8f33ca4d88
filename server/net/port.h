// What the files behind listener.h and link.h share.
//
//     listener.c    accepts, keeps the deadlines, and settles each connection once a turn
//     connection.c  one socket's life: reading, writing, waiting and closing
//     link.c        messages, and TCP frames      websocket.c  messages as WebSocket frames
//     http.c        requests and responses        site.c       what is at each path
//     trust.c       who asked, by a request's headers
//     backlog.c     what waits for slow clients
#pragma once

#include "base/index.h"
#include "server/net/channel.h"
#include "server/net/endpoint.h"
#include "server/net/listener.h"
#include "server/net/outbox.h"

enum {
    // The kernel would take megabytes for a stalled reader. This bounds what it holds unsent, and unlike a
    // small send buffer it leaves a distant client its whole window.
    KERNEL_UNSENT_BYTES = 32 << 10,
    READ_BYTES = 64 << 10,
};

// Why the listener itself turned a connection away, or ended it.
typedef enum drop_reason {
    DROP_DESCRIPTORS,
    DROP_MAX_CLIENTS,
    DROP_MAX_PER_ADDRESS,
    DROP_NO_HELLO,
    DROP_OVERSIZED,
    DROP_MALFORMED,
    DROP_BACKLOG,
    DROP_ORIGIN,
    DROP_TLS,
} drop_reason;

void count_drop(drop_reason reason, const char *peer);

typedef ORR_ARRAY(net_link *) link_list;

struct listener {
    listener_setup setup;
    int socket, spare_from; // descriptors from this one up are left for files
    uv_poll_t poll;
    uv_timer_t sweeper;
    uint64_t swept_ms;
    uv_check_t after_poll;
    uv_idle_t before_poll;
    unsigned open_handles;
    bool closing, warned_of_descriptors;
    tls_identity *identity; // or NULL
    link_list all, unsettled;
    uint32_t link_count;  // the connections that carry messages
    orr_index by_network; // their sockets + 1
    uint64_t network_seed;
    size_t backlog_bytes; // the tally of every outbox
    endpoint_text address;
    char viewer_url[sizeof(endpoint_text) + sizeof "https:///viewer/"];
    uint8_t just_read[READ_BYTES];
};

typedef enum connection_kind { KIND_UNKNOWN, KIND_FRAMES, KIND_HTTP, KIND_WEBSOCKET } connection_kind;

typedef enum connection_stage {
    STAGE_OPEN,
    STAGE_FINISHING, // it writes what is queued
    STAGE_LINGERING, // it waits for the peer to close: closing on unread input could destroy our last words
    STAGE_DEAD,
} connection_stage;

// A connection. It is a link only from link_open on.
struct net_link {
    listener *port;
    channel channel;
    uv_poll_t poll;
    int polled_for;
    uint32_t place, network_hash; // in the listener's list, and in its index
    connection_kind kind;
    connection_stage stage;
    bool loopback, local, opened, admitted;
    bool unsettled;      // it is in the listener's list of those
    bool paused;         // it takes no input
    bool resumed;        // input that came before a pause may be waiting
    bool blocked;        // the kernel refused the last write
    bool awaits_drain;   // someone wants to know when all has gone
    bool polls_for_none; // the socket counts as writable only when it has nothing unsent
    uint64_t deadline_ms, spoke_ms;
    orr_buffer inbox; // read, and not yet taken
    outbox outbox;
    size_t largest_message; // since the outbox was last empty
    size_t unchecked_bytes; // written since the kernel was last seen to have sent all
    void *client;
    struct websocket *websocket;
    bool last_response; // of HTTP, on this connection
    int file;           // that an HTTP response is sending, while it has bytes left
    uint64_t file_left;
    endpoint_text peer;
};

static inline uint64_t now_ms_of(const net_link *self) {
    return uv_now(self->poll.loop);
}

static inline bool takes_input(const net_link *self) {
    return self->stage == STAGE_OPEN && !self->paused;
}

// Has connection_settle called before the loop next waits. Handlers are called only from there or from a
// poll, never from inside what they call.
void listener_unsettle(net_link *changed);
void listener_forget(net_link *closed);

// NULL if the loop will not take it.
net_link *connection_create(listener *port, int socket, const endpoint *peer);
void connection_settle(net_link *self);
void connection_queue(net_link *self, piece added);
void connection_write(net_link *self);
void connection_await_hello(net_link *self);
void connection_end(net_link *self);
void connection_kill(net_link *self);
// libuv runs timers before it polls, so after a stall of the process a hello may be there unread. Its
// deadline moves on by `stalled_ms`.
void connection_keep_time(net_link *self, uint64_t stalled_ms);

// Each drops whoever is past its limit: the link that was just sent a message, or those that hold the most.
void backlog_bound(net_link *self);
void backlog_bound_total(listener *port);

// Each handles what it can of the input, and returns how many bytes that used.
size_t frames_take(net_link *self, orr_bytes in);
size_t websocket_take(net_link *self, orr_bytes in);
size_t http_take(net_link *self, orr_bytes in);

// Whether --require-tls bars it from all but the probes and the metrics.
bool lacks_required_tls(const net_link *self);
void link_open(net_link *self);
// Refuses the link if a message of this size is too large.
bool link_accepts_size(net_link *self, uint64_t size);
void link_deliver(net_link *self, orr_bytes payload);
// Counts it, and does link_refuse.
void link_drop(net_link *self, drop_reason reason, const orr_error *error);

// RFC 6455's codes.
typedef enum close_code {
    CLOSE_NORMAL = 1000,
    CLOSE_GOING_AWAY = 1001,
    CLOSE_PROTOCOL_ERROR = 1002,
    CLOSE_POLICY = 1008,
    CLOSE_TOO_BIG = 1009,
} close_code;

enum { WEBSOCKET_KEY_BYTES = 24 };

// Answers the upgrade, and opens the link.
void websocket_accept(net_link *self, const char key[WEBSOCKET_KEY_BYTES]);
void websocket_start_message(net_link *self, size_t size);
void websocket_send_close(net_link *self, close_code code);
void websocket_send_ping(net_link *self);
// NULL is allowed.
void websocket_free(struct websocket *self);

// What was queued of a response has gone.
void http_go_on(net_link *self);
