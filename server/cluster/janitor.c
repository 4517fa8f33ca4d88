// What the steward deletes: the streams of finished matches beyond the caps, and keys that are long dead.
#include "server/cluster/state.h"

#include "server/net/log.h"
#include "server/net/metrics.h"

METRIC(pruned, COUNTER, "orrery_cluster_pruned_streams_total",
       "Finished matches' streams deleted to meet the caps.");

// Listing the streams is work for NATS, so the janitor rests for many times as long as that took.
static const uint64_t LEAST_REST_NS = 2000000000, RESTS_FOR = 100;

typedef struct old_stream {
    const char *name, *match;
    uint64_t bytes;
    int64_t written_ns; // since 1970
} old_stream;

typedef struct tidying {
    errand errand; // first, so that it can be cast
    cluster *owner;
    entry purged;
    ORR_ARRAY(old_stream) streams;
    orr_arena arena;
    double bytes;
    uint64_t began_ns;
} tidying;

static void purge(errand *which) {
    tidying *self = (tidying *)which;
    if (!self->owner->stopping) bucket_purge(&self->owner->bucket, &self->purged, NULL);
    orr_free(self);
}

void janitor_purge(void *user, const entry *old) {
    cluster *self = user;
    if (old->revision == 0 || !directory_is_steward(&self->directory)) return;
    tidying *job = orr_alloc(sizeof *job);
    *job = (tidying){{purge}, self, {old->key, old->revision}};
    errand_start(&self->errands, &job->errand);
}

static void take_stream(void *user, const jsStreamInfo *found) {
    tidying *self = user;
    *ORR_APPEND(&self->streams) =
        (old_stream){orr_arena_string(&self->arena, found->Config->Name),
                     orr_arena_string(&self->arena, found->Config->Description), found->State.Bytes,
                     found->State.Msgs ? found->State.LastTime : found->Created};
    self->bytes += (double)found->State.Bytes;
}

static int compare_ages(const void *a, const void *b) {
    return ORR_COMPARE(((const old_stream *)a)->written_ns, ((const old_stream *)b)->written_ns);
}

// A match is listed before its stream is made, and only the bucket's leader is believed that it no longer is.
static bool is_finished(tidying *self, const old_stream *stream) {
    entry listed = {match_key(stream->match)};
    placement place;
    bool finished = bucket_read(&self->owner->bucket, &listed, NULL) &&
                    (listed.value.size == 0 || (entry_get(&listed, &placement_table, &place, &self->arena) &&
                                                strcmp(place.stream, stream->name) != 0));
    orr_buffer_free(&listed.value);
    return finished;
}

static void prune(errand *which) {
    tidying *self = (tidying *)which;
    const cluster *owner = self->owner;
    const record_options *caps = owner->setup.record;
    stream_list(&owner->bus, take_stream, self, NULL);
    ORR_SORT(&self->streams, compare_ages);
    for (uint32_t i = 0; i < self->streams.count && !owner->stopping; i++) {
        const old_stream *each = &self->streams.items[i];
        bool too_old = caps->max_days > 0 &&
                       (double)(nats_NowInNanoSeconds() - each->written_ns) > caps->max_days * 86400e9;
        if (!too_old && (caps->max_mib == 0 || self->bytes <= caps->max_mib * (1 << 20))) break;
        if (!is_finished(self, each) || !stream_delete(&owner->bus, each->name, NULL)) continue;
        self->bytes -= (double)each->bytes;
        metric_add(&pruned, 0, 1);
        log_info("deleted a recording", LOG_TEXT("stream", each->name),
                 LOG_TEXT("cap", too_old ? "age" : "size"));
    }
}

static void finish_pruning(errand *which) {
    tidying *self = (tidying *)which;
    uint64_t now_ns = uv_hrtime();
    self->owner->tidy_ns =
        now_ns + ORR_MIN(ORR_MAX(LEAST_REST_NS, RESTS_FOR * (now_ns - self->began_ns)), TOMBSTONES_LAST_NS);
    ORR_RELEASE_ARRAY(&self->streams);
    orr_arena_free(&self->arena);
    orr_free(self);
}

void janitor_sweep(cluster *self) {
    const record_options *caps = self->setup.record;
    uint64_t now_ns = uv_hrtime();
    if (now_ns < self->tidy_ns || self->draining) return;
    self->tidy_ns = now_ns + LEAST_REST_NS;
    if (now_ns > TOMBSTONES_LAST_NS)
        directory_forget(&self->directory, now_ns - TOMBSTONES_LAST_NS, janitor_purge, self);
    if ((caps->max_days == 0 && caps->max_mib == 0) || !directory_is_steward(&self->directory)) return;
    tidying *job = orr_alloc(sizeof *job);
    *job = (tidying){{prune, finish_pruning}, self, .began_ns = now_ns};
    self->tidy_ns = NEVER;
    errand_start(&self->errands, &job->errand);
}
