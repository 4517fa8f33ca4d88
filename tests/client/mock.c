// The mock server, and its snapshots.
#include "tests/client/mock.h"

#include "proto/c/timeline.h"
#include "proto/codec.h"

#include <arpa/inet.h>
#include <math.h>
#include <poll.h>
#include <unistd.h>

static void put_uint(orr_buffer *out, uint64_t value) {
    for (; value >= 0x80; value >>= 7U) *orr_buffer_extend(out, 1) = (uint8_t)(value | 0x80U);
    *orr_buffer_extend(out, 1) = (uint8_t)value;
}

static void put_ints(orr_buffer *out, const double *values, int count, double unit) {
    for (int i = 0; i < count; i++) {
        int64_t whole = llround(values[i] * unit);
        put_uint(out, (uint64_t)(whole < 0 ? -2 * whole - 1 : 2 * whole));
    }
}

static void put_json(orr_buffer *out, const char *json) {
    orr_bytes bytes = encoded(&orr_msgpack, from_json(json));
    put_uint(out, bytes.size);
    orr_buffer_append(out, bytes.data, bytes.size);
}

const orr_value *with_bytes(const char *json, const char *key, orr_bytes bytes, bool listed) {
    orr_buffer out = {0};
    orr_writer writer = {.encoding = &orr_msgpack, .out = &out};
    orr_open_map(&writer);
    for (const orr_value *entry = from_json(json)->first; entry; entry = entry->next)
        orr_write_value(orr_key(&writer, entry->key), entry);
    orr_key(&writer, key);
    if (listed) orr_open_list(&writer);
    orr_write_bytes(&writer, bytes);
    while (writer.depth) orr_close(&writer);
    orr_bytes kept = keep_bytes(&out);
    return orr_msgpack_read(&kept, &(orr_reading){test_arena()});
}

const orr_value *mock_snapshot(const char *json, const mock_row *rows) {
    enum { PART = 1, POSITION = 2, ROTATION = 4, DEF = 8, DETAILS = 256, TELEPORTED = 512 };
    orr_buffer out = {0};
    orr_buffer_append(&out, "\0\1\1\1\1", 5); // block 0, a key frame, and steps and a span of 1
    size_t count = 0;
    while (rows[count].id) count++;
    put_uint(&out, count);
    for (size_t i = 0; i < count; i++) {
        put_uint(&out, i);
        put_json(&out, rows[i].def ? rows[i].def : "{}");
    }
    for (size_t i = 0; i < count; i++) {
        const mock_row *row = &rows[i];
        bool turned = row->rotation[0] || row->rotation[1] || row->rotation[2] || row->rotation[3];
        put_uint(&out, row->id - (i ? rows[i - 1].id : 0));
        put_uint(&out, (row->part ? PART : 0) + POSITION + (turned ? ROTATION : 0) + DEF +
                           (row->details ? DETAILS : 0) + TELEPORTED);
        if (row->part) put_uint(&out, row->part);
        put_ints(&out, row->position, 3, 16384);
        if (turned) put_ints(&out, row->rotation, 4, 32768);
        put_uint(&out, i);
        if (row->details) put_json(&out, row->details);
        put_uint(&out, row->teleported_at);
    }
    return with_bytes(json, "blocks", keep_bytes(&out), true);
}

orr_client_view mock_world(const mock_row *rows) {
    static orr_timeline timeline;
    orr_error error = {0};
    if (rows)
        cr_assert(orr_timeline_add(&timeline, mock_snapshot("{'whole': true}", rows), &error), "%s",
                  error.message);
    else
        orr_timeline_free(&timeline);
    return orr_timeline_newest(&timeline);
}

mock_server mock_listen(void) {
    mock_server server = {socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0), -1};
    struct sockaddr_in at = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    cr_assert_eq(bind(server.listener, (struct sockaddr *)&at, sizeof at), 0);
    cr_assert_eq(listen(server.listener, 4), 0);
    getsockname(server.listener, (struct sockaddr *)&at, &(socklen_t){sizeof at});
    server.address = text_of("127.0.0.1:%d", ntohs(at.sin_port));
    return server;
}

static void run_until_readable(orr_client *client, int descriptor) {
    while (poll(&(struct pollfd){descriptor, POLLIN, 0}, 1, 0) <= 0) {
        cr_assert_neq(orr_client_state_of(client)->phase, ORR_CLIENT_STOPPED, "%s",
                      orr_client_state_of(client)->problem);
        orr_client_next(client, 0.002);
    }
}

const orr_value *mock_accept(mock_server *server, orr_client *client) {
    run_until_readable(client, server->listener);
    server->peer = accept(server->listener, NULL, NULL);
    run_until_readable(client, server->peer);
    return next_message(server->peer);
}

const orr_value *mock_request(const mock_server *server) {
    const orr_value *request = next_message(server->peer);
    while (orr_is_type(request, "ping")) request = next_message(server->peer);
    cr_assert(request, "the client hung up");
    return request;
}

void mock_send(const mock_server *server, const orr_value *message) {
    send_payload(server->peer, encoded(&orr_msgpack, message));
}

void mock_hang_up(mock_server *server) {
    close(server->peer);
    server->peer = -1;
}
