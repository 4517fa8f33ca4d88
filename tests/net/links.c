// Links over TCP frames: order, limits, slow readers and closing.
#include "server/net/outbox.h"
#include "tests/net/echo.h"

#include <malloc.h>
#include <sys/resource.h>
#include <unistd.h>

ECHO_SUITE(links);

#define expect_frame(client, text) cr_assert_str_eq((const char *)take_frame(client).data, text)

static orr_bytes noise(size_t size, uint64_t *seed) {
    uint8_t *data = orr_arena_alloc(test_arena(), size + 1);
    for (size_t i = 1; i < size; i++) data[i] = (uint8_t)seeded_bits(seed);
    return (orr_bytes){data, size};
}

Test(links, an_outbox_gives_back_what_went_in_however_it_is_cut) {
    uint64_t seed = 1;
    outbox box = {0};
    orr_buffer in = {0}, out = {0};
    for (int step = 0; step < 3000 || box.size > 0; step++) {
        if (step < 3000) {
            blob *shared = blob_create();
            orr_bytes bytes = noise(seeded_bits(&seed) % 700, &seed);
            orr_buffer_append(&shared->bytes, bytes.data, bytes.size);
            orr_buffer_append(&in, bytes.data, bytes.size);
            outbox_add(&box, seeded_bits(&seed) % 3 ? (piece){bytes} : blob_piece(shared));
            blob_release(shared);
        }
        struct iovec next;
        if (!outbox_peek(&box, &next, 1)) continue;
        size_t most = seeded_bits(&seed) % (step % 1000 < 500 ? 200 : 5000),
               size = ORR_MIN(next.iov_len, most);
        orr_buffer_append(&out, next.iov_base, size);
        outbox_drop(&box, size);
    }
    cr_assert_eq(out.size, in.size);
    cr_expect_eq(memcmp(out.data, in.data, in.size), 0);
    orr_buffer_free(&in);
    orr_buffer_free(&out);
    outbox_free(&box);
}

Test(links, messages_of_every_size_come_back_whole_and_in_order) {
    start_echo((listener_options){0});
    int client = echo_link();
    uint64_t seed = 2;
    const size_t sizes[] = {0, 1, 511, 512, 65535, 65536, 3, 1 << 20, 70000};
    orr_bytes sent[ORR_COUNT_OF(sizes)];
    for (size_t i = 0; i < ORR_COUNT_OF(sizes); i++) put_frame(client, sent[i] = noise(sizes[i], &seed));
    for (size_t i = 0; i < ORR_COUNT_OF(sizes); i++) {
        orr_bytes back = take_frame(client);
        cr_assert_eq(back.size, sizes[i]);
        cr_expect_eq(memcmp(back.data, sent[i].data, sizes[i]), 0);
    }
}

Test(links, a_frame_is_limited_to_4_kib_before_hello_and_to_the_setting_after) {
    start_echo((listener_options){.max_message_kib = 8});
    int stranger = echo_socket(), admitted = echo_link();
    put_bytes(stranger, BYTES("\0\0\x10\x01"));
    expect_link_error(take_frame(stranger), "limit", "4097 bytes is over the limit of 4096");
    cr_expect_null(take_frame(stranger).data);
    put_frame(admitted, noise(8192, &(uint64_t){3}));
    cr_expect_eq(take_frame(admitted).size, 8192);
    put_frame(admitted, noise(8193, &(uint64_t){3}));
    expect_link_error(take_frame(admitted), "limit", "over the limit of 8192");
    cr_expect_eq(metric_now("orrery_dropped_connections_total{reason='oversized'}"), 2);
}

Test(links, only_one_that_never_says_hello_is_dropped_at_the_deadline) {
    start_echo((listener_options){.hello_timeout_s = 1.5});
    int admitted = echo_link(), silent = echo_socket(), halfway = echo_socket();
    put_text(halfway, "GET / HT");
    expect_link_error(take_frame(silent), "protocol", "within 1.5 seconds");
    cr_expect_null(take_frame(silent).data);
    cr_expect_eq(take_bytes(halfway, 1).size, 0);
    put_frame(admitted, BYTES("still here"));
    expect_frame(admitted, "still here");
}

Test(links, a_hello_that_came_while_the_daemon_was_stalled_is_in_time) {
    start_echo((listener_options){.hello_timeout_s = STALL_SECONDS - 0.2});
    int staller = echo_link(), newcomer = echo_socket();
    await_metric("orrery_connections", 2);
    put_frame(staller, BYTES("Z"));
    expect_frame(staller, "asleep");
    put_frame(newcomer, BYTES("hello"));
    expect_frame(newcomer, "hello");
}

Test(links, a_backlog_shows_as_soon_as_the_readers_own_buffer_is_full) {
    start_echo((listener_options){0});
    int client = echo_link(), other = echo_link();
    put_frame(client, BYTES("f"));
    take_frame(client);
    put_frame(other, BYTES("once the flood has stopped"));
    take_frame(other);
    int room = 0;
    getsockopt(client, SOL_SOCKET, SO_RCVBUF, &room, &(socklen_t){sizeof room});
    unsigned count = 1;
    orr_bytes message = take_frame(client);
    for (; message.size == FLOOD_MESSAGE_BYTES; message = take_frame(client)) count++;
    cr_expect_str_eq((const char *)message.data, text_of("drained %u", count));
    cr_expect_leq(count, (unsigned)room / FLOOD_MESSAGE_BYTES + 1);
}

Test(links, a_reader_past_the_backlog_limit_is_dropped_alone) {
    start_echo((listener_options){.max_backlog_mib = 1});
    int stalled = echo_link(), other = echo_link();
    put_frame(stalled, BYTES("x"));
    await_metric("orrery_connections", 1);
    cr_expect_eq(metric_now("orrery_dropped_connections_total{reason='backlog'}"), 1);
    put_frame(other, BYTES("unharmed"));
    expect_frame(other, "unharmed");
}

Test(links, a_pause_holds_back_even_messages_that_were_already_read) {
    start_echo((listener_options){0});
    int client = echo_link(), other = echo_link();
    put_bytes(client, BYTES("\0\0\0\1p\0\0\0\1"
                            "1"));
    expect_frame(client, "paused");
    put_frame(other, BYTES("r"));
    expect_frame(client, "resumed");
    expect_frame(client, "1");
}

Test(links, a_hang_up_is_seen_behind_unread_input) {
    start_echo((listener_options){0});
    int client = echo_link(), other = echo_link();
    put_frame(client, BYTES("p"));
    expect_frame(client, "paused");
    put_frame(client, BYTES("unread"));
    put_frame(other, BYTES("U"));
    expect_frame(other, "there");
    close(client);
    put_frame(other, BYTES("U"));
    expect_frame(other, "gone");
}

Test(links, closing_sends_what_was_queued_and_takes_no_more) {
    start_echo((listener_options){0});
    int client = echo_link();
    put_bytes(client, BYTES("\0\0\0\1"
                            "1\0\0\0\1q\0\0\0\1"
                            "2"));
    expect_frame(client, "1");
    cr_expect_null(take_frame(client).data);
}

Test(links, a_full_daemon_says_so_and_still_answers_probes) {
    start_echo((listener_options){.max_clients = 1});
    int first = echo_link(), second = echo_socket();
    put_frame(second, BYTES("hello"));
    expect_link_error(take_frame(second), "limit", "the daemon is full");
    cr_expect_eq(http_get("/healthz", "").status, 200);
    close(first);
    close(second);
    await_metric("orrery_connections", 0);
    echo_link();
}

Test(links, one_address_gets_only_its_share_of_connections) {
    start_echo((listener_options){.max_per_address = 2});
    int first = echo_link();
    echo_link();
    cr_expect_null(take_frame(echo_socket()).data);
    cr_expect_eq(metric_now("orrery_dropped_connections_total{reason='max_per_address'}"), 1);
    close(first);
    await_metric("orrery_connections", 1);
    echo_link();
}

// The test's own sockets use up the same descriptors, so it can leave the listener none at all.
Test(links, running_out_of_descriptors_is_counted_and_survived) {
    enum { LIMIT = 128 };
    cr_assert_eq(setrlimit(RLIMIT_NOFILE, &(struct rlimit){LIMIT, LIMIT}), 0);
    start_echo((listener_options){0});
    int early = echo_link(), hoard[LIMIT], count = 0;
    struct sockaddr_in to;
    getpeername(early, (struct sockaddr *)&to, &(socklen_t){sizeof to});
    int late = socket(AF_INET, SOCK_STREAM, 0);
    while ((hoard[count] = dup(early)) >= 0) count++;
    cr_assert_eq(connect(late, (struct sockaddr *)&to, sizeof to), 0);
    while (metric_now("orrery_dropped_connections_total{reason='descriptors'}") == 0) uv_sleep(5);
    put_frame(early, BYTES("served meanwhile"));
    expect_frame(early, "served meanwhile");
    close(hoard[--count]);
    cr_expect_null(take_frame(late).data, "the last descriptors are kept for files");
    while (count > 0) close(hoard[--count]);
    echo_link();
}

// A sanitizer's allocator is not counted, so there this checks only that nothing leaks.
Test(links, an_idle_link_keeps_little_of_a_large_exchange) {
    enum { CLIENTS = 20, SIZE = 300000 };
    start_echo((listener_options){0});
    orr_bytes large = noise(SIZE, &(uint64_t){4}), back = noise(SIZE + 4, &(uint64_t){4});
    struct mallinfo2 before = mallinfo2();
    for (int i = 0; i < CLIENTS; i++) {
        int client = echo_link();
        put_frame(client, large);
        cr_assert_eq(recv(client, (void *)back.data, back.size, MSG_WAITALL), (ssize_t)back.size);
    }
    echo_link();
    struct mallinfo2 after = mallinfo2();
    cr_expect_leq(after.uordblks + after.hblkhd, before.uordblks + before.hblkhd + CLIENTS * (64 << 10));
}

Test(links, past_the_total_backlog_the_reader_that_holds_most_is_dropped_and_shared_bytes_count_once) {
    enum { SIZE = 900000 };
    start_echo((listener_options){.max_total_backlog_mib = 8});
    int slow = echo_link(), slowest = echo_link(), sharing = echo_link();
    orr_bytes large = noise(SIZE, &(uint64_t){5});
    put_frame(sharing, BYTES("S"));
    for (int i = 0; i < 3; i++) put_frame(slow, large);
    while (metric_now("orrery_backlog_bytes") < 2 * SIZE) uv_sleep(5);
    cr_expect_eq(metric_now("orrery_connections"), 3);
    // It is closed before it has sent all of these, which stay below its own limit.
    for (int i = 0; i < 12; i++) {
        send(slowest, &(uint32_t){htonl(SIZE)}, sizeof(uint32_t), MSG_NOSIGNAL);
        send(slowest, large.data, SIZE, MSG_NOSIGNAL);
    }
    await_metric("orrery_connections", 2);
    cr_expect_eq(metric_now("orrery_dropped_connections_total{reason='backlog'}"), 1);
    for (int i = 0; i < 3; i++) cr_assert_eq(take_frame(slow).size, SIZE);
    close(sharing);
    await_metric("orrery_backlog_bytes", 0);
}
