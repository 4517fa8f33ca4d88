// An archive's settings, its life, and its writing thread.
#include "base/error.h"
#include "server/net/metrics.h"
#include "server/record/archive_state.h"
#include "server/record/folder.h"

#define DEFAULT_BUFFER_MIB 128
#define TEXT_OF(number) #number
#define AS_TEXT(macro) TEXT_OF(macro)

const flag record_flags[] = {
    {{ORR_FIELD("--record", orr_label, record_options, folder)},
     "DIR",
     "record each match, to a new file in this folder"},
    {{ORR_FIELD("--resume", orr_bools, record_options, resume)},
     NULL,
     "bring back the unfinished matches in the --record folder"},
    {{ORR_FIELD("--record-max-size", orr_doubles, record_options, max_mib), ORR_RANGE(0.001, 1e12)},
     "MIB",
     "delete the oldest recordings while together they are larger than this"},
    {{ORR_FIELD("--record-max-age", orr_doubles, record_options, max_days), ORR_RANGE(1e-6, 1e6)},
     "DAYS",
     "delete recordings that were last written longer ago than this"},
    {{ORR_FIELD("--record-buffer", orr_doubles, record_options, buffer_mib), ORR_RANGE(0.001, 1e6)},
     "MIB",
     "the most that may wait for the disk or for NATS, for all matches together",
     AS_TEXT(DEFAULT_BUFFER_MIB)},
    {{ORR_FIELD("--track-rate", orr_doubles, record_options, track_rate), ORR_RANGE(1, 1000)},
     "HZ",
     "frames a second in a recording's track",
     AS_TEXT(DEFAULT_TRACK_RATE)},
    {0}};

static const char *const fault_names[] = {
    [WRITE_FAILED] = "write", [SYNC_FAILED] = "sync", [DISK_SLOW] = "slow", [BUFFER_FULL] = "buffer", NULL};

METRIC(faults, COUNTER, "orrery_recording_faults_total",
       "Times that a recording's disk failed or fell behind.", .label = "cause", .values = fault_names);

void archive_count_fault(recording_fault fault) {
    metric_add(&faults, fault, 1);
}

void archive_tell_settled(const archive *self) {
    if (self->settled) self->settled(self->user);
}

double archive_track_rate(const archive *self) {
    return self->options.track_rate;
}

const char *archive_folder(const archive *self) {
    return self->options.folder;
}

bool archive_is_alone(const archive *self) {
    return self->alone;
}

void archive_queue(archive *self, spool *due) {
    if (due->queued || due->retired) return;
    due->queued = true;
    due->next_queued = NULL;
    *(self->first_queued ? &self->last_queued->next_queued : &self->first_queued) = due;
    self->last_queued = due;
    self->queued_ever++;
    uv_cond_signal(&self->work);
}

// Called with the lock held, which it lets go of while it writes.
static void serve_first(archive *self) {
    spool *due = self->first_queued;
    self->first_queued = due->next_queued;
    due->queued = false;
    bool last = due->released, is_new = due->file.scribe.chunks.size == 0;
    uv_mutex_unlock(&self->lock);
    bool changed = spool_write(due, last);
    uv_mutex_lock(&self->lock);
    due->served_ns = uv_hrtime();
    due->unsynced = due->unsynced || changed;
    self->folder_unsynced = self->folder_unsynced || (changed && is_new);
    due->retired = last && !due->queued;
    self->ended_badly = self->ended_badly || (last && due->failing);
    self->served_ever++;
    uv_cond_broadcast(&self->served);
}

static void keep_writing(void *argument) {
    archive *self = argument;
    uv_mutex_lock(&self->lock);
    while (self->first_queued || !self->stopping) {
        if (self->first_queued)
            serve_first(self);
        else
            uv_cond_wait(&self->work, &self->lock);
    }
    uv_mutex_unlock(&self->lock);
}

static archive *start(archive settings, int thread_count, orr_error *error) {
    static const uv_thread_cb mains[] = {
        [WRITER] = keep_writing, [WATCH] = archive_watch, [SYNCER] = archive_keep_synced};
    archive *self = memcpy(orr_alloc(sizeof *self), &settings, sizeof settings);
    if (self->options.track_rate == 0) self->options.track_rate = DEFAULT_TRACK_RATE;
    if (self->options.buffer_mib == 0) self->options.buffer_mib = DEFAULT_BUFFER_MIB;
    uv_mutex_init(&self->lock);
    uv_cond_init(&self->work);
    uv_cond_init(&self->served);
    uv_cond_init(&self->stop);
    for (; self->started < thread_count; self->started++) {
        int status = uv_thread_create(&self->threads[self->started], mains[self->started], self);
        if (status == 0) continue;
        orr_fail(error, ORR_SYSTEM_ERROR, "cannot start a thread: %s", uv_strerror(status));
        archive_close(self);
        return NULL;
    }
    return self;
}

archive *archive_open(const record_options *options, void (*settled)(void *user), void *user,
                      orr_error *error) {
    if (options->folder && !folder_prepare(options->folder, error)) return NULL;
    return start((archive){*options, settled, user}, THREAD_COUNT, error);
}

archive *archive_open_alone(orr_error *error) {
    return start((archive){.options.buffer_mib = 32, .alone = true}, WRITER + 1, error);
}

bool archive_flush(archive *self) {
    uv_mutex_lock(&self->lock);
    for (uint32_t i = 0; i < self->spools.count; i++) archive_queue(self, self->spools.items[i]);
    for (uint64_t wanted = self->queued_ever; self->served_ever < wanted;)
        uv_cond_wait(&self->served, &self->lock);
    bool whole = !self->ended_badly;
    for (uint32_t i = 0; i < self->spools.count; i++) {
        spool *each = self->spools.items[i];
        uv_mutex_lock(&each->lock);
        whole = whole && !each->gap;
        uv_mutex_unlock(&each->lock);
    }
    uv_mutex_unlock(&self->lock);
    return whole;
}

bool archive_close(archive *self) {
    if (!self) return true;
    bool whole = archive_flush(self);
    uv_mutex_lock(&self->lock);
    self->stopping = true;
    uv_cond_signal(&self->work);
    uv_cond_broadcast(&self->stop);
    uv_mutex_unlock(&self->lock);
    for (int i = 0; i < self->started; i++) uv_thread_join(&self->threads[i]);
    uv_mutex_lock(&self->lock);
    archive_sync(self);
    uv_mutex_unlock(&self->lock);
    whole = whole && !self->sync_failing;
    ORR_RELEASE_ARRAY(&self->spools);
    uv_cond_destroy(&self->work);
    uv_cond_destroy(&self->served);
    uv_cond_destroy(&self->stop);
    uv_mutex_destroy(&self->lock);
    orr_free(self);
    return whole;
}
