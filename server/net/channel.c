// Bytes to and from a socket that never blocks. All use of OpenSSL's TLS is here.
#include "server/net/channel.h"

#include "base/error.h"
#include "base/memory.h"

#include <errno.h>
#include <linux/sockios.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>

enum { RECORD_BYTES = SSL3_RT_MAX_PLAIN_LENGTH };

static bool refuse_file(const char *setting, const char *path, const char *expected, orr_error *error) {
    unsigned long cause = ERR_peek_error();
    ERR_clear_error();
    if (ERR_SYSTEM_ERROR(cause))
        return orr_fail(error, ORR_SYSTEM_ERROR, "\"%s\": cannot read %s: %s", setting, path,
                        strerror(ERR_GET_REASON(cause)));
    const char *reason = ERR_reason_error_string(cause);
    return orr_fail(error, ORR_INVALID, "\"%s\": cannot use %s (%s); expected %s", setting, path,
                    reason ? reason : "no reason given", expected);
}

tls_identity *tls_identity_load(const char *certificate_path, const char *key_path, orr_error *error) {
    ERR_clear_error();
    SSL_CTX *identity = SSL_CTX_new(TLS_server_method());
    if (!identity) {
        refuse_file("--tls-cert", certificate_path, "a configuration of OpenSSL that has ciphers", error);
        return NULL;
    }
    // The system's configuration may ask for more.
    if (SSL_CTX_get_min_proto_version(identity) < TLS1_2_VERSION)
        SSL_CTX_set_min_proto_version(identity, TLS1_2_VERSION);
    SSL_CTX_set_options(identity, SSL_OP_NO_RENEGOTIATION);
    SSL_CTX_set_mode(identity, SSL_MODE_ACCEPT_MOVING_WRITE_BUFFER | SSL_MODE_RELEASE_BUFFERS);
    SSL_CTX_set_session_cache_mode(identity, SSL_SESS_CACHE_OFF); // tickets resume, and cost no memory
    SSL_CTX_set_default_passwd_cb_userdata(identity, "");         // or OpenSSL would ask the terminal
    if (SSL_CTX_use_certificate_chain_file(identity, certificate_path) != 1)
        refuse_file("--tls-cert", certificate_path, "a PEM certificate, and then its chain", error);
    else if (SSL_CTX_use_PrivateKey_file(identity, key_path, SSL_FILETYPE_PEM) != 1 ||
             SSL_CTX_check_private_key(identity) != 1)
        refuse_file("--tls-key", key_path, "the certificate's PEM key, with no passphrase", error);
    else
        return identity;
    SSL_CTX_free(identity);
    return NULL;
}

void tls_identity_release(tls_identity *identity) {
    SSL_CTX_free(identity);
}

bool channel_start_tls(channel *self, tls_identity *identity) {
    self->tls = SSL_new(identity);
    if (!self->tls || !SSL_set_fd(self->tls, self->socket)) return false;
    SSL_set_accept_state(self->tls);
    return true;
}

static ssize_t plain_result(ssize_t count) {
    if (count > 0) return count;
    return count < 0 && (errno == EAGAIN || errno == EINTR) ? CHANNEL_WAIT : CHANNEL_ENDED;
}

static ssize_t tls_result(channel *self, int count) {
    if (count > 0) return count;
    int cause = SSL_get_error(self->tls, count);
    if (cause == SSL_ERROR_WANT_READ || cause == SSL_ERROR_WANT_WRITE) return CHANNEL_WAIT;
    self->tls_failed = cause != SSL_ERROR_ZERO_RETURN;
    return CHANNEL_ENDED;
}

ssize_t channel_read(channel *self, uint8_t *into, size_t room) {
    if (!self->tls) return plain_result(recv(self->socket, into, room, 0));
    if (self->tls_failed) return CHANNEL_ENDED;
    ERR_clear_error();
    ssize_t result = tls_result(self, SSL_read(self->tls, into, (int)room));
    self->read_needs_room = result == CHANNEL_WAIT && SSL_want_write(self->tls);
    return result;
}

// OpenSSL asks that a write which had to wait be repeated with the same length.
static ssize_t write_record(channel *self, const struct iovec *vectors, size_t count) {
    if (self->tls_failed) return CHANNEL_ENDED;
    uint8_t record[RECORD_BYTES];
    size_t size = 0, most = self->waiting_bytes ? self->waiting_bytes : sizeof record;
    for (size_t i = 0; i < count && size < most; i++) {
        size_t taken = ORR_MIN(vectors[i].iov_len, most - size);
        memcpy(record + size, vectors[i].iov_base, taken);
        size += taken;
    }
    ERR_clear_error();
    ssize_t result = tls_result(self, SSL_write(self->tls, record, (int)size));
    self->waiting_bytes = result == CHANNEL_WAIT ? (uint16_t)size : 0;
    return result;
}

ssize_t channel_write(channel *self, const struct iovec *vectors, size_t count) {
    if (self->tls) return write_record(self, vectors, count);
    if (count == 1)
        return plain_result(send(self->socket, vectors->iov_base, vectors->iov_len, MSG_NOSIGNAL));
    struct msghdr message = {.msg_iov = (struct iovec *)vectors, .msg_iovlen = count};
    return plain_result(sendmsg(self->socket, &message, MSG_NOSIGNAL));
}

size_t channel_unsent(const channel *self) {
    int size = 0;
    return ioctl(self->socket, SIOCOUTQNSD, &size) == 0 ? (size_t)size : 0;
}

bool channel_end(channel *self) {
    if (self->tls && !self->tls_failed && SSL_is_init_finished(self->tls)) {
        ERR_clear_error();
        if (SSL_shutdown(self->tls) < 0 && tls_result(self, -1) == CHANNEL_WAIT) return false;
    }
    SSL_free(self->tls);
    *self = (channel){.socket = self->socket};
    shutdown(self->socket, SHUT_WR);
    return true;
}

void channel_close(channel *self) {
    SSL_free(self->tls);
    close(self->socket);
}
