// A listener on a thread of the test, which answers each message by its first letter:
//
//     h  admits the link, and echoes          w  answers "local" or "remote"
//     f  sends until there is a backlog, and then "drained N" once those N messages have gone
//     x  sends 64 MiB, whatever the backlog   p  pauses the link, until another sends r
//     S  sends 10 MiB, all from one blob      R  ends that pause without a word
//     q  closes the link                      N  does nothing
//     Z  stalls the listener's thread          U  answers whether the paused one is "there" or "gone"
//
// Anything else is echoed.
#pragma once

#include "server/net/listener.h"
#include "tests/support/program.h"

#define ECHO_SUITE(name) TestSuite(name, .fini = stop_echo, .timeout = 120)

enum { FLOOD_MESSAGE_BYTES = 1000, STALL_SECONDS = 3 };

// What is zero in the options gets a value that is out of the way.
void start_echo(listener_options options);
void stop_echo(void);
// Has the listener's thread call listener_reload.
bool reload_echo(orr_error *error);

// Sockets of the test. A read that the server never answers ends with the test's timeout.
int echo_socket(void);
void put_bytes(int client, orr_bytes bytes);
void put_text(int client, const char *text);
// Fewer only if the connection ends. A terminator follows.
orr_bytes take_bytes(int client, size_t size);
void put_frame(int client, orr_bytes payload);
// Its `data` is NULL if the connection has ended.
orr_bytes take_frame(int client);
// A connection that has been admitted.
int echo_link(void);
// The payload must be an `error` message.
void expect_link_error(orr_bytes payload, const char *code, const char *words);

typedef struct http_reply {
    int status;
    const char *head;
    orr_bytes body;
} http_reply;

// Up to the empty line.
http_reply take_head(int client);
http_reply take_reply(int client);
// On a connection of its own. `headers` are whole lines.
http_reply http_get(const char *path, const char *headers);

// The value of one series, such as `orrery_connections`.
double metric_now(const char *series);
void await_metric(const char *series, double value);
