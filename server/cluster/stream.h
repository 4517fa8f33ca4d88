// A match's stream, whose messages are slices of its recordings. docs/cluster.md specifies them.
//
// Every message is published on the condition that it follows the last one that its writer knows of, which
// NATS checks as it commits. So a claim, which has no bytes, fences whoever wrote before. All this blocks.
#pragma once

#include "server/cluster/bucket.h"

// Where to read, to bring the match back as of one message. Each of the last three is the first message of an
// append: the recording's first, the last to start a segment, and the last to have a saved state.
typedef struct bookmark {
    uint64_t episode; // counts from 1; 0 until one has been started whole
    uint64_t size;    // of its recording, in whole appends
    uint64_t head, segment, state;
} bookmark;

typedef struct slice {
    uint64_t seq;
    node_id writer;
    uint64_t episode, offset; // of its bytes; the episode is 0 in a claim
    bool ends_append;         // if not, it counts only once the rest has followed
    bookmark resume;
} slice;

// Unique, and with the match and the time in it. It is also how its recordings are named.
nats_name stream_invent_name(const bus *through, const char *match);
const char *stream_short_name(const bus *through, const char *stream);

bool stream_create(const bucket *like, const char *stream, const char *match, orr_error *error);
bool stream_delete(const bus *through, const char *stream, orr_error *error);

// Calls `take` with each of the cluster's streams that has a leader. Its description is its match's name.
bool stream_list(const bus *through, void (*take)(void *user, const jsStreamInfo *found), void *user,
                 orr_error *error);

// `reply` may be NULL.
natsMsg *slice_message(const bus *through, const char *stream, const slice *about, orr_bytes bytes,
                       const char *reply);

// All zero if the stream is empty, and ORR_NOT_FOUND if there is none.
bool stream_read_last(const bus *through, const char *stream, slice *last, orr_error *error);
// Makes this node the stream's only writer.
bool stream_claim(const bus *through, const char *stream, node_id writer, slice *claim, orr_error *error);

// Gives false to hear no more.
typedef bool (*slice_taker)(void *user, const slice *about, orr_bytes bytes);

// Each message from one to the other, in order.
bool stream_read(const bus *through, const char *stream, uint64_t from, uint64_t to, slice_taker take,
                 void *user, orr_error *error);
