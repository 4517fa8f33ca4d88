// Whether the daemon is alive and ready. systemd is told by datagrams, as sd_notify(3) describes.
#include "server/net/health.h"

#include "base/memory.h"
#include "server/output.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

static struct {
    health_state state;
    const char *held_back;
    const char *(*check)(void *user);
    void *user;
    uint64_t fed_ms;
} health;

// A topic keeps the first free place that it finds.
static struct { const char *_Atomic topic, *_Atomic words; } warnings[8];

// Its socket stays open, so that running out of descriptors cannot starve the watchdog.
static void notify_systemd(const char *news) {
    static int sender = -1;
    const char *path = getenv("NOTIFY_SOCKET");
    struct sockaddr_un to = {.sun_family = AF_UNIX};
    if (!path || (*path != '/' && *path != '@') || strlen(path) >= sizeof to.sun_path) return;
    memcpy(to.sun_path, path, strlen(path));
    if (*path == '@') to.sun_path[0] = '\0';
    if (sender < 0) sender = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    sendto(sender, news, strlen(news), MSG_NOSIGNAL, (struct sockaddr *)&to,
           (socklen_t)(offsetof(struct sockaddr_un, sun_path) + strlen(path)));
}

void health_set(health_state state) {
    health.state = state;
    if (state != HEALTH_STARTING) notify_systemd(state == HEALTH_READY ? "READY=1" : "STOPPING=1");
}

void health_hold_back(const char *why) {
    health.held_back = why;
}

void health_watch(const char *(*check)(void *user), void *user) {
    health.check = check;
    health.user = user;
}

void health_set_warning(const char *topic, const char *words) {
    for (size_t i = 0; i < ORR_COUNT_OF(warnings); i++) {
        const char *taken = NULL;
        if (!atomic_compare_exchange_strong(&warnings[i].topic, &taken, topic) && strcmp(taken, topic) != 0)
            continue;
        atomic_store(&warnings[i].words, words);
        return;
    }
}

void health_write_warnings(orr_buffer *out) {
    for (size_t i = 0; i < ORR_COUNT_OF(warnings); i++) {
        const char *words = atomic_load(&warnings[i].words);
        if (words) append_text(out, "degraded: %s: %s\n", atomic_load(&warnings[i].topic), words);
    }
}

const char *health_why_unwell(void) {
    return health.check ? health.check(health.user) : NULL;
}

const char *health_why_unready(void) {
    if (health.state == HEALTH_READY) return health.held_back ? health.held_back : health_why_unwell();
    return health.state == HEALTH_STARTING ? "starting" : "stopping";
}

void health_feed_watchdog(uint64_t now_ms) {
    const char *limit_us = getenv("WATCHDOG_USEC"), *watched = getenv("WATCHDOG_PID");
    if (!limit_us || (watched && strtol(watched, NULL, 10) != getpid())) return;
    uint64_t every_ms = strtoull(limit_us, NULL, 10) / 1000 / 4;
    if (now_ms - health.fed_ms < every_ms || health_why_unwell()) return;
    health.fed_ms = now_ms;
    notify_systemd("WATCHDOG=1");
}
