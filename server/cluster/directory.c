// A node's copy of the bucket.
#include "server/cluster/directory.h"

#include <inttypes.h>
#include <stdlib.h>
#include <uv.h>

// In bodies. docs/load.md has the costs behind these.
static const double COST_OF_A_MATCH = 20, COST_OF_A_CLIENT = 5;
static const uint64_t PROMISE_LASTS_NS = 2000000000;

static void free_listing(listing *self) {
    orr_arena_free(&self->arena);
    orr_free(self);
}

void directory_free(directory *self) {
    for (uint32_t i = 0; i < self->listings.count; i++) free_listing(self->listings.items[i]);
    ORR_RELEASE_ARRAY(&self->listings);
    ORR_RELEASE_ARRAY(&self->peers);
}

nats_name node_key(node_id id) {
    return nats_name_of(NODE_KEYS "%016" PRIx64, id);
}

nats_name match_key(const char *match) {
    return nats_name_of(MATCH_KEYS "%s", match);
}

peer *directory_peer(const directory *self, node_id id) {
    for (uint32_t i = 0; i < self->peers.count; i++)
        if (self->peers.items[i].id == id) return &self->peers.items[i];
    return NULL;
}

// Where the name is, or would go.
static uint32_t place_of(const directory *self, const char *match) {
    uint32_t low = 0, high = self->listings.count;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (strcmp(self->listings.items[middle]->name, match) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool is_at(const directory *self, uint32_t place, const char *match) {
    return place < self->listings.count && strcmp(self->listings.items[place]->name, match) == 0;
}

listing *directory_find(const directory *self, const char *match) {
    uint32_t place = place_of(self, match);
    return is_at(self, place, match) ? self->listings.items[place] : NULL;
}

listing *directory_add(directory *self, const char *match) {
    uint32_t place = place_of(self, match);
    if (is_at(self, place, match)) return self->listings.items[place];
    listing **end = ORR_APPEND(&self->listings), **at = &self->listings.items[place];
    memmove(at + 1, at, (size_t)(end - at) * sizeof *at);
    *at = orr_alloc(sizeof **at);
    snprintf((*at)->name, sizeof(*at)->name, "%s", match);
    (*at)->key.seen_ns = uv_hrtime();
    return *at;
}

static bool is_news(sighting *known, const entry *changed) {
    if (changed->revision <= known->revision) return false;
    known->revision = changed->revision;
    known->seen_ns = uv_hrtime();
    return true;
}

static void take_lease(directory *self, node_id id, const entry *changed) {
    peer *node = directory_peer(self, id);
    if (!node) *(node = ORR_APPEND(&self->peers)) = (peer){id};
    if (!is_news(&node->key, changed)) return;
    orr_arena arena = {0};
    lease read;
    node->alive = node->key.present = entry_get(changed, &lease_table, &read, &arena);
    node->stale = false;
    if (node->alive) {
        label address = label_of(read.address && is_plain_address(read.address) ? read.address : NULL);
        self->addresses_changed = self->addresses_changed || strcmp(address.text, node->address.text) != 0;
        node->name = label_of(read.name);
        node->address = address;
        read.name = read.address = read.release = NULL;
        node->lease = read;
    }
    orr_arena_free(&arena);
}

// A match may be heard of before its node is.
static peer *holder_of(directory *self, const listing *listed) {
    peer *node = directory_peer(self, listed->place.node);
    if (!node)
        *(node = ORR_APPEND(&self->peers)) = (peer){
            listed->place.node, {.seen_ns = uv_hrtime(), .present = true}, .alive = true, .stale = true};
    return node;
}

static void unlist(directory *self, listing *listed) {
    if (listed->key.present) holder_of(self, listed)->matches--;
    listed->key.present = false;
}

static listing *take_placement(directory *self, const char *match, const entry *changed) {
    listing *listed = directory_add(self, match);
    if (!is_news(&listed->key, changed)) return NULL;
    unlist(self, listed);
    orr_arena_reset(&listed->arena);
    listed->failures = listed->retry_ns = 0;
    listed->key.present = entry_get(changed, &placement_table, &listed->place, &listed->arena);
    if (!listed->key.present) return listed;
    peer *node = holder_of(self, listed);
    node->matches++;
    node->promised -= node->promised > 0;
    return listed;
}

listing *directory_take(directory *self, const entry *changed) {
    const char *key = changed->key.text;
    if (strncmp(key, NODE_KEYS, strlen(NODE_KEYS)) == 0)
        take_lease(self, strtoull(key + strlen(NODE_KEYS), NULL, 16), changed);
    if (strncmp(key, MATCH_KEYS, strlen(MATCH_KEYS)) != 0 ||
        strlen(key += strlen(MATCH_KEYS)) >= sizeof((listing *)0)->name)
        return NULL;
    return take_placement(self, key, changed);
}

// No clock is compared with another machine's. Silence counts only while this node's own lease was being
// renewed, so that nobody is blamed for an election in NATS, or for this node's having been frozen.
void directory_note_sync(directory *self, uint64_t began_ns) {
    if (uv_hrtime() - self->synced_ns > self->failover_ns / 2) self->watching_ns = uv_hrtime();
    self->synced_ns = began_ns;
    for (peer *node = self->peers.items; node < self->peers.items + self->peers.count; node++) {
        if (began_ns > ORR_MAX(node->key.seen_ns, self->watching_ns) + self->failover_ns) node->alive = false;
        if (began_ns > node->promised_ns + PROMISE_LASTS_NS) node->promised = 0;
    }
}

void directory_doubt_all(directory *self) {
    for (uint32_t i = 0; i < self->peers.count; i++) self->peers.items[i].key.revision = 0;
    for (uint32_t i = 0; i < self->listings.count; i++) {
        unlist(self, self->listings.items[i]);
        self->listings.items[i]->key = (sighting){.seen_ns = uv_hrtime()};
    }
}

void directory_forget(directory *self, uint64_t before_ns, void (*purge)(void *user, const entry *old),
                      void *user) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < self->listings.count; i++) {
        listing *each = self->listings.items[i];
        if (each->key.present || each->berth || each->busy || each->key.seen_ns >= before_ns) {
            self->listings.items[kept++] = each;
            continue;
        }
        purge(user, &(entry){match_key(each->name), each->key.revision});
        free_listing(each);
    }
    self->listings.count = kept;
    for (uint32_t i = self->peers.count; i-- > 0;) {
        peer *each = &self->peers.items[i];
        if (each->alive || each->matches > 0 || each->key.seen_ns >= before_ns) continue;
        purge(user, &(entry){node_key(each->id), each->key.revision});
        *each = self->peers.items[--self->peers.count];
        self->addresses_changed = true;
    }
}

bool directory_is_alive(const directory *self, node_id id) {
    const peer *node = directory_peer(self, id);
    return node && node->alive;
}

static bool takes_matches(const peer *node) {
    return node->alive && !node->stale && !node->lease.draining;
}

bool directory_is_steward(const directory *self) {
    node_id oldest = UINT64_MAX;
    for (uint32_t i = 0; i < self->peers.count; i++)
        if (takes_matches(&self->peers.items[i])) oldest = ORR_MIN(oldest, self->peers.items[i].id);
    return oldest == self->own;
}

static double bodies_in_a_match(const directory *self) {
    double bodies = 0, matches = 0;
    for (const peer *node = self->peers.items; node < self->peers.items + self->peers.count; node++) {
        bodies += node->alive ? (double)node->lease.bodies : 0;
        matches += node->alive ? node->lease.matches : 0;
    }
    return bodies / ORR_MAX(matches, 1);
}

// A match that its lease does not count yet is taken to be an average one.
static double load_of(const peer *node, double bodies_each) {
    double matches = node->matches + node->promised;
    double bodies = ORR_MAX(0, (double)node->lease.bodies + (matches - node->lease.matches) * bodies_each);
    return (bodies + matches * COST_OF_A_MATCH + node->lease.clients * COST_OF_A_CLIENT) /
           node->lease.threads;
}

static bool is_full(const peer *node) {
    return node->matches + node->promised >= node->lease.max_matches;
}

static bool is_fitter(const peer *node, const peer *other, double bodies_each) {
    if (is_full(node) != is_full(other)) return is_full(other);
    return load_of(node, bodies_each) < load_of(other, bodies_each);
}

node_id directory_choose(directory *self, bool is_new) {
    double bodies_each = bodies_in_a_match(self);
    peer *best = NULL;
    for (peer *node = self->peers.items; node < self->peers.items + self->peers.count; node++)
        if (takes_matches(node) && (!best || is_fitter(node, best, bodies_each))) best = node;
    if (!best || (is_new && is_full(best))) return 0;
    best->promised++;
    best->promised_ns = uv_hrtime();
    return best->id;
}

listing *directory_oldest(const directory *self) {
    listing *oldest = NULL;
    for (uint32_t i = 0; i < self->listings.count; i++) {
        listing *each = self->listings.items[i];
        if (each->key.present && (!oldest || each->place.created_s < oldest->place.created_s)) oldest = each;
    }
    return oldest;
}

bool directory_has_heirs(const directory *self) {
    for (uint32_t i = 0; i < self->peers.count; i++)
        if (takes_matches(&self->peers.items[i]) && self->peers.items[i].id != self->own) return true;
    return false;
}
