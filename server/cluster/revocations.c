// Revoked tokens, which every node must refuse: each is an entry of the bucket.
#include "server/cluster/state.h"

#include "base/error.h"
#include "server/daemon/token.h"

#include <openssl/sha.h>

typedef struct revoking {
    errand errand; // first, so that it can be cast
    cluster *owner;
    parcel *request;
    entry written;
    orr_error error;
} revoking;

// A token's id is any text, and a key is not.
static nats_name key_of(const char *id) {
    uint8_t digest[SHA256_DIGEST_LENGTH];
    SHA256((const uint8_t *)id, strlen(id), digest);
    nats_name key = nats_name_of(TOKEN_KEYS);
    for (size_t i = 0; i < sizeof digest; i++)
        snprintf(key.text + strlen(TOKEN_KEYS) + 2 * i, 3, "%02x", digest[i]);
    return key;
}

static void write_entry(errand *which) {
    revoking *self = (revoking *)which;
    bucket_write(&self->owner->bucket, &self->written, &self->error);
}

// The hub serves it before the others hear of it, so that its sender is answered even if the token is its
// own.
static void answer(errand *which) {
    revoking *self = (revoking *)which;
    client *asker = self->request->client;
    orr_arena arena = {0};
    orr_message message = parcel_decode(self->request, &arena);
    if (!asker->closed && self->written.revision) {
        client_serve(asker, &message, orr_buffer_bytes(&self->request->bytes));
    } else if (!asker->closed) {
        orr_error error;
        orr_fail(&error, ORR_SYSTEM_ERROR, "the token may not be revoked; try again: %s",
                 self->error.message);
        session_fail(&asker->session, message.seq, &error);
    }
    cluster_announce(self->owner, &self->written);
    client_release_parcel(self->request);
    orr_arena_free(&arena);
    orr_buffer_free(&self->written.value);
    orr_free(self);
}

void revoke_everywhere(cluster *self, parcel *request, revocation revoked) {
    revoking *job = orr_alloc(sizeof *job);
    *job = (revoking){{write_entry, answer}, self, request, {key_of(revoked.id)}};
    entry_set(&job->written, &revocation_table, &revoked);
    errand_start(&self->errands, &job->errand);
}

void revocation_take(cluster *self, const entry *changed) {
    if (strncmp(changed->key.text, TOKEN_KEYS, strlen(TOKEN_KEYS)) != 0) return;
    orr_arena arena = {0};
    revocation revoked;
    if (entry_get(changed, &revocation_table, &revoked, &arena)) {
        gate_remember(self->hub->gate, revoked);
        clients_drop_revoked(self->hub, NULL);
        if (revoked.until_s > 0 && revoked.until_s < token_now_s()) janitor_purge(self, changed);
    }
    orr_arena_free(&arena);
}
