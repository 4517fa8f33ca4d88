// The one port: TCP frames, WebSocket at /ws and HTTP, each plain or over TLS.
//
// It serves /healthz, /readyz, /metrics, the viewer and --www by itself.
#pragma once

#include "server/command_line.h"
#include "server/net/http.h"
#include "server/net/link.h"

#include <uv.h>

typedef struct listener_options {
    const char *listen, *www, *allow_origin, *tls_cert, *tls_key;
    bool require_tls;
    uint32_t max_clients, max_per_address, max_message_kib, max_backlog_mib;
    double hello_timeout_s;
    uint32_t max_total_backlog_mib; // or 0
    // No flag sets this: more that the viewer may connect to, each after a space, as a CSP spells it; or
    // NULL. It and `allow_origin` are read at each request, so they may change between turns of the loop.
    const char *viewer_sources;
} listener_options;

// Fills a listener_options.
extern const flag listener_flags[];

// All that this points to must outlive the listener.
typedef struct listener_setup {
    const listener_options *options;
    const link_handlers *handlers;
    void *user;
    const http_route *routes; // more of them, or NULL
    // NULL to listen anywhere. Else an address beyond loopback is refused, and this ends the message
    // "ADDRESS is beyond loopback, and ...".
    const char *loopback_only;
} listener_setup;

typedef struct listener listener;

// After a failure too, run the loop before closing it. This ignores SIGPIPE, and raises the limit on
// open files.
listener *listener_open(uv_loop_t *loop, const listener_setup *setup, orr_error *error);

// Serves TCP frames on a non-blocking stream socket that is connected already, as if it came from loopback.
// It takes the socket, and gives what `opened` gave; or NULL if the link was refused.
void *listener_adopt(listener *self, int socket);

// As HOST:PORT, with the port that was picked.
const char *listener_address(const listener *self);
// Where a browser finds the viewer.
const char *listener_viewer_url(const listener *self);

// Reads the certificate and its key again, if there are any. After a failure the old ones stay in use.
bool listener_reload(listener *self, orr_error *error);

// Stops listening, and does link_close to every link. Run the loop until it ends: within about a second
// every `closed` has been called and the listener is freed. NULL is allowed.
void listener_close(listener *self);
