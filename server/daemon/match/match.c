// A match's turns: it serves what was sent, ticks if that is due, and says when it wants the next.
#include "server/daemon/match/state.h"

#include "base/error.h"
#include "proto/codec.h"
#include "server/net/log.h"
#include "server/net/metrics.h"

enum {
    LONGEST_TURN_NS = 50000000, // if it can be cut short: others in the lane are waiting
    NS_A_WEIGHT = 1000,         // a guess at one command or ray
    NS_A_BODY = 300,            // and at looking at one body
    STALLED_TURN_NS = 20000000,
};

METRIC(stalled_matches, GAUGE, "orrery_cluster_stalled_matches",
       "Matches that stand still because the buffer is full or the lease has lapsed.");

void post(match *self, parcel *sent) {
    sent->room = self->room;
    sent->verdict.tick = tick_of(self);
    if (sent->type == REQUEST_PARCEL && sent->seat != ORR_NONE) self->members.items[sent->seat].in_hand--;
    queue_push(&self->outbox, sent);
}

void post_when_written(match *self, parcel *sent, recorder_haste haste) {
    sent->recorder = self->recorder;
    if (self->recorder) {
        sent->mark = recorder_mark(self->recorder);
        recorder_hurry(self->recorder, haste);
    }
    post(self, sent);
}

void post_refusal(match *self, parcel *request, orr_status status, const char *reason) {
    orr_error error;
    orr_fail(&error, status, "%s", reason);
    parcel_refuse(request, &error);
    post(self, request);
}

void post_frame(match *self, feed_occasion occasion) {
    frame *captured = feed_capture(self->feed, world_of(self), occasion);
    if (!captured) return;
    parcel *sent = parcel_create(FRAME_PARCEL);
    sent->frame = captured;
    post(self, sent);
}

match_news match_get_news(const match *self) {
    double tick_rate =
        (world_of(self) ? orr_world_settings(world_of(self)) : orr_default_settings()).tick_rate;
    return (match_news){{self->name, self->epoch, tick_of(self), tick_rate, self->settings.lockstep,
                         self->paused || self->stalled},
                        .ended = world_of(self) && has_ended(self)};
}

void post_news(match *self) {
    parcel *sent = parcel_create(NEWS_PARCEL);
    sent->news = match_get_news(self);
    post(self, sent);
}

orr_writer *open_details(parcel *request, orr_writer *writer) {
    *writer = (orr_writer){.encoding = &orr_msgpack, .out = &request->details};
    orr_open_map(writer);
    return writer;
}

// `reason` is one of the match's reasons to stand still.
static void set_standing(match *self, bool *reason, bool stands) {
    if (*reason == stands) return;
    *reason = stands;
    self->waiting_since_ns = uv_hrtime();
    tick_set_clock(self);
    post_news(self);
    if (stands) post_frame(self, FEED_NOW);
}

static void set_paused(match *self, parcel *request, bool paused) {
    set_standing(self, &self->paused, paused);
    if (self->recorder) recorder_set_paused(self->recorder, world_of(self), paused);
    post_when_written(self, request, WRITE_NOW);
}

static void heed_vault(match *self) {
    bool must_wait = self->vault && self->recorder && recorder_must_wait(self->recorder);
    if (must_wait == self->stalled) return;
    metric_add(&stalled_matches, 0, must_wait ? 1 : -1);
    log_info(must_wait ? "a match stands still, since it cannot record" : "a match goes on",
             LOG_TEXT("match", self->name), LOG_NUMBER("tick", tick_of(self)));
    set_standing(self, &self->stalled, must_wait);
}

static void go(match *self, bool finished, const char *reason) {
    steps_refuse_all(self, ORR_ENDED, reason);
    tick_refuse_waiting(self, ORR_ENDED, reason);
    for (parcel *request; (request = queue_pop(&self->requests));)
        post_refusal(self, request, ORR_ENDED, reason);
    episode_close(self, finished);
    if (self->stalled) metric_add(&stalled_matches, 0, -1);
    self->gone = true;
}

static void end(match *self, parcel *request) {
    orr_command command = {.type = ORR_DO_END, .result = parcel_decode(request, &self->scratch).result};
    if (!has_ended(self)) tick_once(self, FEED_STEPPED, &command);
    if (world_of(self)) {
        steps_finish(self);
        post_frame(self, FEED_NOW);
    }
    post_when_written(self, request, WRITE_NOW);
    go(self, true, "the match is over");
}

static void serve_request(match *self, parcel *request) {
    switch (request->asks) {
    case ORR_COMMAND:
    case ORR_ASK_INPUT: tick_hold(self, request); break;
    case ORR_STEP: steps_begin(self, request); break;
    case ORR_ASK_RESET: episode_reset(self, request); break;
    case ORR_ASK_PAUSE: set_paused(self, request, true); break;
    case ORR_ASK_RESUME: set_paused(self, request, false); break;
    default: view_answer(self, request); break;
    }
}

static void serve(match *self, parcel *request) {
    orr_arena_reset(&self->scratch);
    if (request->type == REQUEST_PARCEL && request->asks == ORR_ASK_CREATE) {
        episode_load(self, request);
    } else if (request->type == REQUEST_PARCEL && request->asks == ORR_ASK_END) {
        end(self, request);
    } else if (request->type == DEPART_PARCEL) {
        post(self, request);
        go(self, false, "the match is moving to another node");
    } else if (!world_of(self)) {
        post_refusal(self, request, ORR_NOT_FOUND, "the match could not be created");
    } else if (request->type == REQUEST_PARCEL) {
        serve_request(self, request);
    } else if (request->type == JOIN_PARCEL) {
        members_join(self, request);
    } else if (request->type == LEAVE_PARCEL) {
        members_leave(self, request);
    } else if (request->type == RELOAD_PARCEL) {
        episode_reload(self, request);
    } else {
        post_frame(self, FEED_NOW);
        post(self, request);
    }
}

static uint64_t cost_of(const match *self, const parcel *request) {
    uint64_t look_ns = (uint64_t)atomic_load(&self->shown_bodies) * NS_A_BODY;
    if (request->type != REQUEST_PARCEL) return request->type == RELOAD_PARCEL ? self->load_ns : look_ns;
    switch (request->asks) {
    case ORR_ASK_CREATE: return UNKNOWN_COST;
    case ORR_ASK_RESET: return self->load_ns + (uint64_t)request->weight * NS_A_WEIGHT;
    case ORR_STEP:
    case ORR_ASK_QUERY:
    case ORR_ASK_OVERLAY:
    case ORR_ASK_END: return look_ns + (uint64_t)request->weight * NS_A_WEIGHT;
    default: return 0;
    }
}

// If this turn has no room for the work, it asks for one that has.
static bool affords(match *self, uint64_t cost_ns) {
    turn *now = self->turn;
    if (cost_ns <= now->budget_ns && uv_hrtime() - now->began_ns < ORR_MIN(now->budget_ns, LONGEST_TURN_NS))
        return true;
    now->due_ns = 0;
    now->cost_ns = ORR_MAX(now->cost_ns, cost_ns);
    return false;
}

static void work(match *self) {
    // A step comes before later requests, but one that lasts many turns lets them in once in each.
    bool letting_in = true;
    while (!self->gone) {
        parcel *request = self->requests.first;
        letting_in = letting_in && request && self->steps.count > 0;
        if (!letting_in && steps_are_ready(self)) {
            if (!affords(self, self->times.cost_ns)) return;
            steps_tick(self);
        } else if (request && affords(self, cost_of(self, request))) {
            queue_pop(&self->requests);
            if (!steps_hold_back(self, request)) serve(self, request);
        } else {
            return;
        }
    }
}

static void collect(match *self) {
    parcel_queue arrived = {0};
    mailbox_take(&self->inbox, &arrived);
    for (const parcel *each = arrived.first; each; each = each->next)
        if (each->type == REQUEST_PARCEL && each->seat != ORR_NONE) self->members.items[each->seat].in_hand++;
    queue_splice(&self->requests, &arrived);
}

static void take_turn(actor *which, turn *given) {
    match *self = (match *)which;
    bool stopping = atomic_load(&self->stage->stopping);
    self->turn = given;
    given->due_ns = NEVER;
    collect(self);
    if (stopping) go(self, false, "the daemon is stopping");
    if (!self->gone) heed_vault(self);
    work(self);
    if (keeps_time(self) && self->times.cost_ns <= given->budget_ns) tick_on_time(self);
    // Ticks in a row find the world in the cache, so catching up at once costs about half as much.
    while (keeps_time(self) && (double)given->began_ns >= self->deadline_ns &&
           affords(self, self->times.cost_ns))
        tick_on_time(self);
    given->due_ns =
        ORR_MIN(given->due_ns, keeps_time(self) ? (uint64_t)self->deadline_ns : steps_due_ns(self));
    if (self->stalled) given->due_ns = ORR_MIN(given->due_ns, given->began_ns + STALLED_TURN_NS);
    given->cost_ns = ORR_MAX(given->cost_ns, self->times.cost_ns);
    given->last = self->gone;
    if (self->gone) post(self, parcel_create(GONE_PARCEL));
    // Once the last parcel is in the mailbox, the match may be freed.
    parcel_queue sent = {0};
    queue_splice(&sent, &self->outbox);
    mailbox_put(&self->stage->outbox, &sent);
}

match *match_create(stage *shared, struct room *room, const char *name, const match_settings *settings,
                    feed *viewers, match_origin origin) {
    match *self = orr_alloc(sizeof *self);
    self->actor = (actor){.take_turn = take_turn};
    self->stage = shared;
    self->room = room;
    self->feed = viewers;
    self->vault = origin.vault;
    self->name = orr_arena_string(&self->arena, name);
    self->settings = *settings;
    self->settings.scene = orr_arena_string(&self->arena, settings->scene);
    self->settings.params.data = orr_arena_copy(&self->arena, settings->params.data, settings->params.size);
    self->earliest_due = NEVER;
    self->epoch = ORR_FIRST_EPOCH;
    atomic_init(&self->shown_zero_ns, NEVER);
    mailbox_open(&self->inbox);
    if (origin.request)
        queue_push(&self->requests, origin.request);
    else
        episode_adopt(self, origin);
    return self;
}

void match_destroy(match *self) {
    mailbox_close(&self->inbox);
    orr_arena_free(&self->arena);
    orr_arena_free(&self->scratch);
    agenda_free(&self->agenda);
    ORR_RELEASE_ARRAY(&self->members);
    ORR_RELEASE_ARRAY(&self->changed_members);
    ORR_RELEASE_ARRAY(&self->steps);
    orr_free(self);
}

recorder *match_recorder(const match *self) {
    return self->recorder;
}

void match_submit(match *self, parcel_queue *parcels) {
    mailbox_put(&self->inbox, parcels);
}

actor *match_actor(match *self) {
    return &self->actor;
}

match_glance match_glance_at(match *self, double tick_rate) {
    uint64_t tick = atomic_load(&self->shown_tick), zero_ns = atomic_load(&self->shown_zero_ns);
    double running_s = (double)(int64_t)(uv_hrtime() - zero_ns) / 1e9;
    return (match_glance){tick,
                          zero_ns == NEVER ? (double)tick : ORR_MAX(running_s * tick_rate, (double)tick),
                          atomic_load(&self->shown_bodies), atomic_load(&self->shown_hidden)};
}
