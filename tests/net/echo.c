// A listener on a thread of the test, and plain sockets to talk to it.
#include "tests/net/echo.h"

#include "proto/codec.h"
#include "server/net/metrics.h"

#include <netinet/tcp.h>
#include <unistd.h>

static struct {
    listener_options options;
    listener *port;
    uv_loop_t loop;
    uv_thread_t thread;
    uv_async_t stop, reload;
    uv_sem_t reloaded;
    orr_error reload_error;
    uint16_t number;
    net_link *paused;
    unsigned flooded;
} echo;

static void send_text(net_link *link, const char *text) {
    link_send(link, &(piece){{(const uint8_t *)text, strlen(text)}}, 1);
}

static void flood(net_link *link, unsigned mib, bool heeds_backlog) {
    blob *shared = blob_create();
    memset(orr_buffer_extend(&shared->bytes, FLOOD_MESSAGE_BYTES), '.', FLOOD_MESSAGE_BYTES);
    piece whole = blob_piece(shared);
    for (echo.flooded = 0; echo.flooded < (mib << 20U) / FLOOD_MESSAGE_BYTES; echo.flooded++) {
        if (heeds_backlog && link_backlog(link) > 0) break;
        link_send(link, &whole, 1);
        if (heeds_backlog) link_flush(link);
    }
    blob_release(shared);
}

// Half of it is copied and half shared, so that both ways are seen to keep their order.
static void send_back(net_link *link, orr_bytes payload) {
    blob *shared = blob_create();
    size_t half = payload.size / 2;
    orr_buffer_append(&shared->bytes, payload.data + half, payload.size - half);
    link_send(link, (piece[]){{{payload.data, half}}, blob_piece(shared)}, 2);
    blob_release(shared);
}

static void on_message(void *client, orr_bytes payload) {
    net_link *link = client;
    int letter = payload.size ? payload.data[0] : 0;
    if (letter == 'h') link_admit(link);
    switch (letter) {
    case 'w': send_text(link, link_about(link).local ? "local" : "remote"); break;
    case 'f':
    case 'x': flood(link, 64, letter == 'f'); break;
    case 'S': flood(link, 10, false); break;
    case 'N': break;
    case 'U': send_text(link, link_has_hung_up(echo.paused) ? "gone" : "there"); break;
    case 'Z':
        send_text(link, "asleep");
        link_flush(link);
        uv_sleep(STALL_SECONDS * 1000);
        break;
    case 'R': link_pause(echo.paused, false); break;
    case 'q': link_close(link); break;
    case 'p':
        link_pause(echo.paused = link, true);
        send_text(link, "paused");
        break;
    case 'r':
        link_pause(echo.paused, false);
        send_text(echo.paused, "resumed");
        break;
    default: send_back(link, payload);
    }
}

static void on_drained(void *client) {
    char text[32];
    snprintf(text, sizeof text, "drained %u", echo.flooded);
    send_text(client, text);
}

static void *on_opened(void *user, net_link *link) {
    (void)user;
    return link;
}

static void on_closed(void *client) {
    (void)client;
}

static void answer_with_request(void *user, const http_request *request, http_response *response) {
    (void)user;
    orr_buffer_append(&response->body, request->path, strlen(request->path));
    orr_buffer_append(&response->body, request->query, strlen(request->query));
}

static void on_stop(uv_async_t *stop) {
    listener_close(echo.port);
    uv_close((uv_handle_t *)stop, NULL);
    uv_close((uv_handle_t *)&echo.reload, NULL);
}

static void on_reload(uv_async_t *reload) {
    (void)reload;
    echo.reload_error.status = ORR_OK;
    listener_reload(echo.port, &echo.reload_error);
    uv_sem_post(&echo.reloaded);
}

static void run_loop(void *loop) {
    uv_run(loop, UV_RUN_DEFAULT);
}

void start_echo(listener_options options) {
    static const link_handlers handlers = {on_opened, on_message, on_drained, on_closed};
    static const http_route routes[] = {{"/mirror/", answer_with_request}, {0}};
    options.listen = "127.0.0.1:0";
    if (!options.max_clients) options.max_clients = 10000;
    if (!options.max_message_kib) options.max_message_kib = 1024;
    if (!options.max_backlog_mib) options.max_backlog_mib = 16;
    if (options.hello_timeout_s == 0) options.hello_timeout_s = 600;
    echo.options = options;
    uv_loop_init(&echo.loop);
    orr_error error = {0};
    echo.port =
        listener_open(&echo.loop, &(listener_setup){&echo.options, &handlers, .routes = routes}, &error);
    cr_assert(echo.port, "%s", error.message);
    echo.number = (uint16_t)strtol(strchr(listener_address(echo.port), ':') + 1, NULL, 10);
    uv_async_init(&echo.loop, &echo.stop, on_stop);
    uv_async_init(&echo.loop, &echo.reload, on_reload);
    uv_sem_init(&echo.reloaded, 0);
    uv_thread_create(&echo.thread, run_loop, &echo.loop);
}

void stop_echo(void) {
    if (echo.port) {
        uv_async_send(&echo.stop);
        uv_thread_join(&echo.thread);
        if (uv_loop_close(&echo.loop) != 0) abort();
        echo.port = NULL;
    }
    remove_scratch_folder();
}

bool reload_echo(orr_error *error) {
    uv_async_send(&echo.reload);
    uv_sem_wait(&echo.reloaded);
    *error = echo.reload_error;
    return error->status == ORR_OK;
}

int echo_socket(void) {
    int client = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    struct sockaddr_in to = {AF_INET, htons(echo.number), {htonl(INADDR_LOOPBACK)}};
    cr_assert_eq(connect(client, (struct sockaddr *)&to, sizeof to), 0);
    setsockopt(client, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    return client;
}

void put_bytes(int client, orr_bytes bytes) {
    cr_assert_eq(send(client, bytes.data, bytes.size, MSG_NOSIGNAL), (ssize_t)bytes.size);
}

void put_text(int client, const char *text) {
    put_bytes(client, (orr_bytes){(const uint8_t *)text, strlen(text)});
}

orr_bytes take_bytes(int client, size_t size) {
    uint8_t *data = orr_arena_alloc(test_arena(), size + 1);
    ssize_t count = size ? recv(client, data, size, MSG_WAITALL) : 0;
    return (orr_bytes){data, count < 0 ? 0 : (size_t)count};
}

void put_frame(int client, orr_bytes payload) {
    put_bytes(client, (orr_bytes){(const uint8_t *)&(uint32_t){htonl((uint32_t)payload.size)}, 4});
    put_bytes(client, payload);
}

orr_bytes take_frame(int client) {
    orr_bytes length = take_bytes(client, 4);
    return length.size < 4 ? (orr_bytes){0} : take_bytes(client, ntohl(*(const uint32_t *)length.data));
}

int echo_link(void) {
    int client = echo_socket();
    put_frame(client, BYTES("hello"));
    cr_assert_str_eq((const char *)take_frame(client).data, "hello");
    return client;
}

void expect_link_error(orr_bytes payload, const char *code, const char *words) {
    const orr_value *message = orr_msgpack_read(&payload, &(orr_reading){test_arena()});
    cr_assert(message);
    expect_json(message, "type", "'error'");
    cr_expect_str_eq(value_at(message, "code")->text, code);
    expect_text(value_at(message, "message")->text, words);
}

http_reply take_head(int client) {
    char *head = orr_arena_alloc(test_arena(), 2048);
    for (size_t size = 0; !strstr(head, "\r\n\r\n"); size++)
        cr_assert(size < 2047 && recv(client, head + size, 1, 0) == 1, "the head ends after: %s", head);
    return (http_reply){(int)strtol(head + strlen("HTTP/1.1 "), NULL, 10), head};
}

http_reply take_reply(int client) {
    http_reply reply = take_head(client);
    const char *length = strstr(reply.head, "Content-Length:");
    reply.body = take_bytes(client, length ? strtoul(strchr(length, ':') + 1, NULL, 10) : 0);
    return reply;
}

http_reply http_get(const char *path, const char *headers) {
    int client = echo_socket();
    put_text(client, text_of("GET %s HTTP/1.1\r\nHost: localhost\r\n%s\r\n", path, headers));
    http_reply reply = take_reply(client);
    close(client);
    return reply;
}

double metric_now(const char *series) {
    orr_buffer text = {0};
    metrics_write(&text);
    const char *line = strstr((const char *)text.data, text_of("\n%s ", double_quoted(series)));
    cr_assert(line, "there is no %s", series);
    double value = strtod(line + strlen(series) + 2, NULL);
    orr_buffer_free(&text);
    return value;
}

void await_metric(const char *series, double value) {
    while (metric_now(series) != value) uv_sleep(5);
}
