// A client's play head. It has one thing under way at a time, a trip or a snapshot, and requests that come
// meanwhile only change where it is bound for next.
#include "server/replay/head.h"

#include "base/error.h"

#include <math.h>

enum { MAX_UNANSWERED = 1024, LONGEST_SLEEP_MS = 1000 };
// For more of a recording: while the head is not at its end, and while it is.
static const uint64_t LOOK_AFTER_NS = 900000000, AWAIT_MORE_NS = 50000000;
// A client or a disk that stalls for longer than this holds the head back.
static const double MAX_CATCH_UP_S = 0.25;

struct head {
    head_options given;
    feed *feed;
    viewer *viewer;
    uv_timer_t timer;
    uv_work_t work;
    bool busy, stopping;
    bool timer_closed;

    bool paused;
    double speed;
    double position; // in ticks, at `position_ns`
    uint64_t position_ns, due_ns;
    uint64_t epoch, tick; // of what the client has
    frame *latest;
    extent known;
    uint64_t looked_ns, told_ns, told_last_tick;

    ORR_ARRAY(uint64_t) unanswered;
    uint32_t answering; // how many of those the thing under way is for
    trip_kind wanted;   // by them; TRIP_LOOK if they move nothing
    uint64_t goal;
    bool heading_for_goal;
    trip under_way;
};

static void go_on(head *self);

static void on_timer(uv_timer_t *timer) {
    go_on(timer->data);
}

static void wake_in(head *self, double seconds) {
    uv_update_time(self->timer.loop);
    uv_timer_start(&self->timer, on_timer, (uint64_t)ceil(fmin(seconds * 1000, LONGEST_SLEEP_MS)), 0);
}

static void write_status(head *self, orr_writer *writer) {
    const extent *known = &self->known;
    orr_write_status_entries(&(orr_match_status){self->given.name, self->epoch, self->tick, known->tick_rate,
                                                 .paused = self->paused},
                             writer);
    orr_write_number(orr_key(writer, "speed"), self->speed);
    orr_write_number(orr_key(writer, "first_tick"), (double)known->first_tick);
    orr_write_number(orr_key(writer, "last_tick"), (double)known->last_tick);
    orr_write_bool(orr_key(writer, "live"), known->live);
    orr_write_bool(orr_key(writer, "exact"), known->exact);
    self->told_ns = uv_hrtime();
    self->told_last_tick = known->last_tick;
}

static void send_status(head *self) {
    reply status = {0};
    orr_open_frame(&status.writer, &status.frame, "status");
    write_status(self, &status.writer);
    reply_send(&status, self->given.client);
}

static double position_at(const head *self, uint64_t now_ns) {
    if (self->paused) return (double)self->tick;
    double ticks_a_second = self->speed * self->known.tick_rate;
    double most_s = MAX_CATCH_UP_S + fmax(1 / self->given.viewer.rate, 1 / fabs(ticks_a_second));
    return self->position + ticks_a_second * fmin((double)(now_ns - self->position_ns) / 1e9, most_s);
}

static void stand_at_tick(head *self) {
    self->position = (double)self->tick;
    self->position_ns = uv_hrtime();
}

// With an error, or with an ack.
static void answer(head *self, const orr_error *error) {
    for (uint32_t i = 0; i < self->answering; i++) {
        if (error) {
            session_fail(self->given.client, self->unanswered.items[i], error);
            continue;
        }
        reply ack;
        orr_write_number(orr_key(reply_open_ack(&ack, self->unanswered.items[i]), "tick"),
                         (double)self->tick);
        reply_send(&ack, self->given.client);
    }
    self->unanswered.count -= self->answering;
    if (self->answering > 0)
        memmove(self->unanswered.items, self->unanswered.items + self->answering,
                self->unanswered.count * sizeof(uint64_t));
    self->answering = 0;
}

static void on_sent(void *user) {
    head *self = user;
    self->busy = false;
    if (self->stopping) return;
    answer(self, NULL);
    wake_in(self, 0);
}

// With NULL, the client is sent its last snapshot again.
static void show(head *self, frame *shown) {
    self->busy = true;
    viewer_answer(self->viewer, shown, true, on_sent, self);
}

static void fail(head *self, const orr_error *error) {
    bool asked = self->answering > 0;
    answer(self, error);
    if (!self->latest) {
        link_refuse(self->given.client->link, error);
        return;
    }
    if (!asked) session_fail(self->given.client, ORR_NO_SEQ, error);
    self->paused = true;
    send_status(self);
}

static bool is_at_an_end(const head *self) {
    return self->speed < 0 ? self->tick <= self->known.first_tick
                           : self->tick >= self->known.last_tick && !self->known.live;
}

static void arrive(head *self, const trip *made) {
    frame *shown = made->shown;
    bool first = !self->latest, asked = self->answering > 0;
    frame_release(self->latest);
    self->latest = frame_hold(shown);
    self->tick = shown->tick;
    self->epoch += made->jumped && !first;
    shown->restarts = made->jumped;
    shown->urgent = true;
    if (asked || made->jumped || made->held_back) stand_at_tick(self);
    if (asked || (made->jumped && !first)) send_status(self);
    show(self, shown);
}

static void take_extent(head *self, extent found) {
    bool changed = found.live != self->known.live || found.exact != self->known.exact ||
                   (found.last_tick != self->told_last_tick && uv_hrtime() - self->told_ns > LOOK_AFTER_NS);
    self->known = found;
    self->looked_ns = uv_hrtime();
    if (changed && self->answering == 0) send_status(self);
}

static void free_if_idle(head *self) {
    if (self->busy || !self->timer_closed) return;
    frame_release(self->latest);
    ORR_RELEASE_ARRAY(&self->unanswered);
    self->given.stopped(self->given.user);
    orr_free(self);
}

static bool is_playing(trip_kind kind) {
    return kind == TRIP_FORWARD || kind == TRIP_REVERSE;
}

static void take_trip(head *self, trip *made) {
    take_extent(self, made->found);
    if (made->shown && made->shown->hides && made->found.live && !self->given.viewer.full_view) {
        orr_fail(&made->error, ORR_FORBIDDEN,
                 "this match hides bodies, so only the full view may watch it while it goes on");
        link_refuse(self->given.client->link, &made->error);
    } else if (made->error.status != ORR_OK) {
        fail(self, &made->error);
    } else if (!made->arrived) {
        if (self->wanted == TRIP_LOOK && !is_playing(made->kind)) self->wanted = made->kind;
        if (self->wanted == TRIP_STEP && made->kind != TRIP_STEP) self->wanted = TRIP_JUMP;
        self->answering = 0;
        self->position_ns = self->due_ns = uv_hrtime();
    } else if (made->shown && !(is_playing(made->kind) && self->unanswered.count > 0)) {
        arrive(self, made);
        made->shown = NULL;
    } else if (made->held_back) {
        stand_at_tick(self);
        self->due_ns = self->position_ns + AWAIT_MORE_NS;
    }
}

static void make_trip(uv_work_t *work) {
    head *self = work->data;
    trip_make(&self->under_way, self->given.source);
}

static void on_trip_made(uv_work_t *work, int status) {
    (void)status;
    head *self = work->data;
    self->busy = self->heading_for_goal = false;
    if (!self->stopping) take_trip(self, &self->under_way);
    frame_release(self->under_way.shown);
    if (self->stopping)
        free_if_idle(self);
    else
        go_on(self);
}

static void set_out(head *self, trip_kind kind, uint64_t goal) {
    self->busy = true;
    self->under_way = (trip){kind, self->tick, goal};
    uv_queue_work(self->timer.loop, &self->work, make_trip, on_trip_made);
}

static void serve_requests(head *self) {
    trip_kind kind = self->wanted;
    self->wanted = TRIP_LOOK;
    self->answering = self->unanswered.count;
    self->heading_for_goal = kind != TRIP_LOOK;
    if (self->heading_for_goal) {
        set_out(self, kind, self->goal);
        return;
    }
    stand_at_tick(self);
    send_status(self);
    show(self, NULL);
}

// Gives how long it is until the next snapshot is due, unless it has set out for that.
static double play(head *self, uint64_t now_ns) {
    if (now_ns < self->due_ns) return (double)(self->due_ns - now_ns) / 1e9;
    if (link_backlog(self->given.client->link) > 0) return INFINITY;
    self->position = fmin(fmax(position_at(self, now_ns), 0), ORR_MAX_ID);
    self->position_ns = now_ns;
    double ahead =
        self->speed > 0 ? self->position - (double)self->tick : (double)self->tick - self->position;
    if (ahead < 1) return (1 - ahead) / fabs(self->speed * self->known.tick_rate);
    uint64_t period_ns = (uint64_t)(1e9 / self->given.viewer.rate);
    self->due_ns = now_ns - self->due_ns < period_ns ? self->due_ns + period_ns : now_ns + period_ns;
    set_out(self, self->speed > 0 ? TRIP_FORWARD : TRIP_REVERSE,
            (uint64_t)(self->speed > 0 ? floor(self->position) : ceil(self->position)));
    return INFINITY;
}

static void go_on(head *self) {
    if (self->busy || self->stopping || link_is_closing(self->given.client->link)) return;
    if (self->unanswered.count > 0 || self->wanted != TRIP_LOOK) {
        serve_requests(self);
        return;
    }
    if (!self->paused && is_at_an_end(self)) {
        self->paused = true;
        send_status(self);
    }
    uint64_t now_ns = uv_hrtime();
    double wait_s = self->paused ? INFINITY : play(self, now_ns);
    if (self->busy) return;
    if (!self->known.finished && now_ns - self->looked_ns >= LOOK_AFTER_NS)
        set_out(self, TRIP_LOOK, 0);
    else if (!self->paused || !self->known.finished)
        wake_in(self, wait_s);
}

// Where it will be once the requests before this one have been served.
static uint64_t bound_for(const head *self) {
    bool moving = self->wanted != TRIP_LOOK || self->heading_for_goal;
    return moving ? ORR_MIN(ORR_MAX(self->goal, self->known.first_tick), self->known.last_tick) : self->tick;
}

static void aim(head *self, trip_kind kind, uint64_t goal) {
    bool only_steps = self->wanted == TRIP_LOOK || self->wanted == TRIP_STEP;
    self->wanted = kind == TRIP_STEP && !only_steps ? TRIP_JUMP : kind;
    self->goal = goal;
}

bool head_obey(head *self, uint64_t seq, const head_order *order, orr_error *error) {
    if (self->unanswered.count == MAX_UNANSWERED)
        return orr_fail(error, ORR_LIMIT, "%d requests are waiting for the play head, which is the limit",
                        MAX_UNANSWERED);
    *ORR_APPEND(&self->unanswered) = seq;
    wake_in(self, 0); // so that requests which came together are served together
    uint64_t from = bound_for(self);
    if (order->speed * self->speed < 0) aim(self, TRIP_JUMP, from);
    if (order->speed != 0) self->speed = order->speed;
    if (order->motion != KEEP_GOING) self->paused = order->motion == PAUSE;
    if (order->place == GO_TO) aim(self, TRIP_JUMP, order->tick);
    if (order->place == GO_BY && order->ticks != 0)
        aim(self, TRIP_STEP, (uint64_t)fmax(0, (double)from + order->ticks));
    if (order->place == GO_TO_END) aim(self, TRIP_FOLLOW, self->known.last_tick);
    return true;
}

void head_set_interest(head *self, const interest *wanted) {
    viewer_set_interest(self->viewer, wanted);
    if (!self->paused || self->wanted != TRIP_LOOK) return;
    aim(self, TRIP_STEP, bound_for(self));
    wake_in(self, 0);
}

void head_drained(head *self) {
    viewer_drained(self->viewer);
    wake_in(self, 0);
}

void head_write_clock(const head *self, orr_writer *writer) {
    double clock = fmin(fmax(position_at(self, uv_hrtime()), (double)self->known.first_tick),
                        (double)self->known.last_tick);
    orr_write_number(orr_key(writer, "tick"), (double)self->tick);
    orr_write_number(orr_key(writer, "clock"), clock);
}

const frame *head_frame(const head *self) {
    return self->latest;
}

head *head_start(uv_loop_t *loop, const head_options *options) {
    head *self = orr_alloc(sizeof *self);
    *self = (head){*options,
                   feed_create(loop),
                   .paused = options->paused,
                   .speed = 1,
                   .epoch = ORR_FIRST_EPOCH,
                   .tick = options->tick,
                   .known = options->found,
                   .wanted = TRIP_JUMP,
                   .goal = options->tick};
    self->viewer = viewer_add(self->feed, &options->viewer);
    uv_timer_init(loop, &self->timer);
    self->timer.data = self->work.data = self;
    stand_at_tick(self);
    reply welcome;
    orr_writer *writer = reply_open_welcome(&welcome, options->client);
    orr_write_bool(orr_key(writer, "replay"), true);
    write_status(self, writer);
    reply_send(&welcome, options->client);
    go_on(self);
    return self;
}

static void on_timer_closed(uv_handle_t *timer) {
    head *self = timer->data;
    self->timer_closed = true;
    free_if_idle(self);
}

void head_stop(head *self) {
    self->stopping = true;
    viewer_remove(self->viewer);
    feed_destroy(self->feed);
    uv_close((uv_handle_t *)&self->timer, on_timer_closed);
}
