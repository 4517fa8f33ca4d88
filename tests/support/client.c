// A daemon on a free loopback port, and clients of it.
#include "tests/support/client.h"

#include "proto/codec.h"

#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <signal.h>
#include <unistd.h>

test_daemon start_daemon(const char *const *arguments) {
    const char *command[16] = {"serve", "--listen", "127.0.0.1:0"};
    for (size_t i = 0; arguments[i]; i++) command[3 + i] = arguments[i];
    int out_pipe = -1;
    test_daemon daemon = {.process = start_program(command, &out_pipe)};
    char line[64] = "";
    cr_assert(read(out_pipe, line, sizeof line - 1) > 0, "%s", file_bytes(scratch_path("stderr")).data);
    expect_text(line, "listening on 127.0.0.1:");
    daemon.port = (uint16_t)strtol(strchr(line, ':') + 1, NULL, 10);
    return daemon;
}

int signal_daemon(test_daemon daemon, int signal) {
    kill(daemon.process, signal);
    return wait_for_program(daemon.process);
}

int dial_daemon(test_daemon daemon) {
    int client = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    struct sockaddr_in to = {
        .sin_family = AF_INET, .sin_port = htons(daemon.port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
    cr_assert_eq(connect(client, (struct sockaddr *)&to, sizeof to), 0);
    setsockopt(client, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    return client;
}

int join_daemon(test_daemon daemon, const char *role) {
    int client = dial_daemon(daemon);
    send_message(client,
                 text_of("{'type': 'hello', 'protocol': 1, 'role': '%s', 'encoding': 'plain'}", role));
    next_of_type(client, "welcome");
    return client;
}

void send_raw(int client, const void *data, size_t size) {
    cr_assert_eq(send(client, data, size, MSG_NOSIGNAL), (ssize_t)size);
}

void send_payload(int client, orr_bytes payload) {
    send_raw(client, &(uint32_t){htonl((uint32_t)payload.size)}, sizeof(uint32_t));
    send_raw(client, payload.data, payload.size);
}

void send_message(int client, const char *json) {
    send_payload(client, encoded(&orr_msgpack, from_json(json)));
}

const orr_value *next_message(int client) {
    uint32_t header = 0;
    if (recv(client, &header, sizeof header, MSG_WAITALL) != sizeof header) return NULL;
    size_t size = ntohl(header);
    uint8_t *data = orr_arena_alloc(test_arena(), size);
    cr_assert_eq(recv(client, data, size, MSG_WAITALL), (ssize_t)size);
    orr_bytes payload = {data, size};
    orr_error error = {0};
    const orr_value *message = orr_msgpack_read(&payload, &(orr_reading){test_arena(), &error, 0});
    cr_assert(message && payload.size == 0, "%s", error.message);
    return message;
}

const orr_value *next_of_type(int client, const char *type) {
    for (;;) {
        const orr_value *message = next_message(client);
        cr_assert(message, "the connection closed before a %s", type);
        const char *found = value_at(message, "type")->text;
        if (strcmp(found, type) == 0) return message;
        cr_assert_str_eq(found, "snapshot", "wanted a %s, and got %.400s", type, as_json(message));
    }
}

const orr_value *step_match(int client, unsigned ticks) {
    send_message(client, text_of("{'type': 'step', 'seq': 999, 'ticks': %u}", ticks));
    const orr_value *snapshot = next_of_type(client, "snapshot");
    expect_json(next_message(client), "seq", "999");
    return snapshot;
}
