// The client's end of the wire, on OpenSSL's streams.
#include "server/daemon/caller.h"

#include "base/error.h"
#include "formats/source.h"
#include "proto/codec.h"
#include "proto/messages.h"
#include "server/net/endpoint.h"

#include <errno.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>
#include <signal.h>
#include <sys/time.h>

enum { WELCOME_WITHIN_S = 10, MOST_ANSWER_BYTES = 256 << 20 };

const flag caller_flags[] = {{{ORR_FIELD("--connect", orr_label, caller_options, address)},
                              "HOST:PORT,...",
                              "the daemon, or nodes of a cluster to try in turn",
                              "127.0.0.1:7700"},
                             {{ORR_FIELD("--token-file", orr_label, caller_options, token_file)},
                              "FILE",
                              "join with the token in this file"},
                             {{ORR_FIELD("--tls", orr_bools, caller_options, tls)}, NULL, "connect over TLS"},
                             {{ORR_FIELD("--tls-ca", orr_label, caller_options, tls_ca)},
                              "FILE",
                              "the same, trusting these certificates in place of the system's"},
                             {0}};

// 0 waits for ever, as a long step needs.
static void set_patience(const caller *self, long seconds) {
    int socket = (int)BIO_get_fd(self->stream, NULL);
    const struct timeval patience = {.tv_sec = seconds};
    setsockopt(socket, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    setsockopt(socket, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
}

static bool dial(caller *self, const char *address, orr_error *error) {
    endpoint to;
    if (!endpoint_resolve(address, &to, error)) return false;
    int descriptor = socket(to.any.sa_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (descriptor >= 0) {
        self->stream = BIO_new_socket(descriptor, BIO_CLOSE);
        set_patience(self, WELCOME_WITHIN_S);
    }
    if (descriptor >= 0 && connect(descriptor, &to.any, sizeof to) == 0) return true;
    return orr_fail(error, ORR_SYSTEM_ERROR,
                    "cannot connect to %s: %s; start `orrery serve`, or give --connect", address,
                    strerror(errno == EINPROGRESS ? ETIMEDOUT : errno));
}

static void expect_host(SSL *tls, const char *address) {
    char host[ORR_MAX_NAME_BYTES + 1];
    int brackets = address[0] == '[';
    snprintf(host, sizeof host, "%.*s", (int)(strrchr(address, ':') - address) - 2 * brackets,
             address + brackets);
    if (X509_VERIFY_PARAM_set1_ip_asc(SSL_get0_param(tls), host)) return;
    SSL_set1_host(tls, host);
    SSL_set_tlsext_host_name(tls, host);
}

static bool secure(caller *self, const caller_options *given, const char *address, orr_error *error) {
    SSL_CTX *context = SSL_CTX_new(TLS_client_method());
    SSL_CTX_set_verify(context, SSL_VERIFY_PEER, NULL);
    bool trusting = given->tls_ca ? SSL_CTX_load_verify_locations(context, given->tls_ca, NULL)
                                  : SSL_CTX_set_default_verify_paths(context);
    self->stream = BIO_push(BIO_new_ssl(context, 1), self->stream);
    SSL_CTX_free(context);
    if (!trusting) return orr_fail(error, ORR_INVALID, "\"--tls-ca\" names no file of PEM certificates");
    SSL *tls = NULL;
    BIO_get_ssl(self->stream, &tls);
    expect_host(tls, address);
    if (BIO_do_handshake(self->stream) == 1) return true;
    long verdict = SSL_get_verify_result(tls);
    return orr_fail(error, ORR_SYSTEM_ERROR, "TLS with %s failed: %s", address,
                    verdict != X509_V_OK ? X509_verify_cert_error_string(verdict) : "it does not speak TLS");
}

static bool greet(caller *self, const char *token, orr_error *error) {
    orr_buffer hello = {0};
    orr_writer writer;
    orr_open_frame(&writer, &hello, "hello");
    orr_write_number(orr_key(&writer, "protocol"), ORR_PROTOCOL);
    orr_write_bool(orr_key(&writer, "lobby"), true);
    orr_write_string(orr_key(&writer, token ? "token" : "role"), token ? token : "admin");
    orr_close_frame(&writer);
    bool welcomed = caller_ask(self, orr_buffer_bytes(&hello), error) != NULL;
    orr_buffer_free(&hello);
    set_patience(self, 0);
    return welcomed;
}

static const char *read_token(caller *self, const char *path, orr_error *error) {
    orr_source file = {.name = path};
    const char *token = NULL;
    if (orr_read_file(path, &file.bytes, error) && orr_source_decode(&file, error)) {
        char *start = orr_source_text(&file) + strspn(orr_source_text(&file), " \t\r\n");
        start[strcspn(start, " \t\r\n")] = 0;
        token = orr_arena_string(&self->arena, start);
    }
    orr_buffer_free(&file.bytes);
    return token;
}

bool caller_open(caller *self, const caller_options *given, orr_error *error) {
    *self = (caller){0};
    signal(SIGPIPE, SIG_IGN);
    const char *token = given->token_file ? read_token(self, given->token_file, error) : NULL;
    if (given->token_file && !token) return false;
    char *rest = orr_arena_copy(&self->arena, given->address, strlen(given->address) + 1);
    for (const char *address; (address = strsep(&rest, ","));) {
        BIO_free_all(self->stream);
        self->stream = NULL;
        if (dial(self, address, error) &&
            (!(given->tls || given->tls_ca) || secure(self, given, address, error)) &&
            greet(self, token, error))
            return true;
    }
    return false;
}

void caller_close(caller *self) {
    BIO_free_all(self->stream);
    orr_arena_free(&self->arena);
}

static bool read_exactly(const caller *self, uint8_t *to, size_t size) {
    for (size_t got = 0; size > 0; to += got, size -= got)
        if (!BIO_read_ex(self->stream, to, size, &got)) return false;
    return true;
}

static const orr_value *receive(caller *self, orr_error *error) {
    uint8_t header[ORR_FRAME_HEADER_BYTES];
    if (read_exactly(self, header, sizeof header) && orr_frame_size(header) <= MOST_ANSWER_BYTES) {
        size_t size = orr_frame_size(header);
        uint8_t *payload = orr_arena_alloc(&self->arena, size);
        if (read_exactly(self, payload, size))
            return orr_msgpack_read_reply(&(orr_bytes){payload, size}, &(orr_reading){&self->arena, error});
    }
    orr_fail(error, ORR_SYSTEM_ERROR, "the daemon gave no answer; it has stopped, or this is not its port");
    return NULL;
}

static const char *text_at(const orr_value *map, const char *key) {
    const orr_value *value = orr_value_get(map, key);
    return value && value->type == ORR_STRING ? value->text : "";
}

const orr_value *caller_ask(caller *self, orr_bytes frame, orr_error *error) {
    // If this fails, what can still be read says why.
    BIO_write(self->stream, frame.data, (int)frame.size);
    for (const orr_value *message; (message = receive(self, error));) {
        const char *type = text_at(message, "type");
        if (strcmp(type, "ack") == 0 || strcmp(type, "welcome") == 0) return message;
        if (strcmp(type, "error") != 0) continue;
        orr_fail(error, ORR_INVALID, "%s (%s)", text_at(message, "message"), text_at(message, "code"));
        break;
    }
    return NULL;
}
