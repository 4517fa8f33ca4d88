// Making this node agree with the directory: it adopts what is listed as its own and drops what is not. It
// finds heirs for its own matches when it drains, and as the steward for those of nodes that have died.
#include "server/cluster/state.h"

#include "server/net/log.h"
#include "server/net/metrics.h"

#include <math.h>

// Few at once, so that no match stands still behind the others.
enum { MOST_HANDED_AT_ONCE = 4 };
static const uint64_t TAKEN_WITHIN_NS = 2000000000, RETRY_AFTER_NS = 200000000;

enum { FAILOVER, HANDOVER };
static const char *const causes[] = {[FAILOVER] = "failover", [HANDOVER] = "handover", NULL};

METRIC(moves, COUNTER, "orrery_cluster_moves_total", "Matches that this node has given to an heir.",
       .label = "cause", .values = causes);
METRIC(handover_time, HISTOGRAM, "orrery_cluster_handover_seconds",
       "From stopping a match here to hearing that its heir runs it.");
METRIC(listed_matches, GAUGE, "orrery_cluster_matches", "Matches in the whole cluster.");
METRIC(orphans, GAUGE, "orrery_cluster_orphaned_matches", "Matches whose node is not alive.");

typedef struct bequest {
    errand errand; // first, so that it can be cast
    cluster *owner;
    listing *listed;
    node_id from, to;
    entry written;
    bool made;
} bequest;

// If it has moved meanwhile, the entry is left saying where to.
static void bequeath(errand *which) {
    bequest *self = (bequest *)which;
    const bucket *store = &self->owner->bucket;
    orr_arena arena = {0};
    placement place;
    if (!self->owner->stopping && bucket_read(store, &self->written, NULL) &&
        entry_get(&self->written, &placement_table, &place, &arena) && place.node == self->from) {
        place.node = self->to;
        entry_set(&self->written, &placement_table, &place);
        self->made = bucket_replace(store, &self->written, NULL);
    }
    orr_arena_free(&arena);
}

static void finish_bequest(errand *which) {
    bequest *self = (bequest *)which;
    cluster *owner = self->owner;
    const peer *heir = directory_peer(&owner->directory, self->to);
    if (self->made) {
        unsigned cause = self->from == owner->id ? HANDOVER : FAILOVER;
        metric_add(&moves, cause, 1);
        log_info("a match moves", LOG_TEXT("match", self->listed->name), LOG_TEXT("cause", causes[cause]),
                 LOG_TEXT("to", heir ? heir->name.text : NULL));
    }
    self->listed->busy = false;
    self->listed->retry_ns = uv_hrtime() + RETRY_AFTER_NS;
    cluster_announce(owner, &self->written);
    orr_buffer_free(&self->written.value);
    orr_free(self);
}

static void find_heir(cluster *self, listing *listed) {
    node_id heir = directory_choose(&self->directory, false);
    if (!heir) return;
    bequest *job = orr_alloc(sizeof *job);
    *job = (bequest){{bequeath, finish_bequest}, self, listed,
                     listed->place.node,         heir, {match_key(listed->name)}};
    listed->busy = true;
    errand_start(&self->errands, &job->errand);
}

static bool is_own(const cluster *self, const listing *listed) {
    return listed->key.present && listed->place.node == self->id;
}

static bool is_orphan(const cluster *self, const listing *listed) {
    return listed->key.present && !directory_is_alive(&self->directory, listed->place.node);
}

static void review_berth(const cluster *self, berth *place) {
    if (!place->room || place->end != STAYING) return;
    bool keeps = is_own(self, place->listed) && strcmp(place->listed->place.stream, place->stream.text) == 0;
    if (!keeps || journal_vault(place->journal)->lost || self->stopping) berth_abandon(place);
}

void steward_review(cluster *self, listing *listed) {
    if (listed->berth) review_berth(self, listed->berth);
    if (listed->berth || listed->busy || !self->started || self->stopping || uv_hrtime() < listed->retry_ns)
        return;
    if (is_own(self, listed) && !self->draining)
        berth_adopt(self, listed);
    else if (is_own(self, listed) ||
             (is_orphan(self, listed) && !self->draining && directory_is_steward(&self->directory)))
        find_heir(self, listed);
}

void steward_review_all(cluster *self) {
    int64_t present = 0, orphaned = 0;
    for (uint32_t i = 0; i < self->directory.listings.count; i++) {
        listing *each = self->directory.listings.items[i];
        steward_review(self, each);
        present += each->key.present;
        orphaned += is_orphan(self, each);
    }
    metric_set(&listed_matches, 0, present);
    metric_set(&orphans, 0, orphaned);
}

void steward_hear_taken(cluster *self, const char *name) {
    listing *listed = name ? directory_find(&self->directory, name) : NULL;
    if (!listed || !listed->handing_ns) return;
    uint64_t pause_ns = uv_hrtime() - listed->handing_ns;
    listed->handing_ns = 0;
    metric_observe(&handover_time, 0, pause_ns);
    log_info("a match was handed over", LOG_TEXT("match", name),
             LOG_NUMBER("pause_ms", round((double)pause_ns / 1e6)));
}

static bool is_on_its_way(const listing *listed, bool has_heirs) {
    return listed->handing_ns &&
           (listed->berth || (has_heirs && uv_hrtime() - listed->handing_ns < TAKEN_WITHIN_NS));
}

// While NATS is electing, a match is better left running here.
bool steward_drain(cluster *self) {
    const directory *known = &self->directory;
    bool has_heirs = directory_has_heirs(known), unplaced = false;
    bool in_touch = uv_hrtime() - known->synced_ns < known->failover_ns / 2;
    uint32_t moving = 0;
    for (uint32_t i = 0; i < known->listings.count; i++) {
        moving += is_on_its_way(known->listings.items[i], has_heirs);
        unplaced = unplaced || is_own(self, known->listings.items[i]);
    }
    for (uint32_t i = 0;
         i < known->listings.count && in_touch && (moving < MOST_HANDED_AT_ONCE || !has_heirs); i++) {
        berth *place = known->listings.items[i]->berth;
        if (!place || !place->room || place->room->closing || place->room->loading ||
            journal_is_behind(place->journal))
            continue;
        place->listed->handing_ns = uv_hrtime();
        room_depart(place->room);
        moving++;
    }
    return self->berths > 0 || moving > 0 || (unplaced && has_heirs);
}
