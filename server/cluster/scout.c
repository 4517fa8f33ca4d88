// The thread that renews this node's lease, and follows the bucket.
#include "server/cluster/scout.h"

// The least between rounds, which clients can cause; and the wait for a replica that is a moment behind.
enum { REST_MS = 10, AFTER_FAILURE_MS = 100, LAG_MS = 2, MOST_LAGS = 100 };

void scout_open(scout *self) {
    self->lease.key = self->key;
    uv_mutex_init(&self->lock);
    uv_cond_init(&self->wake);
}

void scout_set_lease(scout *self, const lease *now) {
    uv_mutex_lock(&self->lock);
    entry_set(&self->lease, &lease_table, now);
    uv_mutex_unlock(&self->lock);
}

static bool follow(scout *self, uint64_t revision, scout_report *report) {
    for (int lags = 0; self->followed < revision;) {
        entry next = {0};
        if (bucket_read_after(self->bucket, self->followed, &next, &report->error)) {
            *ORR_APPEND(&report->changes) = next;
            self->followed = next.revision;
        } else if (report->error.status == ORR_NOT_FOUND && lags++ < MOST_LAGS) {
            uv_sleep(LAG_MS);
        } else {
            return false;
        }
    }
    return true;
}

static void free_changes(scout_report *report) {
    for (uint32_t i = 0; i < report->changes.count; i++) orr_buffer_free(&report->changes.items[i].value);
    ORR_RELEASE_ARRAY(&report->changes);
}

static void deliver(errand *done) {
    scout_report *report = (scout_report *)done;
    report->from->hear(report->from->user, report);
    free_changes(report);
    orr_free(report);
}

static scout_report *look(scout *self) {
    scout_report *report = orr_alloc(sizeof *report);
    *report = (scout_report){{.finish = deliver}, self, uv_hrtime()};
    entry renewal = {self->key};
    uv_mutex_lock(&self->lock);
    orr_buffer_append(&renewal.value, self->lease.value.data, self->lease.value.size);
    uv_mutex_unlock(&self->lock);
    bool renewed = bucket_write(self->bucket, &renewal, &report->error);
    self->shut_out = !renewed && natsConnection_IsClosed(self->bucket->bus->connection);
    // A revision that went back means that the bucket was made anew.
    bool from_scratch = renewed && (self->followed == 0 || renewal.revision <= self->followed ||
                                    report->began_ns - self->followed_ns > TOMBSTONES_LAST_NS / 2);
    if (from_scratch) self->followed = 0;
    report->good = renewed && follow(self, renewal.revision, report);
    report->from_scratch = from_scratch && report->good;
    if (report->good) self->followed_ns = report->began_ns;
    if (from_scratch && !report->good) {
        self->followed = 0;
        free_changes(report);
    }
    orr_buffer_free(&renewal.value);
    return report;
}

bool scout_look_now(scout *self, orr_error *error) {
    scout_report *report = look(self);
    bool good = report->good;
    *error = report->error;
    deliver(&report->errand);
    return good;
}

static void keep_looking(void *argument) {
    scout *self = argument;
    for (bool stopping = false; !stopping;) {
        scout_report *report = look(self);
        bool good = report->good;
        uint64_t next_ns = report->began_ns + self->period_ns;
        errand_report(self->reports, &report->errand);
        uv_sleep(good ? REST_MS : AFTER_FAILURE_MS);
        uv_mutex_lock(&self->lock);
        uint64_t now_ns = uv_hrtime();
        if (good && !self->hurried && !self->stopping && now_ns < next_ns)
            uv_cond_timedwait(&self->wake, &self->lock, next_ns - now_ns);
        self->hurried = false;
        stopping = self->stopping;
        uv_mutex_unlock(&self->lock);
    }
    nats_ReleaseThreadMemory();
}

bool scout_start(scout *self, orr_error *error) {
    return self->started = start_thread(&self->thread, keep_looking, self, error);
}

static void raise_flag(scout *self, bool *raised) {
    uv_mutex_lock(&self->lock);
    *raised = true;
    uv_cond_signal(&self->wake);
    uv_mutex_unlock(&self->lock);
}

void scout_hurry(scout *self) {
    raise_flag(self, &self->hurried);
}

entry scout_stop(scout *self) {
    entry resignation = {self->key};
    raise_flag(self, &self->stopping);
    if (self->started) uv_thread_join(&self->thread);
    if (self->followed) bucket_write(self->bucket, &resignation, NULL);
    return resignation;
}

void scout_free(scout *self) {
    orr_buffer_free(&self->lease.value);
    uv_cond_destroy(&self->wake);
    uv_mutex_destroy(&self->lock);
}
