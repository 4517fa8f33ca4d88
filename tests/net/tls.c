// TLS on the one port, against OpenSSL's client, which checks the certificate.
#include "server/net/channel.h"
#include "tests/net/echo.h"

#include <openssl/pem.h>
#include <openssl/ssl.h>
#include <sys/socket.h>
#include <unistd.h>

ECHO_SUITE(tls);

// Writes a new self-signed certificate to NAME.crt, and its key to NAME.key.
static void make_certificate(const char *name, const char *subject) {
    EVP_PKEY *key = EVP_EC_gen("P-256");
    X509 *certificate = X509_new();
    X509_gmtime_adj(X509_getm_notBefore(certificate), -3600);
    X509_gmtime_adj(X509_getm_notAfter(certificate), 3600);
    X509_NAME *holder = X509_get_subject_name(certificate);
    X509_NAME_add_entry_by_txt(holder, "CN", MBSTRING_ASC, (const uint8_t *)subject, -1, -1, 0);
    X509_set_issuer_name(certificate, holder);
    X509_set_pubkey(certificate, key);
    X509_sign(certificate, key, EVP_sha256());
    BIO *public = BIO_new_file(scratch_path(text_of("%s.crt", name)), "w"),
        *secret = BIO_new_file(scratch_path(text_of("%s.key", name)), "w");
    cr_assert(PEM_write_bio_X509(public, certificate) &&
              PEM_write_bio_PrivateKey(secret, key, NULL, NULL, 0, NULL, NULL));
    BIO_free(public);
    BIO_free(secret);
    X509_free(certificate);
    EVP_PKEY_free(key);
}

static void serve_tls(bool required) {
    make_certificate("server", "first");
    start_echo((listener_options){.tls_cert = scratch_path("server.crt"),
                                  .tls_key = scratch_path("server.key"),
                                  .require_tls = required});
}

// NULL unless the server proves to be `subject`, by the certificate that is on disk now.
static SSL *dial_tls(const char *subject) {
    SSL_CTX *context = SSL_CTX_new(TLS_client_method());
    SSL_CTX_load_verify_file(context, scratch_path("server.crt"));
    SSL_CTX_set_verify(context, SSL_VERIFY_PEER, NULL);
    SSL *session = SSL_new(context);
    SSL_CTX_free(context);
    SSL_set1_host(session, subject);
    SSL_set_fd(session, echo_socket());
    if (SSL_connect(session) == 1) return session;
    SSL_free(session);
    return NULL;
}

static const char *read_tls(SSL *session, size_t size) {
    char *text = orr_arena_alloc(test_arena(), size + 1);
    for (size_t got = 0, count = 0; got < size && SSL_read_ex(session, text + got, size - got, &count);)
        got += count;
    return text;
}

static void send_tls(SSL *session, const char *message) {
    cr_assert(session);
    SSL_write(session, &(uint32_t){htonl((uint32_t)strlen(message))}, 4);
    SSL_write(session, message, (int)strlen(message));
}

static void expect_echo(SSL *session, const char *message) {
    cr_expect_eq(ntohl(*(const uint32_t *)read_tls(session, 4)), strlen(message));
    cr_expect_eq(strcmp(read_tls(session, strlen(message)), message), 0);
}

static void exchange(SSL *session, const char *message) {
    send_tls(session, message);
    expect_echo(session, message);
}

Test(tls, frames_and_http_share_the_port_with_their_plain_forms) {
    serve_tls(false);
    SSL *frames = dial_tls("first"), *web = dial_tls("first");
    exchange(frames, "hello");
    static const char request[] = "GET /mirror/secure HTTP/1.0\r\n\r\n";
    SSL_write(web, request, sizeof request - 1);
    expect_text(read_tls(web, 1000), "\r\n\r\n/mirror/secure");
    cr_expect(SSL_get_shutdown(web) & SSL_RECEIVED_SHUTDOWN, "the end must be told from a cut");
    echo_link();
    SSL_free(frames);
    SSL_free(web);
}

Test(tls, writes_that_the_kernel_put_off_go_on_where_they_stopped) {
    serve_tls(false);
    SSL *session = dial_tls("first");
    exchange(session, "hello");
    const char *large = repeated("0123456789 ", 90000);
    for (int i = 0; i < 3; i++) send_tls(session, large);
    for (int i = 0; i < 3; i++) expect_echo(session, large);
    SSL_free(session);
}

Test(tls, a_reload_changes_the_certificate_and_keeps_the_links) {
    serve_tls(false);
    SSL *before = dial_tls("first");
    exchange(before, "hello");
    make_certificate("server", "second");
    cr_expect_null(dial_tls("second"));
    orr_error error;
    cr_assert(reload_echo(&error), "%s", error.message);
    make_certificate("other", "third");
    cr_assert_eq(rename(scratch_path("other.key"), scratch_path("server.key")), 0);
    cr_expect_not(reload_echo(&error));
    expect_text(error.message, "--tls-key");
    SSL *after = dial_tls("second");
    exchange(after, "hello");
    exchange(before, "again");
    SSL_free(before);
    SSL_free(after);
}

Test(tls, where_it_is_required_a_plain_stranger_gets_only_probes_and_metrics) {
    serve_tls(true);
    const char *proxied = "X-Forwarded-For: 192.0.2.1\r\n";
    cr_expect_eq(http_get("/", proxied).status, 403);
    cr_expect_eq(http_get("/ws", proxied).status, 403);
    cr_expect_eq(http_get("/healthz", proxied).status, 200);
    cr_expect_eq(http_get("/", "").status, 200);
}

Test(tls, with_no_certificate_a_handshake_fails_at_once_and_is_counted) {
    start_echo((listener_options){0});
    cr_expect_null(dial_tls("first"));
    cr_expect_eq(metric_now("orrery_dropped_connections_total{reason='tls'}"), 1);
}

Test(tls, a_client_that_ends_properly_is_answered_in_kind) {
    serve_tls(false);
    SSL *session = dial_tls("first");
    exchange(session, "hello");
    cr_assert_eq(SSL_shutdown(session), 0);
    cr_expect_eq(SSL_shutdown(session), 1);
    SSL_free(session);
}

// Each message is two records, and a read takes one.
Test(tls, all_that_came_before_a_reset_is_taken) {
    serve_tls(false);
    SSL *session = dial_tls("first");
    int other = echo_link(), client = SSL_get_fd(session);
    exchange(session, "hello");
    send_tls(session, "p");
    expect_echo(session, "paused");
    double before = metric_now("orrery_received_bytes_total");
    for (int i = 0; i < 3; i++) send_tls(session, "N");
    setsockopt(client, SOL_SOCKET, SO_LINGER, &(struct linger){.l_onoff = 1}, sizeof(struct linger));
    close(client);
    put_frame(other, BYTES("R"));
    await_metric("orrery_connections", 1);
    cr_expect_eq(metric_now("orrery_received_bytes_total") - before, 4 * (4 + 1));
    SSL_free(session);
}

Test(tls, an_end_that_finds_the_socket_full_is_said_later) {
    make_certificate("server", "first");
    tls_identity *identity = tls_identity_load(scratch_path("server.crt"), scratch_path("server.key"), NULL);
    int ends[2];
    cr_assert_eq(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends), 0);
    channel server = {ends[0]};
    cr_assert(channel_start_tls(&server, identity));
    SSL_CTX *context = SSL_CTX_new(TLS_client_method());
    SSL *client = SSL_new(context);
    SSL_set_fd(client, ends[1]);
    uint8_t byte = 0;
    while (SSL_connect(client) != 1) channel_read(&server, &byte, 1);
    channel_read(&server, &byte, 1);
    for (int i = 0; i < 50; i++) cr_assert_eq(channel_write(&server, &(struct iovec){&byte, 1}, 1), 1);
    setsockopt(ends[0], SOL_SOCKET, SO_SNDBUF, &(int){1}, sizeof(int));
    cr_expect_not(channel_end(&server));
    while (SSL_read(client, &byte, 1) == 1) continue;
    cr_expect(channel_end(&server));
    cr_expect_eq(SSL_get_error(client, SSL_read(client, &byte, 1)), SSL_ERROR_ZERO_RETURN);
    channel_close(&server);
    tls_identity_release(identity);
    SSL_free(client);
    SSL_CTX_free(context);
}

// For the programs that the test starts. Its own OpenSSL has read its configuration by now.
static void configure_openssl(const char *settings) {
    make_certificate("server", "first");
    setenv("OPENSSL_CONF", scratch_file("openssl.cnf", text_of("openssl_conf = all\n[all]\n%s", settings)),
           1);
}

#define SERVE_TLS                                                                                            \
    ARGUMENTS("serve", "guards", "--lockstep", "--listen", "127.0.0.1:0", "--tls-cert",                      \
              scratch_path("server.crt"), "--tls-key", scratch_path("server.key"))

Test(tls, an_openssl_with_no_ciphers_is_a_refusal_and_no_crash) {
    configure_openssl("providers = some\n[some]\nbase = on\n[on]\nactivate = 1\n");
    expect_refusal(SERVE_TLS, "a configuration of OpenSSL that has ciphers");
}

Test(tls, the_systems_least_version_is_not_lowered) {
    configure_openssl("ssl_conf = ssl\n[ssl]\nsystem_default = strict\n[strict]\nMinProtocol = TLSv1.3\n");
    int out = -1;
    start_program(SERVE_TLS, &out);
    char line[64] = "";
    cr_assert_gt(read(out, line, sizeof line - 1), 0);
    for (int version = TLS1_2_VERSION; version <= TLS1_3_VERSION; version++) {
        SSL_CTX *context = SSL_CTX_new(TLS_client_method());
        SSL_CTX_set_min_proto_version(context, version);
        SSL_CTX_set_max_proto_version(context, version);
        BIO *stream = BIO_new_ssl_connect(context);
        BIO_set_conn_hostname(stream, text_of("127.0.0.1:%ld", strtol(strchr(line, ':') + 1, NULL, 10)));
        cr_expect_eq(BIO_do_handshake(stream) == 1, version == TLS1_3_VERSION);
        BIO_free_all(stream);
        SSL_CTX_free(context);
    }
}
