// `orrery serve`: starts the ticker and the scribe, listens, and stops them all on a signal.
#include "base/error.h"
#include "server/daemon/address.h"
#include "server/daemon/hub.h"
#include "server/output.h"

#include <inttypes.h>
#include <sys/resource.h>

static const flag serve_flags[] = {
    {{ORR_FIELD("--listen", orr_label, serve_options, listen)},
     "HOST:PORT",
     "where to listen; port 0 picks one",
     "127.0.0.1:7700"},
    {{ORR_FIELD("--record", orr_label, serve_options, record)},
     "DIR",
     "record the match, to a new file in this folder"},
    {{ORR_FIELD("--lockstep", orr_bools, serve_options, lockstep)},
     NULL,
     "tick only when a client asks for a step"},
    {{ORR_FIELD("--remote", orr_word, serve_options, remote),
      .words = ORR_WORDS([NO_REMOTE] = "", [REMOTE_VIEWER] = "viewer", [REMOTE_ADMIN] = "admin")},
     "ROLE",
     "listen beyond loopback, where anyone may be a viewer or an admin"},
    {{ORR_FIELD("--max-clients", orr_whole, serve_options, max_clients), ORR_RANGE(1, 1000000)},
     "N",
     "refuse connections beyond this many",
     "1024"},
    {0}};

enum { SWEEP_EVERY_MS = 250, DESCRIPTORS_OF_OUR_OWN = 32 };

static const int stop_signals[] = {SIGINT, SIGTERM, SIGHUP};

typedef struct server {
    simulation simulation;
    hub hub;
    uv_loop_t loop;
    uv_tcp_t listener;
    uv_async_t news;
    uv_timer_t sweeper;
    uv_signal_t signals[ORR_COUNT_OF(stop_signals)];
} server;

static void on_connection(uv_stream_t *listener, int status) {
    server *self = listener->loop->data;
    // With no descriptor left, libuv itself accepts and drops those that wait, and goes on listening.
    if (status == 0) hub_accept(&self->hub, listener);
}

static void on_news(uv_async_t *news) {
    hub_deliver(&((server *)news->loop->data)->hub);
}

static void on_sweep(uv_timer_t *sweeper) {
    hub_sweep(&((server *)sweeper->loop->data)->hub);
}

static void on_signal(uv_signal_t *signal, int number) {
    (void)number;
    uv_stop(signal->loop);
}

// Raises the limit on descriptors as far as it may, and takes fewer clients if that is still too low.
static uint32_t afford_clients(uint32_t wanted) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return wanted;
    if (setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max}) == 0)
        limit.rlim_cur = limit.rlim_max;
    if (limit.rlim_cur >= (rlim_t)wanted + DESCRIPTORS_OF_OUR_OWN) return wanted;
    uint32_t affordable =
        limit.rlim_cur > DESCRIPTORS_OF_OUR_OWN ? (uint32_t)limit.rlim_cur - DESCRIPTORS_OF_OUR_OWN : 1;
    say("orrery serve: note: the limit on open files (ulimit -n) allows only %u clients", affordable);
    return affordable;
}

static bool start_listening(server *self, address *local, orr_error *error) {
    const serve_options *given = self->hub.given;
    if (!address_resolve(given->listen, local, error)) return false;
    if (!address_is_loopback(local) && given->remote == NO_REMOTE)
        return orr_fail(error, ORR_INVALID,
                        "%s is beyond loopback, and the wire has no authentication; expected --remote viewer "
                        "or --remote admin, to say what other machines may do",
                        address_show(local).text);
    int status = uv_tcp_bind(&self->listener, &local->any, 0);
    if (status == 0) status = uv_listen((uv_stream_t *)&self->listener, SOMAXCONN, on_connection);
    if (status == 0) status = uv_tcp_getsockname(&self->listener, &local->any, &(int){sizeof *local});
    return status == 0 ||
           orr_fail(error, ORR_SYSTEM_ERROR, "cannot listen on %s: %s; choose another address with --listen",
                    address_show(local).text, uv_strerror(status));
}

static void announce(const server *self, const address *local, uint32_t bodies) {
    const hub *served = &self->hub;
    address_text where = address_show(local);
    const char *recording = served->recorder ? scribe_path(served->recorder) : NULL;
    if (served->given->json) {
        json_result result;
        orr_writer *writer = result_open(&result);
        orr_write_string(orr_key(writer, "listen"), where.text);
        orr_write_string(orr_key(writer, "match"), served->match);
        orr_write_string(orr_key(writer, "recording"), recording);
        result_print(&result);
    } else {
        printf("listening on %s\n", where.text);
    }
    fflush(stdout);
    say("serving \"%s\": %u bodies, %g ticks a second%s", served->match, bodies, served->tick_rate,
        served->given->lockstep ? ", in lock-step" : "");
    if (recording) say("recording to %s", recording);
    say("watch it with: examples/watch.py %s   (proto/README.md describes the wire; Ctrl-C stops)",
        where.text);
}

static bool start(server *self, orr_error *error) {
    const serve_options *given = self->hub.given;
    address local;
    if (!start_listening(self, &local, error)) return orr_blame_file("orrery serve", error);
    orr_world *world = self->simulation.world;
    uint32_t bodies = orr_world_counts(world).bodies;
    self->hub.match = self->simulation.name;
    self->hub.tick_rate = orr_world_settings(world).tick_rate;
    self->hub.max_clients = afford_clients(given->max_clients);
    for (size_t i = 0; i < ORR_COUNT_OF(stop_signals); i++) {
        struct sigaction before;
        sigaction(stop_signals[i], NULL, &before);
        bool under_nohup = stop_signals[i] == SIGHUP && before.sa_handler == SIG_IGN;
        if (!under_nohup) uv_signal_start(&self->signals[i], on_signal, stop_signals[i]);
    }
    if (given->record)
        self->hub.recorder = scribe_start(given->record, &self->simulation, &self->news, error);
    if (given->record && !self->hub.recorder) return false;
    self->hub.ticker = ticker_start(world, given->lockstep, self->hub.recorder, &self->news, error);
    if (!self->hub.ticker) return false;
    uv_timer_start(&self->sweeper, on_sweep, SWEEP_EVERY_MS, SWEEP_EVERY_MS);
    announce(self, &local, bodies);
    return true;
}

// Says whether the recording, if there is one, was finished.
static bool stop(server *self) {
    // From here on, a second signal ends the process at once.
    for (size_t i = 0; i < ORR_COUNT_OF(stop_signals); i++) uv_close((uv_handle_t *)&self->signals[i], NULL);
    uv_close((uv_handle_t *)&self->listener, NULL);
    if (self->hub.ticker) ticker_stop(self->hub.ticker);
    bool finished = !self->hub.recorder || scribe_stop(self->hub.recorder);
    if (self->hub.ticker) {
        hub_deliver(&self->hub);
        say("stopped at tick %" PRIu64 "%s", ticker_tick(self->hub.ticker),
            finished ? "" : "; the recording could not be finished");
    }
    uv_close((uv_handle_t *)&self->news, NULL);
    hub_dismiss_all(&self->hub);
    while (self->hub.clients.count > 0) uv_run(&self->loop, UV_RUN_ONCE);
    uv_close((uv_handle_t *)&self->sweeper, NULL);
    uv_run(&self->loop, UV_RUN_DEFAULT);
    uv_loop_close(&self->loop);
    if (self->hub.ticker) ticker_free(self->hub.ticker);
    if (self->hub.recorder) scribe_free(self->hub.recorder);
    hub_free(&self->hub);
    return finished;
}

static bool open_loop(server *self, orr_error *error) {
    int status = uv_loop_init(&self->loop);
    if (status != 0)
        return orr_fail(error, ORR_SYSTEM_ERROR, "orrery serve: cannot start: %s", uv_strerror(status));
    self->loop.data = self;
    uv_tcp_init(&self->loop, &self->listener);
    uv_async_init(&self->loop, &self->news, on_news);
    uv_timer_init(&self->loop, &self->sweeper);
    for (size_t i = 0; i < ORR_COUNT_OF(stop_signals); i++) uv_signal_init(&self->loop, &self->signals[i]);
    return true;
}

static exit_status serve_main(const void *options, const char *const *operands) {
    const serve_options *given = options;
    signal(SIGPIPE, SIG_IGN);
    server self = {.hub.given = given};
    orr_error error;
    bool started = simulation_open(&self.simulation, operands[0] ? operands[0] : "demo", &given->simulation,
                                   given->record != NULL, &error) &&
                   open_loop(&self, &error),
         finished = false;
    if (started) {
        started = start(&self, &error);
        if (started) uv_run(&self.loop, UV_RUN_DEFAULT);
        finished = stop(&self);
    }
    simulation_close(&self.simulation);
    if (!started) return refuse(&error);
    return finished ? EXIT_DONE : EXIT_BAD_INPUT;
}

const subcommand serve_subcommand = {
    .name = "serve",
    .operands = "[SCENE]",
    .summary = "Run a match in real time, and stream it to clients",
    .print_notes = print_scene_notes,
    .groups = FLAG_GROUPS({serve_flags}, {host_flags, offsetof(serve_options, simulation.host)},
                          {json_flags, offsetof(serve_options, json)}),
    .options_size = sizeof(serve_options),
    .run = serve_main,
};
