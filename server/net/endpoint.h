// Network addresses, as HOST:PORT.
#pragma once

#include "orrery/common.h"

#include <netinet/in.h>

#define DEFAULT_ADDRESS "127.0.0.1:7700"

typedef union endpoint {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
} endpoint;

// An IPv6 host is in brackets. A name with addresses of both kinds gives its IPv4 one.
bool endpoint_resolve(const char *text, endpoint *out, orr_error *error);
bool endpoint_is_loopback(const endpoint *which);
// What tells one customer from another: an IPv4 address, or the first half of an IPv6 one.
orr_bytes endpoint_network(const endpoint *which);

typedef struct endpoint_text {
    char text[INET6_ADDRSTRLEN + sizeof "[]:65535"];
} endpoint_text;

endpoint_text endpoint_show(const endpoint *which);
