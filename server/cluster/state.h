// The inside of a node, which only the network thread touches.
//
//     scout.c        renews the lease, follows the bucket    directory.c  this node's copy of the bucket
//     steward.c      decides what to adopt, hand on, drop    berths.c     a match's stay on this node
//     founding.c     creates matches                         janitor.c    deletes what is old
//     journal.c      writes a match to its stream            salvage.c    brings one back from it
//     routing.c      sends each message where its match is   census.c     answers `list`
//     legs.c         relays a client to another node         guests.c     is that other node
//     tunnel.c       carries a relay's bytes                 notes.c      carries all between nodes
//     revocations.c  spreads revoked tokens                  addresses.c  tells clients of the other nodes
#pragma once

#include "server/cluster/cluster.h"
#include "server/cluster/directory.h"
#include "server/cluster/errands.h"
#include "server/cluster/journal.h"
#include "server/cluster/notes.h"
#include "server/cluster/scout.h"
#include "server/cluster/tunnel.h"

// A match's stay on this node, from before it has a room until that is gone.
typedef struct berth {
    errand vacating; // first, so that it can be cast
    cluster *owner;
    listing *listed;
    nats_name stream;
    journal *journal; // these two are NULL until it runs
    room *room;
    entry removal;
    enum { STAYING, VACATING, VACATED } end;
} berth;

// A message that waits to learn where its match is.
typedef struct parked {
    orr_buffer payload;
    uint64_t since_ns;
} parked;

// What a client has that is not simply served here.
typedef struct detour {
    cluster *owner;
    client *client;
    ORR_ARRAY(struct leg *) legs;
    struct leg *home; // the one to the match that it joins, or NULL
    ORR_ARRAY(parked) waiting;
    parked hello; // that went by `home`
    bool listed;  // among the cluster's `waiting`
} detour;

// Asking every node for its matches.
typedef struct census {
    uint64_t number, began_ns;
    parcel_queue asking, next; // `list` requests: for this one, and for the one after
    ORR_ARRAY(node_id) awaited;
    orr_buffer rows;
} census;

struct cluster {
    cluster_setup setup;
    hub *hub;
    node_id id;
    label name;
    const char *own_origins; // as the settings gave them
    orr_buffer origins, viewer_sources;

    bus bus;
    bucket bucket;
    shipper *shipper;
    errands errands;
    errands foundings; // apart, so that no failover waits behind many new matches
    post_office post;
    scout scout;
    uv_timer_t sweeper;

    directory directory;
    tunnels tunnels;
    census census;
    ORR_ARRAY(detour *) waiting;
    uint64_t names_invented;
    uint32_t berths, requests_abroad;
    uint64_t tidy_ns; // when the janitor is next due, or NEVER while it works
    bool started, draining;
    atomic_bool stopping; // errands give up
};

static inline uint64_t ns_of(double seconds) {
    return (uint64_t)(seconds * 1e9);
}

// cluster.c
// Takes in what this node has just written to the bucket, or read from it, and tells the others.
void cluster_announce(cluster *self, const entry *changed);

// addresses.c
// Call it when the directory says that they have changed.
void addresses_update(cluster *self);

// steward.c
void steward_review(cluster *self, listing *listed);
void steward_review_all(cluster *self);
// Hands the next few over. False once none is left that could be.
bool steward_drain(cluster *self);
void steward_hear_taken(cluster *self, const char *name);

// berths.c
berth *berth_create(cluster *owner, listing *listed, const char *stream);
// Gives it the room that has just been opened on its journal.
void berth_occupy(berth *self, room *opened);
void berth_adopt(cluster *owner, listing *listed);
// Stops it here at once, with nothing more recorded or acknowledged.
void berth_abandon(berth *self);
// Blocks. Fills in the match's entry, and says whether that is of this stream and this node.
bool read_own_entry(const cluster *self, const char *stream, entry *found, bool *own, orr_error *error);
// Blocks. Deletes that entry if it is, and leaves in `found` what the key then is.
void remove_own_entry(const cluster *self, const char *stream, entry *found);

// founding.c
// Takes the parcel, which is a `create`.
void found_match(cluster *self, parcel *request);

// revocations.c
// Takes the parcel, which is a `revoke`.
void revoke_everywhere(cluster *self, parcel *request, revocation revoked);
// Ignores an entry of another kind.
void revocation_take(cluster *self, const entry *changed);

// janitor.c
// Leaves no trace of it in the bucket, if this node is the steward.
void janitor_purge(void *user, const entry *old);
void janitor_sweep(cluster *self);

// routing.c
detour *detour_of(client *which);
// Stops reading from the client for as long as something of its waits.
void detour_pace(detour *self);
// Its hello is to be routed again.
void detour_turn_back(detour *self);
void routing_retry(cluster *self);

// legs.c
// `name` is of the match that a hello is for. With NULL, the message is a request, and the leg is to the
// lobby.
void leg_send(detour *from, node_id to, const char *name, const orr_message *message, orr_bytes payload);
void leg_forward(struct leg *self, orr_bytes payload);
// The node that is creating this match for the client, or 0.
node_id legs_find_creator(const detour *of, const char *name);
bool legs_are_full(const detour *of);
void legs_go_on(detour *of);
void legs_close(detour *of);

// guests.c
// What a relaying node says of its client.
typedef struct pass {
    const char *player, *team, *only_match, *token_id, *joins;
    orr_role role;
    uint32_t hops;
    bool full_view;
} pass;

extern const orr_table pass_table;
// For a tunnel that another node has opened.
void guest_arrive(void *user, tunnel *through, orr_bytes packed_pass);

// census.c
void census_ask(cluster *self, parcel *request);
void census_hear(cluster *self, const note *heard);
// Answers those who wait, if all have reported or time is up.
void census_sweep(cluster *self);
