// The thread that writes a live match's recording.
#include "server/daemon/scribe.h"

#include "base/error.h"
#include "server/output.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { WRITE_AT_BYTES = 64 << 10, MAX_WAITING_BYTES = 64 << 20 };
// A power cut loses at most one of each.
static const uint64_t WRITE_EVERY_NS = 250000000, SYNC_EVERY_NS = 500000000;
static const uint64_t RETRY_AFTER_NS = 2000000000;

struct scribe {
    char path[PATH_MAX];
    const char *match;
    uv_async_t *written;
    uv_thread_t thread;
    orr_journal fresh; // the ticker's

    orr_journal writing; // these four are the thread's own
    orr_chunk_writer file;
    bool failing, unsynced;

    uv_mutex_t lock; // of all below
    uv_cond_t wake;
    orr_journal waiting;
    uint64_t waiting_tick; // the last that was handed over
    bool hurried, stopping;
    bool gap; // ticks are being dropped
    uint64_t retry_ns;
    scribe_progress progress;
};

static void sync_file(scribe *self) {
    orr_error error;
    if (self->unsynced && !orr_chunks_sync(&self->file, &error)) say("%s", error.message);
    self->unsynced = false;
}

// Called with the lock held, which it lets go of while it writes.
static void write_waiting(scribe *self) {
    uint64_t tick = self->waiting_tick;
    orr_journal_move(&self->writing, &self->waiting);
    uv_mutex_unlock(&self->lock);
    orr_error error;
    bool good = orr_journal_write(&self->writing, &self->file, &error);
    if (!good && !self->failing) say("%s; the match goes on, with a gap in its recording", error.message);
    if (good && self->failing) say("%s: recording again, at tick %" PRIu64, self->path, tick);
    self->failing = !good;
    self->unsynced = true;
    uv_mutex_lock(&self->lock);
    if (!good) {
        orr_journal_clear(&self->waiting); // it follows on from what was lost
        self->progress.lost_tick = tick = self->waiting_tick;
        self->gap = true;
        self->retry_ns = uv_hrtime() + RETRY_AFTER_NS;
    }
    self->progress.settled_tick = tick;
    uv_async_send(self->written);
}

static void scribe_main(void *argument) {
    scribe *self = argument;
    uint64_t sync_due_ns = 0;
    uv_mutex_lock(&self->lock);
    while (!self->stopping || self->waiting.chunks.count > 0) {
        if (!self->hurried && !self->stopping) uv_cond_timedwait(&self->wake, &self->lock, WRITE_EVERY_NS);
        self->hurried = false;
        if (self->waiting.chunks.count > 0) write_waiting(self);
        if (uv_hrtime() < sync_due_ns) continue;
        uv_mutex_unlock(&self->lock);
        sync_due_ns = uv_hrtime() + SYNC_EVERY_NS;
        sync_file(self);
        uv_mutex_lock(&self->lock);
    }
    uv_mutex_unlock(&self->lock);
    sync_file(self);
}

// A new file survives a power cut only once its folder does. Not every file system can promise that.
static void sync_folder(const char *folder) {
    int handle = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (handle < 0) return;
    fsync(handle);
    close(handle);
}

static bool create_file(scribe *self, const char *folder, orr_error *error) {
    if (mkdir(folder, 0777) != 0 && errno != EEXIST) {
        orr_fail(error, ORR_SYSTEM_ERROR, "cannot make this folder: %s", strerror(errno));
        return orr_blame_file(folder, error);
    }
    char stamp[32], suffix[16] = "";
    time_t now = time(NULL);
    strftime(stamp, sizeof stamp, "%Y%m%dT%H%M%SZ", gmtime_r(&now, &(struct tm){0}));
    for (unsigned attempt = 2;; attempt++) {
        int length =
            snprintf(self->path, sizeof self->path, "%s/%s-%s%s.orr", folder, self->match, stamp, suffix);
        if (length >= (int)sizeof self->path)
            return orr_fail(error, ORR_LIMIT, "the --record folder's path is too long");
        if (orr_chunks_create(&self->file, self->path, error)) return true;
        if (error->status != ORR_CONFLICT) return false;
        snprintf(suffix, sizeof suffix, "-%u", attempt);
    }
}

scribe *scribe_start(const char *folder, const simulation *sim, uv_async_t *written, orr_error *error) {
    scribe *self = orr_alloc(sizeof *self);
    self->match = sim->name;
    self->written = written;
    if (!create_file(self, folder, error)) {
        orr_free(self);
        return NULL;
    }
    uv_mutex_init(&self->lock);
    uv_cond_init(&self->wake);
    orr_journal_segment(&self->writing, sim->world, self->match, &sim->bundle);
    self->unsynced = orr_journal_write(&self->writing, &self->file, error);
    if (self->unsynced) {
        sync_folder(folder);
        int status = uv_thread_create(&self->thread, scribe_main, self);
        if (status == 0) return self;
        orr_fail(error, ORR_SYSTEM_ERROR, "cannot start a thread: %s", uv_strerror(status));
    }
    unlink(self->path);
    scribe_free(self);
    return NULL;
}

const char *scribe_path(const scribe *self) {
    return self->path;
}

// Hands over the fresh records. Those that follow on from earlier ones are dropped if a gap has opened.
static bool hand_over(scribe *self, const orr_world *world, bool new_segment) {
    uv_mutex_lock(&self->lock);
    if (new_segment) self->gap = false;
    bool taken = !self->gap;
    if (taken) {
        orr_journal_move(&self->waiting, &self->fresh);
        self->waiting_tick = orr_world_tick(world);
    }
    bool plenty = self->waiting.records.size >= WRITE_AT_BYTES;
    uv_mutex_unlock(&self->lock);
    orr_journal_clear(&self->fresh);
    if (plenty) scribe_hurry(self);
    return taken;
}

bool scribe_record(scribe *self, const orr_world *world, const orr_tick_commands *tick) {
    uv_mutex_lock(&self->lock);
    if (self->waiting.records.size > MAX_WAITING_BYTES) self->gap = true;
    bool gap = self->gap;
    bool caught_up =
        gap && self->progress.settled_tick == self->waiting_tick && uv_hrtime() >= self->retry_ns;
    uv_mutex_unlock(&self->lock);
    if (!gap) {
        orr_journal_tick(&self->fresh, world, tick);
        return hand_over(self, world, false);
    }
    if (caught_up) {
        orr_journal_segment(&self->fresh, world, self->match, NULL);
        hand_over(self, world, true);
    }
    return false;
}

void scribe_hurry(scribe *self) {
    uv_mutex_lock(&self->lock);
    self->hurried = true;
    uv_mutex_unlock(&self->lock);
    uv_cond_signal(&self->wake);
}

void scribe_mark_end(scribe *self, const orr_world *world) {
    orr_journal_end(&self->fresh, world);
    if (!hand_over(self, world, false)) {
        orr_journal_segment(&self->fresh, world, self->match, NULL);
        orr_journal_end(&self->fresh, world);
        hand_over(self, world, true);
    }
    scribe_hurry(self);
}

scribe_progress scribe_get_progress(scribe *self) {
    uv_mutex_lock(&self->lock);
    scribe_progress now = self->progress;
    uv_mutex_unlock(&self->lock);
    return now;
}

bool scribe_stop(scribe *self) {
    uv_mutex_lock(&self->lock);
    self->stopping = true;
    uv_mutex_unlock(&self->lock);
    uv_cond_signal(&self->wake);
    uv_thread_join(&self->thread);
    return !self->failing;
}

void scribe_free(scribe *self) {
    orr_chunks_finish(&self->file);
    orr_journal_free(&self->fresh);
    orr_journal_free(&self->waiting);
    orr_journal_free(&self->writing);
    uv_cond_destroy(&self->wake);
    uv_mutex_destroy(&self->lock);
    orr_free(self);
}
