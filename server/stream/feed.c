// The half of a feed that runs on the loop's thread: its viewers, and who is sent which frame.
//
// Frames and answers wait in a queue of orders. One at a time becomes a mailing, whose letters are written
// here or on a worker. While a worker has it, the studio and the readers are the worker's, so all that a
// caller changes of a viewer waits beside its reader until the next mailing.
#include "server/stream/feed.h"

#include "server/net/metrics.h"
#include "server/stream/shutter.h"
#include "server/stream/studio.h"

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

struct viewer {
    feed *feed;
    net_link *link; // NULL once it is removed
    orr_arena names;
    reader reader;
    letter letter;

    interest wanted;
    bool wants_anew; // `wanted` has changed
    uint64_t skip_tick;
    bool muted;
    bool subscribed; // its place in the log is set
    bool owed;       // it gets the next frame, whatever that is
    bool refocused;  // its interest has changed since the last, so a repeat of that tick is news to it
    bool behind;     // it was too slow for the last that it was due
    uint64_t tick;   // of the last that it was sent
};

typedef struct order {
    struct order *next;
    frame *shown;   // or NULL
    viewer *answer; // or NULL
    bool again;
    bool is_awaited;          // an answer is to be of its frame
    void (*sent)(void *user); // NULL if the viewer has only caught up
    void *user;
} order;

typedef ORR_ARRAY(viewer *) viewers;

struct feed {
    shutter shutter;
    uv_loop_t *loop;
    viewers all;
    demand wanted;
    bool demand_shrank;  // perhaps
    order *first, *last; // the first is being carried out while the feed is `working`
    studio studio;
    viewers mailing;
    pieces parts;
    uv_work_t work;
    bool working, pumping, destroyed;
};

static void pump(feed *self);

feed *feed_create(uv_loop_t *loop) {
    feed *self = orr_alloc(sizeof *self);
    self->loop = loop;
    self->work.data = self;
    shutter_init(&self->shutter);
    return self;
}

frame *feed_capture(feed *self, const orr_world *world, feed_occasion occasion) {
    return shutter_capture(&self->shutter, world, occasion);
}

void feed_set_seq(feed *self, const char *player, uint64_t seq) {
    shutter_set_seq(&self->shutter, player, seq);
}

static bool is_watching(const viewer *self) {
    return self->link && !self->muted;
}

static void add_demand(feed *self, const viewer *whose) {
    rates *known = &self->wanted.rates;
    uint32_t at = 0;
    while (at < known->count && known->items[at] != whose->reader.rate) at++;
    if (at == MAX_RATES) self->wanted.every_tick = true;
    if (at == known->count && at < MAX_RATES) *ORR_APPEND(known) = whose->reader.rate;
    self->wanted.event_types |= interest_events(&whose->wanted, whose->reader.events.packed);
}

static void publish_demand(viewer *whose) {
    if (!is_watching(whose)) return;
    add_demand(whose->feed, whose);
    shutter_set_demand(&whose->feed->shutter, &whose->feed->wanted);
}

// For a viewer that has begun to watch.
static void welcome(viewer *self) {
    self->owed = true;
    publish_demand(self);
    if (is_watching(self)) self->feed->shutter.hurried = true;
}

static void free_viewer(viewer *self) {
    orr_arena_free(&self->names);
    letter_free(&self->letter);
    orr_free(self->reader.held.items);
    orr_free(self);
}

// Frees the viewers that have been removed, and all that only they needed.
static void sweep(feed *self) {
    if (!self->demand_shrank) return;
    self->demand_shrank = false;
    self->wanted.rates.count = self->wanted.event_types = 0;
    self->wanted.every_tick = false;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < self->all.count; i++) {
        viewer *each = self->all.items[i];
        if (is_watching(each)) add_demand(self, each);
        if (each->link)
            self->all.items[kept++] = each;
        else
            free_viewer(each);
    }
    self->all.count = kept;
    shutter_set_demand(&self->shutter, &self->wanted);
    if (!self->wanted.every_tick)
        studio_keep_rates(&self->studio, self->wanted.rates.items, self->wanted.rates.count);
    if (!self->wanted.rates.count) studio_free(&self->studio);
}

static void apply_changes(feed *self, viewer *which) {
    reader *own = &which->reader;
    if (which->wants_anew) {
        own->wanted = which->wanted;
        own->has_centre = false;
        own->events.types = interest_events(&own->wanted, own->events.packed);
    }
    if (!which->subscribed) own->events.next = self->studio.log.end;
    own->events.after_tick = which->skip_tick;
    which->wants_anew = false;
    which->subscribed = is_watching(which);
}

static void take_frame(feed *self, frame *shown) {
    studio *in = &self->studio;
    bool restarts = shown->restarts || (!shown->only_events && in->now && in->now->tracked != shown->tracked);
    if (restarts) studio_restart(in);
    if (restarts) studio_show(in, NULL);
    uint64_t first_needed = in->log.end;
    for (uint32_t i = 0; i < self->all.count; i++) {
        viewer *each = self->all.items[i];
        if (restarts) {
            reader_restart(&each->reader, in);
            each->skip_tick = 0;
            each->owed = true;
        }
        apply_changes(self, each);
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
    apply_changes(self, which);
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

static void choose_viewers(feed *self, order *given) {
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

static bool is_worth_a_worker(const feed *self) {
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

static void write_letters(uv_work_t *work) {
    feed *self = work->data;
    orr_writer writer;
    for (uint32_t i = 0; i < self->mailing.count; i++) {
        viewer *each = self->mailing.items[i];
        studio_write(&self->studio, &each->reader, &writer, &each->letter);
    }
}

static void finish_order(feed *self) {
    for (uint32_t i = 0; i < self->mailing.count; i++) {
        viewer *each = self->mailing.items[i];
        letter_pieces(&each->letter, &self->parts);
        if (each->link) link_send(each->link, self->parts.items, self->parts.count);
        letter_clear(&each->letter);
    }
    if (self->mailing.count) metric_add(&snapshots_sent, 0, self->mailing.count);
    self->mailing.count = 0;
    order done = *self->first;
    orr_free(self->first);
    self->first = done.next;
    if (done.sent) done.sent(done.user);
}

static void letters_written(uv_work_t *work, int status) {
    (void)status; // nothing cancels the work
    feed *self = work->data;
    self->working = false;
    self->pumping = true;
    finish_order(self);
    self->pumping = false;
    pump(self);
}

static void free_feed(feed *self) {
    for (uint32_t i = 0; i < self->all.count; i++) free_viewer(self->all.items[i]);
    studio_free(&self->studio);
    shutter_free(&self->shutter);
    orr_free(self->all.items);
    orr_free(self->mailing.items);
    orr_free(self->parts.items);
    orr_free(self->wanted.rates.items);
    orr_free(self);
}

// Carries out orders until none is left or a worker has one. The feed may be gone afterwards.
static void pump(feed *self) {
    if (self->pumping || self->working) return;
    self->pumping = true;
    while (self->first && !self->working) {
        sweep(self);
        choose_viewers(self, self->first);
        self->working = is_worth_a_worker(self) &&
                        uv_queue_work(self->loop, &self->work, write_letters, letters_written) == 0;
        if (self->working) break;
        write_letters(&self->work);
        finish_order(self);
    }
    self->pumping = false;
    if (self->working) return;
    if (self->destroyed)
        free_feed(self);
    else
        sweep(self);
}

// A frame that has had to wait for a newer one is not worth sending, or keeping the rows of.
static void supersede(order *older, frame *newer) {
    frame *stale = older->shown, *remains = frame_create();
    newer->urgent |= stale->urgent;
    remains->only_events = true;
    remains->restarts = stale->restarts;
    remains->events = stale->events;
    stale->events = (frame_events){0};
    frame_release(stale);
    older->shown = remains;
}

static void place_order(feed *self, order given) {
    if (given.shown && !given.shown->only_events)
        for (order *each = self->first; each; each = each->next)
            if (each->shown && !each->shown->only_events && !each->is_awaited) supersede(each, given.shown);
    for (order *each = self->first; each && given.sent && !given.shown; each = each->next)
        each->is_awaited |= each->shown != NULL;
    given.is_awaited = given.sent;
    order *added = orr_alloc(sizeof *added);
    *added = given;
    *(self->first ? &self->last->next : &self->first) = added;
    self->last = added;
    pump(self);
}

void feed_show(feed *self, frame *shown) {
    if (shown) place_order(self, (order){.shown = shown});
}

bool feed_is_busy(const feed *self) {
    return self->working;
}

void feed_destroy(feed *self) {
    if (!self) return;
    self->destroyed = true;
    pump(self);
}

viewer *viewer_add(feed *self, const viewer_options *options) {
    viewer *added = *ORR_APPEND(&self->all) = orr_alloc(sizeof *added);
    *added = (viewer){.feed = self, .link = options->link, .muted = options->muted};
    added->reader = (reader){.audience = {orr_arena_string(&added->names, options->audience.player),
                                          orr_arena_string(&added->names, options->audience.team)},
                             .full_view = options->full_view,
                             .rate = options->rate,
                             .events.packed = options->packed};
    added->wanted = options->interest;
    added->wants_anew = true;
    welcome(added);
    return added;
}

static order *order_of(const viewer *self) {
    order *each = self->feed->first;
    while (each && each->answer != self) each = each->next;
    return each;
}

void viewer_remove(viewer *self) {
    if (!self || !self->link) return;
    feed *owner = self->feed;
    bool was_pumping = owner->pumping;
    self->link = NULL;
    owner->demand_shrank = owner->pumping = true; // so that the callbacks below cannot free either
    for (order *each; (each = order_of(self));) {
        order left = *each;
        each->answer = NULL;
        each->sent = NULL;
        if (left.sent) left.sent(left.user);
    }
    owner->pumping = was_pumping;
    pump(owner);
}

void viewer_drained(viewer *self) {
    if (self->behind && !order_of(self)) place_order(self->feed, (order){.answer = self});
}

void viewer_set_interest(viewer *self, const interest *wanted) {
    self->wanted = *wanted;
    self->wants_anew = self->refocused = true;
    self->feed->demand_shrank = true;
    publish_demand(self);
}

void viewer_mute(viewer *self, bool muted) {
    if (self->muted == muted) return;
    self->muted = muted;
    self->subscribed = false;
    self->feed->demand_shrank |= muted;
    if (muted)
        pump(self->feed);
    else
        welcome(self);
}

void viewer_skip(viewer *self, uint64_t tick) {
    self->tick = self->skip_tick = tick;
    self->owed = self->behind = false;
}

void viewer_answer(viewer *self, frame *shown, bool again, void (*sent)(void *user), void *user) {
    place_order(self->feed,
                (order){.shown = shown, .answer = self, .again = again, .sent = sent, .user = user});
}
