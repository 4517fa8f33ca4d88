// `orrery replay`: serves a recording, or a folder of them, over the wire of a live match.
#include "base/error.h"
#include "formats/source.h"
#include "server/cluster/mirror.h"
#include "server/net/health.h"
#include "server/net/listener.h"
#include "server/net/log.h"
#include "server/output.h"
#include "server/pool.h"
#include "server/replay/range.h"
#include "server/replay/spectators.h"

#include <stdlib.h>

typedef struct replay_options {
    listener_options port;
    gate_options gate;
    log_options log;
    host_options host;
    nats_options nats;
    bool json;
} replay_options;

static const int signal_numbers[] = {SIGINT, SIGTERM, SIGHUP};

typedef struct server {
    theatre house;
    listener *port;
    uv_signal_t signals[ORR_COUNT_OF(signal_numbers)];
} server;

// From here on, a second signal ends the process at once.
static void stop(server *self) {
    health_set(HEALTH_STOPPING);
    for (size_t i = 0; i < ORR_COUNT_OF(self->signals); i++) uv_close((uv_handle_t *)&self->signals[i], NULL);
    listener_close(self->port);
}

static void on_signal(uv_signal_t *signal, int number) {
    server *self = signal->loop->data;
    orr_error error;
    if (number != SIGHUP)
        stop(self);
    else if (!listener_reload(self->port, &error) || !gate_reload(&self->house.door, &error))
        log_error("cannot reload", LOG_TEXT("error", error.message));
}

// A file that cannot be played is refused now, and not when its first client comes.
static bool check_file(const char *path, orr_error *error) {
    orr_outline outline;
    bool good = orr_outline_open(&outline, path, error);
    orr_error damage;
    if (good && !orr_outline_is_sound(&outline, &damage))
        say("%s; the ticks before it are served", damage.message);
    if (good) mention_truncation(&outline);
    orr_outline_close(&outline);
    return good;
}

static void announce(const server *self, bool json) {
    if (json) {
        json_result result;
        orr_write_string(orr_key(result_open(&result), "listen"), listener_address(self->port));
        result_print(&result);
    } else {
        printf("listening on %s\n", listener_address(self->port));
    }
    fflush(stdout);
    log_info("replaying", LOG_TEXT("path", self->house.offered.path),
             LOG_TEXT("viewer", listener_viewer_url(self->port)));
}

static bool serve(server *self, const replay_options *given, orr_error *error) {
    uv_loop_t *loop = &self->house.loop;
    int status = uv_loop_init(loop);
    if (status != 0)
        return orr_fail(error, ORR_SYSTEM_ERROR, "orrery replay: cannot start: %s", uv_strerror(status));
    loop->data = self;
    listener_setup setup = {&given->port, &spectator_handlers, &self->house,
                            .loopback_only = gate_loopback_only(&self->house.door)};
    self->port = listener_open(loop, &setup, error);
    bool listening = self->port != NULL;
    for (size_t i = 0; listening && i < ORR_COUNT_OF(signal_numbers); i++) {
        uv_signal_init(loop, &self->signals[i]);
        uv_signal_start(&self->signals[i], on_signal, signal_numbers[i]);
    }
    if (listening) {
        health_set(HEALTH_READY);
        announce(self, given->json);
    }
    uv_run(loop, UV_RUN_DEFAULT);
    uv_loop_close(loop);
    return listening || orr_blame_file("orrery replay", error);
}

// Each play head reads and simulates on one of libuv's workers, which are counted when the first is needed.
static bool set_host(theatre *house, const host_options *given, orr_error *error) {
    char count[16];
    snprintf(count, sizeof count, "%u", given->threads);
    if (given->threads) setenv("UV_THREADPOOL_SIZE", count, 1);
    house->simd = given->simd;
    return check_host_options(given, error);
}

static exit_status replay_main(const void *options, const char *const *operands) {
    const replay_options *given = options;
    server self = {0};
    theatre *house = &self.house;
    orr_error error;
    mirror *copies = NULL;
    if (given->nats.urls) log_start(&given->log);
    if (!nats_check_options(&given->nats, &error) ||
        (given->nats.urls && !(copies = mirror_open(&given->nats, operands[0], &error)))) {
        orr_blame_file("orrery replay", &error);
        return refuse(&error);
    }
    bool good = catalogue_open(&house->offered, operands[0], &error) &&
                gate_open(&house->door, &given->gate, &error) && set_host(house, &given->host, &error) &&
                (house->offered.is_folder || check_file(operands[0], &error));
    if (good) log_start(&given->log);
    good = good && serve(&self, given, &error);
    mirror_close(copies);
    catalogue_close(&house->offered);
    gate_close(&house->door);
    orr_arena_free(&house->arena);
    return good ? EXIT_DONE : refuse(&error);
}

const subcommand replay_subcommand = {
    .name = "replay",
    .operands = "RECORDING",
    .summary = "Serve a recording, or a folder of them, to viewers, with seek",
    .groups = FLAG_GROUPS(
        {listener_flags, offsetof(replay_options, port)}, {gate_flags, offsetof(replay_options, gate)},
        {nats_flags, offsetof(replay_options, nats)}, {host_flags, offsetof(replay_options, host)},
        {log_flags, offsetof(replay_options, log)}, {json_flags, offsetof(replay_options, json)}),
    .options_size = sizeof(replay_options),
    .configurable = true,
    .run = replay_main,
};
