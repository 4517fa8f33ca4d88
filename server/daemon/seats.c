// What a seat has sent, so that a request that is sent again is answered again and never applied again.
#include "server/daemon/hub.h"

#include "base/error.h"

#include <inttypes.h>
#include <stdlib.h>

enum { ANSWERS_KEPT = 64 };

static int compare_seq(const void *seq, const void *entry) {
    return ORR_COMPARE(*(const uint64_t *)seq, ((const seat_entry *)entry)->verdict.seq);
}

static seat_entry *find(const seat *self, uint64_t seq) {
    if (self->sent.count == 0) return NULL;
    return bsearch(&seq, self->sent.items, self->sent.count, sizeof *self->sent.items, compare_seq);
}

bool seat_takes_resend(seat *self, parcel *request) {
    uint64_t seq = request->verdict.seq;
    bool first = self->highest_seq == 0 && self->sent.count == 0; // which may be 0
    if (seq > self->highest_seq || first) return false;
    seat_entry *original = find(self, seq);
    if (original && original->waiting) {
        request->next = original->waiting->resends;
        original->waiting->resends = request;
    } else if (original) {
        answer_resend(request, &original->verdict);
    } else if (seq <= self->forgotten_seq) {
        answer_resend(request, &(verdict){seq, match_glance_at(request->room->match, 0).tick});
    } else {
        orr_error error;
        orr_fail(&error, ORR_CONFLICT,
                 "\"seq\" has come out of order, and is not applied; expected over %" PRIu64,
                 self->highest_seq);
        session_fail(&request->client->session, seq, &error);
        client_release_parcel(request);
    }
    return true;
}

void seat_note_request(seat *self, parcel *request) {
    self->highest_seq = request->verdict.seq;
    *ORR_APPEND(&self->sent) = (seat_entry){request, {.seq = request->verdict.seq}};
    // They apply in order, so that one number says how far a recording has got with them.
    request->due_tick = ORR_MAX(request->due_tick, self->latest_due_tick);
    self->latest_due_tick = request->asks == ORR_ASK_RESET ? 0 : request->due_tick;
}

static void forget_old_answers(seat *self) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < self->sent.count; i++) {
        seat_entry *each = &self->sent.items[i];
        if (each->waiting || self->answered == ANSWERS_KEPT) {
            self->sent.items[kept++] = *each;
            continue;
        }
        self->forgotten_seq = ORR_MAX(self->forgotten_seq, each->verdict.seq);
        self->answered--;
        orr_free(each->verdict.refusal);
    }
    self->sent.count = kept;
}

void seat_note_answer(seat *self, parcel *answered) {
    seat_entry *entry = find(self, answered->verdict.seq);
    if (!entry || entry->waiting != answered) return; // the seat has gone to another player
    *entry = (seat_entry){.verdict = answered->verdict};
    answered->verdict.refusal = NULL;
    if (++self->answered > ANSWERS_KEPT + self->sent.count / 2) forget_old_answers(self);
}

void seat_clear(seat *self) {
    for (uint32_t i = 0; i < self->sent.count; i++) orr_free(self->sent.items[i].verdict.refusal);
    ORR_RELEASE_ARRAY(&self->sent);
    *self = (seat){0};
}
