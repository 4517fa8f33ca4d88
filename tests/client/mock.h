// A server that a test speaks for, and `packed` snapshots written straight from their specification.
#pragma once

#include "proto/c/orrery/client.h"
#include "tests/support/client.h"

// Long enough for a loaded machine. Only a failing test waits this long.
#define PATIENCE_S 60.0

typedef struct mock_row {
    orr_id id;
    const char *def;                 // JSON; NULL for a part
    double position[3], rotation[4]; // a rotation of all zeros is none
    uint32_t part;
    uint64_t teleported_at;
    const char *details;
} mock_row;

// Ends with a row whose id is 0.
#define ROWS(...) ((const mock_row[]){__VA_ARGS__, {0}})

// A message with these keys and `blocks`, which has the rows as one key frame.
const orr_value *mock_snapshot(const char *json, const mock_row *rows);
// What a client would make of those rows. It lasts until the next call, and NULL frees it.
orr_client_view mock_world(const mock_row *rows);
// The map with one more key, whose value is binary, or a list of one binary.
const orr_value *with_bytes(const char *json, const char *key, orr_bytes bytes, bool listed);

typedef struct mock_server {
    int listener, peer;
    const char *address;
} mock_server;

mock_server mock_listen(void);
// Runs the client until it has connected, and gives its hello. What the client hands over meanwhile is
// dropped.
const orr_value *mock_accept(mock_server *server, orr_client *client);
// The next request that is not a ping.
const orr_value *mock_request(const mock_server *server);
void mock_send(const mock_server *server, const orr_value *message);
void mock_hang_up(mock_server *server);
