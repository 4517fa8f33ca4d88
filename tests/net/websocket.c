// WebSocket, byte by byte against RFC 6455, and who is trusted. websocket.test.js has another's client.
#include "tests/net/echo.h"

#include <unistd.h>

ECHO_SUITE(websocket);

enum { BINARY = 0x82, CLOSE = 0x88, PING = 0x89, PONG = 0x8a };

// The key is that of the RFC's example.
static const char *upgrade_request(const char *headers) {
    return text_of("GET /ws HTTP/1.1\r\nUpgrade: WebSocket\r\nConnection: keep-alive, Upgrade\r\n"
                   "Sec-WebSocket-Key: dGhlIHNhbXBsZSBub25jZQ==\r\nSec-WebSocket-Version: 13\r\n%s\r\n",
                   headers);
}

static int open_websocket(void) {
    int client = echo_socket();
    put_text(client, upgrade_request("Host: localhost\r\n"));
    expect_text(take_head(client).head, "Sec-WebSocket-Accept: s3pPLMBiTxaQ9kYGzzhZRbK+xOo=\r\n");
    return client;
}

static void add_frame(orr_buffer *out, uint8_t first, const char *payload) {
    static const uint8_t mask[] = {0x37, 0xfa, 0x21, 0x3d};
    size_t size = strlen(payload);
    uint8_t header[10] = {first, 0x80 | (size < 126 ? size : size < 65536 ? 126 : 127)};
    size_t end = size < 126 ? 2 : size < 65536 ? 4 : 10;
    for (size_t at = end, left = size; at-- > 2; left /= 256) header[at] = (uint8_t)left;
    orr_buffer_append(out, header, end);
    orr_buffer_append(out, mask, sizeof mask);
    for (size_t i = 0; i < size; i++) *orr_buffer_extend(out, 1) = (uint8_t)payload[i] ^ mask[i % 4];
}

static void send_frame(int client, uint8_t first, const char *payload) {
    orr_buffer frame = {0};
    add_frame(&frame, first, payload);
    put_bytes(client, keep_bytes(&frame));
}

static orr_bytes next_frame(int client, uint8_t first) {
    orr_bytes header = take_bytes(client, 2);
    cr_assert_eq(header.data[0], first, "it starts with %#x", header.data[0]);
    size_t size = header.data[1];
    if (size < 126) return take_bytes(client, size);
    orr_bytes length = take_bytes(client, size == 126 ? 2 : 8);
    size = 0;
    for (size_t i = 0; i < length.size; i++) size = size * 256 + length.data[i];
    cr_expect_geq(size, length.size == 2 ? 126 : 65536, "a length must have its shortest form");
    return take_bytes(client, size);
}

static void expect_message(int client, const char *text) {
    cr_expect_eq(strcmp((const char *)next_frame(client, BINARY).data, text), 0, "it is not %.40s", text);
}

static void expect_close(int client, int code) {
    orr_bytes payload = next_frame(client, CLOSE);
    cr_expect_eq(payload.data[0] * 256 + payload.data[1], code);
    cr_expect_eq(take_bytes(client, 1).size, 0);
    close(client);
}

Test(websocket, messages_pass_at_each_form_of_length_even_straight_after_the_request) {
    start_echo((listener_options){0});
    const size_t sizes[] = {5000, 0, 125, 126, 65535, 65536};
    const char *request = upgrade_request("Host: localhost\r\n");
    orr_buffer all = {0};
    orr_buffer_append(&all, request, strlen(request));
    add_frame(&all, BINARY, "hello");
    for (size_t i = 0; i < ORR_COUNT_OF(sizes); i++) add_frame(&all, BINARY, repeated("a", sizes[i]));
    int client = echo_socket();
    put_bytes(client, keep_bytes(&all));
    cr_assert_eq(take_head(client).status, 101);
    expect_message(client, "hello");
    for (size_t i = 0; i < ORR_COUNT_OF(sizes); i++) expect_message(client, repeated("a", sizes[i]));
    send_frame(client, CLOSE, "\x03\xe8");
    expect_close(client, 1000);
}

Test(websocket, fragments_are_joined_round_a_ping_though_they_come_a_byte_at_a_time) {
    start_echo((listener_options){0});
    int client = open_websocket();
    orr_buffer frames = {0};
    add_frame(&frames, 0x02, "in ");
    add_frame(&frames, PING, "are you there");
    add_frame(&frames, 0x00, "");
    add_frame(&frames, 0x80, "parts");
    orr_bytes bytes = keep_bytes(&frames);
    double before = metric_now("orrery_received_bytes_total");
    for (size_t i = 0; i < bytes.size; i++) {
        put_bytes(client, (orr_bytes){bytes.data + i, 1});
        await_metric("orrery_received_bytes_total", before + (double)i + 1);
    }
    cr_expect_str_eq((const char *)next_frame(client, PONG).data, "are you there");
    expect_message(client, "in parts");
    close(client);
}

Test(websocket, a_frame_that_breaks_the_rules_gets_an_error_and_a_close) {
    start_echo((listener_options){0});
    const struct {
        orr_bytes frames;
        const char *words;
    } cases[] = {{BYTES("\x82\x01z"), "not masked"},
                 {BYTES("\xc2\x81\0\0\0\0z"), "reserved bit"},
                 {BYTES("\x81\x81\0\0\0\0z"), "is text"},
                 {BYTES("\x83\x80\0\0\0\0"), "unknown opcode"},
                 {BYTES("\x80\x81\0\0\0\0z"), "continues no message"},
                 {BYTES("\x02\x81\0\0\0\0z\x82\x81\0\0\0\0z"), "inside another"},
                 {BYTES("\x88\x81\0\0\0\0z"), "half a code"},
                 {BYTES("\x09\x80\0\0\0\0"), "malformed"},
                 {BYTES("\x89\xfe\0\x7e\0\0\0\0z"), "malformed"},
                 {BYTES("\x82\xff\xff\xff\xff\xff\xff\xff\xff\xff\0\0\0\0z"), "malformed"}};
    for (size_t i = 0; i < ORR_COUNT_OF(cases); i++) {
        int client = open_websocket();
        put_bytes(client, cases[i].frames);
        expect_link_error(next_frame(client, BINARY), "protocol", cases[i].words);
        expect_close(client, 1002);
    }
}

Test(websocket, fragments_count_together_against_the_limit) {
    start_echo((listener_options){0});
    int client = open_websocket();
    send_frame(client, 0x02, repeated("a", 4000));
    send_frame(client, 0x00, repeated("a", 97));
    expect_link_error(next_frame(client, BINARY), "limit", "4097 bytes");
    expect_close(client, 1009);
}

Test(websocket, a_pause_holds_back_messages_that_were_already_read) {
    start_echo((listener_options){0});
    int client = open_websocket();
    put_bytes(client, BYTES("\x82\x81\0\0\0\0p\x82\x81\0\0\0\0z"));
    expect_message(client, "paused");
    put_frame(echo_link(), BYTES("r"));
    expect_message(client, "resumed");
    expect_message(client, "z");
    close(client);
}

Test(websocket, a_listener_that_stops_says_that_it_is_going_away) {
    start_echo((listener_options){0});
    int client = open_websocket();
    stop_echo();
    expect_close(client, 1001);
}

static const char *verdict_on(const char *headers) {
    int client = echo_socket();
    put_text(client, upgrade_request(headers));
    const char *verdict = text_of("%d", take_head(client).status);
    if (strcmp(verdict, "101") == 0) {
        send_frame(client, BINARY, "w");
        verdict = (const char *)next_frame(client, BINARY).data;
    }
    close(client);
    return verdict;
}

Test(websocket, only_this_machines_own_programs_and_pages_are_local) {
    start_echo((listener_options){.allow_origin = "https://game.example:443/, http://localhost:5173"});
    static const char *const cases[][2] = {
        {"Host: 127.0.0.1:7700", "local"},
        {"Host: [::1]:7700\r\nOrigin: http://[::1]:7700", "local"},
        {"HOST: LocalHost:7700 \r\norigin: http://localhost:7700", "local"},
        {"Host: localhost:7700\r\nOrigin: http://localhost:5173", "local"},
        {"Host: localhost:7700\r\nOrigin: https://game.example", "remote"},
        {"Host: rebound.example:7700\r\nOrigin: http://rebound.example:7700", "remote"},
        {"Host: 127.0.0.1.rebound.example", "remote"},
        {"Host: localhost:1@rebound.example", "remote"},
        {"Host: localhost\r\nX-Forwarded-For: 127.0.0.1", "remote"},
        {"Host: localhost\r\nx-forwarded-proto:", "remote"},
        {"Host: localhost\r\nForwarded: for=192.0.2.1", "remote"},
        {"Host: localhost\r\nX-Real-IP: 192.0.2.1", "remote"},
        {"Host: localhost\r\nVia: 1.1 proxy", "remote"},
        {"Host: localhost:7700\r\nOrigin: http://localhost:8000", "403"},
        {"Host: localhost\r\nOrigin: https://game.example.other.example", "403"},
        {"Host: localhost\r\nOrigin: http://game.example", "403"},
        {"Host: localhost\r\nOrigin: null", "403"},
        {"Host: localhost\r\nOrigin:", "403"},
        {"Host: localhost\r\nOrigin: http://other.example\r\nOrigin: http://localhost", "400"},
        {"Accept: */*", "400"}};
    for (size_t i = 0; i < ORR_COUNT_OF(cases); i++)
        cr_expect_str_eq(verdict_on(text_of("%s\r\n", cases[i][0])), cases[i][1], "%s", cases[i][0]);
}

Test(websocket, a_star_lets_every_page_in_and_trusts_none) {
    start_echo((listener_options){.allow_origin = "*"});
    cr_expect_str_eq(verdict_on("Host: localhost\r\nOrigin: https://other.example\r\n"), "remote");
    cr_expect_str_eq(verdict_on("Host: localhost\r\nOrigin: null\r\n"), "remote");
}
