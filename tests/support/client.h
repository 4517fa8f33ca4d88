// A daemon on a free loopback port, and clients of it. Messages are JSON with ' for ".
#pragma once

#include "tests/support/program.h"

typedef struct test_daemon {
    pid_t process;
    uint16_t port;
} test_daemon;

// The arguments that follow `serve`.
test_daemon start_daemon(const char *const *arguments);
// Its exit status.
int signal_daemon(test_daemon daemon, int signal);

// Each gives a socket. The second also says hello, and takes the welcome.
int dial_daemon(test_daemon daemon);
int join_daemon(test_daemon daemon, const char *role);

void send_raw(int client, const void *data, size_t size);
void send_payload(int client, orr_bytes payload);
void send_message(int client, const char *json);
// NULL once the daemon has closed the connection.
const orr_value *next_message(int client);
// Skips snapshots and statuses, unless that is the type. The next message must then be of this type.
const orr_value *next_of_type(int client, const char *type);
// Steps a lock-step match, and gives the snapshot. No command may be waiting.
const orr_value *step_match(int client, unsigned ticks);

// `keys` are more of the hello's, as "'role': 'player'". Its answer goes in `answer`, unless that is NULL,
// when it must be a welcome.
int greet_daemon(test_daemon daemon, const char *keys, const orr_value **answer);
// The next `ack` or `error`.
const orr_value *next_answer(int client);
// Sends a request of these keys with a `seq` above all before, and gives its answer. None may be waiting.
const orr_value *ask_daemon(int client, const char *keys);
// The same, but it must be an `ack`; or an `error` with this code and this in its message.
const orr_value *ask_well(int client, const char *keys);
void ask_in_vain(int client, const char *keys, const char *code, const char *piece);
// The same for a `step` or a `reset`. It gives the snapshot, and the ack in `ack` unless that is NULL.
const orr_value *ask_for_snapshot(int client, const char *keys, const orr_value **ack);
void expect_error(const orr_value *error, const char *code, const char *piece);
// It must be sent this error, and then be closed.
void expect_dismissal(int client, const char *code);
// With SIGINT. It must exit 0.
void stop_daemon(test_daemon daemon);
