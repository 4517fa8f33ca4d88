// The cluster's key-value bucket: what its entries hold, and the blocking calls that read and write them.
//
// A replicated bucket checks a revision before it proposes the write, so on nats-server 2.9 two writers that
// expect the same one can both succeed. Only "there is no such key" is checked atomically. So the bucket says
// who should run a match, and the match's own stream decides who may write it.
#pragma once

#include "server/cluster/bus.h"
#include "server/daemon/gate.h"

// Each key is one of these and then a node's id, a match's name or a hash of a token's id.
#define NODE_KEYS "node."
#define MATCH_KEYS "match."
#define TOKEN_KEYS "revoked."

typedef uint64_t node_id;

// A node writes its own several times in each --failover. It is the lease of all the matches that name it.
typedef struct lease {
    const char *name, *address, *release;
    uint32_t threads, max_matches;
    uint32_t matches, clients;
    uint64_t bodies;
    bool draining;
} lease;

typedef struct placement {
    node_id node;
    const char *stream, *scene;
    double created_s; // since 1970
} placement;

extern const orr_table lease_table, placement_table;

// A key as it was at one revision. Starts as {0}.
typedef struct entry {
    nats_name key;
    uint64_t revision; // 0 if NATS has nothing of it
    int64_t time_ns;   // by the clock of NATS, if it was read from there
    orr_buffer value;  // JSON; or empty, if the key is deleted
} entry;

void entry_set(entry *self, const orr_table *table, const void *object);
// False if it is deleted, or is not what the table describes.
bool entry_get(const entry *self, const orr_table *table, void *object, orr_arena *arena);
// Reads a JSON document from NATS, or gives NULL.
const orr_value *read_json(orr_bytes text, orr_arena *arena);

typedef struct bucket {
    const bus *bus;
    nats_name stream;
    uint32_t replicas;
} bucket;

// Makes it if there is none. `replicas` is for then, and may be 0.
bool bucket_open(bucket *self, const bus *through, uint32_t replicas, orr_error *error);

// Fills in the entry that has this key, from the bucket's leader.
bool bucket_read(const bucket *self, entry *found, orr_error *error);
// The first that was written after a revision, from any replica. ORR_NOT_FOUND if that has none yet.
bool bucket_read_after(const bucket *self, uint64_t revision, entry *found, orr_error *error);

// These two give the entry its new revision. The second is ORR_CONFLICT unless the key has the one in it.
bool bucket_write(const bucket *self, entry *written, orr_error *error);
bool bucket_replace(const bucket *self, entry *written, orr_error *error);
// Leaves no trace of the key's revisions up to the entry's. Whoever has not read them never will.
bool bucket_purge(const bucket *self, const entry *old, orr_error *error);
