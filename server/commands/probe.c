// `orrery probe`: a health check for a container that has no shell and no curl.
#include "base/error.h"
#include "formats/source.h"
#include "server/net/endpoint.h"
#include "server/output.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/time.h>
#include <unistd.h>

enum { TIMEOUT_SECONDS = 3, MAX_RESPONSE_BYTES = 4096 };

static const flag probe_flags[] = {
    {{.key = "--ready", .type = &orr_bools, .size = sizeof(bool)}, NULL, "ask /readyz instead of /healthz"},
    {0}};

static bool fetch(const endpoint *from, const char *path, char response[MAX_RESPONSE_BYTES],
                  orr_error *error) {
    int server = socket(from->any.sa_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    const struct timeval timeout = {.tv_sec = TIMEOUT_SECONDS};
    setsockopt(server, SOL_SOCKET, SO_SNDTIMEO, &timeout, sizeof timeout);
    setsockopt(server, SOL_SOCKET, SO_RCVTIMEO, &timeout, sizeof timeout);
    char request[64];
    int size = snprintf(request, sizeof request, "GET %s HTTP/1.0\r\n\r\n", path);
    bool good = connect(server, &from->any, sizeof *from) == 0 &&
                send(server, request, (size_t)size, MSG_NOSIGNAL) == size &&
                recv(server, response, MAX_RESPONSE_BYTES - 1, MSG_WAITALL) >= 0;
    if (!good)
        orr_fail(error, ORR_SYSTEM_ERROR, "orrery probe: no answer from %s: %s", endpoint_show(from).text,
                 strerror(errno == EAGAIN || errno == EINPROGRESS ? ETIMEDOUT : errno));
    close(server);
    return good;
}

static exit_status probe_main(const void *ready, const char *const *operands) {
    const char *address = operands[0] ? operands[0] : getenv("ORRERY_LISTEN");
    endpoint daemon = {0};
    orr_error error;
    if (!endpoint_resolve(address && *address ? address : DEFAULT_ADDRESS, &daemon, &error)) {
        orr_blame_file("orrery probe", &error);
        return refuse(&error);
    }
    char response[MAX_RESPONSE_BYTES] = "";
    if (!fetch(&daemon, *(const bool *)ready ? "/readyz" : "/healthz", response, &error)) {
        say("%s", error.message);
        return EXIT_CHECK_FAILED;
    }
    char *body = strstr(response, "\r\n\r\n");
    if (!body) say("orrery probe: %s does not speak HTTP", endpoint_show(&daemon).text);
    for (const char *line; (line = strsep(&body, "\r\n"));)
        if (*line) say("%s", line);
    return strncmp(response, "HTTP/1.1 200 ", strlen("HTTP/1.1 200 ")) == 0 ? EXIT_DONE : EXIT_CHECK_FAILED;
}

const subcommand probe_subcommand = {
    .name = "probe",
    .operands = "[HOST:PORT]",
    .summary = "Exit 0 if a daemon is healthy, and 1 if it is not",
    .groups = FLAG_GROUPS({probe_flags}),
    .options_size = sizeof(bool),
    .run = probe_main,
};
