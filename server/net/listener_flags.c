// The settings of the one port.
#include "proto/messages.h"
#include "server/net/endpoint.h"
#include "server/net/listener.h"

#define OPTION(name, type, member) ORR_FIELD(name, type, listener_options, member)

const flag listener_flags[] = {
    {{OPTION("--listen", orr_label, listen)},
     "HOST:PORT",
     "where to listen; port 0 picks one",
     DEFAULT_ADDRESS},
    {{OPTION("--www", orr_label, www)}, "DIR", "serve this folder at /; the viewer stays at /viewer/"},
    {{OPTION("--allow-origin", orr_label, allow_origin)},
     "ORIGIN,...",
     "other sites whose pages may open a WebSocket, or *"},
    {{OPTION("--tls-cert", orr_label, tls_cert)},
     "FILE",
     "take TLS too, with this PEM certificate and its chain"},
    {{OPTION("--tls-key", orr_label, tls_key)},
     "FILE",
     "the certificate's PEM key, if that is in a file of its own"},
    {{OPTION("--require-tls", orr_bools, require_tls)},
     NULL,
     "without TLS, other machines get only the probes and the metrics"},
    {{OPTION("--max-clients", orr_whole, max_clients), ORR_RANGE(1, 1000000)},
     "N",
     "refuse clients beyond this many",
     "10000"},
    {{OPTION("--max-per-address", orr_whole, max_per_address), ORR_RANGE(1, 1000000)},
     "N",
     "connections from one address (256, and any number from loopback)"},
    {{OPTION("--max-message", orr_whole, max_message_kib), ORR_RANGE(ORR_MAX_HELLO_BYTES >> 10, 16 << 10)},
     "KIB",
     "the largest message from a client",
     "1024"},
    {{OPTION("--max-backlog", orr_whole, max_backlog_mib), ORR_RANGE(1, 4096)},
     "MIB",
     "drop a client with more than this waiting for it",
     "16"},
    {{OPTION("--max-total-backlog", orr_whole, max_total_backlog_mib), ORR_RANGE(1, 1 << 20)},
     "MIB",
     "drop the slowest while more waits for all (1024, or 4 x --max-backlog)"},
    {{OPTION("--hello-timeout", orr_doubles, hello_timeout_s), ORR_RANGE(0.1, 3600)},
     "SECONDS",
     "drop a connection with no hello or request in this time",
     "5"},
    {0}};
