// The settings of a cluster: how to reach NATS, and how a node behaves.
#pragma once

#include "server/command_line.h"

typedef struct nats_options {
    const char *urls; // or NULL: there is no cluster
    const char *cluster;
    const char *creds, *user, *password_file, *token_file;
    const char *ca, *cert, *key;
} nats_options;

typedef struct node_options {
    const char *name, *advertise;
    uint32_t replicas; // 0 is 3, or 1 on a lone server
    double failover_s, lease_s, drain_s;
} node_options;

// They fill a nats_options and a node_options.
extern const flag nats_flags[], node_flags[];

bool nats_check_options(const nats_options *given, orr_error *error);
bool node_check_options(const node_options *given, const nats_options *nats, orr_error *error);

// Whether it is a HOST:PORT that is safe in a URL and in a header.
bool is_plain_address(const char *text);
