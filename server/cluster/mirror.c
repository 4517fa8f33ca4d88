// Keeping a folder up to date with a cluster's streams. Each episode becomes a file, byte for byte what one
// daemon would have recorded, and nothing is ever deleted.
#include "server/cluster/mirror.h"

#include "base/error.h"
#include "base/hash.h"
#include "formats/source.h"
#include "server/cluster/errands.h"
#include "server/cluster/stream.h"
#include "server/cluster/window.h"
#include "server/net/health.h"
#include "server/net/log.h"
#include "server/record/folder.h"

#include <inttypes.h>
#include <limits.h>
#include <stdatomic.h>
#include <sys/stat.h>
#include <uv.h>

// It rests for longer where listing the streams is slow.
static const uint64_t LEAST_REST_NS = 250000000, RESTS_FOR = 4;
// A file counts as live for as long as it is open to write.
static const uint64_t CLOSE_AFTER_NS = 10000000000;
enum { NAP_MS = 25 };

typedef struct copy {
    const struct mirror *owner;
    const char *stream;
    uint64_t copied, last_seq; // the last message that ended an append; and that the stream has
    uint64_t episode, size;    // of the file
    orr_tape *file;            // or NULL
    uint64_t written_ns;
    window append; // that has not ended yet
    orr_error error;
    bool complained;
} copy;

struct mirror {
    bus bus;
    const char *folder;
    ORR_ARRAY(copy) copies;
    orr_index by_stream;
    orr_arena names;
    uv_thread_t thread;
    bool started;
    atomic_bool stopping;
};

static void write_path(const copy *self, uint64_t episode, char path[PATH_MAX]) {
    nats_name suffix = episode > 1 ? nats_name_of("-%" PRIu64, episode) : (nats_name){0};
    snprintf(path, PATH_MAX, "%s/%s%s.orr", self->owner->folder,
             stream_short_name(&self->owner->bus, self->stream), suffix.text);
}

static void close_file(copy *self) {
    orr_tape_close(self->file);
    self->file = NULL;
}

static bool open_file(copy *self, uint64_t episode) {
    if (self->file && self->episode == episode) return true;
    char path[PATH_MAX];
    write_path(self, self->episode = episode, path);
    close_file(self);
    self->file = orr_tape_open_file(path, ORR_TAPE_CREATE, &self->error);
    if (!self->file && self->error.status == ORR_CONFLICT)
        self->file = orr_tape_open_file(path, ORR_TAPE_CONTINUE, &self->error);
    if (self->file) self->error.status = ORR_OK;
    return (self->file && self->file->type->measure(self->file, &self->size, &self->error)) ||
           orr_blame_file(path, &self->error);
}

// What the file has already, from an earlier run, is left alone.
static bool write_append(copy *self, uint64_t episode) {
    uint64_t start = self->append.start, end = start + self->append.bytes.size;
    if (!open_file(self, episode)) return false;
    if (start > self->size)
        return orr_fail(&self->error, ORR_INVALID, "%s has been cut short", self->file->name);
    if (end > self->size &&
        !self->file->type->append(self->file, start, orr_buffer_bytes(&self->append.bytes), &self->error))
        return orr_blame_file(self->file->name, &self->error);
    self->size = ORR_MAX(self->size, end);
    self->written_ns = uv_hrtime();
    return true;
}

// A claim overrules an append that its last writer left unfinished.
static bool take_slice(void *user, const slice *about, orr_bytes bytes) {
    copy *self = user;
    if (self->append.bytes.size == 0) self->append.start = about->offset;
    orr_buffer_append(&self->append.bytes, bytes.data, bytes.size);
    if (about->episode && !about->ends_append) return true;
    if (about->episode && !write_append(self, about->episode)) return false;
    self->copied = about->seq;
    self->append.bytes.size = 0;
    return !self->owner->stopping;
}

// Episodes are copied in order, so an earlier run that got to the last one has left the others whole.
static void skip_what_is_here(copy *self) {
    slice last;
    char path[PATH_MAX];
    struct stat status;
    if (!stream_read_last(&self->owner->bus, self->stream, &last, NULL) || last.resume.episode == 0) return;
    write_path(self, last.resume.episode, path);
    if (stat(path, &status) != 0) return;
    self->copied =
        (uint64_t)status.st_size == last.resume.size && last.ends_append ? last.seq : last.resume.head - 1;
}

static void take_stream(void *user, const jsStreamInfo *found) {
    mirror *self = user;
    const char *name = found->Config->Name;
    uint32_t hash = (uint32_t)orr_hash_bytes(name, strlen(name), 0), slot = 0;
    for (uint32_t probes = 0; (slot = orr_index_next(&self->by_stream, hash, &probes));)
        if (strcmp(self->copies.items[slot - 1].stream, name) == 0) break;
    if (!slot) {
        *ORR_APPEND(&self->copies) =
            (copy){self, orr_arena_string(&self->names, name), .append = window_at(0, NULL)};
        orr_index_add(&self->by_stream, hash, slot = self->copies.count);
        skip_what_is_here(&self->copies.items[slot - 1]);
    }
    self->copies.items[slot - 1].last_seq = found->State.LastSeq;
}

static bool catch_up(copy *self) {
    uint64_t last_seq = self->last_seq;
    self->last_seq = 0; // it may be deleted before the next list
    if (self->file && uv_hrtime() - self->written_ns > CLOSE_AFTER_NS) close_file(self);
    if (self->copied >= last_seq) return true;
    orr_error error;
    self->error.status = ORR_OK;
    bool read =
        stream_read(&self->owner->bus, self->stream, self->copied + 1, last_seq, take_slice, self, &error);
    orr_tape_close(&self->append.tape);
    bool failed = !read || self->error.status != ORR_OK;
    if (failed && !self->complained)
        log_warning("a recording cannot be copied", LOG_TEXT("stream", self->stream),
                    LOG_TEXT("error", read ? self->error.message : error.message));
    self->complained = failed;
    return !failed;
}

// Gives how long the listing took.
static uint64_t copy_all(mirror *self, orr_error *error) {
    uint64_t began_ns = uv_hrtime();
    error->status = ORR_OK;
    bool good = stream_list(&self->bus, take_stream, self, error);
    uint64_t listing_ns = uv_hrtime() - began_ns;
    for (uint32_t i = 0; i < self->copies.count && !self->stopping; i++)
        good = catch_up(&self->copies.items[i]) && good;
    health_set_warning("cluster", good ? NULL : "some recordings cannot be copied");
    return listing_ns;
}

static void keep_copying(void *argument) {
    mirror *self = argument;
    for (uint64_t next_ns = uv_hrtime() + LEAST_REST_NS; !self->stopping; uv_sleep(NAP_MS)) {
        if (uv_hrtime() < next_ns) continue;
        uint64_t listing_ns = copy_all(self, &(orr_error){0});
        next_ns = uv_hrtime() + ORR_MAX(LEAST_REST_NS, RESTS_FOR * listing_ns);
    }
    nats_ReleaseThreadMemory();
}

mirror *mirror_open(const nats_options *given, const char *folder, orr_error *error) {
    mirror *self = orr_alloc(sizeof *self);
    self->folder = folder;
    if (bus_open(&self->bus, given, error) && folder_prepare(folder, error)) {
        copy_all(self, error);
        self->started = error->status == ORR_OK && start_thread(&self->thread, keep_copying, self, error);
    }
    if (self->started) return self;
    mirror_close(self);
    return NULL;
}

void mirror_close(mirror *self) {
    if (!self) return;
    self->stopping = true;
    if (self->started) uv_thread_join(&self->thread);
    bus_close(&self->bus);
    for (uint32_t i = 0; i < self->copies.count; i++) close_file(&self->copies.items[i]);
    ORR_RELEASE_ARRAY(&self->copies);
    orr_index_free(&self->by_stream);
    orr_arena_free(&self->names);
    orr_free(self);
}
