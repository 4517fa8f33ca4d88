// What an archive's threads share: archive.c has the writer, and keepers.c the watch and the syncing.
#pragma once

#include "server/record/spool.h"

typedef enum recording_fault { WRITE_FAILED, SYNC_FAILED, DISK_SLOW, BUFFER_FULL } recording_fault;

enum { WRITER, WATCH, SYNCER, THREAD_COUNT };

struct archive {
    record_options options;
    void (*settled)(void *user);
    void *user;
    bool alone; // it serves one file, and has only the writer
    uv_thread_t threads[THREAD_COUNT];
    int started;
    _Atomic int64_t record_bytes, picture_bytes; // that are unwritten

    uv_mutex_t lock; // of all below
    uv_cond_t work, served, stop;
    ORR_ARRAY(spool *) spools;
    spool *first_queued, *last_queued;
    uint64_t queued_ever, served_ever;
    bool stopping;
    bool folder_unsynced;
    bool ended_badly;          // some spool was retired in a gap
    uint64_t syncing_since_ns; // or 0
    bool sync_failing;
};

// Called with the archive's lock held.
void archive_queue(archive *self, spool *due);
void archive_count_fault(recording_fault fault);
void archive_tell_settled(const archive *self);

// Called with the spool's lock held. If it may be written now, this charges it for that.
bool spool_take_credit(spool *self, uint64_t now_ns);
void spool_free(spool *self);
// Writes what waits. False if the file has not changed.
bool spool_write(spool *self, bool everything);

// The threads' own functions.
void archive_watch(void *argument);
void archive_keep_synced(void *argument);
// Syncs what has been written, and frees the spools that are done with. Called with the lock held.
void archive_sync(archive *self);
