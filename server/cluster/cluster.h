// A daemon as one node of a cluster, as the rest of the daemon may use it: on the network thread, and with no
// wait for NATS unless it says so. state.h maps the inside, and docs/cluster.md has the design.
#pragma once

#include "server/cluster/options.h"
#include "server/daemon/hub.h"
#include "server/net/listener.h"
#include "server/record/archive.h"

typedef struct cluster cluster;

// All that this points to must outlive the cluster.
typedef struct cluster_setup {
    const nats_options *nats;
    const node_options *node;
    const record_options *record;
    hub *hub;
    listener *port;
    listener_options *port_options; // the listener's own, to which the other nodes' pages are added
} cluster_setup;

// Joins, waiting for NATS, and sets the hub's `cluster`. Drain, close and free it whether or not this
// succeeds.
bool cluster_open(const cluster_setup *setup, orr_error *error);
// These four take NULL. From the first on, it takes matches.
void cluster_start(cluster *self);
// Hands the matches over, and runs the loop until that is done. False if time ran out.
bool cluster_drain(cluster *self);
// Once the hub has no match, and the archive is closed.
void cluster_close(cluster *self);
// Once the loop has run to its end.
void cluster_free(cluster *self);

// NULL, or a few fixed words on what only a restart can mend.
const char *cluster_why_unwell(const cluster *self);
bool cluster_has_matches(const cluster *self);

// For the command line's match, unless the cluster has one of that name. It waits for NATS.
bool cluster_open_first_match(cluster *self, const char *name, const match_settings *settings,
                              match_origin origin, orr_error *error);

// True if it takes the message, to be served later or elsewhere. It may fill in a hello's `match`.
bool cluster_route(client *from, orr_message *message, orr_bytes payload);
// The same for anything from a client that has joined a match on another node.
bool cluster_relay(client *from, orr_bytes payload);
// For a request that a match left unserved when it moved.
void cluster_route_again(client *from, orr_bytes payload);
void cluster_write_welcome(const client *to, orr_writer *writer);
// These two are for a client that has a detour.
void detour_drained(struct detour *self);
void detour_close(struct detour *self);

// Takes a match that is over out of the directory. Call it until it gives true.
bool berth_vacate(struct berth *self);
// Its room's match has gone, and all that it recorded is safe or lost.
void berth_release(struct berth *self);
