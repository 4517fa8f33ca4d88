// A node's life: joining, taking in what it hears, draining and leaving.
#include "server/cluster/state.h"

#include "base/error.h"
#include "server/net/health.h"
#include "server/net/log.h"
#include "server/net/metrics.h"

#include <time.h>

enum { SWEEP_EVERY_MS = 100, RENEWALS_IN_A_FAILOVER = 6, BETWEEN_TRIES_MS = 200 };
// Longer than NATS takes to elect its first leaders.
static const uint64_t JOIN_WITHIN_NS = 30000000000;

METRIC(nodes, GAUGE, "orrery_cluster_nodes", "Nodes that are alive, as this one sees them.");
METRIC(failed_renewals, COUNTER, "orrery_cluster_failed_renewals_total",
       "Times that this node could not renew its lease.");

static void take_entry(cluster *self, const entry *changed) {
    listing *listed = directory_take(&self->directory, changed);
    if (listed) steward_review(self, listed);
    revocation_take(self, changed);
}

void cluster_announce(cluster *self, const entry *changed) {
    if (changed->revision == 0) return;
    post_note(&self->post, EVERY_NODE,
              (note){NOTE_ENTRY, .name = changed->key.text, .number = changed->revision,
                     .data = orr_buffer_bytes(&changed->value)});
    take_entry(self, changed);
    routing_retry(self);
}

static void hear_note(void *user, const note *heard) {
    cluster *self = user;
    if (self->stopping) return;
    if (heard->type == NOTE_ENTRY && heard->name) {
        entry changed = {nats_name_of("%s", heard->name), heard->number};
        orr_buffer_append(&changed.value, heard->data.data, heard->data.size);
        take_entry(self, &changed);
        orr_buffer_free(&changed.value);
        routing_retry(self);
    } else if (heard->type == NOTE_TAKEN) {
        steward_hear_taken(self, heard->name);
    } else if (heard->type == NOTE_TUNNEL) {
        tunnels_hear(&self->tunnels, heard);
    } else {
        census_hear(self, heard);
    }
}

// A node that may have died before this one came gets no match until it has been heard from.
static void doubt_old_leases(cluster *self, const scout_report *report) {
    int64_t newest_ns = report->changes.items[report->changes.count - 1].time_ns;
    for (const entry *each = report->changes.items; each < report->changes.items + report->changes.count;
         each++)
        for (peer *node = self->directory.peers.items;
             node < self->directory.peers.items + self->directory.peers.count; node++)
            if (node->key.revision == each->revision && node->id != self->id)
                node->stale = newest_ns - each->time_ns > (int64_t)self->directory.failover_ns / 2;
}

static void hear_scout(void *user, const scout_report *report) {
    cluster *self = user;
    if (self->stopping) return;
    if (report->from_scratch) directory_doubt_all(&self->directory);
    for (uint32_t i = 0; i < report->changes.count; i++) {
        directory_take(&self->directory, &report->changes.items[i]);
        revocation_take(self, &report->changes.items[i]);
    }
    if (report->from_scratch) doubt_old_leases(self, report);
    if (report->good) {
        directory_note_sync(&self->directory, report->began_ns);
        shipper_extend_lease(self->shipper, report->began_ns + ns_of(self->setup.node->lease_s));
    } else {
        metric_add(&failed_renewals, 0, 1);
        log_debug("the lease was not renewed", LOG_TEXT("error", report->error.message));
    }
    if (self->directory.addresses_changed) addresses_update(self);
    steward_review_all(self);
    routing_retry(self);
}

static void update_lease(cluster *self) {
    const hub *own = self->hub;
    lease now = {self->name.text,  self->setup.node->advertise,
                 ORR_RELEASE,      ORR_MAX(scheduler_host(own->stage.scheduler).workers, 1),
                 own->max_matches, .draining = self->draining};
    for (uint32_t i = 0; i < own->directory.count; i++) {
        const room *each = own->directory.items[i];
        if (each->loading) continue;
        now.matches++;
        now.clients += each->clients.count;
        now.bodies += match_glance_at(each->match, 0).bodies;
    }
    scout_set_lease(&self->scout, &now);
}

static void tell_health(const cluster *self) {
    int64_t alive = 0;
    for (uint32_t i = 0; i < self->directory.peers.count; i++) alive += self->directory.peers.items[i].alive;
    metric_set(&nodes, 0, alive);
    bool in_touch = uv_hrtime() - self->directory.synced_ns < self->directory.failover_ns;
    health_set_warning("cluster", in_touch ? NULL : "NATS does not answer");
    health_hold_back(shipper_has_lease(self->shipper) ? NULL : "the lease has lapsed");
}

static void on_sweep(uv_timer_t *timer) {
    cluster *self = timer->data;
    update_lease(self);
    tell_health(self);
    steward_review_all(self);
    tunnels_sweep(&self->tunnels, &self->directory);
    routing_retry(self);
    census_sweep(self);
    janitor_sweep(self);
}

// Older nodes have lower ones.
static node_id invent_id(void) {
    uint32_t salt = 0;
    uv_random(NULL, NULL, &salt, sizeof salt, 0, NULL);
    return (uint64_t)time(NULL) << 32U | salt;
}

static bool reach_bucket(cluster *self, orr_error *error) {
    uint64_t give_up_ns = uv_hrtime() + JOIN_WITHIN_NS;
    for (bool said = false;; said = true, uv_sleep(BETWEEN_TRIES_MS)) {
        if (bucket_open(&self->bucket, &self->bus, self->setup.node->replicas, error) &&
            scout_look_now(&self->scout, error))
            return true;
        if (error->status == ORR_UNSUPPORTED || uv_hrtime() > give_up_ns) return false;
        if (!said) log_info("waiting for JetStream", LOG_TEXT("error", error->message));
    }
}

static cluster *create(const cluster_setup *setup) {
    cluster *self = setup->hub->cluster = orr_alloc(sizeof *self);
    *self = (cluster){*setup, setup->hub, invent_id(), label_of(setup->node->name),
                      setup->port_options->allow_origin};
    if (!setup->node->name) uv_os_gethostname(self->name.text, &(size_t){sizeof self->name.text});
    setup->hub->node_name = self->name.text;
    uint64_t failover_ns = ns_of(setup->node->failover_s);
    self->directory = (directory){self->id, failover_ns};
    self->scout = (scout){&self->bucket,      &self->errands,
                          node_key(self->id), failover_ns / RENEWALS_IN_A_FAILOVER,
                          hear_scout,         self};
    self->tunnels = (tunnels){&self->post, guest_arrive, self};
    scout_open(&self->scout);
    update_lease(self);
    uv_timer_init(setup->hub->loop, &self->sweeper);
    self->sweeper.data = self;
    return self;
}

bool cluster_open(const cluster_setup *setup, orr_error *error) {
    cluster *self = create(setup);
    hub *own = setup->hub;
    bool has_threads = errands_open(&self->errands, own->loop, MOST_ERRAND_THREADS, error);
    has_threads = errands_open(&self->foundings, own->loop, MOST_ERRAND_THREADS, error) && has_threads;
    if (!has_threads || !bus_open(&self->bus, setup->nats, error)) return false;
    self->post = (post_office){&self->bus, self->id, &self->errands, hear_note, self};
    if (!post_open(&self->post, own->loop, error)) return false;
    self->shipper = shipper_open(&self->bus, self->id, (size_t)(setup->record->buffer_mib * (1 << 20)),
                                 hub_notice_writes, own, error);
    if (!self->shipper || !reach_bucket(self, error) || !scout_start(&self->scout, error)) return false;
    log_info("joined a cluster", LOG_TEXT("cluster", setup->nats->cluster), LOG_TEXT("node", self->name.text),
             LOG_NUMBER("replicas", self->bucket.replicas));
    return true;
}

void cluster_start(cluster *self) {
    if (!self) return;
    self->started = true;
    uv_timer_start(&self->sweeper, on_sweep, 0, SWEEP_EVERY_MS);
}

const char *cluster_why_unwell(const cluster *self) {
    return self && self->scout.shut_out ? "NATS has closed the connection for good" : NULL;
}

bool cluster_has_matches(const cluster *self) {
    return self && directory_oldest(&self->directory);
}

bool cluster_drain(cluster *self) {
    if (!self) return true;
    self->draining = true;
    peer *own = directory_peer(&self->directory, self->id);
    if (own) own->lease.draining = true;
    update_lease(self);
    scout_hurry(&self->scout);
    uint64_t give_up_ns = uv_hrtime() + ns_of(self->setup.node->drain_s);
    while (self->started && uv_hrtime() < give_up_ns && (steward_drain(self) || self->requests_abroad > 0))
        uv_run(self->hub->loop, UV_RUN_ONCE);
    bool drained = self->berths == 0;
    if (self->started && !drained)
        log_error("time ran out for handing matches over", LOG_NUMBER("matches", self->berths));
    self->stopping = true;
    steward_review_all(self);
    census_sweep(self);
    return drained;
}

void cluster_close(cluster *self) {
    if (!self) return;
    uv_close((uv_handle_t *)&self->sweeper, NULL);
    entry resignation = scout_stop(&self->scout);
    errands_close(&self->foundings);
    errands_close(&self->errands);
    shipper_close(self->shipper);
    if (!self->post.bus) return;
    cluster_announce(self, &resignation);
    tunnels_sweep(&self->tunnels, NULL);
    post_close(&self->post);
}

void cluster_free(cluster *self) {
    if (!self) return;
    bus_close(&self->bus);
    errands_free(&self->foundings);
    errands_free(&self->errands);
    if (self->post.bus) post_free(&self->post);
    shipper_free(self->shipper);
    scout_free(&self->scout);
    tunnels_free(&self->tunnels);
    directory_free(&self->directory);
    ORR_RELEASE_ARRAY(&self->waiting);
    ORR_RELEASE_ARRAY(&self->census.awaited);
    orr_buffer_free(&self->census.rows);
    orr_buffer_free(&self->origins);
    orr_buffer_free(&self->viewer_sources);
    orr_free(self);
}
