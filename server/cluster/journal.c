// One match on its way to its stream.
#include "server/cluster/shipping.h"

#include "formats/recording/records.h"
#include "server/net/log.h"
#include "server/net/metrics.h"

#include <inttypes.h>

static const uint64_t ANSWER_WITHIN_NS = 1000000000, AFTER_REFUSAL_NS = 200000000,
                      BEHIND_AFTER_NS = 500000000;

METRIC(buffered, GAUGE, "orrery_cluster_buffer_bytes", "Recorded bytes that NATS has yet to commit.");
METRIC(commit_time, HISTOGRAM, "orrery_cluster_commit_seconds", "From a write to its commit by NATS.");
METRIC(repeats, COUNTER, "orrery_cluster_repeated_writes_total", "Writes that had to be sent to NATS again.");

static void count_held(shipper *self, int64_t bytes) {
    self->held_bytes += bytes;
    metric_add(&buffered, 0, bytes);
}

static void send_flying(journal *self) {
    const shipper *owner = self->owner;
    orr_bytes bytes = {self->first->chunks.bytes.data + self->first->committed_bytes, self->flying_bytes};
    nats_name reply =
        nats_name_of("%s.%u.%" PRIu64 ".%" PRIu64, owner->inbox, self->slot, self->serial, self->flying.seq);
    natsMsg *message = slice_message(owner->bus, self->stream.text, &self->flying, bytes, reply.text);
    bool sent = natsConnection_PublishMsg(owner->bus->connection, message) == NATS_OK;
    self->repeat_ns = uv_hrtime() + (sent ? ANSWER_WITHIN_NS : AFTER_REFUSAL_NS);
    natsMsg_Destroy(message);
}

static void move_bookmark(bookmark *resume, append *whole) {
    resume->episode = whole->episode;
    resume->size = whole->chunks.start + whole->chunks.bytes.size;
    if (whole->chunks.start == 0) resume->head = whole->first_seq;
    if (window_find_last(&whole->chunks, ORR_SEGMENT_CHUNK)) resume->segment = whole->first_seq;
    if (window_find_last(&whole->chunks, ORR_STATE_CHUNK)) resume->state = whole->first_seq;
}

static void send_next(journal *self) {
    append *next = self->first;
    if (!next || self->flying_bytes || self->vault.lost) return;
    size_t left = next->chunks.bytes.size - next->committed_bytes;
    self->flying_bytes = ORR_MIN(left, self->owner->slice_bytes);
    self->flying = (slice){self->committed.seq + 1,
                           self->owner->writer,
                           next->episode,
                           next->chunks.start + next->committed_bytes,
                           self->flying_bytes == left,
                           self->committed.resume};
    if (next->committed_bytes == 0) next->first_seq = self->flying.seq;
    if (self->flying.ends_append) move_bookmark(&self->flying.resume, next);
    send_flying(self);
}

static void drop_first(journal *self) {
    append *done = self->first;
    self->first = done->next;
    self->oldest_ns = self->first ? self->first->taken_ns : 0;
    count_held(self->owner, -(int64_t)done->chunks.bytes.size);
    orr_tape_close(&done->chunks.tape);
    orr_free(done);
}

static void commit(journal *self) {
    append *first = self->first;
    self->committed = self->flying;
    first->committed_bytes += self->flying_bytes;
    self->flying_bytes = 0;
    self->complained = false;
    if (self->committed.ends_append) {
        metric_observe(&commit_time, 0, uv_hrtime() - first->taken_ns);
        self->vault.safe_bytes += first->chunks.bytes.size;
        drop_first(self);
    }
    send_next(self);
}

static double number_at(const orr_value *map, const char *key) {
    const orr_value *value = orr_value_get(map, key);
    return value && value->type == ORR_NUMBER ? value->number : 0;
}

// A repeat gets the place of its original.
void journal_hear(journal *self, const orr_value *answer) {
    const orr_value *refusal = orr_value_get(answer, "error"), *words = orr_value_get(refusal, "description");
    if (answer && !refusal && number_at(answer, "seq") == (double)self->flying.seq) {
        commit(self);
    } else if (answer && (!refusal || number_at(refusal, "err_code") == JSStreamWrongLastSequenceErr)) {
        self->vault.lost = true;
    } else {
        self->repeat_ns = uv_hrtime() + AFTER_REFUSAL_NS;
        if (!words || words->type != ORR_STRING || self->complained) return;
        self->complained = true;
        log_warning("NATS refuses a recording for now", LOG_TEXT("stream", self->stream.text),
                    LOG_TEXT("error", words->text));
    }
}

bool journal_tend(journal *self) {
    shipper *owner = self->owner;
    if (self->vault.lost || owner->stopping) self->flying_bytes = 0;
    while (self->first && (self->vault.lost || owner->stopping)) drop_first(self);
    if (self->first && self->flying_bytes && uv_hrtime() >= self->repeat_ns) {
        metric_add(&repeats, 0, 1);
        send_flying(self);
    }
    return self->holders > 0 || self->first;
}

typedef struct journal_tape {
    orr_tape tape;
    journal *owner;
    uint64_t episode;
} journal_tape;

// All that is recorded while one slice is in flight goes in the next.
static bool take_bytes(orr_tape *tape, uint64_t offset, orr_bytes bytes, orr_error *error) {
    (void)error;
    if (bytes.size == 0) return true;
    const journal_tape *from = (journal_tape *)tape;
    journal *self = from->owner;
    uv_mutex_lock(&self->owner->lock);
    append *last = self->first ? self->last : NULL;
    if (!last || last == self->first || last->episode != from->episode ||
        last->chunks.bytes.size + bytes.size > self->owner->slice_bytes) {
        self->last = orr_alloc(sizeof *self->last);
        *self->last = (append){
            .episode = from->episode, .taken_ns = uv_hrtime(), .chunks = window_at(offset, tape->name)};
        *(last ? &last->next : &self->first) = self->last;
        self->oldest_ns = self->first->taken_ns;
    }
    orr_buffer_append(&self->last->chunks.bytes, bytes.data, bytes.size);
    self->vault.taken_bytes += bytes.size;
    count_held(self->owner, (int64_t)bytes.size);
    send_next(self);
    uv_mutex_unlock(&self->owner->lock);
    return true;
}

// NATS does the syncing.
static void start_no_sync(orr_tape *tape) {
    (void)tape;
}

static bool finish_no_sync(orr_tape *tape, orr_error *error) {
    (void)tape, (void)error;
    return true;
}

static void close_tape(orr_tape *tape) {
    journal_release(((journal_tape *)tape)->owner);
    orr_free(tape);
}

static orr_tape *tape_for(journal *self, uint64_t episode) {
    static const orr_tape_type type = {
        .append = take_bytes, .start_sync = start_no_sync, .sync = finish_no_sync, .close = close_tape};
    journal_tape *opened = orr_alloc(sizeof *opened);
    *opened = (journal_tape){{&type, self->stream.text}, self, episode};
    self->holders++;
    return &opened->tape;
}

static orr_tape *open_next_tape(vault *which) {
    journal *self = (journal *)which;
    return tape_for(self, ++self->last_episode);
}

orr_tape *journal_last_tape(journal *self) {
    return tape_for(self, self->last_episode);
}

bool journal_is_behind(const journal *self) {
    uint64_t oldest_ns = self->oldest_ns;
    return oldest_ns && uv_hrtime() - oldest_ns > BEHIND_AFTER_NS;
}

// When the buffer is full, the matches whose streams still work go on.
static bool must_wait(vault *which) {
    const journal *self = (journal *)which;
    const shipper *owner = self->owner;
    return !shipper_has_lease(owner) ||
           (owner->held_bytes > (int64_t)owner->buffer_bytes && journal_is_behind(self));
}

journal *journal_open(shipper *owner, const char *stream, const slice *last) {
    journal *self = orr_alloc(sizeof *self);
    *self = (journal){{open_next_tape, must_wait},          owner,
                      nats_name_of("%s", stream),           .holders = 1,
                      .last_episode = last->resume.episode, .committed = *last};
    uv_mutex_lock(&owner->lock);
    self->serial = ++owner->journals_ever;
    while (self->slot < owner->journals.count && owner->journals.items[self->slot]) self->slot++;
    *(self->slot < owner->journals.count ? &owner->journals.items[self->slot]
                                         : ORR_APPEND(&owner->journals)) = self;
    uv_mutex_unlock(&owner->lock);
    return self;
}

void journal_release(journal *self) {
    if (self) self->holders--;
}

vault *journal_vault(journal *self) {
    return &self->vault;
}
