// TLS on the one port, against OpenSSL's client, which checks the certificate.
#include "tests/net/echo.h"

#include <openssl/pem.h>
#include <openssl/ssl.h>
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
