// Handing a match's records to the writing thread, within a bounded buffer.
#include "server/net/log.h"
#include "server/net/metrics.h"
#include "server/record/archive_state.h"

METRIC(written_bytes, COUNTER, "orrery_recorded_bytes_total", "Bytes written to recordings.");

// Enough is waiting that it should be written without waiting for the clock.
enum { PLENTY_OF_RECORD_BYTES = 256 << 10, PLENTY_OF_PICTURE_BYTES = 2 << 20 };
static const uint64_t RETRY_AFTER_NS = 2000000000, TRACK_EVERY_NS = 450000000;
// A chunk of one tick is mostly header, so a match that is always busy has its ticks share a write.
static const uint64_t CREDIT_FOR_A_WRITE_NS = 80000000, MOST_CREDIT_NS = 1000000000;

static void weigh(spool *self, batch_weight weight, int sign) {
    self->unwritten.record_bytes += sign * weight.record_bytes;
    self->unwritten.picture_bytes += sign * weight.picture_bytes;
    atomic_fetch_add_explicit(&self->owner->record_bytes, sign * weight.record_bytes, memory_order_relaxed);
    if (weight.picture_bytes) self->owner->picture_bytes += sign * weight.picture_bytes;
}

static void queue(spool *self) {
    uv_mutex_lock(&self->owner->lock);
    archive_queue(self->owner, self);
    uv_mutex_unlock(&self->owner->lock);
}

void spool_enlist(spool *self) {
    uv_mutex_init(&self->lock);
    uv_mutex_lock(&self->owner->lock);
    *ORR_APPEND(&self->owner->spools) = self;
    uv_mutex_unlock(&self->owner->lock);
}

void spool_release(spool *self) {
    archive *owner = self->owner;
    uv_mutex_lock(&owner->lock);
    self->released = true;
    archive_queue(owner, self);
    uv_mutex_unlock(&owner->lock);
}

void spool_free(spool *self) {
    reel_free(&self->file);
    batch_free(&self->writing);
    batch_free(&self->waiting);
    ORR_RELEASE_ARRAY(&self->promises);
    uv_mutex_destroy(&self->lock);
    orr_free(self);
}

static bool has_plenty(const batch *waiting) {
    return waiting->weight.record_bytes >= PLENTY_OF_RECORD_BYTES ||
           waiting->weight.picture_bytes >= PLENTY_OF_PICTURE_BYTES;
}

static void end_gap(spool *self, uint64_t tick) {
    if (self->lost_until == 0) self->lost_from = self->written.until;
    self->lost_until = tick + 1;
    self->gap = false;
}

void spool_add(spool *self, batch_entry *entries, size_t count) {
    uv_mutex_lock(&self->lock);
    if (self->gap && entries[0].type == ORR_SEGMENT_CHUNK && self->owner->options.folder)
        end_gap(self, entries[0].record.tick);
    bool dropped = self->gap, had_plenty = has_plenty(&self->waiting);
    for (size_t i = 0; i < count && !dropped; i++) {
        weigh(self, batch_add(&self->waiting, &entries[i]), 1);
        if (entries[i].type != ORR_AUDIT_CHUNK) self->handed.until = entries[i].record.tick + 1;
    }
    self->handed.mark++;
    bool due = !had_plenty && has_plenty(&self->waiting);
    uv_mutex_unlock(&self->lock);
    for (size_t i = 0; i < count && dropped; i++) batch_entry_release(&entries[i]);
    if (due) queue(self);
}

bool spool_take_credit(spool *self, uint64_t now_ns) {
    if (self->credit_ns > now_ns + MOST_CREDIT_NS) return false;
    self->credit_ns = ORR_MAX(self->credit_ns, now_ns) + CREDIT_FOR_A_WRITE_NS;
    return true;
}

void spool_hurry(spool *self, bool may_wait) {
    uv_mutex_lock(&self->lock);
    bool lost = self->gap || self->stalled;
    self->hurried = true;
    bool deferred = self->deferred = may_wait && !spool_take_credit(self, uv_hrtime());
    uv_mutex_unlock(&self->lock);
    if (!deferred) queue(self);
    if (lost) archive_tell_settled(self->owner);
}

// Half of the buffer is for records, and half for worlds and frames.
static int64_t half_buffer_bytes(const archive *owner) {
    return (int64_t)(owner->options.buffer_mib * (1 << 20) / 2);
}

static bool is_crowded(const archive *owner) {
    return owner->record_bytes > half_buffer_bytes(owner) || owner->picture_bytes > half_buffer_bytes(owner);
}

static void wait_for_room(spool *self) {
    archive *owner = self->owner;
    uv_mutex_lock(&owner->lock);
    while (is_crowded(owner)) {
        archive_queue(owner, self);
        uv_cond_wait(&owner->served, &owner->lock);
    }
    uv_mutex_unlock(&owner->lock);
}

// A match that has nothing waiting always has room, so that one too large for the buffer is still recorded.
static spool_room room_in_buffer(spool *self, size_t held_bytes) {
    const archive *owner = self->owner;
    int64_t half = half_buffer_bytes(owner);
    bool behind = self->unwritten.record_bytes > 0;
    if (self->gap)
        return !behind && owner->record_bytes <= half / 2 && uv_hrtime() >= self->retry_ns ? GAP_IS_OVER
                                                                                           : IN_A_GAP;
    bool pictures_wait = self->unwritten.picture_bytes > 0 && owner->picture_bytes > half;
    // A vault's match has no gaps. It stands still instead.
    if (self->vault || !behind || owner->record_bytes + (pictures_wait ? (int64_t)held_bytes : 0) <= half)
        return pictures_wait ? ROOM_FOR_RECORDS : ROOM_FOR_ALL;
    self->gap = self->overflowed = true;
    self->retry_ns = uv_hrtime() + RETRY_AFTER_NS;
    return IN_A_GAP;
}

// It waits for the vault, or for a writer that has fallen behind.
bool spool_must_wait(spool *self) {
    if (!self->vault) return false;
    if (self->vault->must_wait(self->vault)) return true;
    if (self->owner->record_bytes <= half_buffer_bytes(self->owner)) return false;
    uv_mutex_lock(&self->lock);
    bool adds_to_it = has_plenty(&self->waiting);
    uv_mutex_unlock(&self->lock);
    return adds_to_it;
}

spool_room spool_find_room(spool *self, size_t held_bytes) {
    if (self->owner->alone) {
        if (is_crowded(self->owner)) wait_for_room(self);
        return ROOM_FOR_ALL;
    }
    uv_mutex_lock(&self->lock);
    spool_room room = room_in_buffer(self, held_bytes);
    uv_mutex_unlock(&self->lock);
    return room;
}

static reel_extent extent_due(spool *self, bool everything) {
    if (!everything && self->owner->alone) return FULL_CHUNKS;
    uint64_t now_ns = uv_hrtime();
    if (!everything && now_ns - self->track_written_ns < TRACK_EVERY_NS) return ALL_TICKS;
    self->track_written_ns = now_ns;
    return EVERYTHING;
}

// `is_news` is true when a gap opens or ends.
static void report(const spool *self, const orr_error *fault, bool is_news) {
    if (self->owner->alone) return;
    if (fault) archive_count_fault(WRITE_FAILED);
    if (fault && is_news)
        log_error("the match goes on, with a gap in its recording", LOG_TEXT("match", self->match),
                  LOG_TEXT("error", fault->message));
    else if (is_news)
        log_info("recording again", LOG_TEXT("match", self->match), LOG_TEXT("path", self->path));
}

void spool_redeem(spool *self) {
    uint32_t kept = 0;
    while (kept < self->promises.count && self->promises.items[kept].vault_bytes <= self->vault->safe_bytes)
        self->written = self->promises.items[kept++].reached;
    if (kept == 0) return;
    self->promises.count -= kept;
    memmove(self->promises.items, self->promises.items + kept, self->promises.count * sizeof(promise));
}

// Called with the lock held.
static void settle(spool *self, reach reached, const orr_error *fault) {
    const orr_tape *tape = self->file.scribe.chunks.tape;
    self->path = tape ? tape->name : NULL;
    self->waiting_since_ns = 0;
    self->stalled = false;
    self->failing = fault != NULL;
    if (!fault && self->vault) {
        *ORR_APPEND(&self->promises) = (promise){reached, self->vault->taken_bytes};
        spool_redeem(self);
    } else if (!fault) {
        self->written = reached;
    }
    if (!fault) return;
    if (self->vault) self->vault->lost = true;
    weigh(self, self->waiting.weight, -1);
    batch_clear(&self->waiting); // it follows on from what was lost
    self->fault = *fault;
    self->gap = true;
    self->retry_ns = uv_hrtime() + RETRY_AFTER_NS;
}

bool spool_write(spool *self, bool everything) {
    uv_mutex_lock(&self->lock);
    batch taken = self->waiting;
    self->waiting = self->writing;
    self->writing = taken;
    reach reached = self->handed;
    bool hurried = self->hurried, was_failing = self->failing;
    self->hurried = self->deferred = false;
    uv_mutex_unlock(&self->lock);
    if (was_failing && taken.entries.count == 0) return false;

    orr_error error;
    uint64_t size_before = self->file.scribe.chunks.size;
    bool restarted = taken.entries.count > 0 && taken.entries.items[0].type == ORR_SEGMENT_CHUNK;
    reel_extent extent = extent_due(self, everything);
    bool good = reel_write(&self->file, &self->writing, extent, &error);
    batch_clear(&self->writing);

    uv_mutex_lock(&self->lock);
    weigh(self, taken.weight, -1);
    settle(self, reached, good ? NULL : &error);
    self->holds_track = good && extent != EVERYTHING;
    hurried = hurried || self->hurried;
    bool after_gap = self->lost_until > 0;
    uv_mutex_unlock(&self->lock);
    report(self, good ? NULL : &error, good ? restarted && after_gap : !was_failing);
    if (hurried || !good) archive_tell_settled(self->owner);
    metric_add(&written_bytes, 0, (int64_t)(self->file.scribe.chunks.size - size_before));
    return self->file.scribe.chunks.size != size_before;
}
