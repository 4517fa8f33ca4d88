// A daemon on a free loopback port, and clients of it.
#include "tests/support/client.h"

#include "proto/codec.h"

#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <signal.h>
#include <unistd.h>

test_daemon start_daemon(const char *const *arguments) {
    const char *command[32] = {"serve", "--listen", "127.0.0.1:0"};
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
    return greet_daemon(daemon, text_of("'role': '%s', 'encoding': 'plain'", role), NULL);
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

static bool is_news(const orr_value *message) {
    const char *type = value_at(message, "type")->text;
    return strcmp(type, "snapshot") == 0 || strcmp(type, "status") == 0;
}

const orr_value *next_of_type(int client, const char *type) {
    for (;;) {
        const orr_value *message = next_message(client);
        cr_assert(message, "the connection closed before a %s", type);
        const char *found = value_at(message, "type")->text;
        if (strcmp(found, type) == 0) return message;
        cr_assert(is_news(message), "wanted a %s, and got %.400s", type, as_json(message));
    }
}

const orr_value *step_match(int client, unsigned ticks) {
    send_message(client, text_of("{'type': 'step', 'seq': 999, 'ticks': %u}", ticks));
    const orr_value *snapshot = next_of_type(client, "snapshot");
    expect_json(next_message(client), "seq", "999");
    return snapshot;
}

int greet_daemon(test_daemon daemon, const char *keys, const orr_value **answer) {
    int client = dial_daemon(daemon);
    send_message(client, text_of("{'type': 'hello', 'protocol': 1, %s}", keys));
    if (answer)
        *answer = next_message(client);
    else
        next_of_type(client, "welcome");
    return client;
}

const orr_value *next_answer(int client) {
    for (;;) {
        const orr_value *message = next_message(client);
        cr_assert(message, "the connection closed before an answer");
        if (!is_news(message)) return message;
    }
}

static double send_request(int client, const char *keys) {
    static unsigned seq = 1000;
    send_message(client, text_of("{'seq': %u, %s}", ++seq, keys));
    return seq;
}

const orr_value *ask_daemon(int client, const char *keys) {
    double seq = send_request(client, keys);
    const orr_value *answer = next_answer(client);
    cr_assert(value_at(answer, "seq") && number_at(answer, "seq") == seq, "%s got %s", keys, as_json(answer));
    return answer;
}

const orr_value *ask_well(int client, const char *keys) {
    const orr_value *answer = ask_daemon(client, keys);
    cr_assert_str_eq(value_at(answer, "type")->text, "ack", "%s got %s", keys, as_json(answer));
    return answer;
}

void ask_in_vain(int client, const char *keys, const char *code, const char *piece) {
    expect_error(ask_daemon(client, keys), code, piece);
}

const orr_value *ask_for_snapshot(int client, const char *keys, const orr_value **ack) {
    double seq = send_request(client, keys);
    const orr_value *snapshot = next_of_type(client, "snapshot"), *answer = next_message(client);
    // A snapshot that it was sent as a viewer may come first.
    for (; answer && is_news(answer); answer = next_message(client)) snapshot = answer;
    cr_assert(answer && !value_at(answer, "code") && number_at(answer, "seq") == seq, "%s was refused", keys);
    if (ack) *ack = answer;
    return snapshot;
}

void expect_error(const orr_value *error, const char *code, const char *piece) {
    cr_assert(error && value_at(error, "code"), "wanted %s, and got %.400s", code,
              error ? as_json(error) : "a close");
    cr_expect_str_eq(value_at(error, "code")->text, code, "%s", as_json(error));
    expect_text(value_at(error, "message")->text, piece);
}

void expect_dismissal(int client, const char *code) {
    expect_error(next_answer(client), code, "");
    cr_expect_null(next_message(client));
}

void stop_daemon(test_daemon daemon) {
    cr_expect_eq(signal_daemon(daemon, SIGINT), 0, "%s", file_bytes(scratch_path("stderr")).data);
}
