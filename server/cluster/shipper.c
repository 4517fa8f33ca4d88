// What a node's journals share: the answers from NATS, the timer for repeats, the buffer and the lease.
#include "server/cluster/errands.h"
#include "server/cluster/shipping.h"

#include <stdlib.h>

enum { ROOM_FOR_HEADERS = 1024, ROUND_MS = 25 };

static void on_answer(natsConnection *connection, natsSubscription *subscription, natsMsg *message,
                      void *user) {
    (void)connection, (void)subscription;
    shipper *self = user;
    uint64_t numbers[3] = {0}; // the slot, the serial and the seq
    const char *at = natsMsg_GetSubject(message) + strlen(self->inbox);
    for (size_t i = 0; i < ORR_COUNT_OF(numbers) && *at; i++) {
        numbers[i] = strtoull(at + 1, NULL, 10);
        at += 1 + strcspn(at + 1, ".");
    }
    orr_arena arena = {0};
    const orr_value *answer = read_json(message_data(message), &arena);
    uv_mutex_lock(&self->lock);
    journal *asker = numbers[0] < self->journals.count ? self->journals.items[numbers[0]] : NULL;
    if (asker && asker->serial == numbers[1] && asker->flying_bytes && asker->flying.seq == numbers[2]) {
        journal_hear(asker, answer);
        self->settled(self->user);
    }
    uv_mutex_unlock(&self->lock);
    orr_arena_free(&arena);
    natsMsg_Destroy(message);
}

static void tend_all(shipper *self) {
    uv_mutex_lock(&self->lock);
    for (uint32_t i = 0; i < self->journals.count; i++) {
        if (!self->journals.items[i] || journal_tend(self->journals.items[i])) continue;
        orr_free(self->journals.items[i]);
        self->journals.items[i] = NULL;
    }
    uv_mutex_unlock(&self->lock);
}

static void keep_tending(void *argument) {
    for (shipper *self = argument; !self->stopping; uv_sleep(ROUND_MS)) tend_all(self);
    nats_ReleaseThreadMemory();
}

shipper *shipper_open(const bus *through, node_id writer, size_t buffer_bytes, void (*settled)(void *user),
                      void *user, orr_error *error) {
    int64_t most_bytes = ORR_MAX(natsConnection_GetMaxPayload(through->connection), 2 * ROOM_FOR_HEADERS);
    shipper *self = orr_alloc(sizeof *self);
    *self = (shipper){through,      writer,
                      buffer_bytes, ORR_MIN((size_t)most_bytes - ROOM_FOR_HEADERS, MOST_SLICE_BYTES),
                      settled,      user};
    uv_mutex_init(&self->lock);
    natsStatus status = natsInbox_Create(&self->inbox);
    if (status == NATS_OK)
        status = natsConnection_Subscribe(&self->answers, through->connection,
                                          nats_name_of("%s.>", self->inbox).text, on_answer, self);
    self->started = bus_check(status, 0, error) && start_thread(&self->thread, keep_tending, self, error);
    if (self->started) return self;
    shipper_close(self);
    shipper_free(self);
    return NULL;
}

void shipper_close(shipper *self) {
    if (!self) return;
    self->stopping = true;
    if (self->started) uv_thread_join(&self->thread);
    tend_all(self);
    natsSubscription_Destroy(self->answers);
}

void shipper_free(shipper *self) {
    if (!self) return;
    for (uint32_t i = 0; i < self->journals.count; i++) orr_free(self->journals.items[i]);
    ORR_RELEASE_ARRAY(&self->journals);
    natsInbox_Destroy(self->inbox);
    uv_mutex_destroy(&self->lock);
    orr_free(self);
}

void shipper_extend_lease(shipper *self, uint64_t until_ns) {
    self->lease_until_ns = until_ns;
}

bool shipper_has_lease(const shipper *self) {
    return uv_hrtime() < self->lease_until_ns;
}
