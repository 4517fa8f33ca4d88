// Parcels, and their queues.
#include "server/daemon/parcel.h"

parcel *parcel_create(parcel_type type) {
    parcel *self = orr_alloc(sizeof *self);
    self->type = type;
    self->seat = ORR_NONE;
    return self;
}

void parcel_free(parcel *self) {
    orr_buffer_free(&self->bytes);
    orr_buffer_free(&self->details);
    blob_release(self->snapshot);
    orr_free(self->verdict.refusal);
    orr_free(self);
}

void parcel_refuse(parcel *self, const orr_error *error) {
    if (self->verdict.refusal) return;
    self->verdict.refusal = orr_alloc(sizeof *error);
    *self->verdict.refusal = *error;
}

orr_message parcel_decode(const parcel *request, orr_arena *arena) {
    orr_message message = {.type = request->asks};
    if (request->bytes.size)
        orr_read_message(orr_buffer_bytes(&request->bytes), &message, &(orr_reading){.arena = arena});
    return message;
}

void queue_push(parcel_queue *queue, parcel *added) {
    added->next = NULL;
    queue_splice(queue, &(parcel_queue){added, added});
}

parcel *queue_pop(parcel_queue *queue) {
    parcel *first = queue->first;
    if (first) queue->first = first->next;
    return first;
}

void queue_splice(parcel_queue *to, parcel_queue *from) {
    if (!from->first) return;
    *(to->first ? &to->last->next : &to->first) = from->first;
    to->last = from->last;
    *from = (parcel_queue){0};
}

void mailbox_open(mailbox *self) {
    self->parcels = (parcel_queue){0};
    uv_mutex_init(&self->lock);
}

void mailbox_close(mailbox *self) {
    uv_mutex_destroy(&self->lock);
}

void mailbox_put(mailbox *self, parcel_queue *from) {
    if (!from->first) return;
    uv_mutex_lock(&self->lock);
    queue_splice(&self->parcels, from);
    uv_mutex_unlock(&self->lock);
}

void mailbox_take(mailbox *self, parcel_queue *to) {
    uv_mutex_lock(&self->lock);
    queue_splice(to, &self->parcels);
    uv_mutex_unlock(&self->lock);
}

bool mailbox_is_empty(mailbox *self) {
    uv_mutex_lock(&self->lock);
    bool empty = !self->parcels.first;
    uv_mutex_unlock(&self->lock);
    return empty;
}
