// HTTP routes: what answers a GET or a HEAD.
#pragma once

#include "orrery/common.h"

typedef struct http_request {
    const char *path;  // decoded
    const char *query; // as it came, without the "?"; or ""
    bool local;        // as in link_facts
} http_request;

// It starts as an empty 200 of plain text, which is never cached.
typedef struct http_response {
    int status;
    const char *type;
    orr_buffer body;
} http_response;

// A list of these ends with {0}.
typedef struct http_route {
    const char *path; // one that ends with "/" also takes all that is under it
    // `user` is the listener's.
    void (*answer)(void *user, const http_request *request, http_response *response);
} http_route;
