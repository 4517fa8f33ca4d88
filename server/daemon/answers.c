// What comes back from a match, on its way to the client: an ack waits until its tick has been recorded.
#include "server/daemon/hub.h"

#include "base/error.h"
#include "server/cluster/cluster.h"
#include "server/record/recorder.h"

// `answered` is NULL for a resend, which gets the verdict alone.
static void send_answer(const client *to, const verdict *given, const parcel *answered) {
    if (given->refusal) count_refusal(given->refusal->status);
    if (!to || to->closed) return;
    reply answer = {.frame = {0}};
    orr_writer *writer = &answer.writer;
    orr_open_frame(writer, &answer.frame, given->refusal ? "error" : "ack");
    orr_write_number(orr_key(writer, "seq"), (double)given->seq);
    if (given->refusal) {
        orr_write_error_entries(given->refusal, writer);
    } else {
        orr_write_number(orr_key(writer, "tick"), (double)given->tick);
        if (given->id) orr_write_number(orr_key(writer, "id"), (double)given->id);
        if (given->unrecorded) orr_write_bool(orr_key(writer, "durable"), false);
        if (answered) orr_write_entries_of(writer, orr_buffer_bytes(&answered->details));
        if (answered && answered->asks == ORR_ASK_STATS)
            orr_write_number(orr_key(writer, "clients"), answered->room->clients.count);
    }
    if (!answered) orr_write_bool(orr_key(writer, "duplicate"), true);
    if (answered && answered->snapshot)
        link_send(to->session.link, (piece[]){blob_piece(answered->snapshot)}, 1);
    reply_send(&answer, &to->session);
}

void answer_resend(parcel *resend, const verdict *given) {
    send_answer(resend->client, given, NULL);
    client_release_parcel(resend);
}

// Whether a match that moves has left the request unserved, or cannot say.
static bool is_left_over(const parcel *returned) {
    const orr_error *refusal = returned->verdict.refusal;
    return returned->room->moving && refusal && (returned->in_doubt || refusal->status == ORR_ENDED);
}

// A seat sends it again when it has joined again, and its `seq` keeps it from being applied twice. Any other
// request can follow the match only if it is known not to have been applied.
static void pass_on(parcel *left) {
    client *from = left->client;
    for (parcel *resend; (resend = left->resends); client_release_parcel(resend))
        left->resends = resend->next;
    if (!from || from->closed || from->room == left->room || left->seat != ORR_NONE) return;
    orr_error error;
    orr_fail(&error, ORR_SYSTEM_ERROR,
             "the match has moved to another node, so the request may or may not have been served");
    if (left->in_doubt)
        session_fail(&from->session, left->verdict.seq, &error);
    else
        cluster_route_again(from, orr_buffer_bytes(&left->bytes));
}

static void answer_request(parcel *answered) {
    room *from = answered->room;
    if (is_left_over(answered)) {
        pass_on(answered);
        return;
    }
    send_answer(answered->client, &answered->verdict, answered);
    for (parcel *resend; (resend = answered->resends);) {
        answered->resends = resend->next;
        answer_resend(resend, &answered->verdict);
    }
    if (answered->seat != ORR_NONE) seat_note_answer(&from->seats.items[answered->seat], answered);
}

// An admin may have other matches to see to, so it only goes back to the lobby.
static void see_off(void *user) {
    client *leaving = user;
    if (!leaving->room) return;
    if (leaving->room->moving)
        client_send_away(leaving);
    else if (atomic_load(&leaving->hub->stage.stopping))
        client_dismiss(leaving, ORR_ENDED, "the daemon is stopping");
    else if (leaving->session.grant.role == ORR_ADMIN)
        client_leave_room(leaving);
    else
        client_dismiss(leaving, ORR_ENDED, "the match is over");
}

static void empty_room(room *self) {
    self->gone = true;
    bool stopping = atomic_load(&self->hub->stage.stopping);
    // From the end, since one that leaves at once has its place taken by the last.
    for (uint32_t i = self->clients.count; i-- > 0;) {
        client *each = self->clients.items[i];
        if (stopping || self->moving)
            see_off(each);
        else
            viewer_answer(each->viewer, NULL, false, see_off, each);
    }
    if (self->berth) berth_release(self->berth);
    self->berth = NULL;
}

static void finish(parcel *done) {
    switch (done->type) {
    case REQUEST_PARCEL: answer_request(done); break;
    case JOIN_PARCEL: client_finish_join(done); break;
    case RECORDER_PARCEL: recorder_release(done->recorder); break;
    case GONE_PARCEL: empty_room(done->room); break;
    case RELOAD_PARCEL:
        simulation_close(done->fresh);
        orr_free(done->fresh);
        break;
    default: break;
    }
    client_release_parcel(done);
}

static void note_snapshot_sent(void *user) {
    ((parcel *)user)->by_feed = false;
}

// Leaves `by_feed` set only for as long as the feed has yet to send the snapshot.
static void see_to_snapshot(parcel *returned) {
    const client *to = returned->client;
    bool watching = to && to->room == returned->room && !returned->verdict.refusal;
    if (watching && returned->snapshot) viewer_skip(to->viewer, returned->verdict.tick);
    if (watching && returned->by_feed)
        viewer_answer(to->viewer, NULL, returned->no_advance, note_snapshot_sent, returned);
    else
        returned->by_feed = false;
}

static bool is_failed_creation(const parcel *returned) {
    return returned->asks == ORR_ASK_CREATE && returned->verdict.refusal && !returned->in_doubt;
}

// Its sender may use the name again as soon as it is answered, so a cluster's directory must let go first.
static bool frees_name(const parcel *returned) {
    const room *from = returned->room;
    return from->berth && !from->moving && (returned->asks == ORR_ASK_END || is_failed_creation(returned));
}

void answer_arrive(parcel *returned) {
    room *from = returned->room;
    see_to_snapshot(returned);
    if (is_failed_creation(returned) && !from->closing) room_end(from, NULL);
    if (!returned->recorder && !returned->by_feed && returned->type != GONE_PARCEL && !frees_name(returned)) {
        finish(returned);
        return;
    }
    if (!from->held.first) *ORR_APPEND(&from->hub->holding) = from;
    queue_push(&from->held, returned);
}

static tick_fate fate_of(const parcel *held) {
    if (!held->recorder) return TICK_WRITTEN;
    tick_fate fate =
        held->type == REQUEST_PARCEL ? recorder_fate(held->recorder, held->verdict.tick) : TICK_WRITTEN;
    return fate == TICK_WRITTEN ? recorder_fate_of_mark(held->recorder, held->mark) : fate;
}

static void disown(parcel *held) {
    room_depart(held->room);
    held->in_doubt = true;
    parcel_refuse(held, &(orr_error){ORR_SYSTEM_ERROR});
}

static bool is_ready(parcel *held) {
    tick_fate fate = fate_of(held);
    if (fate == TICK_PENDING || held->by_feed) return false;
    held->verdict.unrecorded = fate == TICK_LOST;
    if (fate == TICK_DISOWNED) disown(held);
    return !frees_name(held) || berth_vacate(held->room->berth);
}

bool answers_release(room *self) {
    while (self->held.first && is_ready(self->held.first)) finish(queue_pop(&self->held));
    return self->held.first != NULL;
}
