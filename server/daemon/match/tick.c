// One tick of a live match, from gathering its commands to answering them; and the clock that says when.
#include "server/daemon/match/state.h"

#include "server/net/log.h"
#include "server/net/metrics.h"

#include <math.h>

static const double MAX_CATCH_UP_NS = 0.25e9;
// Matches of one rate tick at this many moments of each period, so that one wake-up serves many.
enum { BEATS = 4 };

METRIC(commands, COUNTER, "orrery_commands_total", "Clients' commands and inputs that reached a tick.");

void agenda_free(agenda *self) {
    orr_arena_free(&self->arena);
    ORR_RELEASE_ARRAY(&self->commands);
    ORR_RELEASE_ARRAY(&self->origins);
    ORR_RELEASE_ARRAY(&self->results);
    ORR_RELEASE_ARRAY(&self->audit);
    ORR_RELEASE_ARRAY(&self->seats);
}

void tick_hold(match *self, parcel *request) {
    if (has_ended(self)) {
        post_refusal(self, request, ORR_ENDED, "the match is over");
        return;
    }
    self->earliest_due = ORR_MIN(self->earliest_due, request->due_tick);
    queue_push(&self->waiting, request);
}

void tick_refuse_waiting(match *self, orr_status status, const char *reason) {
    for (parcel *request; (request = queue_pop(&self->waiting));) post_refusal(self, request, status, reason);
}

static orr_origin origin_of(const parcel *from) {
    return from ? (orr_origin){from->author, from->verdict.seq} : (orr_origin){0};
}

static bool permits(const match *self, const parcel *from, const orr_command *command, orr_error *error) {
    if (!from || parcel_is_admins(from)) return true;
    orr_audience player = {label_text(&from->grant->player), label_text(&from->grant->team)};
    return orr_world_permits(world_of(self), &player, command, error);
}

void tick_add_command(match *self, const parcel *from, const orr_command *command, orr_outcome *result) {
    agenda *next = &self->agenda;
    if (from) metric_add(&commands, 0, 1);
    if (result && !permits(self, from, command, &result->error)) {
        *ORR_APPEND(&next->audit) =
            (orr_audit_entry){origin_of(from), .refusal = &result->error,
                              .command = orr_arena_copy(&next->arena, command, sizeof *command)};
        return;
    }
    *ORR_APPEND(&next->commands) = *command;
    *ORR_APPEND(&next->origins) = origin_of(from);
    *ORR_APPEND(&next->results) = result;
}

void tick_add_input(match *self, const parcel *from, const orr_message *message) {
    double seen = ORR_MIN(message->seen, (double)tick_of(self));
    metric_add(&commands, 0, 1);
    orr_rules_input(self->simulation.rules, from->author, message->data, seen);
    *ORR_APPEND(&self->agenda.audit) = (orr_audit_entry){origin_of(from), message->seen, message->data};
}

void tick_add_mention(match *self, const parcel *from) {
    *ORR_APPEND(&self->agenda.audit) = (orr_audit_entry){origin_of(from)};
}

// A command or an input of the tick in hand.
typedef struct due_request {
    struct due_request *next;
    parcel *request;
    orr_outcome outcome;
} due_request;

static due_request *add_what_is_due(match *self) {
    uint64_t tick = tick_of(self) + 1;
    due_request *first = NULL, **end = &first;
    if (tick < self->earliest_due) return NULL;
    self->earliest_due = NEVER;
    parcel_queue all = {0};
    queue_splice(&all, &self->waiting);
    for (parcel *request; (request = queue_pop(&all));) {
        if (request->due_tick > tick) {
            tick_hold(self, request);
            continue;
        }
        due_request *due = *end = orr_arena_alloc(&self->agenda.arena, sizeof *due);
        end = &due->next;
        due->request = request;
        orr_message message = parcel_decode(request, &self->agenda.arena);
        if (message.type == ORR_COMMAND)
            tick_add_command(self, request, &message.command, &due->outcome);
        else
            tick_add_input(self, request, &message);
        members_hear(self, request);
    }
    return first;
}

void tick_use_host(match *self, const orr_host *host) {
    if (self->host == host) return;
    self->host = host;
    orr_host timed = *host;
    timed.phase_done = timing_note_phase;
    timed.phase_user = &self->times;
    orr_world_set_host(world_of(self), &timed, NULL);
}

static void record(match *self) {
    const simulation *ticked = &self->simulation;
    agenda *done = &self->agenda;
    orr_origin *origins = orr_arena_alloc(&done->arena, ticked->commands.count * sizeof *origins);
    orr_copy(origins + ticked->ruled, done->origins.items, done->origins.count * sizeof *origins);
    recorder_tick(self->recorder, ticked->world,
                  &(orr_tick_entries){.commands = ticked->commands.items,
                                      .outcomes = ticked->outcomes.items,
                                      .origins = origins,
                                      .count = ticked->commands.count,
                                      .seats = done->seats.items,
                                      .seat_count = done->seats.count,
                                      .audit = done->audit.items,
                                      .audit_count = done->audit.count,
                                      .script_state = orr_rules_state(ticked->rules)});
    if (has_ended(self)) recorder_end(self->recorder, ticked->world, true);
}

static void answer_what_was_due(match *self, const due_request *due) {
    for (; due; due = due->next) {
        due->request->verdict.id = due->outcome.id;
        if (due->outcome.error.status != ORR_OK) parcel_refuse(due->request, &due->outcome.error);
        due->request->recorder = self->recorder;
        post(self, due->request);
    }
}

static void report(match *self) {
    orr_rules *rules = self->simulation.rules;
    for (const char *note; (note = orr_rules_next_note(rules));)
        log_info("the rules say", LOG_TEXT("match", self->name), LOG_TEXT("text", note));
    if (!has_ended(self)) return;
    const orr_error *fault = orr_rules_fault(rules);
    if (fault)
        log_error("the rules failed", LOG_TEXT("match", self->name), LOG_TEXT("error", fault->message));
    log_info("a match ended", LOG_TEXT("match", self->name), LOG_NUMBER("tick", tick_of(self)));
    tick_refuse_waiting(self, ORR_ENDED, "the match is over");
    tick_set_clock(self);
    post_news(self);
}

static void show(match *self) {
    atomic_store_explicit(&self->shown_tick, tick_of(self), memory_order_relaxed);
    atomic_store_explicit(&self->shown_bodies, orr_world_counts(world_of(self)).bodies, memory_order_relaxed);
    atomic_store_explicit(&self->shown_hidden, orr_world_hidden_count(world_of(self)), memory_order_relaxed);
}

void tick_once(match *self, feed_occasion occasion, const orr_command *last) {
    agenda *next = &self->agenda;
    timing_begin(&self->times);
    orr_arena_reset(&next->arena);
    next->commands.count = next->origins.count = next->results.count = next->audit.count = next->seats.count =
        0;
    members_add_arrivals(self);
    const due_request *due = add_what_is_due(self);
    steps_add_commands(self);
    members_add_departures(self);
    if (last) tick_add_command(self, NULL, last, NULL);

    tick_use_host(self, self->turn->host);
    simulation_advance(&self->simulation, next->commands.items, next->commands.count);
    for (uint32_t i = 0; i < next->results.count; i++)
        if (next->results.items[i])
            *next->results.items[i] = self->simulation.outcomes.items[self->simulation.ruled + i];

    if (self->recorder) record(self);
    if (self->recorder && due) recorder_hurry(self->recorder, WRITE_SOON);
    show(self);
    answer_what_was_due(self, due);
    steps_note_events(self);
    post_frame(self, occasion);
    report(self);
    timing_end(&self->times, self->host->workers > 1);
}

static void show_clock(match *self) {
    double zero_ns = self->deadline_ns - (double)(tick_of(self) + 1) * self->period_ns;
    atomic_store(&self->shown_zero_ns, keeps_time(self) ? (uint64_t)(int64_t)zero_ns : NEVER);
}

void tick_set_clock(match *self) {
    if (keeps_time(self)) {
        double beat = (double)(atomic_fetch_add(&self->stage->clocks_started, 1) % BEATS) / BEATS;
        self->deadline_ns = (ceil((double)uv_hrtime() / self->period_ns - beat) + beat) * self->period_ns;
    }
    show(self);
    show_clock(self);
}

// Deadlines are absolute, so lateness does not add up. After a long stall, the oldest are given up.
void tick_on_time(match *self) {
    double late_ns = (double)uv_hrtime() - self->deadline_ns;
    if (late_ns < 0) return;
    if (late_ns > MAX_CATCH_UP_NS) {
        self->deadline_ns += ceil((late_ns - MAX_CATCH_UP_NS) / self->period_ns) * self->period_ns;
        show_clock(self);
    }
    self->deadline_ns += self->period_ns;
    tick_once(self, FEED_TICKED, NULL);
    if ((double)uv_hrtime() > self->deadline_ns) timing_note_late(&self->times);
}
