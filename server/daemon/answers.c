// What comes back from a match, on its way to the client: an ack waits until its tick has been recorded.
#include "server/daemon/hub.h"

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

static void answer_request(parcel *answered) {
    room *from = answered->room;
    send_answer(answered->client, &answered->verdict, answered);
    for (parcel *resend; (resend = answered->resends);) {
        answered->resends = resend->next;
        answer_resend(resend, &answered->verdict);
    }
    if (answered->asks == ORR_ASK_CREATE && answered->verdict.refusal && !from->closing) room_end(from, NULL);
    if (answered->seat != ORR_NONE) seat_note_answer(&from->seats.items[answered->seat], answered);
}

// An admin may have other matches to see to, so it only goes back to the lobby.
static void see_off(void *user) {
    client *leaving = user;
    if (!leaving->room) return;
    if (atomic_load(&leaving->hub->stage.stopping))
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
        if (stopping)
            see_off(each);
        else
            viewer_answer(each->viewer, NULL, false, see_off, each);
    }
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

void answer_arrive(parcel *returned) {
    room *from = returned->room;
    see_to_snapshot(returned);
    if (!returned->recorder && !returned->by_feed && returned->type != GONE_PARCEL) {
        finish(returned);
        return;
    }
    if (!from->held.first) *ORR_APPEND(&from->hub->holding) = from;
    queue_push(&from->held, returned);
}

static bool is_ready(parcel *held) {
    if (held->type != REQUEST_PARCEL || !held->recorder) return !held->by_feed;
    tick_fate fate = recorder_fate(held->recorder, held->verdict.tick);
    held->verdict.unrecorded = fate == TICK_LOST;
    return fate != TICK_PENDING && !held->by_feed;
}

bool answers_release(room *self) {
    while (self->held.first && is_ready(self->held.first)) finish(queue_pop(&self->held));
    return self->held.first != NULL;
}
