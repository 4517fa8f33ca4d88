// The one port: accepting, and the turns and deadlines of all its connections.
#define _GNU_SOURCE
#include "base/error.h"
#include "base/hash.h"
#include "formats/source.h"
#include "server/net/health.h"
#include "server/net/log.h"
#include "server/net/metrics.h"
#include "server/net/port.h"
#include "server/net/site.h"
#include "server/net/trust.h"

#include <errno.h>
#include <netinet/tcp.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    SWEEP_EVERY_MS = 100,
    STALL_MS = 1000,
    ACCEPTS_A_TURN = 64,
    DEFAULT_PER_ADDRESS = 256,
    MOST_SPARE_DESCRIPTORS = 256,
};

static const char *const drop_names[] = {[DROP_DESCRIPTORS] = "descriptors",
                                         [DROP_MAX_CLIENTS] = "max_clients",
                                         [DROP_MAX_PER_ADDRESS] = "max_per_address",
                                         [DROP_NO_HELLO] = "no_hello",
                                         [DROP_OVERSIZED] = "oversized",
                                         [DROP_MALFORMED] = "malformed",
                                         [DROP_BACKLOG] = "backlog",
                                         [DROP_ORIGIN] = "origin",
                                         [DROP_TLS] = "tls",
                                         NULL};

METRIC(connections, GAUGE, "orrery_connections", "Open connections, HTTP included.");
METRIC(backlog, GAUGE, "orrery_backlog_bytes", "Bytes that wait to be written to connections.");
METRIC(accepted, COUNTER, "orrery_accepted_connections_total", "Connections accepted.");
METRIC(dropped, COUNTER, "orrery_dropped_connections_total",
       "Connections that the listener turned away or ended.", .label = "reason", .values = drop_names);

void count_drop(drop_reason reason, const char *peer) {
    metric_add(&dropped, reason, 1);
    log_debug("dropped a connection", LOG_TEXT("reason", drop_names[reason]), LOG_TEXT("peer", peer));
}

static void settle_all(listener *self) {
    // Settling one may add others.
    for (uint32_t i = 0; i < self->unsettled.count; i++) connection_settle(self->unsettled.items[i]);
    self->unsettled.count = 0;
    uv_idle_stop(&self->before_poll);
}

static void on_after_poll(uv_check_t *handle) {
    settle_all(handle->data);
}

static void on_before_poll(uv_idle_t *handle) {
    settle_all(handle->data);
}

void listener_unsettle(net_link *changed) {
    if (changed->unsettled) return;
    changed->unsettled = true;
    *ORR_APPEND(&changed->port->unsettled) = changed;
    uv_idle_start(&changed->port->before_poll, on_before_poll);
}

static void run_out_of_descriptors(listener *self, const char *peer) {
    count_drop(DROP_DESCRIPTORS, peer);
    if (!self->warned_of_descriptors)
        log_warning("turning connections away: raise the limit on open files (ulimit -n)");
    self->warned_of_descriptors = true;
}

// 0 if there is none.
static uint32_t address_limit(const listener *self, const endpoint *peer) {
    uint32_t given = self->setup.options->max_per_address;
    return given || endpoint_is_loopback(peer) ? given : DEFAULT_PER_ADDRESS;
}

static uint32_t count_from(const listener *self, uint32_t network_hash) {
    uint32_t count = 0;
    for (uint32_t probes = 0; orr_index_next(&self->by_network, network_hash, &probes);) count++;
    return count;
}

// NULL if it is turned away. `limit` is that on the connections from its address, or 0.
static net_link *take_connection(listener *self, int socket, const endpoint *peer, uint32_t limit) {
    if (socket >= self->spare_from) {
        run_out_of_descriptors(self, endpoint_show(peer).text);
        return NULL;
    }
    orr_bytes network = endpoint_network(peer);
    uint32_t hash = (uint32_t)orr_hash_bytes(network.data, network.size, self->network_seed) | 1U << 31U;
    if (limit && count_from(self, hash) >= limit) {
        count_drop(DROP_MAX_PER_ADDRESS, endpoint_show(peer).text);
        return NULL;
    }
    net_link *created = connection_create(self, socket, peer);
    if (!created) return NULL;
    created->network_hash = limit ? hash : 0;
    if (limit) orr_index_add(&self->by_network, hash, (uint32_t)socket + 1);
    created->place = self->all.count;
    *ORR_APPEND(&self->all) = created;
    metric_add(&accepted, 0, 1);
    metric_add(&connections, 0, 1);
    return created;
}

void *listener_adopt(listener *self, int socket) {
    endpoint nobody = {.v4 = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)}};
    net_link *adopted = self->closing ? NULL : take_connection(self, socket, &nobody, 0);
    if (!adopted) {
        close(socket);
        return NULL;
    }
    adopted->kind = KIND_FRAMES;
    link_open(adopted);
    return adopted->client;
}

static void on_callers(uv_poll_t *poll, int status, int events) {
    (void)status, (void)events;
    listener *self = poll->data;
    for (int i = 0; i < ACCEPTS_A_TURN; i++) {
        endpoint peer = {0};
        int socket =
            accept4(self->socket, &peer.any, &(socklen_t){sizeof peer}, SOCK_NONBLOCK | SOCK_CLOEXEC);
        if (socket >= 0 && !take_connection(self, socket, &peer, address_limit(self, &peer))) close(socket);
        if (socket >= 0) continue;
        if (errno == EMFILE || errno == ENFILE || errno == ENOBUFS || errno == ENOMEM) {
            // The caller stays in the kernel's queue, so polling on would spin. The next sweep tries again.
            run_out_of_descriptors(self, NULL);
            uv_poll_stop(poll);
        }
        return;
    }
}

static void on_sweep(uv_timer_t *sweeper) {
    listener *self = sweeper->data;
    uint64_t gap_ms = uv_now(sweeper->loop) - self->swept_ms;
    self->swept_ms += gap_ms;
    for (uint32_t i = 0; i < self->all.count; i++)
        connection_keep_time(self->all.items[i], gap_ms >= STALL_MS ? gap_ms : 0);
    if (!self->closing && !uv_is_active((uv_handle_t *)&self->poll))
        uv_poll_start(&self->poll, UV_READABLE, on_callers);
    metric_set(&backlog, 0, (int64_t)self->backlog_bytes);
    health_feed_watchdog(uv_now(sweeper->loop));
}

// Each accepted socket inherits these.
static const struct {
    int level, name, value;
} socket_options[] = {{SOL_SOCKET, SO_REUSEADDR, 1},
                      {IPPROTO_TCP, TCP_NODELAY, 1},
                      {IPPROTO_TCP, TCP_NOTSENT_LOWAT, KERNEL_UNSENT_BYTES},
                      {SOL_SOCKET, SO_KEEPALIVE, 1},
                      {IPPROTO_TCP, TCP_KEEPIDLE, 30},
                      {IPPROTO_TCP, TCP_KEEPINTVL, 10},
                      {IPPROTO_TCP, TCP_KEEPCNT, 3}};

static bool bind_port(listener *self, orr_error *error) {
    endpoint local = {0};
    if (!endpoint_resolve(self->setup.options->listen, &local, error))
        return orr_blame_file("\"--listen\"", error);
    if (self->setup.loopback_only && !endpoint_is_loopback(&local))
        return orr_fail(error, ORR_INVALID, "%s is beyond loopback, and %s", endpoint_show(&local).text,
                        self->setup.loopback_only);
    self->socket = socket(local.any.sa_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    for (size_t i = 0; self->socket >= 0 && i < ORR_COUNT_OF(socket_options); i++)
        setsockopt(self->socket, socket_options[i].level, socket_options[i].name, &socket_options[i].value,
                   sizeof(int));
    if (self->socket < 0 || bind(self->socket, &local.any, sizeof local) != 0 ||
        listen(self->socket, SOMAXCONN) != 0 ||
        getsockname(self->socket, &local.any, &(socklen_t){sizeof local}) != 0) {
        const char *cause = uv_strerror(uv_translate_sys_error(errno));
        return orr_fail(error, ORR_SYSTEM_ERROR,
                        "cannot listen on %s: %s; choose another address with --listen",
                        endpoint_show(&local).text, cause);
    }
    self->address = endpoint_show(&local);
    snprintf(self->viewer_url, sizeof self->viewer_url, "%s://%s/%s", self->identity ? "https" : "http",
             self->address.text, self->setup.options->www ? "viewer/" : "");
    return true;
}

// A process gets its lowest free descriptor, so clients that are kept from the top few can never take what
// a recording needs.
static int first_spare_descriptor(void) {
    struct rlimit limit = {0};
    getrlimit(RLIMIT_NOFILE, &limit);
    if (setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max}) == 0)
        limit.rlim_cur = limit.rlim_max;
    int most = (int)ORR_MIN(limit.rlim_cur, (rlim_t)INT32_MAX);
    return most - ORR_MIN(most / 8, MOST_SPARE_DESCRIPTORS);
}

bool listener_reload(listener *self, orr_error *error) {
    const listener_options *given = self->setup.options;
    if (!given->tls_cert && (given->tls_key || given->require_tls))
        return orr_fail(error, ORR_INVALID, "\"%s\" needs a certificate; expected --tls-cert FILE",
                        given->tls_key ? "--tls-key" : "--require-tls");
    if (!given->tls_cert) return true;
    tls_identity *fresh =
        tls_identity_load(given->tls_cert, given->tls_key ? given->tls_key : given->tls_cert, error);
    if (!fresh) return false;
    tls_identity_release(self->identity);
    self->identity = fresh;
    return true;
}

static void free_listener(listener *self) {
    tls_identity_release(self->identity);
    ORR_RELEASE_ARRAY(&self->all);
    ORR_RELEASE_ARRAY(&self->unsettled);
    orr_index_free(&self->by_network);
    orr_free(self);
}

listener *listener_open(uv_loop_t *loop, const listener_setup *setup, orr_error *error) {
    signal(SIGPIPE, SIG_IGN); // OpenSSL writes without MSG_NOSIGNAL
    listener *self = orr_alloc(sizeof *self);
    self->setup = *setup;
    self->socket = -1;
    self->spare_from = first_spare_descriptor();
    uv_random(NULL, NULL, &self->network_seed, sizeof self->network_seed, 0, NULL);
    if (!check_origin_list(setup->options->allow_origin, error) || !check_site(setup->options, error) ||
        !listener_reload(self, error) || !bind_port(self, error)) {
        if (self->socket >= 0) close(self->socket);
        free_listener(self);
        return NULL;
    }
    uv_poll_init(loop, &self->poll, self->socket);
    uv_timer_init(loop, &self->sweeper);
    uv_check_init(loop, &self->after_poll);
    uv_idle_init(loop, &self->before_poll);
    self->poll.data = self->sweeper.data = self->after_poll.data = self->before_poll.data = self;
    self->open_handles = 4;
    self->swept_ms = uv_now(loop);
    uv_poll_start(&self->poll, UV_READABLE, on_callers);
    uv_timer_start(&self->sweeper, on_sweep, SWEEP_EVERY_MS, SWEEP_EVERY_MS);
    uv_check_start(&self->after_poll, on_after_poll);
    return self;
}

const char *listener_address(const listener *self) {
    return self->address.text;
}

const char *listener_viewer_url(const listener *self) {
    return self->viewer_url;
}

static void on_handle_closed(uv_handle_t *handle) {
    listener *self = handle->data;
    if (--self->open_handles == 0) free_listener(self);
}

static void close_if_done(listener *self) {
    if (!self->closing || self->all.count > 0) return;
    uv_close((uv_handle_t *)&self->sweeper, on_handle_closed);
    uv_close((uv_handle_t *)&self->after_poll, on_handle_closed);
    uv_close((uv_handle_t *)&self->before_poll, on_handle_closed);
}

void listener_forget(net_link *closed) {
    listener *self = closed->port;
    if (closed->network_hash)
        orr_index_remove(&self->by_network, closed->network_hash, (uint32_t)closed->channel.socket + 1);
    net_link *moved = self->all.items[--self->all.count];
    self->all.items[moved->place = closed->place] = moved;
    self->link_count -= closed->opened;
    metric_add(&connections, 0, -1);
    close_if_done(self);
}

void listener_close(listener *self) {
    if (!self) return;
    self->closing = true;
    uv_close((uv_handle_t *)&self->poll, on_handle_closed);
    close(self->socket);
    for (uint32_t i = 0; i < self->all.count; i++) link_close(self->all.items[i]);
    close_if_done(self);
}
