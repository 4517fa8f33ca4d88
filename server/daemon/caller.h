// The client's end of the wire, for `orrery ctl`: one blocking connection, plain or over TLS.
#pragma once

#include "schema/value.h"
#include "server/command_line.h"

typedef struct caller_options {
    const char *address, *token_file, *tls_ca;
    bool tls;
} caller_options;

// Fills a caller_options.
extern const flag caller_flags[];

typedef struct caller {
    struct bio_st *stream;
    orr_arena arena; // of every message that has come
} caller;

// Connects, and joins the lobby as an admin or as the token says. Close it whether or not this succeeds.
bool caller_open(caller *self, const caller_options *given, orr_error *error);
void caller_close(caller *self);

// Sends one whole frame, and gives the `welcome` or `ack` that answers it. An `error` gives NULL.
const orr_value *caller_ask(caller *self, orr_bytes frame, orr_error *error);
