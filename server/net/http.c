// HTTP/1.1 requests and responses, one at a time on a connection, and the upgrade to WebSocket.
#include "server/net/metrics.h"
#include "server/net/port.h"
#include "server/net/site.h"
#include "server/net/trust.h"
#include "server/output.h"

#include <ctype.h>
#include <http_parser.h>
#include <inttypes.h>
#include <stdlib.h>
#include <strings.h>
#include <time.h>
#include <unistd.h>

enum { MAX_HEAD_BYTES = 16 << 10, FILE_STEP_BYTES = 128 << 10 };

METRIC(responses, COUNTER, "orrery_http_responses_total", "HTTP responses, by the class of their status.",
       .label = "class", .values = ORR_WORDS("2xx", "3xx", "4xx", "5xx"));

typedef enum header { HOST, ORIGIN, UPGRADE, KEY, VERSION, IF_NONE_MATCH, ENCODING, HEADER_COUNT } header;
static const char *const header_names[HEADER_COUNT] = {
    "host",          "origin",           "upgrade", "sec-websocket-key", "sec-websocket-version",
    "if-none-match", "transfer-encoding"};

// A request up to its empty line. The strings lie in `text`.
typedef struct request_head {
    http_parser parser;
    const char *target, *name, *headers[HEADER_COUNT];
    bool whole, doubled, forwarded, upgrades, keeps_alive;
    size_t text_size;
    char text[MAX_HEAD_BYTES + 1]; // a string's terminator stands where its delimiter stood
} request_head;

static const char *keep(request_head *head, const char *at, size_t size) {
    while (size > 0 && isblank((unsigned char)at[size - 1])) size--;
    char *kept = memcpy(head->text + head->text_size, at, size);
    kept[size] = '\0';
    head->text_size += size + 1;
    return kept;
}

static int on_target(http_parser *parser, const char *at, size_t size) {
    request_head *head = parser->data;
    head->target = keep(head, at, size);
    return 0;
}

static int on_name(http_parser *parser, const char *at, size_t size) {
    request_head *head = parser->data;
    head->name = keep(head, at, size);
    head->forwarded = head->forwarded || is_forwarding_header(head->name);
    return 0;
}

static int on_value(http_parser *parser, const char *at, size_t size) {
    request_head *head = parser->data;
    for (size_t i = 0; i < HEADER_COUNT; i++) {
        if (strcasecmp(head->name, header_names[i]) != 0) continue;
        head->doubled = head->doubled || (head->headers[i] && i != IF_NONE_MATCH && i != ENCODING);
        head->headers[i] = keep(head, at, size);
    }
    return 0;
}

static int on_head_end(http_parser *parser) {
    enum { STOP_HERE = 2 };
    request_head *head = parser->data;
    // No path takes a body, so after one the connection ends instead of reading it. Stopping here
    // skips the parser's own check of an encoding other than "chunked".
    bool has_body = head->headers[ENCODING] || ((parser->flags & F_CONTENTLENGTH) && parser->content_length);
    head->whole = true;
    head->upgrades =
        parser->upgrade && head->headers[UPGRADE] && !strcasecmp(head->headers[UPGRADE], "websocket");
    head->keeps_alive = http_should_keep_alive(parser) && parser->http_minor > 0 && !has_body;
    return STOP_HERE;
}

static void queue_head(net_link *self, const request_head *head, const site_answer *answer) {
    int status = answer->response.status;
    orr_buffer text = {0};
    append_text(&text, "HTTP/1.1 %d %s\r\nCache-Control: %s\r\n", status,
                http_status_str((enum http_status)status), *answer->etag ? "no-cache" : "no-store");
    char date[40];
    strftime(date, sizeof date, "%a, %d %b %Y %T GMT", gmtime_r(&(time_t){time(NULL)}, &(struct tm){0}));
    append_text(&text, "Date: %s\r\n", date);
    if (*answer->etag) append_text(&text, "ETag: %s\r\n", answer->etag);
    if (status != HTTP_STATUS_NOT_MODIFIED)
        append_text(&text, "Content-Type: %s\r\nContent-Length: %" PRIu64 "\r\n", answer->response.type,
                    answer->file_size + answer->response.body.size);
    orr_buffer_append(&text, answer->headers.data, answer->headers.size);
    append_text(&text, "X-Content-Type-Options: nosniff\r\n%s\r\n",
                head->keeps_alive ? "" : "Connection: close\r\n");
    connection_queue(self, (piece){orr_buffer_bytes(&text)});
    orr_buffer_free(&text);
}

// The next request waits until this response has gone, so a client that does not read holds only one.
static void respond(net_link *self, const request_head *head, site_answer *answer) {
    const char *cached = head->headers[IF_NONE_MATCH];
    if (*answer->etag && cached && strstr(cached, answer->etag))
        answer->response.status = HTTP_STATUS_NOT_MODIFIED;
    metric_add(&responses, (unsigned)answer->response.status / 100 - 2, 1);
    queue_head(self, head, answer);
    if (head->parser.method != HTTP_HEAD && answer->response.status != HTTP_STATUS_NOT_MODIFIED) {
        connection_queue(self, (piece){orr_buffer_bytes(&answer->response.body)});
        self->file = answer->file;
        self->file_left = answer->file_size;
    } else if (answer->file_size) {
        close(answer->file);
    }
    self->last_response = !head->keeps_alive;
    self->paused = self->awaits_drain = true;
    connection_await_hello(self);
}

void http_go_on(net_link *self) {
    if (self->file_left == 0) {
        if (self->last_response) connection_end(self);
        link_pause(self, false);
        return;
    }
    blob *step = blob_create();
    size_t wanted = ORR_MIN(self->file_left, (uint64_t)FILE_STEP_BYTES);
    if (read(self->file, orr_buffer_extend(&step->bytes, wanted), wanted) == (ssize_t)wanted) {
        connection_queue(self, blob_piece(step));
        self->awaits_drain = true;
        self->file_left -= wanted;
        if (self->file_left == 0) close(self->file);
    } else {
        connection_kill(self); // the file has shrunk, and its length was promised
    }
    blob_release(step);
}

// Fails on a broken escape, or one for a zero byte.
static bool decode_path(const char *from, size_t size, char *to) {
    for (const char *end = from + size; from < end; from++) {
        *to = *from;
        if (*from == '%') {
            if (end - from < 3 || !isxdigit((unsigned char)from[1]) || !isxdigit((unsigned char)from[2]))
                return false;
            *to = (char)strtol((char[]){from[1], from[2], '\0'}, NULL, 16);
            from += 2;
        }
        if (!*to++) return false;
    }
    *to = '\0';
    return true;
}

// It is relative, so that it holds behind a proxy that adds a prefix, and can name no other site.
static void redirect_to_folder(const char *target, site_answer *answer) {
    size_t end = strcspn(target, "?"), start = end;
    while (target[start - 1] != '/') start--;
    append_text(&answer->headers, "Location: ./%.*s/%s\r\n", (int)(end - start), target + start,
                target + end);
    answer->response.status = HTTP_STATUS_FOUND;
}

static void upgrade(net_link *self, const request_head *head, site_answer *answer) {
    const char *const *headers = head->headers;
    if (!head->upgrades || !headers[VERSION] || strcmp(headers[VERSION], "13") != 0) {
        append_text(&answer->headers, "Upgrade: websocket\r\nSec-WebSocket-Version: 13\r\n");
        site_say(&answer->response, 426, "this path takes a WebSocket, of version 13");
    } else if (!headers[HOST] || !headers[KEY] || strlen(headers[KEY]) != WEBSOCKET_KEY_BYTES) {
        site_say(&answer->response, 400, "expected a Host, and a Sec-WebSocket-Key of 16 bytes in base64");
    } else if (headers[ORIGIN] &&
               !origin_is_allowed(headers[ORIGIN], headers[HOST], self->port->setup.options->allow_origin)) {
        count_drop(DROP_ORIGIN, self->peer.text);
        site_say(&answer->response, 403,
                 "a page from another site may connect only if --allow-origin lists it");
    } else {
        websocket_accept(self, headers[KEY]);
    }
}

static void route(net_link *self, const request_head *head, site_answer *answer) {
    const char *host = head->headers[HOST], *origin = head->headers[ORIGIN], *target = head->target;
    self->local = self->loopback && !head->forwarded && host && host_is_loopback(host) &&
                  (!origin || origin_is_loopback(origin));
    char path[MAX_HEAD_BYTES + 1];
    size_t path_size = strcspn(target, "?");
    if (head->parser.method != HTTP_GET && head->parser.method != HTTP_HEAD) {
        append_text(&answer->headers, "Allow: GET, HEAD\r\n");
        site_say(&answer->response, 405, "expected GET or HEAD");
    } else if (head->doubled || *target != '/' || !decode_path(target, path_size, path)) {
        site_say(&answer->response, 400, head->doubled ? "a header is given twice" : "the path is malformed");
    } else if (lacks_required_tls(self) && !site_is_for_operators(path)) {
        count_drop(DROP_TLS, self->peer.text);
        site_say(&answer->response, 403, "this server takes clients only over TLS: use https or wss");
    } else if (strcmp(path, "/ws") == 0 || strcmp(path, "/viewer/ws") == 0) {
        upgrade(self, head, answer);
    } else {
        http_request request = {path, target + path_size + (target[path_size] == '?'), self->local};
        site_look_up(&self->port->setup, &request, answer);
        if (answer->needs_slash) redirect_to_folder(target, answer);
    }
}

// A head is parsed from its start each time that more of it comes, so nothing is kept in between.
size_t http_take(net_link *self, orr_bytes in) {
    static const http_parser_settings callbacks = {.on_url = on_target,
                                                   .on_header_field = on_name,
                                                   .on_header_value = on_value,
                                                   .on_headers_complete = on_head_end};
    if (in.size == 0 || !takes_input(self)) return 0;
    request_head head = {.parser.data = &head};
    http_parser_init(&head.parser, HTTP_REQUEST);
    size_t used = http_parser_execute(&head.parser, &callbacks, (const char *)in.data,
                                      ORR_MIN(in.size, (size_t)MAX_HEAD_BYTES));
    site_answer answer = {.response = {.status = 200, .type = "text/plain; charset=utf-8"}};
    if (head.parser.http_errno != HPE_OK) {
        head.keeps_alive = false;
        site_say(&answer.response, 400, "this is not HTTP, nor a frame with a 4-byte big-endian length");
    } else if (head.whole) {
        route(self, &head, &answer);
    } else if (in.size >= MAX_HEAD_BYTES) {
        site_say(&answer.response, 431, "the request's headers are over the limit of 16 KiB");
    } else {
        return 0;
    }
    if (self->kind == KIND_HTTP) respond(self, &head, &answer);
    orr_buffer_free(&answer.response.body);
    orr_buffer_free(&answer.headers);
    return used;
}
