// What passes between the network thread and a match. One side owns a parcel at a time.
#pragma once

#include "server/daemon/gate.h"
#include "server/net/blob.h"

#include <uv.h>

typedef enum parcel_type {
    // These go to the match. Each comes back once, answered.
    REQUEST_PARCEL,
    JOIN_PARCEL,
    LEAVE_PARCEL,
    CAPTURE_PARCEL, // asks for a frame, though no tick may be coming
    RELOAD_PARCEL,
    DEPART_PARCEL, // the match is to go on elsewhere. It must be the last
    // These come from it.
    FRAME_PARCEL,
    NEWS_PARCEL,
    RECORDER_PARCEL, // one that it is done with
    GONE_PARCEL,     // its last
} parcel_type;

typedef struct match_news {
    orr_match_status status;
    bool ended;
} match_news;

// All of an answer that a resent request gets again.
typedef struct verdict {
    uint64_t seq, tick;
    orr_id id;          // that a spawn made, or 0
    orr_error *refusal; // owned; NULL for an ack
    bool unrecorded;
} verdict;

typedef struct parcel {
    struct parcel *next;
    parcel_type type;

    // Only the network thread looks inside these three.
    struct room *room;
    struct client *client;  // who sent it, or NULL. It lasts until the parcel is back
    struct parcel *resends; // of this request, which wait for its answer

    grant *grant; // the client's; a join fills in the player, if the match had to choose
    const char *author;
    uint32_t seat; // or ORR_NONE
    orr_message_type asks;
    uint64_t due_tick; // of a command or an input
    uint32_t weight;   // how many commands and rays it has
    bool by_feed;      // a step whose snapshot the feed sends
    orr_buffer bytes;  // the message. The match decodes it again when it is due, as that takes far more room

    verdict verdict;
    orr_buffer details;        // a msgpack map of more entries for the ack or the welcome, or empty
    blob *snapshot;            // that goes before the ack, or NULL
    struct recorder *recorder; // that must have written the verdict's tick first, or NULL
    uint64_t mark;             // and all up to this mark
    union {
        struct frame *frame;
        struct simulation *fresh; // to reload; owned
        match_news news;
        uint64_t seat_seq; // a join: the seat's last
    };
    bool new_seat;   // a join: nothing that was known of a seat of this number holds
    bool no_advance; // a step that took no tick
    bool in_doubt;   // refused, though some or all of it may have been applied
} parcel;

parcel *parcel_create(parcel_type type);
void parcel_free(parcel *self);
// Sets its refusal, unless it has one. `error` is copied.
void parcel_refuse(parcel *self, const orr_error *error);

// A request's message, which was checked on receipt.
orr_message parcel_decode(const parcel *request, orr_arena *arena);

// Whether the sender may do all. What the daemon itself sends may.
static inline bool parcel_is_admins(const parcel *self) {
    return !self->grant || self->grant->role == ORR_ADMIN;
}

// First in, first out. Starts as {0}.
typedef struct parcel_queue {
    parcel *first, *last;
} parcel_queue;

void queue_push(parcel_queue *queue, parcel *added);
// NULL if it is empty.
parcel *queue_pop(parcel_queue *queue);
// Moves all of `from` to the end of `to`.
void queue_splice(parcel_queue *to, parcel_queue *from);

// A queue that threads share. They hold its lock only to pass pointers.
typedef struct mailbox {
    uv_mutex_t lock;
    parcel_queue parcels;
} mailbox;

void mailbox_open(mailbox *self);
void mailbox_close(mailbox *self);
// Each empties where the parcels were.
void mailbox_put(mailbox *self, parcel_queue *from);
void mailbox_take(mailbox *self, parcel_queue *to);
bool mailbox_is_empty(mailbox *self);
