// A match's stay on this node: adopting it from its stream, dropping it, and unlisting it when it is over.
#include "server/cluster/state.h"

#include "base/error.h"
#include "server/cluster/salvage.h"
#include "server/daemon/opening.h"
#include "server/net/log.h"
#include "server/net/metrics.h"

enum { MOST_REMOVALS = 15, BETWEEN_REMOVALS_MS = 200, FAILURES_TO_BELIEVE = 8 };
static const uint64_t FIRST_RETRY_NS = 100000000, LONGEST_RETRY_NS = 30000000000;

METRIC(adoption_time, HISTOGRAM, "orrery_cluster_adoption_seconds",
       "From claiming a match's stream to running it.");
METRIC(failed_adoptions, COUNTER, "orrery_cluster_failed_adoptions_total",
       "Attempts to adopt a match that failed.");
METRIC(fenced, COUNTER, "orrery_cluster_fenced_total",
       "Matches dropped here because another node had taken them.");

berth *berth_create(cluster *owner, listing *listed, const char *stream) {
    berth *self = orr_alloc(sizeof *self);
    *self = (berth){.owner = owner, .listed = listed, .stream = nats_name_of("%s", stream)};
    owner->berths++;
    return listed->berth = self;
}

void berth_occupy(berth *self, room *opened) {
    self->room = opened;
    opened->berth = self;
    if (self->owner->started) scheduler_wake(self->owner->hub->stage.scheduler, match_actor(opened->match));
}

void berth_release(berth *self) {
    cluster *owner = self->owner;
    listing *listed = self->listed;
    listed->berth = NULL;
    owner->berths--;
    journal_release(self->journal);
    orr_buffer_free(&self->removal.value);
    orr_free(self);
    steward_review(owner, listed);
}

void berth_abandon(berth *self) {
    journal_vault(self->journal)->lost = true;
    hub_notice_writes(self->owner->hub);
    if (self->room->closing) return;
    room_depart(self->room);
    if (self->owner->stopping) return;
    metric_add(&fenced, 0, 1);
    log_warning("a match is fenced off from this node", LOG_TEXT("match", self->listed->name));
}

bool read_own_entry(const cluster *self, const char *stream, entry *found, bool *own, orr_error *error) {
    if (!bucket_read(&self->bucket, found, error)) return false;
    orr_arena arena = {0};
    placement place;
    *own = entry_get(found, &placement_table, &place, &arena) && place.node == self->id &&
           strcmp(place.stream, stream) == 0;
    orr_arena_free(&arena);
    return true;
}

// If this fails, the match is adopted again, and found to be over.
void remove_own_entry(const cluster *self, const char *stream, entry *found) {
    for (int i = 0; i < MOST_REMOVALS && !self->stopping; i++, uv_sleep(BETWEEN_REMOVALS_MS)) {
        bool own = false;
        if (!read_own_entry(self, stream, found, &own, NULL)) continue;
        if (own) found->value.size = 0;
        if (!own || bucket_replace(&self->bucket, found, NULL)) return;
    }
}

static void vacate(errand *which) {
    berth *self = (berth *)which;
    remove_own_entry(self->owner, self->stream.text, &self->removal);
    if (journal_vault(self->journal)->taken_bytes == 0)
        stream_delete(&self->owner->bus, self->stream.text, NULL);
}

static void finish_vacating(errand *which) {
    berth *self = (berth *)which;
    self->end = VACATED;
    cluster_announce(self->owner, &self->removal);
    hub_notice_writes(self->owner->hub);
}

bool berth_vacate(berth *self) {
    if (self->end == STAYING) {
        self->end = VACATING;
        self->vacating = (errand){vacate, finish_vacating};
        self->removal.key = match_key(self->listed->name);
        errand_start(&self->owner->errands, &self->vacating);
    }
    return self->end == VACATED;
}

typedef struct adoption {
    errand errand; // first, so that it can be cast
    berth *berth;
    restore_options options;
    uint64_t began_ns;
    bool last_chance; // for a stream that could not be found
    entry listed;
    restored_match restored;
    orr_error error;
} adoption;

// The leader is asked first, so that a node with old news fences nobody.
static void adopt(errand *which) {
    adoption *self = (adoption *)which;
    const cluster *owner = self->berth->owner;
    const char *stream = self->berth->stream.text;
    bool own = false;
    slice claim = {0};
    if (owner->stopping || !read_own_entry(owner, stream, &self->listed, &own, &self->error) || !own) return;
    bool claimed = stream_claim(&owner->bus, stream, owner->id, &claim, &self->error);
    if (claimed ? claim.resume.episode == 0 : self->error.status == ORR_NOT_FOUND && self->last_chance) {
        log_warning("a match has no recording, and is removed", LOG_TEXT("stream", stream));
        remove_own_entry(owner, stream, &self->listed);
        if (claimed) stream_delete(&owner->bus, stream, NULL);
    } else if (claimed &&
               salvage(&self->restored, &owner->bus, stream, &claim, &self->options, &self->error)) {
        self->berth->journal = journal_open(owner->shipper, stream, &claim);
        self->restored.file = (orr_chunk_writer){journal_last_tape(self->berth->journal), claim.resume.size};
    }
}

static void run_adopted(adoption *self) {
    berth *place = self->berth;
    cluster *owner = place->owner;
    self->restored.name = place->listed->name;
    match_origin origin = {
        .restored = &self->restored, .same_recording = true, .vault = journal_vault(place->journal)};
    berth_occupy(place, open_restored(owner->hub, origin));
    metric_observe(&adoption_time, 0, uv_hrtime() - self->began_ns);
    post_note(&owner->post, EVERY_NODE, (note){NOTE_TAKEN, .name = place->listed->name});
    steward_review(owner, place->listed);
    routing_retry(owner);
}

static void note_failure(listing *listed, const orr_error *error) {
    listed->retry_ns =
        uv_hrtime() + ORR_MIN(FIRST_RETRY_NS << ORR_MIN(listed->failures, 16U), LONGEST_RETRY_NS);
    // An election ends when it will, and is no reason to try less often.
    listed->failures += error->status != ORR_SYSTEM_ERROR;
    if (error->status == ORR_OK) return;
    metric_add(&failed_adoptions, 0, 1);
    log_warning("a match cannot be adopted yet", LOG_TEXT("match", listed->name),
                LOG_TEXT("error", error->message));
}

static void finish_adoption(errand *which) {
    adoption *self = (adoption *)which;
    berth *place = self->berth;
    cluster *owner = place->owner;
    if (place->journal && !owner->stopping) {
        run_adopted(self);
    } else {
        note_failure(place->listed, &self->error);
        cluster_announce(owner, &self->listed);
        berth_release(place);
    }
    restored_match_free(&self->restored);
    orr_buffer_free(&self->listed.value);
    orr_free(self);
}

void berth_adopt(cluster *owner, listing *listed) {
    const stage *shared = &owner->hub->stage;
    adoption *job = orr_alloc(sizeof *job);
    *job = (adoption){{adopt, finish_adoption},
                      berth_create(owner, listed, listed->place.stream),
                      {scheduler_host(shared->scheduler), shared->limits},
                      uv_hrtime(),
                      listed->failures >= FAILURES_TO_BELIEVE,
                      {match_key(listed->name)}};
    errand_start(&owner->errands, &job->errand);
}
