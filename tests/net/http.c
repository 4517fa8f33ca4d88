// HTTP on the one port: requests, the viewer, --www, the probes and the metrics.
#include "server/embedded.h"
#include "server/net/health.h"
#include "server/net/metrics.h"
#include "tests/net/echo.h"

#include <sys/stat.h>
#include <unistd.h>

ECHO_SUITE(http);

extern const embedded_file viewer_files[];

static const char *body_of(const char *path) {
    return (const char *)http_get(path, "").body.data;
}

static void serve_folder(void) {
    mkdir(scratch_path("www"), 0700);
    mkdir(scratch_path("www/a level"), 0700);
    scratch_file("www/index.html", "the game");
    scratch_file("www/a level/index.html", "a level");
    start_echo((listener_options){.www = scratch_path("www")});
}

Test(http, requests_in_a_row_are_answered_in_order_until_one_says_close) {
    start_echo((listener_options){0});
    int client = echo_socket();
    put_text(client, "GET /mirror/a%20b?c=%20 HTTP/1.1\r\n\r\nHEAD /mirror/ HTTP/1.1\r\n\r\n"
                     "GET /nothing HTTP/1.1\n\nGET /mirror/last HTTP/1.1\r\nConnection: close\r\n\r\n"
                     "GET /mirror/unheard HTTP/1.1\r\n\r\n");
    cr_expect_str_eq((const char *)take_reply(client).body.data, "/mirror/a bc=%20");
    expect_text(take_head(client).head, "Content-Length: 8\r\n");
    cr_expect_eq(take_reply(client).status, 404);
    cr_expect_str_eq((const char *)take_reply(client).body.data, "/mirror/last");
    cr_expect_eq(take_bytes(client, 1).size, 0);
}

Test(http, a_bad_request_gets_the_status_for_its_fault) {
    start_echo((listener_options){0});
    const struct {
        const char *request;
        int status;
    } cases[] = {{"HELLO\r\n", 400},
                 {"GET /%zz HTTP/1.1\r\n\r\n", 400},
                 {"GET /%00 HTTP/1.1\r\n\r\n", 400},
                 {"GET /%4 HTTP/1.1\r\n\r\n", 400},
                 {"GET * HTTP/1.1\r\n\r\n", 400},
                 {"POST / HTTP/1.1\r\nContent-Length: 2\r\n\r\nhi", 405},
                 {"GET /ws HTTP/1.1\r\n\r\n", 426},
                 {text_of("GET /%s HTTP/1.1\r\n\r\n", repeated("a", 16000)), 404},
                 {text_of("GET / HTTP/1.1\r\n%s\r\n", repeated("a:\r\n", 5000)), 431},
                 {text_of("GET /%s HTTP/1.1\r\n\r\n", repeated("a", 20000)), 431}};
    for (size_t i = 0; i < ORR_COUNT_OF(cases); i++) {
        int client = echo_socket();
        put_text(client, cases[i].request);
        cr_expect_eq(take_reply(client).status, cases[i].status, "%.40s", cases[i].request);
    }
}

Test(http, a_body_is_never_taken_for_the_next_request) {
    start_echo((listener_options){0});
    const char *const announcements[] = {"Content-Length: 18", "Transfer-Encoding: chunked",
                                         "Transfer-Encoding: gzip"};
    for (size_t i = 0; i < ORR_COUNT_OF(announcements); i++) {
        int client = echo_socket();
        put_text(client,
                 text_of("GET /healthz HTTP/1.1\r\n%s\r\n\r\nGET / HTTP/1.1\r\n\r\n", announcements[i]));
        expect_text(take_reply(client).head, "Connection: close");
        cr_expect_eq(take_bytes(client, 1).size, 0);
    }
}

Test(http, every_file_of_the_viewer_has_a_type_a_policy_and_a_tag) {
    start_echo((listener_options){0});
    expect_text(body_of("/"), "<canvas");
    for (const embedded_file *file = viewer_files; file->name; file++) {
        http_reply reply = http_get(text_of("/viewer/%s", file->name), "");
        cr_assert(reply.body.size == file->size && memcmp(reply.body.data, file->bytes, file->size) == 0);
        expect_text(reply.head, "Content-Security-Policy: default-src 'none';");
        cr_expect(!strstr(reply.head, "unsafe") && !strstr(reply.head, "octet-stream"), "%s", file->name);
        const char *tag = strstr(reply.head, "ETag: ") + strlen("ETag: ");
        cr_expect_eq(http_get(text_of("/%s", file->name), text_of("If-None-Match: W/%.18s\r\n", tag)).status,
                     304);
    }
}

Test(http, www_takes_the_root_and_leaves_the_viewer_and_the_probes) {
    serve_folder();
    scratch_file("www/Game.JS", "");
    cr_expect_str_eq(body_of("/?match=7"), "the game");
    cr_expect_str_eq(body_of("/a%20level/"), "a level");
    expect_text(http_get("//a%20level?x=1", "").head, "Location: ./a%20level/?x=1\r\n");
    expect_text(http_get("/Game.JS", "").head, "Content-Type: text/javascript");
    expect_text(body_of("/viewer/"), "<canvas");
    cr_expect_str_eq(body_of("/healthz"), "ok\n");
}

Test(http, www_sends_a_large_file_whole_and_sees_it_change) {
    serve_folder();
    const char *large = repeated("0123456789 ", 300000);
    scratch_file("www/large.txt", large);
    http_reply reply = http_get("/large.txt", "");
    cr_expect_eq(strcmp((const char *)reply.body.data, large), 0);
    const char *cached = text_of("If-None-Match: %.18s\r\n", strstr(reply.head, "ETag: ") + strlen("ETag: "));
    cr_expect_eq(http_get("/large.txt", cached).status, 304);
    scratch_file("www/large.txt", "small");
    cr_expect_str_eq((const char *)http_get("/large.txt", cached).body.data, "small");
}

Test(http, www_gives_nothing_hidden_or_outside_its_folder) {
    serve_folder();
    const char *secret = scratch_file("www-secret", "secret");
    scratch_file("www/.env", "secret");
    cr_assert(symlink(secret, scratch_path("www/out")) == 0 && symlink("..", scratch_path("www/up")) == 0 &&
              symlink("index.html", scratch_path("www/in")) == 0 &&
              mkfifo(scratch_path("www/pipe"), 0600) == 0);
    const char *paths[] = {"/../www-secret",
                           "/%2e%2e%2fwww-secret",
                           "/a%20level/../../www-secret",
                           "/out",
                           "/up/www-secret",
                           "/.env",
                           "/%2Eenv",
                           "/pipe",
                           text_of("/%s", secret)};
    for (size_t i = 0; i < ORR_COUNT_OF(paths); i++)
        cr_expect_eq(http_get(paths[i], "").status, 404, "%s", paths[i]);
    cr_expect_str_eq(body_of("/in"), "the game");
}

static const char *say_stuck(void *user) {
    return user;
}

static const char *probes(void) {
    start_echo((listener_options){0});
    http_reply alive = http_get("/healthz", ""), ready = http_get("/readyz", "");
    stop_echo();
    return text_of("%d %s%d %s", alive.status, alive.body.data, ready.status, ready.body.data);
}

Test(http, the_probes_follow_the_daemons_state) {
    cr_expect_str_eq(probes(), "200 ok\n503 starting\n");
    health_set(HEALTH_READY);
    cr_expect_str_eq(probes(), "200 ok\n200 ok\n");
    health_set_warning("disk", "full");
    cr_expect_str_eq(probes(), "200 degraded: disk: full\n200 degraded: disk: full\n");
    health_set_warning("disk", NULL);
    health_watch(say_stuck, "stuck");
    cr_expect_str_eq(probes(), "503 stuck\n503 stuck\n");
    health_watch(NULL, NULL);
    health_set(HEALTH_STOPPING);
    cr_expect_str_eq(probes(), "200 ok\n503 stopping\n");
}

METRIC(waits, HISTOGRAM, "test_wait_seconds", "Waits.", .label = "for", .values = ORR_WORDS("tea", "toast"));

Test(http, a_histogram_counts_each_duration_in_every_bucket_that_holds_it) {
    start_echo((listener_options){0});
    metric_observe(&waits, 1, 1000000);
    metric_observe(&waits, 1, 1000001);
    metric_observe(&waits, 1, 3000000000);
    const char *text = body_of("/metrics"),
               *lines[] = {"# TYPE test_wait_seconds histogram\n",
                           "test_wait_seconds_bucket{for='toast',le='0.0005'} 0\n",
                           "test_wait_seconds_bucket{for='toast',le='0.001'} 1\n",
                           "test_wait_seconds_bucket{for='toast',le='1'} 2\n",
                           "test_wait_seconds_bucket{for='toast',le='+Inf'} 3\n",
                           "test_wait_seconds_sum{for='toast'} 3.002000001\n",
                           "test_wait_seconds_count{for='toast'} 3\n",
                           "test_wait_seconds_count{for='tea'} 0\n"};
    for (size_t i = 0; i < ORR_COUNT_OF(lines); i++)
        cr_expect(strstr(text, double_quoted(lines[i])), "%s", lines[i]);
}
