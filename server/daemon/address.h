// Network addresses, as HOST:PORT.
#pragma once

#include "orrery/common.h"

#include <netinet/in.h>

typedef union address {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
} address;

// An IPv6 host is in brackets. A name with addresses of both kinds gives its IPv4 one.
bool address_resolve(const char *text, address *out, orr_error *error);
bool address_is_loopback(const address *which);

typedef struct address_text {
    char text[INET6_ADDRSTRLEN + sizeof "[]:65535"];
} address_text;

address_text address_show(const address *which);
