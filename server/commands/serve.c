// `orrery serve`: starts the daemon's parts in order, and stops them in order on a signal.
#include "base/error.h"
#include "server/cluster/cluster.h"
#include "server/daemon/opening.h"
#include "server/net/health.h"
#include "server/net/listener.h"
#include "server/net/log.h"
#include "server/output.h"
#include "server/record/recorder.h"

#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct serve_options {
    const char *scenes;
    match_settings defaults;
    uint64_t from_tick;
    uint32_t max_matches, max_players;
    bool has_from_tick, watch, json;
    listener_options listener;
    gate_options gate;
    record_options record;
    orr_rules_limits limits;
    host_options host;
    log_options log;
    nats_options nats;
    node_options node;
} serve_options;

#define OPTION(name, type, member) ORR_FIELD(name, type, serve_options, member)

static const flag serve_flags[] = {
    {{OPTION("--scenes", orr_label, scenes)},
     "DIR",
     "let admins create matches from the scenes in this folder"},
    {{OPTION("--watch", orr_bools, watch)}, NULL, "start SCENE again whenever its files change"},
    {{OPTION("--from", orr_whole, from_tick), ORR_RANGE(0, ORR_MAX_ID),
      .given_at = offsetof(serve_options, has_from_tick)},
     "TICK",
     "if SCENE is a recording, go live from this tick (its last)"},
    {{OPTION("--lockstep", orr_bools, defaults.lockstep)}, NULL, "tick only when a client asks for a step"},
    {{OPTION("--players", orr_whole, defaults.players), ORR_RANGE(1, ORR_MAX_PLAYERS)},
     "N",
     "in lock-step, how many players the first step waits for",
     "1"},
    {{OPTION("--step-timeout", orr_doubles, defaults.step_timeout_s), ORR_STEP_TIMEOUTS},
     "SECONDS",
     "in lock-step, how long a step waits for the other players",
     "5"},
    {{OPTION("--max-matches", orr_whole, max_matches), ORR_RANGE(1, 1000000)},
     "N",
     "refuse to create matches beyond this many",
     "4096"},
    {{OPTION("--max-players", orr_whole, max_players), ORR_RANGE(1, ORR_MAX_PLAYERS)},
     "N",
     "seats in one match",
     "1024"},
    {0}};

static const uint64_t STUCK_AFTER_NS = 10000000000;
static const int caught_signals[] = {SIGINT, SIGTERM, SIGHUP};

typedef struct server {
    const serve_options *given;
    uv_loop_t loop;
    uv_signal_t signals[ORR_COUNT_OF(caught_signals)];
    record_options record; // without the folder, in a cluster
    bool is_service;
    char revoked_path[PATH_MAX];
    gate gate;
    hub hub;
    opening opening;
    reloader reloader;
    listener_options port_options; // a cluster adds to those that were given
    listener_setup setup;
    listener *listener;
} server;

static void reload_secrets(server *self) {
    orr_error error;
    if (!gate_reload(&self->gate, &error))
        log_error("the old token key stays", LOG_TEXT("error", error.message));
    if (!listener_reload(self->listener, &error))
        log_error("the old certificate stays", LOG_TEXT("error", error.message));
    clients_drop_revoked(&self->hub, NULL);
    log_info("keys and certificates have been read again");
}

// Only a daemon that was started by hand, with nothing to read again, stops when its terminal hangs up. With
// no terminal, as under any supervisor, SIGHUP can only be a request to reload.
static bool is_service(const serve_options *given) {
    int terminal = open("/dev/tty", O_RDONLY | O_NOCTTY | O_NONBLOCK | O_CLOEXEC);
    if (terminal >= 0) close(terminal);
    return terminal < 0 || getpid() == 1 || getenv("NOTIFY_SOCKET") || given->gate.token_key ||
           given->listener.tls_cert || given->nats.urls;
}

static void on_signal(uv_signal_t *signal, int number) {
    server *self = signal->data;
    if (number == SIGHUP && self->is_service)
        reload_secrets(self);
    else
        uv_stop(signal->loop);
}

static const char *check_health(void *user) {
    const hub *own = user;
    return scheduler_delay_ns(own->stage.scheduler) > STUCK_AFTER_NS ? "matches are not getting their turns"
                                                                     : cluster_why_unwell(own->cluster);
}

static void announce(server *self) {
    const room *first = room_oldest(&self->hub);
    recorder *recording = first && self->record.folder ? match_recorder(first->match) : NULL;
    if (recording) archive_flush(self->hub.stage.archive);
    const char *path = recording ? recorder_path(recording) : NULL;
    if (self->given->json) {
        json_result result;
        orr_writer *writer = result_open(&result);
        orr_write_string(orr_key(writer, "listen"), listener_address(self->listener));
        orr_write_string(orr_key(writer, "viewer"), listener_viewer_url(self->listener));
        orr_write_string(orr_key(writer, "match"), first ? first->name : NULL);
        orr_write_string(orr_key(writer, "recording"), path);
        result_print(&result);
    } else {
        printf("listening on %s\n", listener_address(self->listener));
    }
    fflush(stdout);
    if (first)
        say("serving \"%s\": %u bodies, %g ticks a second%s", first->name,
            match_glance_at(first->match, 0).bodies, first->news.status.tick_rate,
            first->news.status.lockstep ? ", in lock-step" : "");
    else if (cluster_has_matches(self->hub.cluster))
        say("serving the matches of the cluster \"%s\"", self->given->nats.cluster);
    else
        say("serving no match yet; `orrery ctl create SCENE` starts one");
    if (path) say("recording to %s", path);
    say("watch it at %s   (Ctrl-C stops)", listener_viewer_url(self->listener));
}

static bool check_folders(const serve_options *given, orr_error *error) {
    struct stat status;
    if (given->scenes && (stat(given->scenes, &status) != 0 || !S_ISDIR(status.st_mode)))
        return orr_fail(error, ORR_NOT_FOUND, "orrery serve: \"--scenes\" is %s, which is not a folder",
                        given->scenes);
    if (given->nats.urls)
        return !given->watch ||
               orr_fail(error, ORR_INVALID,
                        "orrery serve: --watch is for one daemon, and cannot go with --nats");
    if (!given->record.folder && (given->record.max_mib > 0 || given->record.max_days > 0))
        return orr_fail(error, ORR_INVALID, "orrery serve: a cap on the recordings needs --record DIR");
    return given->record.folder || !given->record.resume ||
           orr_fail(error, ORR_INVALID, "orrery serve: --resume needs --record DIR, to resume from");
}

// Matches that outlast the process must not let a revoked token back in.
static bool open_gate(server *self, orr_error *error) {
    gate_options options = self->given->gate;
    if (!options.revoked && options.token_key && self->record.folder) {
        snprintf(self->revoked_path, sizeof self->revoked_path, "%s/revoked.jsonl", self->record.folder);
        options.revoked = self->revoked_path;
    }
    return gate_open(&self->gate, &options, error);
}

// The service's own command line has --record, so a cluster cannot refuse it.
static bool open_storage(server *self, orr_error *error) {
    const serve_options *given = self->given;
    hub *own = &self->hub;
    if (!self->record.folder && !given->nats.urls) return true;
    own->stage.archive = archive_open(&self->record, hub_notice_writes, own, error);
    if (!own->stage.archive || !given->nats.urls) return own->stage.archive != NULL;
    if (given->record.folder) log_info("a cluster records to NATS, so the --record folder is not used");
    cluster_setup setup = {&given->nats, &given->node,   &self->record,
                           own,          self->listener, &self->port_options};
    return cluster_open(&setup, error) || orr_blame_file("orrery serve", error);
}

static bool start(server *self, const char *scene, orr_error *error) {
    const serve_options *given = self->given;
    stage *shared = &self->hub.stage;
    if (!node_check_options(&given->node, &given->nats, error)) return orr_blame_file("orrery serve", error);
    self->record = given->record;
    if (given->nats.urls) self->record.folder = NULL;
    if (!check_folders(given, error) || !open_gate(self, error)) return false;
    self->port_options = given->listener;
    self->setup = (listener_setup){&self->port_options, &client_handlers, &self->hub,
                                   .loopback_only = gate_loopback_only(&self->gate)};
    self->listener = listener_open(&self->loop, &self->setup, error);
    if (!self->listener) return orr_blame_file("orrery serve", error);
    shared->scheduler = scheduler_create(&given->host, hub_look_for_parcels, &self->hub, error);
    if (!shared->scheduler || !open_storage(self, error)) return false;
    self->opening =
        (opening){scene, given->has_from_tick ? &given->from_tick : NULL,
                  given->record.resume ? self->record.folder : NULL, given->watch ? &self->reloader : NULL};
    if (!open_first_matches(&self->hub, &self->opening, error)) return false;
    for (size_t i = 0; i < ORR_COUNT_OF(caught_signals); i++) {
        struct sigaction before;
        sigaction(caught_signals[i], NULL, &before);
        bool under_nohup = caught_signals[i] == SIGHUP && before.sa_handler == SIG_IGN && !self->is_service;
        if (!under_nohup) uv_signal_start(&self->signals[i], on_signal, caught_signals[i]);
    }
    announce(self);
    hub_start(&self->hub);
    cluster_start(self->hub.cluster);
    health_watch(check_health, &self->hub);
    health_set(HEALTH_READY);
    return true;
}

// Says whether all the recordings were finished.
static bool stop(server *self) {
    // From here on, a second signal ends the process at once.
    for (size_t i = 0; i < ORR_COUNT_OF(caught_signals); i++)
        uv_close((uv_handle_t *)&self->signals[i], NULL);
    if (self->is_service) signal(SIGHUP, SIG_IGN);
    health_set(HEALTH_STOPPING);
    health_watch(NULL, NULL);
    reloader_stop(&self->reloader);
    bool finished = cluster_drain(self->hub.cluster);
    hub_stop_matches(&self->hub);
    finished = archive_close(self->hub.stage.archive) && finished;
    cluster_close(self->hub.cluster);
    scheduler_destroy(self->hub.stage.scheduler);
    listener_close(self->listener);
    hub_close(&self->hub);
    uv_run(&self->loop, UV_RUN_DEFAULT);
    cluster_free(self->hub.cluster);
    hub_free(&self->hub);
    uv_run(&self->loop, UV_RUN_DEFAULT);
    uv_loop_close(&self->loop);
    reloader_free(&self->reloader);
    gate_close(&self->gate);
    return finished;
}

static exit_status serve_main(const void *options, const char *const *operands) {
    const serve_options *given = options;
    server self = {.given = given, .is_service = is_service(given)};
    if (self.is_service) signal(SIGHUP, SIG_IGN); // until it can reload
    orr_error error;
    int status = uv_loop_init(&self.loop);
    if (status != 0) {
        orr_fail(&error, ORR_SYSTEM_ERROR, "orrery serve: cannot start: %s", uv_strerror(status));
        return refuse(&error);
    }
    log_start(&given->log);
    self.hub = (hub){&self.loop,
                     &self.gate,
                     {.limits = given->limits, .folder = given->scenes, .max_players = given->max_players},
                     given->defaults,
                     given->max_matches};
    hub_open(&self.hub);
    for (size_t i = 0; i < ORR_COUNT_OF(caught_signals); i++) {
        uv_signal_init(&self.loop, &self.signals[i]);
        self.signals[i].data = &self;
    }
    bool started = start(&self, operands[0], &error);
    if (started) uv_run(&self.loop, UV_RUN_DEFAULT);
    bool finished = stop(&self);
    if (!started) return refuse(&error);
    say("stopped%s", finished ? "" : "; a recording could not be finished");
    return finished ? EXIT_DONE : EXIT_BAD_INPUT;
}

const subcommand serve_subcommand = {
    .name = "serve",
    .operands = "[SCENE]",
    .summary = "Run matches, and stream them to clients",
    .print_notes = print_scene_notes,
    .groups = FLAG_GROUPS(
        {serve_flags}, {listener_flags, offsetof(serve_options, listener)},
        {gate_flags, offsetof(serve_options, gate)}, {record_flags, offsetof(serve_options, record)},
        {nats_flags, offsetof(serve_options, nats)}, {node_flags, offsetof(serve_options, node)},
        {rules_flags, offsetof(serve_options, limits)}, {host_flags, offsetof(serve_options, host)},
        {log_flags, offsetof(serve_options, log)}, {json_flags, offsetof(serve_options, json)}),
    .options_size = sizeof(serve_options),
    .configurable = true,
    .run = serve_main,
};
