// The two threads beside an archive's writer. The watch touches no disk, so it can report one that hangs. The
// other syncs, which is too slow to do between acks, and prunes the folder.
#include "server/net/health.h"
#include "server/net/log.h"
#include "server/net/metrics.h"
#include "server/record/archive_state.h"
#include "server/record/folder.h"

METRIC(recordings, GAUGE, "orrery_recordings", "Matches that are being recorded.");
METRIC(behind, GAUGE, "orrery_recordings_behind", "Recordings that are in a gap, or whose disk has stalled.");
METRIC(buffered_bytes, GAUGE, "orrery_recording_buffer_bytes",
       "Memory that waits to be written to recordings.");

// A power cut loses what waits for a write and then for a sync, which leaves the disk a third of a second.
static const uint64_t WATCH_EVERY_NS = 20000000, WRITE_EVERY_NS = 230000000, SYNC_EVERY_NS = 400000000;
static const uint64_t STALL_NS = 5000000000, PRUNE_EVERY_NS = 2000000000;

// What one round of the watch has found.
typedef struct findings {
    unsigned failing, slow, newly_stalled, newly_overflowed, open;
} findings;

// Called with both locks held. Gives whether it should be written.
static bool inspect(spool *self, uint64_t now_ns, findings *found) {
    bool unwritten = self->unwritten.record_bytes > 0;
    if (unwritten && !self->waiting_since_ns) self->waiting_since_ns = now_ns;
    if (unwritten && !self->stalled && now_ns - self->waiting_since_ns > STALL_NS) {
        self->stalled = true;
        found->newly_stalled++;
    }
    found->newly_overflowed += self->overflowed;
    self->overflowed = false;
    found->open += !self->released;
    found->failing += self->failing;
    found->slow += !self->failing && (self->stalled || self->gap);
    if (self->deferred && spool_take_credit(self, now_ns)) {
        self->deferred = false;
        return true;
    }
    return now_ns - self->served_ns >= WRITE_EVERY_NS && (unwritten || self->holds_track);
}

static findings inspect_all(archive *self, uint64_t now_ns) {
    findings found = {0};
    for (uint32_t i = 0; i < self->spools.count; i++) {
        spool *each = self->spools.items[i];
        uv_mutex_lock(&each->lock);
        bool due = inspect(each, now_ns, &found);
        uv_mutex_unlock(&each->lock);
        if (due) archive_queue(self, each);
    }
    return found;
}

static void report(archive *self, const findings *found) {
    if (found->newly_stalled) {
        archive_count_fault(DISK_SLOW);
        log_warning("the disk is too slow for the recordings; acks do not wait for it",
                    LOG_NUMBER("matches", found->newly_stalled));
    }
    if (found->newly_overflowed) {
        archive_count_fault(BUFFER_FULL);
        log_error("the buffer for recordings is full; the match goes on, with a gap in its recording",
                  LOG_NUMBER("matches", found->newly_overflowed));
    }
    if (found->newly_stalled || found->newly_overflowed) archive_tell_settled(self);
    metric_set(&recordings, 0, found->open);
    metric_set(&behind, 0, found->failing + found->slow);
    metric_set(&buffered_bytes, 0, self->record_bytes + self->picture_bytes);
}

void archive_watch(void *argument) {
    archive *self = argument;
    bool sync_was_slow = false;
    uv_mutex_lock(&self->lock);
    while (!self->stopping) {
        uint64_t now_ns = uv_hrtime();
        findings found = inspect_all(self, now_ns);
        bool failing = found.failing || self->sync_failing;
        bool sync_is_slow = self->syncing_since_ns && now_ns - self->syncing_since_ns > STALL_NS;
        uv_mutex_unlock(&self->lock);
        report(self, &found);
        if (sync_is_slow && !sync_was_slow) {
            archive_count_fault(DISK_SLOW);
            log_warning("the disk is slow to sync the recordings; a power cut could lose more than a second");
        }
        sync_was_slow = sync_is_slow;
        health_set_warning("recording", failing                      ? "the disk is full or failing"
                                        : found.slow || sync_is_slow ? "the disk is too slow"
                                                                     : NULL);
        uv_mutex_lock(&self->lock);
        if (!self->stopping) uv_cond_timedwait(&self->stop, &self->lock, WATCH_EVERY_NS);
    }
    uv_mutex_unlock(&self->lock);
}

typedef ORR_ARRAY(spool *) spool_list;

static bool sync_files(const spool_list *written, orr_error *error) {
    bool good = true;
    for (uint32_t i = 0; i < written->count; i++) {
        orr_tape *tape = written->items[i]->file.scribe.chunks.tape;
        tape->type->start_sync(tape);
    }
    for (uint32_t i = 0; i < written->count; i++)
        good = orr_chunks_sync(&written->items[i]->file.scribe.chunks, error) && good;
    return good;
}

void archive_sync(archive *self) {
    spool_list written = {0}, retired = {0};
    uint32_t kept = 0;
    for (uint32_t i = 0; i < self->spools.count; i++) {
        spool *each = self->spools.items[i];
        if (each->unsynced) *ORR_APPEND(&written) = each;
        each->unsynced = false;
        *(each->retired ? ORR_APPEND(&retired) : &self->spools.items[kept++]) = each;
    }
    self->spools.count = kept;
    bool folder_too = self->folder_unsynced && self->options.folder, was_failing = self->sync_failing;
    self->folder_unsynced = false;
    self->syncing_since_ns = uv_hrtime();
    uv_mutex_unlock(&self->lock);

    orr_error error;
    bool good = sync_files(&written, &error);
    if (folder_too) folder_sync(self->options.folder);
    if (!good) archive_count_fault(SYNC_FAILED);
    if (!good && !was_failing)
        log_error("a recording may not survive a power cut", LOG_TEXT("error", error.message));
    for (uint32_t i = 0; i < retired.count; i++) spool_free(retired.items[i]);

    uv_mutex_lock(&self->lock);
    self->syncing_since_ns = 0;
    if (written.count > 0) self->sync_failing = !good;
    ORR_RELEASE_ARRAY(&written);
    ORR_RELEASE_ARRAY(&retired);
}

void archive_keep_synced(void *argument) {
    archive *self = argument;
    const record_options *given = &self->options;
    folder_caps caps = {given->max_mib * (1 << 20), given->max_days * 86400, given->resume};
    uint64_t prune_ns = given->folder && (caps.bytes > 0 || caps.seconds > 0) ? 0 : UINT64_MAX;
    uv_mutex_lock(&self->lock);
    while (!self->stopping) {
        uint64_t next_ns = uv_hrtime() + SYNC_EVERY_NS;
        archive_sync(self);
        if (next_ns >= prune_ns) {
            uv_mutex_unlock(&self->lock);
            if (folder_prune(given->folder, &caps)) prune_ns = next_ns + PRUNE_EVERY_NS;
            uv_mutex_lock(&self->lock);
        }
        uint64_t now_ns = uv_hrtime();
        if (!self->stopping && now_ns < next_ns)
            uv_cond_timedwait(&self->stop, &self->lock, next_ns - now_ns);
    }
    uv_mutex_unlock(&self->lock);
}
