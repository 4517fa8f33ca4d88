// One order of a feed carried out: who is sent its frame, and their letters.
#include "server/net/metrics.h"
#include "server/stream/feed_state.h"

METRIC(snapshots_sent, COUNTER, "orrery_snapshots_total", "Snapshots sent to clients.");
METRIC(snapshots_dropped, COUNTER, "orrery_dropped_snapshots_total",
       "Snapshots not sent, because the client had not taken the one before.");

// Rough costs, which decide only whether a mailing is worth a worker.
// The first four are for each row, and of those the last two for each viewer that is not sent every body.
enum {
    PACKED_NS = 100,
    PLAIN_NS = 600,
    PICK_BLOCKS_NS = 2,
    PICK_BODIES_NS = 60,
    EVENT_NS = 400,
    MAX_INLINE_NS = 500000,
};

static void take_frame(feed *self, frame *shown) {
    studio *in = &self->studio;
    bool restarts = shown->restarts || (!shown->only_events && in->now && in->now->tracked != shown->tracked);
    if (restarts) studio_free(in);
    uint64_t first_needed = in->log.end;
    for (uint32_t i = 0; i < self->all.count; i++) {
        viewer *each = self->all.items[i];
        if (restarts) {
            reader_restart(&each->reader, in);
            each->skip_tick = 0;
            each->owed = true;
        }
        viewer_apply_changes(each);
        if (!each->subscribed) continue;
        // Before this frame's are added, so that those always get through, however many they are.
        news_enforce_cap(&in->log, &each->reader.events, reader_audience(&each->reader));
        first_needed = ORR_MIN(first_needed, each->reader.events.next);
    }
    news_trim(&in->log, first_needed);
    news_add(&in->log, &shown->events);
    if (shown->only_events) {
        frame_release(shown);
        return;
    }
    studio_show(in, shown);
}

static bool is_due_frame(const viewer *self, const frame *now) {
    if (self->owed || (self->refocused && now->urgent)) return true;
    if (self->skip_tick && now->tick <= self->skip_tick) return false;
    if (self->behind) return true;
    return now->urgent ? now->tick != self->tick
                       : is_due(self->reader.rate, now->tick_rate, self->tick, now->tick);
}

static void add_to_mailing(feed *self, viewer *which) {
    viewer_apply_changes(which);
    which->owed = which->refocused = which->behind = false;
    which->tick = self->studio.now->tick;
    *ORR_APPEND(&self->mailing) = which;
}

static void offer(feed *self, viewer *to) {
    if (!is_watching(to) || !is_due_frame(to, self->studio.now)) return;
    to->behind = link_backlog(to->link) > 0;
    if (to->behind)
        metric_add(&snapshots_dropped, 0, 1);
    else
        add_to_mailing(self, to);
}

void mailing_choose(feed *self, order *given) {
    bool is_new = given->shown && !given->shown->only_events;
    if (given->shown) take_frame(self, given->shown);
    given->shown = NULL;
    if (!self->studio.now) return;
    viewer *asker = given->answer;
    for (uint32_t i = 0; i < self->all.count && is_new; i++)
        if (self->all.items[i] != asker) offer(self, self->all.items[i]);
    if (!asker || !is_watching(asker)) return;
    if (!given->sent) {
        if (asker->behind) offer(self, asker);
    } else if (given->again || asker->owed || asker->tick != self->studio.now->tick) {
        add_to_mailing(self, asker);
    }
}

bool mailing_is_worth_a_worker(const feed *self) {
    const studio *in = &self->studio;
    uint64_t row_ns = 0, picking_ns = 0, first_bulletin = in->log.end;
    for (uint32_t i = 0; i < self->mailing.count; i++) {
        const reader *each = &self->mailing.items[i]->reader;
        row_ns = ORR_MAX(row_ns, each->events.packed ? PACKED_NS : PLAIN_NS);
        bool picks = each->wanted.scope != EVERYWHERE || in->now->hides;
        if (picks) picking_ns += each->events.packed ? PICK_BLOCKS_NS : PICK_BODIES_NS;
        first_bulletin = ORR_MIN(first_bulletin, each->events.next);
    }
    uint64_t events = news_bytes_since(&in->log, first_bulletin) / sizeof(frame_event);
    return self->mailing.count &&
           (row_ns + picking_ns) * in->now->rows.count + events * EVENT_NS > MAX_INLINE_NS;
}

void mailing_write(feed *self) {
    orr_writer writer;
    for (uint32_t i = 0; i < self->mailing.count; i++) {
        viewer *each = self->mailing.items[i];
        studio_write(&self->studio, &each->reader, &writer, &each->letter);
    }
}

void mailing_send(feed *self) {
    for (uint32_t i = 0; i < self->mailing.count; i++) {
        viewer *each = self->mailing.items[i];
        letter_pieces(&each->letter, &self->parts);
        if (each->link) link_send(each->link, self->parts.items, self->parts.count);
        letter_clear(&each->letter);
    }
    if (self->mailing.count) metric_add(&snapshots_sent, 0, self->mailing.count);
    self->mailing.count = 0;
}
