// The fuzz target for the port: HTTP, the upgrade, and the framing of messages on WebSocket and on TCP.
// An input is what a client sends, through a socket pair that the listener is handed.
#include "tests/fuzz/fuzz.h"

#include "base/hash.h"
#include "server/net/port.h"

#include <stdlib.h>
#include <unistd.h>

static uint64_t heard; // a hash of the messages that were delivered

static void *on_opened(void *user, net_link *link) {
    (void)user;
    return link;
}

static void on_message(void *link, orr_bytes payload) {
    heard = orr_hash_bytes(payload.data, payload.size, heard) | 1U;
    if (payload.size && payload.data[0] == 'h') link_admit(link);
    link_send(link, &(piece){payload}, 1);
}

static void on_closed(void *link) {
    (void)link;
}

static uv_loop_t loop;

static listener *the_port(void) {
    static const listener_options options = {.listen = "127.0.0.1:0",
                                             .www = "tests/fuzz",
                                             .allow_origin = "https://game.example",
                                             .max_clients = 1,
                                             .max_message_kib = 8,
                                             .max_backlog_mib = 1,
                                             .hello_timeout_s = 3600};
    static const link_handlers handlers = {.opened = on_opened, .message = on_message, .closed = on_closed};
    static listener *port;
    orr_error error;
    if (!port) {
        REQUIRE(uv_loop_init(&loop) == 0);
        REQUIRE_OK((port = listener_open(&loop, &(listener_setup){&options, &handlers}, &error)), error);
    }
    return port;
}

// Turns the loop until the server has had nothing to say for a while.
static void listen_to(int client, orr_buffer *said) {
    enum { QUIET_TURNS = 3 };
    static uint8_t got[64 << 10];
    for (int quiet = 0; quiet < QUIET_TURNS; quiet++) {
        uv_run(&loop, UV_RUN_NOWAIT);
        ssize_t size = read(client, got, sizeof got);
        if (size <= 0) continue;
        orr_buffer_append(said, got, (size_t)size);
        quiet = -1;
    }
}

// Nothing that the client sent may break a line of the head that it is answered with.
static void require_sound_head(orr_bytes said) {
    if (said.size < 4 || memcmp(said.data, "HTTP", 4) != 0) return;
    for (size_t at = 0;; at++) {
        REQUIRE(at + 4 <= said.size);
        if (memcmp(said.data + at, "\r\n\r\n", 4) == 0) return;
        REQUIRE(said.data[at] != 0 && (said.data[at] == '\r') == (said.data[at + 1] == '\n'));
    }
}

// Gives the status of the first response, or 0, and leaves the messages in `heard`.
static int converse(orr_bytes input, size_t piece_size) {
    listener *port = the_port();
    int ends[2];
    REQUIRE(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0, ends) == 0);
    net_link *link = connection_create(
        port, ends[1], &(endpoint){.v4 = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)}});
    *ORR_APPEND(&port->all) = link;
    orr_buffer said = {0};
    heard = 0;
    for (size_t at = 0; at < input.size; at += piece_size) {
        send(ends[0], input.data + at, ORR_MIN(piece_size, input.size - at), MSG_NOSIGNAL);
        listen_to(ends[0], &said);
    }
    close(ends[0]);
    while (port->all.count > 0) uv_run(&loop, UV_RUN_NOWAIT);
    require_sound_head(orr_buffer_bytes(&said));
    int status =
        said.size > 12 && said.data[0] == 'H' ? atoi((const char *)said.data + 9) : 0; // NOLINT(cert-*)
    orr_buffer_free(&said);
    return status;
}

// How the bytes are split on their way must change nothing.
static bool take_conversation(orr_bytes input) {
    if (!input.size) return false;
    int status = converse(input, input.size);
    uint64_t heard_at_once = heard;
    REQUIRE(converse(input, input.size / (2 + input.data[input.size - 1] % 4U) + 1) == status);
    REQUIRE(heard == heard_at_once);
    return heard || (status >= 200 && status < 400);
}

#define UPGRADE                                                                                              \
    "GET /ws HTTP/1.1\r\nHost: localhost:7700\r\nOrigin: https://game.example\r\nUpgrade: websocket\r\n"     \
    "Connection: keep-alive, Upgrade\r\nSec-WebSocket-Key: dGhlIHNhbXBsZSBub25jZQ==\r\n"                     \
    "Sec-WebSocket-Version: 13\r\n\r\n"
#define SEED(text) ((orr_bytes){(const uint8_t *)(text), sizeof(text) - 1})

static void sow_conversations(seed_sink *plant) {
    // A message, one in two parts with a ping between them, and a close.
    plant(
        SEED(UPGRADE
             "\x82\x81\0\0\0\0h\x02\x82\1\2\3\4xy\x89\x81\0\0\0\0p\x80\x81\0\0\0\0z\x88\x82\0\0\0\0\3\xe8"));
    plant(SEED("\0\0\0\1h\0\0\0\3xyz"));
    plant(SEED("GET /yard/%61rm.txt?v=1 HTTP/1.1\r\nHost: [::1]:80\r\nIf-None-Match: \"1\"\r\n\r\n"
               "HEAD /healthz HTTP/1.1\r\nHost: 127.0.0.1\r\nX-Forwarded-For: 10.0.0.1\r\n\r\n" UPGRADE));
    plant(SEED("GET /viewer?a=b HTTP/1.0\r\nOrigin: http://localhost\r\nContent-Length: 0\r\n\r\n"));
}

const fuzz_target http_target = {
    "http", take_conversation, sow_conversations, FORM_BYTES,
    (const char *const[]){"/metrics", "/readyz", "/viewer/", "/viewer/ws", "/..", "%2e", "%2F", "%00",
                          "\r\n ", "POST", "Transfer-Encoding: chunked\r\n", "Connection: close\r\n",
                          "\x82\xfe", "\x82\xff", NULL}};
