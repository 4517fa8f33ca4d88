// What passes between the network thread and the ticker. One thread owns a parcel at a time.
#pragma once

#include "base/memory.h"
#include "orrery/command.h"

typedef enum parcel_type {
    COMMAND_PARCEL, // these two go to the ticker, and come back answered
    STEP_PARCEL,
    EVENTS_PARCEL, // these two come from it
    SNAPSHOT_PARCEL,
} parcel_type;

typedef struct parcel {
    struct parcel *next;
    parcel_type type;
    struct client *client; // who asked, or NULL; only the network thread looks inside
    const char *author;
    uint64_t seq;
    uint64_t tick;    // when a command is due, or 0; in all that the ticker sends, when it happened
    uint64_t count;   // of the ticks to step, or of the events
    orr_buffer bytes; // msgpack: the client's message, the events, or the snapshot without its events
    orr_outcome outcome;
    bool unrecorded;  // the recording has a gap at this tick
    bool final;       // a snapshot of a match that has ended
    uint32_t holders; // a snapshot is shared by the writes that send it
} parcel;

static inline parcel *parcel_create(parcel_type type) {
    parcel *created = orr_alloc(sizeof *created);
    created->type = type;
    created->holders = 1;
    return created;
}

static inline parcel *parcel_hold(parcel *held) {
    held->holders++;
    return held;
}

// NULL is allowed.
static inline void parcel_release(parcel *held) {
    if (!held || --held->holders > 0) return;
    orr_buffer_free(&held->bytes);
    orr_free(held);
}

// First in, first out. Starts as {0}.
typedef struct parcel_queue {
    parcel *first, *last;
} parcel_queue;

static inline void queue_push(parcel_queue *queue, parcel *added) {
    added->next = NULL;
    *(queue->first ? &queue->last->next : &queue->first) = added;
    queue->last = added;
}

// NULL if it is empty.
static inline parcel *queue_pop(parcel_queue *queue) {
    parcel *first = queue->first;
    if (first) queue->first = first->next;
    return first;
}

static inline parcel_queue queue_take_all(parcel_queue *queue) {
    parcel_queue taken = *queue;
    *queue = (parcel_queue){0};
    return taken;
}
