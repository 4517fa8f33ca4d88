// A stream of bytes each way between two nodes. Each note says how much its sender has `received` and how
// much more is `allowed`, and what goes unconfirmed is sent again. The close counts as one more byte.
#include "server/cluster/tunnel.h"

enum { WINDOW_BYTES = 128 << 10 };
static const uint64_t REPEAT_AFTER_NS = 400000000, SPEAK_EVERY_NS = 2000000000,
                      GIVE_UP_AFTER_NS = 15000000000;
// A closed one stays for longer than its other end would repeat its first note, which would open it anew.
static const uint64_t REMEMBERED_FOR_NS = 60000000000;

struct tunnel {
    tunnels *owner;
    node_id peer;
    uint64_t number;
    const tunnel_handlers *handlers; // or NULL, once it is closed
    void *user;

    orr_buffer pass;        // until the other end has it
    orr_buffer unconfirmed; // from `used` on
    size_t used;
    uint64_t confirmed, sent, allowed; // offsets in what this end writes
    uint64_t received, allows, told;   // and in what it reads
    bool answered, held, closing, owes_word, silent;
    uint64_t progress_ns, spoke_ns, heard_ns;
};

static tunnel *find(const tunnels *self, uint64_t number) {
    for (uint32_t probes = 0, slot; (slot = orr_index_next(&self->by_number, (uint32_t)number, &probes));)
        if (self->all.items[slot - 1]->number == number) return self->all.items[slot - 1];
    return NULL;
}

static tunnel *add(tunnels *self, node_id other_end, uint64_t number) {
    tunnel *added = orr_alloc(sizeof *added);
    *added = (tunnel){
        self, other_end, number, .allowed = WINDOW_BYTES, .allows = WINDOW_BYTES, .heard_ns = uv_hrtime()};
    *ORR_APPEND(&self->all) = added;
    orr_index_add(&self->by_number, (uint32_t)number, self->all.count);
    return added;
}

static void remove_at(tunnels *self, uint32_t place) {
    tunnel *gone = self->all.items[place], *moved = self->all.items[self->all.count - 1];
    orr_index_remove(&self->by_number, (uint32_t)gone->number, place + 1);
    if (moved != gone) {
        orr_index_remove(&self->by_number, (uint32_t)moved->number, self->all.count);
        orr_index_add(&self->by_number, (uint32_t)moved->number, place + 1);
    }
    self->all.items[place] = moved;
    self->all.count--;
    orr_buffer_free(&gone->pass);
    orr_buffer_free(&gone->unconfirmed);
    orr_free(gone);
}

tunnel *tunnel_open(tunnels *owner, node_id to, orr_bytes pass) {
    uint64_t number = 0;
    uv_random(NULL, NULL, &number, sizeof number, 0, NULL);
    tunnel *self = add(owner, to, number % ORR_MAX_ID);
    orr_buffer_append(&self->pass, pass.data, pass.size);
    return self;
}

void tunnel_set_handlers(tunnel *self, const tunnel_handlers *handlers, void *user) {
    self->handlers = handlers;
    self->user = user;
}

// The offset after the last byte that was written, not counting the close.
static uint64_t end_of(const tunnel *self) {
    return self->confirmed + self->unconfirmed.size - self->used;
}

static void speak(tunnel *self, size_t size, bool last) {
    if (!self->held) self->allows = self->received + WINDOW_BYTES;
    note sent = {NOTE_TUNNEL,          .number = self->number,     .last = last,
                 .offset = self->sent, .received = self->received, .allowed = self->allows};
    if (size)
        sent.data = (orr_bytes){self->unconfirmed.data + self->used + (self->sent - self->confirmed), size};
    if (size && self->sent == 0) sent.pass = orr_buffer_bytes(&self->pass);
    post_note(self->owner->post, self->peer, sent);
    self->spoke_ns = uv_hrtime();
    if (self->sent == self->confirmed) self->progress_ns = self->spoke_ns;
    self->sent += size + last;
    self->told = self->received;
    self->owes_word = false;
}

static void send_more(tunnel *self) {
    uint64_t end = end_of(self), reach = ORR_MIN(end, self->allowed);
    while (!self->silent && self->sent < reach)
        speak(self, ORR_MIN(reach - self->sent, self->owner->post->most_data_bytes), false);
    if (!self->silent && self->closing && self->sent == end) speak(self, 0, true);
}

void tunnel_write(tunnel *self, orr_bytes bytes) {
    orr_buffer_append(&self->unconfirmed, bytes.data, bytes.size);
    send_more(self);
}

void tunnel_close(tunnel *self) {
    self->handlers = NULL;
    self->held = false;
    self->closing = true;
    send_more(self);
}

bool tunnel_is_full(const tunnel *self) {
    return self->unconfirmed.size - self->used > WINDOW_BYTES;
}

void tunnel_hold(tunnel *self, bool held) {
    bool opens = self->held && !held;
    self->held = held;
    if (opens && self->allows < self->received + WINDOW_BYTES / 2) speak(self, 0, false);
}

// It has no more to say, unless it is asked whether the other end's close arrived.
static void fall_silent(tunnel *self, bool broken) {
    const tunnel_handlers *handlers = self->handlers;
    self->handlers = NULL;
    self->silent = true;
    self->used = 0;
    orr_buffer_free(&self->unconfirmed);
    if (handlers) handlers->closed(self->user, broken);
}

static void take_confirmation(tunnel *self, const note *heard) {
    self->allowed = ORR_MAX(self->allowed, heard->allowed);
    if (heard->received <= self->confirmed) return;
    if (heard->received > end_of(self)) {
        fall_silent(self, true);
        return;
    }
    bool was_full = tunnel_is_full(self);
    orr_buffer *kept = &self->unconfirmed;
    self->used += heard->received - self->confirmed;
    self->confirmed = heard->received;
    self->sent = ORR_MAX(self->sent, self->confirmed);
    self->progress_ns = uv_hrtime();
    if (self->used >= kept->size - self->used) {
        memmove(kept->data, kept->data + self->used, kept->size -= self->used);
        self->used = 0;
    }
    if (was_full && !tunnel_is_full(self) && self->handlers) self->handlers->room(self->user);
}

static void take_data(tunnel *self, const note *heard) {
    uint64_t end = heard->offset + heard->data.size;
    self->owes_word = self->owes_word || heard->data.size > 0 || heard->last;
    if (heard->offset > self->received) return;
    if (end > self->received) {
        orr_bytes fresh = {heard->data.data + (self->received - heard->offset), end - self->received};
        self->received = end;
        if (self->handlers) self->handlers->data(self->user, fresh);
    }
    if (!heard->last || end != self->received) return;
    self->received++;
    fall_silent(self, false);
}

void tunnels_hear(tunnels *self, const note *heard) {
    tunnel *which = find(self, heard->number);
    if (!which && heard->pass.size > 0)
        self->arrive(self->user, which = add(self, heard->from, heard->number), heard->pass);
    if (!which) return;
    which->heard_ns = uv_hrtime();
    which->answered = true;
    if (!which->silent) take_confirmation(which, heard);
    if (!which->silent || heard->last) take_data(which, heard);
    send_more(which);
    if (heard->last || which->received - which->told > WINDOW_BYTES / 4) speak(which, 0, false);
}

// A node that has only just started, or woken, is heard here before its lease is.
static bool has_lost_peer(const tunnel *self, const directory *known) {
    const peer *other_end = directory_peer(known, self->peer);
    uint64_t silent_ns = uv_hrtime() - self->heard_ns;
    if (other_end && !other_end->alive) return !other_end->key.present || silent_ns > known->failover_ns / 2;
    return silent_ns > GIVE_UP_AFTER_NS;
}

static void tend(tunnel *self, const directory *known) {
    uint64_t now_ns = uv_hrtime();
    if (!known || has_lost_peer(self, known)) {
        fall_silent(self, true);
    } else if (self->sent > self->confirmed && now_ns - self->progress_ns > REPEAT_AFTER_NS) {
        self->sent = self->confirmed;
        if (self->closing && !self->answered) fall_silent(self, true); // nobody wants it opened now
        send_more(self);
    } else if (self->owes_word || now_ns - self->spoke_ns > SPEAK_EVERY_NS) {
        speak(self, 0, false);
    }
}

void tunnels_sweep(tunnels *self, const directory *known) {
    for (uint32_t i = self->all.count; i-- > 0;) {
        tunnel *each = self->all.items[i];
        if (!each->silent)
            tend(each, known);
        else if (uv_hrtime() - each->heard_ns > REMEMBERED_FOR_NS)
            remove_at(self, i);
    }
}

void tunnels_free(tunnels *self) {
    while (self->all.count > 0) remove_at(self, self->all.count - 1);
    ORR_RELEASE_ARRAY(&self->all);
    orr_index_free(&self->by_number);
}
