// The connection to NATS. Any thread may use it, but every call may block: none is for the network thread
// once it serves, or for a tick.
#pragma once

#include "server/cluster/options.h"

#include <nats/nats.h>

typedef struct bus {
    const char *cluster; // starts the name of every subject, stream and bucket
    natsConnection *connection;
    jsCtx *jet;
} bus;

// Close it whether or not this succeeds.
bool bus_open(bus *self, const nats_options *given, orr_error *error);
void bus_close(bus *self);

// A subject, a key, or the name of a stream.
typedef struct nats_name {
    char text[256];
} nats_name;

nats_name nats_name_of(const char *format, ...) __attribute__((format(printf, 1, 2)));

// True if the status is good. If not, the error is ORR_NOT_FOUND for a stream or a message that is not there,
// ORR_CONFLICT for a wrong last sequence, ORR_SYSTEM_ERROR for what an election causes, and else ORR_LIMIT.
bool bus_check(natsStatus status, jsErrCode code, orr_error *error);

// Gives the message's place in its stream, or 0. It takes the message.
uint64_t bus_store(const bus *self, natsMsg *message, orr_error *error);
// Of a stream that this cluster keeps on file, with `config` otherwise as it comes. It may exist already.
bool bus_add_stream(const bus *self, jsStreamConfig *config, orr_error *error);

natsMsg *message_create(const char *subject, const char *reply, orr_bytes data);
void message_set_number(natsMsg *message, const char *header, uint64_t number);
// Or NULL.
const char *message_header(natsMsg *message, const char *header);
orr_bytes message_data(const natsMsg *message);
