// Parcels between the network thread and the matches: all that one turn of the loop has go together.
#include "server/daemon/hub.h"

#include <malloc.h>

enum {
    SWEEP_EVERY_MS = 1000,
    // With more rooms than this to serve at once, other threads repay the cost of waking them.
    MOST_RUN_HERE = 4,
};

void hub_send(room *to, parcel *sent, bool urgent) {
    if (!to->outgoing.first) *ORR_APPEND(&to->hub->sending) = to;
    queue_push(&to->outgoing, sent);
    to->urgent = to->urgent || urgent;
}

static void dispatch(hub *self) {
    uint32_t run_here = self->sending.count <= MOST_RUN_HERE ? MOST_RUN_HERE : 0;
    for (uint32_t i = 0; i < self->sending.count; i++) {
        room *each = self->sending.items[i];
        match_submit(each->match, &each->outgoing);
        if (!each->urgent) continue;
        each->urgent = false;
        bool here = i < run_here && !room_keeps_time(each);
        (here ? scheduler_run_here : scheduler_wake)(self->stage.scheduler, match_actor(each->match));
    }
    self->sending.count = 0;
}

static void deliver(hub *self) {
    parcel_queue parcels = {0};
    mailbox_take(&self->stage.outbox, &parcels);
    for (parcel *next; (next = queue_pop(&parcels));) {
        if (next->type == FRAME_PARCEL) {
            feed_show(next->room->feed, next->frame);
            parcel_free(next);
        } else if (next->type == NEWS_PARCEL) {
            room_hear_news(next->room, &next->news);
            parcel_free(next);
        } else {
            answer_arrive(next);
        }
    }
}

static void release_answers(hub *self) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < self->holding.count; i++)
        if (answers_release(self->holding.items[i])) self->holding.items[kept++] = self->holding.items[i];
    self->holding.count = kept;
}

static void free_empty_rooms(hub *self) {
    for (uint32_t i = self->closing.count; i-- > 0;) {
        room *each = self->closing.items[i];
        if (!each->gone || each->clients.count > 0) continue;
        self->closing.items[i] = self->closing.items[--self->closing.count];
        room_free(each);
        self->trims_due = 2; // its recording is freed a little later
    }
}

static void work(uv_handle_t *handle) {
    hub *self = handle->data;
    do {
        dispatch(self);
        deliver(self);
        release_answers(self);
    } while (self->sending.count > 0);
    free_empty_rooms(self);
}

static void on_after_poll(uv_check_t *handle) {
    work((uv_handle_t *)handle);
}

// For what timers and closing links have left.
static void on_before_poll(uv_prepare_t *handle) {
    work((uv_handle_t *)handle);
}

static void on_sweep(uv_timer_t *handle) {
    hub *self = handle->data;
    rooms_sweep(self);
    if (self->trims_due == 0) return;
    // Each thread has a heap of its own, which would otherwise stay as large as it has ever been.
    self->trims_due--;
    malloc_trim(0);
}

void hub_open(hub *self) {
    mailbox_open(&self->stage.outbox);
    uv_async_init(self->loop, &self->news, NULL); // it only has to end the poll
    uv_check_init(self->loop, &self->after_poll);
    uv_prepare_init(self->loop, &self->before_poll);
    uv_timer_init(self->loop, &self->sweeper);
    self->after_poll.data = self->before_poll.data = self->sweeper.data = self;
}

void hub_look_for_parcels(void *self) {
    if (!mailbox_is_empty(&((hub *)self)->stage.outbox)) uv_async_send(&((hub *)self)->news);
}

void hub_notice_writes(void *self) {
    uv_async_send(&((hub *)self)->news);
}

void hub_start(hub *self) {
    uv_check_start(&self->after_poll, on_after_poll);
    uv_prepare_start(&self->before_poll, on_before_poll);
    uv_timer_start(&self->sweeper, on_sweep, SWEEP_EVERY_MS, SWEEP_EVERY_MS);
    for (uint32_t i = 0; i < self->directory.count; i++)
        scheduler_wake(self->stage.scheduler, match_actor(self->directory.items[i]->match));
}

static bool has_live_match(const hub *self) {
    for (uint32_t i = 0; i < self->closing.count; i++)
        if (!self->closing.items[i]->gone) return true;
    return false;
}

void hub_stop_matches(hub *self) {
    dispatch(self);
    atomic_store(&self->stage.stopping, true);
    while (self->directory.count > 0) room_unlist(self->directory.items[self->directory.count - 1]);
    hub_start(self);
    for (uint32_t i = 0; i < self->closing.count; i++)
        scheduler_wake(self->stage.scheduler, match_actor(self->closing.items[i]->match));
    while (has_live_match(self)) uv_run(self->loop, UV_RUN_ONCE);
}

void hub_close(hub *self) {
    uv_close((uv_handle_t *)&self->news, NULL);
    uv_close((uv_handle_t *)&self->after_poll, NULL);
    uv_close((uv_handle_t *)&self->before_poll, NULL);
    uv_close((uv_handle_t *)&self->sweeper, NULL);
}

void hub_free(hub *self) {
    free_empty_rooms(self);
    mailbox_close(&self->stage.outbox);
    orr_arena_free(&self->arena);
    ORR_RELEASE_ARRAY(&self->clients);
    ORR_RELEASE_ARRAY(&self->directory);
    ORR_RELEASE_ARRAY(&self->closing);
    ORR_RELEASE_ARRAY(&self->sending);
    ORR_RELEASE_ARRAY(&self->holding);
}
