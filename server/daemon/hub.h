// The network thread's side of the daemon: its clients, and a room for each match.
//
// hub.c moves parcels to and from the matches, rooms.c keeps the directory, clients.c lets clients in and
// out, requests.c takes what they ask, seats.c spots what they resend, and answers.c replies.
#pragma once

#include "server/daemon/match/match.h"
#include "server/daemon/session.h"

enum { MAX_MATCH_NAME_BYTES = 63 };

// Requests that have not been answered yet.
typedef struct workload {
    size_t messages, steps, bytes;
} workload;

typedef struct client {
    session session;
    struct hub *hub;
    uint32_t index;  // in the hub's list, until it is closed
    char author[32]; // of its commands, where it has no seat
    viewer_options wishes;
    struct room *room; // that it has joined, or NULL
    uint32_t place;    // in that room's list
    uint32_t seat;     // there, or ORR_NONE
    viewer *viewer;
    workload unanswered; // a closed client is freed once there are none
    bool closed;

    struct detour *detour;                // what the cluster keeps for it, or NULL
    uint32_t hops;                        // how many nodes have relayed it here
    char joins[MAX_MATCH_NAME_BYTES + 1]; // the match that it was relayed to; or empty, for the lobby
} client;

// A request from a seat: the parcel while it is with the match, and then its verdict.
typedef struct seat_entry {
    parcel *waiting;
    verdict verdict;
} seat_entry;

typedef struct seat {
    client *client;             // or NULL
    ORR_ARRAY(seat_entry) sent; // in order of `seq`
    uint32_t answered;          // of those
    uint64_t highest_seq, forgotten_seq;
    uint64_t latest_due_tick;
} seat;

typedef struct room {
    struct hub *hub;
    match *match;
    feed *feed;
    char name[MAX_MATCH_NAME_BYTES + 1];
    label scene;
    uint64_t number; // older rooms have lower ones
    match_news news;
    uint64_t ended_ms;
    bool loading, kept;
    bool closing, gone;  // it has left the directory; and its match has sent its last parcel
    bool moving;         // it closes to go on at another node, which must be left to answer its seats
    struct berth *berth; // in a cluster, until it is gone; or NULL

    ORR_ARRAY(client *) clients;
    uint32_t muted; // of those
    ORR_ARRAY(seat) seats;

    parcel_queue outgoing; // from this turn of the loop
    bool urgent;           // some of those cannot wait for a tick
    parcel_queue held;     // answers that wait for the recording or the feed, in order
} room;

typedef ORR_ARRAY(room *) room_list;

typedef struct hub {
    uv_loop_t *loop;
    gate *gate;
    stage stage;
    match_settings defaults;
    uint32_t max_matches;
    struct cluster *cluster; // these two are NULL for a daemon on its own
    const char *node_name;

    ORR_ARRAY(client *) clients;
    uint64_t clients_ever;
    workload unanswered;
    orr_arena arena; // of one message

    room_list directory; // sorted by name
    room_list closing, sending, holding;
    uint64_t rooms_ever;
    uint32_t trims_due; // sweeps that are still to give memory back

    uv_async_t news;
    uv_check_t after_poll;
    uv_prepare_t before_poll;
    uv_timer_t sweeper;
} hub;

// hub.c
// Fill in the first five fields before, all but the stage's scheduler, archive and outbox, and those after.
void hub_open(hub *self);
// For the scheduler and the archive to call, from any thread.
void hub_look_for_parcels(void *self);
void hub_notice_writes(void *self);
// Call it once the listener is open, so that answers are queued before it writes.
void hub_start(hub *self);
// Has every match finish its tick, refuse what waits and go. It runs the loop until all have.
void hub_stop_matches(hub *self);
// Once no other thread can call it. Run the loop to its end, and then free it.
void hub_close(hub *self);
void hub_free(hub *self);
// Takes the parcel to the room's match, with the others of this turn of the loop.
void hub_send(room *to, parcel *sent, bool urgent);

// rooms.c
// Or NULL.
room *room_find(const hub *self, const char *name);
room *room_oldest(const hub *self);
bool room_check_name(const hub *self, const char *name, orr_error *error);
// The name must have been checked. Wake its match, or send it something urgent.
room *room_open(hub *self, const char *name, const match_settings *settings, match_origin origin);
label room_suggest_name(const char *scene, uint64_t number);
// The same for a `create`, which it takes. `records_to` may be NULL.
room *room_open_asked(hub *self, const char *name, parcel *request, vault *records_to);
bool room_create(client *from, const orr_message *message, orr_bytes payload, orr_error *error);
// Takes it out of the directory. Nothing more may be sent to it.
void room_unlist(room *self);
// Does that and ends its match. `request` is a client's `end`, or NULL.
void room_end(room *self, parcel *request);
// Does that and stops its match, to go on at another node.
void room_depart(room *self);
void room_hear_news(room *self, const match_news *news);
bool room_keeps_time(const room *self);
void room_unmute_all(room *self);
// One of a `list`; and the same for a match that is between nodes.
void room_write(const room *self, bool full_view, orr_writer *writer);
void room_write_absent(const char *name, const char *scene, orr_writer *writer);
void room_write_list(const hub *self, const grant *granted, orr_writer *writer);
// Ends those that have lingered for long enough.
void rooms_sweep(hub *self);
void room_free(room *self);

// catalogue.c
void write_scene_names(const stage *shared, orr_writer *writer);

// clients.c
extern const link_handlers client_handlers;
// Serves a message that the session has read, and answers it if it is refused.
void client_serve(client *self, const orr_message *message, orr_bytes payload);
// The parcel keeps the client until it is released.
parcel *client_request(client *from, const orr_message *message, orr_bytes payload);
void client_release_parcel(parcel *done);
void client_finish_join(parcel *join);
void client_leave_room(client *self);
void client_dismiss(client *self, orr_status status, const char *reason);
// Closes it with word to join again, at any node.
void client_send_away(client *self);
void client_mute(client *self, bool muted);
// Closes those whose tokens have been revoked, and says how many. `spared` is left for later, and may be
// NULL.
uint32_t clients_drop_revoked(hub *owner, const client *spared);
// Asks for a frame of its room, unless a tick is about to give one.
void client_refresh(client *self);

// requests.c
bool request_serve(client *from, const orr_message *message, orr_bytes payload, orr_error *error);
// Completes and sends the ack of a `list`, which has its "matches" already.
void request_finish_list(client *from, reply *ack, uint32_t match_count);

// seats.c
// Takes the request if its `seq` has been seen, and sees that it is answered.
bool seat_takes_resend(seat *self, parcel *request);
void seat_note_request(seat *self, parcel *request);
// Keeps the verdict, and takes its refusal.
void seat_note_answer(seat *self, parcel *answered);
void seat_clear(seat *self);

// answers.c
// Each takes the parcel.
void answer_arrive(parcel *returned);
void answer_resend(parcel *resend, const verdict *given);
// Sends those of the room's held answers whose time has come. False once none is held.
bool answers_release(room *self);
