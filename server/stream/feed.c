// A feed's queue of orders. One at a time becomes a mailing, whose letters are written here or on a worker.
#include "server/stream/feed_state.h"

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

static void write_letters(uv_work_t *work) {
    mailing_write(work->data);
}

static void finish_order(feed *self) {
    mailing_send(self);
    order done = *self->first;
    orr_free(self->spare_order);
    self->spare_order = self->first;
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
    feed_pump(self);
}

static void free_feed(feed *self) {
    viewers_free(self);
    studio_free(&self->studio);
    shutter_free(&self->shutter);
    orr_free(self->spare_order);
    orr_free(self->mailing.items);
    orr_free(self->parts.items);
    orr_free(self);
}

void feed_pump(feed *self) {
    if (self->pumping || self->working) return;
    self->pumping = true;
    while (self->first && !self->working) {
        viewers_sweep(self);
        mailing_choose(self, self->first);
        self->working = mailing_is_worth_a_worker(self) &&
                        uv_queue_work(self->loop, &self->work, write_letters, letters_written) == 0;
        if (self->working) break;
        mailing_write(self);
        finish_order(self);
    }
    self->pumping = false;
    if (self->working) return;
    if (self->destroyed)
        free_feed(self);
    else
        viewers_sweep(self);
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
    order *added = self->spare_order ? self->spare_order : orr_alloc(sizeof *added);
    self->spare_order = NULL;
    *added = given;
    *(self->first ? &self->last->next : &self->first) = added;
    self->last = added;
    feed_pump(self);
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
    feed_pump(self);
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
    feed_pump(owner);
}

void viewer_drained(viewer *self) {
    if (self->behind && !order_of(self)) place_order(self->feed, (order){.answer = self});
}

void viewer_answer(viewer *self, frame *shown, bool again, void (*sent)(void *user), void *user) {
    place_order(self->feed,
                (order){.shown = shown, .answer = self, .again = again, .sent = sent, .user = user});
}
