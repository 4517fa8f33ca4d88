// A node's copy of the bucket: the other nodes, and where each match is.
#pragma once

#include "server/cluster/bucket.h"

// What is known of any key. One that was deleted is kept for a while, so that older news cannot undo that.
typedef struct sighting {
    uint64_t revision, seen_ns;
    bool present;
} sighting;

typedef struct peer {
    node_id id;
    sighting key;
    lease lease; // without its strings
    label name, address;
    bool alive;
    bool has_address;           // and no later node has the same
    bool stale;                 // its lease was old when this node first saw it
    uint32_t matches, promised; // listed as its; and on their way to it
    uint64_t promised_ns;
} peer;

typedef struct listing {
    char name[64];
    sighting key;
    placement place;
    orr_arena arena; // of that

    struct berth *berth; // or NULL
    bool busy;           // an errand has it
    uint32_t failures;
    uint64_t retry_ns;
    uint64_t handing_ns; // when this node stopped it to hand it over; or 0, once its heir has it
} listing;

// Start from {.own = ..., .failover_ns = ...}.
typedef struct directory {
    node_id own;
    uint64_t failover_ns;
    ORR_ARRAY(peer) peers;         // this node too
    ORR_ARRAY(listing *) listings; // by name
    uint64_t synced_ns;            // it has all that was written before this
    uint64_t watching_ns;          // and since this it has never been out of touch for long
    bool addresses_changed;
} directory;

void directory_free(directory *self);

// Each gives NULL if it has none, not even a deleted one.
peer *directory_peer(const directory *self, node_id id);
listing *directory_find(const directory *self, const char *match);
listing *directory_add(directory *self, const char *match);
nats_name node_key(node_id id);
nats_name match_key(const char *match);

// Ignores an entry that is old or of another kind. Gives the match that it changed, or NULL.
listing *directory_take(directory *self, const entry *changed);
// Call it once all that was written before this time has been taken. It judges who is alive.
void directory_note_sync(directory *self, uint64_t began_ns);
// For before the whole bucket is read again.
void directory_doubt_all(directory *self);
// Drops what was deleted or died before this time, and calls `purge` with each.
void directory_forget(directory *self, uint64_t before_ns, void (*purge)(void *user, const entry *old),
                      void *user);

bool directory_is_alive(const directory *self, node_id id);
// The oldest node that is alive and stays, which sees to what belongs to nobody.
bool directory_is_steward(const directory *self);
// Whether another node takes matches.
bool directory_has_heirs(const directory *self);
// The least loaded node that takes matches, which is counted as having one more; or 0. A match that exists
// already may go to one that is at its limit.
node_id directory_choose(directory *self, bool is_new);
// Or NULL.
listing *directory_oldest(const directory *self);
