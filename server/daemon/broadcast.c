// Who is sent which snapshot, with which events.
//
// A client has one snapshot on its way at most, so a slow one gets fewer, and each is fresh. Events wait
// for it in one log that all clients share.
#include "server/daemon/hub.h"

#include <math.h>

enum { MAX_WAITING_EVENT_BYTES = 8 << 20 };

// Clients of one rate fall due at the same ticks, whenever they joined, and so share their snapshots.
static uint64_t next_due_tick(const client *which, uint64_t tick) {
    const hub *self = which->hub;
    if (self->given->lockstep || which->rate >= self->tick_rate) return tick + 1;
    double next_period = floor((double)tick * which->rate / self->tick_rate) + 1;
    return ORR_MAX((uint64_t)ceil(next_period * self->tick_rate / which->rate), tick + 1);
}

static void send_latest(client *to) {
    const hub *self = to->hub;
    size_t size = self->log_end.byte - to->next_event.byte;
    orr_event_run events = {.count = self->log_end.count - to->next_event.count, .lost = to->events_lost};
    if (size) events.bytes = (orr_bytes){self->event_log.data + self->event_log.size - size, size};
    to->next_event = self->log_end;
    to->events_lost = 0;
    to->due_tick = next_due_tick(to, self->latest->tick);
    connection_send_snapshot(&to->link, self->latest, &events);
}

// `fresh` is whether the latest snapshot may be sent: no events after it have been logged.
static void offer(client *to, bool fresh) {
    const hub *self = to->hub;
    if (!to->welcomed || !connection_is_ready(&to->link)) return;
    if (fresh && self->latest->tick >= to->due_tick) send_latest(to);
    if (connection_is_ready(&to->link)) ticker_want_snapshot(self->ticker, to->due_tick);
}

void broadcast_offer(client *ready) {
    const hub *self = ready->hub;
    offer(ready, self->latest && self->latest->tick == ticker_tick(self->ticker));
}

void broadcast_join(client *joiner) {
    const hub *self = joiner->hub;
    // One who can step must not take a snapshot that it never asked for as the answer to its first step.
    bool steps = self->given->lockstep && joiner->role == ORR_ADMIN;
    joiner->due_tick = ticker_tick(self->ticker) + steps;
    joiner->next_event = self->log_end;
    broadcast_offer(joiner);
}

// A client with too many events waiting loses them all, and is told how many.
static void trim_log(hub *self) {
    size_t needed = 0;
    for (uint32_t i = 0; i < self->clients.count; i++) {
        client *each = self->clients.items[i];
        if (!each->welcomed) continue;
        if (self->log_end.byte - each->next_event.byte > MAX_WAITING_EVENT_BYTES) {
            each->events_lost += self->log_end.count - each->next_event.count;
            each->next_event = self->log_end;
        }
        needed = ORR_MAX(needed, self->log_end.byte - each->next_event.byte);
    }
    orr_buffer *log = &self->event_log;
    if (log->size <= 2 * needed) return; // so that each byte is moved about once
    memmove(log->data, log->data + log->size - needed, needed);
    log->size = needed;
}

void broadcast_events(hub *self, parcel *events) {
    trim_log(self); // first, so that one tick's events always get through, however many they are
    orr_buffer_append(&self->event_log, events->bytes.data, events->bytes.size);
    self->log_end.byte += events->bytes.size;
    self->log_end.count += events->count;
    parcel_release(events);
}

void broadcast_snapshot(hub *self, parcel *snapshot) {
    bool just_ended = snapshot->final && !(self->latest && self->latest->final);
    parcel_release(self->latest);
    self->latest = snapshot;
    for (uint32_t i = 0; i < self->clients.count; i++) {
        client *each = self->clients.items[i];
        if (just_ended) each->due_tick = snapshot->tick;
        if (each == snapshot->client)
            send_latest(each);
        else
            offer(each, true);
    }
}
