// A feed's viewers: what each asks for, and what that demands of the shutter.
#include "server/stream/feed_state.h"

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

void viewers_free(feed *self) {
    for (uint32_t i = 0; i < self->all.count; i++) free_viewer(self->all.items[i]);
    orr_free(self->all.items);
    orr_free(self->wanted.rates.items);
}

void viewers_sweep(feed *self) {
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

void viewer_apply_changes(viewer *self) {
    reader *own = &self->reader;
    if (self->wants_anew) {
        own->wanted = self->wanted;
        own->has_centre = false;
        own->events.types = interest_events(&own->wanted, own->events.packed);
    }
    if (!self->subscribed) own->events.next = self->feed->studio.log.end;
    own->events.after_tick = self->skip_tick;
    self->wants_anew = false;
    self->subscribed = is_watching(self);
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
        feed_pump(self->feed);
    else
        welcome(self);
}

void viewer_skip(viewer *self, uint64_t tick) {
    self->tick = self->skip_tick = tick;
    self->owed = self->behind = false;
}
