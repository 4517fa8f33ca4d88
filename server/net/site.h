// What is at each path: the probes, the metrics, the caller's routes, the viewer and --www.
#pragma once

#include "server/net/listener.h"

// A response, with what only the built-in paths can add to one.
typedef struct site_answer {
    http_response response;
    orr_buffer headers; // whole lines
    char etag[48];      // with its quotes; if it is empty, the response is never cached
    bool needs_slash;   // the path is a folder's
    int file;           // the body instead, if it has a size; the receiver closes it
    uint64_t file_size;
} site_answer;

bool check_site(const listener_options *options, orr_error *error);
// Whether this path serves whoever runs the daemon, rather than its clients.
bool site_is_for_operators(const char *path);
void site_look_up(const listener_setup *setup, const http_request *request, site_answer *answer);

// Sets the status, and a line of text as the body.
void site_say(http_response *response, int status, const char *line);
