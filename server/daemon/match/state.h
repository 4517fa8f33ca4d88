// The inside of a match, which only its own turns touch.
//
// match.c takes the turns, episode.c loads and records, tick.c gathers a tick's commands and keeps time,
// steps.c does lock-step, members.c keeps the seats, and views.c answers those who only look.
#pragma once

#include "orrery/player.h"
#include "server/daemon/match/match.h"
#include "server/daemon/match/timing.h"
#include "server/record/recorder.h"

// A seat, as the match knows it. The network thread has its own record, under the same number.
typedef struct member {
    label player, team;
    uint64_t seq;         // the last that was dealt with
    const void *holder;   // the client in it, only to compare; or NULL
    bool present, admin;  // after a resume it is present for a while with no holder
    bool changed, idling; // the next tick must tell of it; and leave its bodies idle
    bool met;             // the network thread has its record
    uint32_t in_hand;     // its parcels
    uint64_t left_ns;
    label forgotten; // the player whose seat this was, until the recording has been told
} member;

// A `step` or `reset` that has been begun.
typedef struct step {
    parcel *request;
    orr_message message;
    orr_arena arena;
    uint64_t last_tick;
    orr_outcome *outcomes; // NULL until its first tick
    orr_buffer events;     // msgpack maps in a row
    uint64_t event_count, events_lost;
    parcel_queue behind; // requests that must not overtake it
} step;

// What goes into the tick in hand, and into its record.
typedef struct agenda {
    orr_arena arena;
    ORR_ARRAY(orr_command) commands;
    ORR_ARRAY(orr_origin) origins;
    ORR_ARRAY(orr_outcome *) results; // where each command's outcome goes, or NULL
    ORR_ARRAY(orr_audit_entry) audit;
    ORR_ARRAY(orr_seat) seats;
} agenda;

struct match {
    actor actor; // first, so that a turn can cast it
    stage *stage;
    struct room *room;
    feed *feed;
    const char *name;
    match_settings settings;
    orr_arena arena;   // of those two
    orr_arena scratch; // of one request
    mailbox inbox;
    atomic_uint_least64_t shown_tick, shown_zero_ns; // when the clock read 0; or NEVER while it stands
    atomic_uint shown_bodies, shown_hidden;

    simulation simulation; // it has no world until it has loaded
    recorder *recorder;    // or NULL
    vault *vault;          // or NULL
    const orr_host *host;  // that the world has
    uint64_t epoch, load_ns;
    bool paused, gone;
    bool stalled; // it waits for its vault

    turn *turn;
    parcel_queue requests, outbox;
    parcel_queue waiting;  // commands and inputs, in the order that they came
    uint64_t earliest_due; // of those
    agenda agenda;
    double period_ns, deadline_ns; // the next tick's
    tick_times times;

    ORR_ARRAY(member) members;
    orr_indices changed_members; // in the order that they changed
    uint64_t return_by_ns;       // for members that a resume brought back; or 0

    ORR_ARRAY(step *) steps; // by seat, so that the order of their commands is not a race
    uint64_t waiting_since_ns;
    uint64_t impatient_until; // the tick up to which missing players are not waited for
    bool quorate;             // enough players have stepped together once
};

static inline orr_world *world_of(const match *self) {
    return self->simulation.world;
}

static inline uint64_t tick_of(const match *self) {
    return world_of(self) ? orr_world_tick(world_of(self)) : 0;
}

static inline bool has_ended(const match *self) {
    return !world_of(self) || orr_world_ended(world_of(self), NULL);
}

static inline bool keeps_time(const match *self) {
    return !self->settings.lockstep && !self->paused && !self->stalled && !has_ended(self);
}

// match.c
void post(match *self, parcel *sent);
// The same for an answer that must wait until the present tick is recorded.
void post_when_written(match *self, parcel *sent, recorder_haste haste);
void post_refusal(match *self, parcel *request, orr_status status, const char *reason);
void post_frame(match *self, feed_occasion occasion);
void post_news(match *self);
// Starts the map of more entries for the answer. Close it.
orr_writer *open_details(parcel *request, orr_writer *writer);

// episode.c
void episode_adopt(match *self, match_origin origin);
// For a `create`, a `reset` and a reload.
void episode_load(match *self, parcel *request);
void episode_reset(match *self, parcel *request);
void episode_reload(match *self, parcel *request);
// A match that is not `finished` can be resumed.
void episode_close(match *self, bool finished);

// tick.c
void tick_hold(match *self, parcel *request);
void tick_refuse_waiting(match *self, orr_status status, const char *reason);
// These three add to the tick in hand. `result` may be NULL, as may `from` for the daemon's own command.
void tick_add_command(match *self, const parcel *from, const orr_command *command, orr_outcome *result);
void tick_add_input(match *self, const parcel *from, const orr_message *message);
void tick_add_mention(match *self, const parcel *from);
// `last` is one more command, or NULL.
void tick_once(match *self, feed_occasion occasion, const orr_command *last);
// Call it whenever keeps_time may have changed.
void tick_set_clock(match *self);
void tick_on_time(match *self);
void tick_use_host(match *self, const orr_host *host);
void agenda_free(agenda *self);

// steps.c
void steps_begin(match *self, parcel *request);
// Takes the request if it has to wait for a step.
bool steps_hold_back(match *self, parcel *request);
bool steps_are_ready(match *self);
// When those that wait for other players will give up, or NEVER.
uint64_t steps_due_ns(const match *self);
void steps_tick(match *self);
// For tick_once, before and after the world's step.
void steps_add_commands(match *self);
void steps_note_events(match *self);
// Answers those that have reached their last tick, or the match's.
void steps_finish(match *self);
void steps_refuse_all(match *self, orr_status status, const char *reason);

// members.c
void members_restore(match *self, const orr_seats *seats);
void members_join(match *self, parcel *request);
void members_leave(match *self, parcel *request);
// For a new world, which knows of nobody.
void members_introduce(match *self);
// For tick_once, before and after the players' own commands.
void members_add_arrivals(match *self);
void members_add_departures(match *self);
void members_hear(match *self, const parcel *from);
// The ids go in the arena.
const orr_id *find_owned(const orr_world *world, const char *player, orr_arena *arena, size_t *count);
// In the scratch arena.
const orr_seat *members_as_seats(match *self);

// views.c
// The sender's, in `storage`; or NULL if it sees everything.
const orr_audience *sight_of(const parcel *request, orr_audience *storage);
void view_answer(match *self, parcel *request);
void view_write_results(match *self, const parcel *request, orr_queries queries, orr_writer *writer);
// Sets the request's snapshot.
void view_snapshot(match *self, step *done);
