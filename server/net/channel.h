// Bytes to and from a socket that never blocks, through TLS or not.
#pragma once

#include "orrery/common.h"

#include <sys/uio.h>

// A certificate with its key. A channel that uses one keeps it alive.
typedef struct ssl_ctx_st tls_identity;

// Both files are PEM.
tls_identity *tls_identity_load(const char *certificate_path, const char *key_path, orr_error *error);
// NULL is allowed.
void tls_identity_release(tls_identity *identity);

typedef struct channel {
    int socket;
    struct ssl_st *tls;     // or NULL
    bool read_needs_room;   // TLS must write before it can read on
    bool tls_failed;        // OpenSSL allows no more use of it
    uint16_t waiting_bytes; // of the last write through TLS, if that had to wait
} channel;

// What a read or a write gives when it is not a count of bytes.
enum { CHANNEL_WAIT = 0, CHANNEL_ENDED = -1 };

bool channel_start_tls(channel *self, tls_identity *identity);
// With room for 16 KiB, nothing stays behind where a poll of the socket would miss it.
ssize_t channel_read(channel *self, uint8_t *into, size_t room);
// After CHANNEL_WAIT, the next call must start with the same bytes.
ssize_t channel_write(channel *self, const struct iovec *vectors, size_t count);
// What the kernel has taken and not yet put on the network.
size_t channel_unsent(const channel *self);
// Tells the peer that nothing more will come. From then on, reads are not decrypted. False if TLS has
// no room to say so: call it again when the socket is writable.
bool channel_end(channel *self);
void channel_close(channel *self);
