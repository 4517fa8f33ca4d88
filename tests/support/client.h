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
// Skips snapshots, unless that is the type. The next message must then be of this type.
const orr_value *next_of_type(int client, const char *type);
// Steps a lock-step match, and gives the snapshot. No command may be waiting.
const orr_value *step_match(int client, unsigned ticks);
