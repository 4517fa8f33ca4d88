// A stream of bytes each way between two nodes, over notes: in order, once each, and no faster than its
// reader takes them. It outlasts the loss of a NATS server.
#pragma once

#include "base/index.h"
#include "server/cluster/directory.h"
#include "server/cluster/notes.h"

typedef struct tunnel tunnel;

// None is called from inside a function that takes a tunnel.
typedef struct tunnel_handlers {
    void (*data)(void *user, orr_bytes bytes);
    // It is no longer full.
    void (*room)(void *user);
    // The last call, unless it was closed here first. It is `broken` if the other end did not close it.
    void (*closed)(void *user, bool broken);
} tunnel_handlers;

// Fill in the first three.
typedef struct tunnels {
    post_office *post;
    // Another node has opened one. Give it handlers, or close it.
    void (*arrive)(void *user, tunnel *opened, orr_bytes pass);
    void *user;
    ORR_ARRAY(tunnel *) all;
    orr_index by_number;
} tunnels;

void tunnels_hear(tunnels *self, const note *heard);
// Several times a second. It breaks those to nodes that have gone, or all of them if `known` is NULL.
void tunnels_sweep(tunnels *self, const directory *known);
void tunnels_free(tunnels *self);

// The other end is given the pass with the first bytes.
tunnel *tunnel_open(tunnels *owner, node_id to, orr_bytes pass);
void tunnel_set_handlers(tunnel *self, const tunnel_handlers *handlers, void *user);
// What was written is still delivered.
void tunnel_close(tunnel *self);

void tunnel_write(tunnel *self, orr_bytes bytes);
// Whether its writer should wait for `room`.
bool tunnel_is_full(const tunnel *self);
// While it is held, only what is on its way arrives.
void tunnel_hold(tunnel *self, bool held);
