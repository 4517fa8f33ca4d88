// Deciding where each of a client's messages is served, and holding it while that is not known.
#include "server/cluster/state.h"

#include "base/error.h"
#include "schema/text.h"

enum { MOST_HOPS = 3, MOST_PARKED = 64 };
// On top of --failover.
static const uint64_t PATIENCE_NS = 12000000000;

typedef struct route {
    enum { HERE, ELSEWHERE, UNSETTLED, TURNED_AWAY } way;
    node_id node;
    const char *match; // or NULL
} route;

detour *detour_of(client *which) {
    if (which->detour) return which->detour;
    which->detour = orr_alloc(sizeof *which->detour);
    *which->detour = (detour){which->hub->cluster, which};
    return which->detour;
}

// An admin is read on for a while, so that its pings show that this node is alive.
void detour_pace(detour *self) {
    session *own = &self->client->session;
    link_pause(own->link, self->waiting.count > (own->welcomed ? MOST_PARKED : 0) || legs_are_full(self));
}

void detour_drained(detour *self) {
    legs_go_on(self);
}

void detour_close(detour *self) {
    cluster *owner = self->owner;
    for (uint32_t i = 0; self->listed && i < owner->waiting.count; i++)
        if (owner->waiting.items[i] == self)
            owner->waiting.items[i] = owner->waiting.items[--owner->waiting.count];
    legs_close(self);
    for (uint32_t i = 0; i < self->waiting.count; i++) orr_buffer_free(&self->waiting.items[i].payload);
    ORR_RELEASE_ARRAY(&self->waiting);
    ORR_RELEASE_ARRAY(&self->legs);
    orr_buffer_free(&self->hello.payload);
    orr_free(self);
}

static void park(detour *self, orr_bytes payload, uint64_t since_ns) {
    parked *added = ORR_APPEND(&self->waiting);
    *added = (parked){.since_ns = since_ns};
    orr_buffer_append(&added->payload, payload.data, payload.size);
    if (!self->listed) *ORR_APPEND(&self->owner->waiting) = self;
    self->listed = true;
    link_admit(self->client->session.link);
    detour_pace(self);
    scout_hurry(&self->owner->scout);
}

void detour_turn_back(detour *self) {
    park(self, orr_buffer_bytes(&self->hello.payload), self->hello.since_ns);
}

void cluster_route_again(client *from, orr_bytes payload) {
    park(detour_of(from), payload, uv_hrtime());
}

// That there is no such match is believed only of a directory that is newer than the question.
static route find_nothing(const cluster *self, const char *name, uint64_t since_ns) {
    return (route){self->directory.synced_ns > since_ns ? HERE : UNSETTLED, .match = name};
}

static route find_match(const cluster *self, const char *name, uint64_t since_ns) {
    const listing *listed = directory_find(&self->directory, name);
    const room *local = listed && listed->berth ? listed->berth->room : NULL;
    if (local && !local->moving) return (route){HERE, .match = name};
    if (!listed || (!listed->key.present && !listed->berth)) return find_nothing(self, name, since_ns);
    node_id holder = listed->place.node;
    bool reachable =
        listed->key.present && holder != self->id && directory_is_alive(&self->directory, holder);
    return (route){reachable ? ELSEWHERE : UNSETTLED, holder, name};
}

// The command line's, or else the oldest.
static const char *default_match(const cluster *self) {
    const char *own = self->hub->stage.own_name;
    const listing *listed = own ? directory_find(&self->directory, own) : NULL;
    if (!listed || !listed->key.present) listed = directory_oldest(&self->directory);
    return listed ? listed->name : NULL;
}

// A client gives up on a hello that has waited, here or in a frozen node, and says another elsewhere. The old
// one must not then take the seat from the new.
static bool is_abandoned(const client *from) {
    const grant *granted = &from->session.grant;
    return (granted->role == ORR_PLAYER || label_text(&granted->player)) &&
           link_has_hung_up(from->session.link);
}

// A relayed hello is never relayed on, so that no client depends on more than two nodes.
static route route_hello(const cluster *self, const client *from, const orr_message *hello,
                         uint64_t since_ns) {
    if (is_abandoned(from)) return (route){TURNED_AWAY};
    const char *name = hello->match ? hello->match : label_text(&from->session.grant.match);
    if (!name) name = from->joins[0] ? from->joins : default_match(self);
    route found = hello->lobby ? (route){HERE}
                  : name       ? find_match(self, name, since_ns)
                               : find_nothing(self, NULL, since_ns);
    bool would_stay = found.way == HERE && found.match;
    if (from->hops ? found.way == ELSEWHERE : self->draining && !would_stay) found.way = TURNED_AWAY;
    return found;
}

// One that came by a lobby's leg has been placed already.
static route route_creation(cluster *self, const client *from) {
    if (from->hops && !from->joins[0] && !self->draining) return (route){HERE};
    node_id chosen = directory_choose(&self->directory, true);
    return (route){chosen && chosen != self->id && from->hops < MOST_HOPS ? ELSEWHERE : HERE, chosen};
}

// Whatever would be refused anywhere is refused here.
static route decide(cluster *self, const client *from, const orr_message *message, uint64_t since_ns) {
    if (message->type == ORR_HELLO) return route_hello(self, from, message, since_ns);
    const grant *granted = &from->session.grant;
    const char *name = message->match;
    if (granted->role != ORR_ADMIN || (name && !grant_covers(granted, name))) return (route){HERE};
    node_id creator = name && from->detour ? legs_find_creator(from->detour, name) : 0;
    if (creator) return (route){ELSEWHERE, creator};
    if (message->type == ORR_ASK_CREATE) return route_creation(self, from);
    if (!name || message->type == ORR_ASK_LIST || message->type == ORR_ASK_REVOKE) return (route){HERE};
    route found = find_match(self, name, since_ns);
    if (found.way == ELSEWHERE && from->hops >= MOST_HOPS) found.way = UNSETTLED;
    return found;
}

// False if the hub is to serve it.
static bool take_here(cluster *self, client *from, orr_message *message, orr_bytes payload,
                      const char *name) {
    const grant *granted = &from->session.grant;
    if (message->type == ORR_HELLO) message->match = name;
    bool in_reach = !message->match || (granted->role == ORR_ADMIN && grant_covers(granted, message->match));
    if (message->type == ORR_ASK_LIST && in_reach)
        census_ask(self, client_request(from, message, payload));
    else if (message->type == ORR_ASK_CREATE && in_reach)
        found_match(self, client_request(from, message, payload));
    else if (message->type == ORR_ASK_REVOKE && !label_text(&granted->match))
        revoke_everywhere(self, client_request(from, message, payload),
                          (revocation){message->id, message->until});
    else
        return false;
    return true;
}

// False if the hub is to serve it.
static bool follow(route chosen, client *from, orr_message *message, orr_bytes payload, uint64_t since_ns) {
    if (chosen.way == HERE) return take_here(from->hub->cluster, from, message, payload, chosen.match);
    if (chosen.way == TURNED_AWAY) {
        client_send_away(from);
        return true;
    }
    detour *way = detour_of(from);
    if (chosen.way == UNSETTLED) {
        park(way, payload, since_ns);
        return true;
    }
    bool joins = message->type == ORR_HELLO;
    if (joins) {
        way->hello.since_ns = since_ns;
        way->hello.payload.size = 0;
        orr_buffer_append(&way->hello.payload, payload.data, payload.size);
        link_admit(from->session.link);
    }
    leg_send(way, chosen.node, joins ? chosen.match : NULL, message, payload);
    return true;
}

bool cluster_route(client *from, orr_message *message, orr_bytes payload) {
    uint64_t now_ns = uv_hrtime();
    bool queues =
        from->detour && from->detour->waiting.count > 0 && (message->type != ORR_ASK_PING || message->match);
    return follow(queues ? (route){UNSETTLED} : decide(from->hub->cluster, from, message, now_ns), from,
                  message, payload, now_ns);
}

bool cluster_relay(client *from, orr_bytes payload) {
    struct leg *home = from->detour ? from->detour->home : NULL;
    if (home) leg_forward(home, payload);
    return home != NULL;
}

// False if it must wait on.
static bool retry(detour *self, const parked *oldest, orr_arena *arena) {
    cluster *owner = self->owner;
    client *from = self->client;
    orr_bytes payload = orr_buffer_bytes(&oldest->payload);
    orr_error error;
    orr_message message;
    orr_read_message(payload, &message, &(orr_reading){arena, &error}); // as it was once before
    route chosen = decide(owner, from, &message, oldest->since_ns);
    bool expired = uv_hrtime() - oldest->since_ns > owner->directory.failover_ns + PATIENCE_NS;
    if (chosen.way == UNSETTLED && !expired) return false;
    if (chosen.way != HERE && expired) {
        orr_fail(&error, ORR_SYSTEM_ERROR, "no node answers for the match %s now; try again",
                 orr_quote(chosen.match ? chosen.match : "").text);
        session_fail(&from->session, message.seq, &error);
        return true;
    }
    link_pause(from->session.link, false);
    if (!follow(chosen, from, &message, payload, oldest->since_ns)) client_serve(from, &message, payload);
    return true;
}

static void retry_all(detour *self) {
    orr_arena arena = {0};
    // A hello that is served here keeps its link paused for a reason of its own.
    bool paces = self->client->session.welcomed;
    uint32_t served = 0;
    for (; served < self->waiting.count && retry(self, &self->waiting.items[served], &arena); served++)
        orr_buffer_free(&self->waiting.items[served].payload);
    self->waiting.count -= served;
    memmove(self->waiting.items, self->waiting.items + served, self->waiting.count * sizeof(parked));
    if (paces || self->home) detour_pace(self);
    orr_arena_free(&arena);
}

void routing_retry(cluster *self) {
    for (uint32_t i = self->waiting.count; i-- > 0;) {
        detour *each = self->waiting.items[i];
        if (link_is_closing(each->client->session.link)) continue;
        retry_all(each);
        each->listed = each->waiting.count > 0;
        if (!each->listed) self->waiting.items[i] = self->waiting.items[--self->waiting.count];
    }
}
