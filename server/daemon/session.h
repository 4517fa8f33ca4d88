// What every server of the wire does for a connection: the hello, the role, the rate limits, and errors.
//
//     const orr_value *map = session_receive(&client->session, payload, &reading);
//     if (!map || !session_read(&client->session, map, &message, &reading)) return;
//     if (message.type == ORR_HELLO) ... session_open_welcome(), or session_fail() ...
#pragma once

#include "server/daemon/gate.h"
#include "server/net/link.h"

// How much of something a client may still spend. It fills at a steady rate.
typedef struct allowance {
    double spent;
    uint64_t at_ns;
} allowance;

// Start from {.gate = ..., .link = ...}.
typedef struct session {
    const gate *gate;
    net_link *link;
    bool welcomed;
    bool vouched; // another node has admitted it, and given its grant
    grant grant;  // once a hello has been read
    allowance requests, bytes, excess;
} session;

// Each of these two sends the error itself if it fails.
// Gives the message as a tree, unless it is malformed or beyond the client's rates.
const orr_value *session_receive(session *self, orr_bytes payload, orr_reading *reading);
// Gives a first hello that the gate admits, or a later request that the client's role may make.
bool session_read(session *self, const orr_value *map, orr_message *message, orr_reading *reading);

// Counts the latest request as so many more.
void session_charge(session *self, double requests);
// Does not count it at all.
void session_refund(session *self, size_t size);

// Answers a request with an error. Before the welcome, it closes the connection too.
void session_fail(session *self, uint64_t seq, const orr_error *error);
// Counts an error that was sent some other way.
void count_refusal(orr_status status);

// A message for one client. Open it, write its entries, and send it.
typedef struct reply {
    orr_buffer frame;
    orr_writer writer;
} reply;

orr_writer *reply_open_ack(reply *self, uint64_t seq);
// From here on the client is welcomed. Add the match's entries.
orr_writer *reply_open_welcome(reply *self, session *to);
void reply_send(reply *self, const session *to);
