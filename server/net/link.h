// A client's connection as whole messages in and out, be it TCP frames or WebSocket, plain or TLS.
//
// A link belongs to its listener, and to the thread of that loop. No function here calls a handler before
// it returns, so all are safe inside a loop over clients. On a link that is closing they do nothing.
#pragma once

#include "server/net/blob.h"

typedef struct net_link net_link;

typedef struct link_handlers {
    // Gives what the others get as `client`. `user` is the listener's.
    void *(*opened)(void *user, net_link *link);
    // One msgpack map, unchecked. The bytes last until this returns.
    void (*message)(void *client, orr_bytes payload);
    // A backlog that link_backlog reported has all gone. It may be NULL.
    void (*drained)(void *client);
    // The last call, once for each `opened`. The link is gone when this returns.
    void (*closed)(void *client);
} link_handlers;

typedef struct link_facts {
    const char *peer; // as HOST:PORT
    bool websocket, tls;
    // Whether it may be trusted with no token: it comes from loopback, no proxy forwarded it, it named this
    // machine as its `Host`, and it is not a page from another site.
    bool local;
} link_facts;

link_facts link_about(const net_link *self);

// Call this on a good hello. Until then a message has 4 KiB at most, and the hello's deadline runs.
void link_admit(net_link *self);
// While it is paused no message is handed over, and TCP makes the sender wait.
void link_pause(net_link *self, bool paused);

// These queue. What one turn of the loop queues goes out in one system call, before the loop next waits.
// A link with more waiting than --max-backlog, on top of its largest message, is closed.

// One message: its pieces in order, with no length before them.
void link_send(net_link *self, const piece *pieces, size_t count);
// Copies any number of whole TCP frames, each with its 4-byte length.
void link_send_frames(net_link *self, orr_bytes frames);
// Writes what is queued now, for a caller that has long work ahead of it.
void link_flush(net_link *self);

// The bytes that the client has been too slow to take, here and in the kernel: 0 for one that keeps up.
// What has only just been queued is not counted, nor a few hundred bytes in the kernel. After an answer above
// 0, `drained` is called when it has all gone. It costs one cheap system call at most.
size_t link_backlog(net_link *self);

// Each stops taking messages, and closes once what was queued has gone, or after a second.
void link_close(net_link *self);
// Sends an `error` message first.
void link_refuse(net_link *self, const orr_error *error);
bool link_is_closing(const net_link *self);
// Whether the peer has closed its end already, though what it sent before that may still be unread.
bool link_has_hung_up(const net_link *self);
