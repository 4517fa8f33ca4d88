// The inside of a client, shared by client.c (connecting and asking) and receive.c (what comes back).
#pragma once

#include "proto/c/clock.h"
#include "proto/c/itinerary.h"
#include "proto/c/requests.h"
#include "proto/c/timeline.h"

struct orr_client {
    orr_client_options options;
    orr_arena option_texts;
    orr_client_state state;

    orr_itinerary itinerary;
    double failover_s; // of the cluster, or 0
    orr_socket relay;  // through which it was welcomed, while it dials the node that it was sent to
    orr_address relay_address;

    orr_channel channel;
    uint32_t failures;      // since a ping was last answered
    double dial_at_s;       // while the socket is closed
    double waiting_since_s; // for a first byte, or for the answer to a ping: see SILENCE_S

    orr_requests requests;
    uint64_t last_seq;
    orr_buffer draft, own_frame; // the caller's request, and the client's own
    orr_writer writer;           // of the draft
    bool draft_is_for_seat;

    uint64_t ping_seq; // or 0, if none is out
    double pinged_s;
    orr_clock clock;
    orr_timeline timeline;
    orr_arena message_arena;
};

// Ends the connection, and says why in the state. It is dialled again after a pause, unless `for_good`.
void orr_client_drop(orr_client *client, bool for_good, const char *lead, const char *reason);

// True if the welcome sends it to another node, which it then dials.
bool orr_client_follow(orr_client *client, const orr_value *welcome);

// Reads a frame's payload and acts on it. Gives the message, unless it is the client's own affair or
// malformed.
const orr_value *orr_client_receive(orr_client *client, orr_bytes payload, double now_s);
